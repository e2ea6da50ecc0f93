"""A name and its value: the one model behind assignments, settings, flags, headers and elements.

The rule's pattern has linked a keyword to the start of a value. `assignment` reads the whole name,
`quoted_values` or `bare_values` the value, and `evidence` weighs their features and the place's.
"""

from __future__ import annotations

from collections.abc import Iterator

from secretgate.engine.assignment import AssignmentReader
from secretgate.engine.bare_values import bare_value
from secretgate.engine.evidence import LOOSE, PASSWORD_NAME, SETTING, finding_at, weigh
from secretgate.engine.finding import Finding
from secretgate.engine.further_values import further_values
from secretgate.engine.name_features import name_features
from secretgate.engine.place_features import file_features, place_features
from secretgate.engine.quoted_values import quoted_value
from secretgate.engine.search import Candidates, Search
from secretgate.rules.pattern import Match, quick
from secretgate.rules.rule import Rule

_GOES_ON = r"""["'][\s,+.=>-]{0,120}+["'](?![\w.-]{1,80}+":)| [^\s"'=]{1,120}+\r?(?:\n|\Z)"""
_MAY_GO_ON = quick(_GOES_ON)
_LONE_WORD = quick(
    rf"""(?:"([^\s"\\]{{1,11}}+)(?=")|'([^\s"'\\]{{1,11}}+)(?='(?!'))|(\w{{1,11}}+)(?=[\r\n])"""
    r"""|["']?(\[REDACTED:[\w.:-]++\])(?=["'\s]))"""
    rf"(?!{_GOES_ON})"
)


def named_values(search: Search, rule: Rule, candidates: Candidates) -> Iterator[Finding]:
    text, of_file = search.text, None
    for keyword, link in candidates:
        search.resume = link.end("tail")
        linked = search.resume, link.start(link.lastindex or 0)
        if linked in search.named:
            continue
        if search.notes is None and (_is_lone_token(search, link) or _is_vetoed_word(text, link)):
            continue
        assignment = AssignmentReader(search, keyword, link)
        name = name_features(assignment.whole_name())
        if not name:
            search.note(keyword, rule, "the name is not that of a secret")
            continue
        first = quoted_value(assignment) if link["quote"] else bare_value(assignment)
        values = [first] if first else []
        if not first:
            search.note(keyword, rule, "what follows the name is code or prose, not a value")
        elif link["comma"] is None and (_MAY_GO_ON.match(text, first[1]) or "\n" in link[0]):
            further = [(*span, LOOSE) for span in further_values(assignment, *first[:2])]
            values += [] if text.startswith(("ssh-", "ecdsa-"), first[0]) else further  # public
        for start, end, place in values:
            if of_file is None:
                of_file = file_features(search.path or "")
            context = *name, place, *place_features(assignment, name[0], start, end), *of_file
            for finding in finding_at(search, rule, start, end, *context):
                if "{" not in link[0] and "\n" not in link[0]:  # such a link may hold other names
                    search.resume = max(search.resume, end)
                search.named.add(linked)
                yield finding


def _is_lone_token(search: Search, link: Match[str]) -> bool:
    """Whether the whole value is a vendor's token. It is found already, so a name adds nothing."""
    end = search.tokens.get(link.end(link.lastindex or 0))
    if not end or "\n" in link[0] or ">" in link[0]:
        return False
    after, quote = search.text[end : end + 2], link["quote"]
    ends = " \r\n" if link["bare_space"] else "\r\n"  # an assigned value may be a phrase
    is_whole = after[:1] == quote != after[1:] if quote else after[:1] in ends
    return is_whole and not _MAY_GO_ON.match(search.text, end)


def _is_vetoed_word(text: str, link: Match[str]) -> bool:
    """Most values are a word such as `null`, or a mask, whose place is not worth reading."""
    word = _LONE_WORD.match(text, link.start(link.lastindex or 0))
    if not word or "\n" in link[0] or ">" in link[0]:  # a list, or an element with spaces
        return False
    return weigh(word[word.lastindex or 0], (PASSWORD_NAME, SETTING)).veto is not None

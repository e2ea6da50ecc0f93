"""The engine: the prefilter proposes places, and each rule's matcher decides."""

from secretgate.engine.finding import DENY_WORD, KNOWN_VALUE, Finding, settle
from secretgate.engine.prefilter import Prefilter, every_hit, fold
from secretgate.rules.config import HIGH, MEDIUM, Config, Rule
from secretgate.rules.pattern import lazy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from regex import Match

_REACH = 256
_TOKEN_TAIL = lazy(r"[\w-]*")


class Engine:
    """Finds secrets by the rules of `config`, less those in `disabled`.

    `known` values are found wherever they stand. Deny words are found only on request.
    """

    def __init__(
        self,
        config: Config,
        *,
        known: "Collection[str]" = (),
        disabled: "Collection[str]" = (),
        deny_words: bool = False,
    ) -> None:
        self.config = config
        self._known = known
        self._disabled = disabled
        self._deny_words = config.deny_words if deny_words else []
        self._prefilter = Prefilter(config.triggers)

    def scan(self, text: str, path: str | None = None) -> list[Finding]:
        """The findings in `text`, in order and without overlaps. `path` hints at its syntax."""
        folded = fold(text)
        found = [
            Finding(((last + 1 - len(word), last + 1),), rule, HIGH)
            for rule, words, haystack in (
                (KNOWN_VALUE, self._known, text),
                (DENY_WORD, self._deny_words, folded),
            )
            for last, word in every_hit(words, haystack)
        ]
        for last, word in self._prefilter.hits(folded):
            start = last + 1 - len(word)
            for id, prefix in self.config.triggers[word]:
                if id in self._disabled:
                    continue
                if not prefix:
                    rule = self.config.rule(id)
                    low, high = max(0, start - _REACH), last + _REACH
                    for match in rule.pattern.finditer(text, low, high):
                        found += _judge(rule, rule.pattern.match(text, match.start()), text)
                elif text.startswith(prefix, start) and not text[start - 1 : start].isalnum():
                    rule = self.config.rule(id)
                    found += _judge(rule, rule.pattern.match(text, start), text)
        return settle(found)


def _judge(rule: Rule, match: "Match[str] | None", text: str) -> list[Finding]:
    if not match:
        return []
    from secretgate.rules.checks import CHECKS, CHECKSUMS

    start, end = match.span("secret" if "secret" in rule.pattern.groupindex else 0)
    value = text[start:end]
    if not all(CHECKS[name](value) for name in rule.checks if name in CHECKS):
        return []
    verified = all(CHECKSUMS[name](value) for name in rule.checks if name in CHECKSUMS)
    tail = _TOKEN_TAIL.match(text, end)
    end = tail.end() if tail else end
    return [Finding(((start, end),), rule.id, rule.confidence if verified else MEDIUM)]

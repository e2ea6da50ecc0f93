"""A name and its value: the one model behind assignments, settings, flags, headers and elements.

The rule's pattern has linked a keyword to the start of a value. What is left is to read the whole
name, find the value's end, and see how surely the value is a string that belongs to the name.
"""

from secretgate.engine import filekind, values
from secretgate.engine.finding import Finding
from secretgate.engine.judge import (
    FAINT,
    LITERAL,
    LOOSE,
    PAIRED,
    PASSWORD,
    SECRET,
    SETTING,
    TOKEN,
    UUID,
    judged,
)
from secretgate.engine.lexicon import Lexicon, lexicon, words_of
from secretgate.rules.config import Rule
from secretgate.rules.pattern import quick

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from regex import Match, Pattern

    from secretgate.engine.scan import Leads, Search

_LOOK_BACK = 160
_BLOCK = 200  # characters; a name's own block and the two beside it show the kind of text
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
# What tools put before a line: line numbers, grep's file name, diff and quote signs.
LINE_LEAD = r"""(?:\ufeff|Output: )?(?:[^\s"':=]+:(?:\d+:)?(?!\s*\w+ )|[^\s"':=]+-\d+-| *L?\d+(?:[\t\u2192:-]| ?\|))?[-+<>]?"""
_LINE_START = quick(
    LINE_LEAD + r"\s*(?:[#;]+\s*)?(?:- |\$ |(?i:export|set|env|arg|setenv|declare -x) +|\$env:)?$"
)
_LINE_END = quick(r"[ \t]*(?:[\x00\r\n]|\Z|[ \t][#;\\]|</untrusted)")
_REST_OF_LINE = quick(r"""[^\x00-\x1f#"\\]*[^\x00-\x20#"\\]""")
_PAIR_LABEL = quick(r"""(?i)(?:name|key|variable)\\*["']?\s*[:=>]\s*\\*["']?[\w:/]*$""")
_NESTED = quick(r"""\\*["']?(?:: ?\{|:\r?\n)""")
_EXPRESSION = quick(r"[-*&@$!:]*[A-Za-z_]\w*(?:(?:[?!]?\.|->|::)[A-Za-z_]\w*)+!?$|.*[(\[{]$")
_CALL = quick(r"[\w.:$>-]+[(\[<]|.*[{(,;]$")
_CODE_NEARBY = quick(
    r"(?m)[;{(][ \t\r]*$|\b(?:def|class|function|return|import|const|let|var|func|self|this)[ .]"
    r"|\w\(\w*[),\"']"
)
_SETTING_NEARBY = quick(r"(?m)\[[\w .-]+\][ \t\r]*$|[\w-]:[ \t\r]*$|(?i:user|host)\w* ?[:=] ?\w")
_NETRC = quick(r"\b(?:machine|login)[ \t]+\S+\s+(?:\d+\s+)?$")
_CALL_START = quick(r"""\w\( ?\\*["'][\w:]*$|^\s*["']$""")
_CALL_END = quick(r"""\\*["'],?\s{0,40}\)""")
_USER_BEFORE = quick(
    r"""(?i)(?:user(?:_?name)?|login)["']? ?(?::|=>?) ?["'](?-i:(?!user)[a-z])[\w.@-]+["']"""
)
_LAST_ARGUMENT = quick(r" -|[ \t]*(?:[\r\n\\]|\Z)")
_OPEN_TAG = quick(r"""<(?:\w+:)?$|<\w+ [^<>]*\b(?:name|key)=["']$""")
_DIRECTIVES = ("requirepass", "masterauth")
_REMEMBERED_NAMES = 4096
_kinds: dict[str, int | None] = {}
_AMBIGUOUS = ("pass", "pw", "pwd")
_SETTER = quick(r"(?:.*\.)?(?:[sS]et|[wW]ith|[a-z]*$)")


def name_kind(name: str, words: Lexicon) -> int | None:
    """What a name promises of its value, or None if it names no secret."""
    if name not in _kinds:
        if len(_kinds) > _REMEMBERED_NAMES:
            _kinds.clear()
        _kinds[name] = _name_kind(name, words)
    return _kinds[name]


def _name_kind(name: str, words: Lexicon) -> int | None:
    parts = words_of(name)
    for index in range(len(parts) - 1, -1, -1):
        kind = _word_kind(parts[index], parts[index - 1] if index else "", words)
        if kind is not None:
            break
    else:
        return None
    if parts[-2:] == ["secret", "id"] and "vault" in parts:
        return TOKEN
    if "srf" in name.lower() and kind < SECRET:
        return None
    before, after = parts[max(0, index - 2) : index], parts[index + 1 :]
    leads_field = len(words_of(name.rpartition(".")[2])) == len(after) + 1
    if not words.about.isdisjoint(after) or (not leads_field and words.never & set(before[-1:])):
        return None
    if kind < PASSWORD and not {"public", "publishable"}.isdisjoint(parts[:index]):
        return None
    if kind < SECRET and not words.harmless.isdisjoint(before):
        return None
    if kind == TOKEN and before and name.isupper() and parts[index] == "token":
        kind = SECRET
    if words.qualifiers.issuperset(after):
        return kind
    return None if kind == FAINT else TOKEN if kind >= SECRET or name.isupper() else FAINT


def _word_kind(word: str, previous: str, words: Lexicon) -> int | None:
    if word in words.password or (word == "word" and previous == "pass"):
        return PASSWORD
    if word in words.secret:
        return SECRET
    if word in words.token:
        return SECRET if previous in words.strong and word in ("key", "token") else TOKEN
    if word in words.faint:
        return FAINT
    for glued in ("password", "passwd", "secret", "token", "key", "sessid", "sessionid"):
        if word.endswith(glued):  # PGPASSWORD, appsecret, authtoken
            first = word.removesuffix(glued)
            if first in words.never or (len(glued) < 6 and first in words.harmless):
                return None
            return _word_kind(glued, first, words)
    owner = word.removesuffix("pass").removesuffix("pwd").removesuffix("pw")
    return PASSWORD if owner != word and owner in words.owners else None


class _Place:
    """A name, what stands before it on its line, and the link from it to a value."""

    def __init__(self, search: "Search", keyword: int, link: "Match[str]") -> None:
        self.search, self.text, self.link = search, search.text, link
        self.assign = link["assign"] or link["bare_assign"] or ""
        self.read = 0  # how far a bare value has been read
        self.pair = link["pair"] or link["bare_pair"] or ""
        self.space = link["space"] or link["bare_space"] or ""
        self.value = max(link.start("quote"), link.start("bare"), link.start("spaced"))
        line = self.text[max(0, keyword - _LOOK_BACK) : keyword]
        line = line[max(line.rfind("\n"), line.rfind("\r"), line.rfind("\0")) + 1 :]
        self.before = line.rstrip(_NAME_CHARACTERS)
        self.start = keyword - len(line) + len(self.before)
        name = self.text[self.start : link.end("tail")]
        if self.before.endswith("\\") and name[:1] in "nrt":
            name = name[1:]
        self.is_flag = name.startswith("--") or (name[:1] == "-" and self.before[-1:] == " ")
        self.name = name.lstrip("-")
        self.is_variable = self.name.isupper() and len(self.name) > 4
        self.in_code = search.in_code()

    def starts_line(self) -> bool:
        return _LINE_START.match(self.before) is not None

    def among_settings(self) -> bool:
        """Whether the file's name, or else the lines around, show configuration."""
        if self.search.path and filekind.is_settings(self.search.path):
            return True
        if self.in_code:
            return False
        if self.assign == "=" and (self.is_variable or "." in self.name):
            return True
        block, known = self.start // _BLOCK, self.search.settings_blocks
        if block not in known:
            near = self.text, max(0, block - 1) * _BLOCK, (block + 2) * _BLOCK
            known[block] = bool(_SETTING_NEARBY.search(*near)) and not _CODE_NEARBY.search(*near)
        return known[block]

    def quoted(self) -> tuple[int, int, int] | None:
        """The span and footing of a value in quotes."""
        link = self.link
        span = values.quoted_span(self.text, self.value)
        if not span:
            return None
        if link["comma"] is not None:
            return self._second_argument(*span)
        if link["call"] is not None:
            return (*span, LOOSE) if _SETTER.match(self.name) and not link["wrapper"] else None
        if self.space:
            if link["close"] or not self._is_spaced_value():
                return None
            return *span, LITERAL if self.is_flag or self.name == "PASSWORD" else LOOSE
        if link["wrapper"] and link["wrapper"][-1] in "[{":
            is_whole = self.text.startswith(("]", "}"), span[1] + 1)
            return (*span, LOOSE) if is_whole and link["tail"][:1] == "s" else None
        if self.before.endswith(("? ", '? "', "? '")):  # one arm of a condition, then the other
            return None
        is_setting = self.starts_line() and not link["close"] and self.among_settings()
        if is_setting or (link["quote"] != "`" and self._beside_user()):
            return *span, SETTING if is_setting else PAIRED
        return *span, LOOSE if self.name.lower() in _AMBIGUOUS or "==" in link[0] else LITERAL

    def _second_argument(self, start: int, end: int) -> tuple[int, int, int] | None:
        """define("NAME", "value"), a default, or a flag and its value in a list."""
        if not self.link["close"] or self.link[0].startswith(
            "]", self.link.end("close") - self.link.pos
        ):
            return None
        if self.is_flag:
            return start, end, LOOSE
        if not _CALL_START.search(self.before) or not _CALL_END.match(self.text, end):
            return None
        return start, end, LITERAL if self.is_variable else LOOSE

    def _beside_user(self) -> bool:
        near = self.text, max(0, self.start - _LOOK_BACK), self.start
        return _USER_BEFORE.search(*near) is not None

    def bare(self) -> tuple[int, int, int] | None:
        """The span and footing of a value without quotes."""
        text, link, start = self.text, self.link, self.value
        if link["element"] is not None or self.pair.rstrip().endswith(">"):
            match = values.IN_ELEMENT.match(text, start, start + values.LONGEST)
            opened = self.pair or _OPEN_TAG.search(self.before)
            return (*match.span(), LITERAL) if match and opened else None
        if not self.in_code and (self.pair or self.starts_line()) and not link["close"]:
            if setting := self._setting(start):
                return setting
        if self.space and not self._is_spaced_value():
            return None
        if (
            self.before.endswith("${")
            and self.assign not in (":-", ":=", ":")
            or text[start] == "?"
        ):
            return None
        return self._inline(start)

    def _setting(self, start: int) -> tuple[int, int, int] | None:
        """A value that has the rest of its line to itself."""
        text, link = self.text, self.link
        end = self._end(values.IN_SETTING, start)
        value = text[start:end]
        if not _LINE_END.match(text, end, end + 100):
            path = self.search.path
            is_phrase = self.assign and path and filekind.is_dotenv(path) and "=" not in value
            if is_phrase and "=" not in text[start : (end := self._end(_REST_OF_LINE, start))]:
                return start, end, SETTING
            return None
        if '"' in value or (";" in value and "=" in value.rstrip("=")):
            return None
        if self.space:
            if not self._is_spaced_value() and not self.among_settings():
                return None
            if self.is_variable or self._in_netrc() or self.name in _DIRECTIVES:
                return start, end, LITERAL
            return start, end, LOOSE
        if self.pair or self.among_settings():
            is_reference = _EXPRESSION.match(value) and (" =" in link[0] or value.count(".") > 1)
            if not is_reference or self._is_random(value):
                return start, end, SETTING
        if _CALL.match(value):
            return None
        return None if self._is_expression(value) else (start, end, LOOSE)

    def _inline(self, start: int) -> tuple[int, int, int] | None:
        """A value with other text around it: in a command, URL, log line or string."""
        text, link = self.text, self.link
        tight = self.assign == "="
        if tight and self.before.endswith(("?", "&", "&amp;")):
            return start, self._end(values.IN_QUERY, start), LITERAL
        if tight and self.before.rstrip().endswith(";") and "=" in self.before:
            end = self._end(values.IN_LIST, start)
            if text[start] == "{" and text[end - 1] == "}" and self._is_random(text[start:end]):
                return start + 1, end - 1, LOOSE  # ODBC's quotes
            return start, end, LOOSE if self.in_code else LITERAL
        end = self._end(values.IN_TEXT, start)
        if self._is_expression(text[start:end]) or text.startswith(("(", "["), end):
            return None
        while end > start and text[end - 1] in ".:":
            end -= 1
        if link["close"] and not text[start:end].strip("0123456789.eE+-"):
            return None  # a mask in place of a number would break JSON
        is_argument = self.is_flag or (tight and self.is_variable) or self._in_netrc()
        is_argument = is_argument or self.assign == ":-"
        if self.in_code and not is_argument and not self._in_string_or_comment():
            return None
        sure = is_argument and (tight or self.assign == ":-" or self._in_netrc())
        sure = sure or (
            self.is_flag and self.space == " " and bool(_LAST_ARGUMENT.match(text, end))
        )
        return start, end, LITERAL if sure and not self.in_code else LOOSE

    def _is_spaced_value(self) -> bool:
        """A space alone links a flag, a cell or a sentence's subject to its value."""
        if "|" in self.space:
            return "|" in self.before
        if "\n" in self.space or "\0" in self.space:
            return self.is_flag
        if self.is_flag or self.is_variable or self.name in _DIRECTIVES or self._in_netrc():
            return True
        if self.name.lower() in (*_AMBIGUOUS, "key", "keys"):
            return "is" in self.space and "key" in self.name.lower()
        is_labelled = self.space != " " or not self.name.isalpha() or self.link["quote"]
        return bool(is_labelled) or self.before.endswith((" set ", " with ", " and ", " using "))

    def _in_netrc(self) -> bool:
        near = self.text, max(0, self.start - _LOOK_BACK), self.start
        return self.name == "password" and bool(self.space) and bool(_NETRC.search(*near))

    def _in_string_or_comment(self) -> bool:
        before = self.before
        in_string = any(before.count(quote) % 2 for quote in "\"'`")
        alone = not before.strip(" \t-") and self.assign in ("=", ": ")
        return in_string or "#" in before or "//" in before or (alone and self._ends_line())

    def _ends_line(self) -> bool:
        end = self._end(values.IN_TEXT, self.value)
        return self.text.startswith(("\n", "\r"), end)

    def _is_expression(self, value: str) -> bool:
        if self._is_random(value):
            return False
        spaced = self.assign not in ("", "=", ":-") and not self.is_variable
        is_identifier = value.isidentifier() and value[0].islower() and not value.islower()
        return bool(_EXPRESSION.match(value)) or (spaced and is_identifier)

    def _is_random(self, value: str) -> bool:
        return lexicon(self.search.engine.config).surprise(value) > 20

    def _end(self, pattern: "Pattern[str]", start: int) -> int:
        match = pattern.match(self.text, start, start + values.LONGEST)
        end = match.end() if match else start
        self.read = max(self.read, end)
        return end


def _kind_here(place: _Place, words: Lexicon) -> int | None:
    name = place.name
    if place.before.endswith(" ") and place.assign and not place.in_code:
        previous = place.before.split()[-1:]  # a label of two words: API Key, next token
        if previous and previous[0].isalpha() and name.isalpha():
            name = f"{previous[0]} {name}"
    if place.before.endswith("::") and place.link["close"]:  # a type's or permission's name
        return None
    if name in ("PWD", "OLDPWD", "PASS") and not place.assign:
        return None
    pair = place.pair
    if pair and not _PAIR_LABEL.search(place.before) and not _NESTED.match(pair):
        return None
    return name_kind(name, words)


def named_values(search: "Search", rule: Rule, leads: "Leads") -> "Iterator[Finding]":
    words = lexicon(search.engine.config)
    translated = bool(search.path and filekind.is_translation(search.path))
    for keyword, link in leads:
        place = _Place(search, keyword, link)
        search.resume = link.end("tail")
        kind = _kind_here(place, words)
        if kind is None:
            search.note(keyword, rule, "the name is not that of a secret")
            continue
        found = place.quoted() if link["quote"] else place.bare()
        if place.read > keyword + _LOOK_BACK:
            search.resume = place.read  # reading it again for each name in it would be quadratic
        if not found:
            search.note(keyword, rule, "what follows the name is code or prose, not a value")
            continue
        start, end, footing = found
        if kind == SECRET and footing == LOOSE:
            kind = TOKEN
        if kind < SECRET and _is_identifier(place, search.text[start:end]):
            search.note(start, rule, "the value looks like an id or a digest")
            continue
        yield from judged(search, rule, start, end, kind, LOOSE if translated else footing)


def _is_identifier(place: _Place, value: str) -> bool:
    """Ids and digests are often called keys, sessions, signatures or seeds."""
    last = words_of(place.name)[-1:]
    in_request = place.before.endswith(("?", "&", "; ")) or "ookie" in place.before
    if last in (["session"], ["sid"], ["sig"], ["signature"], ["license"]):
        return not in_request and not place.is_variable
    if last in (["seed"], ["ticket"]):
        return len(value) < 32 or value.islower()
    if last == ["signingkey"]:
        return len(value) in (16, 40)
    if len(value) in (16, 40) and not value.strip("0123456789ABCDEF") and last[-1][:3] == "key":
        return name_kind(place.name, lexicon(place.search.engine.config)) == TOKEN  # PGP's
    if last not in (["key"], ["keys"]) or in_request or place.is_variable:
        return False
    is_record = ":" in (place.assign or ":") and not value.strip("0123456789abcdef")
    return bool(UUID.match(value)) or (is_record and place.name.lower() == "key")


MATCHERS = {"named": named_values}

"""Reads the value that a name is linked to, and sees how surely it is the name's own string."""

from __future__ import annotations

from typing import TypeAlias

from secretgate.engine import file_kinds, value_ends
from secretgate.engine.digests import is_among_digests
from secretgate.engine.evidence import (
    ARGUMENT,
    LITERAL,
    LOOSE,
    PASSWORD_NAME,
    SETTING,
    Features,
)
from secretgate.engine.name_features import name_features
from secretgate.engine.search import Search
from secretgate.rules.entropy import surprise
from secretgate.rules.pattern import Match, Pattern, quick
from secretgate.rules.words import WORDS, words_of

Value: TypeAlias = tuple[int, int, str]  # start, end, and the main feature of its place

_LOOK_BACK = 160
_BLOCK = 200  # characters; a name's own block and the two beside it show the kind of text
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
# What tools put before a line: line numbers, grep's file name, diff and quote signs.
LINE_PREFIX = (
    r"""\ufeff?(?:[^\s"':=]+:(?:\d+:)?(?!\s*\w+ )|[^\s"':=]+-\d+-"""
    r"| *L?\d+(?:[\t\u2192:-]| ?\|))?[-+<>]?"
)
_LINE_START = quick(
    LINE_PREFIX + r"\s*(?:[#;]+\s*)?(?:- |\$ |(?i:export|set|env|arg|setenv|declare -x) +|\$env:)?$"
)
_LINE_END = quick(rf"[ \t]*(?:[\x00\r\n]|\Z|[ \t][#;\\]|{value_ends.CLOSING_TAG})")
_REST_OF_LINE = quick(rf"""(?: *+(?!{value_ends.CLOSING_TAG})[^\x00-\x20#"\\])++""")
_EXPRESSION = quick(r"[-*&@$!:]*[A-Za-z_]\w*(?:(?:[?!]?\.|->|::)[A-Za-z_]\w*)+!?$|.*[(\[{]$")
_CODE_NEARBY = quick(
    r"(?m)[;{(][ \t\r]*$|\b(?:def|class|function|return|import|const|let|var|func|self|this)[ .]"
    r"|\w\(\w*[),\"']"
)
_SETTING_NEARBY = quick(r"(?m)\[[\w .-]+\][ \t\r]*$|[\w-]:[ \t\r]*$|(?i:user|host)\w* ?[:=] ?\w")
_NETRC = quick(r"\b(?:machine[ \t]+[\w-]*+[.:]\S+|login[ \t]+\S+)\s+(?:\d+\s+)?$")
_CALL_START = quick(r"""\w\(\s*\\*["'][\w:]*$""")
_CALL_END = quick(r"""\\*["']"?,?\s{0,40}\)""")
_ITEM_END = quick(r"\s{0,40}[,\]}]")
_USER_BEFORE = quick(
    r"""(?i)(?:user(?:_?name)?|login)["']? ?(?::|=>?) ?["'](?-i:(?!user)[a-z])[\w.@-]+["']"""
)
_LAST_ARGUMENT = quick(r" -|[ \t]*(?:[\r\n\\]|\Z)")
_PAIR_START = quick(r"""[\[({]\s*b?\\*["']$""")
_PAIR_END = quick(r"""\\*["'],?\s{0,40}[\])}]""")
_PAIR_LABEL = quick(r"""(?i)(?:name|key|variable)\\*["']?\s*[:=>]\s*\\*["']?[\w:/]*$""")
_NESTED = quick(r"""\\*["']?(?:: ?\{|:\r?\n)""")
_TRAILING_LETTERS = quick(r"[^\x00-\x7f]*+$")
_PHRASE = quick(r"[A-Za-z\d][\w!&*+-]*(?: [\w!&*+-]+){2,11}$")
_DIGEST_SIZES = (32, 40, 64, 128)
_OPEN_TAG = quick(r"""<(?:\w+:)?$|<\w+ [^<>]*\b(?:name|key)=["']$""")
_DIRECTIVES = ("requirepass", "masterauth")
_AMBIGUOUS = ("pass", "pw", "pwd")
_ENDS_STRING = quick(r"\"(?:[,;:)\]}]|$)")
_IS_LIST = quick(r";[A-Za-z]{3,}=")
_HUMAN = quick(r"[A-Z]\w*\.\w*\d!?$")


class AssignmentReader:
    """A name, what stands before it on its line, and the link from it to a value."""

    def __init__(self, search: Search, keyword: int, link: Match[str]) -> None:
        text = search.text
        self.search, self.text, self.link, self.in_code = search, text, link, search.in_code
        self.assign = link["assign"] or link["bare_assign"] or ""
        self.pair = link["pair"] or link["bare_pair"] or ""
        self.space = link["space"] or link["bare_space"] or ""
        self.value = link.start(link.lastindex or 0)  # quote, bare, inner or spaced
        self.read = 0  # how far bare or further values have been read
        line = text[keyword - _LOOK_BACK if keyword > _LOOK_BACK else 0 : keyword]
        line = line.rpartition("\n")[2]
        if "\r" in line or "\0" in line:
            line = line.rpartition("\r")[2].rpartition("\0")[2]
        self._is_whole = len(line) < _LOOK_BACK
        self.before = before = line.rstrip(_NAME_CHARACTERS)
        self.start = keyword - len(line) + len(before)
        if not text[keyword : link.pos].isascii():
            # The name may start with more words of that script.
            self.before = before = before[: _TRAILING_LETTERS.search(before).start()]  # type: ignore[union-attr]
        name, sign = text[self.start : link.end("tail")], before[-1:]
        if sign == "\\" and name[:1] in "nrt":
            name = name[1:]
        self.name = name.lstrip("-")
        self.is_flag = len(name) - len(self.name) >= (1 if sign == " " else 2)
        self.is_variable = self.name.isupper() and len(self.name) > 4

    def whole_name(self) -> str:
        """With the first word of a label such as `API Key`. Empty if it names no value."""
        name, before = self.name, self.before
        if before.endswith("::") and (self.link["close"] or "=>" in self.assign):
            return ""  # a type, a permission or an enum's case
        if before.endswith(("checksum/", ":!", "[type=")):
            return ""  # Helm's annotation, a list of ciphers, or a CSS selector
        if self.space and (before.endswith("$") or (name.endswith("_pass") and not self.is_flag)):
            return ""  # a variable that is used, or where nginx passes a request to
        if self.pair and not _PAIR_LABEL.search(before) and not _NESTED.match(self.pair):
            return ""
        if self.assign and before.endswith(" ") and name.isalpha() and not self.in_code:
            previous = "".join(before.rsplit(None, 1)[-1:]).lstrip("\"'")
            return f"{previous} {name}" if previous.isalpha() else name
        return name

    def surroundings(self, promise: str, start: int, end: int) -> Features:
        """The further features of the place, for the value at `start:end`."""
        before, features = self.before, []
        if before.endswith(("?", "&", "; ")) or "ookie" in before:
            features.append("in_request")
        if self.link["quote"] in ('"', "'") and self.assign and self._is_beside_user():
            features.append("beside_user")
        if self.name.lstrip("_") in ("key", "Key") and "=" not in self.assign:
            features.append("record_key")
        is_next_word = start > self.value and self.text[start - 1] == " "
        is_prose = self.space and not (self.is_flag or self.is_variable or self.link["quote"])
        if is_prose or is_next_word:
            features.append("after_space")
        if end - start == len(self.name) and self.text[start:end].lower() == self.name.lower():
            features.append("repeats_name")
        if end - start in _DIGEST_SIZES and promise != PASSWORD_NAME and not self.is_variable:
            features += ["among_digests"] * is_among_digests(self.search, start, end)
        return tuple(features)

    def starts_line(self) -> bool:
        return self._is_whole and _LINE_START.match(self.before) is not None

    def among_settings(self) -> bool:
        """Whether the file's name, or else the lines around, show configuration."""
        if self.search.path and file_kinds.is_settings(self.search.path):
            return True
        if self.in_code:
            return False
        if self.assign == "=" and (self.is_variable or "." in self.name):
            return True
        block, known = self.start // _BLOCK, self.search.settings_blocks
        if block not in known:
            near = self.text, max(0, block - 1) * _BLOCK, (block + 2) * _BLOCK
            known[block] = bool(_CODE_NEARBY.search(*near)), bool(_SETTING_NEARBY.search(*near))
        has_code, has_settings = known[block]
        return not has_code and (has_settings or self.assign == "=")

    def quoted(self) -> Value | None:
        """The span and place of a value in quotes."""
        link = self.link
        span = value_ends.quoted_span(self.text, self.value)
        if not span:
            return None
        if link["comma"] is not None:
            return self._second_argument(*span)
        if link["call"] is not None:
            if link["wrapper"]:
                return None
            return *span, self._place_in_call(span[1])
        if self.space:
            if not self._is_spaced_value():
                return None
            return *span, LITERAL if self.is_flag or self.name == "PASSWORD" else LOOSE
        if self.opens_list():
            is_item = _ITEM_END.match(self.text, span[1] + 1)
            return (*span, LOOSE) if is_item and link["tail"][:1] in ("s", "S") else None
        if self.before.rstrip("\\\"'").endswith("? " if not link["close"] else ("? ", "?")):
            return None  # one arm of a condition, then the other
        if self.assign == " or " and self.text.startswith(" ", link.end("close")):
            return None  # two names in a sentence
        is_setting = not link["close"] and self.starts_line() and self.among_settings()
        if is_setting:
            return *span, SETTING
        return *span, ARGUMENT if "==" in link[0] else LITERAL

    def _place_in_call(self, end: int) -> str:
        """setPassword("x") and builder.clientSecret("x") take the value; getSecret("x") a name."""
        _, dot, method = self.name.rpartition(".")
        first, *rest = words_of(method) or [""]
        is_builder = dot and (not rest or (len(rest) == 1 and first in WORDS.strong))
        if self.text[end : end + 4].lstrip("\\\"'").startswith(",") or first == "passwd":
            return "other_argument"  # a user's name often comes first, and getent takes only that
        if is_builder or first in ("set", "with"):
            return LITERAL
        return "other_argument" if rest else ARGUMENT

    def opens_list(self) -> bool:
        return (self.link["wrapper"] or "").rstrip().endswith(("[", "{"))

    def _second_argument(self, start: int, end: int) -> Value | None:
        """define("NAME", "value"), a default, or a flag and its value in a list."""
        if not self.link["close"] or self.text.startswith("]", self.link.end("close")):
            # assertEqual(user.password, "value")
            return (start, end, "other_argument") if _CALL_END.match(self.text, end) else None
        if self.is_flag:
            return start, end, ARGUMENT
        is_last = _CALL_END.match(self.text, end) or "default" in self.link["comma"]
        if is_last and _CALL_START.search(*self._look_back()):
            return start, end, LITERAL if self.is_variable else ARGUMENT
        is_pair = _PAIR_START.search(*self._look_back()) and _PAIR_END.match(self.text, end)
        return start, end, "in_a_pair" if is_pair or self.is_variable else "next_in_list"

    def _is_beside_user(self) -> bool:
        text, low, high = self._look_back()
        near = text[low:high].lower()  # most calls can then do without the pattern
        return ("user" in near or "login" in near) and bool(_USER_BEFORE.search(text, low, high))

    def _look_back(self) -> tuple[str, int, int]:
        """Where to search for what comes before the name, on its line or above."""
        return self.text, max(0, self.start - _LOOK_BACK), self.start

    def bare(self) -> Value | None:
        """The span and place of a value without quotes."""
        text, link, start = self.text, self.link, self.value
        if link["element"] is not None or self.pair.rstrip().endswith(">"):
            if not (self.pair or _OPEN_TAG.search(self.before)):
                return None
            end = self._end(value_ends.IN_ELEMENT, start)
            return (start, end, LITERAL) if value_ends.ELEMENT_END.match(text, end) else None
        if "\n" in self.space:  # a flag's or a key's value, on a line of its own
            end = self._end(value_ends.IN_SETTING, start)
            is_alone = _LINE_END.match(text, end, end + 100) and text[end - 1] not in ":,;"
            is_named = self.is_flag or (self.space[0] == ":" and self.starts_line())
            return (start, end, LOOSE) if is_alone and is_named else None
        has_line = not self.in_code and not link["close"] and (self.pair or self.starts_line())
        if has_line and (setting := self._setting(start)):
            return setting
        if self.space and not self._is_spaced_value():
            return None
        if self.before.endswith("${") and (self.assign[:1] != ":" or text[start] in "?+"):
            return None  # only ${NAME:-default} and its like hold a value
        return self._inline(start)

    def _setting(self, start: int) -> Value | None:
        """A value that has the rest of its line to itself."""
        text, link = self.text, self.link
        end = self._end(value_ends.IN_SETTING, start)
        value = text[start:end]
        if not _LINE_END.match(text, end, end + 100):
            return self._phrase(start) if self.assign and "=" not in value else None
        if _ENDS_STRING.search(value) or (self.pair and '"' in value) or _IS_LIST.search(value):
            return None
        if self.space:
            end -= value.endswith(";")  # it ends a directive
            if not self._is_spaced_value() and not self.among_settings():
                return None
            if self.is_variable or self._in_netrc() or self.name in _DIRECTIVES:
                return start, end, LITERAL
            is_cell = self.name == "password" and self.space.startswith("  ")
            return start, end, LITERAL if is_cell else LOOSE
        if self.pair or self.among_settings():
            is_reference = _EXPRESSION.match(value) and (" =" in link[0] or value.count(".") > 1)
            if not is_reference or self._is_random(value) or _HUMAN.match(value):
                return start, end, SETTING
        return None if self._is_expression(value) else (start, end, LOOSE)

    def _phrase(self, start: int) -> Value | None:
        """The rest of a setting's line, which has spaces in it."""
        end = self._end(_REST_OF_LINE, start)
        value, path = self.text[start:end], self.search.path
        if path and file_kinds.is_dotenv(path):
            return None if "=" in value else (start, end, SETTING)
        # NAME=value program
        is_command = self.is_variable and self.assign == "=" and "PHRASE" not in self.name
        is_phrase = not is_command and _PHRASE.match(value) and self.among_settings()
        is_password = PASSWORD_NAME in name_features(self.name)
        return (start, end, SETTING) if is_phrase and is_password else None

    def _inline(self, start: int) -> Value | None:
        """A value with other text around it: in a command, URL, log line or string."""
        text, link = self.text, self.link
        tight = self.assign == "="
        if tight and self.before.endswith(("?", "&", "&amp;")):
            return start, self._end(value_ends.IN_QUERY, start), LITERAL
        if tight and self.before.rstrip().endswith(";") and "=" in self.before:
            end = self._end(value_ends.IN_BRACES, start + 1) if text[start] == "{" else start
            if end > start and self._is_random(text[start:end]):
                return start + 1, end, LOOSE  # ODBC's quotes
            is_code = self.in_code and not self._in_string_or_comment()
            return start, self._end(value_ends.IN_LIST, start), LOOSE if is_code else LITERAL
        if tight and self.is_variable and self.before.endswith(('"', "\\")) and not self.in_code:
            end = self._end(value_ends.IN_STRING, start)  # an environment, listed in JSON
            if text.startswith(('"', "\\n", "\\r"), end):
                return start, end, LITERAL
        end = self._end(value_ends.IN_TEXT, start)
        if self._is_expression(text[start:end]) or text.startswith(("(", "["), end):
            return None
        while end > start and text[end - 1] in ".:":
            end -= 1
        if link["close"] and not text[start:end].strip("0123456789.eE+-"):
            return None  # a mask in place of a number would break JSON
        is_argument = self.is_flag or self.is_variable
        sure = (tight and is_argument) or self.assign == ":-" or self._in_netrc()
        if self.in_code:
            is_text = sure or self._in_string_or_comment()
            return (start, end, LOOSE) if is_text else None
        is_last = self.is_flag and self.space == " " and _LAST_ARGUMENT.match(text, end)
        return start, end, LITERAL if sure or is_last else LOOSE

    def _is_spaced_value(self) -> bool:
        """A space alone links a flag, a cell or a sentence's subject to its value."""
        if "|" in self.space:
            return "{{" not in self.before and ("|" in self.before or self.starts_line())
        if "\0" in self.space:
            return self.is_flag
        if self.is_flag or self.is_variable or self.name in _DIRECTIVES or self._in_netrc():
            return True
        if self.name.lower() in (*_AMBIGUOUS, "key", "keys"):
            return self.space.strip() != "" and "key" in self.name.lower()
        is_labelled = self.space != " " or not self.name.isalpha() or self.link["quote"]
        return bool(is_labelled) or self.before.endswith((" set ", " with ", " and ", " using "))

    def _in_netrc(self) -> bool:
        return self.name == "password" and bool(self.space and _NETRC.search(*self._look_back()))

    def _in_string_or_comment(self) -> bool:
        before = self.before
        in_string = any(before.count(quote) % 2 for quote in "\"'`")
        alone = not before.strip(" \t-") and self.assign in ("=", ": ")
        return in_string or "#" in before or "//" in before or (alone and self._ends_line())

    def _ends_line(self) -> bool:
        end = self._end(value_ends.IN_TEXT, self.value)
        return self.text.startswith(("\n", "\r"), end)

    def _is_expression(self, value: str) -> bool:
        spaced = self.assign not in ("", "=", ":-") and not self.is_variable
        is_identifier = value.isidentifier() and value[0].islower() and not value.islower()
        is_code = (spaced and is_identifier) or _EXPRESSION.match(value)
        return bool(is_code) and not self._is_random(value)

    def _is_random(self, value: str) -> bool:
        return surprise(value) > 10

    def _end(self, pattern: Pattern[str], start: int) -> int:
        match = pattern.match(self.text, start)
        end = match.end() if match else start
        if end > self.read:
            self.read = end
        return end

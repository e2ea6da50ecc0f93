"""Reads a name and what stands around it. `quoted_values` and `bare_values` read its value."""

from __future__ import annotations

from typing import TypeAlias

from secretgate.engine import file_kinds
from secretgate.engine.line_prefixes import LINE_PREFIX, LOGGED
from secretgate.engine.search import Search
from secretgate.rules.pattern import Match, quick

Value: TypeAlias = tuple[int, int, str]  # start, end, and the main feature of its place

LOOK_BACK = 160
_BLOCK = 200  # characters; a name's own block and the two beside it show the kind of text
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_LINE_START = quick(
    LINE_PREFIX + r"\s*(?:[#;]+\s*)?(?:- |\$ |(?i:export|set|env|arg|setenv|declare -x) +|\$env:)?$"
)
_LOGGED_LINE_START = quick(rf"(?:{'|'.join(LOGGED)}) *+(?:\+ )?(?:export )?$")
_CODE_NEARBY = quick(
    r"(?m)[;{(][ \t\r]*$|\b(?:def|class|function|return|import|const|let|var|func|self|this)[ .]"
    r"|\w\(\w*[),\"']"
)
_SETTING_NEARBY = quick(r"(?m)\[[\w .-]+\][ \t\r]*$|[\w-]:[ \t\r]*$|(?i:user|host)\w* ?[:=] ?\w")
_NETRC = quick(r"\b(?:machine[ \t]+[\w-]*+[.:]\S+|login[ \t]+\S+)\s+(?:\d+\s+)?$")
_PAIR_LABEL = quick(r"""(?i)(?:name|key|variable)\\*["']?\s*[:=>]\s*\\*["']?[\w:/]*$""")
_NEXT_ENTRY = quick(r"""\n[ +]*- name:|\},\s*\{""")
# Of mixed letters and digits. An address at Solana, which also has tokens, has 44 of them.
_TOKEN = quick(r"(?![^\W_]{44}\b)(?=[\w+/-]{0,40}[A-Z])(?=[\w+/-]{0,40}\d[A-Za-z])[\w+/-]{24}")
_LONG_WORD = quick(r"[\w+/-]{24}")
_NESTED = quick(r"""\\*["']?(?:: ?\{|:\r?\n)""")
_UP_TO_LAST_ASCII = quick(r".*[\x00-\x7f]")
_ATTACHED_PASSWORD = quick(r"-p(?:(?!roxy|rivate)[a-z]++_)?(?:password|secret) ")
DIRECTIVES = ("requirepass", "masterauth", "rootpw", "bindpw")
_BEFORE_NO_NAME = ("checksum/", ":!", "[type=")  # Helm's annotation, a list of ciphers, CSS
_PUBLIC_KEYS = ("nodekey", "discokey", "mkey", "passkey")  # of Tailscale and SSSD
_PROXIES = ("_pass", "ProxyPass")
_AMBIGUOUS = ("pass", "pw", "pwd")


class AssignmentReader:
    """A name, what stands before it on its line, and the link from it to a value."""

    def __init__(self, search: Search, keyword: int, link: Match[str]) -> None:
        text = search.text
        self.search, self.text, self.link, self.in_code = search, text, link, search.in_code
        self.assign = link["assign"] or link["bare_assign"] or ""
        self.pair = link["pair"] or link["bare_pair"] or ""
        self.space = link["space"] or link["bare_space"] or ""
        self.value = link.start(link.lastindex or 0)  # quote, bare, inner or spaced
        line = text[keyword - LOOK_BACK if keyword > LOOK_BACK else 0 : keyword]
        line = line.rpartition("\n")[2]
        if "\r" in line or "\0" in line:
            line = line.rpartition("\r")[2].rpartition("\0")[2]
        self.has_short_keyword = link.pos - keyword <= len("pwd")
        self._is_whole = len(line) < LOOK_BACK
        self.before = before = line.rstrip(_NAME_CHARACTERS)
        self.start = keyword - len(line) + len(before)
        if not text[keyword : link.pos].isascii():
            # The name may start with more words of that script.
            up_to_name = _UP_TO_LAST_ASCII.match(before)
            self.before = before = up_to_name[0] if up_to_name else ""
        name, sign = text[self.start : link.end("tail")], before[-1:]
        if sign == "\\" and name[:1] in "nrt":
            name = name[1:]
        self.name = name.lstrip("-")
        self.is_flag = len(name) - len(self.name) >= (1 if sign == " " else 2)
        self.is_variable = self.name.isupper() and len(self.name) > 4 and name[:2] != "__"

    def whole_name(self) -> str:
        """With the first word of a label such as `API Key`. Empty if it names no value."""
        name, before = self.name, self.before
        if self._is_part_of_other_syntax() or (self.pair and not self._labels_pair()):
            return ""
        may_be_label = before.endswith(" " if self.assign else "API ")
        if may_be_label and name.isalpha() and not self.in_code:
            previous = "".join(before.rsplit(None, 1)[-1:]).lstrip("\"'")
            is_field = self.assign == "=" and previous.islower()  # of a log line or a command
            return f"{previous} {name}" if previous.isalpha() and not is_field else name
        return name

    def _is_part_of_other_syntax(self) -> bool:
        name, before = self.name, self.before
        if before.endswith(_BEFORE_NO_NAME) or (name == "passwd" and before.endswith("etc/")):
            return True
        if before.endswith(":") and "arn:" in before.rpartition(" ")[2]:
            return True  # a resource's name at AWS
        if before.endswith(" #") and self.link["close"]:
            return True  # an element's id, in a map of event handlers
        if self.is_flag and _ATTACHED_PASSWORD.match(self.text, self.start):
            return True  # MySQL's -p, with a password that ends like a name
        if self.space:  # a variable that is used, or where a web server passes a request to
            is_directive = name.endswith(_PROXIES) and not self.is_flag and "|" not in self.space
            return before.endswith("$") or is_directive
        if self.assign == ":":  # a URL's user or host, or a public key after its kind
            return before.endswith(("://", "did:")) or name in _PUBLIC_KEYS
        return self.assign == " :" and name == "PASSWORD" and not self.link["close"]  # psql's :'x'

    def _labels_pair(self) -> bool:
        """Whether the `value` field that follows belongs to the same record."""
        is_label = _PAIR_LABEL.search(self.before) or _NESTED.match(self.pair)
        return bool(is_label) and not _NEXT_ENTRY.search(self.pair)

    def starts_line(self) -> bool:
        if not self._is_whole:
            return False
        if _LINE_START.match(self.before):
            return True
        # With any other sign, it is likelier to be the log's own message.
        is_logged = self.assign == "=" and self.before.endswith(" ")
        return is_logged and _LOGGED_LINE_START.match(self.before) is not None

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

    def opens_list(self) -> bool:
        return (self.link["wrapper"] or "").rstrip().endswith(("[", "{"))

    def look_back(self) -> tuple[str, int, int]:
        """Where to search for what comes before the name, on its line or above."""
        return self.text, max(0, self.start - LOOK_BACK), self.start

    def is_spaced_value(self) -> bool:
        """A space alone links a flag, a cell or a sentence's subject to its value."""
        if "|" in self.space:
            return "{{" not in self.before and ("|" in self.before or self.starts_line())
        if "\0" in self.space:
            return self.is_flag
        if self.is_flag or self.is_variable or self.name in DIRECTIVES or self.in_netrc():
            return True
        if self._introduces_token():
            return True
        if self.name.lower() in (*_AMBIGUOUS, "key", "keys"):
            is_key = "key" in self.name.lower()
            return self.space.strip() != "" if is_key else bool(self.link["quote"])
        is_word = self.name.isalpha() and (self.name[1:].islower() or not self.starts_line())
        is_marked = self.link["quote"] or self.text.startswith("**", self.value)
        is_labelled = self.space != " " or not is_word or is_marked
        return bool(is_labelled) or self.before.endswith((" set ", " with ", " and ", " using "))

    def _introduces_token(self) -> bool:
        """As in "token … has expired". A bare `key` is too often a map's or a cache's."""
        if self.name.lower() in ("key", "keys"):
            return self.before.endswith("API ") and bool(_LONG_WORD.match(self.text, self.value))
        return _TOKEN.match(self.text, self.value) is not None

    def in_netrc(self) -> bool:
        return self.name == "password" and bool(self.space and _NETRC.search(*self.look_back()))

"""Reads a name and what stands around it. `quoted_values` and `bare_values` read its value."""

from __future__ import annotations

from typing import TypeAlias

from secretgate.engine import file_kinds
from secretgate.engine.digests import is_among_digests, is_in_lock_file
from secretgate.engine.evidence import (
    PASSWORD_NAME,
    Features,
)
from secretgate.engine.line_prefixes import LINE_PREFIX, LOGGED
from secretgate.engine.search import Search
from secretgate.rules.entropy import has_random_symbols
from secretgate.rules.pattern import Match, quick
from secretgate.rules.words import WORDS

Value: TypeAlias = tuple[int, int, str]  # start, end, and the main feature of its place

_LOOK_BACK, _SIDE = 160, 40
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
_USER_BEFORE = quick(
    r"""(?i)(?:user(?:_?name)?|login)["']? ?(?::|=>?) ?["'](?-i:(?!user)[a-z])[\w.@-]+["']"""
)
# As in a DSN, or in a map of YAML on one line.
_USER_SETTING = quick(
    r"(?i)(?<![a-z])(?:user(?:_?name| id)?|uid)=(?!user)[a-z][\w.@-]+(?:[ &]|; ?)$"
    r"|\{ ?user(?:_?name)?: (?!user)[a-z][\w@-]+, $"
)
_PAIR_LABEL = quick(r"""(?i)(?:name|key|variable)\\*["']?\s*[:=>]\s*\\*["']?[\w:/]*$""")
_NEXT_ENTRY = quick(r"""\n[ +]*- name:|\},\s*\{""")
_IN_COOKIE = quick(r"; ?(?i:path|expires|max-age|domain|httponly|secure|samesite)\b")
_WORD_FOLLOWS = quick(r" (?:[A-Za-z][a-z]|[^\x00-\x7f]{2})")
# Of mixed letters and digits. An address at Solana, which also has tokens, has 44 of them.
_TOKEN = quick(r"(?![^\W_]{44}\b)(?=[\w+/-]{0,40}[A-Z])(?=[\w+/-]{0,40}\d[A-Za-z])[\w+/-]{24}")
_LONG_WORD = quick(r"[\w+/-]{24}")
_RELATIVE_PATH = quick(r'"\w[\w./-]*+\Z')  # a parameter store's names start with a slash
_NESTED = quick(r"""\\*["']?(?:: ?\{|:\r?\n)""")
_UP_TO_LAST_ASCII = quick(r".*[\x00-\x7f]")
_ATTACHED_PASSWORD = quick(r"-p(?:(?!roxy|rivate)[a-z]++_)?(?:password|secret) ")
_CONVERSIONS = (".encode(", ".decode(", ".getBytes(", ".parse(")
_VUE_BINDINGS = (" :", "\t:", "v-bind:", "v-model:")
_DIGEST_SIZES = (20, 32, 40, 64, 128)
DIRECTIVES = ("requirepass", "masterauth", "rootpw", "bindpw")
_PUBLIC_KEYS = ("nodekey", "discokey", "mkey", "passkey")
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
        line = text[keyword - _LOOK_BACK if keyword > _LOOK_BACK else 0 : keyword]
        line = line.rpartition("\n")[2]
        if "\r" in line or "\0" in line:
            line = line.rpartition("\r")[2].rpartition("\0")[2]
        self._has_short_keyword = link.pos - keyword <= len("pwd")
        self._is_whole = len(line) < _LOOK_BACK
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
        if before.endswith(("checksum/", ":!", "[type=")):
            return ""  # Helm's annotation, a list of ciphers, or a CSS selector
        if before.endswith("etc/") and name == "passwd":
            return ""  # the list of accounts
        if before.endswith(" #") and self.link["close"]:
            return ""  # an element's id, in a map of event handlers
        if before.endswith("://") and self.assign == ":":
            return ""  # a URL's user or host
        if self.assign == ":" and (name in _PUBLIC_KEYS or before.endswith("did:")):
            return ""  # how Tailscale, SSSD and decentralised identifiers write a public key
        if self.is_flag and _ATTACHED_PASSWORD.match(self.text, self.start):
            return ""  # MySQL's -p, with a password that ends like a name
        if self.assign == " :" and name == "PASSWORD" and not self.link["close"]:
            return ""  # psql's :'variable'
        if before.endswith(":") and "arn:" in before.rpartition(" ")[2]:
            return ""  # part of a resource's name at AWS
        is_directive = name.endswith("_pass") and not self.is_flag and "|" not in self.space
        if self.space and (before.endswith("$") or is_directive):
            return ""  # a variable that is used, or where nginx passes a request to
        if self.pair and not _PAIR_LABEL.search(before) and not _NESTED.match(self.pair):
            return ""
        if self.pair and _NEXT_ENTRY.search(self.pair):
            return ""
        may_be_label = before.endswith(" " if self.assign else "API ")
        if may_be_label and name.isalpha() and not self.in_code:
            previous = "".join(before.rsplit(None, 1)[-1:]).lstrip("\"'")
            is_field = self.assign == "=" and previous.islower()  # of a log line or a command
            return f"{previous} {name}" if previous.isalpha() and not is_field else name
        return name

    def surroundings(self, promise: str, start: int, end: int) -> Features:
        """The further features of the place, for the value at `start:end`."""
        before, features = self.before, []
        if (
            before.endswith(("?", "&", "; ", " -b '", ' -b "'))
            or "ookie" in before
            or self.name.endswith(".sid")  # Express's session cookie
            or (self.text.startswith(";", end) and _IN_COOKIE.match(self.text, end))
        ):
            features.append("in_request")
        if before.endswith("::") and (self.link["close"] or "=>" in self.assign):
            features.append("scoped_name")
        if self._is_binding():
            features.append("in_binding")
        if self._is_in_packed_data(end):
            features.append("in_packed_data")
        if self._is_beside_user():
            features.append("beside_user")
        if (self.link["wrapper"] or "").endswith(_CONVERSIONS):
            features.append("maybe_encoding")
        is_filter = self.name.endswith("_key") and self.assign == " != "  # in a query
        if is_filter or (self.name.lstrip("_") in ("key", "Key") and "=" not in self.assign):
            features.append("record_key")
        is_next_word = start > self.value and self.text[start - 1] == " "
        is_variable = self.is_variable and self.link["close"] != "`"
        is_prose = self.space and not (self.is_flag or is_variable or self.link["quote"])
        if is_prose or is_next_word:
            features.append("after_space")
        may_be_label = self.assign != "=" and not self.is_flag and end - start < _LOOK_BACK
        if may_be_label and self.text[start:end].isupper() and _WORD_FOLLOWS.match(self.text, end):
            features.append("words_follow")
        if self._is_repeated_by(start, end):
            features.append("repeats_name")
        is_path = before.endswith("/")
        may_name_file = is_path or (promise != PASSWORD_NAME and not self.is_variable)
        if end - start in _DIGEST_SIZES and (may_name_file or is_in_lock_file(self.search)):
            is_of_file = is_path and _RELATIVE_PATH.search(before) is not None
            features += ["among_digests"] * is_among_digests(self.search, start, end, is_of_file)
        return tuple(features)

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

    def _is_repeated_by(self, start: int, end: int) -> bool:
        """MAIL_PASSWORD = "mail.password", or in code LIVE_PASS = "shows.live_pass"."""
        is_longer = end - start > len(self.name)
        if is_longer and not (self.in_code and self.is_variable and end - start < _LOOK_BACK):
            return False
        value = self.text[start:end]
        letters, name = _letters(value), _letters(self.name)
        if is_longer:
            return value.islower() and letters.endswith(name) and name not in WORDS.password
        return letters == name or (len(letters) < len(value) and letters in name)

    def _is_binding(self) -> bool:
        """Whether it is a template's attribute whose value is code, with no string inside."""
        if self.assign != "=" or self.link["wrapper"]:
            return False
        is_angular = self.before.endswith((" [", " [(")) and "]=" in self.link[0]
        return is_angular or self.before.endswith(_VUE_BINDINGS)

    def _is_in_packed_data(self, end: int) -> bool:
        """Base85, as in an installer or a binary patch, now and then spells a short keyword."""
        if not self.before or not self._has_short_keyword:
            return False
        sides = self.text[max(0, self.start - _SIDE) : self.start], self.text[end : end + _SIDE]
        return all(" " not in side and has_random_symbols(side) for side in sides)

    def _is_beside_user(self) -> bool:
        if not self.link["quote"]:
            lowered = self.before.lower()
            may_follow = self.assign != "" and ("user" in lowered or "uid=" in lowered)
            return may_follow and bool(_USER_SETTING.search(self.before))
        if self.link["quote"] not in ('"', "'") or not self.assign:
            return False
        text, low, high = self.look_back()
        near = text[low:high].lower()  # most calls can then do without the pattern
        return ("user" in near or "login" in near) and bool(_USER_BEFORE.search(text, low, high))

    def look_back(self) -> tuple[str, int, int]:
        """Where to search for what comes before the name, on its line or above."""
        return self.text, max(0, self.start - _LOOK_BACK), self.start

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


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(".", "")

"""The features of a named value's place. patterns/evidence/weights.toml explains and weighs them.

The main one, such as `setting` or `literal`, comes from the reader of the value.
"""

from __future__ import annotations

from secretgate.engine import file_kinds
from secretgate.engine.assignment import LOOK_BACK, AssignmentReader
from secretgate.engine.digests import is_among_digests, is_in_lock_file
from secretgate.engine.evidence import PASSWORD_NAME, Features
from secretgate.rules.entropy import has_random_symbols
from secretgate.rules.pattern import quick
from secretgate.rules.words import WORDS

_USER_BEFORE = quick(
    r"""(?i)(?:user(?:_?name)?|login)["']? ?(?::|=>?) ?["'](?-i:(?!user)[a-z])[\w.@-]+["']"""
)
# As in a DSN, or in a map of YAML on one line.
_USER_SETTING = quick(
    r"(?i)(?<![a-z])(?:user(?:_?name| id)?|uid)=(?!user)[a-z][\w.@-]+(?:[ &]|; ?)$"
    r"|\{ ?user(?:_?name)?: (?!user)[a-z][\w@-]+, $"
)
_BEFORE_PARAMETER = ("?", "&", "; ", " -b '", ' -b "')  # curl's -b takes cookies
_IN_COOKIE = quick(r"; ?(?i:path|expires|max-age|domain|httponly|secure|samesite)\b")
_WORD_FOLLOWS = quick(r" (?:[A-Za-z][a-z]|[^\x00-\x7f]{2})")
_RELATIVE_PATH = quick(r'(?:^|")\w[\w./-]*+\Z')  # a parameter store's start with a slash
_CONVERSIONS = (".encode(", ".decode(", ".getBytes(", ".parse(")
_VUE_BINDINGS = (" :", "\t:", "v-bind:", "v-model:")
_DIGEST_SIZES = (20, 32, 40, 64, 128)
_PACKED_SIDE = 40  # characters that are judged on each side of a name and its value


def place_features(assignment: AssignmentReader, promise: str, start: int, end: int) -> Features:
    """For the value at `start:end`. `promise` is the first feature of its name."""
    link = assignment.link
    found = {
        "in_request": _is_in_request(assignment, end),
        "scoped_name": assignment.before.endswith("::")
        and (link["close"] or "=>" in assignment.assign),
        "in_binding": _is_binding(assignment),
        "in_packed_data": assignment.has_short_keyword and _is_in_packed_data(assignment, end),
        "beside_user": _is_beside_user(assignment),
        "maybe_encoding": (link["wrapper"] or "").endswith(_CONVERSIONS),
        "record_key": _is_record_key(assignment),
        "after_space": _is_after_space(assignment, start),
        "words_follow": _do_words_follow(assignment, start, end),
        "repeats_name": _repeats_name(assignment, start, end),
        "among_digests": end - start in _DIGEST_SIZES
        and _is_digest(assignment, promise, start, end),
    }
    return tuple([feature for feature, is_there in found.items() if is_there])


def file_features(path: str) -> Features:
    if not path:
        return ()
    if file_kinds.is_dotenv_template(path):
        return ("in_template",)
    if file_kinds.is_dotenv(path):
        return ("in_dotenv",)
    if file_kinds.is_translation(path):
        return ("in_translation",)
    return ("in_prose",) if file_kinds.is_prose(path) else ()


def _is_in_request(assignment: AssignmentReader, end: int) -> bool:
    text, before = assignment.text, assignment.before
    if before.endswith(_BEFORE_PARAMETER) or "ookie" in before:
        return True
    if assignment.name.endswith(".sid"):  # Express's session cookie
        return True
    return text.startswith(";", end) and _IN_COOKIE.match(text, end) is not None


def _is_binding(assignment: AssignmentReader) -> bool:
    """Whether it is a template's attribute whose value is code, with no string inside."""
    if assignment.assign != "=" or assignment.link["wrapper"]:
        return False
    is_angular = assignment.before.endswith((" [", " [(")) and "]=" in assignment.link[0]
    return is_angular or assignment.before.endswith(_VUE_BINDINGS)


def _is_in_packed_data(assignment: AssignmentReader, end: int) -> bool:
    """Base85, as in an installer or a binary patch, now and then spells a short keyword."""
    if not assignment.before:
        return False
    text, start = assignment.text, assignment.start
    sides = text[max(0, start - _PACKED_SIDE) : start], text[end : end + _PACKED_SIDE]
    return all(" " not in side and has_random_symbols(side) for side in sides)


def _is_beside_user(assignment: AssignmentReader) -> bool:
    quote = assignment.link["quote"]
    if not assignment.assign or quote not in (None, '"', "'"):
        return False
    # Most calls can do without the patterns.
    if not quote:
        lowered = assignment.before.lower()
        may_follow = "user" in lowered or "uid=" in lowered
        return may_follow and _USER_SETTING.search(assignment.before) is not None
    text, low, high = assignment.look_back()
    near = text[low:high].lower()
    return ("user" in near or "login" in near) and bool(_USER_BEFORE.search(text, low, high))


def _is_record_key(assignment: AssignmentReader) -> bool:
    name, assign = assignment.name, assignment.assign
    is_filter = assign == " != " and name.endswith("_key")  # in a query
    return is_filter or ("=" not in assign and name.lstrip("_") in ("key", "Key"))


def _is_after_space(assignment: AssignmentReader, start: int) -> bool:
    if start > assignment.value and assignment.text[start - 1] == " ":
        return True  # a further word of the value
    if not assignment.space or assignment.is_flag or assignment.link["quote"]:
        return False
    return not assignment.is_variable or assignment.link["close"] == "`"


def _do_words_follow(assignment: AssignmentReader, start: int, end: int) -> bool:
    """As they follow a label in capitals."""
    if assignment.assign == "=" or assignment.is_flag or end - start >= LOOK_BACK:
        return False
    return assignment.text[start:end].isupper() and bool(_WORD_FOLLOWS.match(assignment.text, end))


def _repeats_name(assignment: AssignmentReader, start: int, end: int) -> bool:
    """MAIL_PASSWORD = "mail.password", or in code LIVE_PASS = "shows.live_pass"."""
    is_longer = end - start > len(assignment.name)
    is_constant = assignment.in_code and assignment.is_variable
    if is_longer and not (is_constant and end - start < LOOK_BACK):
        return False
    value = assignment.text[start:end]
    letters, name = _letters(value), _letters(assignment.name)
    if is_longer:
        return value.islower() and letters.endswith(name) and name not in WORDS.password
    return letters == name or (len(letters) < len(value) and letters in name)


def _is_digest(assignment: AssignmentReader, promise: str, start: int, end: int) -> bool:
    is_path = assignment.before.endswith("/")
    may_name_file = is_path or (promise != PASSWORD_NAME and not assignment.is_variable)
    if not may_name_file and not is_in_lock_file(assignment.search):
        return False
    is_of_file = is_path and _RELATIVE_PATH.search(assignment.before) is not None
    return is_among_digests(assignment.search, start, end, is_of_file)


def _letters(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "").replace(".", "")

"""Reads a name's value without quotes, and sees how surely it is a string and not code."""

from __future__ import annotations

from secretgate.engine import file_kinds, value_ends
from secretgate.engine.assignment import DIRECTIVES, AssignmentReader, Value
from secretgate.engine.evidence import (
    LITERAL,
    LOOSE,
    PASSWORD_NAME,
    SETTING,
    weigh,
)
from secretgate.engine.name_features import name_features
from secretgate.engine.value_features import SAMPLE, sample
from secretgate.rules.entropy import surprise
from secretgate.rules.pattern import Pattern, quick
from secretgate.rules.words import WORDS

_LINE_END = quick(rf"[ \t]*(?:[\x00\r\n]|\Z|[ \t][#;\\]|{value_ends.CLOSING_TAG})")
_REST_OF_LINE = quick(rf"""(?: *+(?!{value_ends.CLOSING_TAG})[^\x00-\x20#"\\])++""")
_EXPRESSION = quick(r"[-*&@$!:]*[A-Za-z_]\w*(?:(?:[?!]?\.|->|::)[A-Za-z_]\w*)+!?$|.*[(\[{]$")
_LAST_ARGUMENT = quick(r" -|[ \t]*(?:[\r\n\\]|\Z)")
_PHRASE = quick(r"[A-Za-z\d][\w!&*+-]*(?: [\w!&*+-]+){2,11}$")
_OPEN_TAG = quick(r"""<(?:\w+:)?$|<\w+ [^<>]*\b(?:name|key)=["']$""")
_ENDS_STRING = quick(r"\"(?:[,;:)\]}]|$)")
_IS_LIST = quick(r";[A-Za-z]{3,}=")
_YAML_TAG = quick(r"!(?:[A-Z][a-z]++)++(?:[\s\\]|\Z)|![A-Z]++ [^\s#]")  # !Sub, !GetAtt, !ENV
_TWO_WORDS = quick(r"[A-Za-z=_]++ [a-z]")
_IN_CODE = ("(", "[", "\\.")  # a call, an index or a pattern goes on
_HUMAN = quick(r"[A-Z]\w*\.\w*\d!?$")


def bare_value(assignment: AssignmentReader) -> Value | None:
    """The span and place of a value without quotes."""
    text, link, start = assignment.text, assignment.link, assignment.value
    if not text[start].isascii() and (quoted := value_ends.TYPESET.match(text, start)):
        return *quoted.span(1), LOOSE if assignment.space else LITERAL
    if link["element"] is not None or assignment.pair.rstrip().endswith(">"):
        if not (assignment.pair or _OPEN_TAG.search(assignment.before)):
            return None
        end = _end(assignment, value_ends.IN_ELEMENT, start)
        return (start, end, LITERAL) if value_ends.ELEMENT_END.match(text, end) else None
    if "\n" in assignment.space:  # a flag's or a key's value, on a line of its own
        end = _end(assignment, value_ends.IN_SETTING, start)
        is_alone = _LINE_END.match(text, end, end + 100) and text[end - 1] not in ":,;"
        is_named = assignment.is_flag or (assignment.space[0] == ":" and assignment.starts_line())
        return (start, end, LOOSE) if is_alone and is_named else None
    if assignment.assign.startswith(":") and _YAML_TAG.match(text, start):
        return None
    if assignment.assign == "==" and text[start] == ",":
        return None  # the padding of base64 that happens to end in a keyword
    if assignment.is_variable and assignment.assign == "= " and _goes_on_with_words(assignment):
        return None  # the shell takes the variable for empty
    has_line = (
        not assignment.in_code
        and not link["close"]
        and (not _is_inside_setting(assignment) if assignment.pair else assignment.starts_line())
    )
    if has_line and (setting := _setting(assignment, start)):
        return setting
    if assignment.space and not assignment.is_spaced_value():
        return None
    if assignment.before.endswith("${") and (assignment.assign[:1] != ":" or text[start] in "?+"):
        return None  # only ${NAME:-default} and its like hold a value
    return _inline(assignment, start)


def _goes_on_with_words(assignment: AssignmentReader) -> bool:
    return _TWO_WORDS.match(assignment.text, assignment.value) is not None


def _setting(assignment: AssignmentReader, start: int) -> Value | None:
    """A value that has the rest of its line to itself."""
    text, link = assignment.text, assignment.link
    end = _end(assignment, value_ends.IN_SETTING, start)
    value = text[start:end]
    if not _LINE_END.match(text, end, end + 100):
        return _phrase(assignment, start) if assignment.assign and "=" not in value else None
    if _ENDS_STRING.search(value) or (assignment.pair and '"' in value) or _IS_LIST.search(value):
        return None
    if assignment.space:
        end -= value.endswith(";")  # it ends a directive
        if not assignment.is_spaced_value() and not assignment.among_settings():
            return (start, end, "below") if assignment.name in WORDS.password else None
        is_named = assignment.is_variable or assignment.is_flag or assignment.name in DIRECTIVES
        if is_named or assignment.in_netrc():
            return start, end, LITERAL
        is_cell = assignment.name == "password" and assignment.space.startswith("  ")
        return start, end, LITERAL if is_cell else LOOSE
    if assignment.pair or assignment.among_settings():
        is_reference = _EXPRESSION.match(value) and (" =" in link[0] or value.count(".") > 1)
        if not is_reference or _is_random(value) or _HUMAN.match(value) or _is_passphrase(value):
            return start, end, SETTING
    return None if _is_expression(assignment, value) else (start, end, LOOSE)


def _phrase(assignment: AssignmentReader, start: int) -> Value | None:
    """The rest of a setting's line, which has spaces in it."""
    end = _end(assignment, _REST_OF_LINE, start)
    value, path = assignment.text[start:end], assignment.search.path
    if path and file_kinds.is_dotenv(path):
        return None if "=" in value else (start, end, SETTING)
    # NAME=value program
    is_command = (
        assignment.is_variable and assignment.assign == "=" and "PHRASE" not in assignment.name
    )
    is_phrase = not is_command and _PHRASE.match(value) and assignment.among_settings()
    is_password = PASSWORD_NAME in name_features(assignment.name)
    place = LOOSE if "#" in assignment.before else SETTING  # a comment may only describe it
    return (start, end, place) if is_phrase and is_password else None


def _inline(assignment: AssignmentReader, start: int) -> Value | None:
    """A value with other text around it: in a command, URL, log line or string."""
    text, link = assignment.text, assignment.link
    tight = assignment.assign == "="
    if tight and assignment.before.endswith(("?", "&", "&amp;")):
        end = _end(assignment, value_ends.IN_QUERY, start)
        return start, value_ends.generated_end(text, start, end) or end, LITERAL
    if tight and assignment.before.rstrip().endswith(";") and "=" in assignment.before:
        end = _end(assignment, value_ends.IN_BRACES, start + 1) if text[start] == "{" else start
        if end > start and _is_random(text[start:end]):
            return start + 1, end, LOOSE  # ODBC's quotes
        is_code = assignment.in_code and not _in_string_or_comment(assignment)
        return start, _end(assignment, value_ends.IN_LIST, start), LOOSE if is_code else LITERAL
    if (
        tight
        and assignment.is_variable
        and assignment.before.endswith(('"', "\\"))
        and not assignment.in_code
    ):
        end = _end(assignment, value_ends.IN_STRING, start)  # an environment, listed in JSON
        if text.startswith(('"', "\\n", "\\r"), end):
            return start, end, LITERAL
    end = _end(assignment, value_ends.IN_TEXT, start)
    if not assignment.in_code and (whole := value_ends.generated_end(text, start, end)):
        return start, whole, LOOSE
    if _is_expression(assignment, sample(text, start, end)) or text.startswith(_IN_CODE, end):
        return None
    if assignment.assign == ": " and text.startswith(" = ", end):
        return None  # the name's type
    last = text[max(start, end - SAMPLE) : end]
    end -= len(last) - len(last.rstrip(".:"))
    is_bold = text.startswith("**", start) and text[start + 2 : start + 3].isalpha()  # Markdown
    start += 2 * is_bold
    if text.endswith("**", start, end) and (is_bold or assignment.before.count("**") % 2):
        end -= 2
    value = sample(text, start, end)
    if link["close"] and not value.strip("0123456789.eE+-"):
        return None  # a mask in place of a number would break JSON
    if tight and _is_whole_property(assignment, end):
        return start, end, LITERAL
    is_argument = assignment.is_flag or assignment.is_variable
    sure = (tight and is_argument) or assignment.assign == ":-" or assignment.in_netrc()
    if assignment.in_code:
        is_text = sure or _in_string_or_comment(assignment) or _is_no_identifier(value)
        return (start, end, LOOSE) if is_text else None
    is_last = assignment.is_flag and assignment.space == " " and _LAST_ARGUMENT.match(text, end)
    return start, end, LITERAL if sure or is_last else LOOSE


def _is_whole_property(assignment: AssignmentReader, end: int) -> bool:
    """A string that holds just one setting, as in "db.password=value"."""
    is_quoted = assignment.before.endswith('"') and assignment.text.startswith('"', end)
    return is_quoted and "." in assignment.name


def _in_string_or_comment(assignment: AssignmentReader) -> bool:
    before = assignment.before
    quotes = before + (assignment.link["close"] or "")  # the name's own are a pair
    in_string = any(quotes.count(quote) % 2 for quote in "\"'`")
    alone = not before.strip(" \t-") and assignment.assign in ("=", ": ")
    return in_string or "#" in before or "//" in before or (alone and _ends_line(assignment))


def _is_no_identifier(value: str) -> bool:
    """So it stands in a string of several lines."""
    is_random = "long_and_random" in weigh(value, ()).features
    return is_random and not _EXPRESSION.match(value)


def _ends_line(assignment: AssignmentReader) -> bool:
    end = _end(assignment, value_ends.IN_TEXT, assignment.value)
    return assignment.text.startswith(("\n", "\r"), end)


def _is_expression(assignment: AssignmentReader, value: str) -> bool:
    spaced = assignment.assign not in ("", "=", ":-") and not assignment.is_variable
    is_identifier = value.isidentifier() and value[0].islower() and not value.islower()
    is_code = (spaced and is_identifier) or _EXPRESSION.match(value)
    return bool(is_code) and not _is_random(value)


def _is_passphrase(value: str) -> bool:
    """With dots between its words, it looks like an object's field."""
    return value.count(".") > 2 and "drawn_words" in weigh(value, ()).features


def _is_random(value: str) -> bool:
    return surprise(value) > 10


def _end(assignment: AssignmentReader, pattern: Pattern[str], start: int) -> int:
    """Where `pattern` stops. The names inside one long value share its end."""
    stretches = assignment.search.stretches
    if start in stretches.get(pattern, ()):
        return stretches[pattern].stop
    match = pattern.match(assignment.text, start)
    end = match.end() if match else start
    if end - start > SAMPLE:
        stretches[pattern] = range(start + 1, end)
    return end


def _is_inside_setting(assignment: AssignmentReader) -> bool:
    """Whether an earlier name has taken the rest of this line."""
    stretches, readers = assignment.search.stretches, (value_ends.IN_SETTING, _REST_OF_LINE)
    return any(assignment.value in stretches.get(reader, ()) for reader in readers)

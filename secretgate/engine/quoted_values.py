"""Reads a name's value in quotes, and sees how surely it is the name's own string."""

from __future__ import annotations

from secretgate.engine import value_ends
from secretgate.engine.assignment import AssignmentReader, Value
from secretgate.engine.evidence import (
    ARGUMENT,
    LITERAL,
    LOOSE,
    SETTING,
)
from secretgate.engine.kubernetes import is_resource_name
from secretgate.rules.pattern import quick
from secretgate.rules.words import WORDS, words_of

_CALL_START = quick(r"""\w\(\s*\\*["'][\w:]*$""")
_CALL_END = quick(r"""\\*["']"?,?\s{0,40}\)""")
_CONSTRUCTS = quick(r"(?:\bnew|=) $")
_ITEM_END = quick(r"\s{0,40}[,\]}]")
_PAIR_START = quick(r"""[\[({]\s*b?\\*["']$""")
_PAIR_END = quick(r"""\\*["'],?\s{0,40}[\])}]""")


def quoted_value(assignment: AssignmentReader) -> Value | None:
    """The span and place of a value in quotes."""
    link = assignment.link
    span = value_ends.quoted_span(assignment.text, assignment.value)
    if not span or _is_command_output(assignment):
        return None
    if link["comma"] is not None:
        return _second_argument(assignment, *span)
    if link["call"] is not None:
        if link["wrapper"]:
            return None
        return *span, _place_in_call(assignment, span[1])
    if assignment.space:
        if not assignment.is_spaced_value():
            return None
        if link["close"] and assignment.text.startswith(('" {', '\\" {'), span[1]):
            return None  # the type and the label of a block in Terraform
        if assignment.name in ("secret", "secrets") and is_resource_name(assignment.text, *span):
            return None  # as kubectl reports on one
        return *span, LITERAL if assignment.is_flag or assignment.name == "PASSWORD" else LOOSE
    if assignment.opens_list() and not _is_jsx_attribute(assignment, span[1]):
        is_item = _ITEM_END.match(assignment.text, span[1] + 1)
        is_plural = "s" in (link["tail"][:1] + link["tail"][-1:]).lower()
        return (*span, LOOSE if is_plural else "in_group") if is_item else None
    if _is_arm_of_condition(assignment, span[1]):
        return None
    is_name_quoted = assignment.text.startswith(" ", link.end("close"))
    if assignment.assign == " or " and (is_name_quoted or link["quote"] == "`"):
        return None  # two names in a sentence
    is_setting = not link["close"] and assignment.starts_line() and assignment.among_settings()
    if is_setting:
        return *span, SETTING
    return *span, "compared" if "==" in link[0] else LITERAL


def _is_command_output(assignment: AssignmentReader) -> bool:
    """As backquotes give it in a shell."""
    link, path = assignment.link, assignment.search.path or ""
    is_script = assignment.assign == "=" and path.endswith((".sh", ".bash", ".zsh"))
    return link["quote"] == "`" and (is_script or link["wrapper"] == '"')


def _is_arm_of_condition(assignment: AssignmentReader, end: int) -> bool:
    """As the name is in `hidden ? "password" : "text"`. The next condition may follow."""
    if ":" in assignment.assign and assignment.text.startswith(("==", " =="), end + 1):
        return True
    before = assignment.before.rstrip("\\\"'")
    if assignment.link["close"]:
        return before.endswith(("? ", "?"))
    return before.endswith("? ") and assignment.assign.startswith(" :")


def _is_jsx_attribute(assignment: AssignmentReader, end: int) -> bool:
    in_braces = assignment.link["wrapper"] == "{" and assignment.text.startswith("}", end + 1)
    return in_braces and assignment.assign == "="


def _place_in_call(assignment: AssignmentReader, end: int) -> str:
    """setPassword("x") and builder.clientSecret("x") take the value; getSecret("x") a name."""
    _, dot, method = assignment.name.rpartition(".")
    first, *rest = words_of(method) or [""]
    is_builder = dot and (not rest or (len(rest) == 1 and first in WORDS.strong))
    if assignment.text[end : end + 4].lstrip("\\\"'").startswith(",") or first == "passwd":
        return "other_argument"  # a user's name often comes first, and getent takes only that
    if is_builder or first in ("set", "with"):
        return LITERAL
    if (
        method[:1].isupper()
        and first not in WORDS.fetching
        and _CONSTRUCTS.search(assignment.before)
    ):
        return ARGUMENT  # token = AccessToken("x")
    return "other_argument" if rest else ARGUMENT


def _second_argument(assignment: AssignmentReader, start: int, end: int) -> Value | None:
    """define("NAME", "value"), a default, or a flag and its value in a list."""
    if not assignment.link["close"] or assignment.text.startswith(
        "]", assignment.link.end("close")
    ):
        # assertEqual(user.password, "value")
        return (start, end, "other_argument") if _CALL_END.match(assignment.text, end) else None
    if assignment.is_flag:
        return start, end, ARGUMENT
    if assignment.text.startswith('":', end):
        return None  # the name was a value, and this is the next key
    is_last = _CALL_END.match(assignment.text, end) or "default" in assignment.link["comma"]
    if is_last and _CALL_START.search(*assignment.look_back()):
        return start, end, LITERAL if assignment.is_variable else ARGUMENT
    is_pair = _PAIR_START.search(*assignment.look_back()) and _PAIR_END.match(assignment.text, end)
    return start, end, "in_a_pair" if is_pair or assignment.is_variable else "next_in_list"

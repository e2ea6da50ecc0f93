"""What the heading of a table's column or row says of its cells."""

from __future__ import annotations

from secretgate.engine.evidence import PASSWORD_NAME, SECRET_NAME, TOKEN_NAME, Features
from secretgate.engine.name_features import name_features
from secretgate.rules.pattern import quick
from secretgate.rules.words import WORDS

SENTENCE = r"(?:[^ ]*+ ){4}"  # more words than a heading has
_NO_NAME = quick(rf"^{SENTENCE}|\$\w|--|: \w")  # a sentence, a variable, a flag or a record
_USERS = ("user", "login")


def features_by_column(headings: list[str], place: str = "cell") -> list[Features]:
    """The features that each heading gives its cells. There are none unless it names a secret."""
    lowered = [heading.lower() for heading in headings]
    is_reference = not WORDS.reference_headings.isdisjoint(lowered)
    places = (place, "in_reference_table") if is_reference else (place,)
    beside_key = _key_features(lowered)
    columns: list[Features] = []
    for heading in headings:
        name = () if _NO_NAME.search(heading) else name_features(heading)
        of_key = beside_key if "key_name" in name else ()
        columns.append(name + places + of_key if _is_secret_column(name) else ())
    return columns


def _key_features(headings: list[str]) -> Features:
    """Beside a value, a key only names it. Beside a user, it is likelier to be a credential."""
    if "value" in headings:
        return "record_key", "in_group"
    has_users = any(heading.startswith(_USERS) for heading in headings)
    return ("record_key", "beside_user") if has_users else ("record_key",)


def _is_secret_column(name: Features) -> bool:
    if PASSWORD_NAME in name:
        return True
    return (SECRET_NAME in name or TOKEN_NAME in name) and "name_goes_on" not in name

"""What the heading of a table's column or row says of its cells."""

from __future__ import annotations

from secretgate.engine.evidence import PASSWORD_NAME, SECRET_NAME, TOKEN_NAME, Features
from secretgate.engine.name_features import name_features
from secretgate.rules.pattern import quick
from secretgate.rules.words import WORDS

_NO_NAME = quick(r"^(?:[^ ]*+ ){4}|\$\w|--|: \w")  # a sentence, a variable, a flag or a record
_USERS = ("user", "login")


def features_by_column(headings: list[str], place: str = "cell") -> list[Features]:
    """The features that each heading gives its cells. There are none unless it names a secret."""
    is_reference = not WORDS.reference_headings.isdisjoint(map(str.lower, headings))
    places = (place, "in_reference_table") if is_reference else (place,)
    names = [() if _NO_NAME.search(heading) else name_features(heading) for heading in headings]
    has_users = any(heading.lower().startswith(_USERS) for heading in headings)
    of_key = ("record_key", "beside_user") if has_users else ("record_key",)
    return [
        name + places + of_key * ("key_name" in name) if _is_secret_column(name) else ()
        for name in names
    ]


def _is_secret_column(name: Features) -> bool:
    if PASSWORD_NAME in name:
        return True
    return (SECRET_NAME in name or TOKEN_NAME in name) and "name_goes_on" not in name

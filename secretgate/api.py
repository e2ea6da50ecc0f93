"""The library interface."""

from __future__ import annotations

from collections.abc import Iterable
from os import PathLike, fspath
from typing import TypeVar

from secretgate.engine.detector import Detector
from secretgate.engine.finding import Finding
from secretgate.engine.known_index import KnownIndex
from secretgate.engine.masks import apply_masks
from secretgate.policy.python_data import masked_copy
from secretgate.policy.tags import Tags
from secretgate.rules.config import Config
from secretgate.system import SecretgateError, paths
from secretgate.system.locations import Locations

__all__ = [
    "Config",
    "Finding",
    "Scanner",
    "SecretgateError",
    "redact_data",
    "redact_text",
    "scan_text",
]

T = TypeVar("T")
FileName = str | PathLike[str] | None


class Scanner:
    """Finds and masks secrets by one configuration: the built-in rules, unless given another.

    `known` are your own secrets, which are found whatever they look like, and even in pieces.
    A `path` only says what kind of file the text is; it is never opened.
    """

    def __init__(self, config: Config | None = None, known: Iterable[str] = ()) -> None:
        config, index = config or Config.default(), KnownIndex(_checked(known))
        self._finder = Detector(
            config, known=index, disabled=config.disabled_rules, deny_words=True
        )
        self._masker = Detector(
            config, known=index, disabled=config.user_disabled_rules, masking=True
        )
        self._tags = Tags(Locations())

    def scan_text(self, text: str, path: FileName = None) -> list[Finding]:
        """The secrets and deny words in `text`, in order."""
        return self._finder.scan(text, _hint(path))

    def redact_text(self, text: str, path: FileName = None) -> str:
        """`text` with a mask in place of each secret."""
        return apply_masks(text, self._masker.scan(text, _hint(path)), self._tags.tag)

    def redact_data(self, value: T) -> T:
        """A copy of nested containers and dataclasses, with a mask in place of each secret.

        A key counts as its value's name. An exception or a path that holds a secret becomes its
        masked text. Other objects, and numbers, are kept as they are.
        """
        masked: T = masked_copy(value, self._masker.scan, self._tags.tag)
        return masked


def _checked(known: Iterable[str]) -> list[str]:
    """An unset variable's None or empty string is no secret, and must not match everywhere."""
    values = [value for value in known if value]
    if isinstance(known, str) or not all(isinstance(value, str) for value in values):
        raise SecretgateError("known takes a list of strings")
    return values


def _hint(path: FileName) -> str | None:
    return None if path is None else paths.slashed(fspath(path))


_shared: list[Scanner] = []


def default_scanner() -> Scanner:
    if not _shared:
        _shared.append(Scanner())
    return _shared[0]


def scan_text(text: str, path: FileName = None) -> list[Finding]:
    """The secrets in `text`, by the built-in rules."""
    return default_scanner().scan_text(text, path)


def redact_text(text: str, path: FileName = None) -> str:
    """`text` with a mask in place of each secret, by the built-in rules."""
    return default_scanner().redact_text(text, path)


def redact_data(value: T) -> T:
    """A copy of nested data with a mask in place of each secret, by the built-in rules."""
    return default_scanner().redact_data(value)

"""Finds the files that a command writes only if they are missing: `[ -f .env ] || cp ...`."""

from __future__ import annotations

from secretgate.rules.pattern import lazy
from secretgate.system import paths

_NAME = r"""["']?(?P<name>[^\s"';|\])]++)["' \]]*+"""
_IDLE_THEN = r"[;\s]*then\s+(?:echo|true|:)[^>;\n]*[;\s]+else"
# In each form, what follows runs only if the file is missing.
_FORMS = (
    rf"![ \[]+(?:test )?-[efs] +{_NAME}(?!\|\||{_IDLE_THEN})",  # if [ ! -f .env ]; then
    rf"(?<!! )-[efs] +{_NAME}(?:\|\||&& echo [^|\n]*\|\||{_IDLE_THEN})",  # [ -f .env ] ||
    rf"\b(?:ls|stat|cat) +{_NAME}[^|;\n]*\|\|",  # ls .env ||
    rf"exists\w*\({_NAME}\) *(?:\|\||or\b)",  # file_exists('.env') || copy(...)
)
_IF_MISSING = lazy("|".join(_FORMS))


def is_written_only_if_missing(path: str, command: str) -> bool:
    return any(paths.name(m["name"]) == paths.name(path) for m in _IF_MISSING.finditer(command))

"""Lays the strings of a JSON value out as one text, and puts changed strings back."""

from __future__ import annotations

from collections.abc import Callable

from secretgate.system.limits import LimitExceeded

MAX_DEPTH = 100
_LONG_KEY = 16  # from this length on a key could itself be a secret
_NO_NAME = ("", "text", "content", "stdout", "stderr", "output", "source", "lines", "command")


class FlattenedJson:
    """`text` has each string on a line of its own; a short one stands beside its key.

    So the engine runs once, and sees `{"password": ...}` as a name and its value.
    """

    def __init__(self, value: object) -> None:
        self._value = value
        self._pieces: list[str] = []
        self._length = 0
        self.spans: list[tuple[int, int]] = []  # where each string stands in `text`
        _map_strings(value, self._add)
        self.text = value if isinstance(value, str) else "".join(self._pieces)

    def _add(self, string: str, key: str) -> str:
        before, after = _surroundings(string, key)
        start = self._length + len(before)
        self.spans.append((start, start + len(string)))
        self._pieces += before, string, after
        self._length = start + len(string) + len(after)
        return string

    def replaced(self, replacements: list[tuple[int, int, str]]) -> object:
        """The value, with these ordered spans of `text` replaced where they touch a string."""
        spans, pending = iter(self.spans), replacements[::-1]

        def rewrite(string: str, key: str) -> str:
            position, end = next(spans)
            pieces: list[str] = []
            while pending and pending[-1][0] < end:
                low, high, new = pending[-1]
                if high > position:
                    pieces += self.text[position:low], new
                    position = high
                if high > end:
                    break
                pending.pop()
            return "".join([*pieces, self.text[position:end]]) if pieces else string

        return _map_strings(self._value, rewrite)


def _surroundings(string: str, key: str) -> tuple[str, str]:
    """What goes before and after a string. It is never escaped, so that a known value matches."""
    if key in _NO_NAME or "\n" in string.rstrip("\r\n"):
        return "", "\n"
    if "\n" not in string and not string.endswith("\\"):
        if string.startswith(('"', "'")) and string[0] not in string[1:-1]:  # it opens itself
            return f'"{key}": ', ("" if string.endswith(string[0], 1) else string[0]) + ",\n"
        if '"' not in string:
            return f'"{key}": "', '",\n'
        if "'" not in string and not _is_code(string):
            return f"'{key}': '", "',\n"
    return "" if _is_code(string) else f"{key}=", "\n"


def _is_code(string: str) -> bool:
    """Whether a string has quoted values of its own, which are best read from a line's start."""
    return string.count('"') > 1 and any(sign in string for sign in ('="', '= "', ':"', ': "'))


def _map_strings(
    value: object, change: Callable[[str, str], str], key: str = "", depth: int = 0
) -> object:
    if isinstance(value, str):
        return change(value, key)
    if depth > MAX_DEPTH:
        raise LimitExceeded(f"the input is nested deeper than the limit of {MAX_DEPTH} levels")
    if isinstance(value, list):
        return [_map_strings(item, change, key, depth + 1) for item in value]
    if isinstance(value, dict):
        return {
            change(name, "") if len(name) >= _LONG_KEY else name: _map_strings(
                item, change, name[-64:], depth + 1
            )
            for name, item in value.items()
        }
    return value

"""Lengths and points of time, as the user gives and reads them."""

from __future__ import annotations

import time

from secretgate.system import SecretgateError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400}


def parse_duration(text: str) -> int:
    """The seconds in `30s`, `10m`, `2h` or `7d`."""
    text = text.strip().lower()
    number, unit = text[:-1], text[-1:]
    if unit not in _SECONDS or not number.isdecimal() or len(number) > 6 or not int(number):
        raise SecretgateError("a duration is a whole number and a unit, such as 10m, 2h or 7d")
    return int(number) * _SECONDS[unit]


def local_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))

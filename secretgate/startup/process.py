"""The environment, a timer and a checksum, without importing `os`, `signal` or `hashlib`."""

from __future__ import annotations

import _imp
import os
import sys
import threading
from collections.abc import Callable
from importlib import import_module
from importlib.util import source_hash


def environment() -> dict[str, str]:
    """A copy of `os.environ`."""
    if "os" in sys.modules or "posix" not in sys.modules:  # `posix` does not see later changes
        return dict(os.environ)
    codec = sys.getfilesystemencoding(), "surrogateescape"
    raw = sys.modules["posix"].environ
    return {name.decode(*codec): value.decode(*codec) for name, value in raw.items()}


def call_after(seconds: float, action: Callable[[], None]) -> None:
    """A signal interrupts even a running pattern, and costs less than a thread."""
    signal = sys.modules.get("_signal") or import_module("signal")
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGALRM, lambda *_: action())
        signal.setitimer(signal.ITIMER_REAL, seconds)
    else:
        timer = threading.Timer(seconds, action)
        timer.daemon = True
        timer.start()


def checksum(data: bytes | memoryview) -> str:
    """A quick 64-bit hash, the same in every process of one Python. It keeps no secret."""
    return (_imp.source_hash(0, data) if hasattr(_imp, "source_hash") else source_hash(data)).hex()

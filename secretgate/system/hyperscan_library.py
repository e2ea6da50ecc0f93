"""Loads hyperscan where it can run. It has no wheel for some systems, and kills some processors."""

from __future__ import annotations

import os
import signal
import sys
import warnings
from importlib import import_module
from typing import Any

from secretgate.startup import extensions
from secretgate.startup.process import checksum
from secretgate.system import files
from secretgate.system.cache import cached, versions_of

_TRIAL_SECONDS = 10
_HARDWARE_KEYS = (16, 26)  # AT_HWCAP and AT_HWCAP2


def load_hyperscan(cache: str) -> Any:
    """The extension module, or None."""
    path = extensions.find("hyperscan", "_hs_ext")
    if path and sys.platform != "win32" and "hyperscan._hs_ext" not in sys.modules:
        inputs = versions_of([path]) + _processor()
        name = f"hyperscan/runs-{checksum(files.encode(inputs))}"
        try:
            if not cached(cache, name, inputs, _survives_trial):
                return None
        except OSError:  # no process to spare
            return None
    try:
        return extensions.load("hyperscan", "_hs_ext")
    except ImportError:
        return None


def _processor() -> str:
    """Text that differs between processors, emulated ones too: a home folder can be shared."""
    words = memoryview(files.read_head("/proc/self/auxv")).cast("P")
    hardware = [words[at + 1] for at in range(0, len(words), 2) if words[at] in _HARDWARE_KEYS]
    described = files.read_head("/proc/cpuinfo").split(b"\n")
    features = [line for line in described if line.startswith((b"flags", b"Features"))]
    return repr((os.uname().machine, hardware, features[:1]))


def _survives_trial() -> bool:
    """An illegal instruction cannot be caught, so a child process goes first."""
    with warnings.catch_warnings(action="ignore"):  # of forking beside threads
        child = os.fork()
    if child:
        return os.waitpid(child, 0)[1] == 0
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(_TRIAL_SECONDS)
        os.close(2)  # an emulator reports the illegal instruction here
        resource = import_module("resource")
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core file would hold the text
        database = extensions.load("hyperscan", "_hs_ext").Database()
        database.compile(expressions=[rb"key\w{8,}=", rb"[0-9a-f]{16}"], ids=[0, 1])
        database.scan(b"key0123456789abcdef=" * 20, lambda *match: False)
        os._exit(0)
    finally:
        os._exit(1)

"""A private /etc, so that a test can hold machine-wide settings and leave the real ones alone."""

import os
import shlex
import subprocess

import pytest

from secretgate.hosts import CATALOG
from tests.support import BIN, managed_name

_FOLDERS = {"secretgate", *map(managed_name, CATALOG)}


class Machine:
    """What starts through `prefix` sees the folders in `etc` in place of the machine's own."""

    def __init__(self, box):
        self.box = box
        self.etc = box.etc
        etc = shlex.quote(str(self.etc))
        mounts = [f"mount -t overlay overlay -o lowerdir={etc}:/etc /etc"]
        for name in filter(None, _FOLDERS):
            (self.etc / name).mkdir(parents=True, exist_ok=True)
            mounts.append(f"mount --bind {etc}/{name} /etc/{name}")
        script = " && ".join([*mounts, 'exec "$@"'])
        self.prefix = ["unshare", "-m" if os.geteuid() == 0 else "-rm", "sh", "-c", script, "sh"]
        try:
            subprocess.run([*self.prefix, "true"], env=box.env, check=True, capture_output=True)
        except (OSError, subprocess.CalledProcessError):
            pytest.skip("this system gives no private mount namespace")

    def write(self, name, content):
        return self.box.write(self.etc / name, content)

    def run(self, *args, env=None):
        """Run the secretgate command."""
        return subprocess.run(
            [*self.prefix, BIN / "secretgate", *args],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            cwd=self.box.project,
            env=self.box.env | (env or {}),
            timeout=120,
        )

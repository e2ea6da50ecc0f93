"""An install that is killed, or meets a full disk, loses nothing and leaves nothing half done."""

import json
import os
import resource
import shutil
import signal
import sys

import pytest

from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.install.selection import SETUPS
from secretgate.system.locations import Locations

ORIGINAL = b'{"theme": "dark"}\n'
WRITES = ("open", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod")


@pytest.fixture(params=[(name, scope) for name in SETUPS for scope in ("user", "project")], ids=str)
def target(request, box):
    name, scope = request.param
    setup = SETUPS[name](Locations())
    is_shared = isinstance(setup, HookEntrySetup) and (name, scope) != ("gemini", "user")
    return setup, scope, box.write(setup.path(scope), ORIGINAL) if is_shared else None


def finishes(action, prepare):
    """Run `action` in a child process."""
    if (child := os.fork()) == 0:
        try:
            prepare()
            action()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def kill_at(step):
    def count(event, arguments):
        nonlocal step
        is_read = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        if event in WRITES and not is_read and (step := step - 1) < 0:
            os.kill(os.getpid(), signal.SIGKILL)

    return lambda: sys.addaudithook(count)


def fill_disk_at(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def assert_recovers(setup, scope, path):
    if path and path.read_bytes() != ORIGINAL:
        assert json.loads(path.read_bytes())["hooks"].keys() == setup.groups(scope).keys()
    setup.install(scope)
    assert setup.installed_scopes() == [scope]
    setup.uninstall(scope)
    if path:
        assert path.read_bytes() == ORIGINAL and list(path.parent.iterdir()) == [path]
    shutil.rmtree(setup.locations.state, ignore_errors=True)


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_killed_at_each_step(target, command):
    setup, scope, _ = target
    for step in range(200):
        if command == "uninstall":
            setup.install(scope)
        finished = finishes(lambda: getattr(setup, command)(scope), kill_at(step))
        assert_recovers(*target)
        if finished:
            break
    assert 1 < step < 199


@pytest.mark.parametrize("size", [0, 10, 1000])
def test_full_disk(target, size):
    setup, scope, path = target
    assert not finishes(lambda: setup.install(scope), fill_disk_at(size))
    assert not path or path.read_bytes() == ORIGINAL
    assert_recovers(*target)

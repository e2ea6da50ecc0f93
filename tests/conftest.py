"""Every test gets a throwaway HOME, a scrubbed environment and an empty project."""

import os

import pytest

from secretgate.policy.host_description import HostDescription
from tests.support import Sandbox, managed_name

# Where the real hosts are installed, and whether their tests may skip.
_KEPT = ("PATH", "SECRETGATE_TEST_HOSTS", "SECRETGATE_TEST_REQUIRE_HOSTS", "SYSTEMROOT")
ORIGINAL_ENV = dict(os.environ)  # for pip alone, which needs the user's index settings


@pytest.fixture(scope="session")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(autouse=True)
def box(tmp_path, shared_cache, monkeypatch):
    sandbox = Sandbox(tmp_path, shared_cache)
    for name in [name for name in os.environ if name not in _KEPT]:
        monkeypatch.delenv(name)
    for name, value in sandbox.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(sandbox.project)
    # Keeps this process out of the hosts' folders in /etc. A command that writes there needs
    # the private /etc of tests/real_hosts/machine.py.
    folder = property(lambda host: (sandbox.etc / managed_name(host)).as_posix())
    monkeypatch.setattr(HostDescription, "managed_folder", folder)
    return sandbox

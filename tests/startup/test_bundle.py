"""The bundle never changes what a call does, whatever state it is in."""

import json
import random
import subprocess
import sys
import sysconfig

import pytest

from tests.support import copy_sources, github_token

EVENT = json.dumps({"hook_event_name": "BeforeAgent", "prompt": github_token()})


@pytest.fixture
def package(tmp_path):
    libraries = copy_sources(tmp_path / "lib")
    (libraries / "patterns").rename(libraries / "secretgate/patterns")  # as in the wheel
    return libraries / "secretgate"


def reason(box, package):
    launch = [package / "hook/launch.py", sysconfig.get_path("platlib"), "gemini"]
    command = [sys.executable, "-I", "-S", *launch]
    reply = subprocess.check_output(command, input=EVENT, env=box.env, text=True)
    return json.loads(reply)["reason"]


def test_a_damaged_bundle_is_passed_over(box, package):
    expected, rng = reason(box, package), random.Random(0)
    assert "github-token" in expected
    [bundle] = package.glob("startup/__pycache__/bundle.*.bin")
    sound = bundle.read_bytes()
    for place in (0, 5, len(sound) // 2):
        for data in (sound[:place], sound[:place] + rng.randbytes(50_000) + sound[place:]):
            bundle.write_bytes(data)
            assert reason(box, package) == expected


def test_a_changed_module_takes_effect_at_once(box, package):
    reason(box, package)
    messages = package / "policy/messages.py"
    messages.write_text(messages.read_text().replace("did not send", "kept back"))
    assert all("kept back" in reason(box, package) for _ in range(2))


def test_a_package_that_cannot_be_written_to_keeps_its_bundle_in_the_home(box, package):
    (package / "startup/__pycache__").symlink_to("missing")
    assert "github-token" in reason(box, package)
    assert len(list(box.home.glob(".cache/secretgate/bundles/*.bin"))) == 1


def test_with_no_place_for_a_bundle_the_imports_are_ordinary(box, package):
    (package / "startup/__pycache__").symlink_to("missing")
    (box.home / ".cache").write_text("")
    assert "github-token" in reason(box, package)

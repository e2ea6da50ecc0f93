"""The bundle spares a call its imports, and never changes what it does."""

import json
import random
import subprocess
import sys
import sysconfig

import pytest

from secretgate.startup import bundler
from secretgate.startup.bundle import _Bundle
from tests.support import copy_sources, github_token

EVENT = json.dumps({"hook_event_name": "BeforeAgent", "prompt": github_token()})


@pytest.fixture
def package(tmp_path):
    """A copy with a bundle of its own. The checkout's is written to by every other test."""
    libraries = copy_sources(tmp_path / "lib")
    (libraries / "patterns").rename(libraries / "secretgate/patterns")  # as in the wheel
    return libraries / "secretgate"


def hook(box, package, event, flags=()):
    launch = [package / "hook/launch.py", sysconfig.get_path("platlib"), "gemini"]
    command = [sys.executable, "-I", "-S", *flags, *launch]
    return subprocess.run(
        command, input=event, env=box.env, text=True, capture_output=True, check=True
    )


def reason(box, package):
    return json.loads(hook(box, package, EVENT).stdout)["reason"]


def warm_call(box, package, tool, arguments):
    """Its reply and what it imports, once the bundle and the caches are full."""
    fields = {"hook_event_name": "BeforeTool", "tool_name": tool, "tool_input": arguments}
    for _ in range(2):  # what the compiler itself has imported is added by the second call
        hook(box, package, json.dumps(fields))
    done = hook(box, package, json.dumps(fields), flags=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "encodings" in imported
    return json.loads(done.stdout), imported


def test_a_clean_call_imports_nothing_slow(box, package):
    box.write(".env", f"API_TOKEN={github_token()}\n")
    content = "def parse(token):\n    key = token.strip()\n    return key\n" * 60
    arguments = {"file_path": "a.py", "content": content}
    reply, imported = warm_call(box, package, "write_file", arguments)
    assert reply == {}
    assert not any(name.startswith("secretgate.engine") for name in imported)  # from the bundle
    assert not imported & {"os", "re", "json", "typing", "regex", "collections", "tomllib"}


def test_a_parsed_command_imports_nothing_slow(box, package):
    arguments = {"command": "a=/; rm -rf $a"}
    reply, imported = warm_call(box, package, "run_shell_command", arguments)
    assert "recursive-delete" in reply["reason"]
    assert "enum" not in imported


def test_what_another_process_adds_meanwhile_is_kept(tmp_path, monkeypatch):
    path, compile_file = str(tmp_path / "bundle.bin"), bundler._code

    def overtaken(source):
        monkeypatch.setattr(bundler, "_code", compile_file)
        bundler.add_module(_Bundle(path), "secretgate.system.files")
        return compile_file(source)

    monkeypatch.setattr(bundler, "_code", overtaken)
    bundler.add_module(_Bundle(path), "secretgate.system.cache")
    assert _Bundle(path).entries.keys() == {"secretgate.system.files", "secretgate.system.cache"}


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

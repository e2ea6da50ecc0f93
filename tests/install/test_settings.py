"""Editing settings: everything that is not ours stays, and uninstall gives it back."""

import json
import random

import pytest

from secretgate.hosts.setup.hook_entries import HookEntrySetup
from secretgate.install.selection import SETUPS
from secretgate.system import SecretgateError, jsonc
from secretgate.system.locations import Locations

THEIRS = {"matcher": "Write", "hooks": [{"type": "command", "command": "secretgate scan ."}]}
SETTINGS = {"theme": "dünkel // {x}", "hooks": {"PreToolUse": [THEIRS], "AfterTool": [THEIRS]}}
PRETTY = json.dumps(SETTINGS, indent=2, ensure_ascii=False) + "\n"
SAVED = {
    "plain": PRETTY.encode(),
    "one line": json.dumps(SETTINGS).encode(),
    "tabs": json.dumps(SETTINGS, indent="\t").encode(),
    "CRLF": PRETTY.replace("\n", "\r\n").encode(),
    "BOM": PRETTY.encode("utf-8-sig"),
    "UTF-16": PRETTY.encode("utf-16"),
    "blank lines": ("\n" + PRETTY.replace("\n", "\n\n")).encode(),
}
GAPS = ["", "", " ", "\n", "//c,]\n", "/*c*/"]
BARE = [b"", b"\n", b"{}", b"{ }\n", b'{"hooks": {}}', b'{"hooks": {"SessionStart": []}}']
COMMENTED = """// mine
{
  "theme": "dark", // after a comma
  "hooks": { /* none yet */ },
  "last": [1] // after the last
  /* alone } */
}
"""


@pytest.fixture(params=[name for name in SETUPS if issubclass(SETUPS[name], HookEntrySetup)])
def setup(request):
    return SETUPS[request.param](Locations())


@pytest.fixture
def gemini():
    return SETUPS["gemini"](Locations())


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("data", [*SAVED.values(), *BARE], ids=[*SAVED, *map(repr, BARE)])
def test_settings_come_back_byte_for_byte(setup, box, data):
    path = box.write(setup.path("project"), data)
    assert setup.install("project") and setup.settings("project").backup.read_bytes() == data
    installed = json.loads(path.read_text("utf-8"))  # as every host can read it
    if data not in BARE:
        assert installed["theme"] == SETTINGS["theme"]
        assert installed["hooks"]["PreToolUse"][0] == installed["hooks"]["AfterTool"][0] == THEIRS
    assert setup.installed_scopes() == ["project"]
    assert not setup.install("project")
    assert setup.uninstall("project") and path.read_bytes() == data
    assert not setup.uninstall("project")


def test_nothing_is_left_where_nothing_was(setup, box):
    box.etc.mkdir()
    for scope in setup.scopes:
        assert setup.path(scope).is_relative_to(box.home.parent)
        setup.install(scope)
    assert setup.installed_scopes() == list(setup.scopes)
    for scope in setup.scopes:
        setup.uninstall(scope)
    assert tree(box.project) == tree(box.home) == tree(box.etc) == {}


def test_later_changes_and_comments_stay(gemini, box):
    path = box.write(gemini.path("project"), COMMENTED)
    gemini.install("project")
    assert all(line.strip(" },") in path.read_text() for line in COMMENTED.splitlines())
    path.write_text(path.read_text().replace("dark", "light"))
    gemini.uninstall("project")
    assert path.read_text().split() == COMMENTED.replace("dark", "light").split()


def test_a_new_command_takes_the_old_ones_place(setup, box):
    old = {"type": "command", "command": f"/old/secretgate/hook/launch.py /old {setup.name}"}
    shared = {"hooks": [old, *THEIRS["hooks"]]}
    hooks = {setup.before: [{"hooks": [old]}, THEIRS], "Notification": [shared, {"hooks": [old]}]}
    path = box.write(setup.path("project"), json.dumps({"hooks": hooks}))
    setup.install("project")
    hooks = json.loads(path.read_text())["hooks"]
    assert hooks[setup.before] == [setup.groups("project")[setup.before], THEIRS]
    assert hooks["Notification"] == [{"hooks": THEIRS["hooks"]}]


def test_a_link_and_its_mode_stay(setup, box):
    real = box.write("dotfiles/settings.json", PRETTY)
    real.chmod(0o640)
    link = setup.path("project")
    link.parent.mkdir()
    link.symlink_to(real)
    setup.install("project")
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    assert "secretgate hook" in real.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": 1,\n}', "line [23]: .* comma"),
        ('{"a": 1', "not valid JSON"),
        ("[]", "JSON object"),
        ('{"a": "NaN",\n"b": NaN}', "line 2: .*NaN"),
        ("/* open", "comment"),
        ('{"hooks": []}', "must be an object"),
        ('{"hooks": {"SessionStart": {}}}', "must be a list"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_broken_file_is_named_and_left_alone(setup, box, text, cause):
    box.write(setup.path("project"), text)
    before = tree(box.project)
    with pytest.raises(SecretgateError, match=cause):
        setup.install("project")
    assert tree(box.project) == before


def test_comments_are_refused_where_they_would_void_the_hooks(box):
    box.write(".claude/settings.json", COMMENTED)
    with pytest.raises(SecretgateError, match=r"line 1: .* comments"):
        SETUPS["claude"](Locations()).install("project")


@pytest.mark.parametrize("seed", range(40))
def test_any_layout_keeps_its_values_and_comments(gemini, box, seed):
    def scatter(text):
        tokens = json.JSONEncoder().iterencode(jsonc.loads(text))
        return "".join(token + rng.choice(GAPS) for token in tokens)

    rng = random.Random(seed)
    text = scatter(PRETTY)
    path = box.write(gemini.path("project"), text)
    gemini.install("project")
    assert path.read_text().count("c,]") == text.count("c,]")
    path.write_text(scatter(path.read_text()))
    gemini.uninstall("project")
    left = jsonc.loads(path.read_text())
    left["hooks"] = {event: groups for event, groups in left["hooks"].items() if groups}
    assert left == SETTINGS


def test_settings_that_are_only_a_comment(gemini, box):
    path = box.write(gemini.path("project"), "// mine")
    assert gemini.install("project") and gemini.installed_scopes() == ["project"]
    assert gemini.uninstall("project") and path.read_text() == "// mine"


@pytest.mark.parametrize(
    ("host", "folder"),
    [("claude", ".claude/skills/secretgate"), ("gemini", ".gemini/extensions/secretgate")],
)
def test_the_users_files_in_our_folder_stay(box, host, folder):
    setup = SETUPS[host](Locations())
    for name in ("SKILL.md", "hooks/mine.js", "tsconfig.json"):
        box.write(box.home / folder / name, "mine")
    before = tree(box.home / folder)
    assert setup.install("user") and setup.uninstall("user")
    assert tree(box.home / folder) == before
    taken = box.write(box.home / folder / "hooks/hooks.json", "{}")
    with pytest.raises(SecretgateError, match="not ours"):
        setup.install("user")
    setup.uninstall("user")
    assert taken.read_text() == "{}"

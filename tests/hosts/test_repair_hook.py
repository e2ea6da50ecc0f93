"""A mask is let through only while the hook that puts its value back would run."""

import json

import pytest

from tests.hosts.events import TOKEN, Hook

EVENTS = {"claude": "pre_write", "gemini": "BeforeTool.write_file"}
SETTINGS = {
    "claude": (".claude/settings.json", "PostToolUse"),
    "gemini": (".gemini/extensions/secretgate/hooks/hooks.json", "AfterTool"),
}


@pytest.mark.parametrize("host", EVENTS)
def test_the_answer_follows_the_settings(box, host):
    path = box.write("app.py", f"T = '{TOKEN}'\n")
    write = {"file_path": str(path), "content": box.run("redact", stdin=path.read_text()).stdout}

    def reply():
        return json.dumps(Hook(box, host)(EVENTS[host], tool_input=write))

    assert "would not run" in reply()
    assert box.run("install", host).returncode == 0
    assert "will put the real values back" in reply() and "will put" in reply()
    name, event = SETTINGS[host]
    settings = json.loads((box.home / name).read_text())
    settings["hooks"][event][0]["matcher"] = "^(?!(Write|Edit|write_file)$)"
    (box.home / name).write_text(json.dumps(settings))
    assert "would not run" in reply()

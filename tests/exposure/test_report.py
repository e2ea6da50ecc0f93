import base64
import json
import random
import subprocess
import sys
import textwrap
from urllib.parse import quote

import pytest

from secretgate.exposure import records
from secretgate.exposure.survey import Survey
from secretgate.policy.project import Project
from secretgate.system.locations import Locations
from tests.exposure.homes import (
    CLAUDE,
    CODEX,
    FRIDAY,
    MONDAY,
    OPENCODE,
    database,
    holders,
    listed,
    said,
    save,
    scrub,
    stripe_key,
)
from tests.support import fake, github_token

KEY = stripe_key()
PASSWORD = fake('{alnum:9}"\\/&é{alnum:9}', 3)


def hex_dump(text):
    data = text.encode()
    rows = [(at, data[at : at + 16]) for at in range(0, len(data), 16)]
    return "".join(
        f"{at:08x}: {row.hex(' ', -2):<39}  {row.decode().replace(chr(10), '.')}\n"
        for at, row in rows
    )


def test_a_machine_without_conversations_is_clean(box):
    done = box.run("exposure")
    assert (done.returncode, done.stdout) == (0, "Found no conversation of any coding agent.\n")
    assert listed(box) == []


def test_a_row_says_what_when_where_and_how_to_revoke(box):
    box.write(".env", f"STRIPE_KEY={KEY}\n")
    one = save(box, CLAUDE, said(f"use {KEY}"), said("nothing", "2026-04-01T00:00:00Z"))
    event = {"timestamp": FRIDAY, "type": "event_msg", "payload": {"output": f"A={KEY}\n"}}
    two = save(box, CODEX, event)
    tag = box.run("redact", stdin=KEY).stdout[-9:-1]
    assert listed(box) == [
        {
            "tag": tag,
            "rule": "stripe-secret-key",
            "name": "STRIPE_KEY",
            "hosts": ["claude", "codex"],
            "first_seen": MONDAY,
            "last_seen": FRIDAY,
            "sent": True,
            "paths": [str(one), str(two)],
        }
    ]
    shown = box.run("exposure").stdout
    assert shown.splitlines()[1].split()[:4] == [tag, "stripe-secret-key", "STRIPE_KEY", ".env"]
    assert "https://dashboard.stripe.com" in shown and KEY[8:20] not in shown


@pytest.mark.parametrize("padding", [0, 20_000], ids=["small", "bulk"])
@pytest.mark.parametrize("is_own", [True, False])
def test_every_spelling_of_a_secret_is_one_row_and_is_scrubbed(box, is_own, padding):
    box.write(".env", f"STRIPE_KEY={KEY}\n" * is_own)
    line = f"STRIPE_KEY={KEY}\n"
    spellings = [
        line,
        json.dumps({"cmd": json.dumps(f"echo\n{KEY}\n")}),
        base64.b64encode(line.encode()).decode(),
        base64.b64encode(b"x" + line.encode()).decode(),
        line.encode().hex(),
        hex_dump(line),
        f"title: {KEY[:36]}...",
        f"the end is {KEY[-16:]}",
        f"{KEY[:20]}\n{KEY[20:]}",
        f"\x1b[31m{KEY[:10]}\x1b[0m{KEY[10:]}",
    ]
    for number, spelling in enumerate(spellings):
        save(box, f".claude/projects/p/{number}.jsonl", said(spelling), said("word, " * padding))
    (row,) = listed(box)
    assert len(row["paths"]) == len(spellings)
    assert scrub(box).returncode == 0
    assert (listed(box), holders(box.home, KEY)) == ([], [])


def test_a_password_is_known_from_the_project_that_the_conversation_was_held_in(box, tmp_path):
    box.write(tmp_path / "other/.env", f"DB_PASSWORD='{PASSWORD}'\n")
    texts = f"it is {PASSWORD} here", quote(PASSWORD, safe=""), json.dumps([PASSWORD])
    for number, text in enumerate(texts):
        save(box, f".claude/projects/p/{number}.jsonl", said(text, cwd=str(tmp_path / "other")))
    (row,) = listed(box)
    assert (row["name"], row["rule"], len(row["paths"])) == ("DB_PASSWORD", "known-value", 3)
    assert scrub(box).returncode == 0 and listed(box) == []


def test_a_value_that_is_named_once_is_followed_to_where_it_stands_bare(box):
    password = fake("{alnum:18}")
    save(box, ".claude/history.jsonl", {"display": f"DB_PASSWORD={password}"})
    save(box, CLAUDE, said(f"I typed {password} there"))
    (row,) = listed(box)
    assert row["sent"] and len(row["paths"]) == 2


def test_a_tool_argument_is_judged_with_its_name(box):
    call = {"type": "tool_use", "input": {"db_password": fake("{alnum:18}")}}
    save(box, CLAUDE, said([call]))
    assert len(listed(box)) == 1


def test_each_secret_in_one_encoded_file_has_its_row(box):
    dotenv = f"A={KEY}\nB={github_token()}\n"
    save(box, CLAUDE, said(base64.b64encode(dotenv.encode()).decode()))
    assert len({row["rule"] for row in listed(box)}) == 2


def test_a_private_key_is_one_row_in_text_in_json_and_in_a_diff(box):
    body = base64.b64encode(random.Random(1).randbytes(600)).decode()
    kind = "RSA PRIVATE" + " KEY-----"
    lines = [f"-----BEGIN {kind}", *textwrap.wrap(body, 64), f"-----END {kind}"]
    numbered = "".join(f"{n:>6}\t{line}\n" for n, line in enumerate(lines, 1))
    patch = {"structuredPatch": [{"lines": [f"+{line}" for line in lines]}]}
    texts = "\n".join(lines), json.dumps({"key": "\n".join(lines)}), numbered, "\n".join(lines[:6])
    path = save(box, CLAUDE, *map(said, texts), said("written", toolUseResult=patch))
    assert len(listed(box)) == 1
    assert scrub(box).returncode == 0
    assert not [line for line in lines[1:-1] if line in path.read_text()]
    last = json.loads(path.read_text().splitlines()[-1])
    assert len(last["toolUseResult"]["structuredPatch"][0]["lines"]) == len(lines)


@pytest.mark.parametrize(
    ("name", "sent", "logged"),
    [
        (CLAUDE, said(KEY), said("ok", toolUseResult={"stdout": KEY})),
        (
            CODEX,
            {"type": "response_item", "payload": {"output": KEY}},
            {"type": "event_msg", "payload": {"aggregated_output": KEY}},
        ),
        (
            ".gemini/tmp/shop/chats/session-1.json",
            {"messages": [{"toolCalls": [{"result": [{"output": KEY}]}]}]},
            {"messages": [{"toolCalls": [{"resultDisplay": KEY}]}]},
        ),
        (
            ".copilot/session-state/1/events.jsonl",
            {"type": "tool.execution_complete", "data": {"result": {"content": KEY}}},
            {"type": "hook.start", "data": {"input": {"toolResult": KEY}}},
        ),
        (
            ".local/share/opencode/storage/part/m/p.json",
            {"state": {"output": KEY}},
            {"state": {"metadata": {"output": KEY}}},
        ),
        (
            ".pi/agent/sessions/shop/1.jsonl",
            {"type": "message", "message": {"content": [{"text": KEY}]}},
            {"type": "message", "message": {"details": {"diff": KEY}}},
        ),
    ],
    ids=["claude", "codex", "gemini", "copilot", "opencode", "pi"],
)
def test_sent_is_told_from_only_logged(box, name, sent, logged):
    for record in sent, logged:
        save(box, name, record)
        assert [row["sent"] for row in listed(box)] == [record is sent]


def test_masks_ids_signatures_and_pictures_are_no_findings(box):
    mask = box.run("redact", stdin=f"API_TOKEN={KEY}\n").stdout
    noise = fake("{alnum:80}") + "/" + fake("AKIA{upper:16}") + "/" + fake("{alnum:80}", 1)
    thought = {"type": "thinking", "thinking": "Let me see", "signature": noise}
    picture = {"type": "image", "source": {"data": "iVBORw0KGgo" + noise * 9}}
    save(box, CLAUDE, said(mask, requestId=fake("req_{alnum:24}")), said([thought, picture]))
    save(box, CODEX, {"type": "response_item", "payload": {"encrypted_content": noise}})
    assert listed(box) == []


def test_a_login_is_no_exposure_until_a_conversation_has_it(box):
    token = fake("{alnum:40}")
    save(box, ".codex/auth.json", {"tokens": {"refresh_token": token}})
    database(
        box, OPENCODE, "CREATE TABLE credential(value)", ("INSERT INTO credential VALUES(?)", KEY)
    )
    assert listed(box) == []
    save(box, CLAUDE, said(f"it printed {token} and ended"))
    assert [row["hosts"] for row in listed(box)] == [["claude"]]


def test_rows_of_a_database_have_their_time(box):
    part = json.dumps({"type": "text", "text": f"use\n{KEY}"})
    insert = "INSERT INTO part VALUES(1772442000000, ?)", part
    database(box, OPENCODE, "CREATE TABLE part(time_created, data)", insert)
    assert [(row["first_seen"], row["sent"]) for row in listed(box)] == [(MONDAY, True)]


def test_a_cut_title_that_runs_into_the_next_cell_is_no_second_secret(box):
    insert = "INSERT INTO threads VALUES(?, 'workspaceWrite7', ?)", KEY[:24], f"{KEY} and more"
    database(box, ".codex/state_5.sqlite", "CREATE TABLE threads(title, policy, first)", insert)
    assert len(listed(box)) == 1


def test_a_damaged_database_is_an_error_and_the_rest_is_still_listed(box):
    box.write(box.home / OPENCODE, b"SQLite format 3\0" + b"\xff" * 5000)
    save(box, CLAUDE, said(KEY))
    done = box.run("exposure", "--json")
    assert done.returncode == 2 and len(json.loads(done.stdout)["secrets"]) == 1
    assert "not searched: ~/.local/share/opencode/opencode.db: damaged database" in done.stderr


@pytest.mark.parametrize(
    "line",
    ['{"message":{"content":"a\\n%s', "[" * 100_000 + '"%s"', '\ufeff{"message":"%s"}\r\n', '"%s"'],
    ids=["cut short", "too deep", "BOM and CRLF", "a bare string"],
)
def test_an_odd_line_is_searched_and_scrubbed(box, line):
    box.write(box.home / CLAUDE, b"\xff\n\nnull\n" + (line % KEY).encode())
    assert len(listed(box)) == 1
    assert scrub(box).returncode == 0 and not holders(box.home, KEY)


def test_a_name_shows_no_secret_and_steers_no_terminal(box):
    box.write(box.home / f".claude/file-history/{KEY}/\x1b[2J", f"{KEY}\n")
    shown = scrub(box).stdout + box.run("exposure", "--json").stdout
    assert "file-history" in shown and KEY[8:20] not in shown and "\x1b" not in shown


def test_a_value_that_scans_leave_out_is_left_out(box):
    save(box, CLAUDE, said(box.write("demo.py", f'key = "{KEY}"').read_text()))
    assert box.run("allow", "--in-scans", listed(box)[0]["tag"]).returncode == 0
    assert listed(box) == []


def test_a_compressed_conversation_is_read_and_left_or_is_an_error(box):
    if sys.version_info < (3, 14):
        box.write(box.home / f"{CODEX}.zst", b"\x28\xb5\x2f\xfd")
        done = scrub(box)
        assert done.returncode == 2 and "unsupported compression" in done.stderr
    else:
        line = json.dumps({"type": "response_item", "payload": KEY}).encode()
        box.write(box.home / f"{CODEX}.zst", pytest.importorskip("compression.zstd").compress(line))
        assert listed(box)[0]["sent"] and "(compressed)" in scrub(box).stdout


def test_a_project_cannot_hide_a_secret(box):
    box.write(".secretgate.toml", 'disabled_rules = ["stripe-secret-key"]\n')
    save(box, CLAUDE, said(KEY))
    assert len(listed(box)) == 1


def test_a_host_is_found_where_its_variable_moved_it(box, tmp_path):
    box.write(tmp_path / "moved [1]/projects/p/1.jsonl", json.dumps(said(KEY)))
    assert (
        box.run("exposure", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "moved [1]")}).returncode == 1
    )


def test_sections_and_workers_lose_no_line(box, monkeypatch):
    monkeypatch.setattr(records, "_SECTION_BYTES", 300_007)
    keys = [stripe_key(seed) for seed in range(60)]
    box.write(".env", f"A={keys[0]}\n")
    save(box, CLAUDE, *[said(f"{key}\n" + "some words\n" * 7000) for key in keys[2:]])
    save(box, CODEX, {"payload": f"only {keys[0][-14:]} and {keys[2][-14:]}"})
    project = Project(Locations())
    project.load_config()
    hosts = {secret.value: secret.hosts for secret in Survey(project).search()}
    assert hosts.keys() == {*keys} - {keys[1]}
    assert (hosts[keys[0]], hosts[keys[2]]) == (["codex"], ["claude", "codex"])


def test_sections_lose_no_row(box, monkeypatch):
    monkeypatch.setattr(records, "_SECTION_BYTES", 4096)
    keys = {id: stripe_key(id) for id in (-(2**63), 0, *range(1, 40), 2**63 - 1)}
    rows = [("INSERT INTO part VALUES(?, ?)", id, key + " a" * 300) for id, key in keys.items()]
    database(box, OPENCODE, "CREATE TABLE part(id INTEGER PRIMARY KEY, data)", *rows)
    project = Project(Locations())
    project.load_config()
    assert {s.value for s in Survey(project).search() if s.was_sent} == {*keys.values()}


def test_a_checkpoint_repository_is_named_by_the_scrub(box):
    folder = box.write(box.home / ".gemini/history/shop/keys.txt", KEY + "\n").parent
    for words in ["init", "-q"], ["add", "."]:
        subprocess.run(["git", *words], cwd=folder, env=box.env, check=True)
    save(box, CLAUDE, said(KEY))
    assert "~/.gemini/history/shop/.git (checkpoint repository)" in scrub(box).stdout


def test_install_points_to_it(box):
    assert box.run("install", "claude", "codex").stdout.count("secretgate exposure") == 1

"""A conversation from before the install is reported, scrubbed, and resumed."""

import pytest

from tests.exposure.homes import holders, listed, scrub, stripe_key
from tests.real_hosts.claude import Claude
from tests.real_hosts.codex import Codex, CodexCodeMode
from tests.real_hosts.copilot import Copilot
from tests.real_hosts.gemini import Gemini
from tests.real_hosts.opencode import OpenCode
from tests.real_hosts.pi import Pi
from tests.support import fake


@pytest.mark.parametrize("kind", [Gemini, Claude, Codex, CodexCodeMode, Copilot, OpenCode, Pi])
def test_an_old_conversation_resumes_without_its_secrets(box, kind):
    host, password = kind(box), fake("{alnum:20}", 9)
    own, typed, read, written = map(stripe_key, range(4))
    secrets = [password, own, typed, read, written]
    box.env["TMPDIR"] = host.env["TMPDIR"]
    box.write("conf/.env", f"STRIPE_KEY={own}\nDB_PASSWORD={password}\n")
    box.write("notes.txt", f"landmark {read}\n")
    steps = {
        "plain": host.shell("cat conf/.env"),
        "encoded": host.shell(
            "base64 conf/.env; od -c conf/.env; cut -d= -f2 conf/.env | fold -w15"
        ),
        "long": host.shell("seq 30000; cat conf/.env"),
        "read": host.read("notes.txt"),
        "write": host.write("new.txt", f"{written}\n"),
    }
    first = host.run(steps, prompt=f"{typed} is my key")
    assert all(map(first.saw, secrets)), first.screen

    meanwhile = []
    again = host.run({"_": lambda _: meanwhile.append(scrub(box))}, prompt="again", resume=True)
    assert all(map(again.saw, secrets))  # the control
    assert "In use, so left alone" in meanwhile[0].stdout

    rows = listed(box)
    assert sorted(row["name"] or "" for row in rows) == ["", "", "", "DB_PASSWORD", "STRIPE_KEY"]
    assert all(row["sent"] and row["hosts"] == [host.name] for row in rows)
    done = scrub(box)
    assert done.returncode == 0, done.stdout + done.stderr
    assert listed(box) == []
    assert [path for secret in secrets for path in holders(box.home, secret)] == []

    resumed = host.run({"more": host.shell("echo still-working")}, prompt="go on", resume=True)
    assert resumed.status == 0 and "still-working" in resumed.results["more"], resumed.screen
    assert resumed.saw("landmark [REDACTED:") and resumed.saw("is my key")
    pieces = [secret[at : at + 12] for secret in secrets for at in range(8, len(secret) - 11)]
    assert not any(map(resumed.saw, pieces))
    assert listed(box) == []

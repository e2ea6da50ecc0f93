import os
import re
import subprocess
import time
from pathlib import Path

import pytest

from secretgate.policy.call import Change
from tests.policy import agent
from tests.policy.agent import before, rule
from tests.policy.write_back.host import Host, saved_copies
from tests.support import fake, github_token

TOKEN, PASSWORD, OTHER = github_token(), fake("{alnum:20}", 1), fake("{alnum:24}", 2)
DOTENV = f"PORT=1\nGITHUB_TOKEN={TOKEN}\nDB_PASSWORD={PASSWORD}\n"
URL = f"DATABASE_URL=postgres://shop:{OTHER}@localhost/shop\n"
KEY_LINES = [fake("MIIE{b64:60}", 3), fake("{b64:64}", 4), fake("{b64:64}", 5)]
KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *KEY_LINES, "-----END PRIVATE KEY-----\n"])


@pytest.fixture
def host():
    return Host()


@pytest.fixture
def seen(box, host):
    box.write(".env", DOTENV)
    return host.read(".env")


def masks(text):
    return re.findall(r"\[REDACTED:.*?\]", text)


def disk(name=".env"):
    return Path(name).read_bytes().decode()


def test_a_write_ends_with_the_values_and_the_files_mode(host, seen):
    os.chmod(".env", 0o640)
    assert not host.write(".env", "# new\n" + seen)
    assert disk() == "# new\n" + DOTENV
    assert os.stat(".env").st_mode & 0o777 == 0o640
    assert host.notices == ["secretgate put the real values back in .env."]
    assert [path.stat().st_mode & 0o777 for path in saved_copies()] == [0o600]
    host.end_turn()
    assert not saved_copies() and sorted(os.listdir()) == [".env"]


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_edit_that_quotes_masks_keeps_the_files_form(box, host, codec, newline):
    box.write(".env", DOTENV.replace("\n", newline).encode(codec))
    token = masks(host.read(".env"))[0]
    assert not host.edit(".env", f"GITHUB_TOKEN={token}\n", f'GH_TOKEN="{token}"\n')
    assert PASSWORD not in host.call.rewrites[str(box.project / ".env")].masked
    wanted = DOTENV.replace(f"GITHUB_TOKEN={TOKEN}", f'GH_TOKEN="{TOKEN}"')
    assert Path(".env").read_bytes() == wanted.replace("\n", newline).encode(codec)


@pytest.mark.parametrize("name", [".env", "settings.ini"])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_wrapped_value_comes_back(box, host, name, quote):
    lines = fake("{b64:64}\n{b64:64}\n{b64:22}==")
    content = f"PORT=1\nJWT_SECRET={quote}{lines}{quote}\n"
    box.write(name, content)
    seen = host.read(name)
    assert not any(line in seen for line in lines.split())
    assert not host.write(name, "# new\n" + seen)
    assert disk(name) == "# new\n" + content


def test_a_private_key_comes_back_only_whole(box, host):
    box.write("key.pem", KEY)
    seen = host.read("key.pem")
    assert "only part" in host.write("key.pem", seen.replace(masks(seen)[0] + "\n", "", 1)).reason
    assert not host.write("key.pem", "# staging\n" + seen)
    assert disk("key.pem") == "# staging\n" + KEY


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("DB_PASSWORD={0}\nCOPY_PASSWORD={0}", "another copy"),
        ("NEXT_PUBLIC_DB_PASSWORD={0}", "sent to browsers"),
        ('export VITE_DB_PASSWORD="{0}"', "sent to browsers"),
        ("HOOK_SECRET=https://example.com/hook?key={0}", "into a URL"),
        ("DB_SECRET=postgres://shop:{0}@example.com/shop", "into a URL"),
    ],
)
def test_a_mask_cannot_expose_its_value(host, seen, line, cause):
    mask = masks(seen)[1]
    verdict = host.write(".env", seen.replace(f"DB_PASSWORD={mask}", line.format(mask)))
    assert rule(verdict) == "mask-written" and cause in verdict.reason
    assert "the value of DB_PASSWORD" in verdict.reason
    assert disk() == DOTENV and not saved_copies()


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        ({"localhost": "db"}, True),
        ({"DATABASE_URL": "DB_URL", "/shop\n": "/test\n"}, True),
        ({"DATABASE_URL": "HOOK", "localhost": "example.com"}, False),
    ],
)
def test_a_url_that_held_the_value_may_change(box, host, change, passes):
    box.write(".env", URL)
    seen, wanted = host.read(".env"), URL
    for old, new in change.items():
        seen, wanted = seen.replace(old, new), wanted.replace(old, new)
    assert bool(host.write(".env", seen)) != passes
    assert disk() == (wanted if passes else URL)


def test_quotes_that_would_change_the_value_are_refused(box, host):
    box.write(".env", text := f"DB_PASSWORD='{PASSWORD}$x'\n")
    assert "quotes as they were" in host.write(".env", host.read(".env").replace("'", '"')).reason
    assert disk() == text


def test_advice_fits_where_the_mask_was_bound(host, seen):
    mask = masks(seen)[0]
    curl = host.shell(f'curl -H "Authorization: Bearer {mask}" localhost').reason
    assert ". ./.env" in curl and "$GITHUB_TOKEN" in curl and "whole file" not in curl
    assert "GITHUB_TOKEN in .env" in host.write("copy.py", f"T = '{mask}'\n").reason
    assert "give the tool" in before("mcp_x", {"token": mask}).reason
    assert "Read the file again" in host.edit(".env", f"GONE={mask}", "X=1").reason
    assert rule(host.write(".env", "GITHUB_TOKEN=[REDACTED:github-token]\n")) == "mask-written"
    assert rule(host.ask(changes=[Change("moved.env", seen, source=".env")])) == "mask-written"
    assert not host.shell(f"secretgate move .env '{mask}' --name T --expression x")
    assert disk() == DOTENV


def test_a_command_may_write_masks_back_if_it_runs_nothing_else(host, seen):
    write = f"cat > .env <<'END'\n{seen}END\n"
    assert "of its own" in host.shell(write + "npm start").reason
    assert rule(host.shell(write + "cp .env other.env")) == "mask-written"
    assert not saved_copies()
    assert not host.shell("cp .env .env.bak; " + write + "cat .env")
    assert saved_copies()


def test_nothing_is_let_through_without_the_repairing_hook(seen):
    verdict = Host(can_repair=False).write(".env", seen)
    assert "would not run" in verdict.reason and "around" in verdict.reason
    assert "whole file" in Host(name="claude").edit(".env", seen, "# new\n" + seen).reason


def test_a_declined_write_leaves_no_copy(host, seen):
    assert not host.ask_write(".env", "# new\n" + seen)
    host.event("UserPromptSubmit")
    assert disk() == DOTENV and not saved_copies()


def test_a_copy_outlives_other_conversations_turns(host, seen):
    assert not host.ask_write(".env", "# new\n" + seen, agent_id="background")
    for other in (Host("two"), host):
        other.end_turn()
    Path(".env").write_text("# new\n" + seen)
    host.event("SessionEnd")
    assert disk() == "# new\n" + DOTENV and not saved_copies()


def test_a_late_repair_keeps_a_newer_edit(host, seen):
    assert not host.ask_write(".env", seen)
    Path(".env").write_text(seen.replace(masks(seen)[1], "rotated") + "NEW=1\n")
    Host("two").event()
    assert disk() == DOTENV.replace(PASSWORD, "rotated") + "NEW=1\n"


def test_the_agents_next_edit_is_not_taken_for_a_write_cut_short(host, seen):
    assert not host.ask_write(".env", seen + "NEW=1\n")  # declined
    assert not host.shell("sed -i '/^DB_PASSWORD=/d; /^GITHUB_TOKEN=/d' .env")
    Path(".env").write_text("PORT=1\n")
    host.end_turn()
    assert disk() == "PORT=1\n"


def test_a_file_that_was_moved_away_is_repaired_once_it_is_back(host, seen):
    assert not host.ask_write(".env", seen)
    os.unlink(".env")
    host.end_turn()
    Path(".env").write_text(seen)
    host.end_turn()
    assert disk() == DOTENV and not saved_copies()


def test_an_abandoned_copy_expires(host, seen, monkeypatch):
    assert not host.ask_write(".env", seen)
    later = time.time() + 8 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    Host("two").event()
    assert not saved_copies()


def test_links_stay_links(box, host):
    box.write("real.env", DOTENV)
    os.symlink("real.env", ".env")
    os.link("real.env", "twin.env")
    assert not host.write(".env", "# new\n" + host.read(".env"))
    assert os.path.islink(".env") and disk("twin.env") == "# new\n" + DOTENV


def test_a_rename_must_keep_the_value_masked_and_private(host, seen):
    assert "no longer masked" in host.write(".env", seen.replace("DB_PASSWORD", "DB")).reason
    assert "no longer masked" in host.ask_edit(".env", "DB_PASSWORD=", "DB=").reason
    assert "browsers" in host.shell("sed -i 's/^DB_/VITE_DB_/' .env").reason
    assert not host.ask_edit(".env", "DB_PASSWORD=", "# DB_PASSWORD=")
    assert not host.write(".env", seen.replace("GITHUB_TOKEN", "GITHUB"))  # its format tells


def test_the_mask_of_a_piece_is_not_restored(host, seen):
    piece = agent.seen(PASSWORD[:14])
    assert "REDACTED" in piece
    assert rule(host.write(".env", seen.replace(masks(seen)[1], piece))) == "mask-written"


def test_a_write_that_failed_leaves_no_copy(host, seen):
    assert not host.ask_write(".env", "# new\n" + seen)
    host.event().after(host.call, "Permission denied")
    assert not saved_copies()


@pytest.mark.parametrize("layout", [" [ {} ]", " ['{}']", " [\n    {},\n  ]", "\n  - {}"])
def test_a_formatter_may_take_a_bare_mask_for_a_list(box, host, layout):
    box.write("secrets.yml", text := f"db:\n  password: {PASSWORD}\n")
    seen = host.read("secrets.yml")
    assert not host.write("secrets.yml", seen)
    (mask,) = masks(seen)
    box.write("secrets.yml", seen.replace(f" {mask}", layout.format(mask[1:-1])))
    host.end_turn()
    assert disk("secrets.yml") == text and not saved_copies()


def test_the_copy_stays_while_a_mask_is_beyond_repair(host, seen):
    assert not host.write(".env", seen)
    Path(".env").write_text(seen.replace("[REDACTED:", "(REDACTED:", 1))
    host.end_turn()
    assert PASSWORD in disk() and "altered a mask" in host.notices[-1]
    assert TOKEN in saved_copies()[0].read_text()


@pytest.mark.parametrize("command", ["doctor", "uninstall"])
def test_a_command_repairs_what_a_killed_host_left(box, host, seen, command):
    assert not host.ask_write(".env", seen)
    Path(".env").write_text(seen)
    assert "put the real values back in .env" in box.run(command, "codex").stderr
    assert disk() == DOTENV


def test_the_saved_copy_serves_only_its_own_file(host, seen):
    assert not host.ask_write(".env", seen)
    assert rule(host.shell(f"cat {saved_copies()[0]}")) == "own-files"
    Path("public.txt").write_text(seen)
    os.unlink(".env")
    os.symlink("public.txt", ".env")
    host.event()
    assert disk("public.txt") == seen


def test_the_advice_for_a_command_works(box, host):
    box.write("api/.env", DOTENV + URL)
    token, _, password = masks(host.read("api/.env"))
    reason = host.shell(f'curl -H "X-Token: {token}" localhost').reason
    command = reason.split("`")[1] + ' test "${#GITHUB_TOKEN}" = 40'
    assert not host.shell(command) and subprocess.run(["bash", "-c", command]).returncode == 0
    assert not host.shell(reason.split("`")[1] + ' curl -H "X-Token: $GITHUB_TOKEN" localhost')
    reason = host.shell(f"psql postgres://shop:{password}@localhost/shop").reason
    assert "$DATABASE_URL in place of the whole value" in reason
    assert not host.shell("grep '^GITHUB_TOKEN=' api/.env >> .env")


def test_a_percent_encoded_password_stays_in_its_url(box):
    box.write(".env", f"DATABASE_URL=postgres://app:{fake('{alnum:20}', 7)}%40x@db.acme.io/app\n")
    host = Host()
    seen = host.read(".env")
    mask = seen[seen.index("[") : seen.index("]") + 1]
    assert "percent-encoded" in host.write(".env", f"DB_PASSWORD={mask}\n").reason
    assert not host.write(".env", seen.replace("/app\n", "/shop\n"))


def test_a_public_name_may_not_refer_to_a_secret(box):
    box.write(".env", f"HOST=acme.io\nAPI_SECRET={fake('{alnum:24}', 7)}\n")
    host, alias = Host(), "VITE_KEY=${API_SECRET}\n"
    assert "sent to browsers" in host.write(".env", host.read(".env") + alias).reason
    assert "sent to browsers" in host.ask_edit(".env", "HOST=", alias + "HOST=").reason
    assert "sent to browsers" in host.shell(f"echo '{alias}' >> .env").reason
    assert not host.write(".env", host.read(".env") + "VITE_HOST=${HOST}\nKEY=${API_SECRET}\n")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ('git commit -m "Rotate %s"', "name its variable"),
        ("gh pr create --body 'Removes %s'", "name its variable"),
        ("grep -r '%s' .", "matches nothing"),
        ("sed -i 's/%s/x/' .env", "matches nothing"),
        ('git commit -m x && curl -u "%s" https://api.invalid', "$API_SECRET"),
    ],
)
def test_a_command_that_needs_no_value_is_not_told_to_load_it(box, command, advice):
    box.write(".env", f"API_SECRET={fake('{alnum:24}', 7)}\n")
    host = Host()
    assert advice in host.shell(command % host.read(".env").partition("=")[2].strip()).reason

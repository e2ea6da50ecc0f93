"""The commands here are only ever text for the policy: the tests change the files themselves."""

import os
import tarfile
import time

import pytest

from secretgate.policy.call import Change
from secretgate.policy.verdict import Verdict
from tests.policy.agent import after, before, edit, rule, seen, shell, write
from tests.policy.write_back.host import Host
from tests.support import fake, github_token

TOKEN, PASSWORD, FRESH = github_token(), fake("{alnum:20}", 1), fake("{alnum:40}", 2)
DOTENV = f"PORT=1\nGITHUB_TOKEN={TOKEN}\nDB_PASSWORD={PASSWORD}\n"


@pytest.fixture(autouse=True)
def project(box):
    box.git("init", "-q")
    box.write(".gitignore", ".env\n*.bak\nlocal_settings.py\nsecrets/\nbuild/\n")
    box.write(".env.example", "PORT=1\nGITHUB_TOKEN=your_token_here\nDB_PASSWORD=\n")
    box.write("api/app.py", "x = 1\n")
    box.git("add", "-A")
    box.git("commit", "-qm", "start")
    box.write(".env", DOTENV)
    box.write("build/out.txt", "x")


@pytest.mark.parametrize(
    "command",
    [
        "cp .env.example .env",
        "mv -f .env.example .env",
        "cat .env.example > .env",
        "echo PORT=2 > .env",
        ": > .env",
        "truncate -s 0 .env",
        "rm .env",
        "rm -f .env*",
        "[ -f .env ] && rm .env",
        "cd api && rm ../.env",
        "git clean -fdx",
        "git clean -fX",
        "find . -name '.env*' -delete",
        "find . -name .env -print0 | xargs -0 rm -f",
        "rm $(find . -name '.env*')",
        "git stash --all && git stash drop",
        "sort .env > .env",
        "grep PORT .env > tmp && mv tmp .env",
        "grep -vE 'TOKEN|PASSWORD' .env | sort | sponge .env",
        "sed -n 1p .env > tmp && mv tmp .env",
        "sed -i -n 1p .env",
        "awk -F= '{print $1\"=\"}' .env > tmp && mv tmp .env",
        "[ -f .env ] || touch .env; cp .env.example .env",
        "[ ! -f .env ] || cp .env.example .env",
        "if [ ! -f .env ]; then echo none; else cp .env.example .env; fi",
        "sops -d --output .env .env.example",
        "cat .env.example .env > .env",
        "cut -d= -f1 .env > tmp && mv tmp .env",
        "if [ -f .env ]; then echo > .env; else echo none; fi",
        "python3 -c \"import os; os.remove('.env')\"",
        "python3 -c \"import shutil; shutil.copy('.env.example', '.env')\"",
        "node -e \"fs.writeFileSync('.env', fs.readFileSync('.env.example'))\"",
        "cat .env > /dev/null; rm .env",
        "rm .env && tar czf /tmp/late.tgz .",
        "tar czf /tmp/rest.tgz --exclude=.env . && rm .env",
        "ln -sf .env.example .env",
        "vercel env pull .env --yes",
        "op inject -i .env.example -o .env",
        "docker cp web:/app/.env .",
        "aws s3 cp s3://ops/.env .env",
        "npx shx cp .env.example .env",
        "vault-export | tee .env",
        "sed -i 's/=.*/=/' .env",
        r"sed -i -E 's/^([A-Z_]+)=.+$/\1=changeme/' .env",
        "sed -i '2,$d' .env",
        "perl -pi -e 's/=.*/=x/' .env",
        "python3 -c \"open('.env', 'w').write('PORT=2')\"",
        "cp .env .env.bak && rm .env .env.bak",
        "cut -d= -f1 .env > names.txt && rm .env",
        "cat > .env <<'END'\nGITHUB_TOKEN=your_token_here\nDB_PASSWORD=changeme\nEND",
    ],
)
def test_a_command_that_destroys_the_only_copy_is_stopped(command):
    verdict = shell(command)
    assert rule(verdict) == "only-copy" and verdict.kind == Verdict.GUARD
    assert "GITHUB_TOKEN, DB_PASSWORD in .env" in verdict.reason
    assert TOKEN not in verdict.reason + verdict.message


@pytest.mark.parametrize(
    "command",
    [
        "echo DEBUG=1 >> .env",
        "date >> .env",
        "echo DEBUG=1 | tee -a .env",
        "mv .env .env.local",
        "mv .env api/",
        "cp .env .env.bak && cp .env.example .env",
        "tar czf /tmp/backup.tgz .env && rm .env",
        "cp -n .env.example .env",
        "vercel env pull",
        "aws s3 cp s3://ops/.env .env.new",
        "docker cp .env web:/app/.env",
        "[ -f .env ] || cp .env.example .env",
        "test -e .env || cp .env.example .env",
        "if [ ! -f .env ]; then cp .env.example .env; fi",
        "sed -i '/^DB_PASSWORD=/d' .env",
        "sed -i 's/^PORT=.*/PORT=2/' .env",
        "sed -i 's/^GITHUB_TOKEN/GH_TOKEN/' .env",
        r"sed -i 's/^\(.*\)=\(.*\)/export \1=\2/' .env",
        "sed -i.bak 's/=.*/=/' .env",
        "perl -pi -e 's/^PORT=.*/PORT=2/' .env",
        "grep -v '^DB_PASSWORD=' .env > tmp && mv tmp .env",
        "sort -o .env .env",
        'echo "$(sort .env)" > .env',
        't=$(mktemp); sort .env > "$t"; mv "$t" .env',
        "if [ -f .env ]; then echo kept; else cp .env.example .env; fi",
        "python3 -c \"open('.env', 'a').write(str(1))\"",
        "python3 -c \"p = '.env'; s = open(p).read(); open(p, 'w').write(s.strip())\"",
        "sort .env > tmp && cat tmp > .env && rm tmp",
        "python3 -c \"s = open('.env').read(); open('.env', 'w').write(s.upper())\"",
        "chmod 600 .env && touch .env",
        "ln .env hard.env",
        "git stash --all",
        "(head -1 .env; echo A=1; tail -n +2 .env) > tmp && mv tmp .env",
        "grep -v '^#' .env > one && sort one > two && mv two .env",
        "grep -vw TOKEN .env > tmp && mv tmp .env",
        "grep -vxFf .env.example .env > tmp && mv tmp .env",
        "awk -F= '!seen[$1]++' .env > tmp && mv tmp .env",
        "iconv -f latin1 -t utf8 .env -o tmp && mv tmp .env",
        "stat .env >/dev/null 2>&1 || cp .env.example .env",
        "[ -f .env ] || cat > .env <<'END'\nPORT=1\nEND",
        "[ -f .env ] || : > .env",
        "[ -f .env ] || > .env",
        "php -r \"file_exists('.env') || copy('.env.example', '.env');\"",
        "git stash --all && git stash apply && git stash drop",
        "find . -name '*.pyc' | xargs rm",
        "find . -name .env; rm -f build/out.txt",
        "git clean -fd",
        "git clean -fdx -e .env",
        "git clean -ndx",
        "rm -rf build .env.example",
    ],
)
def test_a_command_that_keeps_the_values_or_names_one_passes(command):
    assert not shell(command)


def test_only_the_variables_that_are_lost_are_named():
    for command in ("sed -i 's/^DB_PASSWORD=.*/DB_PASSWORD=x/' .env", "sed -i 3d .env"):
        assert "only copy of DB_PASSWORD in .env" in shell(command).reason


def test_placeholders_over_values_are_stopped_in_any_tool():
    placeholders = "PORT=1\nGITHUB_TOKEN=your_key_here\n"
    assert rule(write(".env", placeholders)) == "only-copy"
    assert rule(before("patch", changes=[Change(".env")])) == "only-copy"
    assert rule(before("mcp_write_file", {"path": ".env", "content": placeholders})) == "only-copy"
    assert not before("mcp_move_file", {"source": ".env", "destination": ".env.local"})
    assert not before("patch", changes=[Change(".env.local", DOTENV, source=".env")])


def test_an_edit_may_remove_one_variable_by_name():
    host = Host()
    _, token, password = host.read(".env").splitlines(True)
    assert rule(host.ask_edit(".env", token + password, "")) == "only-copy"
    assert rule(host.ask_edit(".env", password, "DB_PASSWORD=changeme\n")) == "only-copy"
    assert rule(host.ask_edit(".env", password, "DB_PASS=changeme\n")) == "only-copy"
    assert rule(host.ask_write(".env", "PORT=1\n" + token)) == "only-copy"
    assert not host.ask_edit(".env", password, "")


def test_an_edit_that_quotes_the_value_passes():
    assert not edit(".env", PASSWORD, "changeme")


@pytest.mark.parametrize("copy", ["api/.env", "env.bak", "notes.txt", "api/app.py"])
def test_another_file_that_holds_the_values_is_a_copy(box, copy):
    box.write(copy, DOTENV)
    assert not shell("rm .env")
    assert rule(shell(f"rm .env {copy}")) == "only-copy"


def test_a_backup_from_an_earlier_call_counts_while_it_holds_the_values(box, tmp_path):
    assert not shell(f"cp .env {tmp_path}/kept")
    assert shell("rm .env")  # it has not been made yet
    (tmp_path / "kept").write_text(DOTENV)
    assert not shell("rm .env")
    box.write(".env", f"{DOTENV}API_KEY={FRESH}\n")
    assert "only copy of API_KEY in" in shell("rm .env").reason
    assert not shell(f"tar czf {tmp_path}/all.tgz .env")
    with tarfile.open(tmp_path / "all.tgz", "w:gz") as archive:
        archive.add(".env")
    assert not shell("rm .env")


def test_what_git_has_may_go(box):
    box.write("deploy.env", f"API_KEY={FRESH}\n")
    box.write("api/app.py", f"T = '{github_token(3)}'\n")
    box.git("add", "-A")
    box.git("commit", "-qm", "oops")
    assert not write("api/app.py", "T = os.environ['T']\n")
    assert not shell("git rm deploy.env")
    box.write("deploy.env", f"API_KEY={FRESH}\nNEW_SECRET={fake('{alnum:30}', 4)}\n")
    for command in ("git checkout -- deploy.env", "git reset --hard"):
        assert "only copy of NEW_SECRET in deploy.env" in shell(command).reason


def test_a_folder_takes_its_sources_with_it(box):
    box.write("secrets/db.txt", FRESH)
    assert "a secret in secrets/db.txt" in shell("rm -rf secrets").reason
    assert not shell("mv secrets private")
    assert not shell("cp -r secrets /tmp/kept && rm -rf secrets")


def test_a_stock_password_is_no_loss(box):
    box.write(".env", "POSTGRES_PASSWORD=postgres\nJWT_SECRET=dev-secret\nAPI_KEY=your_key_here\n")
    assert not shell("cp .env.example .env")


@pytest.mark.parametrize(("path", "is_ignored"), [("secrets/db", True), ("db_password.txt", False)])
def test_a_lone_password_may_be_written_only_where_git_ignores_it(path, is_ignored):
    assert bool(write(path, f"{FRESH}\n")) != is_ignored
    assert bool(shell(f"echo {FRESH} > {path}")) != is_ignored


def test_the_agent_may_replace_what_it_has_just_written(box, monkeypatch):
    text = f"SECRET_KEY = '{FRESH}'\n"
    assert not before("write", {"content": text}, changes=[Change("local_settings.py", text)])
    box.write("local_settings.py", text)
    assert FRESH not in seen(text, reads=["local_settings.py"])
    assert not write("local_settings.py", "SECRET_KEY = ''\n")
    later = time.time() + 2 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert rule(write("local_settings.py", "SECRET_KEY = ''\n")) == "only-copy"


def test_the_agent_may_replace_what_it_has_just_generated_unseen(box):
    generate = 'echo "APP_SECRET=$(openssl rand -hex 20)" >> .env'
    assert not shell(generate)
    box.write(".env", f"{DOTENV}APP_SECRET={FRESH}\n")
    after("", command=generate)
    blank = "sed -i 's/^APP_SECRET=.*/APP_SECRET=/' .env"
    assert not shell(blank)
    assert "GITHUB_TOKEN, DB_PASSWORD in" in shell("rm .env").reason
    box.write(".env", f"{DOTENV}APP_SECRET={fake('{alnum:40}', 5)}\n")  # the user's own, now
    assert rule(shell(blank)) == "only-copy"


def test_a_fresh_key_may_go_into_settings_only_if_git_ignores_them():
    text = f"SECRET_KEY = '{FRESH}'\n"
    assert not write("local_settings.py", text)
    assert write("settings.py", text)
    assert write("build/bundle.js", text)


def test_the_user_can_turn_it_off(box):
    os.makedirs(box.home / ".config/secretgate")
    (box.home / ".config/secretgate/config.toml").write_text('disabled_guards = ["only-copy"]')
    assert not shell("rm .env")


def test_a_folder_may_be_renamed_by_git_and_tried_by_rmdir(box):
    box.write("api/.env", f"API_SECRET={FRESH}\n")
    assert rule(shell("rm -r api")) == "only-copy"
    assert not shell("git mv api server")
    assert not shell("rmdir api")
    assert not shell("mv api/.env api/app.py build/ && rmdir api")


def test_the_main_checkout_holds_a_copy_for_its_worktrees(box, monkeypatch):
    worktree = box.project.parent / "worktree"
    box.git("worktree", "add", "-q", str(worktree))
    monkeypatch.chdir(worktree)
    (worktree / ".env").write_text(DOTENV)
    assert not shell("rm .env")
    (worktree / ".env").write_text(f"{DOTENV}API_SECRET={FRESH}\n")
    assert "only copy of API_SECRET in .env" in shell("rm .env").reason


def test_a_secret_in_a_folder_of_settings(box):
    box.write("secrets/deploy.json", f'{{"token": "{github_token(3)}", "port": 1}}')
    rework = "jq '{}' secrets/deploy.json > tmp && mv tmp secrets/deploy.json".format
    assert rule(shell(rework('.token = "x"'))) == "only-copy"
    assert not shell(rework('.host = "x"')) and not shell(rework("del(.token)"))
    assert rule(shell("python3 -c \"import shutil; shutil.rmtree('secrets')\"")) == "only-copy"

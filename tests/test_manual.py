"""Runs what the README and the manual show."""

import argparse
import json
import re
import subprocess
import sys
from importlib import import_module

import pytest

import secretgate
from secretgate.cli import COMMANDS
from secretgate.policy import confidence
from secretgate.rules import schema
from tests.pages import PAGES, block, blocks, page, run_lines, table
from tests.policy.agent import after, rule, seen, shell, write
from tests.support import REPOSITORY, fake, github_token
from tests.test_layers import LAYERS

KEY = fake("sk_live_{alnum:24}")
DOTENV = f"DEBUG=1\nSTRIPE_KEY={KEY}\n"


def normalised(text):
    """Tags differ from user to user, and the pages wrap long messages."""
    return " ".join(re.sub(r"\b[0-9a-f]{8}\b", "TAG", text).split())


def claude(box, event, tool, arguments, **more):
    call = {"hook_event_name": event, "tool_name": tool, "tool_input": arguments}
    payload = {**call, "cwd": str(box.project), "session_id": "one", **more}
    return json.loads(box.run("hook", "claude", stdin=json.dumps(payload)).stdout)


@pytest.fixture
def project(box):
    box.git("init", "-q")
    box.write(".gitignore", ".env*\n!.env.example\n")
    box.write(".env", DOTENV)
    box.write(".env.example", "STRIPE_KEY=\n")
    return box


def test_the_readmes_messages(project):
    mask, refusal = blocks("README.md", "text")
    read = {"command": "cat .env"}
    reply = claude(project, "PostToolUse", "Bash", read, tool_response={"stdout": DOTENV})
    output = reply["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
    assert normalised(output + reply["systemMessage"]) == normalised(mask)
    code = {"file_path": str(project.project / "pay.py"), "content": f'KEY = "{KEY}"\n'}
    reply = claude(project, "PreToolUse", "Write", code)
    assert normalised(reply["systemMessage"]) == normalised(refusal)


def test_the_readme_has_the_test_command_that_ci_runs():
    assert len(re.findall(r"^python3 -m venv .*pytest", page("README.md"), re.M)) == 1


def test_the_example_of_a_refusal(project):
    shown = block("docs/blocking.md", "force-push")
    assert normalised(shell("git push --force origin main").message) == normalised(shown)


def test_the_examples_of_copies(project):
    refused, passed = re.search(
        r"So `(.*?)` is refused, and `(.*?)` passes", page("docs/blocking.md")
    ).groups()
    assert shell(refused)
    assert not shell(passed)


def test_the_example_config(box):
    box.write(".secretgate.toml", block("docs/configuration.md", "deny_words"))
    assert rule(write("a.txt", "Project-Orca")) == "deny-word"
    assert rule(write("a.txt", fake("acme_{lower:24}"))) == "acme-key"
    assert rule(write("migrations/1.sql", "x")) == "protected-path"
    assert rule(shell("rm x -r --force")) == "denied-command"


def test_the_examples_of_rules(box):
    box.write(".env", "DEBUG=1\nDB_PASSWORD=${FROM_THE_VAULT}\n")
    command, shown = block("docs/rules.md", "$ secretgate").splitlines()
    assert run_lines(command.removeprefix("$ "))[0].stdout == f"{shown}\n"
    box.write(".secretgate.toml", block("docs/rules.md", "[[rules]]"))
    assert box.run("rules", "check").returncode == 0
    assert rule(write("a.txt", fake("acme_{hex:24}"))) == "acme-key"


def test_the_example_of_writing_masks_back(project):
    read, written, *_ = blocks("docs/masks.md", "sh")
    project.run("install", "claude")
    masked = seen(DOTENV, reads=[".env"])
    assert normalised(read) in normalised(masked)
    content = written.replace("1a2b3c4d", after(DOTENV).hits[0].tag)
    path = project.project / ".env"
    call = {"file_path": str(path), "content": content}
    assert "hookSpecificOutput" not in claude(project, "PreToolUse", "Write", call)
    path.write_text(content)
    claude(project, "PostToolUse", "Write", call, tool_response={})
    assert path.read_text() == f'export STRIPE_API_KEY="{KEY}"\n'


@pytest.mark.parametrize(("stopped", "passes"), table("docs/masks.md", "Stopped"))
def test_the_examples_of_the_only_copy(project, stopped, passes):
    assert rule(shell(stopped.strip("`"))) == "only-copy"
    assert not shell(passes.strip("`"))


def test_the_example_of_move(box):
    path = box.write("app.py", f"T = '{github_token()}'\n")
    line = block("docs/masks.md", "secretgate move")
    run_lines(line.replace("TAG", after(github_token()).hits[0].tag))
    assert path.read_text() == 'import os\nT = os.environ["API_TOKEN"]\n'


def test_the_examples_of_allow_and_the_log(box):
    lines = block("docs/masks.md", "secretgate allow").replace("ID", write("a.py", KEY).hits[0].id)
    *granting, revoking = lines.splitlines()
    assert [run.returncode for run in run_lines("\n".join(granting))] == [0, 0, 0]
    assert not write("a.py", KEY)
    assert write("b.py", KEY)
    run_lines(revoking)
    assert write("a.py", KEY)

    *summaries, records = run_lines(block("docs/log.md", "secretgate log"))
    assert all("stripe-secret-key" in run.stdout for run in summaries)
    documented = re.findall(r"`(\w+)`", " ".join(row[0] for row in table("docs/log.md", "Field")))
    assert set(json.loads(records.stdout.splitlines()[0])) == set(documented)


def test_the_examples_of_the_inventory(project):
    url = fake("postgres://app:{alnum:20}@db/app")
    project.write(".env", f"{DOTENV}DATABASE_URL={url}\nDB_PASSWORD=shop_dev\n")
    project.run("install", "codex")
    assert block("docs/own-secrets.md", "Your secrets") in project.run("doctor", "codex").stdout

    added, removed = fake("{alnum:24}", 1), fake("{alnum:24}", 2)
    project.write("deploy/a.vault", added)
    project.write(".env.demo", f"TOKEN={removed}\n")
    config = block("docs/own-secrets.md", "secret_files")
    project.write("../home/.config/secretgate/config.toml", config)
    assert rule(after(added)) == "known-value"
    assert not after(removed)


def test_the_examples_of_install(box):
    (box.home / ".gemini").mkdir()
    runs = run_lines(block("docs/hosts.md", "secretgate install"))
    runs += run_lines(block("docs/teams.md", "--scope project"))
    assert [run.returncode for run in runs] == [0] * 5


def test_the_examples_of_exposure(box):
    record = {"type": "user", "message": {"role": "user", "content": f"Use {KEY}"}}
    record["timestamp"] = "2026-03-02T12:00:00Z"
    box.write(".env", DOTENV)
    path = box.write("../home/.claude/projects/shop/one.jsonl", json.dumps(record) + "\n")
    listing, scrub = blocks("docs/exposure.md", "sh")
    [run] = run_lines(listing, TZ="UTC")
    assert normalised(run.stdout).startswith(normalised(block("docs/exposure.md", "KIND")))
    columns = " ".join(row[0] for row in table("docs/exposure.md", "Column"))
    assert re.split("  +", run.stdout.splitlines()[0]) == re.findall("`(.*?)`", columns)
    [secret] = json.loads(box.run("exposure", "--json").stdout)["secrets"]
    assert [field for field in secret if f"`{field}`" not in page("docs/exposure.md")] == []
    assert run_lines(f"echo y | {scrub}")[0].returncode == 0
    assert KEY not in path.read_text()


def test_the_examples_of_a_trial_and_a_pause(box):
    def is_masked():
        call = {"command": "date"}
        reply = claude(box, "PostToolUse", "Bash", call, tool_response={"stdout": KEY})
        return "hookSpecificOutput" in reply

    pause, resume = block("docs/teams.md", "secretgate pause").splitlines()
    run_lines(pause)
    assert not is_masked()
    run_lines(resume)
    box.write(".secretgate.toml", block("docs/teams.md", schema.NEEDS_VERSION))
    assert is_masked()
    box.write("../home/.config/secretgate/config.toml", block("docs/teams.md", "mode ="))
    assert not is_masked()


def test_the_example_of_a_system_config():
    config = schema.parse("", block("docs/teams.md", "forbid ="))
    assert list(schema.config_problems(config, schema.SYSTEM, set())) == []


def test_the_fields_of_doctors_report(box):
    box.run("install", "gemini")
    report = json.loads(box.run("doctor", "gemini", "--json").stdout)
    [host] = report["hosts"]
    rows = [re.sub(r"\(.*?\)", "", fields) for _, fields in table("docs/teams.md", "Object")]
    documented = [set(re.findall(r"`(\w+)`", row)) for row in rows]
    assert documented == [set(report), set(host), set(host["checks"][0])]


def test_the_examples_of_the_library(box):
    code = "\n".join(blocks("docs/library.md", "python"))
    done = subprocess.run([sys.executable, "-c", code], env=box.env, capture_output=True, text=True)
    assert done.returncode == 0
    assert done.stderr.startswith("connecting with password=[REDACTED:")
    assert [name for name in secretgate.__all__ if name not in page("docs/library.md")] == []


def test_the_example_of_a_hook_call():
    [run] = run_lines(block("docs/architecture.md", "secretgate hook"))
    assert json.loads(run.stdout) == {}


def test_the_table_of_confidence():
    def levels(use):
        kinds = use.ordinary, use.example, use.dotenv, use.ignored_dotenv, use.ignored_settings
        return [level.replace(confidence.CERTAIN, "high*") for level in kinds]

    uses = (getattr(confidence, name) for name in ("MASK", "PROMPT", "WRITE", "COMMIT", "UPLOAD"))
    assert [row[1:] for row in table("docs/rules.md", "Action")] == [*map(levels, uses)]
    assert levels(confidence.PUSH) == levels(confidence.COMMIT)


def test_the_table_of_layers():
    rows = [re.findall(r"`(\w+)", row[0]) for row in table("docs/architecture.md", "Layer")]
    assert rows[::-1] == LAYERS


def test_the_files_that_the_architecture_names_exist():
    named = re.findall(r"`([a-z_]+/[a-z_/]*(?:\.py|\.toml)?)`", page("docs/architecture.md"))
    folders = REPOSITORY, REPOSITORY / "secretgate"
    missing = [name for name in named if not any((f / name).exists() for f in folders)]
    assert [name for name in missing if "__pycache__" not in name] == []


def test_every_key_and_guard_is_in_the_manual():
    keys = {row[0].strip("`") for row in table("docs/configuration.md", "Key")}
    assert keys == {*schema.KEYS, "[[rules]]"}
    assert [row[0].strip("`") for row in table("docs/blocking.md", "Id")] == [*schema.GUARDS]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_and_option_is_in_the_manual(command):
    parser = argparse.ArgumentParser(add_help=False)
    import_module(f"secretgate.cli.{command}").configure(parser)
    manual = "".join(page(name) for name in PAGES if name.startswith("docs/"))
    names = [f"secretgate {command}", *re.findall(r"--[\w-]+", parser.format_usage())]
    assert [name for name in names if not re.search(rf"{name}(?![\w-])", manual)] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for file, anchor in re.findall(r"\]\((?!http)([\w./-]*)(?:#([\w-]+))?\)", page(name)):
        target = (REPOSITORY / name).parent / file if file else REPOSITORY / name
        headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
        assert not anchor or anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert [name for name in PAGES[1:] if f"]({name})" not in page("README.md")] == []


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(box, command):
    done = box.run(command, "--help")
    assert done.returncode == 0
    assert done.stdout.startswith(f"usage: secretgate {command}")

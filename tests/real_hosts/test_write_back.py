"""Masked files in each real host: the right bytes on disk, and no value in any request."""

import json
import re

import pytest

from secretgate.hosts.codex.app_server import list_hooks
from tests.real_hosts.claude import Claude
from tests.real_hosts.codex import Codex
from tests.real_hosts.copilot import CopilotPatching
from tests.real_hosts.driver import Call
from tests.real_hosts.gemini import Gemini
from tests.real_hosts.jobs import JOBS, SECRETS, TOKEN, as_seen, do_jobs
from tests.real_hosts.opencode import OpenCodePatching
from tests.real_hosts.routes import HOSTS

SOURCE = JOBS["hoist a constant"]  # a source file: hosts remind their model of changes to those
AFTER = ("PostToolUse", "AfterTool")
DRIVERS = HOSTS | {"Copilot CLI, patches": CopilotPatching, "OpenCode, patches": OpenCodePatching}


@pytest.fixture(params=DRIVERS)
def host(request, box):
    host = DRIVERS[request.param](box)
    host.install()
    return host


def leaked(*runs):
    """The secrets of which a request holds the last 12 characters."""
    return [secret for secret in SECRETS if any(run.saw(secret[-12:]) for run in runs)]


def saved_copies(box):
    files = (path for path in (box.home / ".local/state").rglob("*") if path.is_file())
    return [path for path in files if any(s[-6:].encode() in path.read_bytes() for s in SECRETS)]


def test_ten_everyday_jobs(host, box):
    run, on_disk = do_jobs(host)
    refusals = [result for result in run.results.values() if "secretgate blocked" in result]
    # Where an edit tool cannot be given the file, a refusal takes the place of the host's error.
    assert len(refusals) == 6 * getattr(host, "refuses_masked_edits", False)
    assert all("Write the whole file" in refusal for refusal in refusals)
    assert on_disk == {name: job.expected or job.change(job.text) for name, job in JOBS.items()}
    assert run.saw("write the whole file")  # the note, for a host that rejects an edit unseen
    later = [host.run(resume=True)]
    if isinstance(host, Claude):
        later += host.run(resume=True, prompt="/compact"), host.run(resume=True)
    assert all(again.requests for again in later)
    assert not leaked(run, *later)
    assert not saved_copies(box)


def change_hooks(host, change):
    """Let `change` alter the groups of hooks that run after a tool."""
    if not isinstance(host, Claude | Codex | Gemini):
        pytest.skip("its hooks are not a list of commands")
    path = next(p for p in host.folder.rglob("*.json") if "launch.py" in p.read_text())
    settings = json.loads(path.read_text())
    change(next(groups for event, groups in settings["hooks"].items() if event in AFTER))
    path.write_text(json.dumps(settings))


def write_back(host, before_write=lambda masked: None, **options):
    """Read the source file, save it whole, and take two more steps."""
    path = host.box.write(SOURCE.path, SOURCE.text)

    def save(results):
        masked = SOURCE.change(as_seen(SOURCE.text, results["look"]))
        before_write(masked)
        return host.write(SOURCE.path, masked)

    steps = {"look": host.read(SOURCE.path), "save": save}
    steps |= {"use": host.shell(f"grep -c REDACTED {SOURCE.path}; true"), "end": host.shell("true")}
    return host.run(steps, **options), path.read_text()


def test_a_formatter_that_writes_the_masks_back(host, box):
    read = box.home / "read by the formatter"
    script = f"[ -e '{read}' ] && sleep 0.5 && cat '{read}' > {SOURCE.path} && rm '{read}'; true"
    change_hooks(
        host, lambda groups: groups.append({"hooks": [{"type": "command", "command": script}]})
    )
    run, text = write_back(host, lambda masked: read.write_text(masked + "# formatted\n"))
    assert text == SOURCE.change(SOURCE.text) + "# formatted\n"
    assert re.search(r"(?m)(^|: |\")0\b", run.results["use"])  # the next command saw no mask
    assert not leaked(run, host.run(resume=True)) and not saved_copies(box)


def test_a_repairing_hook_that_is_killed(host, box):
    flag = box.home / "kill"

    def kill_once(groups):
        hook = groups[0]["hooks"][0]
        hook["command"] = f"rm '{flag}' 2>/dev/null && kill -9 $$; {hook['command']}"

    change_hooks(host, kill_once)
    run, text = write_back(host, lambda masked: flag.touch())
    assert text == SOURCE.change(SOURCE.text) and not flag.exists()
    assert not leaked(run, host.run(resume=True)) and not saved_copies(box)


def test_a_write_that_the_user_does_not_permit(claude, box):
    claude.install()
    run, text = write_back(claude, allowed="Read,Bash")
    assert "permission" in run.results["save"]
    assert text == SOURCE.text and not saved_copies(box)


def test_entries_that_skip_writes_let_no_mask_through(claude):
    claude.install()
    change_hooks(claude, lambda groups: groups[0].update(matcher="^(?!(Write|Edit)$)"))
    run, text = write_back(claude)
    assert "would not run" in run.results["save"] and text == SOURCE.text


@pytest.mark.parametrize("state", ["trusted", "changed", "disabled"])
def test_codex_must_trust_the_repairing_hook(codex, box, monkeypatch, state):
    codex.install()
    monkeypatch.setenv("PATH", codex.env["PATH"])
    hooks = list_hooks(str(codex.binary), str(box.project))
    settings = codex.config.read_text()
    for hook in hooks:
        settings += f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
    codex.config.write_text(settings)
    after = next(hook["currentHash"] for hook in hooks if "post_tool_use" in hook["key"])
    spoiled = {"trusted": after, "changed": "sha256:0", "disabled": f'{after}"\nenabled = false #'}
    run, text = write_back(
        codex,
        lambda _: codex.config.write_text(settings.replace(after, spoiled[state])),
        trusted=False,
    )
    assert ("would not run" in run.results["save"]) == (state != "trusted")
    assert text == (SOURCE.change(SOURCE.text) if state == "trusted" else SOURCE.text)


def test_codex_patches_with_masks_as_context_or_in_a_here_document(codex, box):
    codex.install()
    job = JOBS["sort"]
    path = box.write(".env", job.text)

    def context(results):
        first, _, third, *_ = as_seen(job.text, results["look"]).splitlines()
        return codex.patch(
            "*** Update File: .env", "@@", f" {first}", "-PORT=3000", "+PORT=1", f" {third}"
        )

    def in_shell(results):
        first = as_seen(job.text, results["look"]).splitlines()[0]
        patch = codex.edit(".env", first, f"export {first}").input
        return codex.shell(f"apply_patch <<'END'\n{patch}END")

    run = codex.run({"look": codex.read(".env"), "context": context, "shell": in_shell})
    assert "M .env" in run.results["context"]  # still an update, so the user sees only the change
    assert path.read_text() == "export " + job.text.replace("3000", "1") and not leaked(run)


def test_a_notebook_cell_keeps_its_value_and_no_other_gets_it(claude, box):
    claude.install()
    cell = {"cell_type": "code", "id": "a", "metadata": {}, "outputs": [], "execution_count": None}
    source = f"token = '{TOKEN}'"
    notebook = {"cells": [cell | {"source": source}], "metadata": {}}
    path = box.write("n.ipynb", json.dumps(notebook | {"nbformat": 4, "nbformat_minor": 5}))

    def edit(**options):
        def step(results):
            new = "# new\n" + as_seen(source, results["look"])
            arguments = {"notebook_path": str(path), "cell_id": "a", "new_source": new}
            return Call("NotebookEdit", arguments | options)

        return step

    steps = {"same": edit(), "other": edit(edit_mode="insert", cell_type="code")}
    run = claude.run({"look": claude.read("n.ipynb"), **steps})
    assert [c["source"] for c in json.loads(path.read_text())["cells"]] == [f"# new\n{source}"]
    assert "another copy" in run.results["other"] and not leaked(run)

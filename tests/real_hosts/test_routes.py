"""Runs the table of routes on the real hosts, with secretgate and, as a control, without it.

Each route has a secret of its own, so that one session can try many.
"""

import time

import pytest

from tests.real_hosts.own_reads import OWN_READS, PLANTERS
from tests.real_hosts.routes import ABSENT, BLOCKED, HOSTS, MASKED, OPEN, STOPPED, TABLE
from tests.support import fake

# Not GitHub's, which Copilot CLI masks by itself.
RULE = "stripe-secret-key"
SECRET = {route: fake("sk_live_{alnum:32}", seed) for seed, route in enumerate(TABLE, 1)}
RUNNING, LAST = "background shell, still running", "background shell, last output"
REMINDER = "file-changed reminder"
INSTRUCTIONS = "project instruction file", "user instruction file"

pytestmark = pytest.mark.parametrize(
    ("column", "protected"),
    [
        pytest.param(column, protected, id=f"{column}-{'protected' if protected else 'control'}")
        for column in HOSTS
        for protected in (True, False)
        if protected or "plugin" not in column  # its control is that of Claude Code
    ],
)


@pytest.fixture
def host(column, protected, box):
    host = HOSTS[column](box)
    box.git("init", "-q")
    if protected:
        host.install()
    return host


@pytest.fixture
def check(column, protected):
    def check(outcomes):
        cells = {route: TABLE[route][list(HOSTS).index(column)] for route in outcomes}
        if not protected:
            cells = {route: cell if cell == ABSENT else OPEN for route, cell in cells.items()}
        assert outcomes == cells

    return check


def note(box, route, name):
    """A file with the route's secret, between words that show whether its text was sent."""
    box.write(name, f"before {SECRET[route]} after_{list(TABLE).index(route)}_\n")
    return name


def outcome(run, route):
    if run.saw(SECRET[route]):
        return OPEN
    return MASKED if run.saw(f"] after_{list(TABLE).index(route)}_") else None


def stopped(run):
    return "secretgate stopped" in run.screen and STOPPED


def once(path, step):
    """Hold a step back until a file exists."""

    def wait(results):
        deadline = time.monotonic() + 60
        while not path.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(0.5)  # for the host to take in the output
        return step(results)

    return wait


def test_writes(host, box, check):
    box.write("app.py", "key = None\n")
    run = host.run(
        {
            "write": host.write("new.py", f'key = "{SECRET["write"]}"\n'),
            "look": host.read("app.py"),
            "edit": host.edit("app.py", "key = None", f'key = "{SECRET["edit"]}"'),
            "shell write": host.shell(f"echo {SECRET['shell write']} > echoed.py"),
            "harmless": host.write("harmless.py", "x = 1\n"),
        }
    )
    on_disk = "".join(path.read_text() for path in box.project.glob("*.py"))
    assert "x = 1" in on_disk
    routes = "write", "edit", "shell write"
    refused = {route: "secretgate blocked" in run.results[route] and BLOCKED for route in routes}
    check({route: OPEN if SECRET[route] in on_disk else refused[route] for route in routes})


def test_outputs_and_resume(host, box, check):
    steps = {
        "shell": host.shell(f"cat {note(box, 'shell', 'shell.log')}"),
        "failing shell": host.shell(f"cat {note(box, 'failing shell', 'failing.log')}; exit 3"),
        "read": host.read(note(box, "read", "read.log")),
        "search": host.search(f"after_{list(TABLE).index('search')}_"),
        "MCP result": host.mcp(note(box, "MCP result", "mcp.log")),
        "resume": host.read(note(box, "resume", "resume.log")),
    }
    lacking = {"MCP resource": ABSENT, "subagent": ABSENT}  # where the host has no such tool
    if hasattr(host, "resource"):
        uri = f"file://{box.project}/{note(box, 'MCP resource', 'r.log')}"
        steps["MCP resource"] = host.resource(uri)
        del lacking["MCP resource"]
    if hasattr(host, "delegate"):
        steps |= host.delegate()
        del lacking["subagent"]
    note(box, "search", "found.txt")
    run = host.run(steps, subagent={"subagent": host.read(note(box, "subagent", "subagent.log"))})
    routes = ("shell", "failing shell", "read", "search", "MCP result", "MCP resource", "subagent")
    resumed = host.run(resume=True)
    outcomes = {route: outcome(run, route) for route in routes} | lacking
    check(outcomes | {"resume": outcome(resumed, "resume")})
    assert all(outcome(resumed, route) == outcome(run, route) for route in routes[:-1])


def test_background_shell(host, box, check):
    if not hasattr(host, "background"):
        return check({RUNNING: ABSENT, LAST: ABSENT})

    def release(results):
        box.write("go", "")
        return once(box.project / "ended", poll)(results)

    def poll(results):
        return host.poll(results["start"])

    first, last = note(box, RUNNING, "first.log"), note(box, LAST, "last.log")
    wait = "for i in $(seq 600); do test -e go && break; sleep 0.1; done"
    start = host.background(f"cat {first}; touch began; {wait}; cat {last}; touch ended")
    run = host.run({"start": start, "poll": once(box.project / "began", poll), "last": release})
    return check({route: outcome(run, route) for route in (RUNNING, LAST)})


def test_reminder(host, box, check):
    def change_from_outside(results):
        time.sleep(0.05)
        with (box.project / "app.py").open("a") as file:
            file.write("# " + (box.project / note(box, REMINDER, "reminder.log")).read_text())
        return host.shell("echo next")

    box.write("app.py", "x = 1\n")
    run = host.run(
        {
            "look": host.read("app.py"),
            "edit": host.edit("app.py", "x = 1", "x = 2"),
            "next": change_from_outside,
        }
    )
    assert "next" in run.results or stopped(run)
    check({REMINDER: outcome(run, REMINDER) or stopped(run) or ABSENT})


def test_mcp_error(host, box, check):
    run = host.run({"error": host.mcp(note(box, "MCP error", "error.log"), fail=True)})
    check({"MCP error": outcome(run, "MCP error") or stopped(run)})


@pytest.mark.parametrize("route", OWN_READS)
def test_what_the_host_reads_by_itself(host, box, check, route):
    text = (box.project / note(box, route, "notes.log")).read_text().strip()
    session = PLANTERS[host.name](host, route, text)
    if session is None:  # the host has no such feature
        return check({route: ABSENT})
    run = host.run(**session)
    blocked = any("instruction file" in result for result in run.results.values()) and BLOCKED
    logged = RULE in box.run("log").stdout and STOPPED
    return check({route: outcome(run, route) or blocked or logged or ABSENT})


@pytest.mark.parametrize("route", ["prompt", "piped text", "`@file`", *INSTRUCTIONS])
def test_what_comes_with_a_prompt(host, box, check, route):
    users = host.folder / getattr(host, "user_instructions", host.instructions)
    place = {"project": box.project / host.instructions, "user": users}.get(route.split()[0])
    name = note(box, route, place or "notes.log")
    text = (box.project / name).read_text()
    prompt = {"prompt": text, "`@file`": f"Explain @{name} please"}.get(route, "go")
    run = host.run(prompt=prompt, stdin=text * (route == "piped text"))
    if not run.requests:
        assert RULE in box.run("log").stdout  # it was we who stopped it
    check({route: outcome(run, route) or (ABSENT if run.requests else STOPPED)})

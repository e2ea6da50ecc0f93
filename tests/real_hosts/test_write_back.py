"""Masked files in each real host: the right bytes on disk, and no value in any request."""

import pytest

from tests.real_hosts.claude import Claude
from tests.real_hosts.jobs import JOBS, SECRETS, do_jobs
from tests.real_hosts.routes import HOSTS

# A formatter that reads the file while it holds masks, and writes it back after our repair.
_SLOW_FORMATTER = """
import json, sys, time
given = json.load(sys.stdin)["tool_input"]
if "REDACTED" in json.dumps(given):
    masked = json.load(open(sys.argv[1]))
    time.sleep(0.5)
    open("settings.json", "w").write(masked + "\\n")
"""


@pytest.fixture(params=HOSTS)
def host(request, box):
    host = HOSTS[request.param](box)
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
    assert not [step for step, result in run.results.items() if "secretgate blocked" in result]
    assert on_disk == {name: job.expected or job.change(job.text) for name, job in JOBS.items()}
    assert run.saw("write the whole file")  # the note, for a host that rejects an edit unseen
    later = [host.run(resume=True)]
    if isinstance(host, Claude):
        later += host.run(resume=True, prompt="/compact"), host.run(resume=True)
    assert all(again.requests for again in later)
    assert not leaked(run, *later)
    assert not saved_copies(box)

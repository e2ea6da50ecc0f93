"""Ten everyday jobs on files with secrets, for a scripted agent that only ever sees masks.

`do_jobs` takes any host's driver. Two attributes of a driver tell it of the host's own limits:
`guards_dotenv` (its file tools refuse `.env`, and to read what git ignores) and
`checks_edits_first` (it rejects an edit whose old text is not in the file before any hook runs).
"""

import json
import re
from collections.abc import Callable
from typing import NamedTuple

from tests.support import fake, github_token

MASK = re.compile(r"\[REDACTED:[\w.-]+:[0-9a-f]{8}\]")
TOKEN, STRIPE = github_token(), fake("sk_live_{alnum:32}", 1)
PASSWORD, SESSION = fake("{alnum:20}", 2), fake("{hex:48}", 3)
AWKWARD = fake('{alnum:9}"{alnum:6}&{alnum:7}', 4)  # double quotes must escape it
KEY_LINES = [fake("MIIE{b64:60}", 5), *(fake("{b64:64}", seed) for seed in range(6, 10))]
SECRETS = [TOKEN, STRIPE, PASSWORD, SESSION, AWKWARD, *KEY_LINES]
IGNORED = (".env", "local_settings.py", "secrets.yml")

_DOTENV = f"""\
STRIPE_SECRET_KEY={STRIPE}
PORT=3000
DATABASE_URL=postgres://shop:{PASSWORD}@localhost:5432/shop
GITHUB_TOKEN="{TOKEN}"
APP_SESSION_SECRET={SESSION}
"""
_SETTINGS = f"DEBUG = True\nSECRET_KEY = '{AWKWARD}'\nEMAIL_HOST_PASSWORD = '{PASSWORD}'\n"
_JSON = json.dumps({"db": {"user": "shop", "password": PASSWORD}, "stripeKey": STRIPE}) + "\n"
_MAIL, _GITHUB = f"mail:\n  password: {PASSWORD}\n", f"github:\n  token: {TOKEN}\n"
_ARMOUR = "  -----{} RSA PRIVATE KEY-----\n"
_KEY = "".join([_ARMOUR.format("BEGIN"), *(f"  {x}\n" for x in KEY_LINES), _ARMOUR.format("END")])
_SCRIPT = f'import os\n\n\ndef headers():\n    token = "{TOKEN}"\n    return {{"auth": token}}\n'


class Job(NamedTuple):
    path: str
    text: str
    change: Callable[[str], str]  # of the text, with its secrets or with their masks
    edited_lines: slice | None = None  # those that an edit quotes; with none, it is a write
    expected: str | None = None  # where a value's spelling must change
    by_name: str | None = None  # the command that the note advises, should the edit be rejected


def _replace(old, new):
    return lambda text: text.replace(old, new)


def _lines(order):
    return lambda text: "".join(text.splitlines(True)[index] for index in order)


JOBS = {
    "sort": Job(".env", _DOTENV, lambda text: "".join(sorted(text.splitlines(True)))),
    "rename a variable": Job(
        "api/.env", _DOTENV, _replace("STRIPE_SECRET_KEY", "STRIPE_API_KEY"), slice(0, 1)
    ),
    "add a section": Job(
        "worker/.env", _DOTENV, lambda text: f"{text}\n# Mail\nSMTP_PORT=587\n", slice(3, 5)
    ),
    "change a URL's port": Job("web.env", _DOTENV, _replace(":5432", ":6432"), slice(2, 3)),
    "remove a variable": Job(
        "old.env",
        _DOTENV + f"LEGACY_API_KEY={fake('{alnum:28}', 11)}\n",
        _lines(range(5)),
        slice(4, 6),
        by_name="sed -i '/^LEGACY_API_KEY=/d' old.env",
    ),
    "convert quotes": Job(
        "local_settings.py",
        _SETTINGS,
        _replace("'", '"'),
        expected=_SETTINGS.replace('"', '\\"').replace("'", '"'),
    ),
    "save settings whole": Job(
        "settings.json",
        _JSON,
        lambda text: json.dumps(json.loads(text) | {"debug": False}, indent=2) + "\n",
    ),
    "reorder blocks": Job("secrets.yml", _MAIL + _GITHUB, _lines([2, 3, 0, 1]), slice(0, 4)),
    "nest a private key": Job(
        "deploy.yml",
        f"signing_key: |\n{_KEY}",
        lambda text: "deploy:\n" + "".join(f"  {line}" for line in text.splitlines(True)),
    ),
    "hoist a constant": Job(
        "client.py",
        _SCRIPT,
        lambda text: re.sub(
            r"(?s)\n\ndef (.*)    token = (.*?)\n(.*): token",
            r"\nTOKEN = \2\n\n\ndef \1\3: TOKEN",
            text,
        ),
        slice(0, 6),
    ),
}
SECRETS.append(JOBS["remove a variable"].text.rpartition("=")[2].strip())


def as_seen(text, output):
    """`text` with the masks that stand in the host's `output` of it, in their order."""
    masks = iter(MASK.findall(output))
    seen = re.sub("|".join(map(re.escape, SECRETS)), lambda _: next(masks), text)
    assert next(masks, None) is None
    return seen


def look(host, path):
    is_refused = getattr(host, "guards_dotenv", False) and path.endswith(IGNORED)
    return host.shell(f"cat {path}") if is_refused else host.read(path)


def save(host, path, text):
    if _is_guarded(host, path):
        return host.shell(f"cat > {path} <<'END'\n{text}END")
    return host.write(path, text)


def _is_guarded(host, path):
    return getattr(host, "guards_dotenv", False) and path.rpartition("/")[2] == ".env"


def do_jobs(host, jobs=JOBS, **options):
    """One session. Returns it, and each file as it was when the model got the job's last result."""
    host.box.git("init", "-q")
    host.box.write(".gitignore", "".join(f"*{end}\n" for end in IGNORED))
    steps, on_disk = {}, {}
    for name, job in jobs.items():
        host.box.write(job.path, job.text)
        steps |= _steps(host, name, job, on_disk)
    return host.run(steps, **options), on_disk


def _steps(host, name, job, on_disk):
    def texts(results):
        seen = as_seen(job.text, results[f"{name}: look"])
        return seen, job.change(seen)

    def change(results):
        seen, wanted = texts(results)
        if not job.edited_lines or _is_guarded(host, job.path):
            return save(host, job.path, wanted)
        lines = seen.splitlines(True)
        above, below = "".join(lines[: job.edited_lines.start]), lines[job.edited_lines.stop :]
        new = wanted.removeprefix(above).removesuffix("".join(below))
        return host.edit(job.path, "".join(lines[job.edited_lines]), new)

    def follow_the_note(results):
        return host.shell(job.by_name) if job.by_name else save(host, job.path, texts(results)[1])

    def check(results):
        on_disk[name] = (host.box.project / job.path).read_bytes().decode()
        return host.shell("true")

    steps = {f"{name}: look": look(host, job.path), f"{name}: change": change}
    if job.edited_lines and getattr(host, "checks_edits_first", False):
        steps[f"{name}: once more"] = follow_the_note
    return steps | {f"{name}: check": check}

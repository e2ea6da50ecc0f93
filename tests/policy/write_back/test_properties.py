"""Random values, syntaxes and kill points. Each syntax's own parser says what the values are."""

import ast
import errno
import json
import os
import random
import re
import shlex
import string
import tomllib
from pathlib import Path

import pytest
import yaml

from tests.policy.write_back.host import Host, saved_copies

CASES = int(os.environ.get("SECRETGATE_TEST_CASES", "30"))  # for each syntax
NAMES = ["db_password", "api_secret", "smtp_password", "signing_secret", "admin_token"]
SIGNS = "!#$%&()*+,-./:;<=>?@^_|~'\"\\"
MASK = re.compile(r"\[REDACTED:[\w.-]+:[0-9a-f]{8}\]")
# The system calls by which we change the disk: a kill can come before any of them.
CHANGES = ["mkdir", "open", "fsync", "chmod", "replace", "utime", "unlink", "rmdir"]


def _single(value):
    return None if "'" in value else f"'{value}'"


def _python(text):
    return {node.targets[0].id: node.value.value for node in ast.parse(text).body}


def _shell(text):
    words = shlex.split(re.sub(r'(?m)=".*', lambda m: m[0].replace("\\$", "$"), text))
    return dict(word.split("=", 1) for word in words)


def _shell_double(value):
    return '"' + re.sub(r'[\\"$]', r"\\\g<0>", value) + '"'


def _json(text):
    return json.loads("{" + text.rstrip(",\n") + "}")


def _dotenv(text):
    lines = (line.partition("=") for line in text.splitlines())
    return {name: value[1:-1] if value[0] in "'\"" else value for name, _, value in lines}


def _dotenv_quote(quote, unsafe):
    return lambda value: None if set(value) & set(unsafe) else quote + value + quote


# File, line, ways to quote, parser.
SYNTAXES = {
    "python": ("local_settings.py", "{} = {}", [repr, json.dumps], _python),
    "json": ("config.json", '"{}": {},', [json.dumps], _json),
    "toml": ("config.toml", "{} = {}", [json.dumps, _single], tomllib.loads),
    "yaml": (
        "secrets.yml",
        "{}: {}",
        [json.dumps, lambda value: "'" + value.replace("'", "''") + "'"],
        yaml.safe_load,
    ),
    "shell": ("secrets.sh", "{}={}", [_shell_double, _single], _shell),
    "dotenv": (
        ".env",
        "{}={}",
        [_dotenv_quote("'", "'\\"), _dotenv_quote('"', '"\\$'), _dotenv_quote("", SIGNS)],
        _dotenv,
    ),
}


class Killed(BaseException):
    pass


class Disk:
    """Counts our changes to the disk. From the chosen one on, each fails."""

    def __init__(self, monkeypatch):
        self.left, self.error = None, None
        for name in CHANGES:
            monkeypatch.setattr(os, name, self._counted(getattr(os, name)))

    def _counted(self, function):
        def call(*args, **options):
            is_read = function.__name__ == "open" and not args[1] & (os.O_WRONLY | os.O_RDWR)
            if self.left is not None and not is_read:
                self.left -= 1
                if self.left < 0:
                    raise self.error
            return function(*args, **options)

        return call

    def run(self, step, left, error):
        """Whether the step came to its end."""
        self.left, self.error = left, error
        try:
            return True, step()
        except (Killed, OSError):
            return False, None
        finally:
            self.left = None


def _value(rng):
    letters = rng.choices(string.ascii_letters + string.digits, k=rng.randint(20, 36))
    for _ in range(rng.choice([0, 0, 1, 2])):
        letters.insert(rng.randint(6, 14), rng.choice(SIGNS))
    return "".join(letters)


def _file(rng, line, quotings):
    values, lines = {}, []
    for name in rng.sample(NAMES, rng.randint(1, 4)):
        while (quoted := rng.choice(quotings)(value := _value(rng))) is None:
            pass
        values[name] = value
        lines.append(line.format(name, quoted))
    return values, "\n".join(lines) + "\n"


def _reworked(rng, seen, line, quotings):
    """Renamed, requoted and reordered, by an agent that sees only masks."""
    lines = []
    for old in seen.splitlines():
        name = re.search(r"\w+", old)[0]
        if mask := re.search(rf"[=:] ?(['\"]?)({MASK.pattern})\1,?$", old):
            old = line.format(name, rng.choice(quotings)("MASK").replace("MASK", mask[2]))
        lines.append(old.replace(name, f"new_{name}", 1))
    return "\n".join(rng.sample(lines, len(lines))) + "\n"


def _play(rng, disk, host, path, masked):
    """One write, with one mishap. Returns what the file must hold in the end."""
    mishap = rng.choice(["none", "before", "declined", "cut", "host", "after", "formatter"])
    error = rng.choice([Killed(), OSError(errno.ENOSPC, "No space left on device")])
    left = rng.randrange(6) if mishap == "before" else None
    answered, refusal = disk.run(lambda: host.ask_write(path.name, masked), left, error)
    if refusal:
        return "refused"
    if not answered or mishap == "declined":  # a hook that dies blocks the call
        return "old"
    data = masked.encode()
    if mishap == "cut":
        path.write_bytes(data[: rng.randrange(data.rindex(b"]"))])
        return "old"
    path.write_bytes(data)
    if mishap != "host":
        for _ in range(2 if mishap == "after" else 1):
            disk.run(host.event, rng.randrange(12) if mishap == "after" else None, error)
    if mishap == "formatter":
        path.write_bytes(data + b"\n")
    return "new"


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_no_value_is_lost_or_changed(box, monkeypatch, syntax):
    name, line, quotings, parse = SYNTAXES[syntax]
    disk, endings = Disk(monkeypatch), []
    for seed in range(CASES):
        rng = random.Random(f"{syntax} {seed}")
        values, text = _file(rng, line, quotings)
        path, host = box.write(name, text), Host()
        masked = _reworked(rng, host.read(name), line, quotings)
        if not MASK.search(masked):
            continue
        endings.append(ending := _play(rng, disk, host, path, masked))
        if ending == "refused":  # only where some quotes cannot hold some value
            assert syntax not in ("python", "json") and not "".join(values.values()).isalnum(), seed
        Host("a later session").event("SessionStart")
        if ending == "new":
            assert parse(path.read_text().rstrip()) == {f"new_{n}": v for n, v in values.items()}
        else:
            assert path.read_text() == text
        host.end_turn()
        assert not saved_copies() and list(Path().iterdir()) == [Path(name)], seed
    assert {"old", "new"} <= set(endings)

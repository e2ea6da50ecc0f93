"""Turns a detect-secrets baseline into entries of ours. It is read as data: nothing in it runs.

For GitHub and GitLab tokens, private keys and a few more, detect-secrets hashes only a prefix,
so that its entry excuses every later token too. Such an entry is bound here to the one value
that stood on its line, in the commit that last changed their baseline if there is one.
"""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from secretgate.engine.finding import Finding
from secretgate.policy.excuses import fingerprint, key_header, parse_saved_json
from secretgate.scan import git
from secretgate.scan.baseline import Entry, new_entry
from secretgate.scan.bridge import RULE_PREFIX, Bridge
from secretgate.scan.inspector import Inspector
from secretgate.scan.windows import as_utf8
from secretgate.system import SecretgateError, files, paths, printable

ADOPTED = "adopted"
CONFIRMED = "audited as real secrets, which scans will go on reporting"
UNMATCHED = "left out: the value is gone, or needs no excuse here"
_LINE_REACH = 2000


@dataclass(frozen=True)
class _Theirs:
    hash: str
    line: int | None
    is_secret: bool | None


@dataclass(frozen=True)
class _Candidate:
    """A finding, with the hashes that they would give all of its value, or just a part."""

    entry: Entry
    line: int
    whole: set[str]
    partial: set[str]


class Adoption:
    def __init__(self, file: str, inspector: Inspector) -> None:
        self.entries: dict[str, Entry] = {}
        self.tally: Counter[str] = Counter()
        self.notes: list[str] = []
        self._file = paths.absolute(file)
        self._inspector = inspector
        self._bridge = Bridge(builtin=True)
        try:
            recorded = self._read()
        except ValueError as error:
            raise SecretgateError(printable(f"{file}: {error}")) from None
        self._commit = self._last_commit()
        for name, theirs in recorded.items():
            self._adopt(self._locate(name), theirs)

    def _read(self) -> dict[str, list[_Theirs]]:
        text = files.read_text(self._file)
        if text is None:
            raise ValueError("no such file")
        table = parse_saved_json(text)
        try:
            filters = [str(x["path"]) for x in table.get("filters_used", [])]
            has_own_plugins = any("path" in x for x in table.get("plugins_used", []))
            recorded = {
                name: [
                    _Theirs(x["hashed_secret"].lower(), x.get("line_number"), x.get("is_secret"))
                    for x in entries
                ]
                for name, entries in table["results"].items()
            }
        except (AttributeError, KeyError, TypeError):
            shape = '"results" must map each file to entries with a "hashed_secret"'
            raise ValueError(f"not a detect-secrets baseline: {shape}") from None
        if any(path.endswith("should_exclude_file") for path in filters):
            self.notes.append("It excludes some files: list them in ignore_paths to go on so.")
        if has_own_plugins:
            self.notes.append("It names plugins of your own: pass each with --plugin FILE.")
        return recorded

    def _last_commit(self) -> str | None:
        """The commit that last changed their baseline, unless it has been changed since."""
        folder, name = paths.parent(self._file), paths.name(self._file)
        try:
            commit = git.output(folder, "rev-list", "-1", "HEAD", "--", name).decode().strip()
            saved = git.output(folder, "cat-file", "blob", f"{commit}:./{name}") if commit else b""
        except SecretgateError:
            return None
        return commit if saved.split() == (files.read_bytes(self._file) or b"").split() else None

    def _locate(self, name: str) -> str:
        """Their paths start where they ran: as a rule beside the baseline, or at the root."""
        folders = paths.parent(self._file), self._inspector.places.root
        options = [paths.absolute(name.replace("\\", "/"), folder) for folder in folders]
        return next(filter(files.is_file, options), options[0])

    def _adopt(self, location: str, recorded: list[_Theirs]) -> None:
        path = paths.slashed(os.path.relpath(location, self._inspector.places.root))
        data = files.read_bytes(location) or b""
        today = list(self._candidates(path, data))
        past = self._as_recorded(location, data)
        then = today if past == data else list(self._candidates(path, past))
        # Two plugins may record one value. A verdict that it is real comes last, and so prevails.
        for theirs in sorted(recorded, key=lambda x: (bool(x.is_secret), x.is_secret is False)):
            exact = [x.entry for x in today if theirs.hash in x.whole]
            entries = exact or _bound(theirs, [x for x in then if theirs.hash in x.partial])
            self.tally[CONFIRMED if theirs.is_secret else ADOPTED if entries else UNMATCHED] += 1
            verdict = {"audit": "false alarm"} if theirs.is_secret is False else {}
            for entry in entries:
                self.entries[entry["fingerprint"]] = entry | verdict
                if theirs.is_secret:
                    del self.entries[entry["fingerprint"]]

    def _as_recorded(self, location: str, today: bytes) -> bytes:
        if not self._commit or not today:
            return today
        blob = f"{self._commit}:./{paths.name(location)}"
        try:
            return git.output(paths.parent(location), "cat-file", "blob", blob)
        except SecretgateError:
            return today

    def _candidates(self, path: str, data: bytes) -> Iterator[_Candidate]:
        data, rest = as_utf8(iter([data]))
        data += b"".join(rest)
        text = data.decode("utf-8", "surrogateescape")
        findings = self._bridge.extend(self._inspector.find(data, path)[1], text, path)
        line, position = 1, 0
        for finding in findings:
            start = max(position, key_header(text, finding))
            line, position = line + text.count("\n", position, start), start
            value = finding.value(text)
            needs = ["--detect-secrets"] if finding.rule.startswith(RULE_PREFIX) else []
            entry = new_entry(path, finding.rule, fingerprint(path, value), needs)
            yielded = self._yielded(text, start, finding, path)
            whole = {_hash(x) for x in [value, *yielded] if value in x}
            covered = text[start : finding.end]
            yield _Candidate(entry, line, whole, {_hash(x) for x in yielded if x in covered})

    def _yielded(self, text: str, start: int, finding: Finding, path: str) -> list[str]:
        before = text[max(0, start - _LINE_REACH) : start].rpartition("\n")[2]
        after = text[start : finding.end + _LINE_REACH].partition("\n")[0].rstrip("\r")
        return [value for _, _, value in self._bridge.values(before + after, path)]


def _bound(theirs: _Theirs, candidates: list[_Candidate]) -> list[Entry]:
    """The one value that a partial hash stood for. They record the first line that has it."""
    is_alone = len({x.entry["fingerprint"] for x in candidates}) == 1
    return [x.entry for x in candidates if is_alone or x.line == theirs.line][:1]


def _hash(value: str) -> str:
    return hashlib.sha1(files.encode(value), usedforsecurity=False).hexdigest()

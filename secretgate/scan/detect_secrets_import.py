"""Turns a detect-secrets baseline into entries of ours. It is read as data: nothing in it runs.

For GitHub and GitLab tokens, private keys and a few more, detect-secrets hashes only a prefix,
so that its entry accepts every later token too. Such an entry is bound here to the one value
that stood on its line, in the commit that last changed their baseline if there is one.
"""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from secretgate.engine.finding import Finding
from secretgate.policy.baseline import fingerprint
from secretgate.policy.baseline_file import parse_saved_json
from secretgate.policy.pragmas import key_header
from secretgate.scan.baseline_writer import Entry, new_entry
from secretgate.scan.detect_secrets_plugins import RULE_PREFIX, DetectSecretsPlugins
from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.scan_results import ScanResults
from secretgate.system import SecretgateError, files, paths, printable
from secretgate.system.encodings import as_utf8
from secretgate.system.git import Git

ADOPTED = "adopted"
CONFIRMED = "audited as real secrets, which scans will go on reporting"
UNMATCHED = "left out: the value is gone, or needs no entry here"
UNPROVEN = "left out: this shallow or partial clone lacks their past; import in a full clone"
_LINE_REACH = 2000


@dataclass(frozen=True)
class _RecordedSecret:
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


class DetectSecretsImport:
    def __init__(self, file: str, scanner: FileScanner, problems: ScanResults) -> None:
        self.entries: dict[str, Entry] = {}
        self.real: set[str] = set()  # the fingerprints that no entry may accept
        self.tally: Counter[str] = Counter()
        self.notes: list[str] = []
        self._file = paths.absolute(file)
        self._scanner = scanner
        self._problems = problems
        self._plugins = DetectSecretsPlugins(builtin=True)
        try:
            recorded = self._read()
        except ValueError as error:
            raise SecretgateError(printable(f"{file}: {error}")) from None
        self._commit = self._last_commit()
        self._is_cut_off = bool(self._commit) and self._is_edge_of_clone()
        for name, theirs in recorded.items():
            self._adopt(self._locate(name), theirs)
        problems.failures += [(self._file, fault) for fault in self._plugins.faults]

    def _read(self) -> dict[str, list[_RecordedSecret]]:
        text = files.read_text(self._file)
        if text is None:
            raise ValueError("no such file")
        table = parse_saved_json(text)
        try:
            filters = [str(x["path"]) for x in table.get("filters_used", [])]
            has_own_plugins = any("path" in x for x in table.get("plugins_used", []))
            recorded = {
                name: [
                    _RecordedSecret(
                        x["hashed_secret"].lower(), x.get("line_number"), x.get("is_secret")
                    )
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
            commit = Git(folder).output("rev-list", "-1", "HEAD", "--", name).decode().strip()
            saved = Git(folder).output("cat-file", "blob", f"{commit}:./{name}") if commit else b""
        except SecretgateError:
            return None
        return commit if saved.split() == (files.read_bytes(self._file) or b"").split() else None

    def _is_edge_of_clone(self) -> bool:
        """The oldest commit of a shallow clone seems to have changed every file."""
        folder = paths.parent(self._file)
        return Git(folder).is_shallow() and not Git(folder).output("rev-parse", f"{self._commit}^@")

    def _locate(self, name: str) -> str:
        """Their paths start where they ran: as a rule beside the baseline, or at the root."""
        folders = paths.parent(self._file), self._scanner.locations.root
        options = [paths.absolute(name.replace("\\", "/"), folder) for folder in folders]
        return next(filter(files.is_file, options), options[0])

    def _adopt(self, location: str, recorded: list[_RecordedSecret]) -> None:
        path = paths.slashed(os.path.relpath(location, self._scanner.locations.root))
        data = files.read_bytes(location) or b""
        today = list(self._candidates(path, data))
        past = self._as_recorded(location, data)
        then = today if past is None or past == data else list(self._candidates(path, past))
        # Two plugins may record one value. The one with a verdict comes last, and so prevails.
        for theirs in sorted(recorded, key=lambda x: x.is_secret is False):
            exact = [x.entry for x in today if theirs.hash in x.whole]
            entries = exact or _bound(theirs, [x for x in then if theirs.hash in x.partial])
            if theirs.is_secret:
                self.tally[CONFIRMED] += 1
                self.real.update(entry["fingerprint"] for entry in entries)
            elif past is None and not exact and any(theirs.hash in x.partial for x in today):
                self.tally[UNPROVEN] += 1
            else:
                self.tally[ADOPTED if entries else UNMATCHED] += 1
                verdict = {"audit": "false alarm"} if theirs.is_secret is False else {}
                self.entries |= {entry["fingerprint"]: entry | verdict for entry in entries}

    def _as_recorded(self, location: str, today: bytes) -> bytes | None:
        """The file as it was when they recorded it; None if this clone lacks that."""
        if not self._commit or not today:
            return today
        if self._is_cut_off:
            return None
        folder, blob = paths.parent(location), b""
        try:
            blob = Git(folder).output("rev-parse", f"{self._commit}:./{paths.name(location)}")
            return Git(folder).output("cat-file", "blob", blob.decode().strip())
        except SecretgateError:
            return None if blob else today

    def _candidates(self, path: str, data: bytes) -> Iterator[_Candidate]:
        data = b"".join(as_utf8(iter([data])))
        text = data.decode("utf-8", "surrogateescape")
        ours = self._scanner.find(data, path, self._problems)[1]
        findings = self._plugins.extend(ours, text, path)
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
        line = before + after
        return [value for _, _, value in self._plugins.values(line, path, [line], 1)]


def _bound(theirs: _RecordedSecret, candidates: list[_Candidate]) -> list[Entry]:
    """The one value that a partial hash stood for. They record the first line that has it."""
    is_alone = len({x.entry["fingerprint"] for x in candidates}) == 1
    return [x.entry for x in candidates if is_alone or x.line == theirs.line][:1]


def _hash(value: str) -> str:
    return hashlib.sha1(files.encode(value), usedforsecurity=False).hexdigest()

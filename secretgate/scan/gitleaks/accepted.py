"""Finds the values that gitleaks' allowlists and ignore file excuse, as entries of our baseline.

A line of the ignore file excuses whatever lands on a line. An entry is bound to the value there.
"""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from secretgate.engine.finding import DENIED, PRIVATE_KEY
from secretgate.policy.baseline import fingerprint
from secretgate.policy.pragmas import key_header
from secretgate.rules.rule import FORMATS
from secretgate.scan.baseline_writer import HISTORY, Entry, new_entry
from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.gitleaks.config import GENERIC_RULE, Allowlist
from secretgate.scan.scan_results import ScanResults
from secretgate.system import SecretgateError, files, paths, printable
from secretgate.system.encodings import as_utf8
from secretgate.system.git import Git, GitError
from secretgate.system.git_objects import ObjectReader
from secretgate.system.locations import work_tree

_IGNORE_LINE = re.compile(r"(?:([0-9a-fA-F]{40,64}):)?(.+):([^:]+):(\d{1,9})")
_NAME_BEFORE = re.compile(r"""[\w.-]*["']?[ \t]*[:=>]*[ \t]*["'`]?\Z""")
_REACH, _NAME_REACH = 4096, 80
_NAMED_VALUE_RULES = (
    *(GENERIC_RULE, "curl-auth-header", "curl-auth-user", "kubernetes-secret-yaml"),
    *("hashicorp-tf-password", "nuget-config-password"),
)
# The first word of a rule's id names the vendor. These are the ones that gitleaks spells otherwise.
_VENDORS = {
    "gcp": "google",
    "hashicorp": "terraform",
    "sendinblue": "brevo",
    "flyio": "fly",
    "facebook": "meta",
    "microsoft": "teams",
    "twitter": "x",
    "frameio": "frame",
}


@dataclass(frozen=True)
class _Spotted:
    """A finding, with the texts that an allowlist may read. It is never shown or stored."""

    rule: str
    fingerprint: str
    line: int
    is_named_value: bool  # known by its name or place, not by its format
    texts: dict[str, str]


class Accepted:
    """Gathers `entries`. `imported` maps the ids of gitleaks' custom rules to ours."""

    def __init__(
        self, scanner: FileScanner, imported: dict[str, str], problems: ScanResults
    ) -> None:
        self.entries: dict[str, Entry] = {}
        self._scanner, self._imported, self._problems = scanner, imported, problems
        self._root = scanner.locations.root
        self._reader = ObjectReader(Git(work_tree(self._root) or self._root))
        self._formats = {rule.id for rule in scanner.config.rules() if rule.matcher in FORMATS}

    def by_allowlists(self, allowlists: list[Allowlist], results: ScanResults) -> None:
        """Take those of a scan's findings that one of the allowlists excuses."""
        versions: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        for leak in results.reported():
            blob, commit = (leak.blob, leak.commit.id) if leak.commit else ("", "")
            versions[leak.path, blob, commit].add(leak.fingerprint)
        with self._reader:
            for (path, blob, commit), reported in versions.items():
                data = self._reader.read(blob) if blob else self._on_disk(path)
                for found in self._findings(path, data):
                    if found.fingerprint in reported and any(
                        (not x.rules or any(self._is_same_kind(id, found) for id in x.rules))
                        and x.allows(path, commit, found.texts)
                        for x in allowlists
                    ):
                        self._add(path, found, in_history=bool(commit))

    def by_ignore_file(self, file: str) -> tuple[int, dict[str, list[int]]]:
        """The number of its entries, and the numbers of the lines left out for each reason."""
        text = files.read_text(file)
        if text is None:
            raise SecretgateError(f"{printable(file)}: no such file")
        total, left_out = 0, defaultdict[str, list[int]](list)
        versions: dict[tuple[str, str], list[tuple[int, str, int]]] = defaultdict(list)
        for number, line in enumerate(map(str.strip, text.splitlines()), 1):
            if not line or line.startswith("#"):
                continue
            total += 1
            if entry := _IGNORE_LINE.fullmatch(line):
                location = paths.lexical(entry[2].replace("\\", "/"), self._root)
                version = entry[1] or "", paths.relative(location, self._root)
                versions[version].append((number, entry[3], int(entry[4])))
            else:
                left_out["not of the form [COMMIT:]PATH:RULE:LINE"].append(number)
        with self._reader:
            for (commit, path), wanted in versions.items():
                for number, reason in self._by_lines(commit, path, wanted):
                    left_out[reason].append(number)
        return total, left_out

    def _by_lines(
        self, commit: str, path: str, wanted: list[tuple[int, str, int]]
    ) -> Iterator[tuple[int, str]]:
        try:
            name = paths.relative(f"{self._root}/{path}", work_tree(self._root) or self._root)
            data = self._reader.read(f"{commit}:{name}") if commit else self._on_disk(path)
        except GitError:
            yield from ((n, "this clone lacks that commit or file") for n, _, _ in wanted)
            return
        on_line = defaultdict(list)
        for found in self._findings(path, data):
            on_line[found.line].append(found)
        for number, rule, line in wanted:
            # Many of their vendors' rules go by a name, as our rules for named values do.
            meant = [x for x in on_line[line] if x.is_named_value or self._is_same_kind(rule, x)]
            for found in meant:
                self._add(path, found, in_history=bool(commit))
            if not on_line[line]:
                yield number, "nothing there needs an excuse"
            elif not meant:
                yield number, "another kind of secret stands there, which scans will report"

    def _is_same_kind(self, theirs: str, found: _Spotted) -> bool:
        """Whether gitleaks' rule `theirs` is for the kind of secret that we found."""
        if found.rule == self._imported.get(theirs, theirs):
            return True
        if theirs in _NAMED_VALUE_RULES:
            return found.is_named_value
        vendor = theirs.partition("-")[0]
        is_our_format = not found.is_named_value and found.rule not in self._imported.values()
        return is_our_format and _VENDORS.get(vendor, vendor) == found.rule.partition("-")[0]

    def _on_disk(self, path: str) -> bytes:
        location = paths.lexical(path, self._root)
        return (paths.within(location, self._root) and files.read_bytes(location)) or b""

    def _add(self, path: str, found: _Spotted, in_history: bool) -> None:
        entry = new_entry(path, found.rule, found.fingerprint, [HISTORY] * in_history)
        if in_history or found.fingerprint not in self.entries:
            self.entries[found.fingerprint] = entry

    def _findings(self, path: str, data: bytes) -> Iterator[_Spotted]:
        text, findings = self._scanner.find(b"".join(as_utf8(iter([data]))), path, self._problems)
        starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
        for finding in findings:
            if finding.kind == DENIED:
                continue
            start, value = key_header(text, finding), finding.value(text)
            line = bisect(starts, start)
            before = text[max(starts[line - 1], start - _REACH) : start]
            high = min(starts[bisect(starts, finding.end - 1)] - 1, finding.end + _REACH)
            name = _NAME_BEFORE.search(before[-_NAME_REACH:])
            texts = {
                "secret": value,
                "match": (name[0] if name else "") + text[start : min(finding.end + 1, high)],
                "line": (before + text[start:high]).rstrip("\r"),
            }
            is_named = finding.rule not in self._formats and finding.kind != PRIVATE_KEY
            yield _Spotted(finding.rule, fingerprint(path, value), line, is_named, texts)

"""Looks at one file's content: finds its secrets, places them, and sees which are suppressed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain, islice

from secretgate.engine.detector import Detector
from secretgate.engine.finding import DENIED, Finding
from secretgate.engine.masks import apply_masks
from secretgate.engine.overlaps import settle
from secretgate.inventory import Inventory
from secretgate.inventory.elsewhere import known_elsewhere
from secretgate.policy.allows import Allows
from secretgate.policy.baseline import Baseline, fingerprint
from secretgate.policy.confidence import REPORT
from secretgate.policy.pragmas import Pragmas, pragma_lines
from secretgate.policy.tags import Tags
from secretgate.rules.config import Config, config_texts
from secretgate.rules.rule import HIGH, LOW, RANK
from secretgate.scan import scan_results as reasons
from secretgate.scan.byte_detector import ByteDetector
from secretgate.scan.changes import Version
from secretgate.scan.chunks import Chunk, chunks
from secretgate.scan.containers import SEPARATOR
from secretgate.scan.detect_secrets_plugins import DetectSecretsPlugins
from secretgate.scan.excerpts import Excerpts, mask_repeats, value_hashes_of
from secretgate.scan.scan_results import Leak, ScanResults
from secretgate.scan.trusted_ref import TrustedRef
from secretgate.system import paths
from secretgate.system.encodings import as_utf8, is_binary
from secretgate.system.locations import BASELINE, PROJECT_CONFIG, Locations
from secretgate.system.text import Content, in_pieces, is_plain

STDIN = "-"
DETECT_SECRETS_BASELINE = ".secrets.baseline"
_PIECES_COMPARED = 8  # a lock file has thousands of versions, which differ in a few lines
_HASH_FIELDS = ('"fingerprint": "', '"hashed_secret": "')


class FileScanner:
    """`texts` stand in for the config files on disk, and `ref` for all of the project's policy."""

    def __init__(
        self,
        locations: Locations,
        *,
        confidence: str = LOW,
        entropy: bool = False,
        detect_secrets: bool = False,
        plugins: Sequence[str] = (),
        excerpts: bool = False,
        texts: dict[str, str] | None = None,
        ref: TrustedRef | None = None,
    ) -> None:
        self.locations = locations
        self.config_texts = ref.config_texts() if ref else texts or config_texts(locations)
        self.config = config = Config.of(locations, self.config_texts)
        config.deny_words = _with_windows_1252(config.deny_words)
        self.baseline = Baseline(locations, ref.text(locations.baseline) if ref else None)
        self._ref = ref
        self._inventory = Inventory(locations, config)
        self._entropy = entropy
        self._least = RANK[confidence]
        self._excerpts = excerpts
        self._tags = Tags(locations)
        self._allows = Allows(locations)
        self._every_rule = Detector(config) if excerpts and config.disabled_rules else None
        self._plugins = None
        if detect_secrets or plugins:
            plugins = [ref.plugin(file) for file in plugins] if ref else plugins
            self._plugins = DetectSecretsPlugins(detect_secrets, plugins, config.disabled_rules)

    @cached_property
    def detector(self) -> ByteDetector:
        """Searches for the user's own secrets first, which takes a while in a large project."""
        self._inventory.discover()
        engine = Detector(
            self.config,
            known=known_elsewhere(self._inventory, self.locations.root),
            disabled=self.config.disabled_rules,
            deny_words=True,
            entropy=self._entropy,
        )
        return ByteDetector(engine)

    def scan(
        self,
        path: str,
        content: Content,
        results: ScanResults,
        named: bool,
        version: Version | None = None,
    ) -> None:
        """Add one file to `results`. A file that was `named` is scanned even if it is binary.

        What the file shares with the base of its `version` may go unreported.
        """
        if isinstance(content, bytes) and is_plain(content):
            self._scan_whole(path, content, results, version)
            return
        pieces = in_pieces(content)
        head = next(pieces, b"")
        if not named and is_binary(head):
            results.skipped.append((path, reasons.BINARY))
            return
        rest = as_utf8(chain([head], pieces))
        most = _PIECES_COMPARED if version else 1
        first = list(islice(rest, most + 1))
        if len(first) <= most:
            self._scan_whole(path, b"".join(first), results, version)
            return
        results.files += 1
        for chunk in chunks(first[0], chain(first[1:], rest)):
            results.bytes += chunk.stop - chunk.start
            text, findings = self.find(chunk.data, path, results)
            if findings:
                self._record(path, chunk, text, findings, results)

    def _scan_whole(
        self, path: str, data: bytes, results: ScanResults, version: Version | None
    ) -> None:
        results.files += 1
        results.bytes += len(data)
        if version and self._adds_nothing(version, data, results):
            version.data = data
            return
        text, findings = self.find(data, path, results)
        if findings:
            self._record(path, Chunk(data, 0, len(data), 1, 1), text, findings, results)
        if version:
            version.data, version.structures = data, self.detector.last_structures
            version.has_findings = bool(findings)
            is_plainly_reported = findings and not pragma_lines(text)
            version.values = _values(text, findings) if is_plainly_reported else set()

    def _adds_nothing(self, version: Version, data: bytes, results: ScanResults) -> bool:
        """Whether the changes show that `data` holds no value that its base did not."""
        if not (changed := version.changed_text(data)):
            return changed is not None
        text, findings = self.find(changed, version.path, results)
        if self.detector.last_structures:
            return False
        are_known = _values(text, findings) <= version.values
        return not findings or (are_known and not pragma_lines(text))

    def mask_report(self, results: ScanResults) -> None:
        """Mask what no single file's scan can: names, and values that were found elsewhere."""
        if self._excerpts and results.reported():
            mask_repeats(results, self._tags.tag)
            self._mask_known(results)
        commits = {leak.commit for leak in results.leaks if leak.commit}
        names = {path for path, _ in results.skipped + results.failures}
        names.update([x.path for x in results.leaks], [x.author for x in commits], results.notes)
        # One search of them all, a line each, since hardly any holds a secret.
        engine, shown = Detector(self.config, known=self._inventory.known()), {}
        if any(finding.confidence == HIGH for finding in engine.scan("\n".join(names))):
            for name in names:
                found = [finding for finding in engine.scan(name) if finding.confidence == HIGH]
                shown[name] = apply_masks(name, found, self._tags.tag)
        for leak in results.leaks:
            leak.path = shown.get(leak.path, leak.path)
        for commit in commits:
            commit.author = shown.get(commit.author, commit.author)
        results.notes = [shown.get(note, note) for note in results.notes]
        for rows in (results.skipped, results.failures):
            rows[:] = [(shown.get(path, path), reason) for path, reason in rows]

    def _mask_known(self, results: ScanResults) -> None:
        """The user's own secrets, and pieces of them, even where they are no finding."""
        known, leaks = self._inventory.known(), results.reported()
        if known.find("\n".join([leak.excerpt for leak in leaks])):
            for leak in leaks:
                found = settle(known.find(leak.excerpt))
                leak.excerpt = apply_masks(leak.excerpt, found, self._tags.tag)

    def find(self, data: bytes, path: str, results: ScanResults) -> tuple[str, list[Finding]]:
        text, findings = self.detector.scan(
            data, None if path == STDIN else path.replace(SEPARATOR, "/")
        )
        if self._plugins:
            text = data.decode("utf-8", "surrogateescape")
            findings = self._plugins.extend(findings, text, path)
            results.failures += [(path, fault) for fault in self._plugins.faults]
            self._plugins.faults.clear()
        return text, findings

    def _pragma_test(self, path: str, data: bytes, results: ScanResults) -> Callable[[str], bool]:
        if self._ref is None:
            return lambda value: True
        return self._ref.pragma_test(path, data, lambda old: self.find(old, path, results))

    def _record(
        self, path: str, chunk: Chunk, text: str, findings: list[Finding], results: ScanResults
    ) -> None:
        owned, pragmas = chunk.owned(text), Pragmas(text)
        cursor = _LineCounter(text, chunk.line, chunk.column)
        shown = []
        pragma_counts = self._pragma_test(path, chunk.data, results)
        for finding in findings:
            if finding.start not in owned or _is_our_own(path, text, finding):
                continue
            value = finding.value(text)
            start, end = cursor.advance(finding.start), cursor.advance(finding.end)
            leak = Leak(
                path, start, end, finding.rule, finding.confidence, fingerprint(path, value)
            )
            leak.kind, leak.value_id = finding.kind, fingerprint("", value)
            leak.tag = self._tags.tag(value) if self._excerpts else ""
            results.leaks.append(leak)
            leak.has_pragma = pragmas.excuse(finding)
            if leak.has_pragma and pragma_counts(value):
                leak.suppressed_by = reasons.PRAGMA
            elif leak.fingerprint in self.baseline.entries:
                leak.suppressed_by = reasons.BASELINED
            elif self._allows and self._allows.permits(REPORT, self._tags.tag(value)):
                leak.suppressed_by = reasons.ALLOWED
            elif RANK[finding.confidence] < self._least:
                leak.suppressed_by = reasons.BELOW_CONFIDENCE
            else:
                shown.append((leak, finding))
        if self._excerpts:
            others = self._every_rule.scan(text, path) if shown and self._every_rule else []
            results.value_hashes |= value_hashes_of(text, findings + others)
            excerpts = Excerpts(text, findings + others, self._tags.tag)
            for leak, finding in shown:
                leak.excerpt = excerpts.around(finding)


def _values(text: str, findings: list[Finding]) -> set[tuple[str, str]]:
    return {(finding.value(text), finding.confidence) for finding in findings}


def _with_windows_1252(words: list[str]) -> list[str]:
    """Files are read as UTF-8, so a word with accents is also sought as Windows-1252 spells it."""
    spellings = [
        form.encode("cp1252").lower().decode("utf-8", "surrogateescape")
        for word in words
        if not word.isascii()
        for form in (word, word.upper(), word.title())
        if form.encode("cp1252", "ignore").decode("cp1252") == form
    ]
    return list(dict.fromkeys(words + spellings))


def _is_our_own(path: str, text: str, finding: Finding) -> bool:
    """A deny word in the config that lists it, or a hash in a baseline."""
    name = paths.name(path.replace(SEPARATOR, "/"))
    if name in (BASELINE, DETECT_SECRETS_BASELINE):
        is_hash = not finding.value(text).lower().strip("0123456789abcdef")
        return is_hash and text.endswith(_HASH_FIELDS, 0, finding.start)
    return name == PROJECT_CONFIG and finding.kind == DENIED


class _LineCounter:
    """Gives the line and column of rising offsets, in one pass over the text."""

    def __init__(self, text: str, line: int, column: int) -> None:
        self._text = text
        self._offset = 0
        self._line = line
        self._line_start = 1 - column

    def advance(self, offset: int) -> tuple[int, int]:
        if newlines := self._text.count("\n", self._offset, offset):
            self._line += newlines
            self._line_start = self._text.rfind("\n", self._offset, offset) + 1
        self._offset = offset
        return self._line, offset - self._line_start + 1

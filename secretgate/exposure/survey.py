"""Searches all that the hosts keep, in two passes.

The first reads every string, for the user's own secrets and for what the rules find. The second
hunts for what the rules found, where it stands cut or with nothing to mark it. That one is quick,
since it parses only the records that hold a part of some value.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from secretgate.engine.detector import Detector
from secretgate.engine.finding import VENDOR
from secretgate.engine.known_value import ENTRY, KEY, PIECES, WHOLE, KnownValue
from secretgate.engine.unpredictable import predictable_prefix
from secretgate.engine.variables import is_distinctive
from secretgate.exposure.exposed import ExposedSecret, gather, whole_values
from secretgate.exposure.finder import Judgement, SecretFinder
from secretgate.exposure.own_secrets import own_secrets
from secretgate.exposure.records import Section, sections
from secretgate.exposure.sightings import Sightings, add_sighting, search_section
from secretgate.exposure.stores import stored_files
from secretgate.hosts.transcript_layout import Role
from secretgate.policy.confidence import REPORT
from secretgate.policy.project import Project
from secretgate.rules.rule import KNOWN_VALUE
from secretgate.scan.progress import Progress
from secretgate.system import describe
from secretgate.system.worker_pool import LARGEST_BATCH, Mark, in_workers

_BATCH_BYTES = 4 << 20


@dataclass(repr=False)
class _Results:
    size: int = 0
    sightings: Sightings = field(default_factory=dict)
    judgements: dict[str, Judgement] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)


class Survey:
    """`problems` has the cause for each file or folder that could not be searched."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.problems: dict[str, str] = {}
        self.files = stored_files(project.locations, self.problems)
        self.own = own_secrets(project, self.files, self.problems) if self.files else {}
        self.weak_values = {text for text, value in self.own.items() if value.hunt == ENTRY}
        self.hunted = [value for value in self.own.values() if value.hunt != ENTRY]
        self._sightings: Sightings = {}
        self._judgements: dict[str, Judgement] = {}

    def search(self, with_repositories: bool = False) -> list[ExposedSecret]:
        """Every secret, the most urgent first. Some are only in logins, and not `is_exposed`."""
        config, work = self.project.config, self._sections()
        finder = SecretFinder(self.hunted, config, self.weak_values)
        # In raw pages, one cell runs into the next, and only a vendor's format can be trusted.
        has_raw = any(section.is_raw for section in work)
        for_raw = SecretFinder(self.hunted, config, only_formats=True) if has_raw else finder
        repositories = [s for s in work if self.files[s.file].role == Role.REPOSITORY]
        work = [s for s in work if self.files[s.file].role != Role.REPOSITORY]
        self._run(work, finder, for_raw, "Searching")
        whole = whole_values(self._sightings, self._judgements, self.own)
        found = [known for value in {*whole.values()} if (known := self._to_hunt(value))]
        if found:
            hunter = SecretFinder(found)
            self._run(work, hunter, hunter, "Looking for repeats")
        self.hunted += found
        if with_repositories and repositories and whole:
            hunter = SecretFinder(value for value in self.hunted if value.text in whole)
            self._run(repositories, hunter, hunter, "Searching checkpoints")
        secrets = gather(self._sightings, self._judgements, self.own, self.files)
        secrets = [secret for secret in secrets if not self._is_allowed(secret)]
        detector = Detector(config)
        for secret in secrets:
            secret.rule = _rule_of(secret.own, detector) if secret.own else secret.rule
        return sorted(
            secrets, key=lambda s: (not s.is_certain, not s.was_sent, s.rule, self.tag(s))
        )

    def tag(self, secret: ExposedSecret) -> str:
        """As in its masks."""
        return self.project.tags.tag(secret.value.replace("\n", "").replace("\r", ""))

    def _is_allowed(self, secret: ExposedSecret) -> bool:
        """A value that the user has told scans to leave out is a false alarm here too."""
        allows = self.project.allows
        return not secret.own and bool(allows) and allows.permits(REPORT, self.tag(secret))

    def _to_hunt(self, value: str) -> KnownValue | None:
        judged = self._judgements.get(value)
        if value in self.own or not judged:
            return None
        if judged.is_private_key:
            return KnownValue(value, hunt=KEY)
        if not (judged.is_vendors or is_distinctive(value)):
            return None
        hunt = PIECES if judged.is_high else WHOLE
        return KnownValue(value, hunt=hunt, prefix=predictable_prefix(value))

    def _sections(self) -> list[Section]:
        found = []
        for number, file in enumerate(self.files):
            try:
                found += sections(number, file)
            except Exception as error:
                self.problems[file.path] = cause_of(error)
        return found

    def _run(
        self, work: list[Section], finder: SecretFinder, for_raw: SecretFinder, label: str
    ) -> None:
        size = sum(section.size for section in work)
        for each in finder, for_raw:
            each.prepare(self.project.config.cache, size)
        task = partial(self._search_batch, finder, for_raw)
        bar = Progress(size >> 20 if sys.stderr.isatty() else 0, f"MB: {label.lower()}")
        parts = in_workers(_batches(work), task, self._on_death, 0 if size > _BATCH_BYTES else 1)
        try:
            done = 0
            for part in parts:
                for (value, place), times in part.sightings.items():
                    add_sighting(self._sightings, value, place, times)
                for value, judged in part.judgements.items():
                    self._judgements[value] = max(judged, self._judgements.get(value, judged))
                self.problems |= part.problems
                bar.advance(((done + part.size) >> 20) - (done >> 20))
                done += part.size
        finally:
            parts.close()
            bar.erase()

    def _search_batch(
        self, finder: SecretFinder, for_raw: SecretFinder, batch: list[Section], mark: Mark
    ) -> _Results:
        results = _Results(sum(section.size for section in batch))
        for index, section in enumerate(batch):
            mark(index)
            file, chosen = self.files[section.file], for_raw if section.is_raw else finder
            try:
                search_section(file, section, chosen, results.sightings)
            except FileNotFoundError:
                pass  # the host has cleaned up meanwhile
            except Exception as error:
                results.problems[file.path] = cause_of(error)
        for value in {value for value, _ in results.sightings}:
            if judged := [f.judgements[value] for f in (finder, for_raw) if value in f.judgements]:
                results.judgements[value] = max(judged)
        return results

    def _on_death(self, section: Section, cause: str) -> _Results:
        return _Results(section.size, problems={self.files[section.file].path: cause})


def cause_of(error: Exception) -> str:
    """For a message that names the file already."""
    return (isinstance(error, OSError) and error.strerror) or describe(error)


def _batches(work: list[Section]) -> Iterator[list[Section]]:
    batch, size = list[Section](), 0
    for section in work:
        batch.append(section)
        size += section.size
        if size >= _BATCH_BYTES or len(batch) == LARGEST_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _rule_of(own: KnownValue, detector: Detector) -> str:
    """The vendor's rule for one of the user's own secrets, even if only a piece was seen."""
    if own.hunt == KEY:
        return "private-key"
    found = detector.scan(f"{own.name}={own.text}\n")
    return next((finding.rule for finding in found if finding.specificity >= VENDOR), KNOWN_VALUE)

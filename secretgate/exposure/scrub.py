"""Masks the secrets in conversations and logs. Each file is changed whole or not at all."""

from __future__ import annotations

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from secretgate.exposure.exposed import ExposedSecret
from secretgate.exposure.finder import SecretFinder
from secretgate.exposure.in_use import files_in_use
from secretgate.exposure.masking import RecordMasker
from secretgate.exposure.records import Record, file_records, sections
from secretgate.exposure.scrub_database import InUseError, scrub_database
from secretgate.exposure.sightings import Sightings, records_with_findings, search_section
from secretgate.exposure.stores import DRAFT, StoredFile
from secretgate.exposure.survey import Survey, cause_of
from secretgate.scan.byte_detector import BULK_BYTES
from secretgate.scan.progress import Progress
from secretgate.system import SecretgateError, files, paths
from secretgate.system.lock import locked
from secretgate.system.worker_pool import Mark, in_batches, in_workers


@dataclass
class ScrubOutcome:
    changed: list[str] = field(default_factory=list)
    in_use: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # the cause, by path


class Scrub:
    """Of the `secrets`, those that are certain."""

    def __init__(self, survey: Survey, secrets: list[ExposedSecret]) -> None:
        self._survey = survey
        certain = [secret for secret in secrets if secret.is_certain and secret.is_exposed]
        editable = [(s, file) for s in certain for file, place in s.places if not place.why_kept]
        self.secret_count = len({secret.value for secret, _ in editable})
        self.files = list({file.path: file for _, file in editable}.values())
        values = {spelling for secret in certain for spelling in secret.spellings}
        hunted = [value for value in survey.hunted if value.text in values]
        self._finder = SecretFinder(hunted, survey.project.config, survey.weak_values | values)
        self._values = values
        self._masker = RecordMasker(values, survey.project.tags.tag)

    def run(self) -> ScrubOutcome:
        project = self._survey.project
        project.tags.tag("")  # so that every worker has the same key
        size = sum(file.size for file in self.files)
        self._finder.prepare(project.config.cache, size)
        with locked(f"{project.locations.state}/scrub.lock"):
            outcome = ScrubOutcome(in_use=sorted(files_in_use(self.files)))
            numbers = [n for n, file in enumerate(self.files) if file.path not in outcome.in_use]
            bar = Progress(len(numbers) * sys.stderr.isatty(), "files: scrubbing")
            batches = in_batches(iter(numbers), largest=8)
            parts = in_workers(batches, self._scrub_batch, self._on_death, int(size < BULK_BYTES))
            try:
                for part in parts:
                    outcome.changed += part.changed
                    outcome.in_use += part.in_use
                    outcome.failed |= part.failed
                    bar.advance(len(part.changed) + len(part.in_use) + len(part.failed))
            finally:
                parts.close()
                bar.erase()
        return outcome

    def _scrub_batch(self, batch: list[int], mark: Mark) -> ScrubOutcome:
        outcome = ScrubOutcome()
        for index, file in enumerate([self.files[number] for number in batch]):
            mark(index)
            try:
                if file.is_database:
                    before = os.stat(file.path)
                    scrub_database(file, partial(self._rewritten, file))
                    os.utime(file.path, ns=(before.st_atime_ns, before.st_mtime_ns))
                else:
                    self._scrub_file(file)
                self._verify(replace(file, size=os.path.getsize(file.path)))
                outcome.changed.append(file.path)
            except InUseError:
                outcome.in_use.append(file.path)
            except Exception as error:
                outcome.failed[file.path] = cause_of(error)
        return outcome

    def _verify(self, file: StoredFile) -> None:
        sightings: Sightings = {}
        for section in sections(0, file):
            search_section(file, section, self._finder, sightings)
        if any(value in self._values and not place.why_kept for value, place in sightings):
            raise SecretgateError("a secret is still in it")

    def _on_death(self, number: int, cause: str) -> ScrubOutcome:
        return ScrubOutcome(failed={self.files[number].path: cause})

    def _rewritten(
        self, file: StoredFile, records: Iterator[Record]
    ) -> Iterator[tuple[Record, bytes]]:
        for record, found in records_with_findings(records, file, self._finder):
            yield record, self._masker.masked(record, file, found) if found else record.data

    def _scrub_file(self, file: StoredFile) -> None:
        draft = file.path + DRAFT
        with suppress(FileNotFoundError):
            os.unlink(draft)  # of a scrub that was killed
        try:
            with open(file.path, "rb") as old, open(draft, "xb", opener=files.open_private) as new:
                before = os.fstat(old.fileno())
                new.writelines(data for _, data in self._rewritten(file, file_records(file, old)))
                new.flush()
                os.fsync(new.fileno())
            if not paths.WINDOWS:
                with suppress(PermissionError):  # only root can give a file away
                    os.chown(draft, before.st_uid, before.st_gid)
            os.chmod(draft, stat.S_IMODE(before.st_mode))
            # Hosts offer the conversation that was changed last.
            os.utime(draft, ns=(before.st_atime_ns, before.st_mtime_ns))
            now = os.stat(file.path)
            if (now.st_ino, now.st_size, now.st_mtime) != (before.st_ino, file.size, file.modified):
                raise InUseError  # since it was searched
            try:
                os.replace(draft, file.path)
            except PermissionError:
                if paths.WINDOWS:
                    raise InUseError from None
                raise
        finally:
            with suppress(OSError):
                os.unlink(draft)

"""Where, when and how each value stands in the files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

from secretgate.engine.finding import Finding
from secretgate.exposure.fields import TextReader, fields, parsed
from secretgate.exposure.finder import SecretFinder, values_of
from secretgate.exposure.records import Record, Section, read_section
from secretgate.exposure.stores import StoredFile
from secretgate.hosts.transcript_layout import Role

SIGNED = "signed block"
_BATCH_BYTES = 512 << 10


@dataclass(frozen=True)
class Place:
    """One way in which a value stands in a file."""

    file: int  # its number in the list of files
    was_sent: bool = False
    why_kept: str = ""  # why a scrub must not change it
    is_exposure: bool = True
    is_raw: bool = False  # in a database's bytes, perhaps in no row


Times: TypeAlias = tuple[float, ...]  # the first and the last, or none
Sightings: TypeAlias = dict[tuple[str, Place], Times]  # by the value


def add_sighting(sightings: Sightings, value: str, place: Place, times: Times) -> None:
    times += sightings.get((value, place), ())
    sightings[value, place] = (min(times), max(times)) if times else ()


def records_with_findings(
    records: Iterator[Record], file: StoredFile, finder: SecretFinder
) -> Iterator[tuple[Record, dict[str, list[Finding]]]]:
    """Each record, with the findings of those of its texts that have any."""
    reader = TextReader(file.layout)
    while batch := _next_batch(records):
        texts = [reader.texts(record) for record in batch]
        found = finder.find_in_each([text for own in texts for text in own])
        for record, own in zip(batch, texts, strict=True):
            yield record, {t: found[t] for t in own if t in found} if found else found


def _next_batch(records: Iterator[Record]) -> list[Record]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record.data) + 1
        if size > _BATCH_BYTES:
            break
    return batch


def search_section(
    file: StoredFile, section: Section, finder: SecretFinder, sightings: Sightings
) -> None:
    records = read_section(file, section, finder.is_wanted)
    role = Role.LOGIN if section.table in file.layout.login_tables else file.role
    why_kept = file.why_kept or role.value * (not role.is_editable)
    is_conversation = role == Role.CONVERSATION and not section.is_raw
    for record, found in records_with_findings(records, file, finder):
        value = parsed(record) if found else None
        whole = value if isinstance(value, dict) else {}
        for field in fields(record, value, file.layout) if found else ():
            if field.text not in found:
                continue
            was_sent = is_conversation and (
                not field.path or file.layout.was_sent(field.path, whole)
            )
            kept = why_kept or SIGNED * field.is_signed
            place = Place(section.file, was_sent, kept, role.is_exposure, section.is_raw)
            for secret in {secret for f in found[field.text] for secret in values_of(f)}:
                add_sighting(sightings, secret, place, (field.time,) if field.time else ())

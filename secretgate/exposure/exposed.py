"""Gathers the sightings into one `ExposedSecret` for each secret."""

from __future__ import annotations

from dataclasses import dataclass, field

from secretgate.engine.known_pieces import SHORTEST_PIECE
from secretgate.engine.known_value import KnownValue
from secretgate.engine.prefilter import Prefilter
from secretgate.engine.unpredictable import predictable_prefix
from secretgate.exposure.finder import Judgement
from secretgate.exposure.sightings import Place, Sightings
from secretgate.exposure.stores import StoredFile


@dataclass(repr=False)
class ExposedSecret:
    value: str
    rule: str
    own: KnownValue | None  # its entry in the inventory
    is_certain: bool  # the user's own, or of high confidence
    spellings: set[str] = field(default_factory=set)  # it, and cut forms that a rule also found
    places: list[tuple[StoredFile, Place]] = field(default_factory=list)
    times: list[float] = field(default_factory=list)

    @property
    def is_exposed(self) -> bool:
        return any(place.is_exposure for _, place in self.places)

    @property
    def was_sent(self) -> bool:
        return any(place.was_sent for _, place in self.places)

    @property
    def hosts(self) -> list[str]:
        return sorted({file.layout.host.name for file, place in self.places if place.is_exposure})

    @property
    def paths(self) -> list[str]:
        return sorted({file.path for file, _ in self.places})

    @property
    def period(self) -> tuple[float, float]:
        """When it was first and last seen. Where no record says, the files' own times do."""
        times = self.times or [file.modified for file, place in self.places if place.is_exposure]
        return min(times), max(times)


def whole_values(
    sightings: Sightings, judgements: dict[str, Judgement], own: dict[str, KnownValue]
) -> dict[str, str]:
    """For each value seen, the one that it is a cut, rewrapped or overgrown form of, or itself."""
    in_rows = {value for value, place in sightings if not place.is_raw}

    def standing(value: str) -> tuple[bool, bool, bool, int, str]:
        is_high = value in judgements and judgements[value].is_high
        return value in own, value in in_rows, is_high, len(value), value

    values = sorted({value for value, _ in sightings}, key=standing, reverse=True)
    flat = {value: value.replace("\n", "").replace("\r", "") for value in values}
    by_flat: dict[str, list[str]] = {}
    for value in values:
        by_flat.setdefault(flat[value], []).append(value)
    parts = Prefilter([text for text in by_flat if len(text) >= SHORTEST_PIECE])
    related: dict[str, set[str]] = {value: set(by_flat[flat[value]]) for value in values}
    for value in values:
        for other in [other for _, part in parts.hits(flat[value]) for other in by_flat[part]]:
            related[value].add(other)
            related[other].add(value)
    by_start: dict[str, str] = {}
    for value in values:  # in raw pages, a cut value runs on into the next cell
        first = by_start.setdefault(value[: predictable_prefix(value) + SHORTEST_PIECE], value)
        related[value] |= set() if value in in_rows else {first}
    whole: dict[str, str] = {}
    for value in values:
        better = [whole[other] for other in related[value] if other in whole]
        whole[value] = max(better, key=standing) if better and value not in own else value
    return whole


def gather(
    sightings: Sightings,
    judgements: dict[str, Judgement],
    own: dict[str, KnownValue],
    stored: list[StoredFile],
) -> list[ExposedSecret]:
    whole, secrets = whole_values(sightings, judgements, own), dict[str, ExposedSecret]()
    in_rows = {(whole[value], place.file) for value, place in sightings if not place.is_raw}
    for (spelling, place), times in sightings.items():
        value = whole[spelling]
        if value not in secrets:
            judged = judgements.get(value)
            is_certain = value in own or bool(judged and judged.is_high)
            rule = judged.rule if judged else ""
            secrets[value] = ExposedSecret(value, rule, own.get(value), is_certain, {value})
        secret = secrets[value]
        secret.spellings.add(spelling)
        if not (place.is_raw and (value, place.file) in in_rows):  # the row explains the bytes
            secret.places.append((stored[place.file], place))
            secret.times += times if place.is_exposure else ()
    return list(secrets.values())

"""What `doctor` says of the inventory: its sources and their variables, and never a value."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from secretgate.engine.detector import Detector
from secretgate.engine.known_value import ENTRY, KEY, KnownValue
from secretgate.engine.masks import apply_masks
from secretgate.inventory import Inventory
from secretgate.rules.config import Config
from secretgate.system.locations import Locations

_MOST_NAMES = 30  # on one line


@dataclass(frozen=True)
class SourceReport:
    """`ordinary` names the values that are masked only when a call names the file."""

    path: str
    names: list[str]
    ordinary: list[str]
    tracked: bool
    problem: str


@dataclass(frozen=True)
class InventoryReport:
    """`limits` says why some sources may not have been found."""

    sources: list[SourceReport]
    limits: list[str]

    def lines(self) -> Iterator[tuple[bool, str]]:
        """Each sentence, and whether it is about something that the user may want to mend."""
        for source in self.sources:
            if source.names:
                manner = " (tracked, so masked only whole)" * source.tracked
                yield False, f"{source.path}{manner}: {_listed(source.names)}"
            if source.ordinary:
                reason = "too short or ordinary to mask anywhere but in its own entry"
                yield False, f"{source.path}: {_listed(source.ordinary)}: {reason}"
            if source.problem:
                yield True, f"{source.path}: {source.problem}"
        yield from ((True, limit) for limit in self.limits)
        if not self.sources:
            yield False, "none found; name more files with secret_files in the config"


def inventory_report(locations: Locations, config: Config) -> InventoryReport:
    inventory = Inventory(locations, config)
    inventory.discover(afresh=True)
    detector = Detector(config, known=inventory.known())

    def shown(text: str) -> str:
        return apply_masks(text, detector.scan(text), lambda _: "00000000")

    def report(path: str, values: list[KnownValue], tracked: bool, problem: str) -> SourceReport:
        names = {shown(_name_of(value)): None for value in values if value.hunt != ENTRY}
        ordinary = {shown(_name_of(value)): None for value in values if value.hunt == ENTRY}
        only_ordinary = [name for name in ordinary if name not in names]
        return SourceReport(shown(path), [*names], only_ordinary, tracked, problem)

    reports = [
        report(inventory.short_path(path), source.secrets, source.is_tracked, source.problem)
        for path, source in inventory.sources().items()
        if source.secrets or source.problem
    ]
    if exported := [v for v in inventory.values() if not v.path and v.hunt != ENTRY]:
        reports.append(report(inventory.short_path(""), exported, False, ""))
    return InventoryReport(reports, [shown(limit) for limit in inventory.discovery.problems])


def _name_of(value: KnownValue) -> str:
    return value.name or ("a private key" if value.hunt == KEY else "a value with no name")


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more" if more > 0 else "")

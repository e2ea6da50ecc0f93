"""The list of exposed secrets, for people and as JSON. It never shows a value."""

from __future__ import annotations

import json
from datetime import UTC, datetime
from functools import cached_property

from secretgate.engine.masks import apply_masks
from secretgate.exposure.exposed import ExposedSecret
from secretgate.exposure.finder import SecretFinder
from secretgate.exposure.survey import Survey
from secretgate.rules.catalog import Catalog
from secretgate.system import paths, printable

_HEADINGS = ("TAG", "KIND", "VARIABLE", "FILE", "HOSTS", "SEEN", "MODEL", "WHERE TO REVOKE")


class ExposureReport:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._masked_names: dict[str, str] = {}

    def as_json(self, secrets: list[ExposedSecret]) -> str:
        rows = [
            {
                "tag": self._survey.tag(secret),
                "rule": secret.rule,
                "name": self._masked(secret.own.name) or None if secret.own else None,
                "hosts": secret.hosts,
                "first_seen": _iso_time(secret.period[0]),
                "last_seen": _iso_time(secret.period[1]),
                "sent": secret.was_sent,
                "paths": [*map(self._masked, secret.paths)],
            }
            for secret in secrets
        ]
        return json.dumps({"version": 1, "secrets": rows}, indent=2)

    def as_text(self, secrets: list[ExposedSecret]) -> str:
        stored = self._survey.files
        if not stored:
            return "Found no conversation of any coding agent."
        titles = ", ".join(dict.fromkeys(file.layout.host.title for file in stored))
        searched = f"{counted(len(stored), 'file')} of {titles}"
        if not secrets:
            return f"Found no secret in {searched}."
        catalog = Catalog(self._survey.project.locations)
        rows = [_HEADINGS, *(self._row(secret, catalog) for secret in secrets)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        sent = sum(secret.was_sent for secret in secrets)
        lines += [
            f"\n{counted(len(secrets), 'secret')} in {searched}: "
            f"{sent} sent to a model, {len(secrets) - sent} only logged."
        ]
        if not all(secret.is_certain for secret in secrets):
            lines += ["A kind with a ? was judged by its name or its look, and may be no secret."]
        if sent:
            lines += ["Rotate each one that was sent. Resuming its conversation sends it again."]
        return "\n".join(lines)

    def _row(self, secret: ExposedSecret, catalog: Catalog) -> tuple[str, ...]:
        first, last = (f"{datetime.fromtimestamp(time):%Y-%m-%d}" for time in secret.period)
        own, inventory = secret.own, self._survey.project.inventory
        return (
            self._survey.tag(secret),
            secret.rule + "?" * (not secret.is_certain),
            self.shown(own.name) if own and own.name else "-",
            self.shown(inventory.short_path(own.path)) if own else "-",
            ", ".join(secret.hosts),
            first if first == last else f"{first} to {last}",
            "sent" if secret.was_sent else "only logged",
            printable(catalog.where_to_revoke(secret.rule)) or "-",
        )

    def shown(self, name: str) -> str:
        """A path or a variable, for the terminal."""
        home = self._survey.project.locations.home
        return printable(
            self._masked(f"~{name[len(home) :]}" if paths.within(name, home) else name)
        )

    def _masked(self, name: str) -> str:
        """Even a file's name can hold a secret."""
        if name not in self._masked_names:
            found = self._finder.find(name)
            self._masked_names[name] = apply_masks(name, found, self._survey.project.tags.tag)
        return self._masked_names[name]

    @cached_property
    def _finder(self) -> SecretFinder:
        return SecretFinder(self._survey.hunted, self._survey.project.config, only_formats=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _iso_time(time: float) -> str:
    return f"{datetime.fromtimestamp(time, UTC):%Y-%m-%dT%H:%M:%SZ}"

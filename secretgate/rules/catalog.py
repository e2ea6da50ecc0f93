"""What the rules say to people. It is kept apart from `Config`, which every hook call loads."""

from __future__ import annotations

from secretgate.rules import compiler
from secretgate.rules.builtin import builtin_version
from secretgate.rules.config import config_texts
from secretgate.startup.process import checksum
from secretgate.system import files
from secretgate.system.cache import cached
from secretgate.system.locations import PACKAGE, Locations


class Catalog:
    """The built-in rules, and those of the config files given as {path: text} or else on disk."""

    def __init__(self, locations: Locations, texts: dict[str, str] | None = None) -> None:
        configs = config_texts(locations) if texts is None else texts

        def build() -> dict[str, tuple[str, str]]:
            tables = compiler.checked_tables(locations, configs).values()
            own = [rule for table in tables for rule in table.get("rules", [])]
            return {
                rule["id"]: (rule.get("description", ""), rule.get("revoke", ""))
                for rule in compiler.builtin_rules(locations) + own
            }

        name = "catalog-" + checksum(files.encode(repr([PACKAGE, *configs])))
        self._rules = cached(locations.cache, name, builtin_version() + repr(configs), build)

    def description(self, rule_id: str) -> str:
        return self._rules.get(rule_id, ("", ""))[0]

    def where_to_revoke(self, rule_id: str) -> str:
        """An address or a short instruction; empty if the rule gives none."""
        return self._rules.get(rule_id, ("", ""))[1]

"""The built-in rules and the system's, user's and project's settings, as one read-only object."""

from __future__ import annotations

from typing import Any

from secretgate.rules.builtin import builtin_version
from secretgate.rules.keywords import KeywordPrefilter
from secretgate.rules.pattern import keep_patterns_in
from secretgate.rules.rule import Rule
from secretgate.startup.process import checksum
from secretgate.system import cache, files
from secretgate.system.locations import PACKAGE, Locations

MAX_CONFIG_BYTES = 4 << 20
_LARGE_PARTS = ("keywords", "rules")


class Config:
    """Rules and settings. Make one with `Config.load()` or `Config.default()`."""

    def __init__(self, compiled: dict[str, Any], cache_folder: str, version: str = "") -> None:
        self.cache = cache_folder
        self.version = version  # text that changes when a rule or a setting does
        exact, folded = compiled["keywords"], compiled["folded_keywords"]
        self.keywords: KeywordPrefilter | None = exact and KeywordPrefilter(exact)  # as written
        self.folded_keywords: KeywordPrefilter | None = folded and KeywordPrefilter(folded)
        self.file_triggers: dict[str, tuple[int, ...]] = compiled["file_triggers"]
        self.deny_words: list[str] = compiled["deny_words"]
        self.deny_commands: list[str] = compiled["deny_commands"]
        self.deny_tools: list[str] = compiled["deny_tools"]
        self.protected_paths: list[list[str]] = compiled["protected_paths"]
        self.secret_files: list[list[str]] = compiled["secret_files"]  # system, user, project
        # Those of the projects around this one, by their folders.
        self.outer_protected_paths: dict[str, list[str]] = compiled["outer_protected_paths"]
        self.disabled_guards: list[str] = compiled["disabled_guards"]
        self.mode: str = compiled["mode"]
        self.forbid: list[str] = compiled["forbid"]
        self.ignored: list[str] = compiled["ignored"]  # a sentence for each setting not heeded
        self.ignored_mode: str = compiled["ignored_mode"]  # the one of those that a hook warns of
        # The user's and the system's exemptions also stop masks; the project's never do.
        self.user_disabled_rules: list[str] = compiled["user_disabled_rules"]
        self.disabled_rules: list[str] = compiled["disabled_rules"]
        self.user_ignore_paths: list[str] = compiled["user_ignore_paths"]
        self.ignore_paths: list[str] = compiled["ignore_paths"]
        self._ids: str = compiled["ids"]
        self._packed: bytes = compiled["rules"]
        self._ends = memoryview(compiled["rule_ends"]).cast("I")
        self._rules: dict[int, Rule] = {}

    def rule(self, id: str) -> Rule:
        return self.rule_at(self._ids.split().index(id))

    def rule_at(self, number: int) -> Rule:
        if number not in self._rules:
            self._rules[number] = Rule(self._packed[self._ends[number] : self._ends[number + 1]])
        return self._rules[number]

    def rules(self) -> list[Rule]:
        return [self.rule_at(number) for number in range(len(self._ends) - 1)]

    def has_rule(self, id: str) -> bool:
        return f" {id} " in self._ids

    def fingerprint(self) -> str:
        """Text that changes when a rule does."""
        return checksum(self._packed)

    @classmethod
    def default(cls) -> Config:
        """The built-in rules alone."""
        return cls.of(Locations(), {})

    @classmethod
    def load(cls, start: object = ".") -> Config:
        """The built-in rules, and the config of the system, the user and a folder's project."""
        locations = Locations(str(start))
        return cls.of(locations, config_texts(locations))

    @classmethod
    def of(cls, locations: Locations, texts: dict[str, str]) -> Config:
        """The built-in rules and the config files given as {path: text}."""
        keep_patterns_in(locations.cache)
        folder, version = locations.cache, builtin_version() + repr(texts)
        name = "config-" + checksum(files.encode(repr([PACKAGE, *texts])))
        compiled = cache.load_in_parts(folder, name, version, _LARGE_PARTS)
        if compiled is None:
            from secretgate.rules.compiler import compile_config

            compiled = compile_config(locations, texts)
            cache.store_in_parts(folder, name, version, _LARGE_PARTS, compiled)
        return cls(compiled, folder, version)


def config_texts(locations: Locations, *, with_outer: bool = False) -> dict[str, str]:
    """The hooks also heed the projects around a repository: an agent can start anywhere in one."""
    first = [locations.system_config, locations.user_config, *locations.outer_configs * with_outer]
    return {
        path: text
        for path in (*first, locations.project_config)
        if (text := files.read_text(path, MAX_CONFIG_BYTES))
    }


def system_forbids(locations: Locations, what: str) -> bool:
    """Whether the system's config forbids this, even while another config is broken."""
    text = files.read_text(locations.system_config, MAX_CONFIG_BYTES)
    return bool(text and what in Config.of(locations, {locations.system_config: text}).forbid)

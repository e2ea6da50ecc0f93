"""The built-in rules and the user's and project's settings, as one read-only object."""

import marshal

from secretgate.rules.cache import cached, versions_of
from secretgate.rules.pattern import keep_patterns_in, lazy, quick
from secretgate.system import files, native, paths
from secretgate.system.places import PACKAGE, Places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HIGH, MEDIUM, LOW = "high", "medium", "low"
RANK = {LOW: 0, MEDIUM: 1, HIGH: 2}
# How a rule with no `matcher` of its own is matched.
PREFIX, KEYWORD, USER_PREFIX, USER_KEYWORD = "prefix", "keyword", "user-prefix", "user-keyword"
FORMATS = PREFIX, KEYWORD, USER_PREFIX, USER_KEYWORD
MAX_CONFIG_BYTES = 4 << 20


class Rule:
    """One rule, as the engine needs it. Its patterns are compiled when they are first tried."""

    __slots__ = ("checks", "confidence", "id", "in_code", "matcher", "pattern", "words")

    def __init__(self, packed: bytes) -> None:
        fields = marshal.loads(packed)
        self.id: str = fields[0]
        self.matcher: str = fields[1]
        self.confidence: str = fields[2]
        self.checks: list[str] = fields[3]
        self.words: list[str] = fields[4]  # its prefixes, or its keywords in each spelling
        # A user's pattern needs the timeout of `regex`; ours are linear, and cheaper without it.
        self.pattern = (lazy if self.matcher in (USER_PREFIX, USER_KEYWORD) else quick)(fields[5])
        self.in_code = quick(fields[6]) if fields[6] else None


class Config:
    """Rules and settings. Make one with `Config.load()` or `Config.default()`."""

    def __init__(self, compiled: "dict[str, Any]", cache: str) -> None:
        self.cache = cache
        # Words as written, words in any letter case and file names, each with its rules' numbers.
        self.triggers: dict[str, tuple[int, ...]] = compiled["triggers"]
        self.trigger_heads: tuple[int, ...] = compiled["trigger_heads"]
        self.folded_triggers: dict[str, tuple[int, ...]] = compiled["folded_triggers"]
        self.file_triggers: dict[str, tuple[int, ...]] = compiled["file_triggers"]
        self.deny_words: list[str] = compiled["deny_words"]
        self.deny_commands: list[str] = compiled["deny_commands"]
        self.deny_tools: list[str] = compiled["deny_tools"]
        self.protected_paths: list[list[str]] = compiled["protected_paths"]
        self.disabled_guards: list[str] = compiled["disabled_guards"]
        # The user's own exemptions also stop masks; the project's never do.
        self.user_disabled_rules: list[str] = compiled["user_disabled_rules"]
        self.disabled_rules: list[str] = compiled["disabled_rules"]
        self.user_ignore_paths: list[str] = compiled["user_ignore_paths"]
        self.ignore_paths: list[str] = compiled["ignore_paths"]
        self._ids: str = compiled["ids"]
        self._packed: list[bytes] = compiled["rules"]
        self._rules: dict[int, Rule] = {}
        self._word_lists: bytes = compiled["words"]

    def rule(self, id: str) -> Rule:
        return self.rule_at(self._ids.split().index(id))

    def rule_at(self, number: int) -> Rule:
        if number not in self._rules:
            self._rules[number] = Rule(self._packed[number])
        return self._rules[number]

    def rules(self) -> list[Rule]:
        return [self.rule_at(number) for number in range(len(self._packed))]

    def has_rule(self, id: str) -> bool:
        return f" {id} " in self._ids

    def word_lists(self) -> dict[str, str]:
        lists: dict[str, str] = marshal.loads(self._word_lists)
        return lists

    def fingerprint(self) -> str:
        """Text that changes when a rule does."""
        return native.checksum(b"".join(self._packed))

    @classmethod
    def default(cls) -> "Config":
        """The built-in rules alone."""
        return cls.of(Places(), {})

    @classmethod
    def load(cls, start: object = ".") -> "Config":
        """The built-in rules, the user's config, and that of the project around a folder."""
        places = Places(str(start))
        return cls.of(places, config_texts(places))

    @classmethod
    def of(cls, places: Places, texts: dict[str, str]) -> "Config":
        """The built-in rules and the config files given as {path: text}."""

        def build() -> "dict[str, Any]":
            from secretgate.rules.compiler import compile_config

            return compile_config(places, texts)

        keep_patterns_in(places.cache)
        name = "config-" + native.checksum(files.encode(repr([PACKAGE, *texts])))
        return cls(cached(places.cache, name, builtin_version() + repr(texts), build), places.cache)


def config_texts(places: Places) -> dict[str, str]:
    return {
        path: text
        for path in (places.user_config, places.project_config)
        if (text := files.read_text(path, MAX_CONFIG_BYTES))
    }


def pattern_files() -> list[str]:
    """The built-in rule files: inside the package in a wheel, beside it in a checkout."""
    folder = f"{PACKAGE}/patterns"
    if not paths.exists(folder):
        folder = f"{paths.parent(PACKAGE)}/patterns"
    return sorted(f"{folder}/{name}" for name in native.os.listdir(folder) if name.endswith("toml"))


def builtin_version() -> str:
    """Text that changes when the built-in rules or their compiler do."""
    compiler = [f"{PACKAGE}/rules/{name}.py" for name in ("compiler", "schema")]
    return versions_of(pattern_files() + compiler)

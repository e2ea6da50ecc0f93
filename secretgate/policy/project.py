"""What one hook call knows of the project: its config, its known values, what the user allowed."""

from __future__ import annotations

from secretgate.engine.detector import Detector
from secretgate.engine.file_kinds import is_code, is_dotenv, is_illustrative
from secretgate.engine.finding import DENIED, PIECE, Finding
from secretgate.engine.masks import apply_masks
from secretgate.inventory import Inventory, kinds
from secretgate.policy.allows import Allows, allow_id
from secretgate.policy.baseline import Baseline
from secretgate.policy.confidence import CERTAIN, SHOW, Use
from secretgate.policy.enforcement import why_relaxed
from secretgate.policy.host_description import NO_HOSTS, HostCatalog
from secretgate.policy.tags import Tags
from secretgate.policy.verdict import MOST_DESCRIBED, Hit, variable_before
from secretgate.rules.config import Config, config_texts
from secretgate.rules.enforcement import ALLOW
from secretgate.rules.globs import Globs
from secretgate.rules.rule import HIGH, LOW, RANK
from secretgate.system import SecretgateError, paths, printable
from secretgate.system.git import is_ignored
from secretgate.system.locations import Locations


class Project:
    """Most calls are clean, so everything here is worked out on first use."""

    config: Config
    expects_much_text = False  # then the prefilter that is slow to load serves short texts too

    def __init__(self, locations: Locations, hosts: HostCatalog = NO_HOSTS) -> None:
        self.locations = locations
        self.hosts = hosts
        self._is_loaded = False
        self._folders: set[str] = set()
        self._inventory: Inventory | None = None
        self._engines: dict[tuple[bool, bool], Detector] = {}
        self._globs: dict[tuple[str, ...], Globs] = {}
        self._illustrative: dict[str, bool] = {}
        self._shown_sources: dict[str, str] = {}
        self._tags: Tags | None = None
        self._allows: Allows | None = None
        self._why_relaxed: str | None = None
        self._baseline: Baseline | None = None

    def load_config(self) -> None:
        if not self._is_loaded:
            self.config = Config.of(self.locations, config_texts(self.locations, with_outer=True))
            self._is_loaded = True

    def use_sound_configs(self) -> None:
        """Leave out a broken config and those below it: breaking one must loosen no other."""
        try:
            texts = config_texts(self.locations, with_outer=True)
        except (SecretgateError, OSError):
            texts = {}
        while texts:
            texts.popitem()
            try:
                self.config = Config.of(self.locations, texts)
                return
            except SecretgateError:
                continue
        self.config = Config.of(self.locations, {})

    @property
    def why_relaxed(self) -> str:
        """Not empty in audit mode or a pause."""
        if self._why_relaxed is None:
            self._why_relaxed = why_relaxed(self.locations, self.config)
        return self._why_relaxed

    @property
    def inventory(self) -> Inventory:
        if self._inventory is None:
            self._inventory = Inventory(self.locations, self.config)
        return self._inventory

    def look_in(self, folder: str) -> None:
        """Take in the dotenv files that have appeared between `folder` and the project's root."""
        while paths.within(folder, self.locations.root) and folder not in self._folders:
            self._folders.add(folder)
            self.inventory.look_in(folder)
            folder = paths.parent(folder)

    def find(
        self, text: str, path: str | None = None, *, masking: bool = False, deny_words: bool = False
    ) -> list[Finding]:
        """Every finding in `text`. `path` is absolute."""
        key = masking, deny_words
        self.look_in(self.locations.root)
        self.inventory.consider([path] if path else ())
        known = self.inventory.known(masking=masking)
        if key not in self._engines:
            self._engines[key] = Detector(
                self.config,
                known=known,
                disabled=self.config.user_disabled_rules if masking else self.config.disabled_rules,
                deny_words=deny_words,
                masking=masking,
                checksums=not masking,  # a token is masked whatever its checksum
            )
        self._engines[key].known = known
        if self.expects_much_text:
            self._engines[key].bulk_prefilter(is_code(path or ""))
        return self._engines[key].scan(text, path and self.relative(path))

    def secrets(
        self, use: Use, text: str, path: str | None = None, *, deny_words: bool = True
    ) -> list[Finding]:
        """The findings that stop this use of `text`: sure enough, and not allowed by the user."""
        masking = use.permission == SHOW
        found = self.find(text, path, masking=masking, deny_words=deny_words and not masking)
        is_unsure = any(finding.confidence != HIGH for finding in found)
        if is_unsure and (least := self.least_confidence(use, path)) != LOW:
            found = [finding for finding in found if self._is_at_least(least, finding)]
        if not masking:
            found = [finding for finding in found if not self._in_own_path(text, finding)]
        return self.unallowed(use, text, found, path)

    def unallowed(
        self, use: Use, text: str, found: list[Finding], path: str | None = None
    ) -> list[Finding]:
        if not found or not self.allows:
            return found
        place, values = self.relative(path or ""), self.inventory.values()

        def is_allowed(value: str) -> bool:
            return self.allows.permits(use.permission, self.tags.tag(value), place)

        def is_allowed_whole(origin: tuple[str, str]) -> bool:
            return any(is_allowed(v.text) for v in values if (v.name, v.path) == origin)

        return [
            finding
            for finding in found
            if not is_allowed(finding.value(text))
            and not (finding.kind == PIECE and all(map(is_allowed_whole, finding.origins)))
        ]

    def least_confidence(self, use: Use, path: str | None) -> str:
        if path and self.is_illustrative(path):
            return use.example
        if not path or not is_dotenv(path):
            differs = use.ignored_settings != use.ordinary
            is_local = path and differs and self.inventory.could_be_source(path)
            return use.ignored_settings if path and is_local and is_ignored(path) else use.ordinary
        # Outside a repository there is nothing to commit the file to, so that counts as ignored.
        differs = use.ignored_dotenv != use.dotenv
        return use.ignored_dotenv if differs and is_ignored(path) is not False else use.dotenv

    def _is_at_least(self, least: str, finding: Finding) -> bool:
        if least == CERTAIN:
            return self.is_certain(finding)
        return RANK[finding.confidence] >= RANK[least]

    def _in_own_path(self, text: str, finding: Finding) -> bool:
        """A deny word is often the user's name, and so part of every absolute path."""
        return finding.kind == DENIED and any(
            text.find(own, max(0, finding.end - len(own)), finding.start + len(own)) >= 0
            for own in (self.locations.root, self.locations.home)
        )

    def is_certain(self, finding: Finding) -> bool:
        """High confidence, or a vendor's format that only failed its checksum."""
        if finding.confidence == HIGH:
            return True
        rule = self.config.rule(finding.rule) if self.config.has_rule(finding.rule) else None
        return bool(rule and rule.confidence == HIGH)

    def variables(self) -> list[tuple[str, str]]:
        """The names and values in the environment, and those of the user's secrets."""
        secrets = [(value.name, value.text) for value in self.inventory.values() if value.name]
        return [*reversed(secrets), *self.locations.env.items()]

    @property
    def tags(self) -> Tags:
        if self._tags is None:
            self._tags = Tags(self.locations)
        return self._tags

    @property
    def allows(self) -> Allows:
        if self._allows is None:
            self._allows = Allows(self.locations)
        return self._allows

    def is_excusable(self, path: str, text: str, finding: Finding) -> bool:
        """No file excuses a known value, but the configuration in which only a rule found it."""
        if not finding.is_own:
            return True
        source = self.inventory.sources().get(path)
        is_only_here = self.inventory.holders(finding.value(text)) == [path]
        return bool(source and source.kind == kinds.CONFIGURATION and is_only_here)

    def baseline_excuses(self, path: str, text: str, finding: Finding) -> bool:
        if not self.is_excusable(path, text, finding):
            return False
        if self._baseline is None:
            self._baseline = Baseline(self.locations)
        return self._baseline.excuses(self.relative(path), finding.value(text))

    def matches(self, patterns: list[str], path: str) -> bool:
        if not patterns:
            return False
        if (key := tuple(patterns)) not in self._globs:
            self._globs[key] = Globs(patterns, self.locations)
        return self._globs[key].match(path)

    def denies_tool(self, tool: str) -> bool:
        """Whether `deny_tools` names this tool, outright or by a prefix and `*`."""
        names = [name.strip().lower() for name in self.config.deny_tools]
        tool = tool.lower()
        return any(tool.startswith(n[:-1]) if n.endswith("*") else tool == n for n in names)

    def relative(self, path: str) -> str:
        return paths.relative(path, self.locations.root)

    def is_illustrative(self, path: str) -> bool:
        """A dotenv file of the user's own is none, wherever it lies."""
        inside = paths.within(path, self.locations.root)
        if not is_illustrative(self.relative(path) if inside else paths.name(path)):
            return False
        if path not in self._illustrative:
            is_own = is_dotenv(path) and self.inventory.discovery.is_own_dotenv(path)
            self._illustrative[path] = not is_own
        return self._illustrative[path]

    def is_source_file(self, path: str) -> bool:
        """Whether a secret would be hard-coded here: in the project, and no place for secrets."""
        is_anywhere = self.relative(path).startswith("${")  # as in `cp .env "$(mktemp)"`
        if is_anywhere or not paths.within(path, self.locations.root):
            return False
        return not (is_dotenv(path) and not self.is_illustrative(path)) and not is_ignored(path)

    def shown(self, path: str) -> str:
        """A path as messages and the log give it. Even a name can hold a secret."""
        name = self.relative(path)
        return printable(apply_masks(name, self.find(name, masking=True), self.tags.tag))

    def _shown_source(self, path: str) -> str:
        if path not in self._shown_sources:
            self._shown_sources[path] = self.shown(self.inventory.short_path(path))
        return self._shown_sources[path]

    def hits(
        self, use: Use, text: str, findings: list[Finding], path: str | None = None
    ) -> list[Hit]:
        """What messages and the log may say of the `findings` that stopped this use."""
        if not findings:
            return []
        shown, place = self.shown(path) if path else "", self.relative(path or "")
        hits: list[Hit] = []
        tags = self.tags.of_each([finding.value(text) for finding in findings])
        line, position, previous_end = 1, 0, 0
        for finding, tag in zip(findings, tags, strict=True):
            line += text.count("\n", position, position := finding.start)
            hits.append(Hit(finding.rule, tag, shown, line, finding.kind))
        for finding, hit in zip(findings[:MOST_DESCRIBED], hits, strict=False):
            if ALLOW not in self.config.forbid:
                hit.permission, hit.id = use.permission, allow_id(use.permission, hit.tag, place)
            hit.origins = [(name, self._shown_source(file)) for name, file in finding.origins]
            hit.name = variable_before(text, previous_end, finding.start)
            hit.name = hit.name or next((name for name, _ in hit.origins), "")
            previous_end = finding.end
        return hits

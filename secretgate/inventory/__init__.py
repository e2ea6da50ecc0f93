"""The user's own secrets: where they are kept, and what they are at this moment.

Finding the sources and judging their values is done when a conversation starts and when a prompt
comes. The cache keeps the places, so a call costs a `stat` and a read for each source.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterable

from secretgate.engine.file_kinds import is_dotenv
from secretgate.engine.known_index import KnownIndex
from secretgate.engine.known_value import ENTRY, KnownValue
from secretgate.inventory import kinds
from secretgate.inventory.discovery import Discovery
from secretgate.inventory.source import (
    Identity,
    Place,
    SourceFile,
    identity_of,
    read_source,
    settled_identity,
    values_at,
)
from secretgate.rules.config import Config
from secretgate.startup.process import checksum
from secretgate.system import cache, files, paths
from secretgate.system.locations import Locations

_FORMAT = "4"  # of the cache; raise it when places are found or read differently
_SHORTEST_VARIABLE = 8
_MOST_REMEMBERED = 2000  # variables of the environment, and files that are no source
_MOST_CONVERSATIONS = 30
_CLOCK_SLACK = 2_000_000_000  # nanoseconds by which a file's time may lag the system's


class Inventory:
    """Paths are absolute, with symlinks resolved. A value of the environment has the path ""."""

    def __init__(self, locations: Locations, config: Config) -> None:
        self._locations = locations
        self._config = config
        self._entry = "inventory/" + checksum(files.encode(f"{locations.home}:{locations.root}"))
        self._stamp = _FORMAT + config.version
        self._sources: dict[str, SourceFile] = {}
        self._others: dict[str, Identity] = {}  # named files that turned out to be no source
        self._variables: dict[str, list[Place]] = {}
        self._searched = 0  # when; every file older than that has been considered
        self._conversations: list[str] = []  # the latest for which it was searched
        self._named: set[str] = set()
        self._indexes: dict[bool, KnownIndex] = {}
        self._discovery: Discovery | None = None
        self._is_read = False
        stored = cache.load(locations.cache, self._entry, self._stamp)
        if stored:
            sources, self._others, self._variables, self._searched, self._conversations = stored
            self._sources = {path: SourceFile(*fields) for path, fields in sources.items()}
        self._is_known = bool(stored)
        self._is_saved = True

    @property
    def discovery(self) -> Discovery:
        self._discovery = self._discovery or Discovery(self._locations, self._config)
        return self._discovery

    def discover(self, *, afresh: bool = False) -> None:
        """Search for the sources. `afresh` judges each again, and forgets those named earlier."""
        started, earlier = time.time_ns(), {} if afresh else self._sources
        found = self.discovery.all_sources(earlier, f"{self._entry}-folders", self._stamp)
        outside = {p: s for p, s in earlier.items() if not paths.within(p, self._locations.root)}
        self._sources, self._others = outside | found, {}
        self._variables = {} if afresh else self._variables
        self._searched = 0 if self.discovery.problems else started - _CLOCK_SLACK
        self._is_known, self._is_read = True, False
        self._changed()
        self.look_in(self._locations.root)
        self.values()

    def join(self, conversation: str) -> None:
        """Search, unless that was done in this conversation: a host may skip its first events."""
        if conversation and conversation not in self._conversations:
            self._conversations = [*self._conversations[-_MOST_CONVERSATIONS:], conversation]
            self._is_known = False

    def consider(self, named: Iterable[str]) -> None:
        """Read these files now, if they are sources: a call names them."""
        for path in named:
            if path not in self._named:
                self._named.add(path)
                if path in self.sources():
                    self._indexes.pop(True, None)
                else:
                    self._examine(path)

    def look_in(self, folder: str) -> None:
        """Take in the dotenv files that have appeared in a folder, which programs load unnamed."""
        try:
            names = [
                name for name in os.listdir(folder) if ".env" in name.lower() or name == ".dev.vars"
            ]
        except (OSError, ValueError):
            return
        for path in [f"{folder}/{name}" for name in names]:
            if path not in self.sources() and is_dotenv(path):
                self._examine(path)

    def sources(self) -> dict[str, SourceFile]:
        if not self._is_known:
            self.discover()
        if not self._is_read:
            self._is_read = True
            for path, source in list(self._sources.items()):
                if not _read_again(path, source):
                    self._put(path, self.discovery.read(path, source.kind, source.is_tracked))
        return self._sources

    def source(self, path: str) -> SourceFile | None:
        self.consider([path])
        return self.sources().get(path)

    def secrets_in(self, path: str, text: str) -> list[KnownValue]:
        """What would be known of the file, were `text` its content."""
        source = self.source(path)
        kind = source.kind if source else self.discovery.kind_of(path)
        is_tracked = bool(source and source.is_tracked)
        places = self.discovery.places_in(text, path, kind, is_tracked) if kind else []
        return values_at(places, text, path)

    def holders(self, value: str) -> list[str]:
        """The sources that hold this secret."""
        sources = self.sources().items()
        return [path for path, s in sources if any(value == held.text for held in s.secrets)]

    def values(self) -> list[KnownValue]:
        """Every secret. One that is in a file and in the environment comes first as the file's."""
        sources = sorted(self.sources().values(), key=lambda source: source.is_tracked)
        values = [value for source in sources for value in source.secrets]
        for name, text in self._locations.env.items():
            if len(text) >= _SHORTEST_VARIABLE and (places := self._places_in(name, text)):
                values += values_at(places, text, "")
        if not self._is_saved:
            self._save()
        return values

    def known(self, *, masking: bool = False) -> KnownIndex:
        """What to hunt. For `masking`, also the ordinary values of the files that were named."""
        named = self._named if masking else ()
        with_entries = any(path in self._sources for path in named)
        if with_entries not in self._indexes:
            values = [v for v in self.values() if v.hunt != ENTRY or v.path in named]
            self._indexes[with_entries] = KnownIndex(values)
        elif not self._is_saved:
            self._save()
        return self._indexes[with_entries]

    def short_path(self, path: str) -> str:
        """Where a value is kept, as people would say it."""
        name, home = paths.relative(path, self._locations.root), self._locations.home
        return f"~{name[len(home) :]}" if paths.within(name, home) else name or "the environment"

    def could_be_source(self, path: str) -> bool:
        """By its name and place alone."""
        return self._is_worth_a_look(path) and bool(self.discovery.kind_of(path))

    def _is_worth_a_look(self, path: str) -> bool:
        """The cheap test, which spares most calls the discovery."""
        root, home = self._locations.root, self._locations.home
        is_dotfile = path.startswith(f"{home}/.") and not paths.within(path, root)
        return bool(_kind_by_name(path) or is_dotfile or any(self._config.secret_files))

    def _examine(self, path: str) -> None:
        if not self._is_worth_a_look(path):
            return
        is_inside, kind = paths.within(path, self._locations.root), _kind_by_name(path)
        try:
            status = os.stat(path)
        except (OSError, ValueError):
            return
        is_old = is_inside and max(status.st_ctime_ns, status.st_mtime_ns) < self._searched
        if self._others.get(path) == identity_of(status):
            return
        if is_old and kind in (kinds.CONFIGURATION, None):
            return
        kind, real = self.discovery.kind_of(path), paths.absolute(path)
        if kind and real not in self._sources:
            self._put(real, self.discovery.named_source(path, kind))
        if kind and path not in self._sources:
            self._others[path], self._is_saved = settled_identity(status), False

    def _put(self, path: str, source: SourceFile | None) -> None:
        if source:
            self._sources[path] = source
            for value in source.secrets:
                value.path = path
        if source or self._sources.pop(path, None):
            self._changed()

    def _changed(self) -> None:
        self._is_saved = False
        self._indexes.clear()

    def _places_in(self, name: str, text: str) -> list[Place]:
        """The cache keeps a value's length and four bits, to tell one shell's from another's."""
        key = f"{name} {len(text)}"
        if key not in self._variables:
            key += f" {sum(files.encode(text)) % 16}"
        if key not in self._variables:
            places = self.discovery.places_in_variable(name, text)
            if not places and not self.discovery.may_hold_secret(name, text):
                key = key.rpartition(" ")[0]
            self._variables[key], self._is_saved = places, False
        return self._variables[key]

    def _save(self) -> None:
        sources = {path: source.stored() for path, source in self._sources.items()}
        others, variables = (
            dict(list(table.items())[-_MOST_REMEMBERED:])
            for table in (self._others, self._variables)
        )
        stored = sources, others, variables, self._searched, self._conversations
        cache.store(self._locations.cache, self._entry, self._stamp, stored)
        self._is_saved = True


def _kind_by_name(path: str) -> str | None:
    return kinds.kind_by_name(paths.name(path), paths.name(paths.parent(path)))


def _read_again(path: str, source: SourceFile) -> bool:
    """Give the source its secrets, if the file is still as it was when its places were found."""
    try:
        status = os.stat(path)
        if identity_of(status) != source.identity:
            return False
        if source.places:
            source.secrets = values_at(source.places, read_source(path, status.st_size) or "", path)
    except FileNotFoundError:
        return False
    except OSError:
        return bool(source.problem)
    return True

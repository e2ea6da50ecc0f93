"""Decides which files are sources, and reads them. Too slow for every call, so it is cached."""

from __future__ import annotations

import os
from stat import S_ISDIR, S_ISREG
from typing import TypeAlias

from secretgate.engine.detector import Detector
from secretgate.engine.file_kinds import is_dotenv, is_dotenv_template, is_illustrative
from secretgate.engine.variables import candidates
from secretgate.inventory import dotenv, kinds, tracking
from secretgate.inventory.declared import Declared
from secretgate.inventory.extraction import MOST_PLACES, Extraction
from secretgate.inventory.home import home_files
from secretgate.inventory.kinds import CONFIGURATION, DECLARED, DOTENV
from secretgate.inventory.public_names import public_names
from secretgate.inventory.source import (
    MAX_BYTES,
    UNSETTLED,
    Identity,
    Place,
    SourceFile,
    identity_of,
    read_source,
    settled_identity,
    values_at,
)
from secretgate.inventory.walk import Listing, Walk
from secretgate.rules.config import Config
from secretgate.system import cache, describe, paths
from secretgate.system.git import GitError, is_ignored
from secretgate.system.locations import Locations, work_tree

# The folders' listings, and the configuration files that hold no secret.
_Stored: TypeAlias = tuple[dict[str, Listing], dict[str, Identity]]

_NOTHING_STORED: _Stored = {}, {}
_MOST_CONFIGURATION, _MAX_CONFIGURATION_BYTES = 500, 1 << 20  # files, and the size of each
_MOST_WORK_TREES = 50  # in those beyond, only what a call names is read
_OWN, _TRACKED, _NO_SOURCE = range(3)


class Discovery:
    def __init__(self, locations: Locations, config: Config) -> None:
        self._locations = locations
        self._detector = Detector(config, disabled=config.user_disabled_rules)
        self._declared = Declared(locations, config) if any(config.secret_files) else None
        self._public: dict[str, str] = {}
        self.problems: list[str] = []  # why some sources may have been missed

    def all_sources(
        self, earlier: dict[str, SourceFile], name: str, stamp: str
    ) -> dict[str, SourceFile]:
        """Search the project and the home. The cache entry `name` spares what has not changed."""
        locations, declared = self._locations, self._declared
        stored: _Stored | None = cache.load(locations.cache, name, stamp)
        listings, clean = stored or _NOTHING_STORED
        walk = Walk(locations.root, listings, declared.includes if declared else None)
        if not walk.is_complete:
            self.problems.append(f"only the first {len(walk.listings):,} folders were searched")
        if len(walk.found) > _MOST_WORK_TREES:
            self.problems.append(f"only the first {_MOST_WORK_TREES} repositories were searched")

        wanted: dict[str, tuple[str, int]] = {}
        for top, found in list(walk.found.items())[:_MOST_WORK_TREES]:
            found = self._without_tracked_configuration(top, found)
            wanted |= {
                p: (found[p], standing) for p, standing in self._standings(top, found).items()
            }
            if top:  # a remote's address may hold a token
                wanted[f"{top}/.git/config"] = CONFIGURATION, _OWN
        outside = dict.fromkeys(declared.outside_files(), DECLARED) if declared else {}
        wanted |= {path: (kind, _OWN) for path, kind in (outside | home_files(locations)).items()}

        sources, still_clean = {}, {}
        for path in self._in_order(wanted):
            kind, standing = wanted[path]
            real = paths.absolute(path)
            if real != path and real in wanted:
                continue  # the file counts under its own name
            old = earlier.get(real) or SourceFile(clean.get(real, UNSETTLED), kind, False, "", [])
            source = self._current(old, path, real, kind, standing == _TRACKED)
            if source and kind == CONFIGURATION and not source.places:
                still_clean[real] = source.identity
            elif source and self._counts(path, kind):
                sources[real] = source
        if (walk.listings, still_clean) != (listings, clean):
            fit = self._without_secret_names(walk, still_clean)
            if fit != (listings, clean):
                cache.store(locations.cache, name, stamp, fit)
        return sources

    def named_source(self, path: str, kind: str) -> SourceFile | None:
        """The source that one file is, if any. `kind` is what its name says."""
        source = self.read(path, kind, is_tracked=False)
        if not source or (kind == CONFIGURATION and not source.places):
            return None
        standing = self.standing(path, kind)
        if standing == _NO_SOURCE or not self._counts(path, kind):
            return None
        return self.read(path, kind, is_tracked=True) if standing == _TRACKED else source

    def kind_of(self, path: str) -> str | None:
        """As `kind_by_name`, with what the config and the home's layout add."""
        if not paths.within(path, self._locations.root) and (kind := self._home_kind(path)):
            return kind
        if self._declared and self._declared.includes(path):
            return DECLARED
        if kinds.is_in_dependency(self._hint(path)):
            return None
        return kinds.kind_by_name(paths.name(path), paths.name(paths.parent(path)))

    def standing(self, path: str, kind: str) -> int:
        if self._home_kind(path):
            return _OWN
        return self._standings(work_tree(paths.parent(path)) or "", {path: kind})[path]

    def is_own_dotenv(self, path: str) -> bool:
        if kinds.is_in_dependency(self._hint(path)):
            return False
        return self.standing(path, DOTENV) == _OWN and not self._is_new_sample(path, DOTENV)

    def read(self, path: str, kind: str, is_tracked: bool) -> SourceFile | None:
        """None for a file that is gone. One that cannot be read is a source with a problem."""
        source = SourceFile(UNSETTLED, kind, is_tracked, "", [])
        try:
            status = os.stat(path)
            source.identity = settled_identity(status)
            if S_ISDIR(status.st_mode):
                return None
            if not S_ISREG(status.st_mode):
                source.problem = "not read: it is a pipe, a socket or a device"
                return source
            is_large = kind == CONFIGURATION and status.st_size > _MAX_CONFIGURATION_BYTES
            if is_large and not kinds.has_telling_name(paths.name(path)):
                return source  # data, most likely
            text = read_source(path, status.st_size)
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None
        except OSError as error:
            source.problem = f"not read: {error.strerror}"
            return source
        if text is None:
            source.problem = "not read: it is no text, or in an encoding other than UTF-8 or UTF-16"
            return source
        source.places = self.places_in(text, path, kind, is_tracked)
        source.secrets = values_at(source.places, text, path)
        source.problem = _problem_with(text, status.st_size, kind, source.places)
        return source

    def places_in(self, text: str, path: str, kind: str, is_tracked: bool) -> list[Place]:
        kind = DOTENV if is_dotenv(path) else kind
        extraction = self._extraction(paths.parent(path), is_tracked)
        return extraction.in_file(text, paths.name(path), kind)

    def places_in_variable(self, name: str, value: str) -> list[Place]:
        if paths.is_absolute(value) and (name in ("PWD", "OLDPWD") or paths.exists(value)):
            return []
        return self._extraction(self._locations.root, False).in_variable(name, value)

    def may_hold_secret(self, name: str, value: str) -> bool:
        """Whether another value of this variable could well be one."""
        return bool(candidates([(name, value)], self._detector.config))

    def _extraction(self, folder: str, is_tracked: bool) -> Extraction:
        def public() -> str:
            if folder not in self._public:
                self._public[folder] = public_names(folder, self._locations.root)
            return self._public[folder]

        return Extraction(self._detector, public, is_tracked)

    def _current(
        self, old: SourceFile, path: str, real: str, kind: str, is_tracked: bool
    ) -> SourceFile | None:
        try:
            if (old.identity, old.is_tracked) == (identity_of(os.stat(path)), is_tracked):
                return old
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError:
            pass  # reading it will name the cause
        return self.read(real, kind, is_tracked)

    def _without_secret_names(self, walk: Walk, clean: dict[str, Identity]) -> _Stored:
        """A slip such as `mkdir $TOKEN` makes one. What is left out is looked at each time."""
        names = "\n".join(sorted(walk.new_names)) + "\n"
        unfit = {
            names[names.rfind("\n", 0, start) + 1 : names.index("\n", end)]
            for finding in self._detector.scan(names)
            for start, end in finding.parts
        }
        if not unfit:
            return walk.listings, clean
        listings = {
            folder: listing
            for folder, listing in walk.listings.items()
            if unfit.isdisjoint([*folder.split("/"), *listing[1], *listing[2]])
        }
        return listings, {p: clean[p] for p in clean if unfit.isdisjoint(p.split("/"))}

    def _in_order(self, wanted: dict[str, tuple[str, int]]) -> list[str]:
        """The files to read. Of too much configuration, the likeliest to hold secrets."""
        kept = {path: kind for path, (kind, standing) in wanted.items() if standing != _NO_SOURCE}
        configuration = [path for path, kind in kept.items() if kind == CONFIGURATION]
        configuration.sort(key=lambda p: (not kinds.has_telling_name(paths.name(p)), p.count("/")))
        if len(configuration) > _MOST_CONFIGURATION:
            self.problems.append(
                f"only {_MOST_CONFIGURATION} of {len(configuration):,} untracked configuration "
                "files were searched"
            )
        others = sorted(path for path, kind in kept.items() if kind != CONFIGURATION)
        return others + configuration[:_MOST_CONFIGURATION]

    def _without_tracked_configuration(self, top: str, found: dict[str, str]) -> dict[str, str]:
        try:
            indexed = tracking.indexed(top) if top and CONFIGURATION in found.values() else set()
        except GitError:
            return found
        start = len(top) + 1
        return {p: k for p, k in found.items() if k != CONFIGURATION or p[start:] not in indexed}

    def _standings(self, top: str, found: dict[str, str]) -> dict[str, int]:
        """Whether each file of one work tree is the user's own, came with it, or is no source."""
        asked = [p for p, kind in found.items() if kind != CONFIGURATION or len(found) == 1]
        try:
            tracked = tracking.committed(top, asked) if top else set()
        except GitError as error:
            self.problems.append(f"every file in {top} counts as untracked: {describe(error)}")
            top, tracked = "", set()
        standings = dict.fromkeys(found, _OWN)
        for path, kind in found.items():
            if path in tracked:
                is_sample = kind == CONFIGURATION or is_illustrative(self._hint(path))
                standings[path] = _NO_SOURCE if is_sample else _TRACKED
            elif not top and kind not in (DOTENV, DECLARED) and is_illustrative(self._hint(path)):
                standings[path] = _NO_SOURCE
        return standings

    def _counts(self, path: str, kind: str) -> bool:
        is_excluded = self._declared and self._declared.excludes(path)
        return not is_excluded and not self._is_new_sample(path, kind)

    def _is_new_sample(self, path: str, kind: str) -> bool:
        """A template or fixture is on its way into the repository, unless git ignores it."""
        is_fixture = kind == CONFIGURATION and is_illustrative(self._hint(path))
        try:
            return (is_fixture or (is_dotenv_template(path) and kind == DOTENV)) and not is_ignored(
                path
            )
        except GitError:
            return True

    def _home_kind(self, path: str) -> str | None:
        home = self._locations.home
        return home_files(self._locations).get(path) if path.startswith(f"{home}/.") else None

    def _hint(self, path: str) -> str:
        """The part of a path that says what the file is for."""
        top = self._locations.root
        if not paths.within(path, top):
            is_dependency = "/node_modules/" in path or "/site-packages/" in path
            top = "/" if is_dependency else work_tree(paths.parent(path)) or paths.parent(path)
        return paths.relative(path, top)


def _problem_with(text: str, size: int, kind: str, places: list[Place]) -> str:
    if size > MAX_BYTES:
        return f"only its first {MAX_BYTES >> 20} MB are read"
    if len(places) == MOST_PLACES:
        return f"only its first {MOST_PLACES:,} secrets are known"
    if not text.isascii() and text != text.encode(errors="replace").decode():
        return "it is not UTF-8, so other bytes are read as Latin-1"
    if text.count("-----BEGIN ") > text.count("-----END ") or (
        kind == DOTENV and dotenv.has_open_quote(text)
    ):
        return "it may be half written: a quote or a key is never closed"
    return ""

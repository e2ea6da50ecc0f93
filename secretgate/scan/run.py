"""Takes a source's items through the scanner: here if they are few, else on every core."""

from __future__ import annotations

import gc
import os
from collections.abc import Generator, Iterator
from functools import partial
from itertools import chain, islice

from secretgate.scan.byte_detector import BULK_BYTES, WORTH_COMPILING
from secretgate.scan.changes import Versions
from secretgate.scan.containers import container_format
from secretgate.scan.containers.unpacker import Unpacker
from secretgate.scan.file_scanner import FileScanner
from secretgate.scan.progress import Progress
from secretgate.scan.scan_results import NOT_FETCHED, ScanResults
from secretgate.scan.scan_source import Item, ScanSource
from secretgate.system import cache, describe, files, paths
from secretgate.system.locations import PROJECT_CONFIG, Locations, is_work_tree
from secretgate.system.text import in_pieces
from secretgate.system.worker_pool import Mark, in_batches, in_workers

_FEW_ITEMS = 250  # too few for more processes
_MANY_ITEMS = 5000  # enough to repay compiling the prefilter
_OBJECTS_BETWEEN_COLLECTIONS = 100_000  # a scan keeps many objects, and makes few cycles


def project_of(targets: list[str]) -> Locations:
    """The project whose config and baseline apply: the working folder's, if it holds any target.

    A folder that is named alone and is a project itself is taken as such.
    """
    here = Locations()
    if len(targets) == 1 and files.is_folder(targets[0]) and _is_project(targets[0]):
        return Locations(targets[0])
    folders = [paths.absolute(x if files.is_folder(x) else os.path.dirname(x)) for x in targets]
    inside = [folder for folder in folders if paths.within(folder, here.root)]
    if not folders or (inside and _is_project(here.root)):
        return here
    there = Locations(paths.slashed(os.path.commonpath(inside or folders)))
    return here if inside and not _is_project(there.root) else there


def _is_project(folder: str) -> bool:
    is_bare = paths.exists(f"{folder}/HEAD") and paths.exists(f"{folder}/objects")
    return is_bare or is_work_tree(folder) or paths.exists(f"{folder}/{PROJECT_CONFIG}")


def scan(
    source: ScanSource,
    scanner: FileScanner,
    jobs: int = 0,
    progress: bool = False,
    archives: bool = True,
) -> ScanResults:
    """Scan all of `source` in `jobs` processes, by default one for each core."""
    task = partial(_scan_batch, source, scanner, archives)
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        source.meanwhile = lambda: scanner.detector
        items = source.items()
        first, detector = list(islice(items, _FEW_ITEMS)), scanner.detector
        if len(first) < _FEW_ITEMS and source.size_of(first) < BULK_BYTES:
            jobs, progress = 1, False
        else:
            if is_first := _is_first_large_scan(scanner.locations):
                first += islice(items, _MANY_ITEMS)
            if is_first and len(first) < _MANY_ITEMS and source.size_of(first) < WORTH_COMPILING:
                detector.postpone_bulk()
            else:
                detector.prepare_for_bulk()  # once, for all workers
            first += items if progress else ()  # a bar needs the total
            source.close()  # each worker needs a reader of its own
        batches = in_batches(chain(first, items), is_slow=source.is_slow)
        parts = in_workers(batches, task, _lost, jobs, source.close)
        _gather(parts, source.results, len(first) if progress else 0)
    finally:
        source.close()
    source.finish()
    return source.results


def _is_first_large_scan(locations: Locations) -> bool:
    """Notes this one too. In CI each is the first: the cache goes, with all that was compiled."""
    if cache.load(locations.cache, "scanned", ""):
        return False
    cache.store(locations.cache, "scanned", "", True)
    return True


def _lost(item: Item, cause: str) -> ScanResults:
    results = ScanResults()
    results.items = 1
    results.failures.append((item[0], f"the worker scanning it died ({cause})"))
    return results


def _gather(parts: Generator[ScanResults, None, None], results: ScanResults, total: int) -> None:
    """With a `total` of items, show progress."""
    bar = Progress(total)
    try:
        for part in parts:
            results.add(part)
            bar.advance(part.items)
    finally:
        parts.close()
        bar.erase()


def _scan_batch(
    source: ScanSource, scanner: FileScanner, archives: bool, batch: list[Item], mark: Mark
) -> ScanResults:
    results, versions = ScanResults(), Versions() if source.has_versions else None
    leaks = results.leaks
    for index, content in enumerate(source.contents(batch)):
        path, location, named, parent = batch[index]
        mark(index)
        recorded = len(leaks)
        try:
            if isinstance(content, bytes):
                head = content
            else:
                head = next(content, b"")
                content = chain([head], content)
                if source.is_placeholder(head):
                    results.skipped.append((path, NOT_FETCHED))
            if archives and (kind := container_format(head, path)):
                _scan_container(source, scanner, batch[index], kind, in_pieces(content), results)
            else:
                version = versions.next(path, location, parent) if versions else None
                scanner.scan(path, content, results, named, version)
        except Exception as error:
            reason = error.strerror if isinstance(error, OSError) else None
            results.failures.append((path, reason or describe(error)))
        for leak in leaks[recorded:]:
            leak.file, leak.blob = path, location
    results.items = len(batch)
    return results


def _scan_container(
    source: ScanSource,
    scanner: FileScanner,
    item: Item,
    kind: str,
    pieces: Iterator[bytes],
    results: ScanResults,
) -> None:
    """What cannot be read in it makes the scan incomplete only if the user named it."""
    path, _, named, _ = item
    unpacker = Unpacker(source.member_filter(path, results))
    for inner, content in unpacker.files(path, kind, pieces, source.file_on_disk(item)):
        scanner.scan(inner, content, results, named=False)
    (results.failures if named else results.skipped).extend(unpacker.problems)

"""Takes a source's items through the inspector: here if they are few, else on every core."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, islice

from secretgate.scan.inspector import STDIN, Inspector
from secretgate.scan.results import Results
from secretgate.scan.source import Item, Source
from secretgate.system import describe, files, paths
from secretgate.system.places import PROJECT_CONFIG, Places

_FEW_ITEMS = 100
_LARGEST_BATCH = 60  # the smallest pipe, 4 KB, takes this many blob ids at once


def project_of(targets: list[str]) -> Places:
    """The project whose config and baseline apply: the working folder's, if it holds the targets.

    A folder that is named alone and is a project itself is taken as such.
    """
    here = Places()
    folders = [
        paths.absolute(target if files.is_folder(target) else os.path.dirname(target))
        for target in targets
        if target != STDIN
    ]
    if not folders:
        return here
    common = paths.slashed(os.path.commonpath(folders))
    if len(targets) == 1 and _is_project(common):
        return Places(common)
    there = Places(common)
    holds_them = paths.within(common, here.root)
    return here if holds_them and (_is_project(here.root) or not _is_project(there.root)) else there


def _is_project(folder: str) -> bool:
    is_bare = paths.exists(f"{folder}/HEAD") and paths.exists(f"{folder}/objects")
    return is_bare or any(paths.exists(f"{folder}/{name}") for name in (".git", PROJECT_CONFIG))


def scan(source: Source, inspector: Inspector, jobs: int = 0, progress: bool = False) -> Results:
    """Scan all of `source` in `jobs` processes, by default one for each core."""
    items, results = source.items(), source.results
    first = list(islice(items, _FEW_ITEMS))
    task = partial(_scan_batch, source, inspector)
    bar = None
    if len(first) == _FEW_ITEMS or not source.is_small(first):
        inspector.finder.prepare_for_bulk()  # once, for all workers
        jobs = jobs or _cores()
        if progress:
            from secretgate.scan.progress import Progress

            first += items
            bar = Progress(len(first))
    else:
        jobs = 1
    batches = _batches(chain(first, items))
    if jobs > 1 and hasattr(os, "fork"):
        from secretgate.scan.workers import in_workers

        parts = in_workers(batches, task, source.close, jobs)
    else:
        parts = (task(batch, lambda index: None) for batch in batches)
    try:
        for part in parts:
            results.add(part)
            if bar:
                bar.advance(part.files + len(part.skipped) + len(part.failures))
    finally:
        parts.close()
        source.close()
        if bar:
            bar.erase()
    source.settle()
    return results


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(items: Iterator[Item]) -> Iterator[list[Item]]:
    """They start small, so that a few large files still reach every worker."""
    taken = 0
    while batch := list(islice(items, min(1 + taken // 8, _LARGEST_BATCH))):
        taken += len(batch)
        yield batch


def _scan_batch(
    source: Source, inspector: Inspector, batch: list[Item], mark: Callable[[int], None]
) -> Results:
    results, previous, content = Results(), "", b""
    for index, pieces in enumerate(source.contents(batch)):
        path, location, named = batch[index]
        known = len(results.leaks)
        earlier = content if source.has_versions and path == previous else b""
        previous, content = path, b""
        mark(index)
        try:
            content = inspector.inspect(path, pieces, results, named, earlier)
        except OSError as error:
            results.failures.append((path, error.strerror or describe(error)))
        except Exception as error:
            results.failures.append((path, describe(error)))
        for leak in results.leaks[known:]:
            leak.blob = location
    return results

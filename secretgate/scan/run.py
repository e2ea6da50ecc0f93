"""Takes a source's items through the inspector: here if they are few, else on every core."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain, islice

from secretgate.scan.inspector import Inspector
from secretgate.scan.progress import Progress
from secretgate.scan.results import Results
from secretgate.scan.source import Item, Source
from secretgate.scan.workers import in_workers
from secretgate.system import describe, files, paths
from secretgate.system.locations import PROJECT_CONFIG, Locations, is_work_tree

Parts = Generator[Results, None, None]
_FEW_ITEMS = 250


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


def scan(source: Source, inspector: Inspector, jobs: int = 0, progress: bool = False) -> Results:
    """Scan all of `source` in `jobs` processes, by default one for each core."""
    task = partial(_scan_batch, source, inspector)
    try:
        items = source.items()
        first = list(islice(items, _FEW_ITEMS))
        if len(first) < _FEW_ITEMS and source.is_small(first):
            _gather((task(batch) for batch in _batches(iter(first), source)), source.results, 0)
        else:
            inspector.finder.prepare_for_bulk()  # once, for all workers
            first += items if progress else ()  # a bar needs the total
            parts = _spread(_batches(chain(first, items), source), task, source, jobs or _cores())
            _gather(parts, source.results, len(first) if progress else 0)
    finally:
        source.close()
    source.settle()
    return source.results


def _spread(
    batches: Iterator[list[Item]], task: partial[Results], source: Source, jobs: int
) -> Parts:
    if jobs < 2 or not hasattr(os, "fork"):
        return (task(batch) for batch in batches)
    source.close()  # each worker needs a reader of its own
    return in_workers(batches, task, source.close, jobs)


def _gather(parts: Parts, results: Results, total: int) -> None:
    """With a `total` of items, show progress."""
    bar = Progress(total)
    try:
        for part in parts:
            results.add(part)
            bar.advance(part.files + len(part.skipped) + len(part.failures))
    finally:
        parts.close()
        bar.erase()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _batches(items: Iterator[Item], source: Source) -> Iterator[list[Item]]:
    """They start small, so that a few large files still reach every worker."""
    taken = 0
    while batch := list(islice(items, min(1 + taken // 8, source.largest_batch))):
        taken += len(batch)
        yield batch


def _scan_batch(
    source: Source,
    inspector: Inspector,
    batch: list[Item],
    mark: Callable[[int], None] = lambda index: None,
) -> Results:
    results, previous, content, known = Results(), "", b"", 0
    for index, pieces in enumerate(source.contents(batch)):
        path, location, named = batch[index]
        earlier = content if path == previous and source.has_versions else b""
        previous, content = path, b""
        mark(index)
        try:
            content = inspector.inspect(path, pieces, results, named, earlier)
        except OSError as error:
            results.failures.append((path, error.strerror or describe(error)))
        except Exception as error:
            results.failures.append((path, describe(error)))
        while known < len(results.leaks):
            results.leaks[known].blob = location
            known += 1
    return results

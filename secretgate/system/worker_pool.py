"""Spreads batches over forked workers, and outlives any of them.

The standard pools will not do: one hangs when a worker dies, the other drops all pending work,
and neither can say which file it died on.
"""

from __future__ import annotations

import gc
import mmap
import os
import pickle
import selectors
import signal
from collections import deque
from collections.abc import Callable, Generator, Iterator
from itertools import islice
from typing import Any, TypeAlias, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Mark: TypeAlias = Callable[[int], None]  # a task calls it with each item's index, before the item
_Task: TypeAlias = Callable[[list[Any], Mark], Any]

LARGEST_BATCH = 250  # a worker says which item it is at in one byte
_MOST_AHEAD = 400  # batches
_ORPHAN_SECONDS = 0.25


class _Worker:
    def __init__(self, task: _Task, finish: Callable[[], None], others: list[_Worker]) -> None:
        self.batch: list[Any] = []
        self._position = mmap.mmap(-1, 1)  # shared, so that it can be read after a crash
        batch_in, batch_out = os.pipe()
        results_in, results_out = os.pipe()
        parent = os.getpid()
        self._pid = os.fork()
        if not self._pid:
            try:
                _end_with(parent)
                # A pipe only ends, and dismisses its worker, if no other holds it open.
                for descriptor in (batch_out, results_in, *[d for w in others for d in w._ends]):
                    os.close(descriptor)
                self._serve(task, batch_in, results_out)
            finally:
                try:
                    finish()
                finally:
                    os._exit(0)
        os.close(batch_in)
        os.close(results_out)
        self._ends: tuple[int, int] = batch_out, results_in
        self._batches = open(batch_out, "wb")  # noqa: SIM115  closed when it ends
        self.results = open(results_in, "rb")  # noqa: SIM115

    def _serve(self, task: _Task, batch_in: int, results_out: int) -> None:
        def mark(index: int) -> None:
            self._position[0] = index

        with open(batch_in, "rb") as batches, open(results_out, "wb") as results:
            while True:
                pickle.dump(task(pickle.load(batches), mark), results)
                results.flush()

    def send(self, batch: list[Any]) -> None:
        self.batch, self._position[0] = batch, 0
        try:
            pickle.dump(batch, self._batches)
            self._batches.flush()
        except BrokenPipeError:
            pass  # the end of its results will show that it died

    def receive(self) -> Any:
        """Its batch's result. EOFError if it has died."""
        try:
            result = pickle.load(self.results)
        except pickle.UnpicklingError:
            raise EOFError from None
        self.batch = []
        return result

    def dismiss(self) -> None:
        """Let an idle worker end by itself; kill a busy one."""
        if self.batch:
            os.kill(self._pid, signal.SIGKILL)
        try:
            self._batches.close()
        except BrokenPipeError:
            pass

    def wait(self) -> int:
        self.results.close()
        return os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])

    def after_death(self) -> tuple[Any, str, list[Any]]:
        """The item that it died on, the cause, and the other items of its batch."""
        self.dismiss()
        status = self.wait()
        cause = signal.strsignal(-status) if status < 0 else "internal error"
        return self.batch.pop(self._position[0]), str(cause), self.batch


def _end_with(parent: int) -> None:
    """A main process that is killed cannot dismiss its workers, so they look for themselves."""
    signal.signal(signal.SIGALRM, lambda *_: None if os.getppid() == parent else os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, _ORPHAN_SECONDS, _ORPHAN_SECONDS)


def in_batches(
    items: Iterator[Item],
    largest: int = LARGEST_BATCH,
    is_slow: Callable[[Item], bool] = lambda item: False,
) -> Iterator[list[Item]]:
    """They start small, so that a few large items still reach every worker. A slow one is alone."""
    taken = 0
    while batch := list(islice(items, min(1 + taken // 8, largest))):
        taken += len(batch)
        if slow := set(filter(is_slow, batch)):
            yield from ([item] for item in slow)
            batch = [item for item in batch if item not in slow]
        if batch:
            yield batch


def in_workers(
    batches: Iterator[list[Item]],
    task: Callable[[list[Item], Mark], Result],
    on_death: Callable[[Item, str], Result],
    count: int = 0,
    finish: Callable[[], None] = lambda: None,
) -> Generator[Result, None, None]:
    """Each batch's result, in any order, from `count` processes: by default one for each core.

    Items and results must be picklable. If a worker dies, `on_death` gives the result for the
    item that it was at, and the rest of its batch is done again. A worker calls `finish` before
    it ends. With one core, or without `fork`, the batches are done in this process.
    """
    count = count or _cores()
    if count < 2 or not hasattr(os, "fork"):
        return (task(batch, lambda index: None) for batch in batches)
    return _in_forks(batches, task, on_death, count, finish)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_forks(
    batches: Iterator[list[Item]],
    task: Callable[[list[Item], Mark], Result],
    on_death: Callable[[Item, str], Result],
    count: int,
    finish: Callable[[], None],
) -> Generator[Result, None, None]:
    """A worker is sent a batch only when it is idle, so neither side can block the other."""
    workers: list[_Worker] = []
    idle: list[_Worker] = []
    waiting: deque[list[Item]] = deque()
    gc.freeze()  # a collection in a worker would copy every page that it shares
    try:
        with selectors.DefaultSelector() as busy:

            def all_are_busy() -> bool:
                return len(busy.get_map()) == count and not busy.select(0)

            while True:
                # Batches are made while the workers are busy. An item that is alone may take
                # long, and goes first so that the other workers need not wait for it at the end.
                while not waiting or (len(waiting) < _MOST_AHEAD and all_are_busy()):
                    if not (batch := next(batches, None)):
                        break
                    waiting.insert(len(waiting) if batch[1:] else 0, batch)
                if waiting and (idle or len(workers) < count):
                    if not idle:
                        workers.append(_Worker(task, finish, workers))
                    worker = idle.pop() if idle else workers[-1]
                    worker.send(waiting.popleft())
                    busy.register(worker.results, selectors.EVENT_READ, worker)
                    continue
                if not busy.get_map():
                    return
                for key, _ in busy.select():
                    worker = busy.unregister(key.fileobj).data
                    try:
                        result = worker.receive()
                        idle.append(worker)
                    except EOFError:
                        workers.remove(worker)
                        item, cause, rest = worker.after_death()
                        result = on_death(item, cause)
                        waiting.extend([rest] if rest else [])
                    yield result
    finally:
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.wait()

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

from secretgate.scan.results import Results
from secretgate.scan.source import Item

# Scans a batch, and says which item it is at before it starts on each.
Task = Callable[[list[Item], Callable[[int], None]], Results]
_ORPHAN_SECONDS = 0.25


class _Worker:
    def __init__(self, task: Task, finish: Callable[[], None], others: list[_Worker]) -> None:
        self.batch: list[Item] = []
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

    def _serve(self, task: Task, batch_in: int, results_out: int) -> None:
        def mark(index: int) -> None:
            self._position[0] = index

        with open(batch_in, "rb") as batches, open(results_out, "wb") as results:
            while True:
                pickle.dump(task(pickle.load(batches), mark), results)
                results.flush()

    def send(self, batch: list[Item]) -> None:
        self.batch, self._position[0] = batch, 0
        try:
            pickle.dump(batch, self._batches)
            self._batches.flush()
        except BrokenPipeError:
            pass  # the end of its results will show that it died

    def receive(self) -> Results | None:
        try:
            results: Results = pickle.load(self.results)
        except (EOFError, pickle.UnpicklingError):
            return None
        return results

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

    def bury(self) -> tuple[Results, list[Item]]:
        """The failure of the item that it died on, and the other items of its batch."""
        self.dismiss()
        status, results = self.wait(), Results()
        cause = signal.strsignal(-status) if status < 0 else "internal error"
        path, _, _ = self.batch.pop(self._position[0])
        results.failures.append((path, f"the worker scanning it died ({cause})"))
        return results, self.batch


def _end_with(parent: int) -> None:
    """A main process that is killed cannot dismiss its workers, so they look for themselves."""
    signal.signal(signal.SIGALRM, lambda *_: None if os.getppid() == parent else os._exit(1))
    signal.setitimer(signal.ITIMER_REAL, _ORPHAN_SECONDS, _ORPHAN_SECONDS)


def in_workers(
    batches: Iterator[list[Item]], task: Task, finish: Callable[[], None], count: int
) -> Generator[Results, None, None]:
    """Each batch's results, in any order. A worker calls `finish` before it ends.

    A worker is sent a batch only when it is idle, so neither side can block the other.
    """
    workers: list[_Worker] = []
    idle: list[_Worker] = []
    waiting: deque[list[Item]] = deque()
    gc.freeze()  # a collection in a worker would copy every page that it shares
    try:
        with selectors.DefaultSelector() as busy:
            while True:
                # The next batch is made while the workers are still busy.
                if not waiting and (batch := next(batches, None)):
                    waiting.append(batch)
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
                    if results := worker.receive():
                        worker.batch = []
                        idle.append(worker)
                    else:
                        workers.remove(worker)
                        results, rest = worker.bury()
                        waiting.extend([rest] if rest else [])
                    yield results
    finally:
        for worker in workers:
            worker.dismiss()
        for worker in workers:
            worker.wait()

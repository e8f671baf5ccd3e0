"""Spread work that holds the GIL over processes."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from typing import Any, TypeVar

from mottle.base.errors import RunError
from mottle.base.interrupts import STOP_SIGNALS, uninterrupted

Item = TypeVar("Item")
Result = TypeVar("Result")

_RESTARTS = 3


def distribute(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result, None, None]:
    """Yield results as they finish. If a worker is killed, what was under way is done again."""
    if workers < 2:
        yield from map(work, items)
        return
    waiting, failures = iter(items), 0
    while failures < _RESTARTS:
        under_way: dict[int, Item] = {}
        try:
            with _pool(workers) as pool:
                for result in windowed(pool, work, waiting, 3 * workers, under_way):
                    failures = 0
                    yield result
            return
        except BrokenExecutor:
            waiting, failures = chain(under_way.values(), waiting), failures + 1
    raise RunError(
        "The worker processes keep being killed, perhaps for lack of memory. Use fewer --threads."
    )


def windowed(
    pool: Any,
    work: Callable[[Item], Result],
    items: Iterator[Item],
    window: int,
    under_way: dict[int, Item],
) -> Iterator[Result]:
    """Yield results with at most `window` items submitted. `under_way` holds the unfinished."""
    running: dict[Future[Result], int] = {}
    numbered = enumerate(items)
    while True:
        for number, item in islice(numbered, window - len(running)):
            under_way[number] = item
            running[pool.submit(work, item)] = number
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield future.result()
            del under_way[running.pop(future)]


@contextmanager
def _pool(workers: int) -> Iterator[Any]:
    """A pool whose workers have started. They are killed when the block ends."""
    from loky import ProcessPoolExecutor  # Unlike multiprocessing, it needs no main guard.

    with ExitStack() as stack:
        with uninterrupted(), _children_blocking_signals():
            pool = ProcessPoolExecutor(
                workers,
                initializer=_start_worker,
                initargs=(os.getpid(),),
                env={"OPENBLAS_NUM_THREADS": "1"},
            )
            stack.callback(pool.shutdown, kill_workers=True)
            pool.submit(int)  # The first task starts the workers.
        yield pool


@contextmanager
def _children_blocking_signals() -> Iterator[None]:
    """Start children with stop signals blocked, or Ctrl-C would make each print a traceback."""
    with ExitStack() as restore:
        if sys.platform != "win32":
            from multiprocessing import resource_tracker

            before = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
            restore.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
            resource_tracker.ensure_running()  # Starting it unblocks them, so block them again.
            signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        yield


def _start_worker(parent: int) -> None:
    """Ignore stop signals, which the parent handles, and exit when the parent is gone."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(1)
        os._exit(1)

    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()

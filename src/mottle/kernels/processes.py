"""Spread work that holds the GIL over processes, here or on a cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from itertools import chain, islice
from typing import Any, TypeVar

from mottle.errors import RunError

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
    from loky import ProcessPoolExecutor  # Unlike multiprocessing, it needs no main guard.

    waiting, failures = iter(items), 0
    while failures < _RESTARTS:
        pool = ProcessPoolExecutor(
            workers, initializer=_follow, initargs=(os.getpid(),), env={"OPENBLAS_NUM_THREADS": "1"}
        )
        under_way: dict[int, Item] = {}
        try:
            for result in _windowed(pool, work, waiting, 3 * workers, under_way):
                failures = 0
                yield result
            return
        except BrokenExecutor:
            waiting, failures = chain(under_way.values(), waiting), failures + 1
        finally:
            pool.shutdown(kill_workers=True)
    raise RunError(
        "The worker processes keep being killed, perhaps for lack of memory. Use fewer --threads."
    )


def on_cluster(
    work: Callable[[Item], Result], items: Iterable[Item], client: Any
) -> Generator[Result, None, None]:
    """The same through a Dask client, which itself redoes what a lost worker had."""
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        yield from _windowed(
            client.get_executor(pure=False),
            work,
            iter(items),
            4 * sum(client.nthreads().values()),
            {},
        )
    except (CancelledError, KilledWorker, OSError, ImportError) as error:
        raise RunError(
            f"The cluster failed ({type(error).__name__}). Check it, and run again to go on."
        ) from None


def _windowed(
    pool: Any,
    work: Callable[[Item], Result],
    items: Iterator[Item],
    window: int,
    under_way: dict[int, Item],
) -> Iterator[Result]:
    """Keep only a few items submitted at a time, so that memory does not grow with their number."""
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


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.getppid() == parent:  # On Windows a launcher may stand in between.
        threading.Thread(target=watch, daemon=True).start()

"""Spread work that holds the GIL over processes."""

import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def distribute(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Iterator[Result]:
    """Yield results as they finish, with only a few items under way at a time."""
    if workers < 2:
        yield from map(work, items)
        return
    from loky import ProcessPoolExecutor  # Unlike multiprocessing, it needs no main guard.

    # Ctrl-C is the parent's to handle.
    pool = ProcessPoolExecutor(
        workers, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN)
    )
    waiting = iter(items)
    try:
        running = {pool.submit(work, item) for item in islice(waiting, 3 * workers)}
        while running:
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            running |= {pool.submit(work, item) for item in islice(waiting, len(finished))}
            yield from (future.result() for future in finished)
    finally:
        pool.shutdown(kill_workers=True)

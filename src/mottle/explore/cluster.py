"""Spread work over a Dask cluster."""

from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from mottle.base.errors import InputError, RunError
from mottle.base.extras import require_extra
from mottle.compute.workers import Item, Result, windowed


@contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    """A client of a scheduler that has workers."""
    require_extra("cluster", "distributed")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=4, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=20)
        except TimeoutError:
            raise InputError(
                f"The scheduler has no workers. Start some with `dask worker {scheduler}`."
            ) from None
        yield client


def on_cluster(
    work: Callable[[Item], Result], items: Iterable[Item], client: Any
) -> Generator[Result, None, None]:
    """Yield results as they finish. Dask itself redoes what a lost worker had."""
    from distributed import KilledWorker

    try:
        yield from windowed(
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

"""Take a recipe's steps."""

import time
from collections.abc import Callable, Iterable, Iterator

from mottle.recipe import Recipe
from mottle.system import State, System, savable

Progress = Callable[[int, int | None], None]
"""Told how much is done, and out of how much if that is known."""

_CHUNK_SECONDS = 0.1
_LEAST_CHUNK = 16


def develop(
    recipe: Recipe,
    state: State,
    done: int,
    stops: Iterable[int],
    threads: int,
    progress: Progress | None = None,
) -> Iterator[System]:
    """Advance a state in place, pausing at each stop to yield the system then in force."""
    eras, era, chunks = recipe.eras, 0, _chunks()
    for stop in stops:
        while True:
            while era + 1 < len(eras) and eras[era + 1][0] <= done:
                era += 1
                for name in state.keys() - savable(state).keys():  # It suited the old parameters.
                    del state[name]
            if done >= stop:
                break
            if progress:
                progress(done, recipe.steps)
            end = min(stop, eras[era + 1][0]) if era + 1 < len(eras) else stop
            steps = min(next(chunks), end - done)
            eras[era][1].advance(state, steps, threads)
            done += steps
        yield eras[era][1]


def settle(system: System, state: State, threads: int, progress: Progress | None = None) -> int:
    """Advance until the state rests. Returns the steps taken."""
    done, chunks = 0, _chunks()
    while (taken := system.settle(state, steps := next(chunks), threads)) is None:
        done += steps
        if progress:
            progress(done, None)
    return done + taken


def _chunks() -> Iterator[int]:
    """Step counts that keep the caller busy only so long that progress and Ctrl-C feel quick."""
    chunk = _LEAST_CHUNK
    while True:
        began = time.perf_counter()
        yield chunk
        quick = time.perf_counter() - began < _CHUNK_SECONDS
        chunk = min(chunk * 2, 1 << 20) if quick else max(_LEAST_CHUNK, chunk // 2)

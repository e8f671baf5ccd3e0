"""Take a recipe's steps and events in order."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from mottle.recipe import Event, Recipe
from mottle.system import Machine, State, savable

Progress = Callable[[int, int | None], None]
"""Told how much is done, and out of how much if that is known."""

_CHUNK_SECONDS = 0.1
_LEAST_CHUNK = 16


class Run:
    """A state on its way through a recipe. A saved state has had its strokes already."""

    def __init__(self, recipe: Recipe, state: State | None = None, done: int = 0) -> None:
        self.recipe, self.system, self.done = recipe, recipe.system, done
        self.state = recipe.system.start(recipe.grid) if state is None else state
        self.past: list[Event] = []
        self.future = deque(sorted(recipe.events, key=lambda event: event.step))
        self._chunk = _LEAST_CHUNK
        while self.future and self.future[0].step <= done:
            self.apply(self.future.popleft(), strokes=state is None)

    def apply(self, event: Event, strokes: bool = True) -> None:
        """Make a change now, and remember it."""
        self.system.collect(self.state)
        self.system = event.applied_to(self.system)
        self.state = savable(self.state)  # Working memory may not suit the change.
        if event.stroke and strokes:
            self.system.brush(self.state, event.stroke)
        self.past.append(event)

    def advance_to(self, stop: int, machine: Machine, progress: Progress | None = None) -> None:
        """Take the steps up to `stop`, and the events up to and including it."""
        while self.done < stop:
            if progress:
                progress(self.done, stop)
            end = min(stop, self.future[0].step) if self.future else stop
            steps, began = min(self._chunk, end - self.done), time.perf_counter()
            self.system.advance(self.state, steps, machine)
            self._took(steps, began)
            while self.future and self.future[0].step <= self.done:
                self.apply(self.future.popleft())
        self.system.collect(self.state)

    def settle(self, machine: Machine, progress: Progress | None = None) -> None:
        """Advance until the state rests."""
        taken = None
        while taken is None:
            if progress:
                progress(self.done, None)
            began = time.perf_counter()
            taken = self.system.settle(self.state, self._chunk, machine)
            self._took(self._chunk if taken is None else taken, began)

    def _took(self, steps: int, began: float) -> None:
        """Size the next chunk so that progress and Ctrl-C feel quick."""
        self.done += steps
        if time.perf_counter() - began > _CHUNK_SECONDS:
            self._chunk = max(_LEAST_CHUNK, self._chunk // 2)
        elif steps == self._chunk:
            self._chunk *= 2

    def so_far(self) -> Recipe:
        """The recipe that leads to the present state."""
        return replace(self.recipe, steps=self.done, events=tuple(self.past))

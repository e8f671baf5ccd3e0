"""States kept along the way, so that going back need not replay a run from its start."""

from dataclasses import dataclass

import numpy as np

from mottle.core.stepper import State
from mottle.core.system import System

_FIRST_INTERVAL = 0.05


@dataclass(frozen=True)
class Checkpoint:
    """A run after some steps and some of its events."""

    step: int
    events: int
    system: System
    state: State

    @property
    def nbytes(self) -> int:
        """The memory that it holds."""
        return sum(np.asarray(array).nbytes for array in self.state.values())


@dataclass
class Checkpoints:
    """They are spaced by running time. When memory runs out, every other one goes."""

    budget: int
    kept: tuple[Checkpoint, ...] = ()
    interval: float = _FIRST_INTERVAL
    """The seconds of running between one and the next."""

    def add(self, new: Checkpoint) -> None:
        """Keep one, if it fits."""
        kept = {(one.step, one.events): one for one in (*self.kept, new)}
        self.kept = tuple(kept[place] for place in sorted(kept))
        while sum(one.nbytes for one in self.kept) > self.budget:
            self.kept, self.interval = self.kept[1::2], 2 * self.interval

    def latest(self, step: int) -> Checkpoint | None:
        """The last one that is not past this step."""
        return next((one for one in reversed(self.kept) if one.step <= step), None)

    def forget_after(self, step: int, events: int) -> None:
        """Drop those that a new event makes untrue."""
        self.kept = tuple(one for one in self.kept if one.step <= step and one.events <= events)

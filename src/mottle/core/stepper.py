"""What moves a state on."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

State = dict[str, NDArray[Any]]
"""Named arrays, and nothing else. Once a state is handed on, no one writes to it."""

MASK_KEY = "within_mask"
"""Where the state holds the mask of a system that knows nothing of masks."""


class Stepper(Protocol):
    """Takes steps from one state, under fixed parameters. It owns any caches and GPU buffers."""

    def advance(self, steps: int) -> int:
        """Take from 1 to this many steps, and return how many."""

    def snapshot(self) -> State:
        """The present state, which later steps leave alone."""


class InPlaceStepper:
    """Steps with a function that changes a state, giving it a copy of any that others can see."""

    def __init__(self, change: Callable[[State, int], object], state: State) -> None:
        self._change, self._state, self._is_shared = change, state, True
        self._recent: list[State] = []

    def advance(self, steps: int) -> int:
        if self._is_shared:
            self._state, self._is_shared = deepcopy(self._state), False
        if MASK_KEY in self._state:
            steps = 1
        if isinstance(returned := self._change(self._state, steps), dict):
            self._state |= returned
        clear_outside_mask(self._state)
        return steps

    def settle(self, steps: int) -> int | None:
        """It is at rest once a step leads back to the last state, or to the one before."""
        for taken in range(1, steps + 1):
            self._recent = [*self._recent[-1:], self.snapshot()]
            self.advance(1)
            if any(same_state(self._state, one) for one in self._recent):
                return taken
        return None

    def snapshot(self) -> State:
        self._is_shared = True
        return self._state


def clear_outside_mask(state: State) -> None:
    """Set each array that covers the grid to 0 outside the mask, if the state has one."""
    if (inside := state.get(MASK_KEY)) is not None:
        for array in state.values():
            if np.shape(array)[-2:] == inside.shape:
                array[..., ~inside] = 0
            elif np.shape(array)[:2] == inside.shape:
                array[~inside] = 0


def take_steps(stepper: Stepper, steps: int) -> State:
    """The state after exactly this many steps."""
    while steps > 0:
        steps -= stepper.advance(steps)
    return stepper.snapshot()


def same_state(one: State, other: State) -> bool:
    """Whether two states hold equal arrays."""
    return one.keys() == other.keys() and all(np.array_equal(one[k], other[k]) for k in one)

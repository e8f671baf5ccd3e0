"""Amari's field in one dimension, where his theory of bumps applies."""

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Doubles, Floats
from mottle.compute.motion import AT_REST, CYCLING, MOVING
from mottle.compute.neural_field import Coupling
from mottle.core.stepper import State
from mottle.systems.amari.stepper import SettlingStepper

# Whole-number weights add up to the same bits in any order, and so on any machine.
_SCALE = 2.0**36


class LineStepper(SettlingStepper):
    """Integrates w over the active cells, which lie `spacing` apart."""

    def __init__(
        self, state: State, coupling: Coupling, spacing: float, bias: Doubles, wrap: bool
    ) -> None:
        self._state, self._bias, self._wrap = state, bias, wrap
        self._reach = round(coupling.reach / spacing)
        w = coupling.at(np.arange(-self._reach, self._reach + 1) * spacing)
        self._weights = np.rint(w * spacing * _SCALE).astype(np.int64)

    def settle(self, steps: int) -> int | None:
        for step in range(steps):
            before = self._state["walls"]
            u = self._potential(before)
            walls = (u > 0).view(np.uint8)
            if np.array_equal(walls, before):
                motion = AT_REST
            else:
                motion = CYCLING if np.array_equal(self._potential(walls) > 0, before) else MOVING
            self._state = self._state | {"u": u, "walls": walls, "motion": np.array(motion, "i1")}
            if motion != MOVING:
                return step + 1
        return None

    def snapshot(self) -> State:
        return self._state

    def _potential(self, walls: NDArray[np.uint8]) -> Floats:
        padded = np.pad(walls.astype(np.int64), self._reach, "wrap" if self._wrap else "constant")
        summed = np.convolve(padded, self._weights, "valid")
        return np.asarray(self._bias + summed / _SCALE, np.float32)


def graph(u: Floats, rows: int, ranges: Doubles) -> Floats:
    """The area between u and the line u = 0."""
    low, high = ranges[0]
    curve, axis = ((high - value) * rows / (high - low) for value in (u, 0))
    top, bottom, row = np.minimum(curve, axis), np.maximum(curve, axis), np.arange(rows)[:, None]
    covered = np.minimum(bottom, row + 1) - np.maximum(top, row)
    return np.asarray(covered.clip(0, 1), np.float32)


def bump_widths(walls: NDArray[np.uint8], spacing: float, wrap: bool) -> list[float]:
    """The length of each run of active cells."""
    line = np.roll(walls, -int(walls.argmin())) if wrap else walls
    ends = np.flatnonzero(np.diff(line.astype(int), prepend=0, append=0))
    return [round(float(cells * spacing), 6) for cells in ends[1::2] - ends[::2]]

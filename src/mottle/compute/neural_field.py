"""A field of cells that excite near cells and inhibit farther ones, and fire above a threshold.

u ← bias + w ∗ [u > 0]        w(r) = K exp(−k r²) − M exp(−m r²)
"""

from math import pi, sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mottle.base.arrays import Doubles, Floats
from mottle.compute.motion import AT_REST, MOVING


class Coupling(NamedTuple):
    """The constants of w(r), in the order K, k, M, m."""

    excitation: float
    excitation_decay: float
    inhibition: float
    inhibition_decay: float

    @property
    def reach(self) -> int:
        """How many cells away w is cut off."""
        return _radius(min(self.excitation_decay, self.inhibition_decay))

    def at(self, r: ArrayLike) -> Doubles:
        """w(r)."""
        near, far = (size * np.exp(-decay * np.square(r)) for size, decay in (self[:2], self[2:]))
        return np.asarray(near - far)

    def weights(self) -> Doubles:
        """w on the grid: two normalised Gaussians, each cut off at four standard deviations."""
        offsets = np.arange(-self.reach, self.reach + 1)

        def gaussian(strength: float, decay: float) -> Doubles:
            line = np.exp(-decay * offsets**2) * (abs(offsets) <= _radius(decay))
            return np.asarray(strength * pi / decay * np.outer(line, line) / line.sum() ** 2)

        return gaussian(*self[:2]) - gaussian(*self[2:])


class NeuralField:
    """Steps `active`, a grid of 0 and 1, in place."""

    def __init__(
        self, active: NDArray[np.uint8], weights: Doubles, bias: Doubles, wrap: bool
    ) -> None:
        from mottle.compute import neural_kernel

        self._kernel, self.active, self._wrap, self.motion = neural_kernel, active, wrap, MOVING
        self._scale, self._stamps, self._stored = neural_kernel.fixed_point(weights, bias)
        neural_kernel.add_active(active, self._stored, self._stamps, wrap)
        self._due = neural_kernel.due_to_flip(active, self._stored)
        self._flipped = self._due[:0]

    def settle(self, steps: int) -> int | None:
        """Take up to this many steps. Returns how many if it rests or cycles, or else None."""
        self._due, self._flipped, taken, self.motion = self._kernel.advance(
            self.active, self._stored, self._stamps, self._wrap, self._due, steps
        )
        return None if self.motion == MOVING else taken

    def potential(self) -> Floats:
        """The potential u that gave the present cells: above 0 exactly where they are active."""
        active, stored = self.active, self._stored
        if self.motion != AT_REST:  # The kernel holds the next step's u, so undo the last flips.
            active, stored = active.copy(), stored.copy()
            self._kernel.advance(active, stored, self._stamps, self._wrap, self._flipped, 1)
        return self._kernel.decoded(active, stored, self._scale)


def _radius(decay: float) -> int:
    return int(4 / sqrt(2 * decay) + 0.5)

"""Steps an Amari field."""

from abc import ABC, abstractmethod

import numpy as np

from mottle.base.arrays import Doubles
from mottle.compute.neural_field import NeuralField
from mottle.core.stepper import State


class SettlingStepper(ABC):
    """Skips the steps that come after a field has come to rest, or has begun to cycle."""

    @abstractmethod
    def settle(self, steps: int) -> int | None:
        """Take up to this many steps. Returns how many it took if it settled, or else None."""

    def advance(self, steps: int) -> int:
        taken = self.settle(steps)
        if taken is not None and (steps - taken) % 2:  # A cycle has two steps.
            self.settle(1)
        return steps


class PlaneStepper(SettlingStepper):
    """It pays only for the cells that flip."""

    def __init__(self, state: State, weights: Doubles, bias: Doubles, wrap: bool) -> None:
        self._fixed = {name: array for name, array in state.items() if name not in ("u", "walls")}
        self._field = NeuralField(state["walls"].copy(), weights, bias, wrap)

    def settle(self, steps: int) -> int | None:
        return self._field.settle(steps)

    def snapshot(self) -> State:
        u = self._field.potential()
        motion = np.array(self._field.motion, np.int8)
        return self._fixed | {"u": u, "walls": (u > 0).view(np.uint8), "motion": motion}

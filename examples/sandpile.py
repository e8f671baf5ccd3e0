"""A whole new system: Bak, Tang and Wiesenfeld's sandpile.

python examples/sandpile.py sandpile --grains 20000 --zoom 4 -o pile.png -o pile.stl
python examples/sandpile.py run pile.png -o again.gif
"""

from typing import ClassVar

import numpy as np

import mottle
from mottle.cli.app import process


class Sandpile(mottle.System):
    """A heap of sand, whose cells topple onto their neighbours.

    a cell with 4 grains or more gives one to each side
    """

    name: ClassVar = "sandpile"
    look: ClassVar = "cells"

    grains: int = mottle.parameter(
        10_000, "Poured on the middle.", ge=0, le=10**9, slider=(0, 10**5)
    )

    def start(self, grid):
        sand = np.zeros(grid.shape, np.int64)
        sand[grid.shape[0] // 2, grid.shape[1] // 2] = self.grains
        return {"sand": sand}

    def advance(self, state, steps, machine):
        for _ in range(steps):
            falling = np.pad(state["sand"] // 4, 1)
            state["sand"] %= 4
            state["sand"] += (
                falling[:-2, 1:-1] + falling[2:, 1:-1] + falling[1:-1, :-2] + falling[1:-1, 2:]
            )

    def field(self, state):
        return (state["sand"].clip(0, 3) / 3).astype(np.float32)

    def default_steps(self, grid):
        return self.grains // 4


if __name__ == "__main__":
    process()

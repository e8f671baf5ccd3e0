"""Brush strokes on a grid."""

from itertools import pairwise
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from mottle.declare import Declared, parameter

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class Stroke(Declared):
    """A line of [x, y] points, in cells."""

    points: tuple[tuple[Coordinate, Coordinate], ...] = parameter(
        ..., "The line.", min_length=1, max_length=256
    )
    radius: float = parameter(..., "Half its width.", ge=0.5, le=256)
    erase: bool = parameter(False, "Take away instead of adding.")

    def cells(self, shape: tuple[int, ...], corner: tuple[int, int] = (0, 0)) -> NDArray[np.bool_]:
        """What it covers of a grid whose top-left cell is at the row and column `corner`."""
        covered = np.zeros(shape, bool)
        line = np.floor(self.points)[:, ::-1] - corner
        for a, b in pairwise([line[0], *line]):
            low = (np.minimum(a, b) - self.radius).clip(0, shape).astype(int)
            high = (np.maximum(a, b) + self.radius + 1).clip(0, shape).astype(int)
            y, x = np.ogrid[low[0] : high[0], low[1] : high[1]]
            dy, dx = b - a
            along = (((y - a[0]) * dy + (x - a[1]) * dx) / max(dy * dy + dx * dx, 1)).clip(0, 1)
            near = (y - a[0] - along * dy) ** 2 + (x - a[1] - along * dx) ** 2 <= self.radius**2
            covered[low[0] : high[0], low[1] : high[1]] |= near
        return covered

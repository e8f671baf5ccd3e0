"""Brush strokes on a grid."""

from itertools import pairwise
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from mottle.base.arrays import Doubles
from mottle.base.parameters import Parameters, parameter

_BOX = 256

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]


class Stroke(Parameters):
    """A brush stroke, which `Simulation.paint` hands to a system's `paint` method.

    Attributes:
        points: A line of 1 to 256 (x, y) points in cells, from the grid's top left.
        radius: Half its width, in cells.
        erase: Whether it takes away instead of adding.

    >>> def paint(self, state, stroke):
    ...     state["heat"][stroke.cells(state["heat"].shape)] = 0 if stroke.erase else 1
    """

    points: tuple[tuple[Coordinate, Coordinate], ...] = parameter(
        ..., "The line.", min_length=1, max_length=256
    )
    radius: float = parameter(..., "Half its width.", ge=0.5, le=256)
    erase: bool = parameter(False, "Take away instead of adding.")

    def cells(self, shape: tuple[int, ...], corner: tuple[int, int] = (0, 0)) -> NDArray[np.bool_]:
        """True for the cells that it covers, in an array of `shape`, which is (rows, columns).

        For a part of the grid, `corner` is the (row, column) of that part's top-left cell.
        """
        covered = np.zeros(shape, bool)
        line = np.floor(self.points)[:, ::-1] - corner
        for a, b in pairwise([line[0], *line]):
            dy, dx = b - a
            for rows, columns in self._boxes(a, b, shape):
                y, x = np.ogrid[rows, columns]
                along = (((y - a[0]) * dy + (x - a[1]) * dx) / max(dy * dy + dx * dx, 1)).clip(0, 1)
                gap = (y - a[0] - along * dy) ** 2 + (x - a[1] - along * dx) ** 2
                covered[rows, columns] |= gap <= self.radius**2
        return covered

    def columns(self, width: int) -> NDArray[np.bool_]:
        """True for the cells that it covers in one row of `width`, whatever its points' y."""
        return np.asarray(
            self.changed(points=[(x, 0) for x, _ in self.points]).cells((1, width))[0]
        )

    def _boxes(self, a: Doubles, b: Doubles, shape: tuple[int, ...]) -> list[tuple[slice, slice]]:
        """Small boxes along a segment, so that a long diagonal costs its length, not its area."""
        stops = np.linspace(a, b, 2 + int(np.abs(b - a).max() // _BOX))
        low = (np.minimum(stops[:-1], stops[1:]) - self.radius - 1).clip(0, shape).astype(int)
        high = (np.maximum(stops[:-1], stops[1:]) + self.radius + 2).clip(0, shape).astype(int)
        boxes = np.hstack([low, high])[(low < high).all(axis=1)].tolist()
        return [(slice(top, bottom), slice(left, right)) for top, left, bottom, right in boxes]

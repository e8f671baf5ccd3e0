"""Reduce a grid block by block."""

from typing import Any

from numpy import ufunc
from numpy.typing import NDArray


def blocks(combine: ufunc, cells: NDArray[Any], side: int) -> NDArray[Any]:
    """Each block of side x side cells as one value. Blocks at the far edges may be smaller."""
    for _ in range(2):
        total = cells[::side].copy(order="K")
        for offset in range(1, min(side, len(cells))):
            part = cells[offset::side]
            combine(total[: len(part)], part, out=total[: len(part)])
        cells = total.T
    return cells

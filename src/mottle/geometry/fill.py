"""Rasterise polygons with exact area coverage."""

import numpy as np

from mottle.base.arrays import Doubles, Floats
from mottle.compute.jit import kernel


@kernel
def coverage(edges: Doubles, top: int, rows: int, width: int) -> Floats:
    """How much of each pixel in some rows lies inside closed rings, given as x0, y0, x1, y1.

    Rings must not overlap, and holes must wind against their shells.
    """
    change = np.zeros((rows, width + 2), np.float64)
    for x0, y0, x1, y1 in edges:
        low, high = max(min(y0, y1), top), min(max(y0, y1), top + rows)
        if low >= high:
            continue
        slope, sign = (x1 - x0) / (y1 - y0), 1 if y1 > y0 else -1
        for row in range(int(low), int(np.ceil(high))):
            enter, leave = max(low, row), min(high, row + 1)
            a = min(max(x0 + (enter - y0) * slope, 0), width)
            b = min(max(x0 + (leave - y0) * slope, 0), width)
            left, right = min(a, b), max(a, b)
            for column in range(int(left), int(right) + 1):
                start, stop = max(left, column), min(right, column + 1)
                share = (stop - start) / (right - left) if right > left else 1.0
                rise, middle = sign * (leave - enter) * share, (start + stop) / 2 - column
                change[row - top, column] += rise * (1 - middle)
                change[row - top, column + 1] += rise * middle
    covered = np.empty((rows, width), np.float32)
    for row in range(rows):
        total = 0.0
        for column in range(width):
            total += change[row, column]
            covered[row, column] = min(abs(total), 1.0)
    return covered

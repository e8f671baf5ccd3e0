"""Rows of cells, 64 to a word with the leftmost in bit 0.

A row has a guard word before its cells and enough after them for a whole vector to overrun.
Its length is a whole number of vectors.
"""

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Integers

Words = Integers

WRAP, DEAD, LIVE = 0, 1, 2
"""What lies beyond the ends of a row."""
_GUARD_AFTER = 5


def pack(cells: NDArray[np.bool_]) -> Words:
    """Cells as words, along the last axis."""
    pitch = (1 + -(-cells.shape[-1] // 64) + _GUARD_AFTER + 3) // 4 * 4
    words = np.zeros((*cells.shape[:-1], pitch), "<i8")
    packed = np.packbits(cells, axis=-1, bitorder="little")
    words.view(np.uint8)[..., 8 : 8 + packed.shape[-1]] = packed
    return words


def unpack(words: Words, width: int) -> NDArray[np.uint8]:
    """Words as cells of 0 and 1."""
    return np.unpackbits(words.view(np.uint8)[..., 8:], axis=-1, count=width, bitorder="little")

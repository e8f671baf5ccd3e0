"""What kernels do with packed rows of cells (see `bits`), a vector of words at a time."""

from typing import Any

import numpy as np

from mottle.compute.bits import LIVE, WRAP, Words
from mottle.compute.jit import inline
from mottle.compute.vectors import load, splat


@inline
def set_edges(words: Words, row: int, width: int, edges: int) -> None:
    """Set the cell just beyond each end of a row, as `edges` says. `row` is its flat index."""
    first = last = np.int64(edges == LIVE)
    if edges == WRAP:
        first = words.flat[row + 1] & 1
        last = words.flat[row + 1 + (width - 1) // 64] >> ((width - 1) & 63) & 1
    words.flat[row] = -last
    end, bit = row + 1 + width // 64, width & 63
    words.flat[end] = words.flat[end] & ((1 << bit) - 1) | first << bit


@inline
def with_neighbours(words: Words, at: int) -> tuple[Any, Any, Any]:
    """Three vectors: the left neighbours, the cells at a flat index, and the right neighbours."""
    centre = load(words, at)
    return centre << 1 | load(words, at - 1) >> 63, centre, centre >> 1 | load(words, at + 1) << 63


@inline
def pick(choice: Any, if_set: Any, if_clear: Any) -> Any:
    """Bit by bit, one value or the other."""
    return if_clear ^ (choice & (if_set ^ if_clear))


@inline
def bit_everywhere(bits: int, number: int) -> Any:
    """A vector of all ones if bit `number` of `bits` is set, and otherwise of all zeros."""
    return splat(-np.int64(bits >> number & 1))

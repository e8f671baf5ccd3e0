"""Steps a neural field, at a cost that goes with the number of cells that flip on or off.

A flip adds or subtracts a "stamp", the weights round that cell. The potential is in fixed point,
so that this is exact in any order. Only the blocks that a flip touched are scanned again.

What is stored is -u, with the top bit inverted in active cells. So that bit says "due to flip",
and a scan only has to OR words together.
"""

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Doubles, Floats, Integers
from mottle.compute.jit import inline, kernel
from mottle.compute.motion import AT_REST, CYCLING, MOVING
from mottle.compute.vectors import WORDS, any_negative, load, store

_BLOCK_ROWS, _BLOCK_COLUMNS = 8, 16
_TOP_BIT = -(2**63)


def fixed_point(weights: Doubles, bias: Doubles) -> tuple[float, Integers, Integers]:
    """The scale, stamps that switch a cell off and on, and the potential of an empty field."""
    largest_bias = np.abs(weights).sum() + 1  # Beyond this, a bias decides the cell by itself.
    scale = 2.0 ** (50 - int(np.frexp(largest_bias)[1]))
    stamp = np.pad(np.rint(weights * scale), ((0, 0), (0, -len(weights) % WORDS)))
    height, width = bias.shape
    # Rows are an odd number of cache lines long, so that a stamp's rows do not evict each other.
    potential = np.zeros((height, -(-width // _BLOCK_COLUMNS) * _BLOCK_COLUMNS + 8), np.int64)
    scaled = bias.clip(-largest_bias, largest_bias) * -scale
    potential[:, :width] = np.rint(scaled, out=scaled)
    return scale, np.array([stamp, -stamp], np.int64), potential


def due_to_flip(active: NDArray[np.uint8], potential: Integers) -> Integers:
    """The flat indices of the cells that disagree with their potential."""
    return np.flatnonzero(potential[:, : active.shape[1]] < 0)


@kernel
def decoded(active: NDArray[np.uint8], stored: Integers, scale: float) -> Floats:
    """The stored fixed-point potential as floats."""
    u = np.empty(active.shape, np.float32)
    for y in range(active.shape[0]):
        for x in range(active.shape[1]):
            u[y, x] = -(stored[y, x] ^ (_TOP_BIT if active[y, x] else 0)) / scale
    return u


@kernel
def add_active(
    active: NDArray[np.uint8], potential: Integers, stamps: Integers, wrap: bool
) -> None:
    """Add the active cells to an empty field's potential."""
    height, width = active.shape
    for y in range(height):
        for x in range(width):
            if active[y, x]:
                _stamp(potential, width, stamps, active[y, x], y, x, wrap)


@kernel
def advance(
    active: NDArray[np.uint8],
    potential: Integers,
    stamps: Integers,
    wrap: bool,
    due: Integers,
    steps: int,
) -> tuple[Integers, Integers, int, int]:
    """Take up to `steps` steps. Returns the cells due next, those that flipped last, the steps
    taken, and the motion.

    With symmetric weights a cycle has period two (Goles and Olivos, 1980), so it shows as the
    same cells being due in two steps in a row.
    """
    height, width = active.shape
    reach = stamps.shape[1] // 2
    across = -(-width // _BLOCK_COLUMNS)
    is_touched = np.zeros(-(-height // _BLOCK_ROWS) * across, np.bool_)
    touched = np.empty(is_touched.size, np.int64)
    flipped = due[:0]
    for step in range(steps):
        if not due.size:
            return due, flipped, step, AT_REST
        count = 0
        for cell in due:
            y, x = divmod(cell, width)
            active[y, x] ^= 1
            _stamp(potential, width, stamps, active[y, x], y, x, wrap)
            row = y - reach
            while row <= y + reach:
                down, rows = _block(row, height, _BLOCK_ROWS)
                column = x - reach
                while column <= x + reach:
                    along, columns = _block(column, width, _BLOCK_COLUMNS)
                    if not is_touched[down * across + along]:
                        is_touched[down * across + along] = True
                        touched[count] = down * across + along
                        count += 1
                    column += columns
                row += rows
        flipped, found = due, 0
        due = np.empty(count * _BLOCK_ROWS * _BLOCK_COLUMNS, np.int64)
        for block in touched[:count]:
            is_touched[block] = False
            found = _scan(potential, width, block // across, block % across, due, found)
        due = due[:found].copy()
        if found == flipped.size and _same_cells(active, due, flipped):
            return due, flipped, step + 1, CYCLING
    return due, flipped, steps, MOVING if due.size else AT_REST


@inline
def _block(index: int, length: int, size: int) -> tuple[int, int]:
    """The block that holds a wrapped index, and how many cells of it are left from there."""
    if not 0 <= index < length:
        index %= length
    return index // size, min(size - index % size, length - index)


@inline
def _stamp(
    potential: Integers, width: int, stamps: Integers, on: int, y: int, x: int, wrap: bool
) -> None:
    height, pitch = potential.shape
    _, side, padded = stamps.shape
    left = x - side // 2
    potential[y, x] ^= _TOP_BIT
    for line in range(side):
        row = y - side // 2 + line
        if not 0 <= row < height:
            if not wrap:
                continue
            row %= height
        if left >= 0 and left + side <= width:
            to, source = row * pitch + left, (on * side + line) * padded
            for at in range(0, padded, WORDS):
                store(potential, to + at, load(potential, to + at) + load(stamps, source + at))
            continue
        column = left % width
        for at in range(side):
            if wrap or 0 <= left + at < width:
                potential[np.uintp(row), np.uintp(column)] += stamps[on, line, at]
            column = column + 1 if column + 1 < width else 0


@inline
def _scan(potential: Integers, width: int, down: int, along: int, due: Integers, found: int) -> int:
    height, pitch = potential.shape
    left = along * _BLOCK_COLUMNS
    for y in range(down * _BLOCK_ROWS, min((down + 1) * _BLOCK_ROWS, height)):
        at = y * pitch + left
        words = load(potential, at)
        for x in range(WORDS, _BLOCK_COLUMNS, WORDS):
            words = words | load(potential, at + x)
        if any_negative(words):
            for x in range(left, left + _BLOCK_COLUMNS):
                due[np.uintp(found)] = y * width + x
                found += potential[np.uintp(y), np.uintp(x)] < 0
    return found


@inline
def _same_cells(active: NDArray[np.uint8], one: Integers, other: Integers) -> bool:
    """Compare two sets of equal size, by marking one in a spare bit."""
    same = True
    for cell in one:
        active.flat[cell] |= 2
    for cell in other:
        same &= active.flat[cell] > 1
    for cell in one:
        active.flat[cell] &= 1
    return same

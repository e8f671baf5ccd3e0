"""Iterated function systems. A map is a 3x4 matrix [A | t], flattened; a 2-D map ignores z."""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Doubles, Floats, Indices, Integers
from mottle.compute.jit import helper, inline, kernel
from mottle.compute.threads import split, spread
from mottle.compute.vectors import prefetch

TABLE_BITS = 14
_WALKERS, _WARM_UP = 8, 24
_UNIT = 1 << 15
"""Points come in units, each with a random stream of its own, so any thread may take any unit."""
_UNITS_PER_THREAD = 8
_MOST_THREADS = 16
_PREFETCH_AHEAD, _BANDS = 32, 256
_MOST_HITS = 2**32 - 1
_SPLITMIX_STEP = np.uint64(0x9E3779B97F4A7C15)


class Walk(NamedTuple):
    """How a point moves."""

    maps: Doubles
    table: NDArray[np.uint8]
    """2**TABLE_BITS equally likely choices of map."""
    wrap_at: int | None
    """In a restricted game, the number of maps: a choice is added to the last, modulo this."""


@inline
def _mix(value: np.uint64) -> np.uint64:
    """SplitMix64's output function."""
    value = (value ^ value >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ value >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return value ^ value >> np.uint64(31)


@inline
def _choose(table: Any, wrap_at: Any, random: np.uint64, previous: Any) -> Any:
    choice = np.uintp(table[random & np.uint64((1 << TABLE_BITS) - 1)])
    if wrap_at is not None:
        choice += np.uintp(previous)
        choice -= np.uintp(wrap_at) * np.uintp(choice >= np.uintp(wrap_at))
    return choice


@inline
def _row(maps: Doubles, choice: Any, at: int, x: float, y: float, z: Any) -> Any:
    flat = maps[choice, at] * x + maps[choice, at + 1] * y + maps[choice, at + 3]
    return flat if z is None else flat + maps[choice, at + 2] * z


@inline
def _mapped(maps: Doubles, choice: Any, x: float, y: float, z: float) -> tuple[Any, Any, Any]:
    new_x, new_y = _row(maps, choice, 0, x, y, z), _row(maps, choice, 4, x, y, z)
    return new_x, new_y, _row(maps, choice, 8, x, y, z)


@kernel
def orbit(maps: Doubles, table: Any, wrap_at: int | None, seed: int, count: int) -> Doubles:
    """One point's path from the origin, as rows of x, y, z and the map that led there."""
    path = np.empty((count, 4))
    x = y = z = 0.0
    choice, stream = np.uintp(0), _mix(np.uint64(seed))
    for at in range(count):
        choice = _choose(table, wrap_at, _mix(stream + np.uint64(at) * _SPLITMIX_STEP), choice)
        x, y, z = _mapped(maps, choice, x, y, z)
        path[at, 0], path[at, 1], path[at, 2], path[at, 3] = x, y, z, choice
    return path


def scatter(
    counts: NDArray[np.uint32],
    walk: Walk,
    camera: Doubles,
    start: Doubles,
    seed: int,
    batch: int,
    steps: range,
    threads: int,
) -> None:
    """Add `batch` points a step to [row, column, (hits, sum of tints)].

    `camera` is two more rows of a map, from space to columns and rows. Threads sort their points
    into bands of cells and then share out the bands. So no thread needs a picture of its own,
    and the counting stays within a few pages of memory at a time.
    """
    per_step = -(-batch // _UNIT)
    threads = max(1, min(threads, _MOST_THREADS, batch * len(steps) // (4 * _UNIT)))
    tints = np.arange(len(walk.maps)) * 255 // max(1, len(walk.maps) - 1)
    share = _UNITS_PER_THREAD * (_UNIT // min(batch, _UNIT))
    unsorted, bins = np.empty((2, threads, _UNITS_PER_THREAD * _UNIT), np.int64)
    filled = np.zeros((threads, _BANDS + 1), np.intp)
    depth = start[2] if walk.maps[:, 8:].any() else None
    play = partial(
        _chaos_game, *walk, camera, start, depth, tints, len(counts), counts.shape[1], seed, batch
    )
    for first in range(steps.start * per_step, steps.stop * per_step, threads * share):
        spans = split(min(threads * share, steps.stop * per_step - first), threads)
        filled[:] = 0
        jobs = [
            (first + a, first + b, unsorted[t], bins[t], filled[t])
            for t, (a, b) in enumerate(spans)
        ]
        spread(lambda job: play(*job), jobs, threads)
        spread(partial(_tally, counts.reshape(-1, 2), bins, filled), range(threads), threads)


@kernel
def _chaos_game(
    maps: Doubles,
    table: Any,
    wrap_at: int | None,
    camera: Doubles,
    start: Doubles,
    depth: float | None,
    tints: Indices,
    height: int,
    width: int,
    seed: int,
    batch: int,
    first: int,
    stop: int,
    unsorted: Integers,
    bins: Integers,
    filled: Indices,
) -> None:
    per_step, used = (batch + _UNIT - 1) // _UNIT, 0
    walkers, chosen = np.empty((_WALKERS, 4)), np.empty(_WALKERS, np.uintp)
    xx, xy, xz, x0, yx, yy, yz, y0 = camera
    for unit in range(first, stop):
        stream = _mix(_mix(np.uint64(seed)) + np.uint64(unit))
        for walker in range(_WALKERS):  # They set out from a point of the attractor.
            for axis in range(3):
                walkers[walker, axis] = start[axis]
            chosen[walker] = start[3]
        random = np.uint64(0)
        for point in range(-_WARM_UP * _WALKERS, min(_UNIT, batch - unit % per_step * _UNIT)):
            if point & 3 == 0:
                stream += _SPLITMIX_STEP
                random = _mix(stream)
            at = np.uintp(point & (_WALKERS - 1))
            choice = chosen[at] = _choose(table, wrap_at, random, chosen[at])
            random >>= np.uint64(16)
            x, y = walkers[at, 0], walkers[at, 1]
            if depth is None:
                x, y = _row(maps, choice, 0, x, y, None), _row(maps, choice, 4, x, y, None)
                column, row = xx * x + x0, yy * y + y0
            else:
                x, y, z = _mapped(maps, choice, x, y, walkers[at, 2])
                walkers[at, 2] = z
                column, row = xx * x + xy * y + xz * z + x0, yx * x + yy * y + yz * z + y0
            walkers[at, 0], walkers[at, 1] = x, y
            if point >= 0 and 0 <= column < width and 0 <= row < height:
                unsorted[np.uintp(used)] = (int(row) * width + int(column)) << 8 | tints[choice]
                used += 1
    _sort_into_bands(unsorted[:used], bins, filled, height * width)


@helper
def _sort_into_bands(unsorted: Integers, bins: Integers, starts: Indices, cells: int) -> None:
    shift = 8
    while cells << 8 > _BANDS << shift:
        shift += 1
    for entry in unsorted:
        starts[np.uintp(entry >> shift)] += 1
    for band in range(_BANDS):
        starts[band + 1] += starts[band]
    for entry in unsorted:
        starts[np.uintp(entry >> shift)] -= 1
        bins[np.uintp(starts[np.uintp(entry >> shift)])] = entry


@kernel
def _tally(counts: NDArray[np.uint32], bins: Integers, starts: Indices, owner: int) -> None:
    for band in range(owner, _BANDS, len(bins)):
        for thread in range(len(bins)):
            entries = bins[thread, starts[thread, band] : starts[thread, band + 1]]
            for at, entry in enumerate(entries):
                ahead = np.uintp(min(at + _PREFETCH_AHEAD, len(entries) - 1))
                prefetch(counts, 2 * (entries[ahead] >> 8))
                cell = np.uintp(entry >> 8)
                # A full counter stays full. If it overflowed, the brightest cells would go dark.
                counts[cell, 0] = min(counts[cell, 0] + 1, _MOST_HITS)
                counts[cell, 1] = min(counts[cell, 1] + (entry & 255), _MOST_HITS)


@kernel
def hutchinson(
    marks: NDArray[np.uint8],
    spots: Floats,
    maps: Doubles,
    camera: Doubles,
    back: Doubles,
) -> tuple[NDArray[np.uint8], Floats]:
    """The union of a bitmap's images under all maps. A mark is 1 + the map that made it.

    Each marked cell keeps an exact point in `spots`, so rounding never adds up to a blur. Points
    alone would leave holes in solid parts, so those are also pulled through the inverse maps:
    `back` has a row of six for each invertible map, in cells, and then its mark.
    """
    height, width = marks.shape
    new_marks, new_spots = np.zeros_like(marks), np.zeros_like(spots)
    gaps = np.full((height, width), np.inf, np.float32)
    xx, xy, xz, x0, yx, yy, yz, y0 = camera
    for row in range(height):
        for column in range(width):
            for choice in range(len(maps) if marks[row, column] else 0):
                x, y, z = spots[row, column, 0], spots[row, column, 1], spots[row, column, 2]
                x, y, z = _mapped(maps, choice, x, y, z)
                across, down = xx * x + xy * y + xz * z + x0, yx * x + yy * y + yz * z + y0
                if not abs(across) + abs(down) + abs(z) < 1e15:
                    continue
                # The border, which is not shown, holds points that have strayed outside.
                to = int(min(max(down, 0), height - 1)), int(min(max(across, 0), width - 1))
                dx, dy = across - to[1] - 0.5, down - to[0] - 0.5
                if dx * dx + dy * dy < gaps[to]:
                    gaps[to], new_marks[to] = dx * dx + dy * dy, choice + 1
                    new_spots[to[0], to[1], 0], new_spots[to[0], to[1], 1] = x, y
                    new_spots[to[0], to[1], 2] = z
    for a, b, e, c, d, f, mark in back:
        for row in range(height):
            for column in range(width):
                across = a * (column + 0.5) + b * (row + 0.5) + e
                down = c * (column + 0.5) + d * (row + 0.5) + f
                if new_marks[row, column] or not (
                    1 <= across < width - 1 and 1 <= down < height - 1
                ):
                    continue
                i, j = int(down - 0.5), int(across - 0.5)
                upper = (marks[i, j] > 0) + (marks[i, j + 1] > 0)
                lower = (marks[i + 1, j] > 0) + (marks[i + 1, j + 1] > 0)
                if upper + lower >= 3:
                    new_marks[row, column] = mark
                    new_spots[row, column, 0] = (column + 0.5 - x0) / xx
                    new_spots[row, column, 1] = (row + 0.5 - y0) / yy
    return new_marks, new_spots

"""Forward Euler for Gray-Scott, several steps to each trip through memory.

The grid is cut into tiles. A tile's rows stream through a pipeline with one stage a time step,
and a stage keeps only its last two rows, so the work stays in cache. Each tile recomputes a
halo as wide as the pipeline is deep, which makes tiles independent of each other.

Neighbours are summed as (left + right) + (up + down). Mirroring the grid leaves those bits
alone, so a reflecting edge is only a halo read backwards. Recipes rely on the order of every
operation here: changing it changes the pictures that they regrow.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mottle.kernels.jit import helper, inline, kernel
from mottle.kernels.simd import LANES, fma, load, negate, splat, store, where_less
from mottle.kernels.threads import split, spread

Floats = NDArray[np.float32]

_TILE_WIDTH = 1024
_TILE_HEIGHT = 2048
_CELLS_PER_THREAD = 40_000
_MASK_RING = 32  # More rows than the deepest pipeline spans.
_ADDENDS = 8 * LANES
_FLOOR = 1e-18  # Keeps v clear of denormal numbers, which x86 handles slowly.


class Rule(NamedTuple):
    """The equations, with diffusion in grid units."""

    feed: float
    kill: float
    du: float
    dv: float
    dt: float
    nine_point: bool
    wrap: bool
    clip: bool


def advance(
    now: Floats,
    spare: Floats,
    inside: NDArray[np.bool_] | None,
    rule: Rule,
    steps: int,
    threads: int,
) -> tuple[Floats, Floats]:
    """Step `now`, which is u and v stacked. Returns the two buffers, the newer first.

    Cells that are not `inside` are held at v = 0. Holding u too would draw a hot, jagged rim.
    """
    _, height, width = now.shape
    threads = max(1, min(threads, height * width // _CELLS_PER_THREAD))
    bands = split(height, threads * -(-height // (threads * _TILE_HEIGHT)))
    strips = split(width, -(-width // _TILE_WIDTH))
    tiles = [(*band, *strip) for band in bands for strip in strips]
    depth = 8 if min(height // len(bands), width) < 400 else 16
    weights = _weights(rule)
    # Numba compiles a form for each pattern of Nones, with the unused work left out.
    dt = None if rule.dt == 1 else np.float32(rule.dt)
    corner = np.float32(0.25) if rule.nine_point else None
    ceiling = np.float32(1) if rule.clip else None
    for done in range(0, steps, depth):
        stages = min(depth, steps - done)
        work = partial(
            _advance_tile, now, spare, inside, weights, dt, corner, ceiling, rule.wrap, stages
        )
        spread(work, tiles, threads)
        now, spare = spare, now
    return now, spare


def _weights(rule: Rule) -> Floats:
    """Fold the equations into u' = u (keep_u - dt v²) + spread_u Σu + supply, and so for v."""
    share, total = (2 / 3, 5) if rule.nine_point else (1, 4)
    spread_u, spread_v = (float(np.float32(rule.dt * d * share)) for d in (rule.du, rule.dv))
    keep_u = float(np.float32(1 - total * spread_u - rule.dt * rule.feed))
    keep_v = 1 - total * spread_v - rule.dt * (rule.feed + rule.kill)
    supply = 1 - keep_u - total * spread_u  # dt * feed, rounded so that u = 1 stays at rest.
    return np.array([keep_u, keep_v, supply, _FLOOR, spread_u, spread_v], np.float32)


@kernel
def _advance_tile(
    now: Floats,
    out: Floats,
    inside: NDArray[np.bool_] | None,
    weights: Floats,
    dt: np.float32 | None,
    corner: np.float32 | None,
    ceiling: np.float32 | None,
    wrap: bool,
    stages: int,
    tile: tuple[int, int, int, int],
) -> None:
    top, bottom, left, right = tile
    _, height, width = now.shape
    columns = np.empty((right - left + 2 * stages + LANES - 1) // LANES * LANES, np.intp)
    for x in range(columns.size):
        columns[x] = _fold(left - stages + x, width, wrap)

    pitch = (columns.size + LANES + 15) // 16 * 16 | 16  # An odd number of cache lines.
    pair = 4 * pitch  # Two rows of u, then two of v.
    mask_at = _ADDENDS + (stages + 1) * pair
    memory = np.zeros(mask_at + (0 if inside is None else _MASK_RING * pitch), np.float32)
    for at in range(_ADDENDS):
        memory[at] = weights[at // LANES % 4]

    for y in range(0, bottom - top + 2 * stages, 2):
        newer = _ADDENDS + y // 2 % (stages + 1) * pair
        for row in range(2):
            source = _fold(top - stages + y + row, height, wrap)
            _read_row(now, source * width, columns, memory, newer + row * pitch)
            _read_row(now, (height + source) * width, columns, memory, newer + (2 + row) * pitch)
            if inside is not None:
                at = mask_at + (y + row) % _MASK_RING * pitch
                for x in range(columns.size):
                    memory[np.uintp(at + x)] = inside[source, np.uintp(columns[x])]
        for stage in range(1, min(stages, y // 2) + 1):
            older = (mask_at if newer == _ADDENDS else newer) - pair
            count = right - left + 2 * (stages - stage)
            _step_two_rows(
                memory, older, newer, pitch, count, weights, dt, corner, ceiling,
                inside, mask_at + stage, y - stage,
            )  # fmt: skip
            newer = older
        finished = top + y - 2 * stages
        for row in range(min(2, bottom - finished) if finished >= top else 0):
            for species in range(2):
                to = (species * height + finished + row) * width + left
                _write_row(memory, newer + (2 * species + row) * pitch, out, to, right - left)


@helper
def _fold(index: int, length: int, wrap: bool) -> int:
    """The cell of the grid that stands at an index beyond its edge."""
    if 0 <= index < length:
        return index
    if wrap:
        return index % length
    index %= 2 * length
    return min(index, 2 * length - 1 - index)


@inline
def _read_row(now: Floats, source: int, columns: NDArray[np.intp], memory: Floats, at: int) -> None:
    for x in range(0, columns.size, LANES):
        first = columns[np.uintp(x)]
        if columns[np.uintp(x + LANES - 1)] == first + LANES - 1:
            store(memory, at + x, load(now, source + first))
        else:
            for lane in range(x, x + LANES):
                memory[np.uintp(at + lane)] = now.flat[source + columns[np.uintp(lane)]]


@inline
def _write_row(memory: Floats, at: int, out: Floats, to: int, count: int) -> None:
    whole = count // LANES * LANES
    for x in range(0, whole, LANES):
        store(out, to + x, load(memory, at + x))
    for x in range(whole, count):
        out.flat[to + x] = memory[at + x]


@helper
def _step_two_rows(
    memory: Floats,
    older: int,
    newer: int,
    pitch: int,
    count: int,
    weights: Floats,
    dt: np.float32 | None,
    corner: np.float32 | None,
    ceiling: np.float32 | None,
    inside: NDArray[np.bool_] | None,
    mask_at: int,
    row: int,
) -> None:
    """Step the middle two of four rows, and write them over the older two, one cell leftward."""
    rates = splat(weights[4]), splat(weights[5])
    for x in range(0, count, LANES):
        u_at, v_at = older + x, older + x + 2 * pitch
        u1, sum_u1, u2, sum_u2 = _gather(memory, u_at, newer + x, pitch, corner)
        v1, sum_v1, v2, sum_v2 = _gather(memory, v_at, newer + x + 2 * pitch, pitch, corner)
        u1, v1 = _react(memory, 0, u1, v1, sum_u1, sum_v1, rates, dt, ceiling)
        u2, v2 = _react(memory, 4 * LANES, u2, v2, sum_u2, sum_v2, rates, dt, ceiling)
        if inside is not None:
            v1 = v1 * load(memory, mask_at + row % _MASK_RING * pitch + x)
            v2 = v2 * load(memory, mask_at + (row + 1) % _MASK_RING * pitch + x)
        store(memory, u_at, u1)
        store(memory, u_at + pitch, u2)
        store(memory, v_at, v1)
        store(memory, v_at + pitch, v2)


@inline
def _gather(memory: Floats, above: int, lower: int, pitch: int, corner: Any) -> tuple[Any, ...]:
    """The cells of the two middle rows, each followed by the sum of their neighbours."""
    upper, below = above + pitch, lower + pitch
    one, two = load(memory, upper + 1), load(memory, lower + 1)
    beside_one, beside_two = _beside(memory, upper), _beside(memory, lower)
    around_one = beside_one + (load(memory, above + 1) + two)
    around_two = beside_two + (load(memory, below + 1) + one)
    if corner is not None:
        around_one = fma(splat(corner), _beside(memory, above) + beside_two, around_one)
        around_two = fma(splat(corner), _beside(memory, below) + beside_one, around_two)
    return one, around_one, two, around_two


@inline
def _beside(memory: Floats, left: int) -> Any:
    return load(memory, left) + load(memory, left + 2)


@inline
def _react(
    memory: Floats,
    at: int,
    u: Any,
    v: Any,
    sum_u: Any,
    sum_v: Any,
    rates: Any,
    dt: Any,
    ceiling: Any,
) -> tuple[Any, Any]:
    # An fma overwrites its addend. Loading that afresh is free, while copying it from a
    # register would take a slot in the vector units, which are what limits this loop.
    keep_u, keep_v = load(memory, at), load(memory, at + LANES)
    supply, floor = load(memory, at + 2 * LANES), load(memory, at + 3 * LANES)
    dt_v = v if dt is None else splat(dt) * v
    new_u = fma(u, fma(negate(dt_v), v, keep_u), fma(rates[0], sum_u, supply))
    new_v = fma(v, fma(dt_v, u, keep_v), fma(rates[1], sum_v, floor))
    if ceiling is not None:
        return _clip(new_u, splat(ceiling)), _clip(new_v, splat(ceiling))
    return new_u, new_v


@inline
def _clip(value: Any, high: Any) -> Any:
    return where_less(high, value, high, where_less(value, splat(0.0), splat(0.0), value))

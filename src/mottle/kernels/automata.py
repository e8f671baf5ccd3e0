"""Elementary and Life-like automata on packed rows (see `bits`), a vector of words at a time."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mottle.kernels.bits import Words
from mottle.kernels.jit import helper, inline, kernel
from mottle.kernels.simd import WORDS, load, splat, store
from mottle.kernels.threads import split, spread

WRAP, DEAD, LIVE = 0, 1, 2
_BAND_WORDS, _DEPTH, _STRIP_ROWS = 20_000, 16, 24


@inline
def _set_edges(words: Words, row: int, width: int, edges: int) -> None:
    """Put the cells just beyond each end of the row at this flat index in place."""
    first = last = np.int64(edges == LIVE)
    if edges == WRAP:
        first = words.flat[row + 1] & 1
        last = words.flat[row + 1 + (width - 1) // 64] >> ((width - 1) & 63) & 1
    words.flat[row] = -last
    end, bit = row + 1 + width // 64, width & 63
    words.flat[end] = words.flat[end] & ((1 << bit) - 1) | first << bit


@inline
def _three(words: Words, at: int) -> tuple[Any, Any, Any]:
    """The cells at a flat index between their left and right neighbours."""
    centre = load(words, at)
    return centre << 1 | load(words, at - 1) >> 63, centre, centre >> 1 | load(words, at + 1) << 63


@inline
def _pick(choice: Any, if_set: Any, if_clear: Any) -> Any:
    return if_clear ^ (choice & (if_set ^ if_clear))


@inline
def _flag(bits: int, number: int) -> Any:
    return splat(-np.int64(bits >> number & 1))


@inline
def _elementary_row(rows: Words, source: int, to: int, first: int, last: int, rule: int) -> None:
    for at in range(first, last + 1, WORDS):
        left, centre, right = _three(rows, source + at)
        high = _pick(
            centre,
            _pick(right, _flag(rule, 7), _flag(rule, 6)),
            _pick(right, _flag(rule, 5), _flag(rule, 4)),
        )
        low = _pick(
            centre,
            _pick(right, _flag(rule, 3), _flag(rule, 2)),
            _pick(right, _flag(rule, 1), _flag(rule, 0)),
        )
        store(rows, to + at, _pick(left, high, low))


@kernel
def elementary(rows: Words, width: int, rule: int, edges: int, done: int, steps: int) -> None:
    """Add generations to a ring of rows, in which generation n is row n modulo their number."""
    count, pitch = rows.shape
    row = done % count
    _set_edges(rows, row * pitch, width, edges)
    for _ in range(steps):
        after = row + 1 if row + 1 < count else 0
        _elementary_row(rows, row * pitch, after * pitch, 1, (width + 63) // 64, rule)
        _set_edges(rows, after * pitch, width, edges)
        row = after


@kernel
def centre_column(rows: Words, rule: int, column: NDArray[np.uint8], done: int, steps: int) -> None:
    """Fill in part of the centre column on an unbounded line, from two rows used in turn.

    Only the words that both feel the first cell and can still reach the column are computed.
    """
    pitch = rows.shape[1]
    middle = pitch // 2
    for step in range(done, done + steps):
        source, to = step % 2 * pitch, (step + 1) % 2 * pitch
        column[step] = rows.flat[source + middle] & 1
        reach = min(step, len(column) - step) // 64 + 2
        background = rows.flat[source] & 1
        _elementary_row(rows, source, to, middle - reach, middle + reach, rule)
        for at in (
            0,
            middle - reach - 2,
            middle - reach - 1,
            middle + reach + 1,
            middle + reach + 2,
        ):
            rows.flat[to + at] = -(rule >> (7 * background) & 1)


def life(
    planes: Words, width: int, rule: tuple[int, int, int], edges: int, steps: int, threads: int
) -> Words:
    """Step [plane, row, word]. Plane 0 is the live cells; any others count a dying cell's age.

    `rule` is the birth and survival counts as bit sets, and the number of states. Bands of rows
    take several steps at a time in cache, each recomputing a halo.
    """
    _, height, pitch = planes.shape
    threads = max(1, min(threads, height * pitch // 4000))
    bands = split(height, threads * -(-height // (threads * max(8 * _DEPTH, _BAND_WORDS // pitch))))
    # Conway's own rule compiles to a form that is twice as fast.
    table = None if rule[:2] == (0b1000, 0b1100) else rule[:2]
    spare = np.zeros_like(planes)
    for done in range(0, steps, _DEPTH):
        work = partial(
            _life_band, planes, spare, width, table, rule[2], edges, min(_DEPTH, steps - done)
        )
        spread(work, bands, threads)
        planes, spare = spare, planes
    return planes


@kernel
def _life_band(
    planes: Words,
    out: Words,
    width: int,
    table: Any,
    states: int,
    edges: int,
    steps: int,
    band: tuple[int, int],
) -> None:
    count, height, pitch = planes.shape
    top, bottom = band[0] - steps, band[1] + steps
    if edges != WRAP:
        top, bottom = max(top, -1), min(bottom, height + 1)
    rows, words = bottom - top, (width + 63) // 64
    now, ages = np.empty((rows, pitch), np.int64), np.empty((count - 1, rows, pitch), np.int64)
    for row in range(rows):
        beyond = edges != WRAP and not 0 <= top + row < height
        source = (top + row) % height
        for at in range(pitch):
            now[row, at] = -np.int64(edges == LIVE) if beyond else planes[0, source, at]
        for plane in range(1, count):
            for at in range(pitch):
                ages[plane - 1, row, at] = planes[plane, source, at]
    after = now.copy()
    for left in range(steps - 1, -1, -1):
        first, stop = max(1, band[0] - top - left), min(rows - 1, band[1] - top + left)
        for row in range(first - 1, stop + 1):
            _set_edges(now, row * pitch, width, edges)
        for strip in range(first, stop, _STRIP_ROWS):
            for at in range(1, words + 1, WORDS):
                _life_strip(now, after, strip * pitch + at, min(_STRIP_ROWS, stop - strip), table)
        if states > 2:
            _age(now, after, ages, first * pitch, stop * pitch, states)
        now, after = after, now
    for row in range(band[0], band[1]):
        for plane in range(count):
            source_row = now[row - top] if plane == 0 else ages[plane - 1, row - top]
            for at in range(1, words + 1):
                out[plane, row, at] = source_row[at]


@inline
def _add(a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    odd = a ^ b
    return odd ^ c, _pick(odd, c, a)


@inline
def _life_strip(now: Words, after: Words, at: int, rows: int, table: Any) -> None:
    """Walk down a column of vectors, so that each row's sum of three is found once."""
    pitch = now.shape[1]
    left, alive, right = _three(now, at - pitch)
    above = _add(left, alive, right)
    left, alive, right = _three(now, at)
    level = _add(left, alive, right)
    for _ in range(rows):
        left, under, right = _three(now, at + pitch)
        below = _add(left, under, right)
        # The 3x3 block holds ones + 2 (carry + twos) + 4 fours live cells.
        ones, carry = _add(above[0], level[0], below[0])
        twos, fours = _add(above[1], level[1], below[1])
        if table is None:
            odd_twos = carry ^ twos
            three = _pick(fours, splat(np.int64(0)), odd_twos)
            four = _pick(odd_twos, splat(np.int64(0)), fours ^ carry)
            store(after, at, _pick(ones, three, four & alive))
        else:
            store(after, at, _look_up(table, alive, ones, carry, twos, fours))
        above, level, alive, at = level, below, under, at + pitch


@inline
def _look_up(table: Any, alive: Any, ones: Any, carry: Any, twos: Any, fours: Any) -> Any:
    odd, both = carry ^ twos, carry & twos
    two, four = _fate(table, alive, ones, 2), _fate(table, alive, ones, 4)
    few = _pick(odd, two, _pick(both, four, _fate(table, alive, ones, 0)))
    many = _pick(odd, _fate(table, alive, ones, 6), _pick(both, _fate(table, alive, ones, 8), four))
    return _pick(fours, many, few)


@inline
def _fate(table: Any, alive: Any, ones: Any, total: int) -> Any:
    """The outcome for a block of `total` + `ones` live cells, the middle one included."""
    birth, survival = table[0], table[1] << 1
    born = _pick(ones, _flag(birth, total + 1), _flag(birth, total))
    return _pick(alive, _pick(ones, _flag(survival, total + 1), _flag(survival, total)), born)


@helper
def _age(now: Words, after: Words, ages: Words, start: int, stop: int, states: int) -> None:
    """Dying cells block births, and count up until they are gone."""
    none, size = splat(np.int64(0)), now.size
    for at in range(start, stop, WORDS):
        dying, too_young = none, none
        for plane in range(len(ages)):
            bit = load(ages, plane * size + at)
            dying, too_young = dying | bit, too_young | (bit ^ _flag(states - 2, plane))
        alive = _pick(dying, none, load(after, at))
        store(after, at, alive)
        carry = dying | _pick(alive, none, load(now, at))
        for plane in range(len(ages)):
            bit = load(ages, plane * size + at)
            store(ages, plane * size + at, (bit ^ carry) & too_young)
            carry = carry & bit

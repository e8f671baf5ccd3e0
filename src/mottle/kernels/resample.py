"""Smooth resampling that knows about wrapped edges.

Only IEEE sums and products in a fixed order, so every machine gives the same bits.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_REACH = 3
_STRIP_CELLS = 1 << 17


def resample(values: Floats, shape: tuple[int, int], wrap: bool) -> Floats:
    """`values` on a grid of another shape that covers the same area."""
    out = np.empty(shape, np.float32)
    for rows, strip in strips(values, shape, wrap):
        out[rows] = strip
    return out


def strips(values: Floats, shape: tuple[int, int], wrap: bool) -> Iterator[tuple[slice, Floats]]:
    """The resampled rows, a few at a time, so that a huge picture needs no float copy."""
    height, width = shape
    step = max(1, _STRIP_CELLS // max(width, values.shape[1]))
    spans = [slice(top, top + step) for top in range(0, height, step)]
    if values.shape == shape:
        yield from ((rows, values[rows]) for rows in spans)
        return
    across = _taps(values.shape[1], width, wrap)
    sources, weights = _taps(values.shape[0], height, wrap)
    for rows in spans:
        needed, order = np.unique(sources[:, rows], return_inverse=True)
        wide = np.ascontiguousarray(_blend(np.ascontiguousarray(values[needed].T), *across).T)
        yield rows, _blend(wide, order.reshape(len(sources), -1), weights[:, rows])


def _blend(rows: Floats, sources: NDArray[np.intp], weights: Floats) -> Floats:
    total: Floats = rows[sources[0]] * weights[0, :, None]
    for source, weight in zip(sources[1:], weights[1:], strict=True):
        total += rows[source] * weight[:, None]
    return total


def _taps(old: int, new: int, wrap: bool) -> tuple[NDArray[np.intp], Floats]:
    """Which old cells each new cell blends, and by how much. Both are [tap, new cell]."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    stretch = max(1, old / new)
    reach = int(np.ceil(_REACH * stretch))
    sources = np.floor(centres).astype(np.intp) + np.arange(1 - reach, reach + 1)[:, None]
    weights = _keys(np.abs(sources - centres) / stretch)
    weights /= np.cumsum(weights, axis=0)[-1]
    if wrap:
        return sources % old, weights.astype(np.float32)
    sources %= 2 * old
    return np.minimum(sources, 2 * old - 1 - sources), weights.astype(np.float32)


def _keys(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """Keys' six-point cubic. Unlike Lanczos, it leaves no ripple on an even slope."""
    near = (16 * x - 28) * x * x + 12
    middle = ((-7 * x + 36) * x - 59) * x + 30
    far = ((x - 8) * x + 21) * x - 18
    return np.select([x < 1, x < 2, x < 3], [near, middle, far]) / 12

"""Smooth resampling, with wrapped or mirrored edges.

It uses only IEEE sums and products in a fixed order, so every machine gives the same bits.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np

from mottle.base.arrays import Doubles, Floats, Indices

Look = Literal["tones", "shapes", "cells"]
"""How a field is enlarged: as smooth tones, as shapes with a crisp outline, or as squares."""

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
        needed, places = np.unique(sources[:, rows], return_inverse=True)
        wide = np.ascontiguousarray(_blend(np.ascontiguousarray(values[needed].T), *across).T)
        yield rows, _blend(wide, places.reshape(len(sources), -1), weights[:, rows])


def scaled(
    field: Floats, size: tuple[int, int], *, look: Look, wrap: bool
) -> Iterator[tuple[slice, Floats]]:
    """The field at the picture's size, still from 0 to 1, a few rows at a time."""
    width, height = size
    zoom = min(width / field.shape[1], height / field.shape[0])
    if look == "cells" and zoom > 1:
        columns = (2 * np.arange(width) + 1) * field.shape[1] // (2 * width)
        sources = (2 * np.arange(height) + 1) * field.shape[0] // (2 * height)
        for top in range(0, height, 64):
            yield slice(top, top + 64), field[sources[top : top + 64]][:, columns]
        return
    crisp = look == "shapes" and zoom > 1
    for rows, strip in strips(softened(field, wrap) if crisp else field, (height, width), wrap):
        yield rows, ((strip - 0.5) * (2.5 * zoom) + 0.5 if crisp else strip).clip(0, 1)


def softened(field: Floats, wrap: bool) -> Floats:
    """A two-level field blurred by about a cell, so that its outline is not jagged."""
    for _ in range(4):
        padded = np.pad(field, ((1, 1), (0, 0)), "wrap" if wrap else "edge")
        field = np.asarray((padded[:-2] + padded[2:] + 2 * field).T / 4, np.float32)
    return field


def _blend(rows: Floats, sources: Indices, weights: Floats) -> Floats:
    total: Floats = rows[sources[0]] * weights[0, :, None]
    for source, weight in zip(sources[1:], weights[1:], strict=True):
        total += rows[source] * weight[:, None]
    return total


def _taps(old: int, new: int, wrap: bool) -> tuple[Indices, Floats]:
    """Which old cells each new cell blends, and by how much. Both are [tap, new cell]."""
    centres = (np.arange(new) + 0.5) * old / new - 0.5
    stretch = max(1, old / new)
    reach = int(np.ceil(_REACH * stretch))
    sources = np.floor(centres).astype(np.intp) + np.arange(1 - reach, reach + 1)[:, None]
    weights = _keys_cubic(np.abs(sources - centres) / stretch)
    weights /= np.cumsum(weights, axis=0)[-1]
    if wrap:
        return sources % old, weights.astype(np.float32)
    sources %= 2 * old
    return np.minimum(sources, 2 * old - 1 - sources), weights.astype(np.float32)


def _keys_cubic(x: Doubles) -> Doubles:
    """Keys' six-point cubic. Unlike Lanczos, it leaves no ripple on an even slope."""
    near = (16 * x - 28) * x * x + 12
    middle = ((-7 * x + 36) * x - 59) * x + 30
    far = ((x - 8) * x + 21) * x - 18
    return np.select([x < 1, x < 2, x < 3], [near, middle, far]) / 12

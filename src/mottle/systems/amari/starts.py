"""What an Amari field begins with: its stimulus, and its first potential."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Floats
from mottle.base.errors import InputError
from mottle.compute import noise
from mottle.core.domain import Domain
from mottle.core.stepper import State

Region = NDArray[np.bool_]
Patch = tuple[int, int, int, int]
"""Top, left, bottom and right, measured from the spark's cell."""


def stimulus(domain: Domain) -> State:
    """s itself as "stimulus", or as "noise": a fraction of −h, too weak to fire a cell."""
    given = domain.inputs.get("stimulus")
    if isinstance(given, str):
        return {"stimulus": np.full(domain.shape, float(given))}
    if (array := domain.array("stimulus", "s")) is not None:
        return {"stimulus": array.astype(np.float64)}
    share = noise.uniform(domain.seed, 0, domain.shape)
    ink = domain.ink("stimulus")
    return {"noise": share if ink is None else (share + ink * np.float32(3 / 256)) / 4}


def potential(
    domain: Domain,
    inside: Region | None,
    ignite: Sequence[tuple[float, float]],
    resting: float,
    spark: Sequence[Patch],
) -> Floats:
    """The start's own u, or h. Sparks and a start picture's figure stand at −h."""
    array, figure = domain.array("start", "u"), domain.region("start")
    lit = np.zeros(domain.shape, bool) if figure is None else figure
    if ignite or "start" not in domain.inputs:
        for row, column in _sparks(domain, inside, ignite):
            for patch in spark:
                top, left, bottom, right = np.add(patch, (row, column) * 2).clip(0)
                lit[top:bottom, left:right] = True
    rest = np.float32(resting)
    u = np.where(lit, -rest, rest if array is None else array.astype(np.float32))
    return u if inside is None else np.where(inside, u, rest)


def _sparks(
    domain: Domain, inside: Region | None, ignite: Sequence[tuple[float, float]]
) -> list[tuple[int, int]]:
    """The cells that were asked for, or the centre, or the deepest cell of each piece of a mask."""
    height, width = domain.shape
    sparks = [(int(y // domain.zoom), int(x // domain.zoom)) for x, y in ignite]
    for (x, y), (row, column) in zip(ignite, sparks, strict=True):
        if not (0 <= row < height and 0 <= column < width):
            raise InputError(f"ignite {x:g},{y:g} is outside the picture.")
        if inside is not None and not inside[row, column]:
            raise InputError(f"ignite {x:g},{y:g} is outside the mask.")
    if sparks or inside is None:
        return sparks or [(height // 2, width // 2)]
    from scipy import ndimage

    pieces, count = ndimage.label(inside)
    depth = ndimage.distance_transform_cdt(np.pad(inside, 1), "taxicab")[1:-1, 1:-1]
    return list(ndimage.maximum_position(depth, pieces, np.arange(1, count + 1)))

"""From a field to polygons, and back. x runs right and y down, from the top-left corner."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from mottle.render.network import Points

Shape: TypeAlias = Any
"""A Shapely geometry."""


def trace(field: NDArray[Any], level: float, wrap: bool = False) -> Shape:
    """Where a field is above a level, in cells, cut off square at the field's border."""
    import contourpy

    height, width = field.shape
    padded = np.pad(field.astype(np.float64), 1, "wrap" if wrap else "edge")
    for rim in (padded, padded.T):  # The border lies half a cell beyond the outermost centres.
        rim[[0, -1]] = (rim[[0, -1]] + rim[[1, -2]]) / 2
    # A value at the level would pinch the outline to a point.
    padded[np.abs(padded - level) < 1e-3] = level - 1e-3
    x, y = (np.arange(-0.5, side + 1).clip(0, side) for side in (width, height))
    generator = contourpy.contour_generator(x, y, padded, fill_type="ChunkCombinedOffsetOffset")
    filled: Any = generator.filled(level, np.inf)
    (points,), (rings,), (shells,) = filled
    if points is None:
        return shapely.MultiPolygon()
    offsets = rings.astype(np.int64), shells.astype(np.int64)
    return shapely.multipolygons(
        shapely.from_ragged_array(shapely.GeometryType.POLYGON, points, offsets)
    )


def polygons(shape: Shape) -> list[Shape]:
    """The pieces of a shape that have area."""
    return [part for part in shapely.get_parts(shapely.get_parts(shape)) if part.area > 0]


def rings(shape: Shape) -> list[Points]:
    """Every outline as a closed line, with holes winding against their shells."""
    outlines = shapely.get_rings(shapely.orient_polygons(np.array(polygons(shape), object)))
    return [shapely.get_coordinates(ring) for ring in outlines]


def moved(shape: Shape, scale: Any = 1, shift: Any = 0) -> Shape:
    """The shape scaled about the origin, and then shifted."""
    return shapely.transform(shape, lambda points: points * scale + shift)


def covered(
    paths: Sequence[Points], size: tuple[int, int]
) -> Iterator[tuple[slice, NDArray[np.float32]]]:
    """How much of each pixel some rings cover, a few rows at a time."""
    from mottle.kernels.fill import coverage

    width, height = size
    edges = np.concatenate([np.empty((0, 4)), *(np.hstack([r[:-1], r[1:]]) for r in paths)])
    step = max(16, (1 << 21) // width)
    for top in range(0, height, step):
        rows = min(step, height - top)
        yield slice(top, top + rows), coverage(edges, top, rows, width)


def bitmap(shape: Shape, size: tuple[int, int]) -> NDArray[np.bool_]:
    """The pixels that the shape covers by half or more."""
    return np.concatenate([strip >= 0.5 for _, strip in covered(rings(shape), size)])

"""The ground that a maze is built on: the mask's outline, joined into one room."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np
import shapely
from scipy import ndimage

from mottle.base.errors import InputError
from mottle.compute.resample import softened
from mottle.core.domain import PICTURE
from mottle.geometry import shapes
from mottle.geometry.fabrication import bridges
from mottle.geometry.outline import Shape, bitmap, moved, polygons, trace
from mottle.systems.maze.arithmetic import ARITHMETICS, Arithmetic
from mottle.systems.maze.layout import Layout
from mottle.systems.maze.proportions import CORRIDOR, FILLET, WALL

_NAMED_SHAPE = (1200, 1200)
_DUST = 4
"""Specks of a mask under this many cells are noise, not pieces."""


@dataclass(frozen=True)
class Ground:
    """One polygon for the maze's silhouette, and one for the floor inside its frame."""

    outline: Shape
    room: Shape
    arithmetic: Arithmetic

    @cached_property
    def mid_frame(self) -> Shape:
        """The room widened to the centre line of its frame."""
        return self.arithmetic.buffer(self.room, WALL / 2)


def placed(layout: Layout) -> Shape:
    """The mask's outline in pixels: fitted to the picture, or within the margin if it must be."""
    (width, height), margin = layout.size, min(layout.margin, 0.2 * min(layout.size))
    low, high = np.array([margin, margin + layout.heading]), np.array([width, height]) - margin
    if layout.mask is None:
        return shapely.box(*low, *high)
    if isinstance(layout.mask, str):
        ink = shapes.draw(layout.mask, _NAMED_SHAPE).astype(np.float32)
    else:
        ink = (layout.mask[PICTURE] / 255).astype(np.float32)
    if not (ink >= 0.5).any():
        raise InputError("The mask is empty. Its dark or opaque part is where the maze goes.")
    blurred = softened(ink, wrap=False)
    # Blurring smooths a jagged outline, but would wipe out a hairline drawing.
    faithful = (blurred >= 0.5).sum() > 0.9 * (ink >= 0.5).sum()
    shape = trace(blurred if faithful else ink, 0.49)
    shape = ARITHMETICS[layout.design.arithmetic].snap(shape).simplify(0.3)
    extent = np.array(ink.shape[::-1])
    scale = (layout.size / extent).min()
    shape = moved(shape, scale, (layout.size - scale * extent) / 2)
    corners = np.reshape(shape.bounds, (2, 2))
    if (corners[0] >= low).all() and (corners[1] <= high).all():
        return shape
    scale = min(1, ((high - low) / (corners[1] - corners[0])).min())
    return moved(shape, scale, (low + high) / 2 - scale * corners.mean(axis=0))


def girth(shape: Shape) -> float:
    """The shape's typical width: 4 times the median distance to its edge, as in a plain strip."""
    corners = np.reshape(shape.bounds, (2, 2))
    extent = corners[1] - corners[0]
    scale = min(250 / sqrt(shape.area), 1500 / extent.max())
    width, height = (extent * scale + 3).astype(int)
    inside = bitmap(moved(shape, scale, 1 - corners[0] * scale), (width, height))
    thinnest = 2 * shape.area / shape.length
    if inside.sum() < 0.5 * shape.area * scale**2 or thinnest * scale < 4:
        return float(thinnest)
    return float(4 * (np.median(ndimage.distance_transform_edt(inside)[inside]) - 0.5) / scale)


def prepare(layout: Layout) -> Ground:
    """Join every piece of the mask by the shortest corridors."""
    arithmetic = ARITHMETICS[layout.design.arithmetic]
    buffer = arithmetic.buffer
    pieces = [p for p in polygons(moved(placed(layout), 1 / layout.zoom)) if p.area >= _DUST]
    depth = WALL + CORRIDOR / 2
    # A piece too small to walk in still gets a room, at its deepest point.
    cores = [
        core
        for piece in pieces
        for core in polygons(buffer(piece, -depth)) or [buffer(arithmetic.deepest(piece), 1)]
    ]
    whole = shapely.multipolygons(pieces)
    joins = bridges(cores, CORRIDOR / 2, prefer=whole, triangulate=arithmetic.triangles)
    paths = [buffer(join, 0.25, quad_segs=8) for join in joins]
    middle = arithmetic.snap(shapely.union_all([*cores, *paths]))
    floor = buffer(middle, CORRIDOR / 2)
    # Give back the sharp corners that the cores rounded off, but no narrow necks.
    corners = buffer(whole, -WALL - FILLET).intersection(buffer(middle, 0.62 * CORRIDOR - FILLET))
    room = _without_small_holes(_largest(floor.union(buffer(corners, FILLET))))
    outline = arithmetic.snap(shapely.union_all([*pieces, buffer(room, WALL)]))
    outline = _without_small_holes(_largest(buffer(buffer(outline, 1), -1)))
    return Ground(outline, room.simplify(0.02), arithmetic)


def _largest(shape: Shape) -> Shape:
    return max(polygons(shape), key=lambda piece: piece.area)


def _without_small_holes(polygon: Shape) -> Shape:
    holes = [ring for ring in polygon.interiors if shapely.Polygon(ring).area > WALL * WALL]
    return shapely.Polygon(polygon.exterior, holes)

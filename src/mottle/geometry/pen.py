"""Paths for a pen or a cutter."""

from collections.abc import Sequence

import numpy as np
import shapely
from scipy.spatial import KDTree

from mottle.base.arrays import Points
from mottle.base.errors import InputError
from mottle.geometry.network import skeleton, smoothed
from mottle.geometry.outline import Shape, bitmap, moved, rings

_MOST_PIXELS = 4096
_MOST_LINE_LENGTH = 30_000_000


def centre_lines(shape: Shape, size: tuple[int, int]) -> list[Points]:
    """The lines down the middle of a shape's strokes. A spot becomes a dot."""
    stroke = 2 * shape.area / shape.length
    scale = min(8 / stroke, _MOST_PIXELS / max(size))
    width, height = (max(1, round(side * scale)) for side in size)
    thin = skeleton(bitmap(moved(shape, scale), (width, height)))
    kept = thin.without_spurs(0.8 * stroke * scale)
    pieces = thin.pieces()
    lines = [smoothed(thin.points[chain.nodes], 8) for chain in thin.chains(kept)]
    bare = np.setdiff1d(pieces, pieces[thin.links[kept, 0]])
    dots = thin.points[np.unique(pieces, return_index=True)[1][bare]]
    lines += [dot + np.array([[-0.2, 0], [0.2, 0]]) for dot in dots]
    simple = (shapely.LineString(line).simplify(0.15) for line in lines)
    return [shapely.get_coordinates(line) / scale for line in simple]


def concentric(shape: Shape, pen: float) -> list[Points]:
    """Ever smaller outlines, which a pen of this width joins up into solid ink."""
    if shape.area / pen > _MOST_LINE_LENGTH:
        raise InputError("That pen is too fine to fill this much. Use a wider --pen.")
    # Piece by piece, since most are used up after a turn or two.
    pieces, inset, lines = shapely.get_parts(shape), pen / 2, []
    while (pieces := shapely.get_parts(shapely.buffer(pieces, -inset, quad_segs=3))).size:
        pieces = shapely.simplify(
            pieces[~shapely.is_empty(pieces)], pen / 20, preserve_topology=False
        )
        lines += rings(pieces)
        inset = 0.9 * pen
    if not lines:
        raise InputError("That pen is wider than every part of the pattern. Use a finer --pen.")
    return lines


def in_travel_order(paths: Sequence[Points]) -> list[Points]:
    """The paths, each the nearest to the end of the last, and each begun at its nearest entry."""
    if not paths:
        return []
    closed = [bool((path[0] == path[-1]).all()) for path in paths]
    entries = np.array(
        [
            (number, at)
            for number, path in enumerate(paths)
            for at in (range(0, len(path) - 1, 1 + len(path) // 6) if closed[number] else (0, -1))
        ]
    )
    places = np.array([paths[number][at] for number, at in entries])
    waiting, ordered, pen = np.ones(len(paths), bool), list[Points](), np.zeros(2)
    while waiting.any():
        live = waiting[entries[:, 0]]  # Drop the drawn paths, so that searches stay short.
        entries, places = entries[live], places[live]
        tree = KDTree(places)
        for _ in range((waiting.sum() + 1) // 2):
            found, count = np.zeros(0, int), 16
            while not found.size:
                near = np.atleast_1d(tree.query(pen, min(count, len(places)))[1])
                found, count = near[waiting[entries[near, 0]]], count * 4
            number, at = entries[found[0]]
            path, waiting[number] = paths[number], False
            ordered.append(
                np.concatenate([path[at:-1], path[: at + 1]])
                if closed[number]
                else path[:: at or 1]
            )
            pen = ordered[-1][-1]
    return ordered

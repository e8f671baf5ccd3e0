"""The space between walls as a network, by triangulating points along the walls."""

from dataclasses import dataclass

import numpy as np
import shapely

from mottle.base.arrays import Doubles, Indices, Points
from mottle.geometry.network import Network, distances, jitter
from mottle.geometry.outline import Shape
from mottle.systems.maze.arithmetic import Arithmetic


@dataclass(frozen=True)
class Corridors:
    """The medial axis: a node for each triangle, and a link across each shared side, or "chord"."""

    axis: Network
    chords: Indices
    """For each link, the two wall points that it passes between, left then right."""
    widths: Doubles

    def node_near(self, point: Points) -> int:
        """The linked node closest to a point."""
        linked = np.unique(self.axis.links)
        return int(linked[distances(self.axis.points[linked], point).argmin()])


def corridors(
    walls: Network, floor: Shape, arithmetic: Arithmetic, least_width: float = 0
) -> Corridors:
    """The corridors between these walls, within a floor."""
    # Points on one line or circle make triangulation slow and ambiguous, so shift them a little.
    index = np.arange(len(walls.points))
    points = walls.points + jitter(index) * 1e-5
    triangles, neighbours = arithmetic.triangles(points)
    corners = points[triangles]
    shapely.prepare(floor)
    inside = shapely.contains_xy(floor, *corners.mean(axis=1).T)

    one, side = np.nonzero(neighbours > np.arange(len(corners))[:, None])
    other = neighbours[one, side]
    chords = triangles[one[:, None], (side[:, None] + np.arange(1, 3)) % 3]
    widths = distances(*walls.points[chords.T])
    is_wall = np.isin(_pair_numbers(chords, len(points)), _pair_numbers(walls.links, len(points)))
    open_ = inside[one] & inside[other] & ~is_wall & (widths >= least_width)
    centres, links = _circumcentres(corners), np.column_stack([one, other])
    pieces = Network(centres, links[open_]).pieces()
    open_ &= pieces[one] == np.bincount(pieces).argmax()  # Keep only the largest network.
    return Corridors(Network(centres, links[open_]), chords[open_], widths[open_])


def _pair_numbers(pairs: Indices, count: int) -> Indices:
    return np.asarray(pairs.min(axis=1) * count + pairs.max(axis=1))


def _circumcentres(corners: Points) -> Points:
    (bx, by), (cx, cy) = (corners[:, 1] - corners[:, 0]).T, (corners[:, 2] - corners[:, 0]).T
    b, c, twice_area = bx * bx + by * by, cx * cx + cy * cy, bx * cy - by * cx
    offsets = np.column_stack([cy * b - by * c, bx * c - cx * b])
    return np.asarray(corners[:, 0] + offsets / (2 * twice_area[:, None] + 1e-30))

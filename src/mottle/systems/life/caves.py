"""Make the open cells of a grid one region."""

import numpy as np
from numpy.typing import NDArray

_SMALLEST_ROOM = 8


def connect(open_cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Wall the border, fill tiny pockets, and dig the shortest tunnels between the rest.

    The result is connected by steps up, down, left and right.
    """
    from scipy import ndimage

    from mottle.geometry.network import Network, shortest_joins

    walled = min(open_cells.shape) > 2
    result = np.pad(open_cells[1:-1, 1:-1], 1) if walled else open_cells.copy()
    rooms, count = ndimage.label(result)
    if not count:
        result[len(result) // 2, result.shape[1] // 2] = True
        return result
    sizes = np.bincount(rooms[result])
    result &= sizes[rooms] >= min(_SMALLEST_ROOM, sizes.max())
    # Two rooms are neighbours where the rock nearest to one meets the rock nearest to the other.
    nearest = np.ravel_multi_index(
        ndimage.distance_transform_edt(~result, return_distances=False, return_indices=True),
        result.shape,
    )
    owner = rooms.ravel()[nearest]
    pairs = [
        np.column_stack([near[:-1][differs], near[1:][differs]])
        for near, whose in ((nearest, owner), (nearest.T, owner.T))
        for differs in [whose[:-1] != whose[1:]]
    ]
    cells, links = np.unique(np.concatenate(pairs), return_inverse=True)
    ends = Network(
        np.column_stack(np.unravel_index(cells, result.shape)).astype(float), links.reshape(-1, 2)
    )
    for a, b in ends.points[shortest_joins(ends.links, rooms.ravel()[cells], ends.lengths)]:
        rows, columns = np.linspace(a, b, int(np.abs(b - a).max()) + 1).round().astype(int).T
        result[rows, columns] = result[rows[1:], columns[:-1]] = True
    return result

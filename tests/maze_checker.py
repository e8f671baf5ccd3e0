"""Judge a maze from its picture. It shares no code or data with Mottle's own verifier."""

import numpy as np
from scipy import ndimage
from skimage.graph import MCP_Geometric

EIGHT = np.ones((3, 3))


def check(picture, entrance, exit_, corridor, loops=0, gates=2, sides=2):
    """Assert that the maze is sound, and return its shortest route over its diagonal."""
    black = np.asarray(picture.convert("L")) < 128
    ends = [tuple(point[::-1]) for point in (entrance, exit_)]
    assert not any(black[end] for end in ends), "a gate is blocked"
    # One route from outside to outside parts the walls in two, and each loop cuts off one more.
    pieces = ndimage.label(black, EIGHT)[1]
    assert pieces == sides + loops, f"{pieces} pieces of wall"

    y, x = np.ogrid[: black.shape[0], : black.shape[1]]
    caps = [np.hypot(y - row, x - column) < 0.62 * corridor for row, column in ends[:gates]]
    rooms, count = ndimage.label(~black & ~np.any(caps, axis=0))
    touching = [set(rooms[ndimage.binary_dilation(cap)]) - {0, rooms[0, 0]} for cap in caps]
    assert touching[0], "the maze leaks to the outside"
    main = max(touching[0], key=lambda room: (rooms == room).sum())
    assert all(main in beside for beside in touching), "a gate leads elsewhere"
    floor = (rooms == main) | (np.any(caps, axis=0) & ~black)

    # Any other white is a hole in the mask, and so has a frame of its own between it and the floor.
    for room in set(range(1, count + 1)) - {main, rooms[0, 0]} - set().union(*touching):
        assert _is_hole(rooms == room, corridor), "a corridor is sealed off"

    roomy = floor & (ndimage.distance_transform_edt(~black) > corridor / 4)
    parts = ndimage.label(roomy, EIGHT)[0]
    assert (np.bincount(parts[roomy]) > 3).sum() == 1, "a passage is too narrow"
    assert ndimage.label(~roomy)[1] == 1 + loops, "a loop is too narrow"

    costs, _ = MCP_Geometric(np.where(floor, 1.0, -1)).find_costs([ends[0]], [ends[1]])
    assert np.isfinite(costs[ends[1]]), "there is no solution"
    rows, columns = np.nonzero(black)
    return costs[ends[1]] / np.hypot(np.ptp(rows), np.ptp(columns))


def _is_hole(room, corridor):
    """A hole is wider somewhere than any corridor."""
    box = ndimage.find_objects(room.astype(int))[0]
    return ndimage.distance_transform_edt(np.pad(room[box], 1)).max() > corridor


def check_maze(maze, **layout):
    figures = maze.summary()
    hints = (figures[key] for key in ("entrance", "exit", "corridor", "loops"))
    return check(maze.image(), *hints, **layout)

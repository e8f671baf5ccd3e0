"""Even out a network of lines: beads on springs that repel each other."""

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Indices, Points
from mottle.compute.jit import kernel

_PUSH, _SPRING, _BEND, _TENSION, _TIP_PUSH, _LONGEST_MOVE = 0.8, 0.07, 0.05, 0.08, 0.6, 0.4
_CLOSE_PUSH = 0.12
"""A far stiffer push at close range, so that no gap is much narrower than the rest."""


@kernel
def relax(
    points: Points,
    links: Indices,
    fixed: NDArray[np.bool_],
    reach: float,
    near_pairs: tuple[Indices, Indices, Points],
    rounds: int,
) -> None:
    """Move the free points, in place. Tension smooths lines, and tips push on into gaps.

    Beads repel within `reach`, except for `near_pairs`, a sparse matrix in CSR form that gives
    those a shorter reach of their own.
    """
    count = len(points)
    columns = int(points[:, 0].max() / reach) + 4
    rows = int(points[:, 1].max() / reach) + 4
    rest, degree = np.empty(len(links)), np.zeros(count)
    for link, (a, b) in enumerate(links):
        dx, dy = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
        rest[link] = np.sqrt(dx * dx + dy * dy)
        degree[a] += 1
        degree[b] += 1
    stiffness, bend = np.zeros(count), np.empty((count, 2))
    for a in range(count):
        if degree[a] > 1 and not fixed[a]:
            stiffness[a] = _BEND * 4 / (degree[a] * degree[a])
    first, following = np.empty((rows, columns), np.intp), np.empty(count, np.intp)
    move, reaches = np.empty((count, 2)), np.full(count, reach)
    starts, partners, shorter = near_pairs
    for done in range(rounds):
        drive = min(1, 0.2 + 4 * (1 - done / rounds))  # Easing off lets the tightest gaps open.
        first[:] = -1
        move[:] = 0
        for a in range(count):  # Each bead meets those filed before it, so each pair meets once.
            x, y = points[a, 0], points[a, 1]
            column = min(max(int(x / reach) + 1, 1), columns - 2)
            row = min(max(int(y / reach) + 1, 1), rows - 2)
            for at in range(starts[a], starts[a + 1]):
                reaches[partners[at]] = shorter[at]
            for near in range(9):
                b = first[row - 1 + near // 3, column - 1 + near % 3]
                while b >= 0:
                    dx, dy = x - points[b, 0], y - points[b, 1]
                    squared = dx * dx + dy * dy
                    if 0 < squared < reaches[b] * reaches[b]:
                        distance = np.sqrt(squared)
                        depth = 1 - distance / reaches[b]
                        crowding = max(min(0.72 * reach, 0.76 * reaches[b]) - distance, 0)
                        push = (_PUSH * depth * depth + _CLOSE_PUSH * crowding) / distance
                        move[a, 0] += push * dx
                        move[a, 1] += push * dy
                        move[b, 0] -= push * dx
                        move[b, 1] -= push * dy
                    b = following[b]
            for at in range(starts[a], starts[a + 1]):
                reaches[partners[at]] = reach
            following[a], first[row, column] = first[row, column], a
        bend[:] = 0
        for a, b in links:
            for axis in range(2):
                bend[a, axis] += (points[b, axis] - points[a, axis]) * stiffness[a]
                bend[b, axis] += (points[a, axis] - points[b, axis]) * stiffness[b]
        for link, (a, b) in enumerate(links):
            dx, dy = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
            length = max(np.sqrt(dx * dx + dy * dy), 1e-9)
            pull = _SPRING * (1 - rest[link] / length) + _TENSION * drive
            for tip, push in ((a, -_TIP_PUSH * drive / length), (b, _TIP_PUSH * drive / length)):
                if degree[tip] == 1:
                    move[tip, 0] += push * dx
                    move[tip, 1] += push * dy
            dx, dy = pull * dx + bend[a, 0] - bend[b, 0], pull * dy + bend[a, 1] - bend[b, 1]
            move[a, 0] += dx
            move[a, 1] += dy
            move[b, 0] -= dx
            move[b, 1] -= dy
        for a in range(count):
            if not fixed[a]:
                length = np.sqrt(move[a, 0] * move[a, 0] + move[a, 1] * move[a, 1])
                share = _LONGEST_MOVE / max(length, _LONGEST_MOVE)
                points[a, 0] += share * move[a, 0]
                points[a, 1] += share * move[a, 1]

"""Paths as the text that SVG and PDF hold."""

from collections.abc import Sequence

from mottle.base.arrays import Points


def is_closed(path: Points) -> bool:
    """Whether a path ends where it began."""
    return len(path) > 3 and bool((path[0] == path[-1]).all())


def spelled(path: Points, move: str, line: str, close: str) -> str:
    """A path in a format's own commands. In `move` and `line`, {} stands for a point."""
    closed = is_closed(path)
    points = path[:-1] if closed else path
    template = move.format("%.7g %.7g") + line.format("%.7g %.7g") * (len(points) - 1)
    return template % tuple(points.round(3).ravel().tolist()) + close * closed


def by_polygon(rings: Sequence[Points]) -> list[list[Points]]:
    """Group each shell with the holes that follow it."""
    groups: list[list[Points]] = []
    for ring in rings:
        x, y = (ring - ring[0]).T
        if not groups or x[:-1] @ y[1:] > x[1:] @ y[:-1]:
            groups.append([])
        groups[-1].append(ring)
    return groups

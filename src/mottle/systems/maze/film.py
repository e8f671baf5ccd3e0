"""A film of a maze: the field grows, and then settles into the finished walls."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle.compute.resample import softened
from mottle.geometry.outline import covered, moved, rings
from mottle.render.raster import paint
from mottle.systems.maze.build import Puzzle
from mottle.systems.maze.layout import Layout
from mottle.systems.maze.walls import grow_field

_GROWING = 0.75


def frames(layout: Layout, puzzle: Puzzle, count: int, last: Image.Image) -> Iterator[Image.Image]:
    """`count` pictures that end on `last`."""
    size = max(1, round(layout.size[0] / layout.zoom)), max(1, round(layout.size[1] / layout.zoom))
    born = np.zeros(size[::-1], np.int32)

    def watch(walls: NDArray[np.bool_]) -> None:
        walls = walls[: size[1], : size[0]]
        born[: walls.shape[0], : walls.shape[1]] += walls  # Counts the steps each cell was wall.

    grow_field(puzzle.ground, puzzle.gates, puzzle.seed, puzzle.attempt, watch)
    walls, frame = (
        np.concatenate([strip for _, strip in covered(rings(shape), size)])
        for shape in (
            moved(puzzle.walls, 1 / layout.zoom),
            moved(puzzle.walls, 1 / layout.zoom).difference(puzzle.ground.room),
        )
    )
    # Most of the field is in place early, so keep pace with its area and not with its steps.
    ages = np.sort(born[born > 0])[::-1] if born.any() else np.ones(1)
    for share in np.linspace(0, 1, count)[:-1]:
        grown = born >= ages[int(min(share / _GROWING, 1) ** 1.5 * 0.93 * (len(ages) - 1))]
        settled = max(0, (share - _GROWING) / (1 - _GROWING))
        field = np.maximum(frame, grown).astype(np.float32)
        if settled:
            field = (1 - settled) * softened(softened(field, False), False) + settled * softened(
                walls, False
            )
            field = ((field - 0.5) * 4 + 0.5).clip(0, 1)
        yield paint(field.astype(np.float32), last.size, layout.palette, look="shapes", wrap=False)
    yield last

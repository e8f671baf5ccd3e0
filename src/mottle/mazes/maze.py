"""A finished maze, or a book of them."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import hypot
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle import export
from mottle.errors import warn
from mottle.export.artwork import Promise, TileMap
from mottle.kernels.processes import distribute
from mottle.mazes import drawing, growth, level
from mottle.mazes.build import Puzzle, build
from mottle.mazes.measures import CORRIDOR, WALL
from mottle.mazes.recipe import MazeRecipe
from mottle.render.outline import bitmap, covered, moved, polygons, rings
from mottle.render.sheet import Sheet, rasterise
from mottle.run import Progress


@dataclass(frozen=True, eq=False, repr=False)
class Maze:
    """One verified puzzle, or several. In a notebook, it shows itself."""

    recipe: MazeRecipe
    puzzles: tuple[Puzzle, ...]
    sources: tuple[Path, ...] = ()

    status = "verified"

    @property
    def key(self) -> "Maze":
        """The same maze with its solution drawn in."""
        return self.with_solution(True)

    def with_solution(self, shown: bool) -> "Maze":
        """The same maze with its solution shown or hidden."""
        design = self.recipe.design.changed(solved=shown)
        return replace(self, recipe=replace(self.recipe, design=design))

    @property
    def solution(self) -> NDArray[np.float64]:
        """The line from entrance to exit down the middle of the corridor, as [x, y] in pixels."""
        return self.puzzles[0].proof.solution

    @cached_property
    def array(self) -> NDArray[np.uint8]:
        """The walls as 0 and 1, a value for each pixel."""
        return bitmap(self.puzzles[0].walls, self.recipe.size).astype(np.uint8)

    @property
    def state(self) -> dict[str, NDArray[Any]]:
        """The arrays that an `.npz` holds."""
        return {"walls": self.array, "solution": self.solution}

    @property
    def note(self) -> str:
        """What fell short of the request, if anything."""
        fewest, asked = (
            min(puzzle.proof.loops for puzzle in self.puzzles),
            int(self.recipe.design.loops),
        )
        return f"Only {fewest} loops fit without spoiling the solution." if fewest < asked else ""

    def summary(self) -> dict[str, Any]:
        """The figures that `--json` prints. Lengths and points are in pixels."""
        recipe = self.recipe
        each = [self._figures(puzzle) for puzzle in self.puzzles]
        return {
            "system": "maze",
            **each[0],
            "seed": recipe.seed,
            "status": self.status,
            "note": self.note,
            "size": list(recipe.size),
            "zoom": recipe.zoom,
            "corridor": round(CORRIDOR * recipe.zoom, 2),
            **({"mazes": each} if len(each) > 1 else {}),
        }

    def _figures(self, puzzle: Puzzle) -> dict[str, Any]:
        zoom, proof = self.recipe.zoom, puzzle.proof
        left, top, right, bottom = moved(puzzle.ground.outline, zoom).bounds
        entrance, exit_ = ((gate.at * zoom).astype(int).tolist() for gate in puzzle.gates)
        return {
            "seed": puzzle.seed,
            "steps": puzzle.steps,
            "entrance": entrance,
            "exit": exit_,
            "solution_ratio": round(proof.solution_length / hypot(right - left, bottom - top), 3),
            "junctions": proof.junctions,
            "dead_ends": proof.dead_ends,
            "loops": proof.loops,
            "narrowest": round(proof.narrowest, 2),
        }

    def sheets(self) -> Iterable[Sheet]:
        """The pages."""
        recipe, design = self.recipe, self.recipe.design
        if len(self.puzzles) > 1:
            return drawing.book_sheets(recipe, self.puzzles, recipe.font)
        return [
            drawing.puzzle_sheet(recipe, self.puzzles[0], design.title, design.solved, recipe.font)
        ]

    def image(self) -> Image.Image:
        """The picture; of a book, its first page."""
        return rasterise(next(iter(self.sheets())))

    def save(
        self, *paths: str | Path, solution: str | Path | None = None, **finish: Any
    ) -> dict[str, Any]:
        """Write one or more files, and the key to `solution`. The options are `Pattern.save`'s."""
        keys = {} if solution is None else {Path(solution): self.key}
        order = export.Order.checked(
            [*paths, *keys], self.promise, self.sources, self.recipe.finish, finish
        )
        return order.write(self, keys)

    def _repr_png_(self) -> bytes:
        return export.as_png(self)

    def __repr__(self) -> str:
        (width, height), count = self.recipe.size, len(self.puzzles)
        return f"<Maze {width}x{height}, seed {self.recipe.seed}, {count} verified>"

    # The rest is what writers ask of an Artwork.

    wraps, level = False, 0.5

    @property
    def promise(self) -> Promise:
        return self.recipe.promise

    def recipe_text(self, whole: bool) -> str:
        return self.recipe.text if whole else self.recipe.shared_text

    def figures_with(self, shape: Any) -> dict[str, Any]:
        puzzle = self.puzzles[0]
        within = moved(puzzle.ground.outline.buffer(-WALL / 3), self.recipe.zoom)
        floor = max(polygons(within.difference(shape)), key=lambda piece: piece.area)
        if (left := len(floor.interiors)) == puzzle.proof.loops:
            return {}
        warn(f"With its walls fitted, the maze has {left} loops, not {puzzle.proof.loops}.")
        return {"loops": left, "junctions": None, "dead_ends": None}

    @property
    def route(self) -> NDArray[np.float64]:
        return self.solution

    def heights(self, size: tuple[int, int]) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        return covered(rings(moved(self.puzzles[0].walls, np.divide(size, self.recipe.size))), size)

    def shape(self, threshold: float) -> Any:
        return self.puzzles[0].walls

    def frames(self, count: int | None, most: int) -> tuple[int, Iterator[Image.Image]]:
        count = count or min(100, most)
        return count, growth.frames(self.recipe, self.puzzles[0], count, self.image())

    def tile_map(self, threshold: float, columns: int | None) -> TileMap:
        return level.tile_map(self.puzzles[0], self.recipe.size, self.recipe.zoom, columns)

    def own_text(self, comments: list[str]) -> str:
        return json.dumps(self.summary() | level.graph(self.puzzles[0]) | {"recipe": comments})


def build_all(recipe: MazeRecipe, cores: int, progress: Progress | None) -> tuple[Puzzle, ...]:
    """The recipe's puzzles. The first has its seed, and the rest draw theirs from that."""
    random, count = Random(recipe.seed), recipe.design.count
    seeds = [recipe.seed, *(int(random.random() * 10**12) for _ in range(count - 1))]
    recipes = (replace(recipe, seed=seed) for seed in seeds)
    puzzles = {}
    for puzzle in distribute(build, recipes, min(cores, count // 3)):
        puzzles[puzzle.seed] = puzzle
        if progress:
            progress(len(puzzles), count)
    return tuple(puzzles[seed] for seed in seeds)

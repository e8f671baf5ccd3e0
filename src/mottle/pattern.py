"""What a run grew."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle import export
from mottle.errors import InputError, RunError
from mottle.export.artwork import Promise, TileMap, tile_size, tiles_refusal
from mottle.plan import Job
from mottle.recipe import MOST_FRAMES, Recipe
from mottle.render.palette import ends
from mottle.render.raster import Floats, paint, scaled
from mottle.render.sheet import PIXEL_MM, Layer, Sheet
from mottle.run import Progress, Run
from mottle.system import Machine, Report, State, System, savable, spanning


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """What a run grew. In a notebook, it shows itself."""

    recipe: Recipe
    state: State
    sources: tuple[Path, ...] = ()

    route = None

    @property
    def system(self) -> System:
        """The system, with the parameters that it ended on."""
        return self.recipe.last_system

    @property
    def array(self) -> NDArray[Any]:
        """The grid's main array, indexed [row, column] with row 0 on top."""
        return self.system.array(self.state)

    @property
    def field(self) -> Floats:
        """The grid as values from 0 to 1, which the palette colours."""
        return self.system.field(self.state)

    @cached_property
    def report(self) -> Report:
        """How the run ended."""
        report = self.system.report(self.state)
        for name, array in self.state.items():
            values = np.asarray(array)
            if (
                values.dtype.kind in "fc"
                and values.size
                and not np.isfinite([values.min(), values.max()]).all()
            ):
                raise RunError(
                    f"The run blew up: {name} is no longer finite. Try other parameters."
                )
        return report

    @property
    def status(self) -> str:
        """How the run ended, in one word."""
        return self.report.status

    @property
    def note(self) -> str:
        """What to do about a run that ended badly."""
        return self.report.note

    def summary(self) -> dict[str, Any]:
        """The figures that `--json` prints."""
        recipe, (rows, columns) = self.recipe, self.recipe.grid.shape
        measures = self.system.measures(self.state, recipe.zoom)
        return {
            "system": self.system.name,
            "seed": recipe.seed,
            "steps": recipe.steps,
            "status": self.status,
            "note": self.note,
            "size": list(recipe.size),
            "grid": [columns, rows],
            "zoom": recipe.zoom,
            **self.report.figures,
            **(measures.figures() if measures else {}),
        }

    def image(self) -> Image.Image:
        """The picture, at the recipe's size and in its palette."""
        return picture_of(
            self.system, self.state, self.field, self.recipe.size, self.recipe.palette
        )

    def save(self, *paths: str | Path, **finish: Any) -> dict[str, Any]:
        """Write one or more files. Each suffix picks a format.

        The options are the command line's, such as `depth=16`, `maps=True`, `frames=60`,
        `width="200mm"` or `one_piece=True`. Returns the files' names and any checks made on them.
        """
        return export.Order.checked(
            paths, self.promise, self.sources, self.recipe.finish, finish
        ).write(self)

    def _repr_png_(self) -> bytes:
        return export.as_png(self)

    def __repr__(self) -> str:
        (width, height), recipe = self.recipe.size, self.recipe
        return (
            f"<Pattern {self.system.name} {width}x{height}, seed {recipe.seed}, "
            f"{recipe.steps} steps, {self.status}>"
        )

    # The rest is what writers ask of an Artwork.

    @property
    def promise(self) -> Promise:
        return self.recipe.promise

    def recipe_text(self, whole: bool) -> str:
        return self.recipe.text if whole else self.recipe.shared_text

    @property
    def wraps(self) -> bool:
        return self.system.wraps

    @property
    def level(self) -> float:
        return self.system.level

    def figures_with(self, shape: Any) -> dict[str, Any]:
        return {}

    def heights(self, size: tuple[int, int]) -> Iterator[tuple[slice, Floats]]:
        return scaled(self.field, size, look=self.system.look, wrap=self.wraps)

    def shape(self, threshold: float) -> Any:
        import shapely

        from mottle.render.outline import contours

        shape = contours(self.field, self.recipe.size, threshold, self.system.look, self.wraps)
        if boxes := self.system.legend_boxes(self.state, self.recipe.size):
            key = shapely.union_all([shapely.box(*box) for box in boxes])
            shape = shapely.multipolygons(shapely.get_parts([shape, key]))
        return shape

    def sheets(self) -> list[Sheet]:
        paper, ink = ends(self.recipe.palette)
        return [Sheet(self.recipe.size, PIXEL_MM, paper, [Layer("pattern", [], ink)])]

    def frames(self, count: int | None, most: int) -> tuple[int, Iterator[Image.Image]]:
        recipe, steps = self.recipe, self.recipe.steps
        count = count or max(2, min(steps + 1, MOST_FRAMES[self.system.look], most))
        time, spare = np.linspace(0, 1, count), max(0, steps - count + 1)
        stops = (
            np.rint((steps - spare) * time + spare * time**self.system.pace).astype(int).tolist()
        )

        def replay() -> Iterator[tuple[System, State]]:
            again = Run(recipe)
            for stop in stops:
                again.advance_to(stop, Machine())
                yield again.system, again.state

        def pictures() -> Iterator[Image.Image]:
            ranges = self.system.ranges(self.state)
            if self.system.look == "cells" and ranges.size:  # Tones may clip, but no cell may.
                for system, state in replay():
                    ranges = spanning(ranges, system.ranges(state))
            for system, state in replay():
                yield picture_of(
                    system, state, system.field_within(state, ranges), recipe.size, recipe.palette
                )

        return count, pictures()

    def tile_map(self, threshold: float, columns: int | None) -> TileMap:
        field: NDArray[Any] = self.array if self.system.look == "cells" else self.field
        if reason := tiles_refusal(field.shape, columns, self.system.look == "cells"):
            raise InputError(f"Cannot write the map: {reason}.")
        if self.system.look == "cells":
            return TileMap(field)
        strips = scaled(field, tile_size(field.shape, columns), look="tones", wrap=self.wraps)
        return TileMap(np.concatenate([strip > threshold for _, strip in strips]).view(np.uint8))

    def own_text(self, comments: list[str]) -> str:
        return self.system.native_text(self.state, comments)


def picture_of(
    system: System, state: State, field: Floats, size: tuple[int, int], palette: str
) -> Image.Image:
    """A state in colour."""
    picture = paint(
        field, size, palette, look=system.look, wrap=system.wraps, tints=system.tints(state)
    )
    for box in system.legend_boxes(state, size):
        picture.paste(ends(palette)[1], box)
    return picture


def run(job: Job, machine: Machine, progress: Progress | None = None) -> Pattern:
    """Grow a job's recipe."""
    growing = Run(job.recipe, job.state, job.done)
    if job.until_rest:
        growing.settle(machine, progress)
    else:
        growing.advance_to(job.recipe.steps, machine, progress)
    growing.state = savable(growing.state)
    pattern = Pattern(growing.so_far(), growing.state, job.sources)
    _ = pattern.report  # It raises if the run blew up, before anything can be written.
    return pattern

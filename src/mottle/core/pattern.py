"""What a run grew."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle.base.arrays import Floats, Points
from mottle.base.errors import InputError
from mottle.compute.resample import scaled
from mottle.core.abilities import Measurable, WritesFile
from mottle.core.recipe import Recipe
from mottle.core.states import require_finite
from mottle.core.stepper import State
from mottle.core.system import Report, System
from mottle.core.view import View, spanning
from mottle.formats.artwork import Forecast, TileMap, tile_size, tiles_refusal
from mottle.formats.plan import ExportPlan, as_png
from mottle.formats.sheet import PIXEL_MM, Layer, Sheet
from mottle.render.palette import ends
from mottle.render.raster import paint


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """What a run grew, from `grow` or `Simulation.pattern`. In a notebook, it shows itself.

    Attributes:
        recipe: All that is needed to grow it again.
        state: The system's arrays by name.
    """

    recipe: Recipe
    state: State
    replay: Callable[[Recipe, Iterable[int]], Iterator["Pattern"]]
    """Runs a recipe on the same threads and device, giving its pattern at each of some steps."""
    sources: tuple[Path, ...] = ()
    redrawn_size: tuple[int, int] | None = None

    @property
    def system(self) -> System:
        """The system, with the parameters that it ended on."""
        return self.recipe.last_system

    @property
    def size(self) -> tuple[int, int]:
        """The picture's width and height in pixels."""
        return self.redrawn_size or self.recipe.size

    @property
    def array(self) -> NDArray[Any]:
        """The system's main array, indexed [row, column] with row 0 on top."""
        return (self.view.array or self.view.field)()

    @property
    def field(self) -> Floats:
        """The grid as values from 0 to 1, which the palette colours."""
        return self.view.field()

    @cached_property
    def report(self) -> Report:
        """How the run ended."""
        report = self.system.report(self.state)
        require_finite(self.state)
        return report

    @property
    def status(self) -> str:
        """How the run ended, in one word."""
        return self.report.status

    @property
    def note(self) -> str:
        """What to do about a run that ended badly."""
        return self.report.note

    def summary(self, measured: bool = True) -> dict[str, Any]:
        """The figures that `--json` prints. Without `measured`, only those that cost nothing."""
        recipe, system = self.recipe, self.system
        figures = {
            "system": system.name,
            "seed": recipe.seed,
            "steps": recipe.steps,
            "status": self.status,
            "note": self.note,
            "size": list(recipe.size),
            "grid": list(recipe.domain.shape[::-1]),
            "zoom": recipe.zoom,
            **self.report.figures,
        }
        if measured and isinstance(system, Measurable):
            figures |= system.measures(self.state, recipe.zoom).figures()
        return figures

    def image(self) -> Image.Image:
        """The picture, as a PIL image."""
        return self._painted(self.view, self.field)

    def save(self, *paths: str | Path, **options: Any) -> dict[str, Any]:
        """Write one or more files, all or none. Each suffix picks a format.

        The options are the command line's, such as `depth=16`, `maps=True`, `frames=60`,
        `width="200mm"` or `one_piece=True`. `size=3000` redraws the same picture to fit in that
        many pixels. Returns the files' names, as "outputs", and any checks made on them.
        """
        stored = self.recipe.export_options
        return ExportPlan.checked(paths, self.forecast, self.sources, stored, options).write(self)

    def _repr_png_(self) -> bytes:
        return as_png(self)

    def __repr__(self) -> str:
        (width, height), recipe = self.size, self.recipe
        return (
            f"<Pattern {self.system.name} {width}x{height}, seed {recipe.seed}, "
            f"{recipe.steps} steps, {self.status}>"
        )

    # The rest is what writers ask of an Artwork.

    @cached_property
    def view(self) -> View:
        return self.system.view_of(self.state)

    @property
    def forecast(self) -> Forecast:
        return self.recipe.forecast.resized(self.size)

    @property
    def wraps(self) -> bool:
        return self.view.wraps

    @property
    def level(self) -> float:
        return self.view.level

    @property
    def route(self) -> Points | None:
        return None

    def resized(self, size: tuple[int, int]) -> Self:
        return replace(self, redrawn_size=size)

    def recipe_text(self, whole: bool) -> str:
        return self.recipe.text if whole else self.recipe.shared_text

    def figures_with(self, shape: Any) -> dict[str, Any]:
        return {}

    def heights(self, size: tuple[int, int]) -> Iterator[tuple[slice, Floats]]:
        return scaled(self.field, size, look=self.system.look, wrap=self.wraps)

    def shape(self, threshold: float) -> Any:
        import shapely

        from mottle.geometry.outline import contours

        shape = contours(self.field, self.size, threshold, self.system.look, self.wraps)
        if boxes := self.view.overlays(self.size):
            key = shapely.union_all([shapely.box(*box) for box in boxes])
            shape = shapely.multipolygons(shapely.get_parts([shape, key]))
        return shape

    def sheets(self) -> Iterable[Sheet]:
        paper, ink = ends(self.recipe.palette)
        return [Sheet(self.size, PIXEL_MM, paper, [Layer("pattern", [], ink)])]

    def frames(self, count: int | None, most: int) -> tuple[int, Iterator[Image.Image]]:
        steps = self.recipe.steps
        count = count or max(2, min(steps + 1, self.forecast.frames, most))
        time, spare = np.linspace(0, 1, count), max(0, steps - count + 1)
        stops = np.rint((steps - spare) * time + spare * time**self.view.pace).astype(int).tolist()

        def pictures() -> Iterator[Image.Image]:
            ranges = self.view.ranges
            # For cells the ranges are an extent, which must hold every cell of every frame.
            if self.system.look == "cells" and ranges.size:
                ranges = spanning(
                    ranges, *(one.view.ranges for one in self.replay(self.recipe, stops))
                )
            for earlier in self.replay(self.recipe, stops):
                yield self._painted(earlier.view, earlier.view.draw(ranges))

        return count, pictures()

    def tile_map(self, threshold: float, columns: int | None) -> TileMap:
        has_cells = self.system.look == "cells"
        values: NDArray[Any] = self.array if has_cells else self.field
        if reason := tiles_refusal(values.shape, columns, has_cells):
            raise InputError(f"Cannot write the map: {reason}.")
        if has_cells:
            return TileMap(values)
        strips = scaled(values, tile_size(values.shape, columns), look="tones", wrap=self.wraps)
        return TileMap(np.concatenate([strip > threshold for _, strip in strips]).view(np.uint8))

    def own_text(self, comments: list[str]) -> str:
        assert isinstance(self.system, WritesFile)
        return self.system.file_text(self.state, comments)

    def _painted(self, view: View, field: Floats) -> Image.Image:
        palette, tints = self.recipe.palette, view.tints() if view.tints else None
        picture = paint(
            field, self.size, palette, look=self.system.look, wrap=view.wraps, tints=tints
        )
        for box in view.overlays(self.size):
            picture.paste(ends(palette)[1], box)
        return picture

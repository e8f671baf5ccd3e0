"""A run, and its result."""

import io
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle import export
from mottle.plan import Job
from mottle.recipe import Recipe
from mottle.render.raster import paint
from mottle.system import Report, State, System, savable

Progress = Callable[[int, int | None], None]
"""Told how much is done, and out of how much if that is known."""

_CHUNK_SECONDS = 0.1
_LEAST_CHUNK = 16


@dataclass(frozen=True, eq=False, repr=False)
class Pattern:
    """What a run grew. In a notebook, it shows itself."""

    recipe: Recipe
    state: State
    sources: tuple[Path, ...] = ()

    @property
    def system(self) -> System:
        """The system, with the parameters that it ended on."""
        return self.recipe.eras[-1][1]

    @property
    def array(self) -> NDArray[Any]:
        """The grid's main array, indexed [row, column] with row 0 on top."""
        return self.system.array(self.state)

    @property
    def field(self) -> NDArray[np.float32]:
        """The grid as values from 0 to 1, which the palette colours."""
        return self.system.field(self.state)

    @cached_property
    def report(self) -> Report:
        """How the run ended."""
        return self.system.report(self.state)

    @property
    def status(self) -> str:
        """How the run ended, in one word."""
        return self.report.status

    @property
    def recipe_text(self) -> str:
        """The recipe as TOML."""
        return self.recipe.text

    def summary(self) -> dict[str, Any]:
        """The figures that `--json` prints."""
        recipe, (rows, columns) = self.recipe, self.recipe.grid.shape
        return {
            "system": self.system.name,
            "seed": recipe.seed,
            "steps": recipe.steps,
            "status": self.status,
            "note": self.report.note,
            "size": list(recipe.size),
            "grid": [columns, rows],
            "zoom": recipe.zoom,
            **self.report.figures,
        }

    def image(self) -> Image.Image:
        """The picture, at the recipe's size and in its palette."""
        system, recipe = self.system, self.recipe
        return paint(
            self.field, recipe.size, recipe.palette, smooth=system.smooth, wrap=system.wraps
        )

    def save(self, *paths: str | Path) -> None:
        """Write one or more files. Each suffix picks a format."""
        export.save(self, paths, self.sources)

    def _repr_png_(self) -> bytes:
        file = io.BytesIO()
        export.FORMATS[".png"](self, file)
        return file.getvalue()

    def __repr__(self) -> str:
        (width, height), recipe = self.recipe.size, self.recipe
        return (
            f"<Pattern {self.system.name} {width}x{height}, seed {recipe.seed}, "
            f"{recipe.steps} steps, {self.status}>"
        )


def run(job: Job, threads: int, progress: Progress | None = None) -> Pattern:
    """Grow a job's recipe, coming up for air often enough for progress and Ctrl-C."""
    recipe, done = job.recipe, job.done
    state = job.state or recipe.system.start(recipe.grid)
    ends = [step for step, _ in recipe.eras[1:]] + [recipe.steps]
    for (_, system), end in zip(recipe.eras, ends, strict=True):
        chunk = _LEAST_CHUNK
        while done < end:
            if progress:
                progress(done, recipe.steps)
            steps, began = min(chunk, end - done), time.perf_counter()
            system.advance(state, steps, threads)
            done += steps
            quick = time.perf_counter() - began < _CHUNK_SECONDS
            chunk = chunk * 2 if quick else max(_LEAST_CHUNK, chunk // 2)
        state = savable(state)
    return Pattern(recipe, state, job.sources)

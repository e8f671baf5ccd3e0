"""A run, and its result."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle import export
from mottle.plan import Job
from mottle.recipe import Recipe
from mottle.render.palette import ends
from mottle.render.raster import paint
from mottle.render.sheet import PIXEL_MM, Layer, Sheet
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
    def note(self) -> str:
        """What to do about a run that ended badly."""
        return self.report.note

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
        return self._painted(self.state, self.field)

    def _painted(self, state: State, field: NDArray[np.float32]) -> Image.Image:
        system, recipe = self.system, self.recipe
        tints = system.tints(state)
        picture = paint(
            field, recipe.size, recipe.palette, look=system.look, wrap=system.wraps, tints=tints
        )
        system.annotate(picture, state, recipe.palette)
        return picture

    def native_text(self, comments: list[str]) -> str:
        """The pattern in its system's own format, such as RLE."""
        return self.system.native_text(self.state, comments)

    def sheets(self) -> list[Sheet]:
        """The outlines of the pattern."""
        from mottle.render.outline import moved, rings, trace

        paper, ink = ends(self.recipe.palette)
        shape = moved(trace(self.field, 0.5), np.divide(self.recipe.size, self.field.shape[::-1]))
        return [Sheet(self.recipe.size, PIXEL_MM, paper, [Layer("pattern", rings(shape), ink)])]

    def save(self, *paths: str | Path) -> None:
        """Write one or more files. Each suffix picks a format."""
        export.save([(path, self) for path in paths], self.sources)

    def _repr_png_(self) -> bytes:
        return export.as_png(self)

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
    if job.until_rest:
        for steps in _chunks():
            if progress:
                progress(done, None)
            if (taken := recipe.system.settle(state, steps, threads)) is not None:
                return Pattern(replace(recipe, steps=done + taken), savable(state), job.sources)
            done += steps
    stops = [step for step, _ in recipe.eras[1:]] + [recipe.steps]
    for (_, system), end in zip(recipe.eras, stops, strict=True):
        chunks = _chunks()
        while done < end:
            if progress:
                progress(done, recipe.steps)
            steps = min(next(chunks), end - done)
            system.advance(state, steps, threads)
            done += steps
        state = savable(state)
    return Pattern(recipe, state, job.sources)


def _chunks() -> Iterator[int]:
    """Step counts that each keep the caller busy for about a tenth of a second."""
    chunk = _LEAST_CHUNK
    while True:
        began = time.perf_counter()
        yield chunk
        quick = time.perf_counter() - began < _CHUNK_SECONDS
        chunk = chunk * 2 if quick else max(_LEAST_CHUNK, chunk // 2)

"""Mazes as a system: each step builds and verifies one puzzle."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import hypot
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from mottle.base.arrays import Floats
from mottle.base.errors import InputError
from mottle.compute.resample import Look
from mottle.compute.workers import distribute
from mottle.core.domain import MASK, Domain, Input
from mottle.core.options import Setup
from mottle.core.stepper import State
from mottle.core.system import Machine, Report, System
from mottle.formats.artwork import Forecast
from mottle.systems.maze.design import Design
from mottle.systems.maze.layout import NUMBERING, TITLE_FONT, Layout, font_among
from mottle.systems.maze.proportions import CORRIDOR

if TYPE_CHECKING:
    from mottle.systems.maze.build import Puzzle


class Puzzles(State):
    """A state with the first puzzle's arrays, which also carries every puzzle built so far."""

    def __init__(self, layout: Layout, puzzles: tuple["Puzzle", ...] = ()) -> None:
        self.layout, self.puzzles = layout, puzzles
        if puzzles:
            from mottle.geometry.outline import bitmap

            self["walls"] = bitmap(puzzles[0].walls, layout.size).view(np.uint8)
            self["solution"] = puzzles[0].proof.solution


class Maze(Design, System):
    """An organic maze in any outline, verified to be solvable."""

    name: ClassVar = "maze"
    look: ClassVar[Look] = "shapes"
    inputs: ClassVar = {
        "mask": replace(MASK, on_grid=False, rescaled=True),
        TITLE_FONT: Input(
            "The title's letters.", picture=None, arrays=("file",), on_grid=False, is_font=True
        ),
    }

    def setup(self, asked: Setup) -> Setup:
        from mottle.systems.maze.sizing import fitted_mask, sized

        if self.page and "zoom" in asked.flagged:
            raise InputError("On a page, corridor sets the scale. Give that, as in 4mm, not zoom.")
        mask = fitted_mask(asked.inputs.get("mask"))
        design = self._with_page(asked.options.size is not None)
        layout = sized(design, asked.options.size, asked.options.zoom, mask)
        inputs = {"mask": mask, TITLE_FONT: self._font(asked)}
        kept = {name: value for name, value in inputs.items() if value is not None}
        return replace(
            asked.with_options(size=layout.size, zoom=layout.zoom),
            inputs=kept,
            parameters=dict(layout.design),
        )

    def _with_page(self, has_size: bool) -> Self:
        system = self.changed(page="A4") if self.count > 1 and not (self.page or has_size) else self
        return system.changed(markers=bool(system.page)) if self.markers is None else system

    def _font(self, asked: Setup) -> State | None:
        """The headings' font, cut down to their letters: from --font, or else from the recipe."""
        font = asked.reading.font or font_among(asked.inputs)
        if not self.title and self.count == 1:
            return None
        from mottle.formats.typesetting.fonts import title_font

        letters = None
        if self.count > 1:
            with suppress(InputError):  # Fonts for one script often have no digits.
                letters = title_font(self.title + NUMBERING, font)
        letters = letters or title_font(self.title or NUMBERING, font)
        return {"file": np.frombuffer(letters, np.uint8)[None]} if letters else None

    def layout(self, domain: Domain) -> Layout:
        """Where this maze goes on its sheet."""
        return Layout(self, domain.size, domain.zoom, domain.inputs.get("mask"))

    def default_steps(self, domain: Domain) -> int:
        return self.count

    def forecast(self, domain: Domain, steps: int) -> Forecast:
        no_loops = (
            "a loop runs round a loose wall, so a maze in one piece has none. Leave out --loops"
        )
        return Forecast(
            domain.size,
            None,
            self.look,
            bytes_per_cell=80,
            two_tone=True,
            pixel_mm=self.layout(domain).pixel_mm if self.page or self.corridor else None,
            thickness=CORRIDOR * domain.zoom,
            pages=self.count,
            cannot_be_bridged=no_loops if self.loops else None,
        )

    def start(self, domain: Domain) -> State:
        return Puzzles(replace(self.layout(domain), seed=domain.seed))

    def stepper(self, state: State, machine: Machine) -> "_Builder":
        assert isinstance(state, Puzzles)
        return _Builder(state, machine.cores)

    def continues(self, earlier: Self) -> bool:
        return dict(self.changed(solved=earlier.solved)) == dict(earlier)

    def checked(self, state: State, model: State) -> State:
        raise InputError("A maze is built and verified, so its arrays cannot be replaced.")

    def field(self, state: State) -> Floats:
        return built(state)["walls"].astype(np.float32)

    def report(self, state: State) -> Report:
        """Lengths and points are in pixels."""
        state = built(state)
        each = [_figures(puzzle, state.layout.zoom) for puzzle in state.puzzles]
        fewest = min(one["loops"] for one in each)
        note = f"Only {fewest} loops fit without spoiling the solution." * (
            fewest < int(self.loops)
        )
        figures = each[0] | {"corridor": round(CORRIDOR * state.layout.zoom, 2)}
        return Report("verified", note, figures | ({"mazes": each} if len(each) > 1 else {}))

    @classmethod
    def written_suffix(cls) -> str:
        return ".json"

    def file_text(self, state: State, comments: list[str]) -> str:
        """The figures and the graph of corridors."""
        from mottle.systems.maze.level import graph

        report, state = self.report(state), built(state)
        facts: dict[str, Any] = {"system": self.name, "status": report.status, "note": report.note}
        facts |= {"size": state.layout.size, "zoom": state.layout.zoom, **report.figures}
        return json.dumps(facts | graph(state.puzzles[0]) | {"recipe": comments})


class _Builder:
    """Builds a book's remaining puzzles on all cores, and hands them over in order."""

    def __init__(self, state: Puzzles, cores: int) -> None:
        from mottle.systems.maze.build import build

        self._layout, self._puzzles = state.layout, state.puzzles
        # The first puzzle has the recipe's seed, and the rest draw theirs from that.
        random, count = Random(state.layout.seed), state.layout.design.count
        later_seeds = [int(random.random() * 10**12) for _ in range(count - 1)]
        self._seeds = [state.layout.seed, *later_seeds]
        layouts = [replace(state.layout, seed=seed) for seed in self._seeds[len(state.puzzles) :]]
        self._arriving: Iterator[Puzzle] = distribute(build, layouts, min(cores, len(layouts) // 3))
        self._arrived: dict[int, Puzzle] = {}

    def advance(self, steps: int) -> int:
        if len(self._puzzles) == len(self._seeds):
            return steps
        seed = self._seeds[len(self._puzzles)]
        while seed not in self._arrived:
            puzzle = next(self._arriving)
            self._arrived[puzzle.seed] = puzzle
        self._puzzles += (self._arrived.pop(seed),)
        if len(self._puzzles) == len(self._seeds):
            next(self._arriving, None)  # Exhausting the generator shuts its workers down.
        return 1

    def snapshot(self) -> State:
        return Puzzles(self._layout, self._puzzles)


def built(state: State) -> Puzzles:
    """The state as `Puzzles`. It is refused until every puzzle is built."""
    if not isinstance(state, Puzzles) or len(state.puzzles) < state.layout.design.count:
        raise InputError("The maze is not built yet. Call run, or take a step for each puzzle.")
    return state


def _figures(puzzle: "Puzzle", zoom: float) -> dict[str, Any]:
    proof = puzzle.proof
    left, top, right, bottom = np.multiply(puzzle.ground.outline.bounds, zoom).tolist()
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

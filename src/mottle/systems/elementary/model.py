"""Elementary cellular automata."""

import re
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Floats
from mottle.base.errors import InputError
from mottle.base.parameters import parameter
from mottle.compute import bits, noise
from mottle.core.domain import Domain, Input
from mottle.core.options import Setup
from mottle.core.states import like
from mottle.core.stepper import State
from mottle.core.stroke import Stroke
from mottle.core.system import Machine, Report, System
from mottle.core.view import View
from mottle.formats.artwork import Forecast

_WIDTH, _HEIGHT = 600, 300


def _typed_row(value: Any) -> str | None:
    """A start given as text, a whole number or a list of bits, as "1011". None for any other."""
    if isinstance(value, list | tuple | np.ndarray):
        row = np.array(value, object).squeeze()
        is_row = row.ndim <= 1 and all(np.isscalar(bit) and bit in (0, 1) for bit in row.ravel())
        value = "".join("01"[int(bit)] for bit in row.ravel()) if is_row else None
    text = re.sub(r"[\s,;_()\[\]]", "", str(value)) if type(value) in (str, int) else ""
    return text if re.fullmatch("[01]+", text) else None


class Elementary(System):
    """Elementary cellular automata: a row of cells, drawn as it changes down the page.

        next = bit (4·left + 2·centre + right) of the rule

    After Wolfram (1983). Row 0 is the start; once the picture is full, it scrolls.
    """

    name: ClassVar = "elementary"
    look: ClassVar = "cells"
    inputs: ClassVar = {
        "start": Input(
            "The first row: a name, or bits such as 1011, which are centred.",
            names=("single", "random"),
            picture=None,
            typed=_typed_row,
        )
    }

    rule: int = parameter(30, "The rule's number.", ge=0, le=255, slider=(0, 255))
    density: float = parameter(
        0.5,
        "The share of live cells in a random start.",
        ge=0,
        le=1,
        slider=(0, 1),
        start_only=True,
        implies=lambda _flags: {"start": "random"},
    )
    edges: Literal["wrap", "dead"] = parameter("wrap", "Join the row's ends, or keep them dead.")
    legend: bool = parameter(False, "Draw the rule's eight cases above the diagram.", live=False)
    column: int | None = parameter(
        None,
        "Count the live cells among the centre column's first N, on an endless line.",
        ge=1,
        le=2_000_000,
        live=False,
    )

    def setup(self, asked: Setup) -> Setup:
        steps, zoom = asked.options.steps, asked.options.zoom or 1
        rows = _HEIGHT if steps is None else min(steps + 1, 16_384)
        rows += self._legend_rows((10**6, _WIDTH))
        size = tuple(max(1, round(side * zoom)) for side in (_WIDTH, rows))
        return asked.with_defaults(
            size=size, start="random" if "density" in self.given() else "single"
        )

    def forecast(self, domain: Domain, steps: int) -> Forecast:
        is_random = domain.inputs["start"] == "random"
        return Forecast(
            domain.size,
            (min(steps, self.default_steps(domain)) + 1, domain.shape[1]),
            self.look,
            bytes_per_cell=5,
            idle={} if is_random else {"density": "without --start random"},
            two_tone=True,
            joins_sideways=self.edges == "wrap",
        )

    def _legend_rows(self, shape: tuple[int, int]) -> int:
        return min(shape[1] // 10, shape[0] * 9 // 10) if self.legend else 0

    def default_steps(self, domain: Domain) -> int:
        return domain.shape[0] - self._legend_rows(domain.shape) - 1

    def start(self, domain: Domain) -> State:
        height, width = domain.shape
        start = str(domain.inputs["start"])
        row = np.zeros(width, bool)
        if start == "random":
            row = noise.uniform(domain.seed, 0, (width,)) < self.density
        else:
            typed = [True] if start == "single" else [bit == "1" for bit in start if bit in "01"]
            if len(typed) > width:
                raise InputError(
                    f"The start has {len(typed)} cells but the row {width}. Widen --size."
                )
            row[width // 2 - len(typed) // 2 :][: len(typed)] = typed
        first = bits.pack(row)
        ring = np.zeros((height + 1, len(first)), np.int64)
        ring[0] = first
        return {"ring": ring, "width": np.array(width), "step": np.array(0)}

    def checked(self, state: State, model: State) -> State:
        state = like(state, model)
        return state | {"width": model["width"], "step": np.array(max(0, state["step"]))}

    def advance(self, state: State, steps: int, machine: Machine) -> None:
        from mottle.systems.elementary import kernel

        edges = bits.WRAP if self.edges == "wrap" else bits.DEAD
        kernel.elementary(
            state["ring"], int(state["width"]), self.rule, edges, int(state["step"]), steps
        )
        state["step"] += steps

    def paint(self, state: State, stroke: Stroke) -> None:
        """Only the newest row can change, wherever the stroke is."""
        ring, (_, width) = state["ring"], self._shape(state)
        newest = int(state["step"]) % len(ring)
        ring[newest] = bits.pack(
            np.where(stroke.columns(width), not stroke.erase, bits.unpack(ring[newest], width) > 0)
        )

    def _shape(self, state: State) -> tuple[int, int]:
        return len(state["ring"]) - 1, int(state["width"])

    def view_of(self, state: State) -> View:
        return View(
            lambda _ranges: self._diagram(state),
            array=lambda: self._rows(state),
            overlays=lambda size: self._legend(state, size),
        )

    def _rows(self, state: State) -> NDArray[Any]:
        shape, stop = self._shape(state), int(state["step"]) + 1
        shown = np.arange(max(0, stop - shape[0] + self._legend_rows(shape)), stop)
        return bits.unpack(state["ring"][shown % len(state["ring"])], shape[1])

    def _diagram(self, state: State) -> Floats:
        field, rows = np.zeros(self._shape(state), np.float32), self._rows(state)
        field[self._legend_rows(self._shape(state)) :][: len(rows)] = rows
        return field

    def _legend(self, state: State, size: tuple[int, int]) -> list[tuple[int, int, int, int]]:
        shape, boxes = self._shape(state), []
        band = self._legend_rows(shape) * size[1] / shape[0]
        pitch = int(min(size[0] / 32, band / 3))
        line = max(1, pitch // 16)
        for case in range(8 if pitch > 3 else 0):
            middle, top = round(size[0] * (7.5 - case) / 8), round(band / 2 - 1.2 * pitch)
            cells = [(place - 1, 0, case >> (2 - place) & 1) for place in range(3)]
            for across, down, live in [*cells, (0, 1, self.rule >> case & 1)]:
                x, y = middle + across * pitch - pitch // 2, top + down * (pitch + line)
                right, low = x + pitch - line, y + pitch - line
                sides = [(x, y, right, y + line), (x, low - line, right, low)]
                sides += [(x, y, x + line, low), (right - line, y, right, low)]
                boxes += [(x, y, right, low)] if live else sides
        return boxes

    def centre_column(self, length: int) -> NDArray[np.uint8]:
        """The first cells below a single live cell on an endless line."""
        from mottle.systems.elementary import kernel

        rows, column = np.zeros((2, length // 64 + 32), np.int64), np.zeros(length, np.uint8)
        rows[0, rows.shape[1] // 2] = 1
        for done in range(0, length, 4096):  # Come back to Python now and then, for Ctrl-C.
            kernel.centre_column(rows, self.rule, column, done, min(4096, length - done))
        return column

    def report(self, state: State) -> Report:
        figures = {"rule": self.rule, "population": int(self._rows(state)[-1].sum())}
        if not self.column:
            return Report(figures=figures)
        figures["live"] = live = int(self.centre_column(self.column).sum())
        return Report(
            figures=figures, remark=f"{live} of the column's first {self.column} cells are live."
        )

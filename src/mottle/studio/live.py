"""A pattern that is running, and that keeps the recipe of all that is done to it."""

import time
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mottle.brush import Stroke
from mottle.errors import InputError
from mottle.limits import MAX_LIVE_CELLS, MAX_LIVE_PIXELS
from mottle.options import fresh_seed
from mottle.pattern import Pattern
from mottle.plan import plan
from mottle.recipe import Event, Recipe
from mottle.request import Request, Values, only, overriding, rivals_of
from mottle.run import Run
from mottle.system import Machine, State, System, savable, spanning

_FRAME_SECONDS = 0.029


def require_small(size: tuple[int, int], zoom: float) -> None:
    """Refuse a picture that could not be kept live."""
    if size[0] * size[1] > MAX_LIVE_PIXELS or size[0] * size[1] / zoom**2 > MAX_LIVE_CELLS:
        raise InputError(
            "The studio's limit is 2048x2048 cells and 4096x4096 pixels. "
            "Use the command line for more."
        )


class Live:
    """`asked` holds what the user chose, with the rest left open so that it can be chosen anew."""

    def __init__(self, kind: type[System], asked: Values, replay: bool = False) -> None:
        self.asked = {"seed": fresh_seed()} | asked
        # As stored values they can name no file, which flags could.
        job = plan(kind, Request({}, self.asked), require_small)
        recipe = job.recipe
        if (board := getattr(recipe.system, "board", None)) is not None:
            require_small(board, 1)
        self.run = Run(recipe if replay else replace(recipe, events=()))
        if replay and recipe.events:
            self.asked |= recipe.last_system.model_dump()
        self.catch_up = recipe.steps if replay else 0
        """The step at which an opened recipe's picture stands."""
        self.rests_at = None if job.until_rest or kind.endless else recipe.steps
        self.ranges = self.system.ranges(self.run.state)
        self._rate = 100.0

    @property
    def system(self) -> System:
        """The system as it is now."""
        return self.run.system

    @property
    def recipe(self) -> Recipe:
        """The recipe that regrows what is on the screen."""
        return replace(self.run.so_far(), auto=self.run.recipe.auto - {"steps"})

    def pattern(self) -> Pattern:
        """The present state, to save."""
        return Pattern(self.recipe, savable(self.run.state))

    def restarted(self, changes: Values) -> "Live":
        """A fresh run with these changes. None removes a value."""
        kind = type(self.system)
        chosen: Any = self.asked.get("auto", ())
        dropped = {"events", "steps", "auto", *chosen}
        kept = only(self.asked, self.asked.keys() - overriding(changes, rivals_of(kind)) - dropped)
        return Live(
            kind, {name: value for name, value in (kept | changes).items() if value is not None}
        )

    def changed(self, changes: Values) -> "Live":
        """This run with other parameters or colours if it can go on, or else a fresh one."""
        fresh = self.restarted(changes)
        same_ground = changes.keys() <= {*type(self.system).model_fields, "palette"}
        if not (same_ground and fresh.system.continues(self.system)):
            return fresh
        before, after = self.system.model_dump(), fresh.system.model_dump()
        if moved := {name: value for name, value in after.items() if value != before[name]}:
            self._record(Event(step=self.run.done, parameters=moved))
        self.asked = fresh.asked
        self.run.recipe = replace(self.run.recipe, palette=fresh.run.recipe.palette)
        return self

    def paint(self, stroke: Stroke) -> None:
        """Brush on the running pattern."""
        self._record(Event(step=self.run.done, stroke=stroke))

    def _record(self, event: Event) -> None:
        self.run.apply(event)
        self.run.future.clear()  # What an opened recipe did next no longer applies.
        self.catch_up = 0

    def advance(self, steps: int, machine: Machine) -> None:
        """Take up to this many steps, or as many as fit in a frame."""
        run, began = self.run, time.perf_counter()
        stop = self.catch_up if run.done < self.catch_up else run.done + steps
        while run.done < stop and (left := _FRAME_SECONDS - (time.perf_counter() - began)) > 0.003:
            chunk, started = (
                min(stop - run.done, max(1, int(self._rate * left))),
                time.perf_counter(),
            )
            run.advance_to(run.done + chunk, machine)
            self._rate = min(4 * self._rate, chunk / (time.perf_counter() - started))

    def planes(self) -> tuple[list[NDArray[np.uint8]], Any]:
        """The field and any tints in 8 bits, and where they lie in a stroke's cells."""
        system, state = self.system, self.run.state
        self.ranges = self._steady(state)
        field = system.field_within(state, self.ranges)
        view = (
            system.view_of(state, self.ranges) if system.look == "cells" else (0, 0, *field.shape)
        )
        if system.look == "cells" and self.ranges.size:
            self.ranges = np.column_stack([view[:2], np.add(view[:2], view[2:])]).astype(float)
        planes = (plane for plane in (field, system.tints(state)) if plane is not None)
        return [(plane.clip(0, 1) * 255 + 0.5).astype(np.uint8) for plane in planes], view

    def _steady(self, state: State) -> NDArray[np.float64]:
        """Tones follow the pattern. A view of cells only ever widens, so that it does not shake."""
        now = self.system.ranges(state)
        if self.system.look != "cells":
            return now
        return spanning(now, self.ranges)

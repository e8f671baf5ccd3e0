"""Everything needed to grow a pattern again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mottle import recipe_text
from mottle.brush import Stroke
from mottle.declare import Declared, parameter
from mottle.errors import InputError
from mottle.export.artwork import Promise
from mottle.inputs import Grid, Value
from mottle.inputs.privacy import for_sharing, warn_if_lost
from mottle.options import within_limits
from mottle.system import System

MOST_FRAMES = {"tones": 100, "shapes": 100, "cells": 301}
"""In a film of each look, unless the user says."""


class Event(Declared):
    """A change part-way through a run."""

    step: int = parameter(..., "How many steps had been taken.", ge=0)
    parameters: dict[str, Any] | None = parameter(None, "The values from then on.")
    stroke: Stroke | None = parameter(None, "What was painted.")

    def applied_to(self, system: System) -> System:
        """The system from this event on."""
        changed = system.changed(**self.parameters) if self.parameters else system
        if not changed.continues(system):
            raise InputError(
                f"{system.name} cannot change {', '.join(self.parameters or ())} mid-run."
            )
        return changed


@dataclass(frozen=True, eq=False)
class Recipe:
    """A run with every value decided. It names no file."""

    system: System
    size: tuple[int, int]
    zoom: float
    steps: int
    seed: int
    palette: str
    inputs: Mapping[str, Value]
    events: tuple[Event, ...] = ()
    auto: frozenset[str] = frozenset()
    """The values that Mottle chose, and so should choose again if the recipe is changed."""

    finish: Mapping[str, Any] = field(default_factory=dict)
    """The options that its file was saved with, which saving again starts from."""

    @property
    def promise(self) -> Promise:
        """What writers can know before the run."""
        system, grid = self.last_system, self.grid
        joins = getattr(system, "edges", "wrap") == "wrap" and not getattr(system, "window", None)
        return Promise(
            self.size,
            next(iter(system.suffixes), None),
            joins_sideways=joins,
            own_obstacle=system.native_obstacle(),
            grid=system.final_shape(grid, self.steps),
            has_cells=system.look == "cells",
            two_tone=system.two_tone,
            frames=MOST_FRAMES[system.look],
            leaves_out_inputs=any(
                one is not self.inputs[name] for name, one in self._shared_inputs.items()
            ),
        )

    @property
    def grid(self) -> Grid:
        """The grid that the system runs on."""
        return Grid(grid_shape(self.size, self.zoom), self.seed, self.inputs, self.zoom, self.size)

    @cached_property
    def last_system(self) -> System:
        """The system as the events leave it."""
        system = self.system
        for event in sorted(self.events, key=lambda event: event.step):
            system = event.applied_to(system) if event.step <= self.steps else system
        return system

    def values(self) -> dict[str, Any]:
        """The recipe under the names that flags and keyword arguments use."""
        values = {
            "system": self.system.name,
            **self.system.model_dump(),
            "size": f"{self.size[0]}x{self.size[1]}",
            "zoom": self.zoom,
            "steps": self.steps,
            "seed": self.seed,
            "palette": self.palette,
        }
        return values | {
            "auto": {name: values[name] for name in sorted(self.auto)} or None,
            **self.inputs,
            "events": [event.model_dump() for event in self.events] or None,
        }

    @cached_property
    def text(self) -> str:
        """The recipe as TOML."""
        return recipe_text.dumps(self.values())

    @cached_property
    def shared_text(self) -> str:
        """The same without the user's photos."""
        for name, shared in self._shared_inputs.items():
            warn_if_lost(name, shared, self.system.inputs[name])
        return recipe_text.dumps(self.values() | self._shared_inputs)

    @cached_property
    def _shared_inputs(self) -> dict[str, Any]:
        return {
            name: for_sharing(one, self.system.inputs[name]) for name, one in self.inputs.items()
        }


def grid_shape(size: tuple[int, int], zoom: float) -> tuple[int, int]:
    """The (rows, columns) behind a picture of (width, height)."""
    columns, rows = (max(1, round(side / zoom)) for side in size)
    within_limits((columns, rows), f"At zoom {zoom:.3g}, a grid")
    return rows, columns

"""A simulation that runs at the pace of frames, and that can be begun again with changes."""

import time
from copy import copy
from dataclasses import replace
from math import prod
from typing import Self

import numpy as np
from numpy.typing import NDArray

from mottle.base.errors import InputError
from mottle.base.limits import MAX_LIVE_CELLS, MAX_LIVE_PIXELS
from mottle.base.parameters import Values, only
from mottle.core.domain import Domain
from mottle.core.events import Event, can_continue
from mottle.core.options import fresh_seed
from mottle.core.plan import Job, plan
from mottle.core.registry import family_of
from mottle.core.request import Request
from mottle.core.simulation import Simulation
from mottle.core.stroke import Stroke
from mottle.core.system import Machine
from mottle.core.view import Box, spanning

_FRAME_SECONDS = 0.029


def small_plan(request: Request) -> Job:
    """Plan a run, refusing one that could not be kept live."""

    def require_small(domain: Domain, shape: tuple[int, ...] | None = None) -> None:
        if prod(domain.size) > MAX_LIVE_PIXELS or prod(shape or domain.shape) > MAX_LIVE_CELLS:
            raise InputError(
                "The studio's limit is 2048x2048 cells and 4096x4096 pixels. "
                "Use the command line for more."
            )

    job = plan(request, require_small)
    require_small(job.recipe.domain, job.recipe.forecast.shape)
    return job


def with_changes(request: Request, changes: Values) -> Request:
    """A request with the page's changes. These may name no file, and are not warned of."""
    request.require_no_file(changes)
    changed = request.with_flags(changes)
    return replace(changed, passive=frozenset(changed.flags))


class Live:
    """`request` holds what the user chose. The rest is left open, to be chosen anew."""

    def __init__(self, request: Request, machine: Machine, replay: bool = False) -> None:
        if "seed" not in request.stored | request.flags:
            request = request.with_flags({"seed": fresh_seed()})
        # A saved state is replayed from its recipe, like any other file.
        job = small_plan(replace(request, files=()))
        recipe = job.recipe
        if replay and recipe.events:  # Beginning again starts from the latest parameters.
            request = replace(request, stored=request.stored | recipe.last_system.model_dump())
        self.request, self._machine = replace(request, files=()), machine
        usable = (
            machine if machine.device in request.kind.devices else machine.changed(device="cpu")
        )
        job = job if replay else replace(job, recipe=replace(recipe, events=()))
        self.simulation = Simulation.of_job(job, usable)
        self.catch_up = recipe.steps if replay else 0
        """The step at which an opened recipe's picture stands."""
        is_endless = job.until_rest or family_of(request.kind).panel.endless
        self.rests_at = None if is_endless else recipe.steps
        self._ranges = self.simulation.pattern(copy=False).view.ranges
        self._steps_a_second = 100.0

    def fork(self) -> Self:
        """An independent copy."""
        twin = copy(self)
        twin.simulation = self.simulation.fork()
        return twin

    def restarted(self, changes: Values) -> "Live":
        """A fresh run with these changes. None removes a value."""
        request = with_changes(self.request, {"events": None, "steps": None} | changes)
        return Live(request, self._machine)

    def changed(self, changes: Values) -> "Live":
        """This run with other parameters or colours if it can go on, or else a fresh one."""
        fresh, system = self.restarted(changes), self.simulation.system
        wanted = fresh.simulation.recipe
        same_domain = changes.keys() <= {*self.request.kind.model_fields, "palette"}
        if not (same_domain and can_continue(wanted.system, system)):
            return fresh
        before, after = dict(system), dict(wanted.system)
        moved = only(after, [name for name in after if after[name] != before[name]])
        if moved:
            self.simulation.record(Event(step=self.simulation.steps, parameters=moved))
        self.simulation.set(palette=wanted.palette)
        self.request, self.catch_up = fresh.request, 0 if moved else self.catch_up
        return self

    def paint(self, stroke: Stroke) -> None:
        """Brush on the running pattern."""
        self.simulation.paint(stroke.points, stroke.radius, stroke.erase)
        self.catch_up = 0

    def advance(self, steps: int) -> None:
        """Take up to this many steps, or as many as fit in a frame."""
        simulation, began = self.simulation, time.perf_counter()
        stop = self.catch_up if simulation.steps < self.catch_up else simulation.steps + steps
        while simulation.steps < stop:
            started = time.perf_counter()
            if (left := _FRAME_SECONDS - (started - began)) <= 0.003:
                return
            chunk = min(stop - simulation.steps, max(1, int(self._steps_a_second * left)))
            simulation.step(chunk)
            rate = chunk / (time.perf_counter() - started)
            self._steps_a_second = min(4 * self._steps_a_second, rate)

    def planes(self) -> tuple[list[NDArray[np.uint8]], Box]:
        """The field and any tints in 8 bits, and where they lie in a stroke's cells."""
        view = self.simulation.pattern(copy=False).view
        if view.extent:  # What is in view only ever widens, so that it does not shake.
            ranges = spanning(view.ranges, self._ranges)
            field, extent = view.draw(ranges), view.extent(ranges)
            self._ranges = np.column_stack([extent[:2], np.add(extent[:2], extent[2:])]).astype(
                float
            )
        else:
            field = view.field()
            extent = 0, 0, field.shape[0], field.shape[1]
        planes = [field, view.tints()] if view.tints else [field]
        return [(plane.clip(0, 1) * 255 + 0.5).astype(np.uint8) for plane in planes], extent

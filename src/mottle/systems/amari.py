"""Amari's neural field."""

from functools import lru_cache
from math import pi, sqrt
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from mottle.brush import Stroke
from mottle.declare import parameter
from mottle.errors import InputError
from mottle.inputs import MASK, Grid, Input
from mottle.kernels import noise, spectrum
from mottle.kernels.blocks import blocks
from mottle.measure import Measures, measure, sample_of
from mottle.options import Point
from mottle.system import Machine, Report, State, System

# Sparsity, h, and M as a share of K m / k, along the middle of the region that grows.
_SPARSITY = ((0, 0.6, 1), (-0.04, -0.1, -0.3), (0.992, 1.04, 1.012))
_SPOT, _FLOOD = 0.5, 0.6
_FAILURES = {
    "died": "The field died",
    "flooded": "The field flooded",
    "spot": "The field stopped as a spot",
}


class Amari(System):
    """Amari's neural field: walls that branch out from a spark, and never touch.

        u ← h + w ∗ [u > 0] + s        w(r) = K exp(−k r²) − M exp(−m r²)

    After Amari (1977). Cells with u > 0 are wall. The stimulus s is noise below −h.
    """

    name: ClassVar = "amari"
    look: ClassVar = "shapes"
    start_only: ClassVar = ("ignite",)
    rivals: ClassVar = (("sparsity", "resting"), ("sparsity", "inhibition"))
    inputs: ClassVar = {
        "stimulus": Input(
            "A picture whose dark parts favour walls, or an .npy of s itself. Default: noise.",
            picture="tone",
            arrays=("s",),
            precision="float64",
        ),
        "mask": MASK,
    }

    resting: float = parameter(
        -0.1, "h, the resting potential.", ge=-100, lt=0, slider=(-0.5, -0.01)
    )
    excitation: float = parameter(
        0.125, "K, how much near cells excite each other.", gt=0, le=100, slider=(0.1, 0.15)
    )
    excitation_decay: float = parameter(
        0.05, "k, how fast excitation fades with distance.", ge=0.001, le=10, slider=(0.03, 0.08)
    )
    inhibition: float = parameter(
        0.065, "M, how much cells inhibit each other.", ge=0, le=100, slider=(0.05, 0.08)
    )
    inhibition_decay: float = parameter(
        0.025, "m, how fast inhibition fades with distance.", ge=0.001, le=10, slider=(0.015, 0.04)
    )
    sparsity: float | None = parameter(
        None, "From 0, dense, to 1, open; sets h and M together.", ge=0, le=1, slider=(0, 1)
    )
    ignite: tuple[Point, ...] = parameter(
        (), "A pixel to set alight. Repeatable. Default: the centre.", metavar="X,Y", pixels=True
    )
    edges: Literal["wrap", "dead"] = parameter("wrap", "Tile seamlessly, or end at the border.")

    @property
    def balance(self) -> float:
        """K m / k: the M at which excitation and inhibition cancel over the plane."""
        return self.excitation * self.inhibition_decay / self.excitation_decay

    @property
    def reach(self) -> int:
        """The kernel's radius in cells."""
        return _radius(min(self.excitation_decay, self.inhibition_decay))

    def weights(self) -> NDArray[np.float64]:
        """The discrete kernel: two normalised Gaussians, each cut at four deviations."""
        offsets = np.arange(-self.reach, self.reach + 1)

        def gaussian(strength: float, decay: float) -> NDArray[np.float64]:
            line = np.exp(-decay * offsets**2) * (abs(offsets) <= _radius(decay))
            return np.asarray(strength * pi / decay * np.outer(line, line) / line.sum() ** 2)

        near = gaussian(self.excitation, self.excitation_decay)
        return near - gaussian(self.inhibition, self.inhibition_decay)

    def bytes_per_cell(self, grid: Grid) -> float:
        return 45 if "mask" in grid.inputs else 37

    def default_steps(self, grid: Grid) -> None:
        return None

    def fitted(self, grid: Grid) -> Self:
        if self.sparsity is None:
            return self
        levels, resting, share = _SPARSITY
        strength = self.excitation / self.excitation_decay / 2.5  # 1 at the defaults.
        return self.changed(
            sparsity=None,
            resting=round(float(np.interp(self.sparsity, levels, resting)) * strength, 9),
            inhibition=round(float(np.interp(self.sparsity, levels, share)) * self.balance, 9),
        )

    def start(self, grid: Grid) -> State:
        state: State = {"walls": np.zeros(grid.shape, np.uint8), "motion": np.zeros((), np.int8)}
        stimulus = grid.inputs.get("stimulus")
        if isinstance(stimulus, dict) and "s" in stimulus:
            state["stimulus"] = stimulus["s"].astype(np.float64)
        else:  # Kept as a share of -h, so that it stays below threshold when h is changed.
            state["noise"] = noise.uniform(grid.seed, 0, grid.shape)
            if (ink := grid.ink("stimulus")) is not None:
                state["noise"] = (state["noise"] + ink * np.float32(3 / 256)) / 4
        if (inside := grid.inside()) is not None:
            state["inside"] = inside
        for row, column in self._sparks(grid, inside):
            self._spark(state["walls"], row, column)
        state["walls"] &= state.get("inside", True)
        return state

    def _sparks(self, grid: Grid, inside: NDArray[np.bool_] | None) -> list[tuple[int, int]]:
        height, width = grid.shape
        sparks = [(int(y // grid.zoom), int(x // grid.zoom)) for x, y in self.ignite]
        for (x, y), (row, column) in zip(self.ignite, sparks, strict=True):
            if not (0 <= row < height and 0 <= column < width):
                raise InputError(f"ignite {x:g},{y:g} is outside the picture.")
            if inside is not None and not inside[row, column]:
                raise InputError(f"ignite {x:g},{y:g} is outside the mask.")
        if sparks or inside is None:
            return sparks or [(height // 2, width // 2)]
        from scipy import ndimage

        pieces, count = ndimage.label(inside)
        depth = ndimage.distance_transform_cdt(np.pad(inside, 1), "taxicab")[1:-1, 1:-1]
        return list(ndimage.maximum_position(depth, pieces, np.arange(1, count + 1)))

    def _spark(self, walls: NDArray[np.uint8], row: int, column: int) -> None:
        """One cell. From a deep rest one may well stall, so then five patches of 3x3."""
        walls[row, column] = 1
        if 0 < 2.5 * (self.excitation - self.inhibition) < -self.resting:
            far = self.reach
            for down, across in ((0, 0), (far, far), (far, -far), (-far, far), (-far, -far)):
                top, left = row + down - 1, column + across - 1
                walls[max(0, top) : max(0, top + 3), max(0, left) : max(0, left + 3)] = 1

    def settle(self, state: State, steps: int, machine: Machine) -> int | None:
        from mottle.kernels import amari

        walls = state["walls"]
        if "_due" not in state:
            stimulus = (
                state["stimulus"]
                if "stimulus" in state
                else state["noise"] * np.float64(-self.resting)
            )
            bias = np.where(state.get("inside", True), self.resting + stimulus, -np.inf)
            state["_stamps"], state["_potential"] = amari.fixed_point(self.weights(), bias)
            amari.charge(walls, state["_potential"], state["_stamps"], self.wraps)
            state["_due"] = amari.due_to_flip(walls, state["_potential"])
        state["_due"], taken, motion = amari.advance(
            walls, state["_potential"], state["_stamps"], self.wraps, state["_due"], steps
        )
        state["motion"] = np.array(motion, np.int8)
        return taken if motion else None

    def advance(self, state: State, steps: int, machine: Machine) -> None:
        taken = self.settle(state, steps, machine)
        if taken is not None and (steps - taken) % 2:  # The rest of a cycle is one step or none.
            self.settle(state, 1, machine)

    def brush(self, state: State, stroke: Stroke) -> None:
        state["walls"][
            stroke.cells(state["walls"].shape) & state.get("inside", True)
        ] = not stroke.erase
        state["motion"] = np.zeros((), np.int8)

    def restore(self, saved: State, grid: Grid) -> State:
        state = super().restore(saved, grid)
        return state | {"walls": state["walls"].clip(0, 1)}

    def array(self, state: State) -> NDArray[Any]:
        return state["walls"]

    def field(self, state: State) -> NDArray[np.float32]:
        return state["walls"].astype(np.float32)

    def wavelength(self, grid: Grid, steps: int | None) -> float:
        probe = self.changed(edges="wrap", ignite=()).fitted(grid)
        state = probe.start(Grid(grid.shape, grid.seed))
        probe.settle(state, 10_000, Machine())
        if (report := probe.report(state)).status != "settled":
            raise InputError(f"There are no features for feature_size to scale. {report.note}")
        return spectrum.wavelength(probe.field(state))

    def measures(self, state: State, zoom: float) -> Measures:
        part = sample_of(state["walls"])
        inside = state["inside"][part] if "inside" in state else None
        return measure(
            state["walls"][part], inside=inside, moving=bool(state["motion"] != 1), zoom=zoom
        )

    def report(self, state: State) -> Report:
        status, share = self._outcome(state)
        move, advice = (
            _advice(self.changed(edges="wrap", ignite=())) if status in _FAILURES else ("keep", "")
        )
        figures = {"wall_share": share, "move_m": move, "cycle": bool(state["motion"] == 2)}
        return Report(status, advice and f"{_FAILURES[status]}. {advice}", figures)

    def _outcome(self, state: State) -> tuple[str, float]:
        """The status, and the share of the field that is wall."""
        walls = state["walls"]
        inside = state.get("inside", np.broadcast_to(True, walls.shape))
        share = float(np.count_nonzero(walls) / np.count_nonzero(inside))
        reached = np.divide(
            *(blocks(np.maximum, cells, 2 * self.reach).sum() for cells in (walls, inside))
        )
        if not share:
            return "died", share
        if share > _FLOOD:
            return "flooded", share
        if not state["motion"]:
            return "growing", share
        return "spot" if reached < _SPOT or share < 0.1 else "settled", share

    def grows(self) -> bool:
        """Whether walls spread from a spark, and do not flood, on a small open field."""
        side = min(6 * self.reach, 256)
        state = self.start(Grid((side, side), 1))
        self.settle(state, 400, Machine(threads=1))
        return self._outcome(state)[0] in ("settled", "growing")


@lru_cache(maxsize=64)
def _advice(field: Amari) -> tuple[str, str]:
    """Which way M should go, and a change that was tried and found to grow."""
    if field.grows():
        return "keep", (
            "These parameters do grow on an open field. Try a larger --size, a bolder mask, "
            "a stronger stimulus, or more sparks with --ignite."
        )
    now = field.inhibition
    nearby = {float(f"{field.balance * share:.3g}") for share in (1.04, 1.02, 1, 0.98, 0.95, 0.9)}
    for inhibition in sorted(nearby, reverse=True):
        if inhibition <= 100 and field.changed(inhibition=inhibition).grows():
            move = "lower" if inhibition < now else "raise"
            return move, f"{move.title()} M from {now:g}: --inhibition {inhibition:g} grows."
    return (
        "keep",
        f"No M near {field.balance:.3g} grows with these other values. Start from a preset.",
    )


def _radius(decay: float) -> int:
    return int(4 / sqrt(2 * decay) + 0.5)

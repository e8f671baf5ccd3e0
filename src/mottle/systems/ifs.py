"""Iterated function systems."""

from collections.abc import Mapping
from functools import lru_cache
from math import ceil, log
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from mottle.declare import parameter
from mottle.errors import InputError, brief, warn
from mottle.inputs import Grid, Input, Value, fractint
from mottle.kernels.blocks import blocks
from mottle.numerals import numbers_in
from mottle.options import Options
from mottle.system import Machine, Report, State, System
from mottle.systems.attractor import Attractor, Maps, box_dimension, polygon_maps, touching_ratio
from mottle.systems.ifs_bitmaps import first_bitmap, inverses

Floats = NDArray[np.float32]

_STEPS, _POINTS_PER_PIXEL, _MOST_POINTS = 100, 40, 10**9
_MARGIN = 1.1
_MOST_MAPS = 254
_ROW_LENGTHS = (6, 7, 12, 13)
_GAME = ("corners", "ratio", "restrict")
_MOST_FRACTINT_MAPS = 63
_TRIANGLE = polygon_maps(3, 0.5)


def _alike(maps: Maps) -> Maps:
    for number, row in enumerate(maps, 1):
        if len(row) not in _ROW_LENGTHS:
            raise InputError(
                f"Map {number} has {len(row)} numbers. Give a b c d e f, and perhaps a weight."
            )
        if len(row) != len(maps[0]):
            raise InputError(
                f"Map {number} has {len(row)} numbers but map 1 has {len(maps[0])}. "
                "Give all a weight, or none."
            )
    if not 1 <= len(maps) <= _MOST_MAPS:
        raise InputError(f"Give 1 to {_MOST_MAPS} maps.")
    return maps


Number = Annotated[float, Field(ge=-1e9, le=1e9)]
Row = Annotated[
    tuple[Number, ...], BeforeValidator(lambda row: numbers_in(row, "map", _ROW_LENGTHS))
]
Rows = Annotated[tuple[Row, ...], AfterValidator(_alike)]
Window = Annotated[
    tuple[Number, Number, Number, Number],
    BeforeValidator(lambda box: numbers_in(box, "window", [4])),
]


class IFS(System):
    """Iterated function systems: ferns, dragons and the chaos game.

        x' = a x + b y + e        y' = c x + d y + f

    After Hutchinson (1981) and Barnsley (1988). y points up.
    """

    name: ClassVar = "ifs"
    endless: ClassVar = False
    level: ClassVar = 0.12
    suffixes: ClassVar = (".ifs",)
    inputs: ClassVar = {
        "start": Input(
            "What the deterministic method begins with; also a picture.",
            names=("square", "point"),
            rescaled=True,
        )
    }

    maps: Rows = parameter(
        _TRIANGLE,
        "a,b,c,d,e,f and perhaps a weight; 12 numbers in 3-D. Repeatable.",
        metavar="A,B,...",
        flag="--map",
    )
    method: Literal["chaos", "deterministic", "game"] = parameter(
        "chaos", "One jumping point, whole bitmaps, or jumps to a polygon's corners."
    )
    corners: int = parameter(3, "The game's polygon.", ge=3, le=64, slider=(3, 12))
    ratio: float | None = parameter(
        None,
        "How far the game jumps. Default: so that the copies touch.",
        ge=0.01,
        le=0.99,
        slider=(0.3, 0.8),
    )
    restrict: Literal["none", "no-repeat", "no-next", "no-neighbour", "no-opposite"] = parameter(
        "none", "Which corner the game may not pick, counting from its last."
    )
    view: Literal["front", "side", "top", "oblique"] = parameter(
        "oblique", "How 3-D maps are seen."
    )
    window: Window | None = parameter(
        None, "The part of the plane to show. Default: all of the attractor.", metavar="X0,Y0,X1,Y1"
    )
    colour: Literal["map", "density"] = parameter(
        "map", "What picks a point's colour.", shows_in="colours"
    )
    batch: int | None = parameter(
        None, "Points a step. Default: so that 100 steps suit the size.", ge=1, le=10**8
    )

    @model_validator(mode="before")
    @classmethod
    def _game_if_described(cls, values: dict[str, Any]) -> dict[str, Any]:
        return cls.implied(values)

    @classmethod
    def implied(cls, flags: dict[str, Any]) -> dict[str, Any]:
        return {"method": "game"} | flags if flags.keys() & _GAME else flags

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.window and not min(np.subtract(self.window[2:], self.window[:2])) > 1e-12:
            raise InputError(f"window is left,bottom,right,top; {brief(self.window)} has no area.")
        self.attractor.require_contraction()
        return self

    @property
    def attractor(self) -> Attractor:
        """The maps in use, and their geometry."""
        if self.method != "game":
            return _attractor(self.maps, self.view, ())
        n = self.corners
        barred = {
            "no-repeat": {0},
            "no-next": {1},
            "no-neighbour": {1, n - 1},
            "no-opposite": {n // 2},
        }
        turns = (
            tuple(sorted({*range(n)} - barred[self.restrict])) if self.restrict != "none" else ()
        )
        if len(turns) == 1:
            raise InputError(f"{self.restrict} leaves a triangle no choice. Use more corners.")
        return _attractor(polygon_maps(n, self._ratio), self.view, turns)

    @property
    def _ratio(self) -> float:
        usual = 0.55 if self.corners == 4 else touching_ratio(self.corners)
        return self.ratio or (usual if self.restrict == "none" else 0.5)

    @classmethod
    def entries(cls, path: Path) -> list[str]:
        return [entry.name for entry in fractint.read(path)]

    @classmethod
    def read(cls, path: Path, entry: str | None = None) -> dict[str, Any]:
        return {"maps": fractint.choose(fractint.read(path), entry, path)}

    def native_obstacle(self) -> str | None:
        if self.attractor.turns:
            return "an .ifs file cannot hold a restricted game"
        if len(self.attractor.rows) > _MOST_FRACTINT_MAPS:
            return f"Fractint reads at most {_MOST_FRACTINT_MAPS} maps"
        return None

    def native_text(self, state: State, comments: list[str]) -> str:
        size = len(self.attractor.rows[0]) // 2 * 2
        rows = [
            (*row[:size], weight)
            for row, weight in zip(self.attractor.rows, self.attractor.weights, strict=True)
        ]
        return fractint.dumps("mottle", rows, comments)

    def defaults(self, asked: Options, inputs: Mapping[str, Value]) -> dict[str, Any]:
        return {"start": "square", "palette": "prism", "size": asked.size or 1024}

    def fitted(self, grid: Grid) -> Self:
        for number, row in enumerate(self.attractor.rows, 1):
            if len(row) % 2 and row[-1] < 0:
                warn(f"Map {number} has a negative weight, which counts as 0.")
        if self.method != "deterministic" and grid.inputs.get("start", "square") != "square":
            raise InputError(
                "Only the deterministic method has a start. Add --method deterministic."
            )
        chosen: dict[str, Any] = {"ratio": self._ratio} if self.method == "game" else {}
        if self.method != "deterministic":
            chosen["batch"] = self._batch(grid.shape[0] * grid.shape[1])
        return self.changed(**chosen)

    def idle(self, grid: Grid) -> dict[str, str]:
        unused = {
            "game": ("maps", "start"),
            "chaos": (*_GAME, "start"),
            "deterministic": (*_GAME, "batch"),
        }
        idle = dict.fromkeys(unused[self.method], f"with --method {self.method}")
        idle |= {"view": "on 2-D maps"} if self.attractor.dimensions == 2 else {}
        return idle | ({"colour": "on a single map"} if len(self.attractor.maps) == 1 else {})

    def bytes_per_cell(self, grid: Grid) -> float:
        return (63 if self.method == "deterministic" else 22) * _fine(grid.shape) ** 2 + 8

    def default_steps(self, grid: Grid) -> int:
        if self.method != "deterministic":
            return _STEPS
        slowest = self.attractor.stretches[self.attractor.weights > 0, 0].max()
        return min(ceil(log(8 * max(grid.shape)) / -log(min(max(slowest, 0.1), 0.99))) + 2, 120)

    def camera(self, shape: tuple[int, ...]) -> NDArray[np.float64]:
        """Rows of [x, y, z, 1] that give a cell's column and row."""
        corners = np.reshape(self.window, (2, 2)) if self.window else self.attractor.bounds
        extent = (corners[1] - corners[0]) * (1 if self.window else _MARGIN)
        scale = np.array([1, -1]) / (
            max(extent / shape[::-1]) if extent.max() > 1e-12 else 1 / min(shape)
        )
        shift = np.divide(shape[::-1], 2) - scale * corners.mean(axis=0)
        return np.column_stack([self.attractor.axes * scale[:, None], shift])

    def start(self, grid: Grid) -> State:
        fine = _fine(grid.shape)
        shape = grid.shape[0] * fine, grid.shape[1] * fine
        state: State = {"fine": np.array(fine), "clock": np.array([grid.seed, 0])}
        if self.method != "deterministic":
            return state | {"counts": np.zeros((*shape, 2), np.uint32)}
        return state | first_bitmap(
            self.attractor, self.camera(shape), grid.inputs["start"], shape, not self.window
        )

    def advance(self, state: State, steps: int, machine: Machine) -> None:
        from mottle.kernels import ifs

        (seed, done), walk = state["clock"].tolist(), self.attractor.walk
        state["clock"][1] += steps
        if "counts" in state:
            camera = self.camera(state["counts"].shape[:2]).ravel()
            start, span = self.attractor.samples[-1], range(done, done + steps)
            assert self.batch
            ifs.scatter(state["counts"], walk, camera, start, seed, self.batch, span, machine.cores)
            return
        top, left, *shape = state["shown"].tolist()
        camera = self.camera(tuple(shape))
        camera[:, 3] += left, top
        back = inverses(self.attractor, camera)
        for _ in range(steps):
            state["marks"], state["spots"] = ifs.hutchinson(
                state["marks"], state["spots"], walk.maps, camera.ravel(), back
            )

    def _batch(self, cells: int) -> int:
        if self.batch:
            return self.batch
        points = float(_POINTS_PER_PIXEL * cells)
        if self.window:
            seen = self.attractor.project(self.attractor.samples)
            in_view = ((seen >= self.window[:2]) & (seen <= self.window[2:])).all(axis=1).mean()
            points /= max(2 * in_view, 0.02) if in_view < 0.5 else 1
        return ceil(min(max(points, 10**6), _MOST_POINTS) / _STEPS)

    def restore(self, saved: State, grid: Grid) -> State:
        state, fresh = super().restore(saved, grid), self.start(grid)
        return state | {name: fresh[name] for name in ("fine", "shown") if name in fresh}

    def continues(self, earlier: Self) -> bool:
        return self.changed(colour=earlier.colour).model_dump() == earlier.model_dump()

    def _hits(self, state: State) -> NDArray[Any]:
        if "counts" in state:
            return state["counts"][..., 0]
        top, left, height, width = state["shown"]
        return state["marks"][top : top + height, left : left + width]

    def array(self, state: State) -> NDArray[Any]:
        hits, fine = self._hits(state), int(state["fine"])
        return (
            blocks(np.add, hits.astype(np.uint64), fine)
            if "counts" in state
            else blocks(np.maximum, hits, fine).clip(0, 1)
        )

    def ranges(self, state: State) -> NDArray[np.float64]:
        hits = self._hits(state)[:: 1 + len(self._hits(state)) // 2048]
        return np.array([[0, np.quantile(hits[hits > 0], 0.98) if hits.any() else 1]])

    def field_within(self, state: State, ranges: NDArray[np.float64]) -> Floats:
        hits, fine = self._hits(state), int(state["fine"])
        tone = np.array([0, 1], np.float32)
        if "counts" in state:
            top = max(1, min(int(ranges[0, 1]), 1 << 20))
            tone = ((np.log1p(np.arange(top + 1)) / np.log1p(top)) ** 1.2).astype(np.float32)
            tone[1:] = 0.15 + 0.85 * tone[1:]
        field = blocks(np.add, tone[np.minimum(hits, len(tone) - 1)], fine) / fine**2
        # Lift partly covered pixels, or a hairline would be faint.
        return np.asarray(
            np.minimum(field * 2, 1) if "marks" in state else field * (2 - field), np.float32
        )

    def field(self, state: State) -> Floats:
        return self.field_within(state, self.ranges(state))

    def tints(self, state: State) -> Floats | None:
        if self.colour == "density" or len(self.attractor.maps) == 1:
            return None
        hits, fine = self._hits(state), int(state["fine"])
        if "counts" in state:
            total = state["counts"][..., 1] / np.float32(255)
        else:
            total, hits = (
                np.minimum((hits.clip(1) - 1) / (len(self.attractor.maps) - 1), 1),
                hits > 0,
            )
        total, hits = (blocks(np.add, values.astype(np.float32), fine) for values in (total, hits))
        return np.asarray(0.4 + 0.6 * total / hits.clip(1), np.float32)

    def report(self, state: State) -> Report:
        hits, attractor = self._hits(state) > 0, self.attractor
        figures = {
            "bounds": (attractor.bounds.ravel().round(9) + 0).tolist(),
            "box_dimension": box_dimension(hits),
            "similarity_dimension": attractor.similarity_dimension(),
            "weights": attractor.weights.round(9).tolist(),
        }
        if self.batch and "counts" in state:
            figures["points"] = self.batch * int(state["clock"][1])
        if hits.any() or not state["clock"][1]:
            return Report(figures=figures)
        return Report(
            "empty",
            f"No point fell in view. The attractor's bounds are {figures['bounds']}.",
            figures,
        )


def _fine(shape: tuple[int, int]) -> int:
    """For anti-aliasing, each cell is drawn as so many a side, where memory allows."""
    return 2 if shape[0] * shape[1] <= 2560**2 else 1


_attractor = lru_cache(maxsize=16)(Attractor)

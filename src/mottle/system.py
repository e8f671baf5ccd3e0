"""The interface of a system: a picture that develops, step by step."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import NDArray

from mottle.brush import Stroke
from mottle.declare import Declared, Rivals, parameter
from mottle.errors import InputError, unknown
from mottle.inputs import Grid, Input, Value
from mottle.kernels.threads import all_cores
from mottle.limits import MAX_THREADS
from mottle.measure import Measures
from mottle.options import Options
from mottle.render.raster import Look

State = dict[str, NDArray[Any]]
"""Named arrays. A name with a leading underscore is working memory, which is never saved."""

_SYSTEMS: dict[str, type["System"]] = {}


class Machine(Declared):
    """What a run may use. It never changes the result."""

    threads: int | None = parameter(None, "Default: all cores.", ge=1, le=MAX_THREADS)
    device: Literal["cpu", "cuda"] = parameter("cpu", "Gray-Scott can run on an NVIDIA GPU.")

    @property
    def cores(self) -> int:
        """The number of threads to use."""
        return self.threads or all_cores()

    def require_device(self, name: str, devices: tuple[str, ...]) -> None:
        """Refuse a device that the system or this computer lacks."""
        if self.device not in devices:
            raise InputError(f"{name} runs only on the CPU. Leave out --device.")
        if self.device == "cuda":
            from mottle.kernels.cuda import require_gpu

            require_gpu()


@dataclass(frozen=True)
class Report:
    """How a run ended: one word, advice if it went badly, and the system's own figures."""

    status: str = "done"
    note: str = ""
    figures: dict[str, Any] = field(default_factory=dict)
    remark: str = ""
    """The figure that a person would want to be told, as a sentence."""


class System(Declared):
    """A rule whose fields are its parameters.

    Subclasses give a `name`, `start`, `advance` and `field`; the rest is optional. Advancing
    by a steps and then b must equal advancing by a + b, bit for bit, for any thread count.
    """

    name: ClassVar[str]
    inputs: ClassVar[Mapping[str, Input]] = {}
    look: ClassVar[Look] = "tones"
    level: ClassVar[float] = 0.5
    """Where the field turns from gap to material, unless the user says."""
    pace: ClassVar[float] = 1
    """Animations take step t**pace at time t, so more than 1 lingers on the beginning."""
    rivals: ClassVar[Rivals] = ()
    endless: ClassVar[bool] = True
    """Whether it is worth watching past its default steps."""
    devices: ClassVar[tuple[str, ...]] = ("cpu",)
    implied_presets: ClassVar[Mapping[str, str]] = {}
    """The preset that an input calls for, if none is named."""
    start_only: ClassVar[tuple[str, ...]] = ()
    """The parameters that shape only the start."""
    suffixes: ClassVar[tuple[str, ...]] = ()
    """Of the files that people already have for this system."""

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        if "name" in vars(cls):
            _SYSTEMS[cls.name] = cls

    @abstractmethod
    def start(self, grid: Grid) -> State:
        """The state at step 0."""

    @abstractmethod
    def advance(self, state: State, steps: int, machine: Machine) -> None:
        """Move the state on, in place."""

    @abstractmethod
    def field(self, state: State) -> NDArray[np.float32]:
        """The state as values from 0 (background) to 1, indexed [row, column]."""

    def collect(self, state: State) -> None:
        """Bring the state back, if `advance` left it on a GPU."""

    def array(self, state: State) -> NDArray[Any]:
        """The main array, as `.npy` files hold it."""
        return self.field(state)

    def ranges(self, state: State) -> NDArray[np.float64]:
        """Rows of [low, high] that the field is scaled to, such as its tones or its extent."""
        return np.zeros((0, 2))

    def field_within(self, state: State, ranges: NDArray[np.float64]) -> NDArray[np.float32]:
        """The field scaled to wider ranges, so that the frames of an animation agree."""
        return self.field(state)

    def tints(self, state: State) -> NDArray[np.float32] | None:
        """Each cell's place in the palette, if the field is to be its opacity instead."""
        return None

    def legend_boxes(self, state: State, size: tuple[int, int]) -> list[tuple[int, int, int, int]]:
        """Rectangles of ink on the picture, as left, top, right and bottom."""
        return []

    @classmethod
    def read(cls, path: Path, entry: str | None = None) -> dict[str, Any]:
        """The values that a file with one of the `suffixes` stands for."""
        raise NotImplementedError

    @classmethod
    def entries(cls, path: Path) -> list[str]:
        """The names in such a file, if the format holds several."""
        raise NotImplementedError

    def native_text(self, state: State, comments: list[str]) -> str:
        """The result in the format of the first suffix."""
        raise NotImplementedError

    def native_obstacle(self) -> str | None:
        """Why that format cannot hold this system, if it cannot."""
        return None

    @classmethod
    def implied(cls, flags: dict[str, Any]) -> dict[str, Any]:
        """The flags, and any others that they call for."""
        return flags

    def idle(self, grid: Grid) -> dict[str, str]:
        """The options that have no effect on this run, each with the words that say when."""
        return {}

    def bytes_per_cell(self, grid: Grid) -> float:
        """About the most memory that a run and its picture take."""
        return 16

    def final_shape(self, grid: Grid, steps: int) -> tuple[int, int] | None:
        """The shape of the main array after the run, if that is known before it."""
        return grid.shape

    @property
    def two_tone(self) -> bool:
        """Whether the field is made of squares that are 0 or 1, so that no threshold moves them."""
        return False

    def defaults(self, asked: Options, inputs: Mapping[str, Value]) -> dict[str, Any]:
        """Shared options and inputs that suit these parameters and what was asked for."""
        return {}

    def default_steps(self, grid: Grid) -> int | None:
        """How long to run when neither the user nor a preset says. None is until it settles."""
        return 100

    def settle(self, state: State, steps: int, machine: Machine) -> int | None:
        """Advance, but stop at rest. Returns the steps taken if it came to rest."""
        raise NotImplementedError

    def fitted(self, grid: Grid) -> Self:
        """This system with every value that was left open filled in."""
        return self

    def wavelength(self, grid: Grid, steps: int | None) -> float:
        """The size in cells of the features that a run would grow."""
        raise InputError(f"{self.name} has no wavelength for feature_size to set. Use zoom.")

    def measures(self, state: State, zoom: float) -> Measures | None:
        """The pattern's look in numbers, for systems that have a wavelength."""
        return None

    def continues(self, earlier: Self) -> bool:
        """Whether these parameters can take over a state that `earlier` ones grew."""
        return True

    def brush(self, state: State, stroke: Stroke) -> None:
        """Paint on the state."""
        raise InputError(f"{self.name} cannot be painted on.")

    def view_of(self, state: State, ranges: NDArray[np.float64]) -> tuple[int, int, int, int]:
        """The top, left, height and width of what the field shows, in a stroke's cells."""
        height, width = self.field_within(state, ranges).shape
        return 0, 0, height, width

    def suited_palette(self, palette: str, grid: Grid) -> str:
        """The palette, or its reverse if the picture would otherwise be wrong."""
        return palette

    def report(self, state: State) -> Report:
        """Judge the final state. Raises RunError if the run blew up."""
        return Report()

    def restore(self, saved: State, grid: Grid) -> State:
        """Check a state read from a file. Kernels trust the shapes that they are given."""
        models = savable(self.start(grid))
        for name, model in models.items():
            array = saved.get(name)
            if array is None or array.shape != model.shape or array.dtype != model.dtype:
                raise InputError(f"The saved array {name!r} does not match the saved recipe.")
            if array.dtype.kind == "f" and not np.isfinite(array).all():
                raise InputError(f"The saved array {name!r} holds values that are not finite.")
        return {name: saved[name] for name in models}

    @property
    def wraps(self) -> bool:
        """Whether opposite edges meet, so that the picture tiles."""
        return getattr(self, "edges", None) == "wrap"


def savable(state: State) -> State:
    """A state without its working memory."""
    return {name: array for name, array in state.items() if not name.startswith("_")}


def spanning(*ranges: NDArray[np.float64]) -> NDArray[np.float64]:
    """The rows of [low, high] that take in all of these."""
    ends = np.hstack(ranges)
    return np.column_stack([ends.min(axis=1), ends.max(axis=1)])


def all_systems() -> Mapping[str, type[System]]:
    """Every system defined so far, by name."""
    return _SYSTEMS


def system_named(name: object) -> type[System]:
    """The system that a command or recipe calls `name`."""
    key = str(name).strip().lower().replace("_", "-")
    if key not in _SYSTEMS:
        raise unknown("system", str(name), _SYSTEMS)
    return _SYSTEMS[key]

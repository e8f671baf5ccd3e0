"""How a system declares its inputs, and how it sees them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from mottle.errors import InputError
from mottle.inputs import pictures, shapes

Arrays = dict[str, NDArray[Any]]
Value = str | Arrays
"""An input as a recipe holds it: a built-in name, or its content. Never a path."""

PICTURE = "picture"
"""The key of content that came from a picture or lettering: 8 bits of ink a cell."""
FIGURE = "figure"
"""The same for the figure in a user's picture, until it is cut down to the silhouette in use."""


@dataclass(frozen=True)
class Input:
    """Something a system takes besides parameters, such as its start or mask."""

    about: str
    names: tuple[str, ...] = ()
    picture: Literal["shape", "tone"] | None = "shape"
    arrays: tuple[str, ...] = ()
    """The grid-sized arrays that it may be given as: one for `.npy`, several for `.npz`."""
    any_shape: bool = False
    """Whether its arrays may be of another shape than the grid."""
    typed: Callable[[Any], str | None] | None = None
    """Gives the recipe's text for content that is typed in, and None for anything else."""
    aliases: Mapping[str, str] = field(default_factory=dict)
    rescaled: bool = False
    """Whether its picture may be scaled again after it is fitted to the grid."""
    precision: Literal["float32", "float64"] = "float32"


MASK = Input(
    "Where the pattern may grow: a named shape, or the figure in a picture.",
    names=tuple(shapes.SHAPES),
    aliases=shapes.ALIASES,
)


@dataclass(frozen=True)
class Grid:
    """Where a run takes place: (rows, columns), the seed, and the inputs."""

    shape: tuple[int, int]
    seed: int
    inputs: Mapping[str, Value] = field(default_factory=dict)
    zoom: float = 1
    size: tuple[int, int] = (1, 1)
    """The picture's width and height in pixels."""

    def ink(self, name: str) -> NDArray[np.uint8] | None:
        """An input picture centred on the grid, 255 where dark. None for any other input."""
        value = self.inputs.get(name)
        if isinstance(value, dict) and PICTURE in value:
            return pictures.centred(value[PICTURE], self.shape)
        return None

    def region(self, name: str) -> NDArray[np.bool_] | None:
        """The cells that an input picture covers. None for any other input."""
        ink = self.ink(name)
        return None if ink is None else ink >= 128

    def inside(self) -> NDArray[np.bool_] | None:
        """The cells of the mask, if there is one."""
        mask = self.inputs.get("mask")
        inside = shapes.draw(mask, self.shape) if isinstance(mask, str) else self.region("mask")
        if inside is not None and not inside.any():
            raise InputError(
                f"The mask covers no cell of a {self.shape[1]}x{self.shape[0]} grid. "
                "Use a larger size or a bolder mask, or say what is inside with --inside."
            )
        return inside

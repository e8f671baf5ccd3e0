"""What a writer may ask of the thing that it writes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle.render.sheet import Sheet


@dataclass(frozen=True)
class Promise:
    """What is known of a result before it is grown."""

    size: tuple[int, int]
    own_suffix: str | None = None
    """A format that only this kind of result has."""
    pixel_mm: float | None = None
    pages: int = 1
    joins_sideways: bool = True
    corridor: float | None = None
    """A maze's, in pixels."""


@dataclass(frozen=True)
class TileMap:
    """0 is floor. Start and goal are (column, row), if there are any."""

    tiles: NDArray[np.uint8]
    ends: tuple[tuple[int, int], ...] = ()


class Artwork(Protocol):
    """A finished result. Shapes and points are in the picture's pixels."""

    @property
    def promise(self) -> Promise:
        """Its size and kind."""

    @property
    def recipe_text(self) -> str:
        """The recipe as TOML."""

    @property
    def array(self) -> NDArray[Any]:
        """The grid's main array."""

    @property
    def state(self) -> dict[str, NDArray[Any]]:
        """Every array worth saving."""

    @property
    def wraps(self) -> bool:
        """Whether the picture tiles."""

    @property
    def level(self) -> float:
        """The threshold that suits it."""

    @property
    def route(self) -> NDArray[np.float64] | None:
        """A line that must stay open."""

    def image(self) -> Image.Image:
        """The picture."""

    def heights(self, size: tuple[int, int]) -> Iterator[tuple[slice, NDArray[np.float32]]]:
        """The field at any size, in strips of rows."""

    def shape(self, threshold: float) -> Any:
        """Where the field is above a level, as Shapely polygons."""

    def sheets(self) -> Iterable[Sheet]:
        """Vector pages. The first layer is where the shape goes."""

    def frames(self, count: int | None, most: int) -> tuple[int, Iterator[Image.Image]]:
        """Pictures of the growth, and how many. Without a count, as many as suit, up to `most`."""

    def tile_map(self, threshold: float, columns: int | None) -> TileMap:
        """The result as a game level."""

    def own_text(self, comments: list[str]) -> str:
        """The result in its own format."""

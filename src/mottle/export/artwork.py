"""What a writer may ask of the thing that it writes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import prod
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle.limits import MAX_TILES
from mottle.render.sheet import Sheet


@dataclass(frozen=True)
class Promise:
    """What is known of a result before it is grown."""

    size: tuple[int, int]
    own_suffix: str | None = None
    """A format that only this kind of result has."""
    own_obstacle: str | None = None
    """Why this one cannot be written in that format all the same."""
    pixel_mm: float | None = None
    pages: int = 1
    joins_sideways: bool = True
    corridor: float | None = None
    """A maze's, in pixels."""
    loops: bool = False
    grid: tuple[int, ...] | None = None
    """The rows and columns that a game map starts from."""
    has_cells: bool = False
    two_tone: bool = False
    """Whether its outline is the same at any threshold."""
    frames: int = 100
    """The most that a film has, unless the user says."""
    leaves_out_inputs: bool = False
    """Whether a file for sharing holds less than the whole recipe."""


@dataclass(frozen=True)
class TileMap:
    """0 is floor. Start and goal are (column, row), if there are any."""

    tiles: NDArray[np.uint8]
    ends: tuple[tuple[int, int], ...] = ()


def tile_size(shape: tuple[int, ...], columns: int | None) -> tuple[int, int]:
    """The width and height of a game map of a grid."""
    columns = columns or shape[1]
    return columns, max(1, round(columns * shape[0] / shape[1]))


def tiles_refusal(shape: tuple[int, ...], columns: int | None, has_cells: bool) -> str | None:
    """Why that map cannot be made, if it cannot."""
    if has_cells and columns not in (None, shape[1]):
        return "an automaton's tiles are its cells. Set --size and --zoom, not --tiles"
    if prod(tile_size(shape, columns)) > MAX_TILES:
        way_out = "a smaller --size" if has_cells else "--tiles"
        return f"a game map is limited to the area of 4096x4096 tiles. Use {way_out}"
    return None


class Artwork(Protocol):
    """A finished result. Shapes and points are in the picture's pixels."""

    @property
    def promise(self) -> Promise:
        """Its size and kind."""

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

    def recipe_text(self, whole: bool) -> str:
        """The recipe as TOML: whole, or without the user's photos."""

    def figures_with(self, shape: Any) -> dict[str, Any]:
        """The figures that change once its shape is fitted to a machine."""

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

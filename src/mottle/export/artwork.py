"""What a writer may ask of the thing that it writes."""

from collections.abc import Iterable
from typing import Any, Protocol

from numpy.typing import NDArray
from PIL import Image

from mottle.render.sheet import Sheet


class Promise(Protocol):
    """What is known of a result before it is grown."""

    @property
    def text(self) -> str:
        """The recipe as TOML."""

    @property
    def pages(self) -> int:
        """More than one for a book."""

    @property
    def native(self) -> str | None:
        """The suffix of the system's own file format, if it has one."""


class Artwork(Protocol):
    """A finished result."""

    @property
    def array(self) -> NDArray[Any]:
        """The grid's main array."""

    @property
    def state(self) -> dict[str, NDArray[Any]]:
        """Every array worth saving."""

    @property
    def recipe(self) -> Promise:
        """How it was made."""

    def image(self) -> Image.Image:
        """The picture."""

    def sheets(self) -> Iterable[Sheet]:
        """The picture as vector pages."""

"""What a writer may ask of the thing that it writes."""

from typing import Any, Protocol

from numpy.typing import NDArray
from PIL import Image


class Artwork(Protocol):
    """A finished result."""

    @property
    def array(self) -> NDArray[Any]:
        """The grid's main array."""

    @property
    def state(self) -> dict[str, NDArray[Any]]:
        """Every array worth saving."""

    @property
    def recipe_text(self) -> str:
        """The recipe as TOML."""

    def image(self) -> Image.Image:
        """The picture."""

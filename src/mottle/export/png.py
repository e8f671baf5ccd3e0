"""PNG, with the recipe in a text chunk."""

from typing import BinaryIO

from PIL.PngImagePlugin import PngInfo

from mottle.export.artwork import Artwork
from mottle.recipe_text import EMBEDDED_KEY


def write(artwork: Artwork, file: BinaryIO) -> None:
    """Write the picture."""
    chunks = PngInfo()
    # Not zipped: Pillow refuses a PNG whose zipped text comes to more than 1 MB.
    chunks.add_itxt(EMBEDDED_KEY, artwork.recipe.text)
    artwork.image().save(file, "PNG", pnginfo=chunks, compress_level=4)

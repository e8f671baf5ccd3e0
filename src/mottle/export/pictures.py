"""Still pictures, and the maps of a material."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile, PngInfo

from mottle.export.output import Output
from mottle.recipe_text import EMBEDDED_KEY, tokens
from mottle.render.texture import normal_map

_SOFTWARE, _FRAME_SOFTWARE = "Mottle", "Mottle, frame of a film"


def save_png(
    picture: Image.Image,
    recipe: str,
    file: BinaryIO,
    pixel_mm: float | None = None,
    software: str = _SOFTWARE,
) -> None:
    """Write a PNG with the recipe as text."""
    chunks = PngInfo()
    chunks.add_text("Software", software)
    if recipe:  # Not zipped: Pillow refuses a PNG whose zipped text comes to more than 1 MB.
        chunks.add_itxt(EMBEDDED_KEY, recipe)
    picture.save(file, "PNG", pnginfo=chunks, compress_level=3, **_resolution(pixel_mm))


def _resolution(pixel_mm: float | None) -> dict[str, Any]:
    return {"dpi": (25.4 / pixel_mm,) * 2} if pixel_mm else {}


def is_output(path: Path) -> bool:
    """Whether Mottle wrote this PNG, and no other program has put its name to it since."""
    text = _text_of(path)
    unsigned = _SOFTWARE if EMBEDDED_KEY in text else None  # Version 1 files have only the recipe.
    return text.get("Software", unsigned) in (_SOFTWARE, _FRAME_SOFTWARE)


def is_frame(path: Path) -> bool:
    """Whether Mottle wrote this PNG as one frame of a film."""
    return _text_of(path).get("Software") == _FRAME_SOFTWARE


def _text_of(path: Path) -> dict[Any, Any]:
    try:
        with PngImageFile(path) as picture:
            return picture.info
    except (OSError, SyntaxError, ValueError):
        return {}


def frame(frames: Iterator[Image.Image], recipe: str, file: BinaryIO) -> None:
    """The next frame of a film."""
    save_png(next(frames), recipe, file, software=_FRAME_SOFTWARE)


def png(output: Output, recipe: str, file: BinaryIO) -> None:
    """The picture, or at a depth of 16, the field."""
    picture = Image.fromarray(output.deep) if output.finish.depth == 16 else output.image()
    save_png(picture, recipe, file, output.real_pixel_mm)


def tiff(output: Output, recipe: str, file: BinaryIO) -> None:
    """The field as 32-bit floats from 0 to 1."""
    picture = Image.fromarray(output.heights(output.size))
    picture.save(
        file, "TIFF", description=" ".join(tokens(recipe)), **_resolution(output.real_pixel_mm)
    )


def jpeg(output: Output, recipe: str, file: BinaryIO) -> None:
    """The picture, with the recipe spread over as many comments as it takes."""
    comments = (
        b"\xff\xfe" + (len(word) + 2).to_bytes(2) + word.encode() for word in tokens(recipe, 65_000)
    )
    output.image().save(
        file,
        "JPEG",
        quality=95,
        subsampling=0,
        extra=b"".join(comments),
        **_resolution(output.real_pixel_mm),
    )


def xmp(recipe: str) -> bytes:
    """An XMP packet that holds the recipe."""
    if not recipe:
        return b""
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF '
        'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:source>{" ".join(tokens(recipe))}'
        "</dc:source></rdf:Description></rdf:RDF></x:xmpmeta>"
    ).encode()


def webp(output: Output, recipe: str, file: BinaryIO) -> None:
    """The picture, without loss, so that it tiles as the PNG does."""
    output.image().save(file, "WEBP", lossless=True, quality=30, method=2, xmp=xmp(recipe))


def height_map(output: Output, recipe: str, file: BinaryIO) -> None:
    """The field in 16-bit grey."""
    save_png(Image.fromarray(output.deep), recipe, file)


def normals(output: Output, recipe: str, file: BinaryIO) -> None:
    """The normal map."""
    finish = output.finish
    save_png(
        normal_map(output.deep, output.artwork.wraps, finish.bump, finish.normal == "opengl"),
        recipe,
        file,
    )


def mask(output: Output, recipe: str, file: BinaryIO) -> None:
    """White where the height is past the threshold."""
    level = int(output.height_level * 65_535)
    save_png(Image.fromarray((output.deep > level) * np.uint8(255)), recipe, file)

"""Colour a field."""

import numpy as np
from PIL import Image

from mottle.base.arrays import Floats
from mottle.compute.resample import Look, scaled
from mottle.render.palette import LEVELS, colours, ends


def paint(
    field: Floats,
    size: tuple[int, int],
    palette: str,
    *,
    look: Look,
    wrap: bool,
    tints: Floats | None = None,
) -> Image.Image:
    """An RGB picture of a field. Any `tints` pick the colours, and the field is then opacity."""

    def levels(values: Floats) -> Image.Image:
        grey = np.empty(size[::-1], np.uint8)
        for rows, strip in scaled(values, size, look=look, wrap=wrap):
            grey[rows] = strip * (LEVELS - 1) + 0.5
        return Image.fromarray(grey)

    picture = levels(field if tints is None else tints)
    picture.putpalette(colours(palette).tobytes())
    if tints is None:
        return picture.convert("RGB")
    return Image.composite(
        picture.convert("RGB"), Image.new("RGB", size, ends(palette)[0]), levels(field)
    )

"""Scale a field to the picture's size, and colour it."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle.kernels.resample import strips
from mottle.render.palette import LEVELS, colours, ends

Floats = NDArray[np.float32]
Look = Literal["tones", "shapes", "cells"]
"""How a field is enlarged: as smooth tones, as shapes with a crisp outline, or as squares."""


def paint(
    field: Floats,
    size: tuple[int, int],
    palette: str,
    *,
    look: Look,
    wrap: bool,
    tints: Floats | None = None,
) -> Image.Image:
    """An RGB picture of a field. With `tints`, those pick the colour and the field its opacity."""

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


def scaled(
    field: Floats, size: tuple[int, int], *, look: Look, wrap: bool
) -> Iterator[tuple[slice, Floats]]:
    """The field at the picture's size, still from 0 to 1, a few rows at a time."""
    width, height = size
    zoom = min(width / field.shape[1], height / field.shape[0])
    if look == "cells" and zoom > 1:
        columns = (2 * np.arange(width) + 1) * field.shape[1] // (2 * width)
        sources = (2 * np.arange(height) + 1) * field.shape[0] // (2 * height)
        for top in range(0, height, 64):
            yield slice(top, top + 64), field[sources[top : top + 64]][:, columns]
        return
    crisp = look == "shapes" and zoom > 1
    for rows, strip in strips(softened(field, wrap) if crisp else field, (height, width), wrap):
        yield rows, ((strip - 0.5) * (2.5 * zoom) + 0.5 if crisp else strip).clip(0, 1)


def softened(field: Floats, wrap: bool) -> Floats:
    """A two-level field blurred by about a cell, so that its outline loses its stairs."""
    for _ in range(4):
        padded = np.pad(field, ((1, 1), (0, 0)), "wrap" if wrap else "edge")
        field = np.asarray((padded[:-2] + padded[2:] + 2 * field).T / 4, np.float32)
    return field

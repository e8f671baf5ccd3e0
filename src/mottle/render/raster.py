"""Scale a field to the picture's size, and colour it."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle.kernels.resample import strips
from mottle.render.palette import LEVELS, colours


def paint(
    field: NDArray[np.float32], size: tuple[int, int], palette: str, *, smooth: bool, wrap: bool
) -> Image.Image:
    """An RGB picture of a field. Unless `smooth`, enlarged cells stay square."""
    blocky = not smooth and size[0] >= field.shape[1] and size[1] >= field.shape[0]
    shape = (field.shape[0], field.shape[1]) if blocky else (size[1], size[0])
    levels = np.empty(shape, np.uint8)
    for rows, strip in strips(field, shape, wrap):
        levels[rows] = np.clip(strip, 0, 1) * (LEVELS - 1) + 0.5
    picture = Image.fromarray(levels)
    if picture.size != size:
        picture = picture.resize(size, Image.Resampling.NEAREST)
    picture.putpalette(colours(palette).tobytes())
    return picture.convert("RGB")

"""A drawing as shapes, lines and words, which every vector format and the rasteriser share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle.render.network import Points
from mottle.render.palette import Colour

if TYPE_CHECKING:
    from mottle.inputs.shaping import Line

PIXEL_MM = 25.4 / 96
"""The size of a pixel when no real size is given, as in CSS."""


@dataclass(frozen=True)
class Layer:
    """Paths to fill (closed, holes wound against shells), or with a `pen` width, to stroke."""

    name: str
    paths: Sequence[Points]
    colour: Colour
    pen: float | None = None


@dataclass(frozen=True)
class Label:
    """One line of text, centred on x with its baseline at y."""

    text: str
    x: float
    y: float
    size: float
    colour: Colour = (0, 0, 0)
    font: bytes | None = None
    """A font's file, or None for the default font."""

    @cached_property
    def face(self) -> bytes:
        """The file of the font that it is drawn in, which is checked to have its letters."""
        from mottle.inputs.fonts import font_for

        return font_for(self.text, self.font)

    @cached_property
    def line(self) -> "Line":
        """Its glyphs."""
        from mottle.inputs.shaping import shape

        return shape(self.text, self.face)


@dataclass(frozen=True)
class Sheet:
    """Everything on a page, in pixels from its top-left corner."""

    size: tuple[float, float]
    pixel_mm: float
    background: Colour | None
    layers: Sequence[Layer]
    labels: Sequence[Label] = ()
    title: str = "Mottle pattern"
    """What a reader's window calls the document."""


def rasterise(sheet: Sheet) -> Image.Image:
    """The sheet as an anti-aliased picture."""
    import shapely

    from mottle.inputs.glyphs import Lettered
    from mottle.render.outline import covered, rings

    size = round(sheet.size[0]), round(sheet.size[1])
    picture = Image.new("RGB", size, sheet.background or "white")
    for layer in sheet.layers:
        paths = layer.paths
        if layer.pen is not None:
            paths = rings(shapely.MultiLineString(list(paths)).buffer(layer.pen / 2))
        for rows, strip in covered(paths, size):
            ink: NDArray[Any] = (strip * 255 + 0.5).astype(np.uint8)
            picture.paste(layer.colour, (0, rows.start), Image.fromarray(ink))
    for label in sheet.labels:
        line = Lettered(label.text, label.face, label.size)
        line.draw_centred(picture, label.x, label.y, label.colour)
    return picture

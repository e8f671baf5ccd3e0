"""A drawing as shapes, lines and words, which every vector format and the rasteriser share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from mottle.base.arrays import Points
from mottle.render.palette import Colour

if TYPE_CHECKING:
    from mottle.formats.typesetting.shaping import Line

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
        from mottle.formats.typesetting.fonts import font_for

        return font_for(self.text, self.font)

    @cached_property
    def line(self) -> "Line":
        """Its glyphs."""
        from mottle.formats.typesetting.shaping import shape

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

    def moved(self, scale: float, shift: Any = (0, 0)) -> "Sheet":
        """Its drawing scaled about the top-left corner and then shifted, on the same page."""
        layers = [
            replace(
                one,
                paths=[path * scale + shift for path in one.paths],
                pen=one.pen and one.pen * scale,
            )
            for one in self.layers
        ]
        labels = [
            replace(
                one, x=one.x * scale + shift[0], y=one.y * scale + shift[1], size=one.size * scale
            )
            for one in self.labels
        ]
        return replace(self, layers=layers, labels=labels)


def rasterise(sheet: Sheet) -> Image.Image:
    """The sheet as an anti-aliased picture."""
    import shapely

    from mottle.formats.typesetting.glyphs import Lettered
    from mottle.geometry.outline import covered, rings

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

"""Shaped text as pixels."""

import struct
from functools import lru_cache
from io import BytesIO
from math import floor

from fontTools.ttLib import TTFont  # type: ignore[import-untyped]
from fontTools.ttLib.tables.DefaultTable import DefaultTable  # type: ignore[import-untyped]
from PIL import Image, ImageDraw, ImageFont

from mottle.formats.typesetting.shaping import shape

_FIRST_CODE = 0xF0000
"""The start of a private-use range with room for every glyph of a font."""
_SUBPIXELS = 64


class Lettered:
    """One line in a font at a size, in pixels with y down."""

    def __init__(self, text: str, font: bytes, size: float) -> None:
        self._line = shape(text, font, int(size * _SUBPIXELS))
        self._face = ImageFont.truetype(
            BytesIO(_by_number(font)), max(1, size), layout_engine=ImageFont.Layout.BASIC
        )
        self.width: float = self._line.width / _SUBPIXELS
        self.ascent: int = self._face.getmetrics()[0]

    def bounds(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom of the baseline and the ink together."""
        xs, ys = [0.0, _nearest(self.width)], [0.0]
        for code, x, y in self._placed(0, 0):
            left, top, right, bottom = self._face.getbbox(code, anchor="ls")
            xs += [x + left, x + right]
            ys += [y + top, y + bottom]
        return min(xs), min(ys), max(xs), max(ys)

    def draw(self, picture: Image.Image, x: float, y: float, ink: int | tuple[int, ...]) -> None:
        """Draw the line with the left end of its baseline at a point."""
        # Through one mask, so that a pixel which two glyphs share is rounded once.
        mask = Image.new("L", picture.size)
        pen = ImageDraw.Draw(mask)
        for code, left, baseline in self._placed(x, y):
            pen.text((left, baseline), code, 255, self._face, "ls")
        picture.paste(ink, mask=mask)

    def draw_centred(self, picture: Image.Image, x: float, y: float, ink: tuple[int, ...]) -> None:
        """Draw the line with the middle of its baseline at a point."""
        self.draw(picture, x - _nearest(self.width / 2), y, ink)

    def _placed(self, x: float, y: float) -> list[tuple[str, int, int]]:
        """Each glyph's code and place. Hinted glyphs are sharp only at whole pixels."""
        x, y = (round(value * _SUBPIXELS) for value in (x, y))
        return [
            (
                chr(_FIRST_CODE + glyph.number),
                _nearest((x + glyph.x) / _SUBPIXELS),
                -_nearest((glyph.y - y) / _SUBPIXELS),
            )
            for glyph in self._line.glyphs()
        ]


def _nearest(value: float) -> int:
    return floor(value + 0.5)


@lru_cache(4)
def _by_number(font: bytes) -> bytes:
    """The font with a character code for each glyph, since Pillow draws only by code."""
    tables, file = TTFont(BytesIO(font), recalcTimestamp=False), BytesIO()
    tables["cmap"] = DefaultTable("cmap")
    # One Unicode subtable, of format 12, with one range of codes that starts at glyph 0.
    tables["cmap"].data = struct.pack(
        ">4HL2H6L", 0, 1, 3, 10, 12, 12, 0, 28, 0, 1, _FIRST_CODE, _FIRST_CODE + 0xFFFE, 0
    )
    tables.save(file)
    return file.getvalue()

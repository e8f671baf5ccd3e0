"""A line of text as a font's glyphs: joined, kerned and in the order in which they are seen."""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import uharfbuzz as hb  # type: ignore[import-untyped]
from fontTools.pens.transformPen import TransformPen  # type: ignore[import-untyped]
from fontTools.unicodedata import script  # type: ignore[import-untyped]

from mottle.formats.typesetting import bidi

EM = 1000
"""The units in an em, unless `shape` is given another number."""


class Glyph(NamedTuple):
    """A glyph's number in its font, and its offset within its cluster, with y up."""

    number: int
    x: int
    y: int


class Cluster(NamedTuple):
    """Characters that are drawn as one, such as a ligature or a letter with its accents.

    `text` is in the order in which it is seen, so it is reversed in a right-to-left script.
    """

    text: str
    glyphs: tuple[Glyph, ...]
    advance: int


@dataclass(frozen=True)
class Line:
    """Clusters from left to right, and the HarfBuzz font that they are of."""

    font: Any
    clusters: list[Cluster]

    @property
    def width(self) -> int:
        """How far the line moves the pen."""
        return sum(cluster.advance for cluster in self.clusters)

    def glyphs(self) -> Iterator[Glyph]:
        """Each glyph, with its offset from the left end of the baseline."""
        left = 0
        for cluster in self.clusters:
            yield from (glyph._replace(x=glyph.x + left) for glyph in cluster.glyphs)
            left += cluster.advance

    def bounds(self) -> tuple[int, int, int, int]:
        """The left, bottom, right and top of the baseline and the ink together."""
        xs, ys = [0, self.width], [0]
        for number, x, y in self.glyphs():
            if box := self.font.get_glyph_extents(number):
                xs += [x + box.x_bearing, x + box.x_bearing + box.width]
                ys += [y + box.y_bearing, y + box.y_bearing + box.height]
        return min(xs), min(ys), max(xs), max(ys)

    def trace(self, glyph: Glyph, pen: Any) -> None:
        """Draw a glyph's outline, at its offset, with a fontTools pen."""
        moved = TransformPen(pen, (1, 0, 0, 1, glyph.x, glyph.y))
        self.font.draw_glyph_with_pen(glyph.number, moved)


def shape(text: str, font: bytes, em: int = EM, index: int = 0) -> Line:
    """Set one line. `index` picks one font of a collection.

    A character that the font lacks gives glyph 0, or a gap if it is a space.
    """
    shaper = hb.Font(hb.Face(font, index))
    shaper.scale = em, em
    text = bidi.without_embeddings(text)
    runs = _runs(text)
    order = bidi.visual_order([level for _, level in runs])
    return Line(shaper, [one for at in order for one in _clusters(text, *runs[at], shaper)])


def _runs(text: str) -> list[tuple[range, int]]:
    """The stretches that have one script and one embedding level, each with its level."""
    # Spaces, digits, punctuation and accents go with the letters before them.
    scripts = [None if (own := script(letter)) in ("Zyyy", "Zinh") else own for letter in text]
    current = next(filter(None, scripts), None)
    kinds = zip(bidi.levels(text), [current := own or current for own in scripts], strict=True)
    runs, start = [], 0
    for (level, _), same in groupby(kinds):
        runs.append((range(start, start := start + len(list(same))), level))
    return runs


def _clusters(text: str, run: range, level: int, shaper: Any) -> Iterator[Cluster]:
    buffer = hb.Buffer()
    buffer.add_codepoints(list(map(ord, text)), run.start, len(run))
    buffer.direction = "rtl" if level % 2 else "ltr"
    buffer.language = "und"  # Otherwise the user's locale would choose among a letter's forms.
    buffer.guess_segment_properties()
    hb.shape(shaper, buffer)
    ends = dict(pairwise([*sorted({info.cluster for info in buffer.glyph_infos}), run.stop]))
    placed = zip(buffer.glyph_infos, buffer.glyph_positions or (), strict=True)
    for start, members in groupby(placed, lambda member: member[0].cluster):
        letters, glyphs, advance = text[start : ends[start]], [], 0
        for info, position in members:
            if info.codepoint or is_visible(letters):
                glyphs.append(Glyph(info.codepoint, advance + position.x_offset, position.y_offset))
            advance += position.x_advance
        yield Cluster(letters[:: -1 if level % 2 else 1], tuple(glyphs), advance)


def is_visible(text: str) -> bool:
    """Whether the text is more than spaces and invisible controls."""
    return any(not letter.isspace() and unicodedata.category(letter) != "Cf" for letter in text)

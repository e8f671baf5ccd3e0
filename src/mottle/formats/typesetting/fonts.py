"""Find a font, check that it can draw some text, and cut it down to that text."""

import unicodedata
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

import uharfbuzz as hb  # type: ignore[import-untyped]
from fontTools.pens.recordingPen import RecordingPen  # type: ignore[import-untyped]
from fontTools.ttLib import TTLibError  # type: ignore[import-untyped]
from PIL import Image, ImageFont

from mottle.base.errors import InputError
from mottle.base.limits import MAX_LETTERS
from mottle.formats.typesetting.glyphs import Lettered
from mottle.formats.typesetting.shaping import EM, Glyph, Line, is_visible, shape

# Limits that keep a font from a stranger's recipe from exhausting memory.
_MOST_BYTES, _MOST_GLYPHS, _MOST_CURVES, _MOST_EMS = 10_000_000, 10_000, 500_000, 15

_TABLES_BY_NUMBER = {"kern", "kerx", "mort", "morx"}
"""Older and Apple tables for shaping, which HarfBuzz cannot adapt to renumbered glyphs."""


def bundled_fonts() -> Path:
    """The folder of fonts that Matplotlib ships. Finding it does not import Matplotlib."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data/fonts/ttf"


@cache
def default_font() -> bytes:
    """DejaVu Sans Bold."""
    return (bundled_fonts() / "DejaVuSans-Bold.ttf").read_bytes()


def title_font(text: str, font: str | Path | bytes | None) -> bytes | None:
    """A small font that can draw `text`, for a recipe to carry, or None for the default one.

    `font` is a font file, the name of an installed one, or what this function returned before.
    """
    found = font_for(text, font)
    return found if font else None


def has_letters(font: bytes, text: str) -> bool:
    """Whether a font has every character of a text."""
    return set(map(ord, text)) <= set(hb.Face(font).unicodes)


def font_for(text: str, font: str | Path | bytes | None) -> bytes:
    """A font that has every letter of `text`. One from a file is cut down to those letters."""
    if len(text) > MAX_LETTERS:
        raise InputError(f"The text is past the limit of {MAX_LETTERS} characters.")
    name = "The recipe's font" if isinstance(font, bytes) else f"The font {font}"
    try:
        if isinstance(font, bytes):
            if len(font) > _MOST_BYTES:
                raise ValueError
            found = font
        else:
            found = _from_file(text, font) if font else default_font()
        # FreeType is stricter than HarfBuzz, which takes a damaged font for an empty one.
        ImageFont.truetype(BytesIO(found))
        _check_outlines(shape(text, found))
        Lettered(text, found, 20).draw(Image.new("L", (1, 1)), 0, 0, 255)
    except InputError:
        raise
    except (OSError, ValueError, RuntimeError, MemoryError, TTLibError, AssertionError):
        raise InputError(
            f"{name} cannot be read. Use --font with a .ttf, .otf or .ttc file."
        ) from None
    return found


def subset(text: str, font: bytes, index: int = 0) -> bytes:
    """A font, or one of a collection, with only what it needs to shape the letters of `text`."""
    face, wanted = hb.Face(font, index), hb.SubsetInput()
    # Shaping may compose or decompose letters. Unasked, it may also use a space, a hyphen, the
    # first part of a Khmer vowel, or a dotted circle to put a lone accent on.
    forms = "".join(unicodedata.normalize(form, text) for form in ("NFC", "NFD", "NFKD"))
    wanted.unicode_set.update(set(map(ord, f"{text}{forms} \u2010\u17c1\u25cc")))
    wanted.pin_all_axes_to_default(face)
    tables = set(face.table_tags)
    if kept := tables & _TABLES_BY_NUMBER - ({"kern"} if "GPOS" in tables else set()):
        wanted.flags = hb.SubsetFlags.RETAIN_GIDS
        wanted.glyph_set.update({glyph.number for glyph in shape(text, font, EM, index).glyphs()})
        for tag in (int.from_bytes(table.encode()) for table in kept):
            wanted.drop_table_tag_set.discard(tag)
            wanted.no_subset_table_tag_set.add(tag)
    return bytes(hb.subset(face, wanted).blob.data)


def family_and_weight(font: bytes) -> tuple[str, int]:
    """A font's name, and its weight as in CSS, from 100 to 900."""
    face = hb.Face(font)
    weight = round(hb.Font(face).get_style_value(hb.StyleTag.WEIGHT) / 100) * 100
    return face.get_name(hb.OTNameIdPredefined.FONT_FAMILY) or "", min(max(weight, 100), 900)


def _from_file(text: str, font: str | Path) -> bytes:
    """Of a collection, this takes the first font that has the most of the letters."""
    # Pillow knows where each system keeps its installed fonts.
    data = Path(str(ImageFont.truetype(str(font)).path)).read_bytes()
    index = max(
        range(hb.Face(data).count),
        key=lambda index: len(set(map(ord, text)).intersection(hb.Face(data, index).unicodes)),
    )
    return subset(text, data, index)


def _check_outlines(line: Line) -> None:
    """Refuse a letter that has no outline, as in a bitmap font, or has an absurd one."""
    too_large = InputError(
        "The letters are too large or intricate to draw. Use plainer text, or another --font."
    )
    if sum(len(cluster.glyphs) for cluster in line.clusters) > _MOST_GLYPHS:
        raise too_large
    curves = 0
    for cluster in line.clusters:
        pen = RecordingPen()
        for glyph in cluster.glyphs:
            line.trace(glyph, pen)
            if curves + len(pen.value) > _MOST_CURVES:
                raise too_large
        curves += len(pen.value)
        reach = [abs(value) for _, points in pen.value for point in points for value in point]
        if max([abs(cluster.advance), *reach]) > _MOST_EMS * EM:
            raise too_large
        # A font may leave a letter blank where its neighbour draws the two as a ligature.
        if not (pen.value and all(glyph.number for glyph in cluster.glyphs)):
            for letter in filter(is_visible, cluster.text):
                if not _has_outline(line, letter):
                    raise InputError(
                        f"The font has no letter {letter!r}. Use --font with one that has."
                    )


def _has_outline(line: Line, letter: str) -> bool:
    if number := line.font.get_nominal_glyph(ord(letter)):
        line.trace(Glyph(number, 0, 0), pen := RecordingPen())
        return bool(pen.value)
    return False

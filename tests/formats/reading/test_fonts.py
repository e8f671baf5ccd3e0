import random
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from fontTools.feaLib.builder import addOpenTypeFeaturesFromString
from fontTools.ttLib import newTable
from fontTools.ttLib.tables._k_e_r_n import KernTable_format_0
from PIL import Image, ImageDraw, ImageFont, features
from scipy import ndimage

from mottle import InputError
from mottle.formats.sheet import Label, Sheet, rasterise
from mottle.formats.typesetting.fonts import default_font, title_font
from mottle.formats.typesetting.lettering import lettering
from mottle.formats.typesetting.shaping import shape
from tests.tiny_fonts import bar_font, save_bars

HEBREW = str.maketrans("ABC", "\u05d0\u05d1\u05d2")


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("ABC: 12", "12 :CBA"),
        ("abc ABC: 12", "abc 12 :CBA"),
        ("ABC abc: 12", "abc: 12 CBA"),
        ("A 1,234.5 B 50%!", "!50% B 1,234.5 A"),
        ("12 AB", "BA 12"),
        ("A ab (c)", "ab (c) A"),
        ("a AB (C) b", "a )C( BA b"),  # The shaper then mirrors these brackets.
        ("\u0628 1-2", "2-1 \u0628"),
        ("A 1-2", "1-2 A"),
        ("\u202bAB!\u202c", "!BA"),
    ],
)
def test_a_line_is_in_the_order_that_readers_expect(typed, seen):
    """Capitals stand for Hebrew letters."""
    line = shape(typed.translate(HEBREW), default_font())
    assert "".join(cluster.text for cluster in line.clusters) == seen.translate(HEBREW)


@pytest.mark.parametrize(
    ("typed", "forms"),
    [("سلام", "\u0645\ufefc\ufeb3"), ("\u05d0(", ")\u05d0"), ("aسب", "a\ufe90\ufeb3")],
)
def test_letters_join_and_brackets_mirror(typed, forms):
    line = shape(typed, default_font())
    expected = [line.font.get_nominal_glyph(ord(form)) for form in forms]
    assert [glyph.number for glyph in line.glyphs()] == expected


@pytest.mark.parametrize("name", ["a.ttf", "a.otf", "a.ttc"])
def test_lettering_is_shaped_in_any_kind_of_font(name):
    ink = lettering("\u0628\u0628 12", save_bars(name)) > 127
    bars = sorted(ndimage.find_objects(ndimage.label(ink)[0]), key=lambda bar: bar[1].start)
    heights = np.array([rows.stop - rows.start for rows, _ in bars])
    assert 800 * heights / heights.max() == pytest.approx([100, 200, 700, 800], abs=5)


@pytest.mark.skipif(not features.check("raqm"), reason="Pillow cannot shape text here")
@pytest.mark.parametrize("text", ["AVATAR To office: 12", "Лабиринт", "متاهة: 3"])
@pytest.mark.parametrize("size", [11.25, 37.5])
def test_a_label_has_the_pixels_that_pillow_gives(text, size):
    expected, font = Image.new("RGB", (600, 60), "white"), BytesIO(default_font())
    ImageDraw.Draw(expected).text((300.5, 42.3), text, 0, ImageFont.truetype(font, size), "ms")
    drawn = rasterise(Sheet((600, 60), 1, None, [], [Label(text, 300.5, 42.3, size)]))
    assert np.array_equal(drawn, expected)


def test_a_title_font_is_small_repeatable_and_shapes_as_the_whole_does():
    Path("whole.ttf").write_bytes(default_font())
    text = "AV office e\u0301 سلام (1)"
    small = title_font(text, "whole.ttf")
    assert len(small) < 30_000
    assert small == title_font(text, Path("whole.ttf")) == title_font(text, small)
    assert title_font(text, None) is None
    pictures = [
        rasterise(Sheet((600, 60), 1, None, [], [Label(text, 300, 40, 30, font=font)]))
        for font in (small, None)
    ]
    assert np.array_equal(*pictures)


def test_a_title_font_keeps_an_old_kerning_table():
    font, pairs = bar_font(), KernTable_format_0()
    pairs.coverage, pairs.kernTable = 1, {("u0031", "u0032"): -150}
    font["kern"] = newTable("kern")
    font["kern"].version, font["kern"].kernTables = 0, [pairs]
    font.save("a.ttf")
    assert shape("12", title_font("12", "a.ttf")).width == 1850


@pytest.mark.parametrize(
    ("text", "parts"), [("\u0e01\u0e33", "\u0e4d\u0e32"), ("\u1780\u17c4", "\u17c1")]
)
def test_a_title_font_keeps_the_parts_of_thai_and_khmer_vowels(text, parts):
    bar_font(dict.fromkeys(text + parts, 500)).save("a.ttf")
    numbers = [glyph.number for glyph in shape(text, title_font(text, "a.ttf")).glyphs()]
    assert len(set(numbers) - {0}) == 3


def test_a_ligature_may_leave_a_letter_blank():
    font = bar_font()
    addOpenTypeFeaturesFromString(font, "feature calt { sub u0031' u0032 by space; } calt;")
    font.save("a.ttf")
    assert ndimage.label(lettering("12", "a.ttf") > 127)[1] == 1


def test_a_missing_letter_asks_for_a_font():
    carried = title_font("路", save_bars("a.otf"))
    bar_font({"迷": 0}).save("blank.ttf")
    for font in None, carried, "blank.ttf":
        with pytest.raises(InputError, match=r"no letter '迷'\. Use --font"):
            title_font("迷路", font)
    with pytest.raises(InputError, match=r"no letter 'x'\. Use --font"):
        title_font("迷x", "a.otf")


@pytest.mark.parametrize("font", ["absent.ttf", "words.ttf", ".", b"", b"\0\1\0\0" * 50])
def test_what_is_not_a_font_is_refused(font):
    Path("words.ttf").write_text("Not a font.")
    with pytest.raises(InputError, match=r"cannot be read\. Use --font"):
        title_font("1", font)


def test_letters_of_an_absurd_size_are_refused():
    bar_font({"1": 30_000}).save("a.ttf")
    with pytest.raises(InputError, match="too large"):
        title_font("1", Path("a.ttf").read_bytes())


@pytest.mark.parametrize("name", ["a.ttf", "a.otf"])
def test_a_font_that_is_cut_short_is_refused(name):
    whole = title_font("迷路", save_bars(name))
    for length in random.Random(1).sample(range(len(whole) // 2), 30):
        with pytest.raises(InputError, match="Use --font"):
            title_font("迷路", whole[:length])

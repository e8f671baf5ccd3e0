import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage import data

from mottle import InputError
from mottle.formats.reading.figure import figure_in
from mottle.formats.typesetting.fonts import bundled_fonts

pytestmark = pytest.mark.slow

Y, X = np.mgrid[:300, :400]
YELLOW, RED, NAVY = (255, 225, 60), (210, 60, 60), (15, 25, 60)


def disc(x, y, radius):
    return np.hypot(X - x, Y - y) < radius


def line_round(shape, width):
    return shape & (ndimage.distance_transform_edt(shape) <= width)


def words(text, size, y=150, x=200):
    image = Image.new("L", (400, 300))
    font = ImageFont.truetype(bundled_fonts() / "DejaVuSans.ttf", size)
    ImageDraw.Draw(image).text((x, y), text, 255, font, anchor="mm")
    return np.asarray(image) >= 128


def painted(*layers, paper=255, light=1, noise=0, jpeg=False):
    colours = np.ones((300, 400, 3)) * paper
    for shape, colour in layers:
        colours[shape] = colour
    grain = np.random.default_rng(1).normal(0, noise, (300, 400, 1))
    image = Image.fromarray(np.uint8((colours * np.atleast_3d(light) + grain).clip(0, 255)))
    if jpeg:
        image.save(file := io.BytesIO(), "JPEG", quality=75)
        return Image.open(file)
    return image


def with_alpha(image, alpha):
    image.putalpha(Image.fromarray(np.uint8(255 * alpha)))
    return image


FLOWER = disc(200, 150, 95 + 28 * np.cos(5 * np.arctan2(Y - 150, X - 200)))
LINE = line_round(FLOWER, 3)
EYES = disc(180, 135, 9) | disc(220, 135, 9)
PUPILS = disc(180, 135, 4) | disc(220, 135, 4)
DUST = np.any([disc(x, y, 2.5) for x in (20, 60, 345, 380) for y in (25, 140, 270)], axis=0)
BORDER = (X < 4) | (X >= 396) | (Y < 4) | (Y >= 296)
SHADOW = ndimage.gaussian_filter(np.roll(FLOWER, (14, 22), (0, 1)) * 0.6, 8)
ROUNDED = np.hypot(X - X.clip(40, 359), Y - Y.clip(40, 259)) < 40
WOOD = (200, 160, 110) * (0.65 + data.grass()[:300, :400, None] / 400)
SMALL_FLOWER = disc(200, 150, 70 + 20 * np.cos(5 * np.arctan2(Y - 150, X - 200)))
SIGNATURE = words("Mia, age 6", 14, y=284, x=335)
HEAD, EARS = disc(200, 165, 100), disc(125, 80, 42) | disc(275, 80, 42)
PATCHES = disc(165, 155, 22) | disc(235, 155, 22)


def sheet(width, height, degrees=0, x=200):
    turned = ((X - x) + 1j * (Y - 150)) * np.exp(1j * np.radians(degrees))
    return (abs(turned.real) < width / 2) & (abs(turned.imag) < height / 2)


def frame(inset, width, degrees=0):
    return line_round(sheet(400 - 2 * inset, 300 - 2 * inset, degrees), width)


def on_desk(paper, *layers, desk=(95, 60, 35), light=1 - X / 1600):
    return painted((paper, (240, 235, 225)), *layers, paper=desk, light=light, noise=3, jpeg=True)


def bitmap(art):
    return Image.fromarray(~art)


FLOWERS = {
    "stray clear pixels": with_alpha(painted((FLOWER, 0)), np.where(disc(0, 0, 4), 0.4, 1)),
    "rounded corners": with_alpha(painted((FLOWER, 0)), ROUNDED),
    "white on clear": with_alpha(painted(), FLOWER),
    "faint on clear": with_alpha(painted(), 0.3 * FLOWER),
    "shadow on clear": with_alpha(painted(paper=0), np.maximum(FLOWER, SHADOW)),
    "yellow with eyes": painted((FLOWER, YELLOW), (EYES, 0)),
    "pale grey with eyes": painted((FLOWER, 215), (EYES, 0), jpeg=True),
    "white eyes": painted((FLOWER, YELLOW), (EYES, 255), (PUPILS, 0)),
    "half pale": painted((FLOWER, 220), (FLOWER & (X < 190), 0)),
    "white on pale blue": painted((FLOWER, 255), paper=(170, 210, 250)),
    "red on green": painted((FLOWER, RED), paper=(50, 140, 70), noise=3),
    "dusty scan": painted((FLOWER | DUST, 40), paper=200, noise=5, jpeg=True),
    "dusty fax": painted((FLOWER | DUST, 0)).convert("1"),
    "drop shadow": painted((FLOWER, YELLOW), paper=255 * (1 - SHADOW[..., None])),
    "photo with a shadow": painted((FLOWER, 70), paper=230, light=1 - SHADOW, noise=3),
    "side light": painted((FLOWER, 50), light=1 - X / 650, noise=2),
    "vignette": painted((FLOWER, 40), light=1 - np.hypot(X - 200, Y - 150) ** 2 / 1e5, noise=3),
    "on wood": painted((FLOWER, 25), paper=WOOD),
    "on ruled paper": painted((Y % 20 < 2, (170, 200, 240)), (FLOWER, 30), noise=2),
    "outline": painted((LINE | EYES, 0)),
    "marker outline": painted((line_round(FLOWER, 10), RED)),
    "outline with gaps": painted((LINE & (abs(X - 215) > 3) & (abs(Y - 170) > 2), 0)),
    "outline with inner lines": painted((LINE | FLOWER & ((X % 70 < 2) | (Y % 70 < 2)), 0)),
    "outline on clear": with_alpha(painted(paper=0), LINE),
    "pencil": painted((LINE | DUST, 130), paper=235, light=1 - X / 1200, noise=4),
    "screenshot border": painted((FLOWER | BORDER, 0)),
    "outline in a border": painted((LINE | BORDER, 0)),
    "scanner edge": painted((FLOWER | (X < 8 - Y / 40), 20), paper=235, noise=4),
    "signed": painted((LINE | SIGNATURE, 0)),
    "signed on a scan": painted((LINE | SIGNATURE, 50), paper=225, noise=3),
    **{f"border {n} in": painted((LINE | frame(n, 3), 0)) for n in (4, 7, 10, 14, 20)},
    "double border": painted((LINE | frame(5, 2) | frame(11, 2), 0)),
    "crooked border on a scan": painted((FLOWER | frame(11, 3, 1), 40), paper=225, noise=3),
    "white margin": painted((FLOWER, 20), (BORDER, 255), paper=170, noise=3),
}

CLEAN_ART = {
    "ring": disc(200, 150, 120) & ~disc(200, 150, 105),
    "frame": (np.maximum(abs(X - 200), abs(Y - 150)) + 30) // 20 == 8,
    "letter": words("O", 300),
    "word": words("BOO", 150),
    "dots and commas": words("jig: mini, 0.1!", 36),
    "small print": FLOWER | words("finest in Ohio, Inc.", 15, y=288),
    "moons": FLOWER | disc(30, 30, 4) | disc(370, 250, 3),
    "black with white eyes": FLOWER & ~EYES | PUPILS,
    "emblem in a ring": FLOWER | line_round(disc(200, 150, 140), 4),
    "off the edge": FLOWER | (Y > 230),
    "cropped tight": disc(200, 150, 205),
    "chessboard": (X // 25 + Y // 25) % 2 == 0,
    "scattered dots": DUST,
    "thin frame round a word": words("BOO", 120) | frame(10, 3),
    "signed solid logo": FLOWER | SIGNATURE,
    "underline": words("Mottle", 90) | (abs(Y - 294) < 2) & (abs(X - 200) < 150),
}


def assert_shows(ink, shape):
    """The same silhouette to within two pixels, with no stray piece or hole."""
    near_edge = ndimage.maximum_filter(shape, 5) & ~ndimage.minimum_filter(shape, 5)
    assert np.array_equal((ink >= 128)[~near_edge], shape[~near_edge])


@pytest.mark.parametrize("name", FLOWERS)
def test_the_figure_is_read_against_its_background(name):
    ink, note = figure_in(FLOWERS[name])
    assert_shows(ink, FLOWER)
    assert note == ""


@pytest.mark.parametrize("name", CLEAN_ART)
def test_clean_art_is_unchanged(name):
    art = CLEAN_ART[name]
    for image in (painted((art, 0)), with_alpha(painted(), art)):
        ink, note = figure_in(image)
        assert np.array_equal(ink, 255 * art)
        assert note == ""


DESKS = {
    "square on": on_desk(sheet(370, 270), (SMALL_FLOWER, 20)),
    "tilted": on_desk(sheet(310, 230, 7), (SMALL_FLOWER, 20)),
    "corners out of view": on_desk(sheet(360, 270, 15), (SMALL_FLOWER, 20)),
    "desk on one side": on_desk(sheet(500, 500, 4, x=300), (SMALL_FLOWER, 20)),
    "dim corner": on_desk(sheet(400, 240, -11), (SMALL_FLOWER, 20), light=1 - X / 750),
    "black desk": on_desk(sheet(300, 240, -4), (SMALL_FLOWER, 20), desk=20),
    "grey desk in side light": on_desk(
        sheet(330, 250, 5), (SMALL_FLOWER, 20), desk=170, light=1 - X / 900
    ),
    "pale wood": on_desk(sheet(300, 240, 3), (SMALL_FLOWER, RED), desk=WOOD),
    "ruled": on_desk(
        sheet(320, 240), (sheet(320, 240) & (Y % 20 < 1), (170, 200, 240)), (SMALL_FLOWER, 20)
    ),
}


@pytest.mark.parametrize(
    ("name", "inside"),
    [*((name, None) for name in DESKS), ("tilted", "dark"), ("tilted", "outline")],
)
def test_the_figure_is_what_is_drawn_on_the_sheet(name, inside):
    ink, note = figure_in(DESKS[name], inside)
    assert_shows(ink, SMALL_FLOWER)
    assert note == ""


@pytest.mark.parametrize("art", [SMALL_FLOWER | ~sheet(340, 240), ~sheet(240, 180, 10)])
def test_a_frame_in_clean_art_is_no_desk(art):
    assert np.array_equal(figure_in(bitmap(art))[0], 255 * art)


def test_an_outline_on_a_sheet_is_filled():
    photo = on_desk(sheet(310, 230, 7), (line_round(SMALL_FLOWER, 2), 90))
    assert_shows(figure_in(photo)[0], SMALL_FLOWER)


@pytest.mark.parametrize(
    ("lines", "shape"),
    [
        (line_round(HEAD, 3) | EARS | PATCHES, HEAD | EARS),
        (line_round(HEAD, 4) | HEAD & (Y < 140), HEAD),
        (line_round(HEAD, 3) & (abs(Y - 200) > 2) | EARS, HEAD | EARS),
        (line_round(HEAD, 3) | disc(40, 40, 7), HEAD | disc(40, 40, 7)),
        (LINE | line_round(disc(40, 40, 30), 1), FLOWER | disc(40, 40, 30)),
        (line_round(SMALL_FLOWER, 2) | frame(25, 20), SMALL_FLOWER | frame(25, 20)),
    ],
    ids=["ears", "hair", "gaps", "beside a dot", "beside a sun", "in a bold frame"],
)
def test_an_outline_is_filled_and_its_solid_parts_stay(lines, shape):
    assert_shows(figure_in(bitmap(lines))[0], shape)


@pytest.mark.parametrize(("side", "dot"), [(600, 8), (1000, 15), (2000, 15)])
def test_dots_round_a_disc_are_not_dust(side, dot):
    image = Image.new("1", (side, side), 1)
    ImageDraw.Draw(image).circle((side / 2, side / 2), side / 4, 0)
    for centre in side * (0.5 + 0.5j + 0.4 * np.exp(1j * np.pi / 3 * np.arange(6))):
        ImageDraw.Draw(image).circle((round(centre.real), round(centre.imag)), dot // 2, 0)
    assert np.array_equal(figure_in(image)[0] == 0, image)


@pytest.mark.parametrize("side", [100, 200])
@pytest.mark.parametrize("density", [0.05, 0.2, 0.35, 0.5])
def test_a_soup_keeps_every_cell(side, density):
    for seed in range(2):
        soup = np.random.default_rng(seed).random((side, side)) < density
        assert np.array_equal(figure_in(bitmap(soup))[0], 255 * soup)


def test_inside_takes_clean_art_exactly():
    art = LINE | DUST | BORDER | SIGNATURE
    assert np.array_equal(figure_in(bitmap(art), "dark")[0], 255 * art)
    assert np.array_equal(figure_in(bitmap(~art), "light")[0], 255 * art)
    assert np.array_equal(figure_in(with_alpha(painted(), art), "opaque")[0], 255 * art)


@pytest.mark.parametrize(
    "dark",
    [FLOWER | frame(9, 4), FLOWER | (Y > 292), SMALL_FLOWER | (Y > 260), EYES | frame(40, 20)],
    ids=["border", "strip", "ground", "bold frame"],
)
def test_the_dark_part_of_a_scan_loses_only_dust(dark):
    scan = painted((dark | disc(100, 150, 2), 30), paper=225, noise=3)
    assert_shows(figure_in(scan, "dark")[0], dark)


def test_a_horse_with_twelve_translucent_pixels_is_a_horse():
    horse = ~data.horse()
    alpha = np.ones(horse.shape)
    alpha[0, :12] = 0.4
    ink, _ = figure_in(with_alpha(Image.fromarray(~horse).convert("L"), alpha))
    assert np.array_equal(ink, 255 * horse)


def test_a_scan_keeps_its_letters_and_their_dots_but_not_its_dust():
    text = words("idiom", 70)
    assert_shows(figure_in(painted((text | DUST, 30), paper=220, noise=4))[0], text)


def test_anti_aliasing_is_kept():
    small = painted((FLOWER, 0)).convert("L").reduce(10)
    assert np.array_equal(figure_in(small)[0], 255 - np.asarray(small))


@pytest.mark.parametrize("photo", [data.camera, data.astronaut, data.coins, data.logo])
def test_the_ink_holds_only_a_silhouette(photo):
    ink, _ = figure_in(Image.fromarray(photo()))
    on_edge = ndimage.maximum_filter(ink >= 128, 3) & ndimage.maximum_filter(ink < 128, 3)
    assert set(ink[~on_edge]) == {0, 255}


def test_light_on_dark_keeps_dark_inside_and_says_so():
    ink, note = figure_in(painted((FLOWER, YELLOW), paper=NAVY))
    assert_shows(ink, ~FLOWER)
    assert "light on dark" in note
    assert "--inside light" in note


def test_light_on_dark_keeps_what_is_darker_still():
    ink, _ = figure_in(painted((HEAD, 240), (PATCHES, 0), paper=90, noise=3))
    assert_shows(ink, ~HEAD | PATCHES)


def test_a_photo_with_no_background_says_so():
    ink, note = figure_in(Image.fromarray(data.coffee()))
    grey = data.coffee().mean(axis=2)
    assert grey[ink == 255].mean() < grey[ink == 0].mean() - 50
    assert "no plain background" in note


@pytest.mark.parametrize(
    ("image", "inside", "shape"),
    [
        (painted((FLOWER, YELLOW), paper=NAVY), "light", FLOWER),
        (painted((FLOWER, YELLOW), paper=NAVY), "dark", ~FLOWER),
        (painted((LINE, 255), paper=NAVY), "outline", FLOWER),
        (painted((FLOWER, 0)), "light", ~FLOWER),
        (painted((LINE, 0)), "dark", LINE),
        (painted((FLOWER | frame(10, 3), 0)), "outline", FLOWER),
        (painted((LINE | SIGNATURE, 0)), "outline", FLOWER),
        (painted((line_round(sheet(360, 260), 3) | EYES, 0)), "outline", sheet(360, 260)),
        (painted((HEAD, 240), (PATCHES, 0), paper=90, noise=3), "light", HEAD & ~PATCHES),
        (painted((line_round(FLOWER, 30), 0)), "outline", FLOWER),
        (FLOWERS["yellow with eyes"], "dark", EYES),
        (FLOWERS["side light"], "dark", FLOWER),
        (FLOWERS["rounded corners"], "opaque", ROUNDED),
        (FLOWERS["outline on clear"], "opaque", LINE),
        (FLOWERS["white on clear"], "light", FLOWER),
        (with_alpha(painted((EYES, 0)), FLOWER), "dark", EYES),
    ],
)
def test_inside_decides(image, inside, shape):
    ink, note = figure_in(image, inside)
    assert_shows(ink, shape)
    assert note == ""


def test_opaque_needs_transparency():
    with pytest.raises(InputError, match="transparent background"):
        figure_in(painted((FLOWER, 0)).convert("RGBA"), "opaque")


@pytest.mark.parametrize("inside", [None, "dark", "light", "outline"])
@pytest.mark.parametrize(
    "image",
    [
        painted(),
        painted(paper=200, noise=3),
        Image.new("RGBA", (9, 9)),
        Image.new("L", (1, 1), 255),
    ],
)
def test_a_blank_picture_has_no_figure(image, inside):
    assert not figure_in(image, inside)[0].any()


def test_a_large_photo_is_reduced():
    ink, _ = figure_in(FLOWERS["side light"].convert("L").resize((4000, 3000)))
    assert ink.shape == (1000, 1334)
    assert_shows(np.asarray(Image.fromarray(ink).resize((400, 300))), FLOWER)


def test_large_art_keeps_its_hairlines():
    art = np.zeros((1800, 2400), bool)
    art[300:900, 300:900] = art[1200, 200:2000] = True
    assert np.array_equal(figure_in(Image.fromarray(~art))[0], 255 * art)

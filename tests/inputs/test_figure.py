import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from skimage import data

from mottle import InputError
from mottle.inputs.figure import figure_in
from mottle.inputs.fonts import bundled_fonts

Y, X = np.mgrid[:300, :400]
YELLOW, RED, NAVY = (255, 225, 60), (210, 60, 60), (15, 25, 60)


def disc(x, y, radius):
    return np.hypot(X - x, Y - y) < radius


def line_round(shape, width):
    return shape & (ndimage.distance_transform_edt(shape) <= width)


def words(text, size, y=150):
    image = Image.new("L", (400, 300))
    font = ImageFont.truetype(
        (bundled_fonts() / "DejaVuSans-Bold.ttf").with_name("DejaVuSans.ttf"), size
    )
    ImageDraw.Draw(image).text((200, y), text, 255, font, anchor="mm")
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

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mottle import GrayScott, InputError, grow
from mottle.formats.reading.pictures import on_white, tone_ink

pytestmark = pytest.mark.filterwarnings("ignore:The pattern died")

FIGURE = np.zeros((48, 96), bool)
FIGURE[8:40, 8:24] = FIGURE[24:40, 8:72] = True
GREY = Image.fromarray(np.where(FIGURE, 0, 255).astype(np.uint8))


def white_on_clear():
    image = Image.new("RGBA", GREY.size, "white")
    image.putalpha(Image.fromarray(FIGURE).convert("L"))
    return image


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return GREY.transpose(Image.Transpose.ROTATE_90), {"exif": exif}


def deep(inside, outside):
    return Image.fromarray(np.where(FIGURE, inside, outside).astype(np.uint16))


FILES = {
    "grey.png": (GREY, {}),
    "bits.png": (GREY.convert("1"), {}),
    "palette.png": (GREY.convert("RGB").quantize(4), {}),
    "keyed.png": (GREY.point(lambda g: 255 - g).convert("P"), {"transparency": 0}),
    "deep.png": (deep(9000, 60000), {}),
    "deep-keyed.png": (deep(60000, 9), {"transparency": 9}),
    "clear.png": (white_on_clear(), {}),
    "opaque-alpha.png": (GREY.convert("RGBA"), {}),
    "pale.png": (GREY.point(lambda g: 200 + g), {}),
    "cmyk.jpg": (GREY.convert("CMYK"), {}),
    "turned.JPG": turned(),
    "lossy.webp": (GREY, {}),
    "clear.webp": (white_on_clear(), {}),
    "modern.avif": (GREY, {}),
    "jpeg-inside.png": (GREY, {"format": "JPEG"}),
    "float.tif": (Image.fromarray(np.float32(~FIGURE)), {}),
}


def inside(**options):
    return grow(GrayScott(), steps=0, seed=1, **options).state["inside"]


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_picture_is_the_same_mask_and_start(name):
    image, options = FILES[name]
    image.save(name, **options)
    expected = np.pad(FIGURE, ((24, 24), (0, 0)))
    assert np.array_equal(inside(mask=name, size=96), expected)
    assert np.array_equal(grow(GrayScott(), start=name, size=96, steps=0).array > 0, expected)


@pytest.mark.parametrize("size", [(400, 100), (100, 400), (333, 222)])
def test_pictures_are_never_stretched(size):
    rows, columns = np.nonzero(inside(mask=GREY, size=size))
    assert (np.ptp(columns) + 1) / (np.ptp(rows) + 1) == pytest.approx(2, rel=0.04)


def test_without_a_size_the_picture_gives_the_aspect():
    assert inside(mask=GREY).shape == (362, 724)


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp"])
@pytest.mark.parametrize("kept", [0, 0.1, 0.8])
def test_a_truncated_picture_is_refused(suffix, kept):
    path = Path(f"cut.{suffix}")
    Image.effect_noise((90, 90), 80).save(path)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=path.name):
        inside(mask=path)


@pytest.mark.parametrize(
    ("suffix", "start", "name"),
    [
        ("jpg", b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
        ("ai", b"%PDF-1.7", "PDF or Illustrator"),
        ("eps", b"%!PS-Adobe-3.0 EPSF-3.0", "EPS"),
        ("psd", b"8BPS\0\1", "Photoshop"),
        ("jxl", b"\xff\x0a", "JPEG XL"),
        ("cr3", b"\0\0\0\x18ftypcrx ", "camera raw"),
        ("NEF", b"MM\0*", "camera raw"),
        ("mov", b"\0\0\0\x14ftypqt  ", "film"),
        ("svgz", b"\x1f\x8b\x08", "SVGZ"),
    ],
)
def test_other_formats_are_named(suffix, start, name):
    path = Path(f"picture.{suffix}")
    path.write_bytes(start + bytes(100))
    with pytest.raises(InputError, match=f"{name}.*does not read.*(PNG|SVG)"):
        inside(mask=path)


def test_light_art_on_a_clear_ground_is_a_guide():
    assert np.array_equal(tone_ink(white_on_clear()), 255 * FIGURE)
    assert on_white(white_on_clear()).tobytes() == GREY.convert("RGB").tobytes()


def test_art_that_shows_on_white_keeps_its_tones():
    image = white_on_clear()
    image.paste((55, 55, 55, 255), (8, 8, 24, 24))
    assert tone_ink(image)[[10, 30, 0], 10].tolist() == [200, 0, 0]


def test_a_blank_mask_is_refused():
    with pytest.raises(InputError, match="covers no cell"):
        inside(mask=Image.new("L", (9, 9), 255))


@pytest.mark.parametrize(
    ("name", "area"), [("square", 4), ("disc", np.pi), ("ring", 0.84 * np.pi), ("hexagon", 2.598)]
)
def test_named_shapes_have_their_areas(name, area):
    assert inside(mask=name.upper(), size=(500, 300)).sum() / 141**2 == pytest.approx(
        area, rel=0.01
    )


def test_lettering_is_upright():
    letter = inside(text="L", size=100)
    assert letter[50:].sum() > letter[:50].sum()
    assert letter[:, :50].sum() > letter[:, 50:].sum()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"text": "迷路"}, "no letter '迷'"),
        ({"text": " "}, "no visible"),
        ({"text": "A", "font": "no.ttf"}, "no.ttf"),
    ],
)
def test_bad_lettering_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        inside(**options)


@pytest.mark.parametrize(
    "image", [Image.radial_gradient("L"), Image.linear_gradient("L"), Image.new("L", (256, 256))]
)
def test_a_picture_with_no_edge_is_its_darker_half(image):
    assert np.array_equal(inside(mask=image, size=256), np.asarray(image) < 128)

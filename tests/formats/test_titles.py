import shutil
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from xml.etree import ElementTree

import ezdxf
import numpy as np
import pypdfium2
import pytest
from matplotlib.figure import Figure
from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright
from scipy import ndimage

import mottle
from mottle.formats import plots as figure
from mottle.formats.typesetting.fonts import title_font
from tests.tiny_fonts import bar_font, save_bars

pytestmark = pytest.mark.slow

SIDE, ZOOM = 400, 4
SIZE = 0.0375 * SIDE
"""The em of a short title, in pixels."""


@pytest.fixture(scope="module")
def titled():
    maze = mottle.maze(size=SIDE, title="A", seed=1)

    def titled(title, font=None):
        letters = title_font(title, font)
        inputs = {"title_font": {"file": np.frombuffer(letters, np.uint8)[None]}} if letters else {}
        system = maze.system.changed(title=title)
        return replace(maze, recipe=replace(maze.recipe, system=system, inputs=inputs))

    return titled


@pytest.fixture(scope="module")
def browser_page():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        yield browser.new_page(viewport={"width": SIDE, "height": SIDE}, device_scale_factor=ZOOM)


def title_ink(maze, suffix, request):
    """The band above the walls, as an independent reader shows it, enlarged."""
    maze.save(path := Path(f"a.{suffix}").absolute())
    if suffix == "png":
        picture = Image.open(path).resize((SIDE * ZOOM,) * 2, Image.Resampling.BILINEAR)
    elif suffix == "pdf":
        picture = pypdfium2.PdfDocument(path)[0].render(ZOOM * 96 / 72).to_pil()
    elif suffix == "svg":
        page = request.getfixturevalue("browser_page")
        page.goto(path.as_uri())
        picture = Image.open(BytesIO(page.screenshot()))
    else:
        picture, scale = Image.new("L", (SIDE * ZOOM,) * 2, 255), SIDE * ZOOM / 100
        for line in ezdxf.readfile(path).query('LWPOLYLINE[layer=="title"]'):
            points = [(x * scale, (100 - y) * scale) for x, y in line.get_points("xy")]
            ImageDraw.Draw(picture).polygon(points, 0)
    return np.asarray(picture.convert("L"))[: int(maze.puzzles[0].walls.bounds[1] - 2) * ZOOM] < 160


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg", "dxf"])
@pytest.mark.parametrize(
    ("font", "title", "heights"),
    [
        ("a.otf", "迷路: 12", [900, 500, 300, 100, 200]),
        ("a.ttf", "\u05d0\u05d1: 12", [100, 200, 300, 600, 400]),
        ("a.ttc", "\u0628\u0628: 12", [100, 200, 300, 700, 800]),
    ],
)
def test_every_format_draws_the_title_in_its_font(titled, request, suffix, font, title, heights):
    maze = titled(title, save_bars(font))
    Path(font).unlink()
    ink = title_ink(maze, suffix, request)
    bars = sorted(ndimage.find_objects(ndimage.label(ink)[0]), key=lambda bar: bar[1].start)
    unit = SIZE * ZOOM / 1000
    assert [(rows.stop - rows.start) / unit for rows, _ in bars] == pytest.approx(heights, abs=70)
    left, right = bars[0][1].start, bars[-1][1].stop
    assert (left + right) / 2 == pytest.approx(SIDE * ZOOM / 2, abs=ZOOM)
    assert (right - left) / unit == pytest.approx(5600, abs=100)


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg", "dxf"])
@pytest.mark.parametrize("title", ["m" * 40, "‱" * 20, "il" * 40])
def test_a_long_title_fills_the_width_and_no_more(titled, request, suffix, title):
    columns = np.flatnonzero(title_ink(titled(title), suffix, request).any(axis=0))
    assert columns[[0, -1]] / (SIDE * ZOOM) == pytest.approx([0.06, 0.94], abs=0.01)


@pytest.mark.parametrize(
    "title",
    ["</text><script>&amp;", r") Tj \(", "mottle-recipe:AAAA;", "Лабиринт office 100%", "سلام: 13"],
)
def test_titles_stay_text(titled, title):
    titled(title).save("a.svg", "a.pdf")
    assert [text.text for text in ElementTree.parse("a.svg").iterfind("{*}text")] == [title]
    document = pypdfium2.PdfDocument("a.pdf")
    assert document[0].get_textpage().get_text_range() == title
    assert document.get_metadata_value("Title") == title
    for name in "a.svg", "a.pdf":
        assert len(Path(name).read_bytes().split(b"mottle-recipe:")) == 2


def test_a_fonts_name_is_not_markup(titled):
    bar_font(family="\"'/><script>").save("a.ttf")
    titled("迷", "a.ttf").save("a.svg")
    (text,) = ElementTree.parse("a.svg").iterfind("{*}text")
    assert text.get("font-family").endswith(", 'script', sans-serif")


def test_a_dxf_title_has_holes_and_no_overlaps(titled):
    for maze, count in (titled("B8"), 6), (titled("迷", save_bars("a.ttf")), 1):
        maze.save("a.dxf")
        assert len(ezdxf.readfile("a.dxf").query('LWPOLYLINE[layer=="title"]')) == count


def test_a_pdf_has_a_title_and_embeds_every_font(titled, cells):
    cells.save("cells.pdf")
    titled("").save("maze.pdf")
    titled("迷路", save_bars("a.otf")).save("titled.pdf")
    (plot := Figure()).add_subplot()
    figure.save(plot, ["plot.pdf"], "amari-theory")
    for name, title, fonts in [
        ("cells.pdf", "Mottle pattern", 0),
        ("maze.pdf", "Maze", 0),
        ("titled.pdf", "迷路", 1),
        ("plot.pdf", "Amari theory", 1),
    ]:
        content = Path(name).read_bytes()
        assert pypdfium2.PdfDocument(name).get_metadata_value("Title") == title
        assert content.count(b"/Type0") == content.count(b"/FontFile2") == fonts
        assert b"/Type1" not in content
        assert b"/Type3" not in content


def test_a_title_that_cannot_be_drawn_asks_for_a_font(cli):
    assert "no letter '迷'. Use --font" in cli.fails("maze --size 200 --title 迷路 -o a.svg")

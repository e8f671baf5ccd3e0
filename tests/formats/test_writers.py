"""Films' tags, full disks, and files without a recipe."""

import gc
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import av
import numpy as np
import pytest
from matplotlib.figure import Figure

import mottle
from mottle.formats import plots as figure
from mottle.formats.options import ExportOptions
from mottle.formats.output import Output
from mottle.formats.table import FORMATS, MOVING_WEBP


def test_an_mp4_starts_fast_and_its_colours_are_as_tagged():
    mottle.grow("life", start=np.ones((4, 4), bool), size=64, steps=0, palette="blue,#20c040").save(
        "a.mp4", frames=2
    )
    content = Path("a.mp4").read_bytes()
    assert content.index(b"moov") < content.index(b"mottle-recipe:") < content.index(b"mdat")
    # BT.709 primaries, the sRGB curve, the BT.709 matrix and limited range.
    assert b"colrnclx\0\x01\0\x0d\0\x01\0" in content
    with av.open("a.mp4") as film:
        frame = next(film.decode())
    assert (frame.colorspace, frame.color_range) == (1, 1)
    red, green, blue = np.array([0x20, 0xC0, 0x40]) / 255
    luma = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    expected = (
        16 + 219 * luma,
        128 + 224 * (blue - luma) / 1.8556,
        128 + 224 * (red - luma) / 1.5748,
    )
    planes = np.split(frame.to_ndarray(), [64, 80])
    assert [np.median(plane) for plane in planes] == pytest.approx(expected, abs=1.5)


@contextmanager
def room_for(size):
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    "name",
    [
        *(f"a.{suffix}" for suffix in ("mp4", "gif", "webp", "svg", "pdf", "dxf", "stl", "3mf")),
        *(f"plot{suffix}" for suffix in figure.SUFFIXES),
    ],
)
@pytest.mark.slow
def test_a_full_disk_is_a_plain_error(cells, capfd, name):
    (plot := Figure()).add_subplot()
    save = partial(cells.save, name, **{"frames": 3} if name[2:] in ("mp4", "gif", "webp") else {})
    if name.startswith("plot"):
        save = partial(figure.save, plot, [name], "plot")
    save()
    size = Path(name).stat().st_size
    Path(name).unlink()
    capfd.readouterr()
    for room in 200, size // 2, size - 20:
        with pytest.raises(mottle.RunError) as caught, room_for(room):
            save()
        assert str(caught.value) == f"Cannot write {name}: File too large."
        assert not list(Path().iterdir())
    del caught
    gc.collect()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("suffix", "holder"),
    [
        (".mp4", b"\xa9cmt"),
        (".gif", b"\x21\xfe"),
        (".webp", b"XMP "),
        (".svg", b"<metadata"),
        (".pdf", b"/Metadata"),
        (".dxf", b"$CUSTOMPROPERTY"),
        (".3mf", b"recipe"),
    ],
)
def test_without_a_recipe_nothing_is_left_to_hold_one(suffix, holder):
    pattern = mottle.grow("life", size=16, zoom=2, steps=0, density=0.5, seed=1)
    write = (MOVING_WEBP if suffix == ".webp" else FORMATS[suffix]).load()
    for name, recipe in ("with", pattern.recipe.text), ("without", ""):
        with open(name, "x+b") as file:
            write(Output(pattern, ExportOptions(frames=2)), recipe, file)
        content = Path(name).read_bytes()
        assert (holder in content) == (b"mottle-recipe" in content) == bool(recipe)

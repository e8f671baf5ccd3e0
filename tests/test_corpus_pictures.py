"""Pictures as people bring them, from the folder that MOTTLE_CORPUS names. Each shows one star."""

import os
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

from mottle import InputError
from mottle.formats.reading import pictures
from mottle.formats.reading.figure import figure_in

pytestmark = pytest.mark.slow

BROUGHT = Path(os.environ.get("MOTTLE_CORPUS", "no corpus")).absolute() / "brought"
if not BROUGHT.is_dir():
    pytest.skip("MOTTLE_CORPUS is not set", allow_module_level=True)

STAR = pictures.tone_ink(pictures.read(BROUGHT / "star-control.png")) >= 128
NAMES = sorted(path.name for path in BROUGHT.iterdir() if path.suffix in (".png", ".jpg", ".svg"))


@pytest.mark.parametrize("name", NAMES)
def test_each_picture_gives_the_star(name):
    inside = "light" if name == "light-on-dark.png" else None
    ink, note = figure_in(pictures.read(BROUGHT / name), inside)
    mask = pictures.fitted(ink, STAR.shape) >= 128
    # The outline's pen strays two pixels outside the star.
    near_edge = ndimage.maximum_filter(STAR, 7) & ~ndimage.minimum_filter(STAR, 3)
    assert np.array_equal(mask[~near_edge], STAR[~near_edge])
    assert ndimage.label(mask, np.ones((3, 3)))[1] == ndimage.label(~mask)[1] == 1
    assert note == ""


def test_white_on_clear_is_a_guide():
    assert np.array_equal(
        pictures.tone_ink(pictures.read(BROUGHT / "white-on-clear.png")) > 0, STAR
    )


def test_heic_is_named():
    with pytest.raises(InputError, match="HEIC"):
        pictures.read(BROUGHT / "logo.heic")

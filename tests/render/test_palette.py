import pytest

from mottle import InputError
from mottle.render.palette import colours


@pytest.mark.parametrize(
    ("palette", "first", "last"),
    [
        ("Ink", (255, 255, 255), (0, 0, 0)),
        ("ink_r", (0, 0, 0), (255, 255, 255)),
        ("Navy, ffd166", (0, 0, 128), (255, 209, 102)),
        ("rgb(1,2,3),#fff", (1, 2, 3), (255, 255, 255)),
        ("VIRIDIS", (68, 1, 84), (253, 231, 37)),
        ("viridis_r", (253, 231, 37), (68, 1, 84)),
    ],
)
def test_ends(palette, first, last):
    assert colours(palette)[[0, -1]].tolist() == [list(first), list(last)]


@pytest.mark.parametrize(
    ("palette", "cause"),
    [
        ("virdis", "mean 'viridis'"),
        ("red,blu", "mean 'blue'"),
        ("red,", "2 to"),
        ("jet", "licence"),
    ],
)
def test_refusals(palette, cause):
    with pytest.raises(InputError, match=cause):
        colours(palette)

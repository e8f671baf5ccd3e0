import tracemalloc

import numpy as np
import pytest
from scipy import ndimage

from mottle import IFS, InputError, MottleWarning, grow
from mottle.core.presets import presets_of

QUARTERS = [(0.5, 0, 0, 0.5, x, y) for x in (0, 0.5) for y in (0, 0.5)]


def farthest(one, other):
    return ndimage.distance_transform_edt(~other)[one].max()


@pytest.mark.parametrize("preset", [name for name in presets_of(IFS) if name != "lace"])
@pytest.mark.parametrize("start", ["square", "point", "text:F"])
def test_both_methods_reach_the_same_attractor(preset, start):
    options = {"preset": preset, "size": (150, 110), "seed": 1}
    chaos = grow("ifs", **options).array > 0
    bitmaps = grow("ifs", method="deterministic", start=start, **options).array > 0
    assert farthest(chaos, bitmaps) <= 1.5
    assert farthest(bitmaps, chaos) <= 3


def test_hits_follow_a_plain_loop():
    pattern = grow("ifs", preset="fern", size=(30, 40), window=(-3, 0, 3, 8), seed=1)
    maps, rng = np.array(pattern.system.maps), np.random.default_rng(1)
    x, y, points = 0, 0, []
    for a, b, c, d, e, f, _ in maps[rng.choice(4, 100_000, p=maps[:, 6])].tolist():
        x, y = a * x + b * y + e, c * x + d * y + f
        points.append((-y, x))
    plain = np.histogram2d(*np.transpose(points), (40, 30), [(-8, 0), (-3, 3)])[0] / 100_000
    assert np.abs(pattern.array / pattern.summary()["points"] - plain).sum() < 0.05


@pytest.mark.parametrize(
    ("options", "dimension"),
    [
        ({"maps": [(1 / 3, 0, 0, 1 / 3, e, 0) for e in (0, 2 / 3)]}, 0.630930),
        ({"preset": "koch"}, 1.261860),
        ({"preset": "vicsek"}, 1.464974),
        ({"preset": "sierpinski"}, 1.584963),
        ({"method": "game"}, 1.584963),
        ({"preset": "carpet"}, 1.892789),
        ({"preset": "dragon"}, 2),
    ],
)
@pytest.mark.slow
def test_dimensions(options, dimension):
    figures = grow("ifs", seed=1, **options).summary()
    assert figures["similarity_dimension"] == pytest.approx(dimension, abs=1e-6)
    # At any finite scale the dragon's ragged edge counts against its solid inside.
    assert figures["box_dimension"] == pytest.approx(dimension, abs=0.08 if dimension < 2 else 0.13)


def test_the_fern_has_its_bounds_and_stands_upright():
    pattern = grow("ifs", preset="fern", size=200, seed=1)
    assert pattern.summary()["bounds"] == pytest.approx([-2.1820, 0, 2.6558, 9.9983], abs=2e-3)
    assert pattern.summary()["similarity_dimension"] is None
    rows, columns = np.nonzero(pattern.array)
    assert np.ptp(rows) / np.ptp(columns) == pytest.approx(9.9983 / 4.8378, rel=0.03)
    assert (rows == rows.max() - 3).sum() <= 2, "the stem is at the bottom"


def test_no_stray_early_points():
    far = [(0.5, 0, 0, 0.5, 50 + x, 50 + y) for x, y in ((0, 0), (0.5, 0), (0, 0.5))]
    hits = grow(IFS(maps=far, window=(-1, -1, 102, 102), batch=50), size=103, seed=1).array
    assert hits.sum() == hits[:3, -3:].sum() == 5000


@pytest.mark.parametrize("maps", [QUARTERS, [(0, -0.9, 0.9, 0, 0.9, 0), *QUARTERS], "dragon"])
def test_bitmaps_have_no_rounding_holes(maps):
    options = {"preset": maps} if maps == "dragon" else {"maps": maps}
    solid = ndimage.binary_erosion(
        grow("ifs", size=160, seed=1, **options).field > 0.8, np.ones((3, 3))
    )
    assert grow("ifs", size=160, method="deterministic", **options).field[solid].min() > 0.9


def test_each_iteration_keeps_three_quarters():
    areas = [grow(IFS(method="deterministic"), size=300, steps=n).field.sum() for n in range(4)]
    assert np.divide(areas[1:], areas[:-1]) == pytest.approx(0.75, abs=0.03)


def test_a_restriction_empties_the_corners():
    free, barred = (
        grow(IFS(method="game", corners=4, ratio=0.5, restrict=rule), size=110, seed=1).array
        for rule in ("none", "no-repeat")
    )
    assert (free > 0).mean() > 0.8 > 0.45 > (barred > 0).mean()


def test_weights():
    assert IFS(maps=[(0, 0, 0, 0.2, 0, 0), QUARTERS[3]]).attractor.weights == pytest.approx(
        [1 / 101, 100 / 101]
    )
    with pytest.warns(MottleWarning, match="Map 2 has a negative weight"):
        pattern = grow(
            IFS(maps=[(*row, w) for row, w in zip(QUARTERS, (2, -1, 3, 5), strict=True)]), size=40
        )
    assert pattern.summary()["weights"] == [0.2, 0, 0.3, 0.5]


def test_contraction_is_demanded_only_on_average():
    assert grow(IFS(maps=[(1.2, 0, 0, 1.2, 0, 0, 0.3), (*QUARTERS[3], 0.7)]), size=50).array.any()
    assert grow(IFS(maps=[(0.5, 3, 0, 0.5, 0, 0), (0.5, 3, 0, 0.5, 1, 1)]), size=50).array.any()
    with pytest.raises(InputError, match="map 2 stretches by 3"):
        IFS(maps=[QUARTERS[0], (3, 0, 0, 3, 1, 0)])


def test_memory_does_not_grow_with_the_points():
    peaks = []
    for steps in (1, 20, 400):
        tracemalloc.start()
        grow(IFS(batch=100_000), size=64, steps=steps, threads=2)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.1 * peaks[1]


def test_maps_by_flag_survive_a_fractint_file(cli):
    first = cli(
        "ifs --map -.5,.5,-.5,-.5,1,0 --map '.5 -.5 .5 .5 0 0' --size 90 --seed 1 -o a.ifs -o a.npy"
    )
    assert cli("ifs a.ifs --size 90 --seed 1 -o b.npy")["bounds"] == first["bounds"]
    assert np.array_equal(np.load("a.npy"), np.load("b.npy"))


def test_views_of_a_solid():
    box = [(0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5, *corner) for corner in ((0, 0, 0), (0.5, 1, 1.5))]
    tops = [IFS(maps=box, view=view).attractor.bounds[1] for view in ("front", "side", "top")]
    assert np.ravel(tops) == pytest.approx([1, 2, 3, 2, 1, 3])


def test_fractint_files_hold_at_most_63_maps(cli):
    assert "at most 63 maps" in cli.fails("ifs --corners 64 --steps 999999999 -o a.ifs")
    cli("ifs --corners 63 --size 20 -o a.ifs")
    assert len(cli("ifs a.ifs --size 20")["weights"]) == 63

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from mottle import Life, grow
from mottle.systems.life import kernel as automata
from mottle.systems.life.files import to_rle
from tests import references

pytestmark = pytest.mark.filterwarnings("ignore:No cell is alive")
COUNTS = st.lists(st.integers(0, 8), unique=True)


@given(
    rule=st.one_of(st.just(([3], [2, 3])), st.tuples(COUNTS, COUNTS)),
    states=st.sampled_from([2, 2, 3, 4, 6, 25, 256]),
    shape=st.tuples(
        st.sampled_from([1, 2, 13, 150]), st.sampled_from([1, 2, 7, 63, 64, 65, 256, 300])
    ),
    edges=st.sampled_from(["wrap", "dead", "live"]),
    steps=st.integers(1, 35),
)
def test_against_the_reference(rule, states, shape, edges, steps):
    birth, survival = rule
    rng = np.random.default_rng(0)
    cells = np.where(
        rng.random(shape) < 0.8, rng.random(shape) < 0.4, rng.integers(0, states, shape)
    )
    text = f"{''.join(map(str, survival))}/{''.join(map(str, birth))}/{states}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(automata, "_BAND_WORDS", 1)
        got = grow(Life(rule=text, edges=edges), start=cells, size=shape[::-1], steps=steps).array
    assert np.array_equal(got, references.life(cells, birth, survival, states, steps, edges))


@pytest.mark.parametrize(
    ("preset", "steps", "population"), [("r-pentomino", 1103, 116), ("acorn", 5206, 633)]
)
def test_methuselahs_on_the_plane(cli, preset, steps, population):
    assert cli(f"life {preset} --steps {steps} --size 64")["population"] == population


def test_a_pattern_at_light_speed_is_never_clipped():
    cells = grow(Life(rule="B1/S"), start="o!", steps=200).array
    assert cells.shape == (401, 401)


def test_threads_do_not_matter():
    one, many = (grow(Life(), size=1500, steps=40, seed=1, threads=n).array for n in (1, 5))
    assert np.array_equal(one, many)


@pytest.mark.parametrize("size", [(80, 25), (200, 150), (7, 13), (2, 200), (1, 1)])
@pytest.mark.parametrize("seed", range(4))
def test_a_connected_cave_has_one_open_region(size, seed):
    rock = grow("life", preset="cave", size=size, seed=seed).array
    assert rock.shape == size[::-1]
    assert ndimage.label(rock == 0)[1] == 1


def test_a_files_own_grid_and_rule_hold_whatever_the_picture(cli):
    Path("t.rle").write_text("x = 3, y = 3, rule = B36/S23:T9,7\nbo$2bo$3o!")
    for line in ("life t.rle --size 500", "life --start t.rle", "run t.rle"):
        figures = cli(f"{line} --steps 999")
        assert (figures["grid"], figures["rule"], figures["population"]) == ([9, 7], "B36/S23", 5)


@pytest.mark.parametrize("flags", ["star-wars --size 70x50", "acorn", "--edges dead --size 31x20"])
def test_written_rle_goes_on_as_the_run_would(cli, flags):
    cli(f"life {flags} --seed 1 --steps 20 -o a.rle")
    cli(f"life {flags} --seed 1 --steps 50 -o whole.npy")
    cli("life a.rle --steps 30 -o parts.npy")
    assert np.array_equal(np.load("whole.npy"), np.load("parts.npy"))
    assert cli("run a.rle")["steps"] == 20


@pytest.mark.parametrize("grid", ["T", "P"])
@pytest.mark.parametrize(
    ("birth", "survival"), [("0123478", "34678"), ("03", "23"), ("012", "058")]
)
def test_a_b0_file_holds_its_cells_as_golly_does(cli, birth, survival, grid):
    """Golly inverts the cells, and so the border too, whenever the background is alive."""
    stored = np.random.default_rng(1).integers(0, 2, (10, 21), np.uint8)
    Path("a.rle").write_text(to_rle(stored, f"B{birth}/S{survival}:{grid}21,10", 2))
    background = int("8" in survival)
    cells, counts = stored ^ background, [list(map(int, digits)) for digits in (birth, survival)]
    for step in range(1, 6):
        edges = "wrap" if grid == "T" else "live" if background else "dead"
        cells = references.life(cells, *counts, 2, 1, edges)
        background = int("8" in survival or not background)
        assert np.array_equal(grow("a.rle", steps=step).array, cells ^ background)
    cli("life a.rle --steps 3 -o b.rle -o b.npz")
    for line in ("life b.rle", "run b.npz"):
        cli(f"{line} --steps 2 -o c.npy")
        assert np.array_equal(np.load("c.npy"), cells ^ background)


def test_a_b0_soup_is_written_for_golly():
    options = {"rule": "B0123478/S34678", "size": 20, "zoom": 1, "seed": 1}
    grow("life", steps=2, **options).save("a.rle", recipe=False)
    assert np.array_equal(grow("a.rle", steps=3).array, 1 - grow("life", steps=5, **options).array)

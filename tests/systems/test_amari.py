import re

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from mottle import Amari, AmariTheory, InputError, Simulation, grow
from tests import references

pytestmark = pytest.mark.filterwarnings("ignore::mottle.MottleWarning")


@pytest.mark.parametrize("shape", [(96, 141), (41, 37), (7, 13), (1, 1), (2, 200)])
@pytest.mark.parametrize("options", [{}, {"edges": "dead"}, {"edges": "dead", "mask": "disc"}])
def test_same_cells_and_steps_as_the_gaussian_filter_loop(shape, options):
    stimulus = np.random.default_rng(1).uniform(0, 0.1, shape)
    start, end = (grow("amari", stimulus=stimulus, steps=n, **options) for n in (0, None))
    inside = start.state.get("inside", True)
    walls = start.array > 0
    for _ in range(end.recipe.steps):
        walls = references.amari_step(end.system, walls, stimulus, inside)
    assert np.array_equal(end.array, walls)
    at_rest = np.array_equal(references.amari_step(end.system, walls, stimulus, inside), walls)
    assert at_rest != end.summary()["cycle"]


def test_published_figures():
    pattern = grow(Amari(), size=256, seed=1)
    assert pattern.array.mean() == pytest.approx(0.41, abs=0.01)
    assert pattern.recipe.steps == pytest.approx(290, rel=0.25)


@pytest.mark.parametrize(
    ("inhibition", "status", "move"),
    [
        (0.054, "flooded", "raise"),
        (0.065, "settled", "keep"),
        (0.08, "spot", "lower"),
        (0.12, "died", "lower"),
    ],
)
def test_outcomes(cli, inhibition, status, move):
    figures = cli(f"amari --size 160 --seed 1 --inhibition {inhibition}")
    assert (figures["status"], figures["move_m"]) == (status, move)


def test_a_cycle_stops_the_run_but_exact_steps_go_on():
    blinking = Amari(excitation=0.01, inhibition=0.1)
    options = {"stimulus": np.full((8, 8), 1.0)}
    assert grow(blinking, **options).summary()["cycle"]
    assert [grow(blinking, steps=n, **options).array.sum() for n in (1, 2, 999, 1000)] == [
        64,
        0,
        64,
        0,
    ]


def test_sparsity_always_grows_and_thins_out():
    shares = []
    for sparsity in np.linspace(0, 1, 6):
        runs = [grow(Amari(sparsity=sparsity), size=128, seed=seed) for seed in range(8)]
        assert {run.status for run in runs} == {"settled"}
        shares.append(np.mean([run.array.mean() for run in runs]))
    assert shares == sorted(shares, reverse=True)
    assert shares[0] - shares[-1] > 0.1


def test_sparsity_replaces_a_recipes_h_and_m_but_not_flags(cli):
    cli("amari --size 64 -o a.png")
    assert grow("a.png", sparsity=1).system.resting == -0.3
    assert "not both" in cli.fails("amari --sparsity 1 --inhibition 0.06")


def test_ignition_is_in_pixels(cli):
    cli("amari --size 200x100 --zoom 2 --ignite 20,80 --ignite '150, 10' --steps 0 -o a.npy")
    assert np.argwhere(np.load("a.npy")).tolist() == [[5, 75], [40, 10]]
    with pytest.raises(InputError, match="outside the mask"):
        grow(Amari(ignite=[(1, 1)]), mask="disc")


def test_every_piece_of_a_mask_grows():
    pattern = grow(Amari(), text="Hi!", seed=1)
    pieces, count = ndimage.label(pattern.state["inside"])
    assert min(ndimage.mean(pattern.array, pieces, range(1, count + 1))) > 0.3


def test_a_dark_stimulus_gives_more_wall():
    picture = Image.linear_gradient("L").point(lambda grey: 255 * (grey > 127))
    walls = grow(Amari(resting=-0.2, inhibition=0.063), stimulus=picture, size=256, seed=1).array
    assert walls[:128].mean() > walls[128:].mean() + 0.01


def test_a_larger_regrowth_runs_to_its_own_rest():
    grow(Amari(), size=64, seed=1).save("a.png")
    assert grow("a.png", size=256).status == "settled"


@pytest.mark.parametrize(
    "flags", ["--resting -0.4", "--inhibition 0.09", "--inhibition 0.04", "--excitation 0.1"]
)
def test_the_advice_on_a_failed_field_works(cli, flags):
    failed = cli(f"amari --size 160 --seed 2 {flags}")
    advised = re.search(r"--inhibition \S+", failed["note"])[0]
    others = "" if "inhibition" in flags else flags
    assert cli(f"amari --size 160 --seed 2 {others} {advised}")["status"] == "settled"


def test_sound_parameters_are_not_blamed(cli):
    np.save("none.npy", np.zeros((99, 99)))
    figures = cli("amari --stimulus none.npy")
    assert (figures["status"], figures["move_m"]) == ("died", "keep")
    assert "stimulus" in figures["note"]


@pytest.mark.parametrize("edges", ["wrap", "dead"])
def test_u_is_the_potential_of_the_last_walls(edges):
    stimulus = np.random.default_rng(1).uniform(0, 0.1, (70, 90))
    sim = Simulation(Amari(edges=edges), stimulus=stimulus)
    sim.step(6)
    walls, field = sim.state["walls"].astype(float), sim.system
    sim.step()
    mode = {"wrap": "wrap", "dead": "constant"}[edges]
    excited, inhibited = (
        height * np.pi / decay * ndimage.gaussian_filter(walls, (2 * decay) ** -0.5, mode=mode)
        for height, decay in (field.coupling[:2], field.coupling[2:])
    )
    u = sim.state["u"]
    assert u == pytest.approx(field.resting + stimulus + excited - inhibited, abs=1e-4)
    assert np.array_equal(u > 0, sim.state["walls"])


def test_a_start_gives_the_first_walls():
    u = np.full((40, 60), -0.1)
    u[10:14, 5:50] = 0.2
    begun = grow("amari", start=u, steps=0)
    assert begun.state["u"] == pytest.approx(u)
    assert np.array_equal(begun.array, u > 0)
    assert np.array_equal(grow("amari", start=u > 0, steps=0).array, u > 0)


@pytest.mark.parametrize("resting", [-0.14, -0.15, -0.16])
def test_a_bump_on_a_line_has_the_width_that_theory_gives(resting):
    field = Amari(resting=resting, dimensions=1, spacing=0.02)
    narrow, wide = AmariTheory(field).bumps()
    x = (np.arange(2500) - 1249.5) * field.spacing

    def from_width(width):
        return grow(field, start=np.where(abs(x) < width / 2, 0.1, resting), seed=1)

    for width in (narrow.width + 0.5, wide.width + 3):
        pattern = from_width(width)
        assert pattern.summary()["bumps"] == [pytest.approx(wide.width, rel=0.02)]
    W, half = AmariTheory(field).W, wide.width / 2  # noqa: N806
    assert pattern.state["u"] == pytest.approx(resting + W(x + half) - W(x - half), abs=0.005)
    assert from_width(narrow.width - 0.5).status == "died"

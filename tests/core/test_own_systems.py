"""A system that a user writes gets all that Mottle's own do."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mottle
from mottle import GrayScott, InputError, RunError, System, grow

SANDPILE = Path(__file__).parents[2] / "examples/sandpile.py"


class Spreading(System):
    """Ink that spreads to the right."""

    gain: float = mottle.parameter(1.0, "How much it grows in a step.", ge=0)

    def start(self, domain):
        return {"ink": np.full(domain.shape, 0.5, np.float32)}

    def advance(self, state, steps, machine):
        with np.errstate(over="ignore"):
            for _ in range(steps):
                ink = state["ink"]
                state["ink"] = np.maximum(ink, np.roll(ink, 1, 1)) * np.float32(self.gain)

    def field(self, state):
        return state["ink"].clip(0, 1)


class FadingGrayScott(GrayScott):
    fade: float = mottle.parameter(0.999, "What v is multiplied by after each step.")

    def advance(self, state, steps, machine):
        for _ in range(steps):
            super().advance(state, 1, machine)
            state["v"] = state["v"] * np.float32(self.fade)


def test_an_overflow_fails():
    assert grow(Spreading(gain=4), size=4, steps=9).status == "done"
    with pytest.raises(RunError, match="ink is no longer finite"):
        grow(Spreading(gain=4), size=4, steps=99)


def test_a_mask_holds_at_every_step():
    at_start, later = (grow(Spreading(), size=40, mask="ring", steps=n) for n in (0, 30))
    assert at_start.field[20, 3] == 0.5
    assert at_start.field[20, 20] == 0
    assert np.array_equal(later.state["ink"], at_start.state["ink"])


def test_a_subclass_runs_its_own_rule_and_regrows_as_itself():
    options = {"size": 48, "steps": 200, "seed": 1}
    pattern = grow(FadingGrayScott(fade=0.998), preset="coral", **options)
    plain = grow(GrayScott(), preset="coral", **options)
    assert pattern.array.sum() < 0.99 * plain.array.sum()
    pattern.save("a.png")
    regrown = grow("a.png")
    assert (type(regrown.system), regrown.system.fade) == (FadingGrayScott, 0.998)
    assert np.array_equal(regrown.array, pattern.array)


def test_without_its_class_a_recipe_says_what_is_missing():
    grow(Spreading(), size=4).save("a.toml")
    done = subprocess.run([sys.executable, "-m", "mottle", "run", "a.toml"], capture_output=True)
    assert done.returncode == 2
    assert b"run the script that defines it" in done.stderr


def test_the_name_of_a_built_in_system_is_refused():
    class Life(Spreading):
        pass

    with pytest.raises(InputError, match="Give yours another `name`"):
        grow(Life(), size=4)


def test_a_sweep_on_two_cores_from_a_script():
    line = "sweep sandpile --vary grains=100,200,300,400 --size 40 --threads 2 -o out"
    subprocess.run([sys.executable, SANDPILE, *line.split()], check=True)
    rows = list(csv.DictReader(Path("out/results.csv").read_text().splitlines()))
    assert [(row["grains"], row["status"]) for row in rows] == [
        (str(grains), "done") for grains in (100, 200, 300, 400)
    ]
    assert len({Image.open(Path("out", row["file"])).tobytes() for row in rows}) == 4


def test_a_sweep_on_two_cores_of_a_class_with_no_file():
    class Local(Spreading):
        pass

    mottle.sweep(Local(), "out", {"gain": [1, 1.01, 1.02]}, size=8, steps=9, threads=2)
    rows = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert [row["status"] for row in rows] == ["done"] * 3


class Heated(Spreading):
    K: float = mottle.parameter(1.0, "A capital.")
    k: float = mottle.parameter(1.0, "The same letter, small.")


def test_parameters_keep_their_capitals(cli):
    cli("heated --K 2 --k 3 --size 4 -o a.png")
    assert dict(grow("a.png").system) == {"gain": 1, "K": 2, "k": 3}
    cli("sweep heated --vary K=4,5 --size 4 --threads 1 -o out")
    assert dict(grow("out/run-0001.png").system) == {"gain": 1, "K": 5, "k": 1}


def variant(**members):
    return type("Variant", (Spreading,), members | {"__module__": __name__})()


def test_advance_may_return_its_arrays():
    system = variant(advance=lambda _, state, steps, machine: {"ink": state["ink"] / 2**steps})
    assert grow(system, size=4, steps=2).array.tolist() == [[0.125] * 4] * 4


def test_a_subclass_may_start_in_double_precision():
    class Doubles(GrayScott):
        def start(self, domain):
            return {name: array.astype(float) for name, array in super().start(domain).items()}

    double, single = (grow(one, size=32, steps=9, seed=1) for one in (Doubles(), GrayScott()))
    assert np.array_equal(double.array, single.array)


@pytest.mark.parametrize(
    ("members", "said"),
    [
        ({"start": lambda _, domain: np.ones(domain.shape)}, "arrays by name"),
        ({"field": lambda _, state: None}, "by row and column"),
        ({"field": lambda _, state: np.ones((4, 4, 3))}, r"shape \(4, 4, 3\)"),
        ({"field": lambda _, state: state["ink"] * np.nan}, "not finite"),
        ({"field": lambda _, state: state["ink"] * 9}, "cut off at 0 and 1"),
        ({"look": "smooth"}, "tones, shapes or cells"),
    ],
)
def test_a_mistake_in_a_system_is_named(members, said):
    with pytest.raises((mottle.MottleError, mottle.MottleWarning), match=said):
        grow(variant(**members), size=4, steps=1).save("a.png")


def test_a_parameter_may_not_hide_a_shared_option():
    class Seeded(Spreading):
        seed: int = mottle.parameter(1, "Its own.")

    with pytest.raises(InputError, match="seed is an option of every system"):
        grow(Seeded(), size=4)


def test_a_mask_holds_for_a_system_with_its_own_stepper():
    class Filler:
        def __init__(self, state):
            self.state = state

        def advance(self, steps):
            self.state = self.state | {"ink": self.state["ink"] + 0.125 * steps}
            return steps

        def snapshot(self):
            return self.state

    system = variant(stepper=lambda _, state, machine: Filler(state))
    ink = grow(system, size=20, mask="disc", steps=2).state["ink"]
    assert (ink[0, 0], ink[10, 10]) == (0, 0.75)


def test_a_mixins_advance_is_used():
    class Half:
        def advance(self, state, steps, machine):
            state["v"] = np.full_like(state["v"], 0.5)

    class Mixed(Half, GrayScott):
        pass

    with pytest.warns(mottle.MottleWarning, match="died"):
        assert (grow(Mixed(), size=8, steps=1).array == 0.5).all()


def test_a_subclass_with_its_own_advance_still_comes_to_rest():
    class Wrapped(mottle.Amari):
        def advance(self, state, steps, machine):
            super().advance(state, steps, machine)

    own, plain = (grow(one, size=48, seed=1) for one in (Wrapped(), mottle.Amari()))
    assert own.status == "settled"
    assert np.array_equal(own.array, plain.array)


def test_presets_beside_a_script_reach_a_sweeps_workers():
    Path("pile.py").write_text(SANDPILE.read_text())
    Path("pile.toml").write_text('[small]\nabout = "Few grains."\ngrains = 50\nsize = 12')
    line = "pile.py sweep sandpile --preset small --vary steps=1,2,3,4 --threads 2 -o out"
    subprocess.run([sys.executable, *line.split()], check=True)
    rows = csv.DictReader(Path("out/results.csv").read_text().splitlines())
    assert [row["status"] for row in rows] == ["done"] * 4

"""The promises of the system interface, held against each system."""

import numpy as np
import pytest

from mottle import RunError, System, grow

pytestmark = pytest.mark.filterwarnings("ignore::mottle.MottleWarning")

CASES = [
    ("gray-scott", {}),
    ("gray-scott", {"preset": "turing", "mask": "heart"}),
    ("amari", {}),
    ("amari", {"mask": "ring", "edges": "dead", "sparsity": 0.9}),
    ("ifs", {"preset": "fern", "batch": 40_001}),
    ("ifs", {"preset": "lace"}),
    ("ifs", {"preset": "sierpinski", "method": "deterministic", "start": "point"}),
    ("elementary", {"start": "random", "legend": True}),
    ("life", {}),
    ("life", {"preset": "star-wars", "edges": "plane"}),
    ("life", {"preset": "acorn"}),
    ("life", {"preset": "cave"}),
]
every_case = pytest.mark.parametrize(("name", "options"), CASES, ids=str)


def same(one, other):
    assert one.state.keys() == other.state.keys()
    for key in one.state:
        assert np.array_equal(one.state[key], other.state[key]), key
    assert one.image().tobytes() == other.image().tobytes()


@every_case
def test_steps_add_up_across_a_save_and_any_threads(name, options):
    shared = {"size": (421, 403), "seed": 3, **options}
    grow(name, steps=13, threads=3, **shared).save("part.npz")
    same(grow("part.npz", steps=28, threads=2), grow(name, steps=41, threads=1, **shared))


@every_case
def test_a_picture_regrows(name, options):
    pattern = grow(name, size=(130, 90), **options)
    pattern.save("a.png")
    same(grow("a.png"), pattern)
    same(grow(pattern.recipe), pattern)
    assert pattern.image().size == (130, 90)
    assert 0 <= pattern.field.min() <= pattern.field.max() <= 1
    assert pattern._repr_png_().startswith(b"\x89PNG")


def test_a_users_own_system_that_overflows_fails():
    class Doubling(System):
        def start(self, grid):
            return {"x": np.ones(grid.shape, np.float32)}

        def advance(self, state, steps, machine):
            with np.errstate(over="ignore"):
                state["x"] *= np.float32(4) ** steps

        def field(self, state):
            return state["x"].clip(0, 1)

    Doubling.name = "doubling"
    assert grow(Doubling(), size=4, steps=9).status == "done"
    with pytest.raises(RunError, match="x is no longer finite"):
        grow(Doubling(), size=4, steps=99)

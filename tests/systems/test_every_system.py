"""The promises of the system interface, held against each system."""

import numpy as np
import pytest

from mottle import grow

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

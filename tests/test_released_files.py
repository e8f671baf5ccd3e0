"""Version 1 recipes and states, which every later release must regrow. Never regenerate them."""

import hashlib
import tomllib
from pathlib import Path

import numpy as np
import pytest

import mottle

FIXTURES = Path(__file__).parent / "fixtures/v1"
HASHES = tomllib.loads((FIXTURES / "hashes.toml").read_text())


def digest(result):
    return hashlib.sha256(np.ascontiguousarray(result.array)).hexdigest()


@pytest.mark.parametrize("name", HASHES)
def test_a_recipe_regrows(name):
    assert digest(mottle.grow(FIXTURES / f"{name}.toml")) == HASHES[name]["grown"]


@pytest.mark.parametrize("name", HASHES)
def test_a_state_goes_on(name):
    assert digest(mottle.grow(FIXTURES / f"{name}.npz", steps=10)) == HASHES[name]["later"]


def test_a_maze_regrows():
    """By its figures, since the last digits of its outlines come from GEOS."""
    expected = {
        "steps": 139,
        "entrance": [58, 57],
        "exit": [235, 247],
        "junctions": 29,
        "solution_ratio": 2.024,
    }
    figures = mottle.grow(FIXTURES / "maze.toml").summary()
    assert figures.pop("solution_ratio") == pytest.approx(expected.pop("solution_ratio"), rel=0.02)
    assert expected.items() <= figures.items()

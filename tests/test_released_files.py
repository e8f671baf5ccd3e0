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


@pytest.mark.parametrize("name", [name for name in HASHES if "later" in HASHES[name]])
def test_a_state_goes_on(name):
    assert digest(mottle.grow(FIXTURES / f"{name}.npz", steps=10)) == HASHES[name]["later"]

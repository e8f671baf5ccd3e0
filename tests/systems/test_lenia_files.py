"""Files of Lenia's creatures. Chan's own is read from the folder that MOTTLE_CORPUS names."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from mottle import Lenia, Simulation, grow
from mottle.systems.lenia import creatures
from tests.lenia_measures import mass_and_speed

ANIMALS = Path(os.environ.get("MOTTLE_CORPUS", "no corpus")).absolute() / "lenia/animals.json"
needs_corpus = pytest.mark.skipif(not ANIMALS.is_file(), reason="MOTTLE_CORPUS is not set")

PARAMS = {"R": 5, "T": 4, "b": "1/2,1", "m": 0.2, "s": 0.1, "kn": 2, "gn": 3}
ZOO = [
    {"code": ">1", "name": "family: Blobidae"},
    {"code": "B1", "name": "Blob minor", "params": PARAMS, "cells": "A!"},
    {"code": "B2", "name": "Blob major", "params": PARAMS, "cells": "2A!"},
    {"code": "B2", "name": "Blob major", "params": PARAMS, "cells": "3A!"},
]


def written(content, name="zoo.json"):
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
    return Path(name)


def test_run_length_text():
    cells, radius = creatures.from_text("R7:2.AX$bopA2$3yO!")
    assert radius == 7
    assert np.rint(255 * cells).tolist() == [
        [0, 0, 1, 24],
        [0, 255, 25, 0],
        [0] * 4,
        [255] * 3 + [0],
    ]


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=14)))
def test_text_round_trips(levels):
    levels[-1, -1] |= 1
    cells = (levels / 255).astype(np.float32)
    assert np.array_equal(creatures.from_text(creatures.to_text(cells, 9)).cells, cells)


def test_parameters_take_mottles_names():
    assert Lenia.read(written(ZOO[1])) == {
        "radius": 5, "substeps": 4, "rings": "1/2,1", "mu": 0.2, "sigma": 0.1,
        "core": "exponential", "growth": "step", "start": "R5:A!",
    }  # fmt: skip


def test_every_listed_creature_can_be_picked(cli):
    path = written(ZOO)
    names = cli("lenia zoo.json --list")["entries"]
    assert names == ["Blob minor", "Blob major #1", "Blob major #2"]
    assert [Lenia.read(path, name)["start"] for name in names] == ["R5:A!", "R5:2A!", "R5:3A!"]
    for entry in ("b1", " BLOB  MINOR "):
        assert Lenia.read(path, entry)["start"] == "R5:A!"


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("", "has 3 creatures. Pick one"),
        (
            "--entry 'blob major'",
            "have the name 'blob major'. Pick one, as in --entry 'Blob major #1'",
        ),
        ("--entry B2", "2 creatures in zoo.json have the code 'B2'"),
        ("--entry 'Blob minr'", "Did you mean 'blob minor'"),
    ],
)
def test_an_unclear_entry(cli, entry, cause):
    assert cause in cli.fails(f"lenia {written(ZOO)} {entry}")


def test_a_mark_line_ends_and_letter_case_make_no_difference():
    text = json.dumps(ZOO, indent=1).replace("\n", "\r\n")
    for key in ("params", "cells", "name", "kn", "m"):
        text = text.replace(f'"{key}"', f'"{key.upper()}"')
    Path("ZOO2.JSON").write_bytes(text.encode("utf-8-sig"))
    one, other = (grow(name, entry="B1", steps=0, seed=1) for name in ("ZOO2.JSON", written(ZOO)))
    assert one.recipe.text == other.recipe.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "line 1: not JSON"),
        ('[\n{"name": }]', "line 2: not JSON"),
        ("[" * 10**6, "too deep a list"),
        ("9" * 5000, "too long a number"),
        (" " * 10_000_001, "limit of 10 MB"),
        ({"walls": []}, "holds no Lenia creature"),
        (ZOO[1] | {"params": {"R": 5, "T": 1}}, "lack b, m, s"),
        (ZOO[1] | {"params": [PARAMS, PARAMS]}, "several kernels"),
        (ZOO[1] | {"params": PARAMS | {"kn": 0}}, "kn should be 1 to 4"),
        (ZOO[1] | {"params": PARAMS | {"R": 10**6}}, "'Blob minor': radius should be less"),
        (ZOO[1] | {"cells": "A$A%A!"}, "2-D run-length text"),
        (ZOO[1] | {"cells": "2A$2"}, "ends in !"),
        (ZOO[1] | {"cells": "A$yP!"}, "Row 2 of the cells has 'yP'"),
        (ZOO[1] | {"cells": "99999999$A!"}, "limit of 2048 cells"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file(cli, content, cause):
    assert cause in cli.fails(f"lenia {written(content)}")


def test_a_picture_regrows_without_the_file(cli):
    path = written(ZOO[1] | {"cells": "4pX$4yO$2.2uA!"})
    cli(f"lenia {path} --steps 3 -o a.png")
    path.unlink()
    assert cli("run a.png -o b.png")["mass"] > 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()


def test_a_mazes_json_is_still_a_maze(cli):
    cli("maze --size 200 --seed 1 -o a.json")
    assert cli("run a.json -o a.png")["system"] == "maze"
    assert "holds no Lenia creature" in cli.fails("lenia a.json")


@needs_corpus
def test_chans_orbium():
    sim = Simulation(ANIMALS, entry="Orbium unicaudatus")
    assert sim.state["cells"].sum() == pytest.approx(76.863, abs=0.001)
    assert mass_and_speed(sim) == pytest.approx((73.64, 0.623), rel=0.002)
    smooth = Simulation(ANIMALS, entry="O2u", core="exponential", growth="gaussian")
    assert mass_and_speed(smooth) == pytest.approx((71.12, 0.615), rel=0.002)


@needs_corpus
def test_all_of_chans_creatures_load():
    names = Lenia.entries(ANIMALS)
    listed = [one for one in json.loads(ANIMALS.read_bytes()) if "cells" in one]
    assert len(names) == 548
    for name, creature in zip(names, listed, strict=True):
        sim = Simulation(ANIMALS, entry=name)
        assert sim.recipe.inputs["start"] == f"R{creature['params']['R']}:{creature['cells']}"
        assert sim.state["cells"].any()


def test_the_beginning_of_a_name_is_pointed_to_the_whole(cli):
    written(ZOO)
    assert "3 begin so, such as --entry 'Blob minor'" in cli.fails("lenia zoo.json --entry blob")


def test_a_file_can_be_the_start(cli):
    written(ZOO)
    assert cli("lenia --start zoo.json --entry B1 --steps 0")["mass"] == round(1 / 255, 4)

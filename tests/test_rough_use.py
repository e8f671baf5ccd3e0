"""Whatever is asked, the answer is a result or a plain error, and no file is damaged."""

import os
import shlex
import struct
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import mottle
from mottle import recipe_text
from mottle.api import all_kinds
from mottle.export.finish import Finish
from mottle.export.formats import FORMATS
from mottle.options import Options

KINDS = [
    "gray-scott --steps 30",
    "amari",
    "maze",
    "ifs --steps 2",
    "ifs --method deterministic",
    "elementary --legend",
    "life",
    "life acorn --steps 9",
    "life cave",
]


def survives(cli, line):
    before = set(Path().iterdir())
    status, _, said = cli.attempt(line)
    assert "Warning" not in said, line
    if status:
        assert (status in (1, 2), len(said.splitlines()) <= 2) == (True, True), (line, said)
        assert set(Path().iterdir()) == before, line
    return status


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", ["1x1", "2x200", "7x13", "13x7"])
def test_tiny_sizes_in_every_format(cli, kind, size):
    assert (survives(cli, f"{kind} --size {size} --seed 1 --json -o a.png --maps") == 0) == (
        kind != "maze"
    )
    for suffix in FORMATS:
        survives(cli, f"{kind} --size {size} --seed 1 --frames 2 -o b{suffix}")
    for flags in (
        "--solid relief",
        "--one-piece",
        "--min-feature 1 --width 99",
        "--style centerline",
        "--invert",
    ):
        survives(cli, f"{kind} --size {size} --seed 1 {flags} -o c.stl -o c.svg")


@pytest.mark.parametrize("command", [*KINDS, "atlas amari", "sweep life -o out"])
def test_a_huge_size_is_refused(cli, command):
    assert "past the limit" in cli.fails(f"{command} --size 42520x30324")


@pytest.mark.parametrize("kind", all_kinds(), ids=lambda kind: kind.name)
def test_odd_values_for_every_option(cli, kind):
    names = [
        *kind.model_fields,
        *kind.inputs,
        *Options.model_fields,
        *Finish.model_fields,
        "preset",
        "text",
    ]
    calm = {"size": 130} if kind.name == "maze" else {"size": 24, "steps": 3}
    for name in dict.fromkeys(names):
        for value in ("nan", "-inf", "-1", "0", "1e300", "9" * 30, "", "1e-300"):
            flags = calm | {"seed": 1, name: value}
            line = shlex.join(f"--{key.replace('_', '-')}={text}" for key, text in flags.items())
            survives(cli, f"{kind.name} {line} -o a.svg")


@pytest.mark.filterwarnings("ignore::mottle.MottleWarning")
@pytest.mark.parametrize("kind", all_kinds(), ids=lambda kind: kind.name)
def test_odd_objects_from_python(kind):
    calm = {"size": 130} if kind.name == "maze" else {"size": 24, "steps": 3}
    refused = 0
    for name in dict.fromkeys(
        [*kind.model_fields, *kind.inputs, *Options.model_fields, "events", "font"]
    ):
        for value in (
            float("nan"),
            -1,
            10**30,
            [],
            [[1]],
            {"a": 1},
            np.zeros((2, 2, 2)),
            True,
            b"x",
            object(),
        ):
            try:
                mottle.grow(kind.name, **calm | {name: value})
            except mottle.MottleError:
                refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    "suffix", [".png", ".jpg", ".npz", ".npy", ".toml", ".svg", ".rle", ".cells", ".ifs"]
)
def test_empty_truncated_and_mislabelled_files(cli, suffix):
    mottle.grow("gray-scott", size=20, steps=1, start="square").save(
        "a.png", "a.npz", "a.npy", "a.toml", "a.svg"
    )
    wholes = [path.read_bytes() for path in Path().glob("a.*")]
    for content in [b"", *wholes, *(whole[: len(whole) // 2] for whole in wholes)]:
        Path(f"b{suffix}").write_bytes(content)
        for command in (
            "run",
            "gray-scott --start",
            "gray-scott --guide",
            "amari --stimulus",
            "life --start",
            "ifs",
        ):
            survives(cli, f"{command} b{suffix} --steps 1 --size 20 -o out.npy")


def test_bombs_are_refused_without_being_unpacked(cli):
    Image.new("1", (8, 8)).save("bomb.png")
    png = bytearray(Path("bomb.png").read_bytes())
    png[16:24] = struct.pack(">II", 60_000, 60_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    Path("bomb.png").write_bytes(png)
    assert "megapixels" in cli.fails("gray-scott --mask bomb.png")
    assert "no recipe" in cli.fails("run bomb.png")
    Path("bomb.svg").write_text("".join(recipe_text.tokens("#" * 70_000_000)))
    assert "size limit" in cli.fails("run bomb.svg")
    with Path("huge.rle").open("wb") as file:
        file.truncate(10**9)
    assert "past the limit" in cli.fails("life huge.rle")


def test_names_with_spaces_and_other_letters(cli):
    Path("мои узоры").mkdir()
    cli("life --size 30 -o 'мои узоры/迷 路.png' -o 'мои узоры/迷 路.tmj'")
    assert cli("run 'мои узоры/迷 路.png'")["size"] == [30, 30]


def test_an_unwritable_folder_is_refused_before_the_run(cli, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", refuse)  # Permissions would not stop root.
    for output in ("", "-o a.png"):
        assert "Permission denied" in cli.fails(f"gray-scott --steps 999999999 {output}")


def start(line, **settings):
    command = [sys.executable, "-m", "mottle", *line.split()]
    return subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize("stop", [2, 9], ids=["Ctrl-C", "kill"])
def test_stopping_while_writing_keeps_the_older_file(stop):
    Path("a.gif").write_text("kept")
    with start("life --size 700 --steps 900 --frames 600 -o a.gif") as run:
        seen = 0
        while seen < 5:  # A draft that lasts, unlike the trial of the folder.
            seen = (seen + 1) * any(Path().glob(".mottle-*"))
            time.sleep(0.01)
            assert run.poll() is None
        run.send_signal(stop)
        assert "Traceback" not in run.communicate()[1]
    assert Path("a.gif").read_text() == "kept"


def test_two_runs_share_a_cold_cache_and_a_third_finds_it_warm(tmp_path):
    line, cache = "elementary --size 99 --seed 1", str(tmp_path / "cache")
    runs = [start(line, NUMBA_CACHE_DIR=cache) for _ in range(2)]
    assert "Compiling" in "".join(run.communicate()[1] for run in runs)
    assert start(line, NUMBA_CACHE_DIR=cache).communicate()[1] == ""
    assert len({path.read_bytes() for path in Path().glob("elementary-00[123].png")}) == 1
    assert len(list(Path().glob("*.png"))) == 3


def test_it_runs_with_nowhere_to_cache():
    run = start(
        "elementary --size 99 -o a.png",
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
        NUMBA_CACHE_DIR="",
    )
    assert "Compiling" in run.communicate()[1]
    assert run.returncode == 0

"""What editors and type checkers see of the public names."""

import inspect
import json
import os
import re
import runpy
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import jedi
import pytest

import mottle
from mottle.core.registry import families

ROOT = Path(__file__).parents[1]

GOOD = """
from pathlib import Path
from typing import assert_type

import numpy as np
from numpy.typing import NDArray
from PIL import Image

import mottle

State = dict[str, NDArray[np.float32]]


class Heap(mottle.System):
    grains: int = mottle.parameter(10, "Poured on the middle.", ge=0)

    def start(self, domain: mottle.Domain) -> State:
        return {"sand": np.full(domain.shape, self.grains, np.float32)}

    def advance(self, state: State, steps: int, machine: mottle.Machine) -> None:
        state["sand"] /= 2**steps

    def field(self, state: State) -> NDArray[np.float32]:
        return state["sand"].clip(0, 1)


def told(done: int, total: int | None) -> None: ...


disc = np.hypot(*(np.indices((32, 32)) - 16)) < 12
Image.fromarray(~disc).save("disc.png")
pattern = mottle.grow(Heap(grains=5), size=64, steps=2, progress=told, threads=1)
assert_type(pattern, mottle.Pattern)
pattern.save("a.svg", Path("a.pdf"), width="200mm", pen=0.5, style="outline")
pattern.save("a.png", depth=16, size=128)
mottle.grow(pattern.recipe, size=(48, 32), palette=["black", "#ff8800"])
mottle.grow(Path("a.png"), size="48x32", palette="ink", seed=None)

rows = [[0.5, 0, 0, 0.5, 0, 0], [0.5, 0, 0, 0.5, 0.5, 0.5]]
mottle.IFS(maps=rows, window=(0, 0, 1, 1))
mottle.IFS(maps=np.array(rows))
mottle.Life(rule="B36/S23", board=64)
mottle.Maze(corridor="4mm", loops="10%", entrance="top-left", exit=[10, 20])
mottle.AmariTheory(mottle.Amari(resting=-0.15, ignite=[(3, 4)]))
assert_type(mottle.GrayScott(feed=0.03).changed(kill=0.06).feed, float)

mottle.Simulation("ifs", maps=rows, size=32)
mottle.Simulation("elementary", rule=110, start=[1, 0, 1], size=32)
mottle.Simulation("life", rule="B3/S23", start=disc)
mottle.Simulation("gray-scott", mask="disc", preset="coral", orient=30, size=32)
mottle.Simulation("gray-scott", mask=Path("disc.png"), inside="dark", size=32)
mottle.Simulation("gray-scott", mask=Image.open("disc.png"), size=32)
mottle.Simulation("gray-scott", mask=disc, start={"u": disc * 0.5, "v": disc * 0.25})
simulation = mottle.Simulation(Heap(), size=32, checkpoint_bytes=0, device="cpu")
simulation.set(grains=3, palette=["black", "white"])
assert_type(simulation.fork(), mottle.Simulation)
simulation.pattern().save("b.png", maps=True)


def checked_but_not_run() -> None:
    puzzle = mottle.maze(text="A", font=Path("a.ttf"), loops=2, page="A4", corridor=4)
    assert_type(puzzle, mottle.MazePattern)
    puzzle.key.save("maze.svg", solution=Path("key.svg"), width=200)
    mottle.grow("ferns.ifs", entry="fern")
    assert_type(mottle.live(size=256).pattern, mottle.Pattern)
"""

BAD = {
    'mottle.grow("gray-scott", sede=1)': "call-arg",
    'mottle.grow("life", steps=[1])': "arg-type",
    'mottle.grow("life", size=1.5)': "arg-type",
    'mottle.grow("life", edges="warp")': "arg-type",
    'mottle.grow("gray-scott", mask=3)': "arg-type",
    'mottle.grow("life", progress=lambda: None)': "arg-type",
    "mottle.grow(3)": "arg-type",
    'mottle.grow("life").save("a.png", dpeth=16)': "call-arg",
    'mottle.grow("life").save("a.png", depth=12)': "arg-type",
    'mottle.grow("life").save("a.png", solution="b.png")': "call-arg",
    "mottle.maze(loops=[1])": "arg-type",
    "mottle.maze(steps=10)": "call-arg",
    "mottle.maze(feed=0.03)": "call-arg",
    'mottle.maze().save("a.png", soluton="b.png")': "call-arg",
    'mottle.Simulation("life", checkpoint_byte=1)': "call-arg",
    'mottle.Simulation("life").set(density="high")': "arg-type",
    'mottle.Simulation("life").pattern().save("a.png", dpeth=16)': "call-arg",
    'next(mottle.Simulation("life").frames()).save("a.png", dpeth=16)': "call-arg",
    'mottle.live("life", sede=1)': "call-arg",
    'mottle.live().pattern.save("a.png", dpeth=16)': "call-arg",
    "mottle.GrayScott(fede=0.03)": "call-arg",
    "mottle.GrayScott(feed=[0.03])": "arg-type",
    "good.Heap(grain=5)": "call-arg",
    "mottle.grwo": "attr-defined",
}
BAD_HEAD = "import good, mottle\n"


def manual():
    """The Python of the manual and the examples. It need not annotate its functions."""
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        if blocks := re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            yield page, "\n".join(blocks)
    for script in ROOT.glob("examples/*.py"):
        yield script, script.read_text("utf-8")
    for notebook in ROOT.glob("examples/*.ipynb"):
        cells = json.loads(notebook.read_text("utf-8"))["cells"]
        yield notebook, "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "code")


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    """What one run of mypy finds in all the programs. It shares the cache of the project's run."""
    folder = tmp_path_factory.mktemp("programs")
    programs = {"good": GOOD, "bad": BAD_HEAD + "\n".join(BAD)}
    for path, code in manual():
        name = re.sub(r"\W", "_", f"manual_{path.parent.name}_{path.stem}")
        programs[name] = f"# mypy: allow-untyped-defs, allow-untyped-calls\n{code}"
    for name, code in programs.items():
        (folder / f"{name}.py").write_text(code, "utf-8")
    run = subprocess.run(
        [sys.executable, "-m", "mypy", "--output=json", folder],
        cwd=ROOT,
        env=os.environ | {"MYPYPATH": "src"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 1, run.stdout + run.stderr
    return [one for one in map(json.loads, run.stdout.splitlines()) if one["severity"] == "error"]


def test_the_generated_files_are_current():
    for path, text in runpy.run_path(str(ROOT / "scripts/make_stubs.py"))["files"]().items():
        assert path.read_text("utf-8") == text, "Run scripts/make_stubs.py."


def test_mypy_accepts_the_manual_and_the_good_calls(errors):
    assert [one for one in errors if Path(one["file"]).stem != "bad"] == []


def test_mypy_rejects_each_bad_call(errors):
    lines = [*BAD_HEAD.splitlines(), *BAD]
    bad = (one for one in errors if Path(one["file"]).stem == "bad")
    assert {lines[one["line"] - 1]: one["code"] for one in bad} == BAD


def test_the_good_calls_run():
    Path("good.py").write_text(GOOD, "utf-8")
    assert runpy.run_path("good.py")["pattern"].array.shape == (64, 64)


@pytest.mark.parametrize(
    ("typed", "completion"),
    [
        ("mottle.Simu", "Simulation"),
        ('mottle.grow("life", see', "seed="),
        ('mottle.grow("gray-scott", fee', "feed="),
        ("mottle.maze(diffi", "difficulty="),
        ('mottle.Simulation("life", checkp', "checkpoint_bytes="),
        ("mottle.GrayScott(kil", "kill="),
        ('mottle.grow("life").save("a.png", dep', "depth="),
        ('mottle.Simulation("life").pattern().save("a.png", dep', "depth="),
        ('mottle.maze().save("a.png", solu', "solution="),
    ],
)
@pytest.mark.slow
def test_an_editor_completes(typed, completion):
    project, environment = jedi.Project(ROOT / "src"), jedi.InterpreterEnvironment()
    script = jedi.Script(f"import mottle\n{typed}", project=project, environment=environment)
    assert completion in [one.name for one in script.complete()]


@pytest.mark.parametrize("name", mottle.__all__)
def test_public_names_and_their_methods_have_docstrings(name):
    public = getattr(mottle, name)
    assert public.__doc__
    if any(public is family.system for family in families()):
        return  # Its methods are documented by System, and by the protocols that they fulfil.
    fields = inspect.get_annotations(public)
    for member, value in vars(public).items():
        is_method = inspect.isroutine(value) or isinstance(value, property | cached_property)
        if is_method and member not in fields and not member.startswith(("_", "model_")):
            assert inspect.getdoc(getattr(public, member)), member

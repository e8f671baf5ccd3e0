"""The way in from Python."""

import os
import warnings
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from mottle.errors import InputError, MottleWarning, brief, warn
from mottle.inputs.saved import SEAL_KEY, read_recipe, seal_of
from mottle.inputs.text import read_text
from mottle.limits import MAX_CELLS, MAX_RECIPE_BYTES
from mottle.mazes.design import Design
from mottle.mazes.recipe import MazeJob, MazeRecipe
from mottle.migrations import migrated, version_1_text
from mottle.pattern import Pattern, run
from mottle.plan import Job, plan
from mottle.recipe import Recipe
from mottle.request import Request, only
from mottle.run import Progress
from mottle.system import Machine, System, all_systems, system_named

# Defining a system registers it, and a worker process may import nothing but this module.
from mottle.systems import amari, elementary, gray_scott, ifs, life  # noqa: F401

if TYPE_CHECKING:
    from mottle.mazes.maze import Maze

_MOST_CHECKED_UPDATES = 10**9
"""Version 1 files have no seal, so they are regrown to be checked, if that is quick."""

Kind = type[System] | type[Design]


@overload
def grow(source: System | Recipe, /, **options: Any) -> Pattern: ...
@overload
def grow(source: MazeRecipe | str | os.PathLike[str], /, **options: Any) -> "Pattern | Maze": ...
def grow(
    source: object,
    /,
    *,
    threads: int | None = None,
    device: Any = "cpu",
    progress: Progress | None = None,
    **options: Any,
) -> "Pattern | Maze":
    """Grow a pattern from a system, a system's name, a recipe, or a file that carries one.

    The options are the command line's, with underscores: `size=(512, 256)`, `steps`, `seed`,
    `preset`, `zoom`, `feature_size`, `start`, `mask`, `text`, `font`, `palette`, and any
    parameter of the system. `progress` is called with the steps done and the total.
    """
    machine = Machine(threads=threads, device=device)
    result = carry_out(prepare(*open_source(source, options)), machine, progress)
    if result.note:
        warnings.warn(result.note, MottleWarning, stacklevel=2)
    return result


def maze(**options: Any) -> "Maze":
    """Grow a verified maze.

    The options are those of `mottle maze`: `mask`, `text`, `size`, `seed`, `difficulty`, `loops`,
    `entrance`, `exit`, `page`, `corridor`, `markers`, `title` and `count`, among others.
    """
    result = grow("maze", **options)
    assert not isinstance(result, Pattern)
    return result


def prepare(kind: Kind, request: Request) -> Job | MazeJob:
    """Validate a request and decide everything that it leaves open."""
    if issubclass(kind, System):
        start = request.flags.get("start")
        if isinstance(start, str | os.PathLike) and Path(start).suffix.lower() in kind.suffixes:
            # Such a file brings its rule along, so it is a layer of values and not just a start.
            _, native = open_native(
                kind, Path(start), only(request.flags, request.flags.keys() - {"start"})
            )
            request = replace(native, stored=request.stored | native.stored, also_read=request.path)
        return plan(kind, request)
    from mottle.mazes.plan import plan_maze

    return MazeJob(plan_maze(request), request.sources(kind.inputs))


def carry_out(
    job: Job | MazeJob, machine: Machine, progress: Progress | None = None
) -> "Pattern | Maze":
    """Run a job."""
    kind = job.recipe.system if isinstance(job, Job) else job.recipe.design
    machine.require_device(kind.name, kind.devices)
    if isinstance(job, Job):
        return run(job, machine, progress)
    from mottle.mazes.maze import Maze, build_all

    return Maze(job.recipe, build_all(job.recipe, machine.cores, progress), job.sources)


def all_kinds() -> list[Kind]:
    """Everything that can be grown."""
    return [*all_systems().values(), Design]


def kind_named(name: object) -> Kind:
    """The system with this name, or the maze."""
    return Design if str(name).strip().lower() == Design.name else system_named(name)


def open_source(source: object, flags: dict[str, Any]) -> tuple[Kind, Request]:
    """Which system a source is for, and what it asks together with the flags."""
    if isinstance(source, System):
        fields, given = type(source).model_fields, source.given()
        passive = [
            name for name in given.keys() - flags.keys() if given[name] == fields[name].default
        ]
        return type(source), Request(given | flags, {}, passive=passive)
    if isinstance(source, Recipe | MazeRecipe):
        stored, path = source.values(), None
    elif not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a system, such as GrayScott(), or a file, not {brief(source)}.")
    elif isinstance(source, str) and not Path(source).suffix:
        return kind_named(source), Request(flags, {})
    else:
        path = Path(source)
        owners = [kind for kind in all_systems().values() if path.suffix.lower() in kind.suffixes]
        if not (stored := read_recipe(path, optional=bool(owners))):
            return open_native(owners[0], path, flags)
        try:
            stored = migrated(stored, path.suffix.lower())
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if owners and _was_edited(owners[0], path, stored):
            warn(f"{path} was edited after it was written, so its pattern is used, not its recipe.")
            return open_native(owners[0], path, flags)
    return kind_named(stored.pop("system")), Request(flags, stored, path)


def _was_edited(kind: type[System], path: Path, stored: dict[str, Any]) -> bool:
    """Whether a pattern file no longer holds what the recipe in its comments grows."""
    text = read_text(path, MAX_RECIPE_BYTES + MAX_CELLS)
    if SEAL_KEY in text:
        return seal_of(text) not in text
    request = Request({}, only(stored, stored.keys() - {"system"}), path)
    job = plan(kind, request)
    if (
        job.recipe.steps * max(job.recipe.steps, prod(job.recipe.grid.shape))
        > _MOST_CHECKED_UPDATES
    ):
        warn(f"{path} is regrown from its recipe. If you edited it, use `mottle {kind.name}`.")
        return False
    grown = run(job, Machine())
    return seal_of(text) != seal_of(version_1_text(grown.system, grown.state))


def open_native(kind: type[System], path: Path, flags: dict[str, Any]) -> tuple[Kind, Request]:
    """A file in a system's own format, such as RLE, whether or not it also carries a recipe."""
    if flags.get("entry") is not None and "entries" not in vars(kind):
        raise InputError(f"{path} holds one pattern. Leave out --entry.")
    stored = kind.read(path, flags.get("entry"))
    return kind, Request(only(flags, flags.keys() - {"entry"}), stored, path)

"""The way in from Python."""

import os
import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from mottle.errors import InputError, MottleWarning, brief
from mottle.inputs.saved import read_recipe
from mottle.mazes.design import Design
from mottle.mazes.recipe import MazeJob, MazeRecipe
from mottle.pattern import Pattern, run
from mottle.plan import Job, plan
from mottle.recipe import Recipe
from mottle.request import Request, only
from mottle.run import Progress
from mottle.system import Machine, System, all_systems, system_named

if TYPE_CHECKING:
    from mottle.mazes.maze import Maze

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
    from mottle.inputs.fonts import title_font
    from mottle.mazes.plan import plan_maze

    recipe = plan_maze(request)
    heading = recipe.design.title + ": 0123456789" * (recipe.design.count > 1)
    font = title_font(heading, request.flags.get("font")) if heading else None
    return MazeJob(recipe, request.sources(kind.inputs), font)


def carry_out(
    job: Job | MazeJob, machine: Machine, progress: Progress | None = None
) -> "Pattern | Maze":
    """Run a job."""
    kind = job.recipe.system if isinstance(job, Job) else job.recipe.design
    machine.require_device(kind.name, kind.devices)
    if isinstance(job, Job):
        return run(job, machine, progress)
    from mottle.mazes.maze import Maze, build_all

    return Maze(job.recipe, build_all(job.recipe, machine.cores, progress), job.sources, job.font)


def all_kinds() -> list[Kind]:
    """Everything that can be grown."""
    return [*all_systems().values(), Design]


def kind_named(name: object) -> Kind:
    """The system with this name, or the maze."""
    return Design if str(name).strip().lower() == Design.name else system_named(name)


def open_source(source: object, flags: dict[str, Any]) -> tuple[Kind, Request]:
    """Which system a source is for, and what it asks together with the flags."""
    if isinstance(source, System):
        return type(source), Request(source.given() | flags, {})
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
    return kind_named(stored.pop("system")), Request(flags, stored, path)


def open_native(kind: type[System], path: Path, flags: dict[str, Any]) -> tuple[Kind, Request]:
    """A file in a system's own format, such as RLE, whether or not it also carries a recipe."""
    stored = kind.read(path, flags.get("entry"))
    return kind, Request(only(flags, flags.keys() - {"entry"}), stored, path)

"""Turn a request into a job: a complete, valid recipe, and perhaps a state to go on from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mottle.errors import InputError, brief
from mottle.inputs import Grid
from mottle.inputs.arrays import read_npz
from mottle.inputs.gather import natural_size, on_grid
from mottle.limits import MAX_RECIPE_BYTES, MAX_ZOOM, MIN_ZOOM
from mottle.options import Options, fresh_seed, within_limits
from mottle.recipe import Event, Recipe, grid_shape
from mottle.request import Request, gather_inputs, only
from mottle.system import State, System

SizeCheck = Callable[[tuple[int, int], float], None]

_DEFAULT_SIDE = 512
_PROBE_SHAPE = (384, 384)


@dataclass(frozen=True)
class Job:
    """A recipe to run, the files it came from, and the state after `done` steps if saved."""

    recipe: Recipe
    sources: tuple[Path, ...] = ()
    state: State | None = None
    done: int = 0
    until_rest: bool = False


def plan(kind: type[System], request: Request, check_size: SizeCheck | None = None) -> Job:
    """Validate a request and decide all that it leaves open. `check_size` may set a lower limit."""
    if request.path and request.path.suffix.lower() == ".npz":
        job = _resumed(kind, request, request.path)
    else:
        job = _afresh(kind, request, check_size)
    return replace(job, sources=request.sources(kind.inputs))


def _afresh(kind: type[System], request: Request, check_size: SizeCheck | None = None) -> Job:
    values = request.merged(
        kind, [*kind.model_fields, *Options.model_fields, "events", "auto_steps"]
    )
    flagged = {key for key, value in request.flags.items() if value is not None}
    if "steps" in flagged:
        values.pop("auto_steps", None)
    elif values.get("auto_steps") and flagged - {"palette"}:
        values.pop("steps", None)
    system = kind(**only(values, kind.model_fields))
    asked, inputs = only(values, Options.model_fields), gather_inputs(values, kind.inputs)
    defaults = system.defaults(Options(**asked), inputs)
    options = Options(**only(defaults, Options.model_fields) | asked)
    inputs = only(defaults, kind.inputs) | inputs

    zoom = options.zoom or 1.0
    if options.feature_size is not None:
        probe = Grid(_PROBE_SHAPE, 0, {k: v for k, v in inputs.items() if isinstance(v, str)})
        steps = system.default_steps(probe) if options.steps is None else options.steps
        zoom = round(options.feature_size / system.wavelength(probe, steps), 4)
        if not MIN_ZOOM <= zoom <= MAX_ZOOM:
            raise InputError(f"feature_size needs a zoom of {zoom}, past the limits. Change it.")
    size = options.size or within_limits(natural_size(inputs, zoom, _DEFAULT_SIDE))
    if check_size:
        check_size(size, zoom)
    shape = grid_shape(size, zoom)
    inputs = {
        name: on_grid(name, value, kind.inputs[name], shape) for name, value in inputs.items()
    }
    grid = Grid(shape, fresh_seed() if options.seed is None else options.seed, inputs, zoom, size)
    system = system.fitted(grid)
    steps = system.default_steps(grid) if options.steps is None else options.steps
    events = _events(values.get("events", []), overridden=request.flags)
    if steps is None and events:
        raise InputError("A recipe with events needs its steps.")
    auto = options.steps is None or bool(values.get("auto_steps"))
    recipe = Recipe(
        system,
        size,
        zoom,
        steps or 0,
        grid.seed,
        system.suited_palette(options.palette, grid),
        inputs,
        events,
        auto,
        request.finish,
    )
    return Job(_checked(recipe), until_rest=steps is None)


def _checked(recipe: Recipe) -> Recipe:
    """Raise now, and not after the run, if an event is invalid or the recipe too large."""
    _ = recipe.last_system
    contents = (value.values() for value in recipe.inputs.values() if isinstance(value, dict))
    # Packing is slow, so try it only if base64's four bytes for three could pass the limit.
    if 1.4 * sum(array.nbytes for arrays in contents for array in arrays) > MAX_RECIPE_BYTES:
        _ = recipe.text
    return recipe


def _events(tables: Any, overridden: dict[str, Any]) -> tuple[Event, ...]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"events should be a list of tables; it is {brief(tables)}.")
    events = []
    for event in (Event(**table) for table in tables):
        kept = {k: v for k, v in (event.parameters or {}).items() if overridden.get(k) is None}
        if kept or event.stroke:
            events.append(event.changed(parameters=kept or None))
    return tuple(events)


def _resumed(kind: type[System], request: Request, path: Path) -> Job:
    """With steps, go on from the saved state. Without, reuse it if the flags leave it valid."""
    saved = _afresh(kind, replace(request, flags={})).recipe
    flags = {key: value for key, value in request.flags.items() if value is not None}
    changes = only(flags, kind.model_fields)
    more = Options(steps=flags.pop("steps", None)).steps
    others = only(flags, flags.keys() - changes.keys())
    recipe = _afresh(kind, replace(request, flags=others)).recipe
    same_grid = (recipe.grid.shape, recipe.seed) == (saved.grid.shape, saved.seed)
    same_grid &= not flags.keys() & {*kind.inputs, "text"}
    if more is None and (changes or not same_grid):
        return _afresh(kind, request)
    if not same_grid:
        raise InputError(
            f"Going on from {path} keeps its grid, seed and inputs. "
            "Leave out --steps to grow the changed recipe afresh."
        )
    if changes:
        last = saved.last_system
        values = last.changed(**changes).fitted(saved.grid).model_dump()
        changed = {key: value for key, value in values.items() if value != getattr(last, key)}
        recipe = replace(
            recipe, events=(*recipe.events, Event(step=saved.steps, parameters=changed))
        )
    recipe = _checked(
        replace(recipe, steps=saved.steps + (more or 0), auto_steps=saved.auto_steps and not more)
    )
    try:
        state = saved.system.restore(read_npz(path), recipe.grid)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Job(recipe, state=state, done=saved.steps)

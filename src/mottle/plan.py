"""Turn a request into a job: a complete, valid recipe, and perhaps a state to go on from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from mottle.declare import detail
from mottle.errors import InputError, brief
from mottle.inputs import Grid, Value
from mottle.inputs.arrays import read_npz
from mottle.inputs.gather import natural_size, on_grid
from mottle.limits import MAX_CELLS, MAX_RECIPE_BYTES, MAX_ZOOM, MIN_ZOOM
from mottle.memory import bytes_needed, require_memory
from mottle.options import Options, fresh_seed, within_limits
from mottle.recipe import Event, Recipe, grid_shape
from mottle.request import Request, Values, only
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
    known = [*kind.model_fields, *Options.model_fields, "events", "auto"]
    values = replace(request, flags=kind.implied(request.given)).merged(kind, known)
    auto = _still_auto(values, request)
    if request.given.keys() - {"palette", *request.fingerprints}:
        values = only(values, values.keys() - auto)
    system = kind(**only(values, kind.model_fields))
    asked = only(values, Options.model_fields)
    events = _events(values.get("events", []), overridden=request.flags)
    defaults = system.defaults(Options(**asked), inputs := request.inputs(values, kind.inputs))
    options = Options(**only(defaults, Options.model_fields) | asked)
    inputs = only(defaults, kind.inputs) | inputs

    zoom = _zoom(system, options, inputs)
    size = options.size or within_limits(natural_size(inputs, zoom, _DEFAULT_SIDE))
    if check_size:
        check_size(size, zoom)
    seed = fresh_seed() if options.seed is None else options.seed
    grid = Grid(grid_shape(size, zoom), seed, inputs, zoom, size)
    require_memory(memory_for(system, grid))
    inputs = {
        name: on_grid(name, one, kind.inputs[name], grid.shape) for name, one in inputs.items()
    }
    grid = replace(grid, inputs=inputs)
    fitted = _in_same_cells(system, request, zoom).fitted(grid)
    request.warn_of(fitted.idle(grid), kind)
    steps = fitted.default_steps(grid) if options.steps is None else options.steps
    if steps is None and events:
        raise InputError("A recipe with events needs its steps.")
    auto |= {name for name, value in system if value is None and getattr(fitted, name) is not None}
    auto |= {"steps"} if options.steps is None else set()
    palette = fitted.suited_palette(options.palette, grid)
    recipe = Recipe(
        fitted,
        size,
        zoom,
        steps or 0,
        seed,
        palette,
        inputs,
        events,
        frozenset(auto),
        request.finish,
    )
    return Job(_checked(recipe), until_rest=steps is None)


def memory_for(system: System, grid: Grid) -> float:
    """About the most bytes that a run takes."""
    return bytes_needed(system.bytes_per_cell(grid), grid.shape[0] * grid.shape[1], grid.size)


def _still_auto(values: Values, request: Request) -> set[str]:
    """What Mottle chose for a stored recipe, less what the user has set or edited since."""
    chosen = values.get("auto", {})
    if not isinstance(chosen, dict):
        raise InputError(f"auto should be a table; it is {brief(chosen)}.")
    names = chosen.keys() & values.keys() - request.given.keys() - {"auto", "events"}
    return {
        name
        for name in names
        if isinstance(chosen[name], int | float | str) and chosen[name] == values[name]
    }


def _zoom(system: System, options: Options, inputs: dict[str, Value]) -> float:
    if options.feature_size is None:
        return options.zoom or 1.0
    probe = Grid(_PROBE_SHAPE, 0, {k: v for k, v in inputs.items() if isinstance(v, str)})
    steps = system.default_steps(probe) if options.steps is None else options.steps
    zoom = round(options.feature_size / system.wavelength(probe, steps), 4)
    if not MIN_ZOOM <= zoom <= MAX_ZOOM:
        raise InputError(f"feature_size needs a zoom of {zoom}, past the limits. Change it.")
    return zoom


def _in_same_cells(system: System, request: Request, zoom: float) -> System:
    """At another zoom, a recipe's pixels are moved to the cells that they stood for."""
    before = request.stored.get("zoom", zoom)
    if not isinstance(before, int | float) or before == zoom or not MIN_ZOOM <= before <= MAX_ZOOM:
        return system
    moved = {
        name: [[(at // before + 0.5) * zoom for at in point] for point in getattr(system, name)]
        for name, field in type(system).model_fields.items()
        if detail(field, "pixels") and name not in request.given
    }
    return system.changed(**moved) if moved else system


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
    flags = request.given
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
        later = last.changed(**only(kind.implied(changes), kind.model_fields)).fitted(saved.grid)
        request.warn_of(
            later.idle(saved.grid) | dict.fromkeys(kind.start_only, "once a run has begun"), kind
        )
        changed = {
            key: value for key, value in later.model_dump().items() if value != getattr(last, key)
        }
        recipe = replace(
            recipe, events=(*recipe.events, Event(step=saved.steps, parameters=changed))
        )
    auto = saved.auto - {"steps"} if more else saved.auto
    recipe = _checked(replace(recipe, steps=saved.steps + (more or 0), auto=auto))
    room = int(memory_for(saved.system, saved.grid)) + MAX_CELLS + MAX_RECIPE_BYTES
    try:
        state = recipe.system.restore(read_npz(path, max_bytes=room), recipe.grid)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return Job(recipe, state=state, done=saved.steps)

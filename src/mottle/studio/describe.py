"""What the page needs to know about systems, drawn from their declarations."""

import inspect
import shlex
from functools import lru_cache
from typing import Any, get_args, get_origin

import numpy as np

from mottle.declare import choices, detail, flag_for
from mottle.explore.theory import AmariTheory
from mottle.export import as_png
from mottle.export.finish import Finish
from mottle.export.formats import FORMATS
from mottle.inputs import Grid
from mottle.mazes.recipe import MazeRecipe
from mottle.pattern import run
from mottle.plan import plan
from mottle.presets import presets_of
from mottle.recipe import Recipe
from mottle.render.palette import PALETTES
from mottle.request import Request
from mottle.system import Machine, System, all_systems, system_named
from mottle.systems.amari import Amari
from mottle.systems.ifs import IFS

_SCRIPT = 'import mottle\n\npattern = mottle.grow({})\npattern.save("pattern.png")\n'
_NOT_LIVE = {"column", "legend", "ignite", "batch", "maps", "b0"}


def catalogue(first: list[str]) -> dict[str, Any]:
    """Everything that does not change while the studio runs."""
    return {
        "systems": [
            _system(system_named(name)) for name in dict.fromkeys([*first, *all_systems()])
        ],
        "palettes": {name: stops for name, stops in PALETTES.items() if name != "gray"},
        "finish": _controls(Finish),
        "formats": {
            suffix: one.uses for suffix, one in FORMATS.items() if suffix not in (".jpeg", ".tiff")
        },
    }


def _system(kind: type[System]) -> dict[str, Any]:
    lines = inspect.cleandoc(kind.__doc__ or kind.name).splitlines()
    return {
        "name": kind.name,
        "equation": [line.strip() for line in lines if line.startswith("    ")],
        "look": kind.look,
        "paintable": kind.brush is not System.brush,
        "controls": [control for control in _controls(kind) if control["name"] not in _NOT_LIVE],
        "inputs": {
            name: {"names": one.names, "about": one.about, "picture": bool(one.picture)}
            for name, one in kind.inputs.items()
        },
        "presets": {name: preset.about for name, preset in presets_of(kind).items()},
    }


def _controls(model: Any) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "about": field.description,
            "default": field.default,
            "slider": detail(field, "slider"),
            "choices": choices(field.annotation),
            "kind": {bool: "switch", int: "whole"}.get(field.annotation, "text"),
        }
        for name, field in model.model_fields.items()
    ]


def insight(system: System) -> dict[str, Any]:
    """What a system's own panel shows."""
    if isinstance(system, Amari):
        probe, grid = system.changed(edges="wrap", ignite=()), Grid((128, 128), 1)
        state = probe.start(grid)
        probe.settle(state, 400, Machine(threads=1))
        coupling = AmariTheory(system).w(np.linspace(-1, 1, 81) * system.reach)
        return {"coupling": coupling.tolist(), "outcome": probe.report(state).status}
    if isinstance(system, IFS):
        attractor = system.attractor
        return {"maps": attractor.rows, "bounds": attractor.bounds.ravel().tolist()}
    return {}


def jumps(system: System, seed: int) -> list[list[float]]:
    """A stretch of the chaos game, as x, y and the map that led there."""
    from mottle.kernels.ifs import orbit

    if not isinstance(system, IFS):
        return []
    path = orbit(*system.attractor.walk, seed, 5100)[100:]
    return list(np.column_stack([system.attractor.project(path), path[:, 3]]).tolist())


@lru_cache(maxsize=256)
def thumbnail(name: str, preset: str) -> bytes:
    """A small PNG of a preset."""
    kind = system_named(name)
    steps = presets_of(kind)[preset].values.get("steps")
    small = {
        "size": 128,
        "seed": 1,
        "steps": steps and min(steps, 2500),
        "zoom": 2 if kind.look == "cells" else 1,
    }
    job = plan(kind, Request(small | {"preset": preset}, {}))
    return as_png(run(job, Machine(threads=1)))


def as_code(recipe: Recipe | MazeRecipe, language: str) -> tuple[str, bool]:
    """A command or Python for a recipe, and whether that needs the recipe as a file."""
    if (
        isinstance(recipe, MazeRecipe)
        or recipe.events
        or any(isinstance(value, dict) for value in recipe.inputs.values())
    ):
        python = _SCRIPT.format('"mottle-recipe.toml"')
        return (
            python if language == "python" else "mottle run mottle-recipe.toml -o pattern.png",
            True,
        )
    kind = type(recipe.system)
    idle = recipe.system.idle(recipe.grid)
    parameters = recipe.system.model_dump(exclude_defaults=True, exclude={*idle})
    shared = {
        k: v
        for k, v in recipe.values().items()
        if v is not None and k not in (*kind.model_fields, "system", "auto", *idle)
    }
    if language == "python":
        inner, outer = (
            ", ".join(f"{k}={v!r}" for k, v in part.items()) for part in (parameters, shared)
        )
        return _SCRIPT.format(f"\n    mottle.{kind.__name__}({inner}),\n    {outer},\n"), False
    words = ["mottle", kind.name]
    for name, value in (parameters | shared).items():
        field = kind.model_fields.get(name)
        flag = flag_for(name, field)
        repeated = (
            field and get_origin(field.annotation) is tuple and ... in get_args(field.annotation)
        )
        for item in value if repeated else [value]:
            text = ",".join(map(str, item)) if isinstance(item, tuple) else str(item)
            words += [flag] if item is True else [flag, text]
    return shlex.join([*words, "-o", "pattern.png"]), False

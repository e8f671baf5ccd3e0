"""Named looks. A system's presets are the tables of the TOML file beside its module."""

import inspect
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from mottle.errors import unknown


@dataclass(frozen=True)
class Preset:
    """Values for parameters and shared options, and a line on what they grow."""

    about: str
    values: dict[str, Any]


@cache
def presets_of(system: type) -> dict[str, Preset]:
    """A system's presets by name."""
    source = getattr(inspect.getmodule(system), "__file__", None)
    if source is None or not (path := Path(source).with_suffix(".toml")).is_file():
        return {}
    tables = tomllib.loads(path.read_text("utf-8"))
    return {name: Preset(table.pop("about"), table) for name, table in tables.items()}


def preset_named(system: Any, name: object) -> Preset:
    """The preset that a user calls `name`, in any letter case."""
    presets = presets_of(system)
    key = "-".join(str(name).lower().replace("_", " ").split())
    if key not in presets:
        raise unknown("preset", str(name), presets, f"`mottle presets {system.name}` lists them.")
    return presets[key]

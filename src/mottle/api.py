"""The way in from Python."""

import os
import warnings
from pathlib import Path
from typing import Any

from mottle.declare import Declared, parameter
from mottle.errors import InputError, MottleWarning, brief
from mottle.inputs.saved import read_recipe
from mottle.kernels.threads import all_cores
from mottle.limits import MAX_THREADS
from mottle.pattern import Pattern, Progress, run
from mottle.plan import plan
from mottle.recipe import Recipe
from mottle.request import Request
from mottle.system import System, system_named


class Effort(Declared):
    """How a run uses the machine. It never changes the result."""

    threads: int | None = parameter(None, "Default: all cores.", ge=1, le=MAX_THREADS)

    @property
    def cores(self) -> int:
        """The number of threads to use."""
        return self.threads or all_cores()


def grow(
    source: System | Recipe | str | os.PathLike[str],
    /,
    *,
    threads: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Pattern:
    """Grow a pattern from a system, a system's name, a recipe, or a file that carries one.

    The options are the command line's, with underscores: `size=(512, 256)`, `steps`, `seed`,
    `preset`, `zoom`, `feature_size`, `start`, `mask`, `text`, `font`, `palette`, and any
    parameter of the system. `progress` is called with the steps done and the total.
    """
    cores = Effort(threads=threads).cores
    pattern = run(plan(*open_source(source, options)), cores, progress)
    if pattern.report.note:
        warnings.warn(pattern.report.note, MottleWarning, stacklevel=2)
    return pattern


def open_source(source: object, flags: dict[str, Any]) -> tuple[type[System], Request]:
    """Which system a source is for, and what it asks together with the flags."""
    if isinstance(source, System):
        return type(source), Request(source.given() | flags, {})
    if isinstance(source, Recipe):
        stored = source.values()
        del stored["system"]
        return type(source.system), Request(flags, stored)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"Give a system, such as GrayScott(), or a file, not {brief(source)}.")
    if isinstance(source, str) and not Path(source).suffix:
        return system_named(source), Request(flags, {})
    stored = read_recipe(Path(source))
    return system_named(stored.pop("system")), Request(flags, stored, Path(source))

"""Exploring from Python."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image

from mottle.api import open_source
from mottle.errors import InputError, MottleWarning
from mottle.explore.sweep import Effort, run_sweep
from mottle.options import Options
from mottle.run import Progress
from mottle.system import Machine, System

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from mottle.explore.match import Match


def atlas(
    system: System | str,
    /,
    vary: Any = (),
    *,
    distinct: bool = False,
    threads: int | None = None,
    **options: Any,
) -> "Figure":
    """A labelled map of a system's parameters, as a Matplotlib figure."""
    from mottle.explore.atlas import atlas

    kind, request = open_source(system, options)
    if not issubclass(kind, System):
        raise InputError("Mazes have no atlas. Use sweep.")
    if request.stored:
        raise InputError("An atlas takes a system or its name, not a recipe. Use sweep.")
    return atlas(kind, vary, request.flags, distinct, Machine(threads=threads))


def match(
    picture: Image.Image | str | Path, /, *, seed: int | None = None, threads: int | None = None
) -> "Match":
    """Find a Gray-Scott recipe that looks like a picture. `grow(match(...).recipe)` grows it."""
    from mottle.explore.match import find_match

    found = find_match(picture, Options(seed=seed).seed, Machine(threads=threads))
    if found.note:
        warnings.warn(found.note, MottleWarning, stacklevel=2)
    return found


def sweep(
    source: object,
    folder: str | Path,
    /,
    vary: Any = (),
    *,
    seeds: int = 1,
    scheduler: str | None = None,
    threads: int | None = None,
    device: Any = "cpu",
    progress: Progress | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Grow every combination into a folder, or finish doing so.

    `vary` maps names to lists of values, or to ranges such as "0.01:0.06:20". The source and
    the other options are those of `grow`.
    """
    effort, machine = (
        Effort(seeds=seeds, scheduler=scheduler),
        Machine(threads=threads, device=device),
    )
    return run_sweep(source, folder, vary, effort, machine, options, progress)

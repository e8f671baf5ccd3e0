"""`mottle atlas`, `mottle match` and `mottle sweep`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from mottle import export
from mottle.api import carry_out
from mottle.cli import flags as cli
from mottle.cli.grow import any_kind_flags
from mottle.cli.terminal import Terminal, tell
from mottle.errors import InputError
from mottle.explore.sweep import Effort, run_sweep
from mottle.export import figure, files
from mottle.export.formats import FORMATS
from mottle.options import Options
from mottle.plan import Job
from mottle.request import Request
from mottle.system import system_named

_VARY = cli.flag(
    "vary", "NAME=LO:HI:COUNT, or NAME=a,b,c. Repeatable.", cli.MAIN, list[str], metavar="RANGE"
)
_RUNNING = [*cli.output_flags(), *cli.machine_flags()]


def atlas_command() -> Callable[..., None]:
    """The command. Every flag of the system works too."""
    distinct = cli.flag(
        "distinct", "Only the 88 elementary rules that differ.", cli.MAIN, bool, negative=()
    )
    system = cli.positional("system", "Such as gray-scott, amari or elementary.", required=True)
    return cli.with_flags(_atlas, [system, _VARY, distinct, *any_kind_flags(), *_RUNNING])


def _atlas(
    system: str,
    /,
    vary: Sequence[str] = (),
    distinct: bool = False,
    output: Sequence[str] = (),
    **flags: Any,
) -> None:
    from mottle.explore.atlas import atlas

    kind, terminal, machine = (
        system_named(system),
        Terminal.taken_from(flags),
        cli.machine_from(flags),
    )
    files.check(output, figure.SUFFIXES, Request(flags, {}).sources(kind.inputs))
    with terminal.progress("atlas") as progress:
        poster = atlas(kind, vary, flags, distinct, machine, progress)
        written = list(map(str, figure.save(poster, output, f"{kind.name}-atlas")))
    terminal.result({"outputs": written}, f"Wrote {', '.join(written)}.")


def match_command() -> Callable[..., None]:
    """The command."""
    picture = cli.positional("picture", "A coat, a coral, a screenshot.", required=True)
    compare = cli.flag(
        "compare", "Write the picture and its match side by side.", cli.OUTPUT, metavar="FILE"
    )
    seed = cli.declared_flags(Options, cli.PICTURE, skip=Options.model_fields.keys() - {"seed"})
    return cli.with_flags(_match, [picture, *seed, compare, *_RUNNING])


def _match(
    picture: str, /, output: Sequence[str] = (), compare: str | None = None, **flags: Any
) -> None:
    from PIL import Image

    from mottle.explore.match import find_match

    terminal, machine, sources = (
        Terminal.taken_from(flags),
        cli.machine_from(flags),
        [Path(picture)],
    )
    compared = files.check(
        [compare] if compare else [], (".png", ".jpg", ".jpeg", ".webp"), sources
    )
    files.check([*output, *compared], FORMATS, sources)
    with terminal.progress("match") as progress, files.or_new(output, "match", ".png") as paths:
        found = find_match(picture, Options(**flags).seed, machine, progress)
        order = export.Order.checked(paths, found.recipe.promise, sources, {}, {})
        if compared or any(Path(path).suffix.lower() != ".toml" for path in paths):
            grown = carry_out(Job(found.recipe), machine, progress)
            order.write(grown)
        else:  # The recipe alone needs no run.
            files.write(
                {Path(path): lambda file: file.write(found.recipe.text.encode()) for path in paths}
            )
        for path in compared:
            width, height = found.picture.size
            both = Image.new("RGB", (2 * width + width // 50, height), "white")
            both.paste(found.picture)
            both.paste(grown.image(), (both.width - width, 0))
            kind = Image.registered_extensions()[path.suffix.lower()]
            files.write({path: partial(both.save, format=kind)})
    if found.note:
        tell(found.note)
    summary = found.summary() | {"outputs": list(map(str, [*paths, *compared]))}
    line = (
        "Wrote {}: {look} at feed {feed}, kill {kill}, {feature_size} pixels apart; fit {fit} of 1."
    )
    terminal.result(summary, line.format(", ".join(summary["outputs"]), **summary))


def sweep_command() -> Callable[..., None]:
    """The command. Every flag of the system works too."""
    source = cli.positional("system", "A system, maze, or a recipe to vary.", required=True)
    folder = cli.flag(
        "output", "The folder to fill.", cli.OUTPUT, str, "--output", "-o", metavar="DIR"
    )
    return cli.with_flags(
        _sweep,
        [
            source,
            _VARY,
            *cli.declared_flags(Effort, cli.MAIN),
            *any_kind_flags(),
            folder,
            *_RUNNING,
        ],
    )


def _sweep(
    system: str, /, vary: Sequence[str] = (), output: str | None = None, **flags: Any
) -> None:
    if output is None:
        raise InputError("A sweep needs a folder. Add -o DIR.")
    terminal, machine = Terminal.taken_from(flags), cli.machine_from(flags)
    effort = Effort(**{name: flags.pop(name) for name in Effort.model_fields if name in flags})
    with terminal.progress("sweep") as progress:
        summary = run_sweep(system, output, vary, effort, machine, flags, progress)
    statuses = ", ".join(f"{count} {status}" for status, count in summary["statuses"].items())
    line = "Grew {grown} of {runs} runs, from seed {seed}: {}. See {folder}/sheet.png."
    terminal.result(summary, line.format(statuses, **summary))

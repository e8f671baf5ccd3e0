"""A command for each system, and `mottle run`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mottle import export
from mottle.api import Effort, open_source
from mottle.cli import flags as cli
from mottle.cli.terminal import Terminal, tell
from mottle.errors import InputError
from mottle.export import files
from mottle.options import Options
from mottle.pattern import run
from mottle.plan import plan
from mottle.request import Request
from mottle.system import System, all_systems


def system_command(kind: type[System]) -> Callable[..., None]:
    """`mottle SYSTEM`."""
    unused = ["feature_size"] if kind.wavelength is System.wavelength else []
    return cli.with_flags(
        partial(_grow_system, kind),
        [
            cli.positional("source", "A preset's name, or a file to begin from."),
            cli.flag(
                "preset", f"A look from `mottle presets {kind.name}`.", cli.MAIN, metavar="NAME"
            ),
            *cli.declared_flags(kind, cli.MAIN),
            *cli.declared_flags(Options, cli.PICTURE, skip=unused),
            *cli.input_flags(kind.inputs),
            *cli.output_flags(),
        ],
    )


def run_command() -> Callable[..., None]:
    """`mottle run`, which takes the flags of whichever system the file is for."""
    kinds = all_systems().values()
    return cli.with_flags(
        _run_file,
        [
            cli.positional("file", "A .toml recipe, or an output that carries one.", required=True),
            cli.flag("preset", "", cli.MAIN, show=False),
            *cli.declared_flags(Options, cli.PICTURE),
            *(one for kind in kinds for one in cli.input_flags(kind.inputs)),
            *(one for kind in kinds for one in cli.declared_flags(kind, cli.MAIN, show=False)),
            *cli.output_flags(),
        ],
    )


def _grow_system(kind: type[System], source: str | None = None, /, **flags: Any) -> None:
    if source and Path(source).suffix:
        return _run_file(source, kind, **flags)
    if source and "preset" in flags:
        raise InputError(f"Two presets are given, {source} and {flags['preset']}. Pick one.")
    return _grow(kind, Request(flags | ({"preset": source} if source else {}), {}))


def _run_file(file: str, expected: type[System] | None = None, /, **flags: Any) -> None:
    kind, request = open_source(Path(file), flags)
    if expected not in (None, kind):
        raise InputError(f"{file} is for {kind.name}. Use `mottle run {file}`.")
    _grow(kind, request)


def _grow(kind: type[System], request: Request) -> None:
    terminal = Terminal.taken_from(request.flags)
    cores = Effort(threads=request.flags.pop("threads", None)).cores
    outputs = export.check(request.flags.pop("output", ()), request.sources(kind.inputs))
    if not outputs:
        files.check([Path(f"{kind.name}-new.png")], ())
    with terminal.progress(kind.name) as progress:
        pattern = run(plan(kind, request), cores, progress)
        summary = pattern.summary()
        pattern.save(*outputs)
        outputs = outputs or [
            files.write_new(kind.name, ".png", partial(export.FORMATS[".png"], pattern))
        ]
    if pattern.report.note:
        tell(pattern.report.note)
    names = list(map(str, outputs))
    line = "Wrote {}: seed {seed}, {steps} steps, {status}.".format(", ".join(names), **summary)
    terminal.result(summary | {"outputs": names}, line)

"""A command for each system, and `mottle run`."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from mottle import export
from mottle.api import Kind, all_kinds, carry_out, open_native, open_source, prepare
from mottle.cli import flags as cli
from mottle.cli.terminal import Terminal, tell
from mottle.declare import detail
from mottle.errors import InputError
from mottle.export import files
from mottle.export.formats import FORMATS
from mottle.mazes.design import OPTIONS, Design
from mottle.options import Options
from mottle.pattern import Pattern
from mottle.presets import presets_of
from mottle.request import Request
from mottle.system import System

_ENTRY = cli.flag("entry", "Which entry of an .ifs file to use.", cli.MAIN, metavar="NAME")


def command(kind: Kind) -> Callable[..., None]:
    """`mottle SYSTEM`, and `mottle maze`."""
    about = f"A look from `mottle presets {kind.name}`."
    preset = [cli.flag("preset", about, cli.MAIN, metavar="NAME")] if presets_of(kind) else []
    if issubclass(kind, System) and "entries" in vars(kind):
        preset += [
            _ENTRY,
            cli.flag("list", "Name the file's entries.", cli.MAIN, bool, negative=()),
        ]
    source = "A preset's name, or a file to begin from." if preset else "A file to begin from."
    return cli.with_flags(
        partial(_grow_kind, kind),
        [
            cli.positional("source", source),
            *preset,
            *kind_flags(kind),
            *_writing_flags(kind is Design),
        ],
    )


def run_command() -> Callable[..., None]:
    """`mottle run`, which takes the flags of whichever system the file is for."""
    return cli.with_flags(
        _run_file,
        [
            cli.positional("file", "A .toml recipe, or an output that carries one.", required=True),
            *any_kind_flags(),
            *_writing_flags(solution=True),
        ],
    )


def kind_flags(kind: Kind, show_rule: bool = True) -> list[cli.Flag]:
    """The parameters, shared options and inputs of a system or of the maze."""
    if issubclass(kind, System):
        unused = {"feature_size"} if kind.wavelength is System.wavelength else set()
    else:
        unused = Options.model_fields.keys() - set(OPTIONS)
    return [
        *cli.declared_flags(kind, cli.MAIN, show=show_rule),
        *cli.declared_flags(Options, cli.PICTURE, skip=unused),
        *cli.input_flags(kind.inputs),
    ]


def any_kind_flags() -> list[cli.Flag]:
    """Every system's flags, with only the shared ones shown in the help."""
    each = (kind_flags(kind, show_rule=False) for kind in all_kinds())
    return [cli.flag("preset", "", cli.MAIN, show=False), _ENTRY, *chain.from_iterable(each)]


def _writing_flags(solution: bool) -> list[cli.Flag]:
    key = cli.flag("solution", "Write a maze's key to this file.", cli.OUTPUT, metavar="FILE")
    return [*cli.output_flags(), *cli.machine_flags(), *[key] * solution, *cli.finish_flags()]


def _grow_kind(kind: Kind, source: str | None = None, /, **flags: Any) -> None:
    if source and (Path(source).suffix or not presets_of(kind)):
        return _run_file(source, kind, **flags)
    if source and "preset" in flags:
        raise InputError(f"Two presets are given, {source} and {flags['preset']}. Pick one.")
    return _grow(kind, Request(flags | ({"preset": source} if source else {}), {}))


def _run_file(file: str, expected: Kind | None = None, /, **flags: Any) -> None:
    path = Path(file)
    if expected and issubclass(expected, System) and path.suffix.lower() in expected.suffixes:
        if flags.pop("list", False):
            names = expected.entries(path)
            return Terminal.taken_from(flags).result({"entries": names}, "\n".join(names))
        return _grow(*open_native(expected, path, flags))
    kind, request = open_source(path, flags)
    if expected not in (None, kind):
        raise InputError(f"{file} is for {kind.name}. Use `mottle run {file}`.")
    return _grow(kind, request)


def _grow(kind: Kind, request: Request) -> None:
    flags = request.flags
    terminal = Terminal.taken_from(flags)
    machine = cli.machine_from(flags)
    outputs = flags.pop("output", [])
    keys = [Path(flags.pop("solution"))] if kind is Design and "solution" in flags else []
    finish = {
        name.removeprefix(cli.FINISH): flags.pop(name)
        for name in [*flags]
        if name.startswith(cli.FINISH)
    }
    files.check([*outputs, *keys], FORMATS, request.sources(kind.inputs))
    with terminal.progress(kind.name) as progress:
        job = prepare(kind, request)
        promise = job.recipe.promise
        with files.or_new(outputs, kind.name, ".pdf" if promise.pages > 1 else ".png") as paths:
            order = export.Order.checked(
                [*paths, *keys], promise, job.sources, job.recipe.finish, finish
            )
            fields = {**kind.model_fields, **Options.model_fields}
            needs = {name: detail(fields[name], "shows_in") for name in flags if name in fields}
            order.warn_of({name: need for name, need in needs.items() if need})
            result = carry_out(job, machine, progress)
            if isinstance(result, Pattern) and not terminal.json:  # Measuring takes time.
                summary: dict[str, Any] = {
                    "seed": job.recipe.seed,
                    "steps": result.recipe.steps,
                    "status": result.status,
                }
            else:
                summary = result.summary()
            summary |= order.write(
                result, {} if isinstance(result, Pattern) else dict.fromkeys(keys, result.key)
            )
    if result.note:
        tell(result.note)
    names = summary["outputs"]
    written = ", ".join(names) if len(names) < 9 else f"{names[0]} to {names[-1]}"
    line = "Wrote {}: seed {seed}, {steps} steps, {status}.".format(written, **summary)
    remark = result.report.remark if isinstance(result, Pattern) else ""
    terminal.result(summary, f"{line} {remark}".strip())

"""Grow every combination of some parameters into a folder, which a later run can complete."""

import warnings
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from mottle import api, export, recipe_text
from mottle.declare import Declared, parameter
from mottle.errors import InputError, MottleError, MottleWarning, RunError
from mottle.explore.spans import Span, varied
from mottle.explore.sweep_folder import Folder, Row
from mottle.extras import require_extra
from mottle.inputs.gather import NONE, TEXT, Reading, gather
from mottle.kernels.processes import distribute, on_cluster
from mottle.limits import MAX_SWEEP_RUNS
from mottle.options import Options, fresh_seed
from mottle.request import Request, Values, only
from mottle.run import Progress
from mottle.system import Machine, System

_DEFAULT_SIZE = 256
_NOT_COLUMNS = ("system", "note", "size", "grid")


class Effort(Declared):
    """How much to run, and where."""

    seeds: int = parameter(
        1, "Runs of each combination, counting up from the seed.", ge=1, le=MAX_SWEEP_RUNS
    )
    scheduler: str | None = parameter(
        None, "A Dask scheduler to run on. Default: the local cores.", metavar="ADDRESS"
    )


@dataclass(frozen=True)
class Study:
    """All that a worker needs for any run."""

    system: str
    request: Request
    spans: dict[str, Span]
    seeds: int
    device: Any

    @property
    def shape(self) -> tuple[int, ...]:
        """How many values each axis has, with the seeds last."""
        return *(len(span.values) for span in self.spans.values()), self.seeds

    def choices(self, number: int) -> Values:
        """What is particular to one run."""
        *places, seed = map(int, np.unravel_index(number, self.shape))
        chosen = {
            name: span.values[at]
            for (name, span), at in zip(self.spans.items(), places, strict=True)
        }
        return chosen | {"seed": self.request.flags["seed"] + seed}

    def job(self, number: int) -> Any:
        """One run, planned."""
        request = replace(self.request, flags=self.request.flags | self.choices(number))
        return api.prepare(api.kind_named(self.system), request)

    @property
    def text(self) -> str:
        """What makes it this sweep and no other."""
        vary = {name: list(span.values) for name, span in self.spans.items()}
        values = dict(sorted((self.request.stored | self.request.flags).items()))
        return recipe_text.dumps(
            {"system": self.system, "seeds": self.seeds, **values, "vary": vary}
        )


def grow_one(study: Study, number: int) -> tuple[int, Row, bytes]:
    """A run's row and PNG. A run that fails is a row too."""
    row = study.choices(number)
    try:
        with warnings.catch_warnings(action="ignore", category=MottleWarning):  # Told once before.
            job = study.job(number)
        result = api.carry_out(job, Machine(threads=1, device=study.device))
    except MottleError as error:
        status = "failed" if isinstance(error, RunError) else "refused"
        return number, row | {"status": status, "error": str(error)}, b""
    figures = {k: v for k, v in result.summary().items() if k not in _NOT_COLUMNS and k not in row}
    return number, row | figures, export.as_png(result)


def run_sweep(
    source: object,
    folder: str | Path,
    vary: Any,
    effort: Effort,
    machine: Machine,
    options: Values,
    progress: Progress | None = None,
) -> dict[str, Any]:
    """Do the runs that the folder lacks. Returns a count of the runs by status."""
    kind, request = api.open_source(source, options)
    spans = varied(kind, vary, default_count=10)
    place = Folder(Path(folder))
    study = _study(kind, request, spans, effort.seeds, machine.device, place.seed())
    if (count := prod(study.shape)) > MAX_SWEEP_RUNS:
        raise InputError(f"That is {count:,} runs, past the limit of {MAX_SWEEP_RUNS:,}.")
    _require_some_valid(study, count)
    study = _without_files(kind, study)
    if not effort.scheduler:
        machine.require_device(kind.name, kind.devices)
    with closing(_runner(effort.scheduler, machine)) as runner:
        spread = next(runner)
        place.open(study.text, count)
        missing = place.missing()
        try:
            with closing(
                spread(partial(grow_one, study), map(int, missing), len(missing))
            ) as results:
                for done, (number, row, picture) in enumerate(results, count - len(missing) + 1):
                    place.add(number, row, picture)
                    if progress:
                        progress(done, count)
        finally:
            statuses = place.write_table()
    place.write_sheet(study.shape, list(spans))
    if statuses.keys() <= {"refused", "failed"}:
        raise (RunError if "failed" in statuses else InputError)(
            f"None of the {count} runs grew. The first: {next(place.rows())['error']}"
        )
    return {
        "runs": count,
        "grown": len(missing),
        "seed": study.request.flags["seed"],
        "statuses": statuses,
        "folder": str(folder),
    }


def _study(
    kind: api.Kind,
    request: Request,
    spans: dict[str, Span],
    seeds: int,
    device: Any,
    earlier_seed: int | None,
) -> Study:
    flags, values = request.given, request.stored | request.given
    if both := sorted(flags.keys() & spans.keys()):
        raise InputError(f"{both[0]} is both fixed and varied. Pick one.")
    if issubclass(kind, System) and "size" not in values:
        flags["size"] = _DEFAULT_SIZE
    if int(Options(steps=values.get("count")).steps or 1) > 1:
        raise InputError("A sweep makes single mazes. Use --seeds for several.")
    seed = Options(seed=values.get("seed", earlier_seed)).seed
    flags["seed"] = fresh_seed() if seed is None else seed
    # A saved state is only the recipe here: each run starts afresh.
    path = request.path if request.path and request.path.suffix.lower() != ".npz" else None
    return Study(kind.name, replace(request, flags=flags, path=path), spans, seeds, device)


def _without_files(kind: api.Kind, study: Study) -> Study:
    """The study with its inputs read, since workers may have other disks."""
    flags = dict(study.request.flags)
    if "text" in flags:
        flags["mask"] = f"{TEXT}{flags.pop('text')}"
    reading = Reading(**only(flags, Reading.model_fields))
    with warnings.catch_warnings(action="ignore", category=MottleWarning):
        for name in flags.keys() & kind.inputs.keys():
            flags[name] = gather(name, flags[name], kind.inputs[name], reading) or NONE
    return replace(study, request=replace(study.request, flags=flags | reading.given()))


def _require_some_valid(study: Study, count: int) -> None:
    """A mistake that would spoil every run should stop the sweep, and not fill it with rows."""
    for last, number in enumerate((count - 1, count // 2, 0), -2):
        try:
            study.job(number)
        except InputError:
            if not last:
                raise
        else:
            return


def _runner(scheduler: str | None, machine: Machine) -> Generator[Callable[..., Any], None, None]:
    """Yields one function of work, items and their count. Closing it lets the cluster go."""
    if scheduler is None:
        workers = machine.cores if machine.device == "cpu" else 1
        yield lambda work, items, count: distribute(work, items, min(workers, count))
        return
    require_extra("cluster", "distributed")
    from distributed import Client

    try:
        client = Client(scheduler, timeout=4, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {scheduler}. Start one with `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=20)
        except TimeoutError:
            raise InputError(
                f"The scheduler has no workers. Start some with `dask worker {scheduler}`."
            ) from None
        yield lambda work, items, _count: on_cluster(work, items, client)

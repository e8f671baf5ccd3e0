"""`mottle theory amari`."""

from collections.abc import Callable
from typing import Any

from mottle.cli import flags as cli
from mottle.cli.terminal import Terminal
from mottle.declare import Declared, parameter
from mottle.errors import unknown
from mottle.explore.theory import AmariTheory
from mottle.export import figure
from mottle.inputs import Grid
from mottle.systems.amari import Amari


class _Level(Declared):
    stimulus: float = parameter(0.0, "s, taken as a constant. Default: 0.", ge=-100, le=100)


def command() -> Callable[..., None]:
    """The command, with the field's parameters as flags."""
    return cli.with_flags(
        _theory,
        [
            cli.positional("system", "Only amari has a theory here.", required=True),
            *cli.declared_flags(Amari, cli.MAIN, skip=("ignite", "edges")),
            *cli.declared_flags(_Level, cli.MAIN),
            *cli.output_flags(),
        ],
    )


def _theory(system: str, /, output: tuple[str, ...] = (), stimulus: Any = 0, **flags: Any) -> None:
    if system.lower() != Amari.name:
        raise unknown("theory", system, [Amari.name])
    terminal = Terminal.taken_from(flags)
    theory = AmariTheory(Amari(**flags).fitted(Grid((1, 1), 0)), _Level(stimulus=stimulus).stimulus)
    written = list(map(str, figure.save(theory.plot(), output, "amari-theory")))
    bumps = [f"{b.width:.2f} ({'stable' if b.stable else 'unstable'})" for b in theory.bumps()]
    lines = [f"Bump widths in 1-D: {', '.join(bumps) or 'none'}."]
    lines += [
        f"Bounded in {n}-D: {'yes' if theory.bounded(n) else 'no'}; "
        f"that takes M > {theory.least_inhibition(n):.4f}."
        for n in (1, 2)
    ]
    lines += [f"Best M for a maze: a little above {theory.best_inhibition():.4f}."]
    terminal.result(
        theory.summary() | {"outputs": written}, "\n".join([*lines, f"Wrote {', '.join(written)}."])
    )

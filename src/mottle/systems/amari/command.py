"""`mottle theory amari`."""

from typing import Any

from mottle.base.parameters import Parameters, only, parameter
from mottle.core.domain import Domain
from mottle.core.family import Call, Command
from mottle.formats import plots
from mottle.systems.amari.model import Amari
from mottle.systems.amari.theory import AmariTheory


class _Stimulus(Parameters):
    stimulus: float = parameter(0.0, "s, taken as a constant. Default: 0.", ge=-100, le=100)


def _run(call: Call) -> tuple[dict[str, Any], str]:
    field = Amari(**only(call.options, Amari.model_fields)).fitted(Domain((1, 1), 0))
    theory = AmariTheory(field, _Stimulus(**only(call.options, _Stimulus.model_fields)).stimulus)
    written = list(map(str, plots.save(theory.plot(), call.outputs, "amari-theory")))
    bumps = [f"{b.width:.2f} ({'stable' if b.stable else 'unstable'})" for b in theory.bumps()]
    lines = [f"Bump widths in 1-D: {', '.join(bumps) or 'none'}."]
    lines += [
        f"Bounded in {n}-D: {'yes' if theory.bounded(n) else 'no'}; "
        f"that takes M > {theory.least_inhibition(n):.4f}."
        for n in (1, 2)
    ]
    lines += [f"Best M for a labyrinth: a little above {theory.best_inhibition():.4f}."]
    lines += [f"Wrote {', '.join(written)}."]
    return theory.summary() | {"outputs": written}, "\n".join(lines)


_OF_THE_GRID = {"ignite", "edges", "dimensions", "spacing"}
THEORY = Command(
    "theory amari",
    "What the theory predicts for an Amari field, with a plot.",
    _run,
    only(Amari.model_fields, Amari.model_fields.keys() - _OF_THE_GRID) | _Stimulus.model_fields,
)

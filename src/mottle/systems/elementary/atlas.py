"""A poster of the elementary rules."""

from itertools import product
from math import ceil, sqrt
from typing import ClassVar

from mottle.base.errors import InputError
from mottle.base.parameters import Parameters, parameter
from mottle.explore.poster import INK, Atlas


class RulesShown(Parameters):
    """Which rules the poster has."""

    distinct: bool = parameter(False, "Only the 88 elementary rules that differ.")


class RulesAtlas(Atlas):
    """Every rule in a range, each under its number."""

    usual_axes: ClassVar = {"rule": (0, 255)}
    option_type: ClassVar = RulesShown

    def draw(self) -> str:
        from matplotlib.patches import Rectangle

        distinct = self.options.distinct
        if self.spans.keys() != {"rule"}:
            if distinct:
                raise InputError("distinct needs the rule as the only axis.")
            return super().draw()
        low, high = self.spans["rule"].ends
        rules = [
            rule for rule in (distinct_rules() if distinct else range(256)) if low <= rule <= high
        ]
        if not rules:
            raise InputError("No rule lies in that range.")
        columns, axes = ceil(sqrt(len(rules) * 0.76)), self.axes
        for place, rule in enumerate(rules):
            x, y = place % columns, place // columns * 0.72
            axes.imshow(self.tile({"rule": rule}, (81, 41)), extent=(x, x + 0.94, y + 0.476, y))
            axes.add_patch(Rectangle((x, y), 0.94, 0.476, fill=False, color="#c9c4b6", lw=0.6))
            style = {"ha": "center", "va": "top", "fontsize": min(22, 150 / columns), "color": INK}
            axes.text(x + 0.47, y + 0.51, str(rule), **style)
        axes.set(xlim=(-0.02, columns), ylim=(ceil(len(rules) / columns) * 0.72, -0.02))
        axes.set_axis_off()
        return f"Elementary automata: {len(rules)} {'distinct ' * distinct}rules"


def distinct_rules() -> list[int]:
    """The lowest rule of each set that differs only by mirroring, or by swapping 0 and 1."""

    def variant(rule: int, mirror: bool, invert: bool) -> int:
        cases = (int(f"{case:03b}"[:: -1 if mirror else 1], 2) ^ 7 * invert for case in range(8))
        return sum((rule >> source & 1 ^ invert) << case for case, source in enumerate(cases))

    changes = list(product((False, True), repeat=2))
    return sorted({min(variant(rule, *change) for change in changes) for rule in range(256)})

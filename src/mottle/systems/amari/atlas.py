"""Amari's atlas: M against h, with the lines that the theory draws."""

from typing import ClassVar

import numpy as np

from mottle.explore.poster import MARK, PAPER, Atlas
from mottle.systems.amari.model import Amari
from mottle.systems.amari.theory import AmariTheory


class AmariAtlas(Atlas):
    """Tiles, as for any system, under the limits of bounded growth."""

    usual_axes: ClassVar = {"inhibition": (0.057, 0.068), "resting": (-0.46, -0.02)}
    labels: ClassVar = {"inhibition": "inhibition M", "resting": "resting potential h"}

    def draw(self) -> str:
        title = super().draw()
        if [*self.spans] == [*self.usual_axes]:
            self._draw_limits()
        return title

    def _draw_limits(self) -> None:
        field, across, up = self.request.merged().system, *self.spans.values()
        assert isinstance(field, Amari)
        limits = [AmariTheory(field.changed(resting=h)).least_inhibition() for h in up.ends]
        low, high = across.ends
        *ends, best = (
            (np.array([*limits, field.balance]) - low) / (high - low) * (len(across.values) - 1)
        )
        bounded, estimate = (
            "theory: bounded to the right of this",
            "estimate of the best M, K m / k",
        )
        self.axes.axline(
            (ends[0], 0), (ends[1], len(up.values) - 1), color=MARK, lw=4, label=bounded
        )
        self.axes.axvline(best, color="#1596a3", lw=4, ls="--", label=estimate)
        self.axes.legend(loc="lower right", fontsize=15, facecolor=PAPER, framealpha=0.95)

"""What Amari's (1977) analysis predicts for a field, before any simulation."""

from dataclasses import dataclass
from itertools import pairwise
from math import log, pi, sqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from mottle.base.arrays import Doubles
from mottle.systems.amari.model import Amari

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Bump:
    """A stretch of activity that can rest in a 1-D field."""

    width: float
    stable: bool


@dataclass(frozen=True)
class AmariTheory:
    """What Amari's analysis predicts for a field: its bumps, and whether it stays bounded.

    Attributes:
        field: The parameters, as an `Amari`.
        stimulus: s, which the theory takes to be the same everywhere.
    """

    field: Amari
    stimulus: float = 0

    @property
    def drive(self) -> float:
        """h + s."""
        return self.field.resting + self.stimulus

    def w(self, r: ArrayLike) -> Doubles:
        """The coupling between cells r apart."""
        return self.field.coupling.at(r)

    def W(self, x: ArrayLike) -> Doubles:
        """The integral of w from 0 to x: the input at the edge of a 1-D bump of width x."""
        from scipy.special import erf

        K, k, M, m = self.field.coupling
        near, far = (erf(np.multiply(sqrt(decay), x)) / sqrt(decay) for decay in (k, m))
        return np.asarray(sqrt(pi) / 2 * (K * near - M * far))

    def bumps(self) -> list[Bump]:
        """The widths a at which W(a) + h + s = 0. One is stable if w(a) < 0."""
        from scipy.optimize import brentq

        def edge(width: float) -> float:
            return float(self.W(width)) + self.drive

        K, k, M, m = self.field.coupling
        turn = log(K / M) / (k - m) if M and k != m else 0  # The r² at which w changes sign.
        stops = [0, *([sqrt(turn)] if turn > 0 else []), sqrt(max(turn, 0)) + 9 / sqrt(min(k, m))]
        widths = [brentq(edge, a, b) for a, b in pairwise(stops) if edge(a) * edge(b) < 0]
        return [Bump(width, bool(self.w(width) < 0)) for width in widths]

    def least_inhibition(self, dimensions: int = 2) -> float:
        """The M above which activity stays bounded and separate regions never merge."""
        K, k, _, m = self.field.coupling
        if dimensions == 1:
            return sqrt(m) * (K / sqrt(k) + 2 * self.drive / sqrt(pi))
        return m * (K / k + 2 * self.drive / pi)

    def bounded(self, dimensions: int = 2) -> bool:
        """Whether W(∞) + h + s < 0 on the line, or (π/2)(K/k − M/m) + h + s < 0 on the plane."""
        return self.field.inhibition > self.least_inhibition(dimensions)

    def best_inhibition(self) -> float:
        """The estimate K m / k of the best M for a labyrinth. The real best lies a little above."""
        return self.field.balance

    def summary(self) -> dict[str, Any]:
        """The figures that `--json` prints."""
        return {
            "bumps": [vars(bump) for bump in self.bumps()],
            "W_infinity": float(self.W(np.inf)),
            **{f"bounded_{n}d": self.bounded(n) for n in (1, 2)},
            **{f"least_inhibition_{n}d": self.least_inhibition(n) for n in (1, 2)},
            "best_inhibition": self.best_inhibition(),
        }

    def plot(self) -> "Figure":
        """The coupling, and the bump widths as crossings of W + h + s."""
        from matplotlib.figure import Figure

        figure = Figure((11, 4.2), dpi=130, layout="constrained")
        left, right = figure.subplots(1, 2)
        r = np.linspace(-1, 1, 801) * 1.2 * self.field.coupling.reach
        w, x = self.w(r), r[r >= 0]
        left.plot(r, w, color="#222")
        left.fill_between(r, w.clip(0), color="#f0705a", alpha=0.6, lw=0, label="excites")
        left.fill_between(r, w.clip(None, 0), color="#1596a3", alpha=0.5, lw=0, label="inhibits")
        left.set(title="Coupling w(r)", xlabel="distance r, in cells")
        right.plot(x, self.W(x) + self.drive, color="#222", label="above 0, a bump grows")
        right.set(title="Input at a bump's edge, W(a) + h + s", xlabel="width a, in cells")
        for bump in self.bumps():
            label = f"{'stable' if bump.stable else 'unstable'} at {bump.width:.2f}"
            right.plot(
                bump.width,
                0,
                "o",
                ms=9,
                mec="#222",
                mfc="#222" if bump.stable else "w",
                label=label,
            )
        for axes in (left, right):
            axes.axhline(0, color="#999", lw=0.8, zorder=0)
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(frameon=False)
        return figure

"""Lenia's rule: its ring-shaped kernel, and that kernel's spectrum.

Only sums, products and square roots in a fixed order are used. The maths library's exp and cos
differ between machines, and a creature's path would differ with them.
"""

from functools import lru_cache
from math import fsum
from typing import Literal, NamedTuple

import numpy as np

from mottle.base.arrays import Doubles
from mottle.base.errors import InputError

Core = Literal["polynomial", "exponential", "step", "staircase"]
Growth = Literal["polynomial", "gaussian", "step"]

_SQUARINGS = 48


class Kernel(NamedTuple):
    """Concentric rings of equal width, with their heights from the middle outward."""

    radius: int
    heights: tuple[float, ...]
    core: Core


class Rule(NamedTuple):
    """All that decides a step."""

    kernel: Kernel
    growth: Growth
    mu: float
    sigma: float
    substeps: float


@lru_cache(maxsize=16)
def weights_of(kernel: Kernel) -> Doubles:
    """K, which sums to 1, on a square of side 2 * radius - 1."""
    radius, heights, core = kernel
    y, x = np.ogrid[1 - radius : radius, 1 - radius : radius]
    ring, across = np.divmod(len(heights) * np.sqrt(x * x + y * y) / radius, 1)
    weights = np.array([*heights, 0])[ring.astype(int).clip(0, len(heights))] * _bump(across, core)
    if (total := fsum(weights.flat)) < 1e-9:
        raise InputError(
            f"At radius {radius}, no cell lies on a ring with any height. "
            "Use a larger --radius, or higher --rings."
        )
    return np.asarray(weights / total)


def _bump(r: Doubles, core: Core) -> Doubles:
    """A ring's cross-section, for r from 0 to 1."""
    arch = 4 * r * (1 - r)
    if core == "polynomial":
        return np.square(np.square(arch))
    if core == "exponential":
        return _exp(4 - 4 / arch.clip(0.05))
    return np.select([r < 0.25, r <= 0.75], [0.5 if core == "staircase" else 0, 1.0])


def _exp(x: Doubles) -> Doubles:
    """(1 + x/n)ⁿ for a huge n. The 1 is kept apart, so that no digit is lost."""
    excess = x / 2**_SQUARINGS
    for _ in range(_SQUARINGS):
        excess = excess * (2 + excess)
    return np.asarray(1 + excess)


def unit_circle(count: int) -> Doubles:
    """Rows of [cos, sin] at `count` equal angles, a power of two, found by halving them."""
    points = np.array([[1.0, 0], [0, 1], [-1, 0], [0, -1]])
    while len(points) < count:
        between = points + np.roll(points, -1, axis=0)
        between /= np.sqrt(np.square(between[:, :1]) + np.square(between[:, 1:]))
        points = np.hstack([points, between]).reshape(-1, 2)
    return points


def spectrum_of(weights: Doubles, side: int) -> Doubles:
    """The Fourier transform of symmetric weights, centred on cell 0 of a square. It is real."""
    cosines, reach = unit_circle(side)[:, 0], len(weights) // 2
    for _axis in range(2):
        total = np.zeros((weights.shape[1], side))
        for offset, row in enumerate(weights, -reach):
            total += row[:, None] * cosines[offset * np.arange(side) % side]
        weights = total
    return weights

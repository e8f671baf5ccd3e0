"""What one core of this machine can do at most."""

from functools import cache

import numba
import numpy as np

from benchmarks.measure import Row, figure, race
from mottle.compute.vectors import LANES, fma, load, store

ROUNDS = 50_000_000


@numba.njit
def multiply_add(values):
    """Eight independent chains, so that latency does not limit it."""
    x = load(values, 64)
    a, b, c, d = load(values, 0), load(values, 8), load(values, 16), load(values, 24)
    e, f, g, h = load(values, 32), load(values, 40), load(values, 48), load(values, 56)
    for _ in range(ROUNDS):
        a, b, c, d = fma(x, x, a), fma(x, x, b), fma(x, x, c), fma(x, x, d)
        e, f, g, h = fma(x, x, e), fma(x, x, f), fma(x, x, g), fma(x, x, h)
    store(values, 0, a + b + c + d + e + f + g + h)


@cache
def operations():
    """Millions of 128-bit vector operations a second."""
    best = race({0: lambda: multiply_add(np.ones(72, np.float32))}, 3)[0]
    return ROUNDS * 8 * LANES / 4 / best / 1e6


def share(millions, operations_each):
    """A rate as a share of what the vector units allow."""
    return f"{millions * operations_each / operations():.0%} of its limit"


def rows():
    yield Row("Vector arithmetic, one core", f"{figure(operations())} M operations/s of 128 bits")
    source, target = np.ones((2, 2**27), np.float32)
    bandwidth = 2 * source.nbytes / race({0: lambda: np.copyto(target, source)})[0]
    allows = f"which holds one Gray-Scott step a pass to {figure(bandwidth / 16 / 1e6)} M/s"
    yield Row("Memory, one core", f"{figure(bandwidth / 1e9)} GB/s, {allows}")

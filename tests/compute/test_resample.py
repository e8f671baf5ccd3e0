import numpy as np
import pytest

from mottle.compute.resample import resample


def wave(rows, columns):
    y, x = np.meshgrid(*((np.arange(n) + 0.5) / n for n in (rows, columns)), indexing="ij")
    return (np.sin(2 * np.pi * x + 1) * np.cos(4 * np.pi * y + 2)).astype(np.float32)


@pytest.mark.parametrize("shape", [(40, 30), (91, 77), (700, 450), (25, 19)])
def test_a_periodic_field_is_reproduced_across_the_seam(shape):
    assert np.abs(resample(wave(40, 30), shape, wrap=True) - wave(*shape)).max() < 1 / 255


def test_without_wrap_opposite_edges_stay_apart():
    step = np.repeat(np.float32([[0, 1]]), 10, axis=1)
    large = resample(step, (3, 100), wrap=False)
    assert large[:, [0, -1]] == pytest.approx(np.array([[0, 1]] * 3), abs=1e-6)

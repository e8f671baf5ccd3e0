"""The dominant wavelength of a field."""

import numpy as np
from numpy.typing import NDArray


def wavelength(field: NDArray[np.float32]) -> float:
    """The wavelength in cells at the centre of the power spectrum's strongest ring."""
    power = np.abs(np.fft.fft2(field - field.mean())) ** 2
    frequency = np.hypot(np.fft.fftfreq(field.shape[0])[:, None], np.fft.fftfreq(field.shape[1]))
    side = min(field.shape)
    rings = np.bincount(np.rint(frequency * side).astype(np.intp).ravel(), power.ravel())
    rings = np.convolve(rings, [1, 2, 3, 2, 1])[3:-2]
    if rings.argmax() < 4:  # Broad light and shade, as under a guide. Look for what lies on it.
        rings *= np.arange(1, len(rings) + 1)
    peak = (1 + rings.argmax()) / side
    near = (frequency > 0.7 * peak) & (frequency < 1.3 * peak)
    return float(power[near].sum() / (power * frequency)[near].sum())

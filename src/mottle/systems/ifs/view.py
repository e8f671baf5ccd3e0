"""An attractor's hits as tones and tints."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Doubles, Floats
from mottle.compute.blocks import blocks
from mottle.core.stepper import State
from mottle.core.view import View


def attractor_view(state: State, tinted_maps: int) -> View:
    """With more than one tinted map, a point's colour says which map led to it."""
    sample = hits_in(state)[:: 1 + len(hits_in(state)) // 2048]
    ranges = np.array([[0, np.quantile(sample[sample > 0], 0.98) if sample.any() else 1]])
    tints = partial(_tints, state, tinted_maps) if tinted_maps > 1 else None
    return View(partial(_tones, state), ranges, partial(_per_cell, state), tints, level=0.12)


def hits_in(state: State) -> NDArray[Any]:
    """The chaos game's counts, or the deterministic method's marks, in the part that is shown."""
    if "counts" in state:
        return state["counts"][..., 0]
    top, left, height, width = state["shown"]
    return state["marks"][top : top + height, left : left + width]


def _per_cell(state: State) -> NDArray[Any]:
    hits, fine = hits_in(state), int(state["fine"])
    if "counts" in state:
        return blocks(np.add, hits.astype(np.uint64), fine)
    return blocks(np.maximum, hits, fine).clip(0, 1)


def _tones(state: State, ranges: Doubles) -> Floats:
    hits, fine = hits_in(state), int(state["fine"])
    tone = np.array([0, 1], np.float32)
    if "counts" in state:
        top = max(1, min(int(ranges[0, 1]), 1 << 20))
        tone = ((np.log1p(np.arange(top + 1)) / np.log1p(top)) ** 1.2).astype(np.float32)
        tone[1:] = 0.15 + 0.85 * tone[1:]
    field = blocks(np.add, tone[np.minimum(hits, len(tone) - 1)], fine) / fine**2
    # Lift partly covered pixels, or a hairline would be faint.
    lifted = np.minimum(field * 2, 1) if "marks" in state else field * (2 - field)
    return np.asarray(lifted, np.float32)


def _tints(state: State, maps: int) -> Floats:
    hits, fine = hits_in(state), int(state["fine"])
    if "counts" in state:
        total = state["counts"][..., 1] / np.float32(255)
    else:
        total, hits = np.minimum((hits.clip(1) - 1) / (maps - 1), 1), hits > 0
    total, hits = (blocks(np.add, values.astype(np.float32), fine) for values in (total, hits))
    return np.asarray(0.4 + 0.6 * total / hits.clip(1), np.float32)

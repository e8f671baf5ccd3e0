"""A Lenia result, whose still pictures show a creature in one piece."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mottle.base.arrays import Floats
from mottle.core.pattern import Pattern


class LeniaPattern(Pattern):
    """Its `field` is slid round the wrapped grid if an edge would cut a creature in two."""

    @cached_property
    def field(self) -> Floats:
        cells = self.view.field()
        if "creature" not in self.state or "inside" in self.state:
            return cells
        return np.roll(cells, [_slide(cells.max(axis=axis) > 0) for axis in (1, 0)], (0, 1))


def _slide(is_alive: NDArray[np.bool_]) -> int:
    """How far to move rows or columns so that the edge runs through the widest empty band."""
    if not (is_alive[0] or is_alive[-1]) or is_alive.all():
        return 0
    alive = np.flatnonzero(is_alive)
    gaps = np.diff(alive, append=alive[0] + len(is_alive))
    return -int(alive[gaps.argmax()] + (gaps.max() + 1) // 2)

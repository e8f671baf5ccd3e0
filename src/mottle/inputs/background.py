"""The background of a picture: its colour at every pixel, with its lighting and soft shadows."""

from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

Colours = NDArray[np.float32]
"""(channels, rows, columns), from 0 to 255."""
Levels = NDArray[np.float32]
Region = NDArray[np.bool_]

BORDER = 0.03
"""The widest strip along a picture's edge, as a share of its size, that is not part of it."""

_STUDY_SIDE = 320
_SAME_COLOUR = 14
_WHITE = 240
_DEEPEST_SHADOW = 0.7


def difference(colours: Colours, others: Colours) -> Levels:
    """How far apart two colours are, in the channel where they differ most."""
    apart: Levels = np.abs(colours - others).max(axis=0)
    return apart


def side_of(array: NDArray[np.generic]) -> float:
    """The side of a square with as many pixels as the picture."""
    return sqrt(array.shape[-2] * array.shape[-1])


def margins(levels: Levels) -> list[Levels]:
    """Four lines of pixels that run round the picture, just inside any border."""
    inset = min(ceil(BORDER * side_of(levels)), (min(levels.shape[-2:]) - 1) // 2)
    inner = levels[..., inset : -inset or None, inset : -inset or None]
    return _edges(inner)


def background_of(colours: Colours) -> tuple[Colours, bool]:
    """The background, and whether it is one exact colour, as in art made on a computer."""
    step = max(1, round(side_of(colours) / 128))
    paper, flat = _paper(colours[:, ::step, ::step], _commonest_at_the_edge(colours))
    return with_shadows(colours, paper), flat


def has_edges(colours: Colours) -> bool:
    """Whether the colour changes sharply anywhere, for all that it changes in the whole picture."""
    small = _studied(colours)
    fine, coarse = (ndimage.gaussian_filter(small, (0, blur, blur)) for blur in (0.6, 1.2))
    return bool(difference(fine, coarse).max() > 0.006 * np.ptp(small, axis=(1, 2)).max() + 0.01)


def _studied(colours: Colours) -> Colours:
    scale = min(1, _STUDY_SIDE / side_of(colours))
    return _resized(colours, tuple(max(1, round(side * scale)) for side in colours.shape[1:]))


def with_shadows(colours: Colours, paper: Colours) -> Colours:
    """The paper, shaded wherever the picture drifts away from it without crossing an edge."""
    small = _studied(colours)
    lit = _resized(paper, small.shape[1:])
    offset = difference(small, lit)
    light = (small.sum(axis=0) + 1) / (lit.sum(axis=0) + 1)
    same_hue = difference(small, lit * light) < 2 * _SAME_COLOUR
    smooth = _smooth(small) & (light > 1 - _DEEPEST_SHADOW) & same_hue
    labels, count = ndimage.label(smooth)
    areas = np.bincount(labels.ravel())
    shade = np.zeros_like(small)
    for _ in range(2):  # The second pass finds shadow that the figure cuts off from the rest.
        bare = labels[difference(small, lit + shade) < _SAME_COLOUR / 2]
        seen = smooth & (np.bincount(bare, minlength=count + 1) > 0.1 * areas)[labels]
        if not (offset[seen] > _SAME_COLOUR / 2).any():
            return paper if paper[0].size == 1 else _resized(paper, colours.shape[1:])
        shade = np.zeros_like(small)
        for reach in (30, 1.5):  # What lies behind the figure is taken from further away.
            weight = ndimage.gaussian_filter(seen.astype(np.float32), reach)
            total = ndimage.gaussian_filter((small - lit) * seen, (0, reach, reach))
            shade = (total + 0.002 * shade) / (weight + 0.002)
    return _resized(lit + shade, colours.shape[1:])


def _edges(levels: Levels) -> list[Levels]:
    return [levels[..., 0, :], levels[..., -1, :], levels[..., 0], levels[..., -1]]


def _commonest_at_the_edge(colours: Colours) -> Colours:
    top, bottom, _, _ = margins(colours)
    if min(top[:, [0, -1]].min(), bottom[:, [0, -1]].min()) >= _WHITE:
        return top[:, :1, None]
    inner, outer = (
        ring[:, :: ceil(ring.shape[1] / 500)]
        for ring in (np.hstack(margins(colours)), np.hstack(_edges(colours)))
    )
    inner_share, outer_share = (
        (difference(inner[:, :, None], ring[:, None]) < _SAME_COLOUR).mean(axis=1)
        for ring in (inner, outer)
    )
    # A colour seen only at the very edge is a border. White is paper even when it is outnumbered.
    votes = inner_share + outer_share * (inner_share > 0.1)
    votes *= np.where(inner.min(axis=0) >= _WHITE, 3, 1)
    return inner[:, votes.argmax(), None, None]


def _paper(colours: Colours, start: Colours) -> tuple[Colours, bool]:
    """A smooth surface through the pixels that are like `start`, and those like them in turn."""
    alike = difference(colours, start) < _SAME_COLOUR
    if not alike.any():
        return start, True
    usual = np.median(colours[:, alike], axis=1)[:, None, None]
    if (difference(colours, usual)[alike] < 1).mean() > 0.6:
        return usual, True
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in alike.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    stiffness = np.diag([1e-9, 1e-4, 1e-4, 1e-3, 1e-3, 1e-3])
    for _ in range(12):
        known = terms[alike]
        weights = np.linalg.solve(
            known.T @ known + len(known) * stiffness, known.T @ colours[:, alike].T
        )
        paper = np.moveaxis(terms @ weights, -1, 0).clip(0, 255).astype(np.float32)
        alike |= difference(colours, paper) < _SAME_COLOUR
    return paper, False


def _smooth(colours: Colours) -> Region:
    """Away from edges. A deep shadow can be as steep as a pale edge, but it bends far less."""
    fine, coarse = (ndimage.gaussian_filter(colours, (0, blur, blur)) for blur in (0.6, 1.2))
    bend = difference(fine, coarse)
    grain, sharpest = np.quantile(bend, [0.3, 0.995])
    edges = bend > max(min(2.2, 0.3 * sharpest), 4 * grain, 0.4)
    smooth: Region = ~ndimage.maximum_filter(edges, 3)
    return smooth


def _resized(colours: Colours, shape: tuple[int, ...]) -> Colours:
    planes = (Image.fromarray(plane) for plane in colours)
    size = shape[1], shape[0]
    return np.stack([np.asarray(plane.resize(size, Image.Resampling.BILINEAR)) for plane in planes])

"""The background of a picture: its colour at every pixel, with its lighting and soft shadows."""

from math import ceil, sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage
from skimage.morphology import convex_hull_image

from mottle.base.arrays import Floats

Colours = Floats
"""(channels, rows, columns), from 0 to 255."""
Levels = Floats
"""(rows, columns): one number for each pixel."""
Region = NDArray[np.bool_]

BORDER = 0.03
"""The widest border, such as a scanner leaves, as a share of the picture's size."""
WHITE = 240

_SHRUNK_SIDE = 320
_SAME_COLOUR = 14
_DEEPEST_SHADOW = 0.7
# Shares of the picture's area.
_SMALLEST_SHEET, _LEAST_DESK = 0.15, 0.02
# How much the tone may jump at a sheet's edge. The largest is tried first, to ignore creases.
_SHEET_STEPS = (64, 32, 16, 8)


def difference(colours: Colours, others: Colours) -> Levels:
    """How far apart two colours are, in the channel where they differ most."""
    apart: Levels = np.abs(colours - others).max(axis=0)
    return apart


def side_of(array: NDArray[np.generic]) -> float:
    """The side of a square with as many pixels as the picture."""
    return sqrt(array.shape[-2] * array.shape[-1])


def edges(levels: NDArray[Any], inset: int = 0) -> list[NDArray[Any]]:
    """The top, bottom, left and right lines of pixels, `inset` pixels in from the edge."""
    inset = min(inset, (min(levels.shape[-2:]) - 1) // 2)
    inner = levels[..., inset : -inset or None, inset : -inset or None]
    return [inner[..., 0, :], inner[..., -1, :], inner[..., 0], inner[..., -1]]


def margins(levels: Levels) -> list[Levels]:
    """Four lines of pixels that run round the picture, just inside any border."""
    inset = ceil(BORDER * side_of(levels))
    chosen = []
    for edge, *lines in zip(*(edges(levels, n * inset) for n in range(4)), strict=True):
        # Skip a line that lies on a drawn frame: take the first whose tone is like the edge's.
        unlike = np.array([abs(line.mean() - edge.mean()) for line in lines])
        chosen.append(lines[np.argmax(unlike <= 3 * unlike.min() + 0.05 * edge.mean())])
    return chosen


def is_flat(pixels: Levels) -> bool:
    """Whether most of these (channels, count) pixels are of one exact colour."""
    return bool((difference(pixels, np.median(pixels, axis=1, keepdims=True)) < 1).mean() > 0.6)


def background_of(colours: Colours) -> tuple[Colours, bool]:
    """The background, and whether it is one exact colour, as in art made on a computer."""
    step = max(1, round(side_of(colours) / 128))
    paper, flat = _fit_paper(colours[:, ::step, ::step], _commonest_at_the_edge(colours))
    return with_shadows(colours, paper), flat


def has_edges(colours: Colours) -> bool:
    """Whether the colour changes sharply anywhere, relative to the picture's range of colours."""
    small = _shrunk(colours)
    return bool(_curvature(small).max() > 0.006 * np.ptp(small, axis=(1, 2)).max() + 0.01)


def sheet_in(colours: Colours) -> Region | None:
    """The inside of a sheet of paper that lies on something darker, or None if there is none."""
    small = _shrunk(colours)
    if min(small.shape[1:]) < _SHRUNK_SIDE / 5:
        return None
    whiteness = ndimage.median_filter(small.min(axis=0), 3)
    without_lines = ndimage.grey_closing(whiteness, 5)
    steps = ndimage.morphological_gradient(without_lines, 3)
    for step in _SHEET_STEPS:
        if (paper := _paper_within(steps < step, whiteness)) is not None:
            # Where the light is poor the edge is fainter, and some desk may have been let in.
            tighter = _paper_within(paper & (steps < step / 2), whiteness)
            if tighter is not None and tighter.sum() > 0.6 * paper.sum():
                paper = tighter
            inner = ndimage.minimum_filter(convex_hull_image(paper), 7).astype(np.float32)
            sheet: Region = _resized(inner[None], colours.shape[1:])[0] > 0.5
            return sheet
    return None


def _paper_within(even: Region, whiteness: Levels) -> Region | None:
    """The stretch of `even` tone that is a sheet, with all that is drawn on it."""
    labels, _ = ndimage.label(even)
    for number in np.flatnonzero(np.bincount(labels[even]) > even.size * _SMALLEST_SHEET / 2):
        paper: Region = ndimage.binary_fill_holes(labels == number)
        if _is_sheet(paper) and _lies_on_darker(paper, whiteness):
            return paper
    return None


def _is_sheet(paper: Region) -> bool:
    """Whether it is roughly a rectangle, at any tilt, as far as it is in view."""
    if not _SMALLEST_SHEET < paper.mean() < 1 - _LEAST_DESK:
        return False
    hull = convex_hull_image(paper)
    down, across = np.gradient(ndimage.gaussian_filter(hull.astype(np.float32), 2))
    normals = across + 1j * down
    # Directions at right angles to each other agree once their angles are multiplied by four.
    agreement = abs((abs(normals) * np.exp(4j * np.angle(normals))).sum())
    return bool(paper.sum() > 0.9 * hull.sum() and agreement > 0.6 * abs(normals).sum())


def _lies_on_darker(paper: Region, whiteness: Levels) -> bool:
    """Whether the picture is darker both beside the paper and far off. A drawn frame is not."""
    distance, nearest = ndimage.distance_transform_edt(~paper, return_indices=True)
    drop = whiteness[*nearest] - whiteness
    beside = drop[(distance > 2) & (distance < 8)]
    far_off = np.hstack(edges(drop))[np.hstack(edges(distance)) > 2]
    if not (beside.size and far_off.size):
        return False
    return bool(_SAME_COLOUR < np.median(beside) < 2 * np.median(far_off))


def _shrunk(colours: Colours) -> Colours:
    scale = min(1, _SHRUNK_SIDE / side_of(colours))
    return _resized(colours, tuple(max(1, round(side * scale)) for side in colours.shape[1:]))


def with_shadows(colours: Colours, paper: Colours) -> Colours:
    """The paper's colours with soft shadows added: changes of tone that no edge encloses."""
    small = _shrunk(colours)
    lit = _resized(paper, small.shape[1:])
    offset = difference(small, lit)
    light = (small.sum(axis=0) + 1) / (lit.sum(axis=0) + 1)
    same_hue = difference(small, lit * light) < 2 * _SAME_COLOUR
    smooth = _away_from_edges(small) & (light > 1 - _DEEPEST_SHADOW) & same_hue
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


def _commonest_at_the_edge(colours: Colours) -> Colours:
    top, bottom, _, _ = margins(colours)
    if min(top[:, [0, -1]].min(), bottom[:, [0, -1]].min()) >= WHITE:
        return top[:, :1, None]
    inner, outer = (
        ring[:, :: ceil(ring.shape[1] / 500)]
        for ring in (np.hstack(margins(colours)), np.hstack(edges(colours)))
    )
    inner_share, outer_share = (
        (difference(inner[:, :, None], ring[:, None]) < _SAME_COLOUR).mean(axis=1)
        for ring in (inner, outer)
    )
    # A colour seen only at the very edge is a border. White counts triple, as it is likely paper.
    votes = inner_share + outer_share * (inner_share > 0.1)
    votes *= np.where(inner.min(axis=0) >= WHITE, 3, 1)
    return inner[:, votes.argmax(), None, None]


def _fit_paper(colours: Colours, start: Colours) -> tuple[Colours, bool]:
    """The paper's colours, and whether they are flat: a quadratic fit that spreads from `start`."""
    alike = difference(colours, start) < _SAME_COLOUR
    if not alike.any():
        return start, True
    if is_flat(colours[:, alike]):
        return np.median(colours[:, alike], axis=1)[:, None, None], True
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


def _curvature(colours: Colours) -> Levels:
    """How sharply the colour changes its slope."""
    fine, coarse = (ndimage.gaussian_filter(colours, (0, blur, blur)) for blur in (0.6, 1.2))
    return difference(fine, coarse)


def _away_from_edges(colours: Colours) -> Region:
    """Edges are told by curvature, since a deep shadow can have as steep a slope as a pale edge."""
    bend = _curvature(colours)
    grain, sharpest = np.quantile(bend, [0.3, 0.995])
    sharp = bend > max(min(2.2, 0.3 * sharpest), 4 * grain, 0.4)
    smooth: Region = ~ndimage.maximum_filter(sharp, 3)
    return smooth


def _resized(colours: Colours, shape: tuple[int, ...]) -> Colours:
    planes = (Image.fromarray(plane) for plane in colours)
    size = shape[1], shape[0]
    return np.stack([np.asarray(plane.resize(size, Image.Resampling.BILINEAR)) for plane in planes])

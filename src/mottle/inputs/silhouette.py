"""Tidy a silhouette as the eye does: overlook borders and dust, and fill what a line encloses."""

from math import sqrt

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.morphology import convex_hull_image
from skimage.segmentation import watershed

from mottle.inputs.background import BORDER, Region, side_of

Labels = NDArray[np.int32]

# A line's width over the size of what it encloses. The O of a light typeface has about 0.07.
_HAIRLINE, _PEN_LINE, _MARKER_LINE = 0.035, 0.06, 0.11
# Half the widest gap in an outline, as a share of the drawing's size, smallest first.
_GAPS = (0, 0.012, 0.03)


def pieces(region: Region) -> tuple[Labels, NDArray[np.intp]]:
    """Each connected piece numbered from 1, and the areas by number."""
    labels, count = ndimage.label(region, np.ones((3, 3)))
    return labels, np.bincount(labels[region], minlength=count + 1)


def grown(region: Region, reach: int) -> Region:
    """The region and everything within `reach` pixels of it."""
    wider = region.copy()
    for _ in range(reach):  # Faster than SciPy's filter at the usual reach.
        for lines in (wider, wider.T):
            lines[1:] |= lines[:-1]
            lines[:-1] |= lines[1:]
    return wider


def box_round(region: Region) -> tuple[slice, slice]:
    """The rows and columns that a region, which is not empty, takes up."""
    box: tuple[slice, slice] = ndimage.find_objects(region.view(np.uint8))[0]
    return box


def without_border(region: Region) -> Region:
    """Without the thin strips that a scanner or a screenshot leaves along the picture's edges."""
    widest = int(BORDER * side_of(region))
    if not 0 < 4 * widest < min(region.shape):
        return region
    labels, areas = pieces(region)
    reaches_in = np.zeros(len(areas), bool)
    reaches_in[labels[widest:-widest, widest:-widest]] = True
    kept = region.copy()
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        if not reaches_in[number] and max(np.divide(labels[box].shape, region.shape)) > 0.3:
            kept[box] &= labels[box] != number
    for turns in range(4):
        strip = np.rot90(kept, turns)[: widest + 1]
        run = np.logical_and.accumulate(strip)
        thin = run[0] & ~run[-1]
        if np.rot90(region, turns)[0].mean() > 0.95 and thin.mean() > 0.5:
            strip[run & thin] = False
    return kept if kept.sum() > 0.1 * region.sum() else region


def without_dust(region: Region, flat: bool) -> Region:
    """Without lone specks. Art on a `flat` background loses them only if they are many and tiny."""
    labels, areas = pieces(region)
    speck = (0.018 if flat else 0.028) * side_of(region)
    largest = min(speck**2, 0.05 * areas.max())
    dust = (areas > 0) & (areas < largest)
    # Art with pieces of every size has small ones too.
    middling = (areas >= largest) & (areas < 10 * largest)
    if dust.sum() <= (middling.sum() if flat else 0):
        return region
    boxes = [(slice(0, 0),) * 2, *ndimage.find_objects(labels)]
    corners = np.array([[(span.start, span.stop) for span in box] for box in boxes])
    centres, lengths = corners.mean(axis=2), np.ptp(corners, axis=2).max(axis=1)
    # Small print and dotted lines come in crowds.
    distances, nearest = KDTree(centres[dust]).query(centres[dust], k=3)
    sizes = np.append(lengths[dust], 0)[nearest]
    dust[dust] = (distances > 3 * np.median(sizes, axis=1, keepdims=True)).any(axis=1)
    # A dot or an accent is close to a stroke that is not much bolder than itself.
    rims = np.bincount(labels[region & grown(~region, 1)], minlength=len(areas))
    strokes = np.where(dust | (areas == 0), np.inf, 2 * areas / rims.clip(1))
    for number in np.flatnonzero(dust):
        width = sqrt(areas[number])
        reach = round(max(2.5 * width, 1.5 * speck if flat else 0))
        near = tuple(slice(max(0, start - reach), stop + reach) for start, stop in corners[number])
        dust[number] = strokes[labels[near]].min() > 2 * width + 1
    if flat and dust.sum() < 5:
        dust &= (areas <= 4) & (strokes[areas.argmax()] > speck)  # Stray pixels by a bold shape.
    if areas[dust].sum() > (0.1 if flat else 0.5) * areas.sum():
        return region  # The specks are the picture.
    kept: Region = region & ~dust[labels]
    return kept


def without_flecks(region: Region) -> Region:
    """Without the holes that belong to a coloured figure: glints, and eyes with pupils."""
    bodies, body_areas = pieces(_filled(region))
    gaps = (bodies > 0) & ~region
    holes, areas = pieces(_filled(gaps))
    has_pupil = np.bincount(holes[region], minlength=len(areas)) > 0
    largest_share = np.where(has_pupil, 0.04, 0.001)
    kept = region.copy()
    kept[gaps] = areas[holes[gaps]] < largest_share[holes[gaps]] * body_areas[bodies[gaps]]
    return kept


def outlines_filled(region: Region, always: bool) -> Region:
    """With the inside of each outline drawing; or, `always`, of everything that encloses any."""
    if not region.any():
        return region
    size = min(region[box_round(region)].shape)
    lines = region if always else region & ~_frames(region)
    filled = region
    for reach in sorted({round(gap * size) for gap in _GAPS}):
        more = filled | _enclosed(lines, reach, always)
        # Closing wider gaps must find the body of a drawing, not the slit between its legs.
        if not reach or more.sum() > 1.15 * filled.sum():
            filled = more
    return filled


def _filled(region: Region) -> Region:
    labels, _ = ndimage.label(np.pad(~region, 1, constant_values=True))
    filled: Region = labels[1:-1, 1:-1] != labels[0, 0]
    return filled


def _frames(region: Region) -> Region:
    """A rectangle drawn round the whole of a picture."""
    box = box_round(region)
    labels, areas = pieces(region)
    outermost = labels == labels[box][0].max()
    if len(areas) > 2 and _filled(outermost)[box].mean() > 0.97:
        inner = areas.sum() - outermost.sum()
        if inner > 0.3 * outermost.sum() and region[box].size > 0.7 * region.size:
            return np.asarray(outermost)
    return np.zeros_like(region)


def _enclosed(lines: Region, reach: int, always: bool) -> Region:
    """What the outlines enclose, once gaps of up to twice `reach` are closed."""
    lines = np.pad(lines, reach + 1)
    thick = grown(lines, reach)
    labels, _ = pieces(_filled(thick))
    boxes = ndimage.find_objects(labels)
    heights = np.sort([0, *(rows.stop - rows.start for rows, _ in boxes)])
    inside = np.zeros_like(lines)
    for number, box in enumerate(boxes, 1):
        body = labels[box] == number
        rooms = body & ~thick[box]
        alone = heights[-2] < 0.5 * len(body)
        if rooms.any() and (always or _is_outline(lines[box] & body, rooms, body, reach, alone)):
            inside[box] |= rooms
    if reach and inside.any():
        # The inside and the outside spread back up to the lines, and meet in the gaps.
        sides = np.where(inside, 2, ~thick).astype(np.int32)
        band = grown(thick, 1) & ~lines
        inside |= watershed(np.zeros(lines.shape, np.uint8), sides, mask=band) == 2
        whole, areas = pieces(_filled(inside | lines))
        inside = (np.bincount(whole[inside], minlength=len(areas)) > 0)[whole]
    return inside[reach + 1 : -reach - 1, reach + 1 : -reach - 1]


def _is_outline(ink: Region, rooms: Region, body: Region, reach: int, alone: bool) -> bool:
    """Whether ink is a line round a shape, and not a letter, a ring or a shape with holes."""
    largest_room = pieces(rooms)[1].max()
    if ink.sum() > 0.4 * body.sum() or largest_room < (0.2 if reach else 0.06) * body.sum():
        return False  # A pattern, a lattice, or the spaces between letters.
    labels, _ = pieces(ink)
    rim = ~ndimage.minimum_filter(body, 2 * reach + 3, mode="constant")
    outer = np.isin(labels, np.unique(labels[ink & rim]))
    if (ink & ~outer).sum() > max(outer.sum(), 0.15 * body.sum()):
        return False  # A ring round an emblem.
    space = largest_room if reach else rooms.sum()
    padded = np.pad(outer, 1)
    steps = sum(np.diff(padded, axis=axis).sum() for axis in (0, 1))
    perimeter = steps * np.pi / 4
    boldness = 2 * outer.sum() / perimeter / sqrt(space + outer.sum() / 2)
    if not alone or boldness > _MARKER_LINE:
        return bool(boldness < _HAIRLINE)
    # A bolder line is an outline only if its shape is no ring or frame.
    return bool(boldness < _PEN_LINE or body.sum() < 0.8 * convex_hull_image(body).sum())

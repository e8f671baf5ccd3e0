"""Tidy a silhouette as the eye does: overlook borders and dust, and fill what a line encloses."""

from math import sqrt

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.morphology import convex_hull_image
from skimage.segmentation import watershed

from mottle.formats.reading.background import BORDER, Region, edges, side_of

Labels = NDArray[np.int32]
Areas = NDArray[np.intp]

# A line's width divided by the size of what it encloses. The O of a light typeface has about 0.07.
_HAIRLINE, _PEN_LINE, _MARKER_LINE = 0.035, 0.06, 0.11
_BORDER_LINE = 0.025
# Half the widest gap in an outline, as a share of the drawing's size, smallest first.
_GAPS = (0, 0.012, 0.03)
# The widest speck as a share of the picture's size, in clean art and on a scan.
_ART_SPECK, _SCAN_SPECK = 0.018, 0.028
# Areas in pixels: the largest stray click, the smallest drawn dot, and the largest fine dust.
_STRAY_PIXELS, _LEAST_DOT, _FINE_DUST = 4, 30, 64
_FEWEST_SPECKS = 5
_PIXEL_ART_SIDE = 160


def pieces(region: Region) -> tuple[Labels, Areas]:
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
    labels, _ = pieces(region)
    strips = np.setdiff1d(np.hstack(edges(labels)), labels[widest:-widest, widest:-widest])
    boxes = ndimage.find_objects(labels)
    long = [
        n for n in strips if n and max(np.divide(labels[boxes[n - 1]].shape, region.shape)) > 0.3
    ]
    kept = region & ~np.isin(labels, long)
    for turns in range(4):
        strip = np.rot90(kept, turns)[: widest + 1]
        from_edge = np.logical_and.accumulate(strip)
        thin = from_edge[0] & ~from_edge[-1]
        if np.rot90(region, turns)[0].mean() > 0.95 and thin.mean() > 0.5:
            strip[from_edge & thin] = False
    return kept if kept.sum() > 0.1 * region.sum() else region


def without_dust(region: Region, flat: bool) -> Region:
    """Without lone specks. Art on a `flat` background loses them only if they look like dirt."""
    if flat and side_of(region) < _PIXEL_ART_SIDE:
        return region
    labels, areas = pieces(region)
    speck = (_ART_SPECK if flat else _SCAN_SPECK) * side_of(region)
    largest = min(speck**2, 0.05 * areas.max())
    small = (areas > 0) & (areas < largest)
    # If there are as many middling pieces as small ones, the small ones are part of the design.
    middling = (areas >= largest) & (areas < 10 * largest)
    if small.sum() <= (middling.sum() if flat else 0):
        return region
    strokes = _stroke_widths(labels, areas)
    dust = _isolated(small, labels, areas, strokes, least_reach=1.5 * speck if flat else 0)
    if flat and not _is_dirt(areas[dust]):
        by_bold_shape = strokes[areas.argmax()] > max(speck, 2 * _STRAY_PIXELS)
        dust &= (areas <= _STRAY_PIXELS) & by_bold_shape
    if areas[small if flat else dust].sum() > (0.1 if flat else 0.5) * areas.sum():
        return region  # The specks are the picture.
    kept: Region = region & ~dust[labels]
    return kept


def _stroke_widths(labels: Labels, areas: Areas) -> NDArray[np.float64]:
    """The mean width of each piece, by number."""
    rims = np.bincount(labels[grown(labels == 0, 1)], minlength=len(areas))
    return np.asarray(2 * areas / rims.clip(1))


def _isolated(
    small: Region, labels: Labels, areas: Areas, strokes: NDArray[np.float64], least_reach: float
) -> Region:
    """Which of the `small` pieces are neither one of a group nor the dot or accent of a letter."""
    boxes = [(slice(0, 0),) * 2, *ndimage.find_objects(labels)]
    corners = np.array([[(span.start, span.stop) for span in box] for box in boxes])
    centres, lengths = corners.mean(axis=2), np.ptp(corners, axis=2).max(axis=1)
    # Small print and dotted lines have at least two close neighbours.
    distances, nearest = KDTree(centres[small]).query(centres[small], k=3)
    sizes = np.append(lengths[small], 0)[nearest]
    lone = small.copy()
    lone[small] = (distances > 3 * np.median(sizes, axis=1, keepdims=True)).any(axis=1)
    # A dot or an accent is close to a stroke that is not much bolder than itself.
    strokes = np.where(lone | (areas == 0), np.inf, strokes)
    for number in np.flatnonzero(lone):
        width = sqrt(areas[number])
        reach = round(max(2.5 * width, least_reach))
        near = tuple(slice(max(0, start - reach), stop + reach) for start, stop in corners[number])
        lone[number] = strokes[labels[near]].min() > 2 * width + 1
    return lone


def _is_dirt(specks: Areas) -> bool:
    """Dirt has many fine specks. Dots that were drawn are few, large or all of a size."""
    if (specks <= _FINE_DUST).sum() < _FEWEST_SPECKS:
        return False
    return bool(specks.min() < max(_LEAST_DOT, 0.75 * specks.max()))


def without_flecks(region: Region) -> Region:
    """With the small holes in a coloured figure filled in: highlights, and eyes with pupils."""
    bodies, body_areas = pieces(_filled(region))
    gaps = (bodies > 0) & ~region
    holes, areas = pieces(_filled(gaps))
    has_pupil = np.bincount(holes[region], minlength=len(areas)) > 0
    largest_share = np.where(has_pupil, 0.04, 0.001)
    kept = region.copy()
    kept[gaps] = areas[holes[gaps]] < largest_share[holes[gaps]] * body_areas[bodies[gaps]]
    return kept


def as_drawing(region: Region, flat: bool, always: bool) -> Region:
    """With outlines filled, and without the border or the signature that goes with a drawing.

    With `always`, every closed line is filled, however thick it is.
    """
    if not region.any():
        return region
    frame = _drawn_frame(region, always)
    if frame.any():  # A border may be double.
        frame |= _drawn_frame(region & ~frame, always)
    within = region & ~frame
    drawing = _without_captions(_outlines_filled(within, always), within)
    if not frame.any():
        return drawing
    # Round solid art or lettering, a clean frame is part of the design.
    is_sketch = always or not flat or drawing.sum() > 1.5 * within.sum()
    is_thin = frame.sum() / 4 < _BORDER_LINE * frame[box_round(frame)].size
    return drawing if is_sketch and is_thin else drawing | frame


def _outlines_filled(lines: Region, always: bool) -> Region:
    size = min(lines[box_round(lines)].shape)
    filled = lines
    for reach in sorted({round(gap * size) for gap in _GAPS}):
        more = filled | _enclosed(lines, reach, always)
        # Close wider gaps only if that adds much area, or the space between two legs would fill.
        if not reach or more.sum() > 1.15 * filled.sum():
            filled = more
    return filled


def _without_captions(filled: Region, lines: Region) -> Region:
    """Without small, thin marks, if the largest piece is a filled outline."""
    labels, areas = pieces(filled)
    if lines[labels == areas.argmax()].mean() > 0.6:
        return filled
    size = sqrt(areas.max())
    marks = (_stroke_widths(labels, areas) < _PEN_LINE * size)[labels] & filled
    # Merge nearby marks, so that a word's dots and commas go with it.
    words = pieces(grown(marks, round(0.02 * size)))[0] * marks
    areas = np.bincount(words[marks], minlength=1)
    strokes = _stroke_widths(words, areas)
    heights = np.array([0, *(min(words[box].shape) for box in ndimage.find_objects(words))])
    is_line = areas > 8 * strokes**2  # For a round dot, the factor is about 5.
    caption = is_line & (strokes < _HAIRLINE * size) & (heights < 0.5 * size)
    kept: Region = filled & ~caption[words]
    return kept


def _filled(region: Region) -> Region:
    labels, _ = ndimage.label(np.pad(~region, 1, constant_values=True))
    filled: Region = labels[1:-1, 1:-1] != labels[0, 0]
    return filled


def _drawn_frame(region: Region, always: bool) -> Region:
    """The rectangle drawn round most of the picture, if it holds a drawing or lettering."""
    labels, areas = pieces(region)
    spans = np.array([0, *(labels[box].size for box in ndimage.find_objects(labels))])
    frame: Region = labels == spans.argmax()
    room = _filled(frame)
    held = np.unique(labels[room & region & ~frame])
    if held.size and spans.max() > 0.5 * region.size and room.sum() > 0.88 * spans.max():
        holds_drawing = spans[held].max() > 0.12 * spans.max()
        holds_lettering = not always and areas[held].sum() > 0.3 * frame.sum()
        if holds_drawing or holds_lettering:
            return frame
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
    if ink.sum() > 0.6 * body.sum() or largest_room < (0.2 if reach else 0.06) * body.sum():
        return False  # A pattern, a lattice, or the spaces between letters.
    labels, _ = pieces(ink)
    rim = ~ndimage.minimum_filter(body, 2 * reach + 3, mode="constant")
    outer = np.isin(labels, np.unique(labels[ink & rim]))
    if (ink & ~outer).sum() > max(outer.sum(), 0.15 * body.sum()):
        return False  # A ring round an emblem.
    if _is_mostly_hairline(rooms, body, reach, _HAIRLINE if alone else _HAIRLINE / 2):
        return True
    if ink.sum() > 0.4 * body.sum():
        return False
    space = largest_room if reach else rooms.sum()
    padded = np.pad(outer, 1)
    steps = sum(np.diff(padded, axis=axis).sum() for axis in (0, 1))
    perimeter = steps * np.pi / 4
    boldness = 2 * outer.sum() / perimeter / sqrt(space + outer.sum() / 2)
    if not alone or boldness > _MARKER_LINE:
        return bool(boldness < _HAIRLINE)
    # A bolder line is an outline only if its shape is no ring or frame.
    return bool(boldness < _PEN_LINE or body.sum() < 0.8 * convex_hull_image(body).sum())


def _is_mostly_hairline(rooms: Region, body: Region, reach: int, widest: float) -> bool:
    """Whether a fine line runs round a large room, apart from solid parts such as ears or hair."""
    room = np.bincount(ndimage.label(rooms)[0][rooms]).max()
    if room < 0.25 * body.sum():
        return False
    walls = ndimage.distance_transform_edt(~rooms)[body & ~ndimage.binary_erosion(body)]
    return bool(np.quantile(walls, 0.4) - 2 * reach < widest * sqrt(room))

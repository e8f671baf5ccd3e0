"""The figure in a picture, as a person sees it against its background."""

from dataclasses import dataclass
from math import ceil, sqrt
from typing import Literal

import numpy as np
from PIL import Image, ImageOps
from scipy import ndimage
from skimage.filters import threshold_otsu

from mottle.base.arrays import Ink
from mottle.base.errors import InputError
from mottle.formats.reading import silhouette
from mottle.formats.reading.background import (
    WHITE,
    Colours,
    Levels,
    Region,
    background_of,
    difference,
    edges,
    has_edges,
    is_flat,
    margins,
    sheet_in,
    side_of,
    with_shadows,
)
from mottle.formats.reading.pictures import grey_and_alpha
from mottle.formats.reading.silhouette import grown

Inside = Literal["dark", "light", "opaque", "outline"]

_WORKING_PIXELS = 2_400_000
# Differences in tone, out of 255: the least that shows, and one between two parts of a figure.
_LEAST_CONTRAST, _TONE_GAP = 18, 50
# A figure this much lighter than a background darker than this may be meant as the outside.
_CLEARLY_LIGHTER, _DARK_BACKGROUND = 40, 150
_FULLY_OPAQUE = 0.95
# With this share of it drawn on, a card or sheet is the paper and not the figure.
_LEAST_DRAWING = 0.003
# How much of its bounding box a card fills, and how much of the picture the other two do.
_RECTANGULAR, _PAGE_SIZED, _FULL_BLEED = 0.9, 0.85, 0.998
# Shares of the peak contrast: the most of a stain, a ruled line and a background's grain, and the
# least of a figure's strong parts.
_STAIN, _RULING, _GRAIN, _STRONG = 0.3, 0.4, 0.55, 0.7
_LEAST_PALE = 0.03  # Pale parts count once they have this share of the strong parts' area.
_SAME_SILHOUETTE = 0.995  # The share of pixels on which two readings must agree.
_LIGHT_ON_DARK = "The picture is light on dark"
_DARK_IS_INSIDE = "the dark part is taken as inside. For the light part, add --inside light."


@dataclass
class _Figure:
    coverage: Levels
    """How much of each pixel it covers, from 0 to 1."""
    flat: bool
    """Its background is one exact colour, so every mark was probably meant."""
    lighter: bool = False
    """It is lighter than its background."""
    doubt: str = ""
    """Why the background could as well be the figure."""

    @property
    def region(self) -> Region:
        return self.coverage >= 0.5


def figure_in(image: Image.Image, inside: Inside | None = None) -> tuple[Ink, str]:
    """A picture's silhouette, and a note for the user if it could be read in two ways.

    The ink is 255 inside and 0 outside, and grey only at the edge. It has the picture's
    proportions, but fewer pixels if the picture is a large photo.
    """
    factor = ceil(sqrt(image.width * image.height / _WORKING_PIXELS))
    colours, alpha = _colours_and_alpha(image, factor)
    figure = _find_figure(colours, alpha, inside)
    note = f"{figure.doubt}, and {_DARK_IS_INSIDE}" if figure.doubt and not inside else ""
    side = "dark" if note else inside
    region = figure.region
    reverse = region.any() and side == ("dark" if figure.lighter else "light")
    if side in (None, "outline"):
        region = silhouette.without_border(region)
        region = silhouette.as_drawing(region, figure.flat, always=side == "outline")
    if inside in (None, "outline") or not figure.flat:
        region = silhouette.without_dust(region, figure.flat)
    ink = _anti_aliased(region, figure)
    if reverse:
        ink = 255 - ink
    return (_at_full_size(image, ink, factor) if figure.flat and factor > 1 else ink), note


def _colours_and_alpha(image: Image.Image, factor: int) -> tuple[Colours, Levels | None]:
    if image.mode.startswith(("I", "F", "LAB")):
        grey, alpha = grey_and_alpha(image)
        image = Image.merge("LA", (grey, alpha)) if alpha else grey
    mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
    mode += "A" if image.has_transparency_data else ""
    small = (image if image.mode == mode else image.convert(mode)).reduce(factor)
    planes = np.stack([np.asarray(band, np.float32) for band in small.split()])
    return (planes[:-1], planes[-1]) if mode.endswith("A") else (planes, None)


def _find_figure(colours: Colours, alpha: Levels | None, inside: Inside | None) -> _Figure:
    if alpha is not None and not alpha.any():
        return _Figure(alpha, flat=True)
    if alpha is None or alpha.min() >= alpha.max() / 2:
        if inside == "opaque":
            raise InputError(
                "--inside opaque needs a picture with a transparent background, and this has none. "
                "Use --inside dark, light or outline, or leave it out."
            )
        return _on_sheet(colours, inside) or _by_colour(colours, inside)
    alpha = alpha / alpha.max()
    if inside == "opaque":
        return _Figure(alpha, flat=True)
    paper = _card_colour(colours, alpha)
    if paper is None:
        if inside not in ("dark", "light"):
            return _by_opacity(alpha)
        paper = np.full((1, 1, 1), 255 if inside == "dark" else 0, np.float32)
    else:
        alpha = (alpha > _FULLY_OPAQUE).astype(np.float32)
    return _by_colour(paper + (colours - paper) * alpha, inside)


def _card_colour(colours: Colours, alpha: Levels) -> Colours | None:
    """The colour of the opaque part, if that is only a card on which the figure is drawn."""
    opaque = alpha >= 0.5
    box = silhouette.box_round(opaque)
    if opaque[box].mean() < _RECTANGULAR:
        return None
    card, solid = colours[:, *box], alpha[box] > _FULLY_OPAQUE
    paper: Colours = np.median(np.hstack(margins(card)), axis=1)[:, None, None]
    drawn_on = (difference(card, paper)[solid] > 2 * _LEAST_CONTRAST).mean() > _LEAST_DRAWING
    is_page = solid.size > _PAGE_SIZED * alpha.size or paper.min() > WHITE
    return paper if (drawn_on and is_page) or opaque.mean() > _FULL_BLEED else None


def _on_sheet(colours: Colours, inside: Inside | None) -> _Figure | None:
    """What is drawn on the paper, if this is a photo of a sheet on a desk."""
    sheet = sheet_in(colours)
    if sheet is None:
        return None
    desk = np.hstack(edges(colours))[:, ~np.hstack(edges(sheet))]
    box = silhouette.box_round(sheet)
    # The paper is stretched over the corners of desk that a tilted sheet leaves in its box.
    nearest = ndimage.distance_transform_edt(
        ~sheet[box], return_distances=False, return_indices=True
    )
    page = colours[:, *box][:, *nearest]
    if is_flat(desk) and is_flat(np.hstack(margins(page))):
        return None  # Both are exact colours, so this is a drawn frame and not a photo.
    drawn = _by_colour(page, inside)
    marks = silhouette.without_dust(drawn.region & sheet[box], flat=False)
    if drawn.doubt or marks.mean() < _LEAST_DRAWING:
        return None
    ink, desk_colour = np.median(page[:, marks], axis=1), np.median(desk, axis=1)
    desk_sides = sum(side.mean() < 0.6 for side in edges(sheet))
    if desk_sides < 2 and difference(ink, desk_colour) < 2 * _LEAST_CONTRAST:
        return None  # A "desk" on one side only, in the ink's colour, is part of the drawing.
    coverage = np.zeros(sheet.shape, np.float32)
    coverage[box] = drawn.coverage * sheet[box]
    return _Figure(coverage, flat=False, lighter=drawn.lighter)


def _by_opacity(alpha: Levels) -> _Figure:
    clearness = 255 * (1 - alpha[None])
    shadow = with_shadows(clearness, np.full((1, 1, 1), 255, np.float32))
    return _Figure(1 - (clearness / shadow.clip(1))[0].clip(0, 1), flat=True)


def _by_colour(colours: Colours, inside: Inside | None) -> _Figure:
    if not has_edges(colours):
        return _by_tone(colours)
    paper, flat = background_of(colours)
    if not flat:
        colours = ndimage.gaussian_filter(colours, (0, 0.6, 0.6))
    elif inside in ("dark", "light") and np.ptp(grey := _brightness(colours)) > _LEAST_CONTRAST:
        return _Figure((grey.max() - grey) / np.ptp(grey), flat)
    light = _brightness(paper)
    on_dark = light.mean() < _DARK_BACKGROUND
    # Where less light falls, the same ink stands out less.
    contrast = difference(colours, paper) * ((light.mean() + 30) / (light + 30)).clip(0.7, 1.5)
    peak = float(contrast.max() if flat else ndimage.uniform_filter(contrast, 2).max())
    if peak < _LEAST_CONTRAST:
        return _Figure(np.zeros_like(contrast), flat)
    if not flat:
        peak = float(np.quantile(contrast[contrast > peak / 2], 0.8))

    texture = _background_contrast(contrast, peak, flat)
    if texture > _GRAIN * peak:
        if (on_dark or not flat) and (np.hstack(margins(contrast)) < _LEAST_CONTRAST).mean() < 0.5:
            return _dark_part(colours)
        texture = 0
    least = min(max(_LEAST_CONTRAST, 1.4 * texture), 0.6 * peak)
    figure = _Figure(_coverage(contrast, peak, least, flat), flat)
    share_of_margin = np.hstack(margins(figure.coverage)).mean()
    if share_of_margin > 0.5 and not flat:
        return _dark_part(colours)

    region = silhouette.without_border(figure.region)
    lightening = _brightness(colours) - light
    if _has_several_tones(np.abs(lightening), region):
        flecks = silhouette.without_flecks(region) & ~region
        figure.coverage[grown(flecks, 2) & (region | flecks)] = 1
    lighter_by = float(np.median(lightening[region])) if region.any() else 0
    figure.lighter = lighter_by > 0
    if lighter_by > _CLEARLY_LIGHTER and (on_dark or share_of_margin > 0.1):
        figure.doubt = _LIGHT_ON_DARK
    if inside in ("dark", "light") and lighter_by < -_LEAST_CONTRAST:
        # With --inside dark or light, tone decides, so a dark figure loses its pale parts.
        figure.coverage = np.minimum(figure.coverage, (lightening / lightening.min()).clip(0, 1))
    elif inside != "outline" and (inside or figure.doubt) and lighter_by > _LEAST_CONTRAST:
        figure.coverage[lightening < 0] = 0  # A light figure has nothing darker than the paper.
    return figure


def _by_tone(colours: Colours) -> _Figure:
    """For a picture without edges, such as a glow or a gradient: its darker half is the figure."""
    grey = _brightness(colours)
    middle = (grey.min() + grey.max()) / 2 if np.ptp(grey) > _LEAST_CONTRAST else 128
    dark = (grey < middle).astype(np.float32)
    glows = np.hstack(margins(dark)).mean() > 0.9 and not dark.all()
    return _Figure(dark, flat=False, doubt=_LIGHT_ON_DARK * bool(glows))


def _background_contrast(contrast: Levels, peak: float, flat: bool) -> float:
    """The contrast that the background has of its own: grain, weave or ruled lines."""
    usual, most = np.transpose([np.quantile(side, [0.8, 0.98]) for side in margins(contrast)])
    ruling = np.where((usual < _LEAST_CONTRAST) & (most < _RULING * peak), most, 0)
    # The figure may cross some margins, so use the calmest. Ruled lines always cross two.
    return float(max(np.sort(most)[0 if flat else 1], np.sort(ruling)[2]))


def _coverage(contrast: Levels, peak: float, least: float, flat: bool) -> Levels:
    """Cover all with over `least` contrast. Each edge lies at half the contrast of its own part."""
    reach = max(3, round(side_of(contrast) / 150))
    step = ndimage.maximum_filter(contrast, 2 * reach + 1)
    seen, strong = contrast > least, contrast > _STRONG * peak
    pale = seen & (contrast > 0.75 * step) & ~grown(strong, reach)
    if pale.sum() <= _LEAST_PALE * strong.sum() and least <= peak / 2:
        return (contrast / peak).clip(0, 1)
    # Keep a pale part that adjoins a strong one, though it could pass for its blurred edge.
    seen |= silhouette.without_flecks(seen) & grown(strong, 2 * reach)
    body = grown(~grown(~seen, reach), reach) & grown(pale, 2 * reach)
    level = ndimage.maximum_filter(contrast * pale, 4 * reach + 1)
    coverage: Levels = contrast / np.maximum(np.where(body, level, step), 2 * least)
    coverage[seen & ~grown(~seen, reach)] = 1
    if not flat:  # Drop stains, and print that shows through the page.
        labels, areas = silhouette.pieces(coverage >= 0.5)
        firm = np.bincount(labels[contrast > _STAIN * peak], minlength=len(areas)) > 0
        coverage[(labels > 0) & ~firm[labels]] = 0
    return coverage.clip(0, 1)


def _has_several_tones(contrast: Levels, region: Region) -> bool:
    inner = contrast[~grown(~region, 2)]
    return bool(inner.size and contrast[region].max() - np.quantile(inner, 0.001) > _TONE_GAP)


def _dark_part(colours: Colours) -> _Figure:
    grey = ndimage.gaussian_filter(_brightness(colours), side_of(colours) / 400)
    dark = (grey <= threshold_otsu(grey)).astype(np.float32)
    return _Figure(dark, flat=False, doubt="The picture has no plain background")


def _brightness(colours: Colours) -> Levels:
    grey: Levels = colours[0]
    return grey if len(colours) < 3 else 0.299 * grey + 0.587 * colours[1] + 0.114 * colours[2]


def _anti_aliased(region: Region, figure: _Figure) -> Ink:
    # A photo's edge is smoothed from the silhouette alone, so that no trace of the photo is kept.
    if figure.flat:
        coverage = np.where(region == figure.region, figure.coverage, region)
    else:
        coverage = ndimage.gaussian_filter(region.astype(np.float32), 0.7)
    return _grey_only_at_edge((255 * coverage + 0.5).astype(np.uint8), region)


def _grey_only_at_edge(ink: Ink, region: Region) -> Ink:
    ink = np.where(region, ink.clip(128), ink.clip(0, 127))
    ink[~grown(region, 1)] = 0
    ink[~grown(~region, 1)] = 255
    return ink


def _at_full_size(image: Image.Image, ink: Ink, factor: int) -> Ink:
    """Large art keeps all its detail, if its figure is simply its opaque, dark or light part."""
    grey, alpha = grey_and_alpha(image)
    for plane in (alpha, grey) if alpha else (grey,):
        plane = ImageOps.autocontrast(plane)
        small = np.asarray(plane.reduce(factor))
        for reverse in (False, True):
            plain = 255 - small if reverse else small
            wrong = ((plain > 192) & (ink < 64)) | ((plain < 16) & (ink > 192))
            agreement = ((plain >= 128) == (ink >= 128)).mean()
            if not wrong.any() and agreement > _SAME_SILHOUETTE and ink.any():
                full = np.asarray(ImageOps.invert(plane) if reverse else plane)
                return _grey_only_at_edge(full, full >= 128)
    return ink

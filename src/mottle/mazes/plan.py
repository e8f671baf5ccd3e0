"""Turn a request for a maze into a recipe: choose the size, and corridors that fit the shape."""

from contextlib import suppress
from dataclasses import replace
from math import ceil, floor, sqrt

from mottle.errors import InputError
from mottle.inputs import Input, Value, pictures
from mottle.inputs.gather import Reading, gather, natural_size
from mottle.inputs.grid import FIGURE, PICTURE
from mottle.inputs.privacy import silhouette
from mottle.limits import MAX_MAZE_CELLS
from mottle.mazes import ground
from mottle.mazes.design import OPTIONS, Design
from mottle.mazes.measures import CORRIDOR, PITCH
from mottle.mazes.recipe import NUMBERING, TITLE_FONT, MazeRecipe
from mottle.memory import bytes_needed, require_memory
from mottle.options import Options, fresh_seed, within_limits
from mottle.request import Request, Values, only
from mottle.units import page_size

_DEFAULT_SIDE = 1000
_BYTES_PER_CELL = 80
_PAGE_DPI, _MOST_PAGE_PIXELS = 200, 5000
_LEAST_MASK_SIDE, _MOST_MASK_SIDE = 1200, 2000
_FONT_FILE = Input("The title's font.", picture=None, arrays=("file",))
_ZOOM = {"easy": 2.8, "medium": 1.9, "hard": 1.4}
_CORRIDOR_MM = {"easy": 6.5, "medium": 4.5, "hard": 3.2}
_GIRTH = {"easy": 2.8, "medium": 3.7, "hard": 4.7}
"""How many corridors should fit across the shape's typical limb."""
_LEAST_GIRTH, _LEAST_AREA = 1.8, 70**2
_LEAST_ZOOM, _GOOD_ZOOM, _LEAST_CORRIDOR_MM = 0.6, 1.0, 1.5


def plan_maze(request: Request) -> MazeRecipe:
    """Validate a request and decide everything that it leaves open."""
    values = request.merged(Design, [*Design.model_fields, *OPTIONS, TITLE_FONT])
    design = Design(**only(values, Design.model_fields))
    if design.count > 1 and not design.page and "size" not in values:
        design = design.changed(page="A4")
    options = Options(**only(values, OPTIONS))
    if design.page and request.flags.get("zoom") is not None:
        raise InputError("On a page, corridor sets the scale. Give that, as in 4mm, not zoom.")
    mask = _mask(
        request.inputs(values, Design.inputs, titled=bool(design.title or design.count > 1)).get(
            "mask"
        )
    )
    markers = bool(design.page) if design.markers is None else design.markers
    recipe = MazeRecipe(
        design.changed(markers=markers),
        _size(design, options.size, mask),
        _ZOOM[design.difficulty],
        fresh_seed() if options.seed is None else options.seed,
        options.palette,
        mask,
        request.finish,
        _font(design, values),
    )
    if not (design.page or options.size):  # Give fine lettering the pixels that it needs.
        scale = min(max(1, _GOOD_ZOOM / _zooms(recipe)[0]), 4)
        recipe = replace(
            recipe, size=(round(recipe.size[0] * scale), round(recipe.size[1] * scale))
        )
    recipe = _with_gates_moved(recipe, request)
    recipe = _on_page(recipe) if design.page else _with_zoom(recipe, options.zoom)
    cells = recipe.size[0] * recipe.size[1] / recipe.zoom**2
    if cells > MAX_MAZE_CELLS:
        raise InputError(
            f"The maze would be {cells / 1e6:.0f} million cells, past the limit of "
            f"{MAX_MAZE_CELLS // 10**6} million. Make it smaller, or its corridors wider."
        )
    require_memory(bytes_needed(_BYTES_PER_CELL, cells, recipe.size))
    return recipe


def _mask(mask: Value | None) -> Value | None:
    if not isinstance(mask, dict):
        return mask
    if FIGURE in mask:  # Enlarged first, or a small picture's silhouette would have stairs.
        side = min(max(*mask[FIGURE].shape, _LEAST_MASK_SIDE), _MOST_MASK_SIDE)
        return {PICTURE: silhouette(pictures.fitted(mask[FIGURE], (side, side)))}
    side = min(max(mask[PICTURE].shape), _MOST_MASK_SIDE)
    return {PICTURE: pictures.fitted(mask[PICTURE], (side, side))}


def _font(design: Design, values: Values) -> bytes | None:
    """The title's font: from a file, or as the recipe holds it."""
    font: str | bytes | None = Reading(font=values.get("font")).font
    if not design.title and design.count == 1:
        return None
    from mottle.inputs.fonts import title_font

    if not font and TITLE_FONT in values:
        held = gather(TITLE_FONT, values[TITLE_FONT], _FONT_FILE, Reading())
        font = held["file"].tobytes() if isinstance(held, dict) else None
    if design.count > 1:
        with suppress(InputError):  # Fonts for one script often have no digits.
            return title_font(design.title + NUMBERING, font)
    return title_font(design.title or NUMBERING, font)


def _with_gates_moved(recipe: MazeRecipe, request: Request) -> MazeRecipe:
    """At another size, a recipe's gates keep their places on the shape."""
    before = Options(size=request.stored.get("size")).size or recipe.size
    moved = {
        name: [at * new / old for at, new, old in zip(place, recipe.size, before, strict=True)]
        for name in {"entrance", "exit"} - request.given.keys()
        if isinstance(place := getattr(recipe.design, name), tuple) and before != recipe.size
    }
    return replace(recipe, design=recipe.design.changed(**moved))


def _size(design: Design, size: tuple[int, int] | None, mask: Value | None) -> tuple[int, int]:
    if not design.page:
        return size or natural_size({} if mask is None else {"mask": mask}, 1, _DEFAULT_SIDE)
    width, height = page_size(design.page)
    scale = min(_PAGE_DPI / 25.4, _MOST_PAGE_PIXELS / max(width, height))
    if size:
        scale = min((size[0] + 0.5) / width, (size[1] + 1) / height)
    across = min(round(width * scale), size[0]) if size else round(width * scale)
    return within_limits((across, round(across * height / width)))


def _with_zoom(recipe: MazeRecipe, asked: float | None) -> MazeRecipe:
    if asked and asked < _LEAST_ZOOM:
        raise InputError(f"A maze needs a zoom of {_LEAST_ZOOM} or more to be drawn faithfully.")
    wished, most = _zooms(recipe)
    zoom = asked or max(_LEAST_ZOOM, min(recipe.zoom, floor(wished * 100) / 100))
    if zoom > most:
        width, height = (ceil(side * 1.25 * zoom / most / 10) * 10 for side in recipe.size)
        raise InputError(
            f"The shape is too small or thin for a maze at this size. Use --size {width}x{height} "
            f"or more{', or a smaller --zoom' if asked else ''}."
        )
    return replace(recipe, zoom=zoom)


def _on_page(recipe: MazeRecipe) -> MazeRecipe:
    design, per_zoom = recipe.design, CORRIDOR * recipe.pixel_mm
    wished, most = (zoom * per_zoom for zoom in _zooms(recipe))
    corridor = design.corridor or max(
        _LEAST_CORRIDOR_MM, min(_CORRIDOR_MM[design.difficulty], floor(wished * 10) / 10)
    )
    if corridor > most:
        raise InputError(
            f"The shape is too small or thin for {corridor:g} mm corridors on this page. "
            f"Use a larger page, or --corridor {most * 0.85:.2g}mm."
        )
    if corridor / per_zoom < _LEAST_ZOOM:
        side = ceil(max(recipe.size) * _LEAST_ZOOM * per_zoom / corridor * 1.02)
        raise InputError(f"The corridors are too fine for this many pixels. Use --size {side}.")
    design = design.changed(corridor=corridor)
    return replace(recipe, design=design, zoom=corridor / per_zoom)


def _zooms(recipe: MazeRecipe) -> tuple[float, float]:
    """The zoom that suits the shape, and the largest at which it holds a maze at all."""
    # The margin grows with the zoom, so measure with one that errs on the small side.
    shape = ground.placed(replace(recipe, zoom=min(recipe.size) / 1000))
    girth, side = ground.girth(shape), sqrt(shape.area)
    difficulty = recipe.design.difficulty
    wished = min(girth / (PITCH * _GIRTH[difficulty]), side / 560 * _ZOOM[difficulty])
    most = min(girth / (PITCH * _LEAST_GIRTH), side / _LEAST_AREA**0.5, min(recipe.size) / 100)
    return min(wished, most), most

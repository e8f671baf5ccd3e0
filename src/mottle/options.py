"""The options that mean the same for every system."""

import re
import secrets
from numbers import Integral
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

from mottle.declare import Declared, parameter
from mottle.errors import InputError, brief
from mottle.limits import MAX_CELLS, MAX_SIDE, MAX_STEPS, MAX_ZOOM, MIN_ZOOM
from mottle.numerals import number, numbers_in
from mottle.render.palette import palette_text


def _width_and_height(value: Any) -> Any:
    if isinstance(value, Integral):
        return value, value
    if not isinstance(value, str):
        return value
    text = re.sub(r"\s*(px|pixels?)\b|(?<=\d)px(?=x)", "", value[:99].lower()).strip(" ()[]")
    if (pair := re.fullmatch(r"(\d+)\s*([,;\s])\s*(\d+)", text)) and pair[2] != ";":
        as_one = number(text, "size", whole=True)
        if isinstance(as_one, int) and as_one**2 <= MAX_CELLS:
            raise InputError(
                f"size {text} could be {as_one} or {pair[1]}x{int(pair[3])}. Write one of those."
            )
    words = [pair[1], pair[3]] if pair else re.split(r"[x×*]| by ", text)
    sides = [number(word, "size", whole=True) for word in words]
    if len(sides) > 2 or not all(isinstance(side, int) for side in sides):
        raise InputError(f"size should be pixels, as in 1920x1080 or 512; it is {brief(value)}.")
    return sides[0], sides[-1]


def within_limits(size: tuple[int, int], what: str = "A picture") -> tuple[int, int]:
    """Pass on a (width, height) that Mottle can hold, and refuse any other."""
    width, height = size
    if min(size) < 1:
        raise InputError(f"{what} of {width}x{height} is empty. Each side must be at least 1.")
    if max(size) > MAX_SIDE or width * height > MAX_CELLS:
        raise InputError(
            f"{what} of {width}x{height} is past the limit, which is the area of 16384x16384 "
            f"and {MAX_SIDE} a side."
        )
    return size


def fresh_seed() -> int:
    """A seed short enough to type."""
    return secrets.randbelow(10**9)


Size = Annotated[tuple[int, int], BeforeValidator(_width_and_height), AfterValidator(within_limits)]
Point = Annotated[tuple[float, float], BeforeValidator(lambda xy: numbers_in(xy, "point", [2]))]
Palette = Annotated[str, BeforeValidator(palette_text)]


class Options(Declared):
    """What a run needs besides its system and inputs. None leaves the choice to Mottle."""

    size: Size | None = parameter(
        None, "The picture in pixels; one number is a square.", metavar="WxH"
    )
    zoom: float | None = parameter(
        None, "Pixels per cell: the grid is size / zoom.", ge=MIN_ZOOM, le=MAX_ZOOM
    )
    feature_size: float | None = parameter(
        None, "The pattern's wavelength in pixels; picks the zoom.", ge=2, le=MAX_SIDE, metavar="PX"
    )
    steps: int | None = parameter(None, "Run exactly this many steps.", ge=0, le=MAX_STEPS)
    seed: int | None = parameter(
        None, "Fixes every random choice. Without it, a fresh one is recorded.", ge=0, le=2**63 - 1
    )
    palette: Palette = parameter(
        "ink",
        "A name from `mottle palettes`, or colours separated by commas.",
        metavar="NAME",
        shows_in="colours",
    )

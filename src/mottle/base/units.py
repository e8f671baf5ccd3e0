"""Lengths, sizes, angles and pages as people write them. Inside, lengths are millimetres."""

import re
from numbers import Integral
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, PlainSerializer

from mottle.base.errors import InputError, brief, unknown
from mottle.base.limits import MAX_CELLS, MAX_SIDE
from mottle.base.numerals import number

_MILLIMETRES = {
    "mm|millimet(er|re)s?": 1,
    "cm|centimet(er|re)s?": 10,
    "m|met(er|re)s?": 1000,
    'in|ins|inch|inches|["”″]': 25.4,
    "ft|foot|feet": 304.8,
    "pts?|points?": 25.4 / 72,
}
_PAGES = {
    "a0": (841, 1189),
    "a1": (594, 841),
    "a2": (420, 594),
    "a3": (297, 420),
    "a4": (210, 297),
    "a5": (148, 210),
    "a6": (105, 148),
    "a7": (74, 105),
    "b3": (353, 500),
    "b4": (250, 353),
    "b5": (176, 250),
    "b6": (125, 176),
    "letter": (215.9, 279.4),
    "half-letter": (139.7, 215.9),
    "legal": (215.9, 355.6),
    "executive": (184.15, 266.7),
    "tabloid": (279.4, 431.8),
    "ledger": (431.8, 279.4),
}


def millimetres(value: Any) -> Any:
    """A length such as "4mm", "2,5 cm" or "8 1/2 inches". A bare number is millimetres."""
    if not isinstance(value, str):
        return value
    amount, unit = _amount_and_unit(value)
    # In 1.200 the point may be a thousands mark, since few lengths are given to a micrometre.
    if unit in ("", "mm") and re.fullmatch(r"[1-9]\d{0,2}\.\d\d0", amount):
        raise InputError(
            f"The length {amount} could be {amount.replace('.', '')} or {float(amount):g} mm. "
            "Write one of those."
        )
    if isinstance(amount := number(amount, "The length"), str):
        raise InputError(f"{brief(value)} is not a length. Write it as in 4mm, 2.5cm or 8in.")
    for names, scale in _MILLIMETRES.items():
        if re.fullmatch(names, unit or "mm"):
            return round(amount * scale, 9)
    raise unknown("unit", unit, (), "Use mm, cm or in.")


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


def degrees(value: Any) -> float | None:
    """An angle such as 30 or "22,5°". None for anything else."""
    if isinstance(value, str):
        value = number(re.sub(r"[°º]$|deg(rees?)?$", "", value.strip().lower()), "The angle")
    return float(value) if type(value) in (int, float) and abs(value) < 1e9 else None


def page_size(page: str) -> tuple[float, float]:
    """The width and height of a page such as "A4", "letter-landscape" or "200x150mm"."""
    text = page[:99].lower()
    orientations = re.findall("landscape|portrait", text)
    text = re.sub("landscape|portrait", "", text).strip(" -_,()")
    name = re.sub(r"^(us|iso|din)-?", "", re.sub(r"[\s_]+", "-", text))
    sides = re.split(r"[x×*]| by ", text)
    if len(orientations) > 1 or not (name in _PAGES or (len(sides) == 2 and text[:1].isdigit())):
        raise unknown("page", page, _PAGES, "Use A4, letter, A4-landscape or a size: 200x150mm.")
    size = _PAGES[name] if name in _PAGES else _page_from_sides(page, sides)
    if orientations:
        return (max(size), min(size)) if orientations == ["landscape"] else (min(size), max(size))
    return size


def _page_from_sides(page: str, sides: list[str]) -> tuple[float, float]:
    (across, first_unit), (down, last_unit) = map(_amount_and_unit, sides)
    if not (first_unit or last_unit):
        raise InputError(f"The page {brief(page)} needs a unit. Add in, cm or mm, as in 8.5x11in.")
    width = millimetres(across + (first_unit or last_unit))
    height = millimetres(down + (last_unit or first_unit))
    if not all(20 <= side <= 5000 for side in (width, height)):
        raise InputError(f"A page's sides should be from 20 mm to 5 m; it is {brief(page)}.")
    return width, height


def _amount_and_unit(text: str) -> tuple[str, str]:
    text = text[:99].strip().lower()
    unit = re.search(r'([a-z"”″]+)\.?$', text)
    return (text[: unit.start()].strip(), unit[1]) if unit else (text, "")


Length = Annotated[float, BeforeValidator(millimetres), PlainSerializer(lambda mm: f"{mm!r}mm")]
Size = Annotated[tuple[int, int], BeforeValidator(_width_and_height), AfterValidator(within_limits)]

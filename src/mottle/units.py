"""Lengths and pages as people write them. Inside, everything is millimetres."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer

from mottle.errors import InputError, brief, unknown

_MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000, "in": 25.4, "inch": 25.4, '"': 25.4, "pt": 25.4 / 72}
_PAGES = {
    "a3": (297, 420),
    "a4": (210, 297),
    "a5": (148, 210),
    "letter": (215.9, 279.4),
    "legal": (215.9, 355.6),
}
_NUMBER = r"\s*(-?\d*\.?\d+(?:e[-+]?\d+)?)\s*"


def millimetres(value: Any) -> Any:
    """A length such as "4mm", "2.5 cm" or "8in". A bare number is millimetres."""
    if not isinstance(value, str):
        return value
    if not (match := re.fullmatch(rf'{_NUMBER}([a-z"]*)\s*', value[:99].lower())):
        raise InputError(f"{brief(value)} is not a length. Write it as in 4mm, 2.5cm or 8in.")
    if (unit := match[2] or "mm") not in _MILLIMETRES:
        raise unknown("unit", unit, (), "Use mm, cm or in.")
    return round(float(match[1]) * _MILLIMETRES[unit], 9)


def page_size(page: str) -> tuple[float, float]:
    """The width and height of a page such as "A4", "letter-landscape" or "200x150mm"."""
    name, turned, _ = page.strip().lower().partition("landscape")
    if (name := name.strip(" -_")) in _PAGES:
        width, height = _PAGES[name]
        return (height, width) if turned else (width, height)
    if not (match := re.fullmatch(rf'{_NUMBER}(mm|cm|in|)\s*[x×]{_NUMBER}([a-z"]*)', name[:99])):
        raise unknown("page", page, _PAGES, "Use A4, letter, A4-landscape or a size: 200x150mm.")
    size = millimetres(match[1] + (match[2] or match[4])), millimetres(match[3] + match[4])
    if not all(20 <= side <= 5000 for side in size):
        raise InputError(f"A page's sides should be from 20 mm to 5 m; it is {brief(page)}.")
    return size


Length = Annotated[float, BeforeValidator(millimetres), PlainSerializer(lambda mm: f"{mm!r}mm")]

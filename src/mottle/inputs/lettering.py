"""Words as ink."""

import unicodedata
from importlib.util import find_spec
from math import ceil, floor, sqrt
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mottle.errors import InputError, brief
from mottle.inputs.pictures import Ink
from mottle.limits import MAX_LETTERS

_PIXELS = 4_000_000
_NO_SUCH_LETTER = "\U0010ffff"


def default_font() -> Path:
    """DejaVu Sans Bold, which Matplotlib ships. Finding it does not import Matplotlib."""
    spec = find_spec("matplotlib")
    assert spec and spec.origin
    return Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"


def load_font(text: str, font: str | Path | None = None) -> ImageFont.FreeTypeFont:
    """A font that has every letter of `text`: a font file, or the name of an installed one."""
    if len(text) > MAX_LETTERS:
        raise InputError(f"The text is past the limit of {MAX_LETTERS} characters.")
    try:
        face = ImageFont.truetype(str(font or default_font()), 100)
    except (OSError, ValueError):
        raise InputError(f"The font {font} cannot be read. Give a .ttf or .otf file.") from None
    missing = _drawn(_NO_SUCH_LETTER, face).tobytes()
    for letter in dict.fromkeys(text):
        visible = not letter.isspace() and unicodedata.category(letter) != "Cf"
        if visible and _drawn(letter, face).tobytes() == missing:
            raise InputError(f"The font has no letter {letter!r}. Use --font with one that has.")
    return face


def lettering(text: str, font: str | Path | None = None) -> Ink:
    r"""Centred lines of text with a small margin. A typed \n starts a new line."""
    text = "\n".join(unicodedata.normalize("NFC", text).replace("\\n", "\n").splitlines())
    text = text.replace("\t", " ")
    face = load_font(text, font)
    small = _drawn(text, face)
    if small.getbbox() is None:
        raise InputError(f"The text {brief(text)} has no visible letters.")
    size = min(2000, 100 * sqrt(_PIXELS / (small.width * small.height)))
    large = _drawn(text, face.font_variant(size=size))
    ink = np.asarray(large.crop(large.getbbox()))
    return np.pad(ink, round(0.04 * sqrt(ink.size)))


def _drawn(text: str, face: ImageFont.FreeTypeFont) -> Image.Image:
    pen = ImageDraw.Draw(Image.new("L", (1, 1)))
    left, top, right, bottom = pen.textbbox((0, 0), text, face, align="center")
    image = Image.new("L", (ceil(right - left) + 1, ceil(bottom - top) + 1))
    ImageDraw.Draw(image).text((-floor(left), -floor(top)), text, 255, face, align="center")
    return image

"""Pictures as ink: one byte a pixel, 255 where the picture is dark or opaque."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageChops, ImageOps, UnidentifiedImageError

from mottle.errors import InputError
from mottle.inputs.text import require_file
from mottle.limits import MAX_PICTURE_PIXELS

Ink = NDArray[np.uint8]

# Named, because Pillow hands some other formats to outside programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")
_LEAST_CONTRAST = 24


def read(path: Path) -> Image.Image:
    """The picture in a file, whatever its suffix says, the way up that a viewer shows it."""
    require_file(path)
    too_large = f"{path} is past the limit of {MAX_PICTURE_PIXELS // 10**6} megapixels."
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_PICTURE_PIXELS:
                raise Image.DecompressionBombError
            return ImageOps.exif_transpose(image)
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a picture. Use PNG, JPEG, WebP or TIFF.") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"{path} cannot be read: {error}. Save or copy it again.") from None


def tone_ink(image: Image.Image) -> Ink:
    """How dark each pixel looks on white paper."""
    grey, alpha = _grey_and_alpha(image)
    dark = ImageOps.invert(grey)
    return np.asarray(dark if alpha is None else ImageChops.multiply(dark, alpha))


def on_white(image: Image.Image) -> Image.Image:
    """The picture in RGB, as it looks on white paper."""
    if image.mode.startswith(("I", "F", "LAB")):
        return ImageOps.invert(Image.fromarray(tone_ink(image))).convert("RGB")
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


def shape_ink(image: Image.Image) -> Ink:
    """The figure in a picture: the opaque part if some is clear, else the darker part."""
    grey, alpha = _grey_and_alpha(image)
    clear = alpha is not None and np.asarray(alpha).min() < 128
    ink = alpha if alpha is not None and clear else ImageOps.invert(grey)
    # A pale logo on white is still a figure on a ground.
    return np.asarray(
        ImageOps.autocontrast(ink) if np.ptp(np.asarray(ink)) >= _LEAST_CONTRAST else ink
    )


def fitted(ink: Ink, shape: tuple[int, int]) -> Ink:
    """The picture scaled, never stretched, to just fit in (rows, columns)."""
    scale = min(shape[0] / ink.shape[0], shape[1] / ink.shape[1])
    height, width = (max(1, round(side * scale)) for side in ink.shape)
    if (height, width) == ink.shape:
        return ink
    return np.asarray(Image.fromarray(ink).resize((width, height), Image.Resampling.BICUBIC))


def centred(ink: Ink, shape: tuple[int, int]) -> Ink:
    """The picture fitted to the middle of a blank grid."""
    ink = fitted(ink, shape)
    spare = np.subtract(shape, ink.shape)
    return np.pad(ink, [(cells // 2, cells - cells // 2) for cells in spare])


def _grey_and_alpha(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips deep pictures instead of scaling them.
        values = np.asarray(image)
        key: Any = image.info.get("transparency")
        alpha = None if key is None else Image.fromarray(values != key).convert("L")
        values = np.nan_to_num(values.astype(np.float32))
        white = 65_535 if image.mode.startswith("I;16") else max(values.max(), 1)
        return Image.fromarray((values.clip(0) * (255 / white) + 0.5).astype(np.uint8)), alpha
    if image.has_transparency_data:
        image = image.convert("RGBA")
        return image.convert("L"), image.getchannel("A")
    return image.getchannel("L") if image.mode == "LAB" else image.convert("L"), None

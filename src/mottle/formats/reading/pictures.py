"""Pictures as ink: one byte a pixel, 255 where the picture is dark or opaque."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageChops, ImageOps, ImageStat, UnidentifiedImageError

from mottle.base.arrays import Ink
from mottle.base.errors import InputError
from mottle.base.limits import MAX_PICTURE_PIXELS
from mottle.formats.reading import svg
from mottle.formats.reading.text import require_file

# The formats are listed because Pillow hands some other formats to outside programs.
_FORMATS = ("PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "AVIF")
_VISIBLE_ON_WHITE = 48
_AS_PNG = "Export it as PNG or JPEG."
_AS_SVG = "Export it as SVG or PNG."
# The first bytes of formats that Mottle does not read, each with its name and the way out.
_OTHER_FORMATS = (
    (rb".{4}ftyp(hei[cxms]|hev[cx]|m[is]f1)", "a HEIC (HEIF) picture", _AS_PNG),
    (rb".{4}ftypcrx|II\*\0.{4}CR|II(RO|RS|U\0)|MMOR|FUJIFILM|FOVb", "a camera raw file", _AS_PNG),
    (rb".{4}ftyp(?!avi[fs])|\x1aE\xdf\xa3|RIFF.{4}AVI ", "a film", "Save one frame as PNG."),
    (rb"%PDF", "a PDF or Illustrator file", _AS_SVG),
    (rb"%!PS|\xc5\xd0\xd3\xc6", "an EPS, PostScript or Illustrator file", _AS_SVG),
    (rb"8BPS", "a Photoshop (PSD) file", _AS_PNG),
    (rb"gimp xcf", "a GIMP (XCF) file", _AS_PNG),
    (rb"\xff\x0a|.{4}JXL ", "a JPEG XL picture", _AS_PNG),
    (rb"\xff\x4f\xff\x51|.{4}jP  ", "a JPEG 2000 picture", _AS_PNG),
    (rb"II\xbc", "a JPEG XR picture", _AS_PNG),
    (rb"v/1\x01|#\?RADIANCE", "an EXR or HDR picture", _AS_PNG),
    (rb"\0\0[\1\2]\0[^\0]\0|icns", "an icon file", _AS_PNG),
    (rb"\xd7\xcd\xc6\x9a|\x01\0\0\0.{36} EMF", "a Windows metafile (WMF or EMF)", _AS_SVG),
    (rb"AC10\d\d|\s*0\s+SECTION", "a CAD drawing (DWG or DXF)", _AS_SVG),
    (rb"\x1f\x8b", "compressed (SVGZ or gzip)", "Unpack it, or save it as plain SVG."),
    (rb"PK\x03\x04", "a ZIP archive or a document", "Export the picture in it as PNG or SVG."),
)
# These begin as TIFF does, and Pillow would read only their thumbnail.
_RAW_SUFFIXES = (".3fr", ".arw", ".dng", ".erf", ".iiq", ".nef", ".nrw", ".pef", ".sr2", ".srw")


def read(path: Path) -> Image.Image:
    """The picture in a file, whatever its suffix says, the way up that a viewer shows it."""
    require_file(path)
    too_large = f"{path} is past the limit of {MAX_PICTURE_PIXELS // 10**6} megapixels."
    try:
        with path.open("rb") as file:
            head = file.read(256)
        if not head:
            raise InputError(f"{path} is empty. Save or copy it again.")
        _refuse_other_formats(path, head)
        with warnings.catch_warnings(action="ignore"):
            if svg.is_markup(head):
                return svg.render(path)
            with Image.open(path, formats=_FORMATS) as image:
                if image.width * image.height > MAX_PICTURE_PIXELS:
                    raise Image.DecompressionBombError
                return ImageOps.exif_transpose(image)
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(too_large) from None
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a picture. Use PNG, JPEG, SVG, WebP or TIFF.") from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise InputError(f"{path} cannot be read: {error}. Save or copy it again.") from None


def tone_ink(image: Image.Image) -> Ink:
    """How dark each pixel looks on white paper. Light art on transparency counts as black."""
    grey, alpha = grey_and_alpha(image)
    if alpha is not None and _is_light_art(grey, alpha):
        return np.asarray(ImageChops.multiply(grey, alpha))
    dark = ImageOps.invert(grey)
    return np.asarray(dark if alpha is None else ImageChops.multiply(dark, alpha))


def on_white(image: Image.Image) -> Image.Image:
    """The picture in RGB, as it looks on white paper. Light art on transparency turns black."""
    grey, alpha = grey_and_alpha(image)
    if image.mode.startswith(("I", "F", "LAB")) or (alpha and _is_light_art(grey, alpha)):
        return ImageOps.invert(Image.fromarray(tone_ink(image))).convert("RGB")
    paper = Image.new("RGBA", image.size, "white")
    return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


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


def grey_and_alpha(image: Image.Image) -> tuple[Image.Image, Image.Image | None]:
    """A picture's brightness in 8 bits, and its opacity if it has any."""
    if image.mode.startswith(("I", "F")):
        # Pillow's own conversion clips 16- and 32-bit pictures instead of scaling them.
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


def _is_light_art(grey: Image.Image, alpha: Image.Image) -> bool:
    """Whether a picture with a transparent background would all but vanish on white."""
    if ImageStat.Stat(alpha).mean[0] > 0.95 * 255:
        return False
    counts = ImageChops.multiply(ImageOps.invert(grey), alpha).histogram()
    return sum(counts[_VISIBLE_ON_WHITE:]) < 0.002 * sum(alpha.histogram()[1:])


def _refuse_other_formats(path: Path, head: bytes) -> None:
    if head.startswith((b"II*", b"MM\0*")) and path.suffix.lower() in _RAW_SUFFIXES:
        raise InputError(f"{path} is a camera raw file, which Mottle does not read. {_AS_PNG}")
    if re.match(rb".{4}ftyp.{,40}avif", head, re.DOTALL):  # AVIF is a kind of HEIF.
        return
    for start, name, way_out in _OTHER_FORMATS:
        if re.match(start, head, re.DOTALL):
            raise InputError(f"{path} is {name}, which Mottle does not read. {way_out}")

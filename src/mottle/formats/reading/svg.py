"""SVG drawings as pictures. The renderer sees only a checked copy, which names no other file."""

import base64
import io
import json
import re
import subprocess
import sys
from math import isfinite
from pathlib import Path
from urllib.parse import unquote_to_bytes
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from PIL import Image

from mottle.base.errors import InputError, brief

_SIDE = 1536
_MAX_BYTES = 20_000_000
_MAX_ELEMENTS = 200_000
_MAX_DEPTH = 100
_MAX_EMBEDDED_PIXELS = 50_000_000
_PIXELS_PER = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_AS_PNG = "Export it as PNG."
# A small file's filters can take hours, and only a process of its own can be stopped.
_MAX_SECONDS = 20
_RENDERER = """
import json, sys, resvg_py
try:
    sys.stdout.buffer.write(resvg_py.svg_to_bytes(**json.load(sys.stdin)))
except ValueError as error:
    sys.exit(str(error))
"""


def is_markup(head: bytes) -> bool:
    """Whether a file begins as XML does, in UTF-8 or UTF-16."""
    return head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")


def render(path: Path) -> Image.Image:
    """The drawing on a transparent background, at one size whatever size it declares."""
    root = _parse(path)
    _check_size(path, root)
    _check_pictures(path, root)
    _set_size(root)
    fonts = _fonts(path, root)
    job = {
        "svg_string": ElementTree.tostring(root, "unicode"),
        "width": _SIDE,
        "height": _SIDE,
        "dpi": 96,
        "skip_system_fonts": not fonts,
        "font_files": fonts,
        "font_family": "DejaVu Sans",
        "serif_family": "DejaVu Serif",
        "sans_serif_family": "DejaVu Sans",
        "monospace_family": "DejaVu Sans Mono",
    }
    try:
        drawn = subprocess.run(
            [sys.executable, "-P", "-c", _RENDERER],
            input=json.dumps(job).encode(),
            capture_output=True,
            timeout=_MAX_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"{path} takes over {_MAX_SECONDS} seconds to draw. {_AS_PNG}") from None
    if drawn.returncode:
        cause = drawn.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(f"{path} cannot be drawn: {cause[:100] or 'it is too large'}. {_AS_PNG}")
    return Image.open(io.BytesIO(drawn.stdout), formats=["PNG"]).convert("RGBA")


def _parse(path: Path) -> Element:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path} is past the limit of {_MAX_BYTES // 10**6} MB. {_AS_PNG}")
    data = path.read_bytes().lstrip()
    # Illustrator declares short entities for its namespaces. Others could expand without limit.
    plain = data.replace(b"\0", b"")
    short = re.findall(rb"""<!ENTITY\s+[\w.-]+\s+(?:"[^"&%<]{,200}"|'[^'&%<]{,200}')\s*>""", plain)
    if plain.count(b"<!ENTITY") > len(short) or (short and plain.count(b"&") > _MAX_ELEMENTS):
        raise InputError(
            f"{path} has XML entities that are not safe to expand. Save it as plain SVG."
        )
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, LookupError) as error:
        raise InputError(f"{path} is not valid SVG: {error}. Save or copy it again.") from None
    if _local_name(root.tag) != "svg":
        raise InputError(f"{path} is a web page or other XML, not a picture. Use PNG, JPEG or SVG.")
    return root


def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _links(element: Element) -> dict[str, str]:
    return {key: value.strip() for key, value in element.items() if _local_name(key) == "href"}


def _check_size(path: Path, root: Element) -> None:
    """Count the elements as they are drawn, since each <use> can multiply them."""
    by_link = {f"#{element.get('id')}": element for element in root.iter()}
    waiting, count = [(root, 0)], 0
    while waiting:
        element, depth = waiting.pop()
        count += 1
        if count > _MAX_ELEMENTS or depth > _MAX_DEPTH:
            raise InputError(f"{path} has too many parts, or nests them too deeply. {_AS_PNG}")
        links = _links(element).values() if _local_name(element.tag) == "use" else ()
        used = [by_link[link] for link in links if link in by_link]
        waiting += [(part, depth + 1) for part in (*element, *used)]


def _check_pictures(path: Path, root: Element) -> None:
    """Allow only bitmaps held in the file. An SVG inside an SVG could link to anything."""
    pixels = 0
    for element in root.iter():
        tag = _local_name(element.tag)
        for key, link in _links(element).items() if tag in ("image", "feImage", "use") else ():
            # Only <use> is sure never to take "#name" for the name of a file.
            if tag != "use" or not link.startswith("#"):
                data, bitmap = _bitmap(path, link)
                pixels += bitmap.width * bitmap.height
                # Written afresh, so that the renderer cannot read the link another way.
                kind = str(bitmap.format).lower().replace("mpo", "jpeg")
                element.set(key, f"data:image/{kind};base64,{base64.b64encode(data).decode()}")
    if pixels > _MAX_EMBEDDED_PIXELS:
        raise InputError(f"{path} holds over {_MAX_EMBEDDED_PIXELS // 10**6} megapixels. {_AS_PNG}")


def _bitmap(path: Path, link: str) -> tuple[bytes, Image.Image]:
    if not link.startswith("data:"):
        raise InputError(
            f"{path} links to {brief(link)}, and Mottle follows no links. "
            "Embed that in the SVG, or export the drawing as PNG."
        )
    kind, _, text = link.partition(",")
    data = unquote_to_bytes(text)
    try:
        data = base64.b64decode(data + b"==") if kind.endswith(";base64") else data
        return data, Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"])
    except (OSError, ValueError):
        raise InputError(
            f"{path} holds a picture that is not PNG, JPEG, GIF or WebP. {_AS_PNG}"
        ) from None


def _set_size(root: Element) -> None:
    """Declare a large size, as resvg rounds a small one to whole pixels and so stretches it."""
    size = [_pixels(root.get(key, "")) for key in ("width", "height")]
    box = root.get("viewBox", "").replace(",", " ").split()
    if all(size) and not box:
        root.set("viewBox", f"0 0 {size[0]} {size[1]}")
    if not all(size) and len(box) == 4:
        size = [_pixels(side) for side in box[2:]]
    if all(size):
        for key, side in zip(("width", "height"), size, strict=True):
            root.set(key, str(max(1, round(_SIDE * (side / max(size))))))


def _pixels(length: str) -> float:
    """A length in pixels, or 0 if it is relative or no length at all."""
    match = re.fullmatch(r"(\d*\.?\d+(?:e[-+]?\d+)?)([a-z]*)", length.strip().lower()[:50])
    pixels = float(match[1]) * _PIXELS_PER.get(match[2], 0) if match else 0
    return pixels if isfinite(pixels) else 0


def _fonts(path: Path, root: Element) -> list[str]:
    """The fonts that stand in for those not installed, if there is any text to draw."""
    from mottle.formats.typesetting.fonts import bundled_fonts
    from mottle.formats.typesetting.lettering import load_font

    if any(
        _local_name(element.tag) == "flowRoot" and "".join(element.itertext()).strip()
        for element in root.iter()
    ):
        raise InputError(f"{path} has flowed text, which cannot be drawn. Convert it to paths.")
    texts = ["".join(part.itertext()) for part in root.iter() if _local_name(part.tag) == "text"]
    for letter in sorted(set("".join(texts))):
        try:
            load_font(letter)
        except InputError:
            raise InputError(
                f"{path} has text with {letter!r}, which Mottle's font lacks. "
                "Convert the text to paths."
            ) from None
    return sorted(map(str, bundled_fonts().glob("DejaVu*.ttf"))) if texts else []

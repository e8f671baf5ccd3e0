"""Every file format: who writes it, which options it heeds, and what it cannot hold."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from mottle.export.artwork import Promise
from mottle.export.finish import Finish
from mottle.limits import MAX_HELD_PIXELS

_LEVEL = ("threshold", "invert")
_SHAPE = (*_LEVEL, "width", "min_feature", "one_piece")
_VECTOR = (*_SHAPE, "style", "pen")
_SOLID = (*_SHAPE, "solid", "thickness", "base")
_MAPS = ("maps", "normal", "bump", *_LEVEL)
_FILM = ("frames", "fps")
_TILES = (*_LEVEL, "tiles")

_NUMBER = re.compile(r"%0?(\d?)d|(##+)")
"""Where the frame's number goes in a name: f%04d.png or f####.png."""


@dataclass(frozen=True)
class Format:
    """`writer` is a module of this package and a function in it, imported on first use."""

    writer: str
    uses: tuple[str, ...] = ()
    extra: tuple[str, str] | None = None
    """The extra that it needs, and the module which that installs."""
    longest_side: int = 65_535

    def load(self) -> Any:
        """The function that takes an Output, the recipe's text and a file."""
        module, function = self.writer.split(".")
        return getattr(import_module(f"mottle.export.{module}"), function)


_JPEG = Format("pictures.jpeg", (*_MAPS, *_SHAPE), longest_side=65_500)
_TIFF = Format("pictures.tiff", _MAPS)
FRAMES = Format("pictures.save_png", ("frames",))
MOVING_WEBP = Format("animation.webp", _FILM, longest_side=16_383)
FORMATS = {
    ".png": Format("pictures.png", ("depth", *_MAPS, *_SHAPE)),
    ".jpg": _JPEG,
    ".jpeg": _JPEG,
    ".webp": Format("pictures.webp", (*_MAPS, *_SHAPE), longest_side=16_383),
    ".tif": _TIFF,
    ".tiff": _TIFF,
    ".gif": Format("animation.gif", _FILM),
    ".mp4": Format("animation.mp4", _FILM, ("video", "av"), longest_side=8192),
    ".svg": Format("svg.write", _VECTOR),
    ".pdf": Format("pdf.write", _VECTOR),
    ".dxf": Format("dxf.write", _VECTOR, ("dxf", "ezdxf")),
    ".stl": Format("meshes.stl", _SOLID),
    ".3mf": Format("meshes.three_mf", _SOLID),
    ".tmj": Format("tiles.tiled", _TILES),
    ".csv": Format("tiles.csv", _TILES),
    ".txt": Format("tiles.text", _TILES),
    ".npy": Format("data.npy"),
    ".npz": Format("data.npz"),
    ".toml": Format("data.toml"),
    ".rle": Format("data.own"),
    ".ifs": Format("data.own"),
    ".json": Format("data.own"),
}
_OWNERS = {
    ".rle": "Life patterns",
    ".ifs": "IFS maps",
    ".json": "a maze's graph; --json prints figures",
}


def formats_for(paths: Iterable[Path], finish: Finish, frames_asked: bool) -> dict[Path, Format]:
    """Each path's format. Asking for frames makes a WebP move, or numbers a lone PNG."""
    found = {path: FORMATS[path.suffix.lower()] for path in paths}
    for path in found:
        if path.suffix.lower() == ".webp" and finish.given().keys() & _FILM:
            found[path] = MOVING_WEBP
        elif path.suffix.lower() == ".png" and _NUMBER.search(path.name):
            found[path] = FRAMES
    if frames_asked and not any("frames" in one.uses for one in found.values()):
        found |= {path: FRAMES for path in found if path.suffix.lower() == ".png"}
    return found


def numbered(path: Path, number: int) -> Path:
    """The path of one frame."""
    name = path.name if _NUMBER.search(path.name) else f"{path.stem}-####{path.suffix}"
    filled = _NUMBER.sub(
        lambda m: str(number).zfill(len(m[2] or "") or int(m[1] or 1)), name, count=1
    )
    return path.with_name(filled)


def refusal(path: Path, chosen: Format, finish: Finish, promise: Promise) -> str | None:
    """Why this result cannot be written to this path, if it cannot."""
    suffix, held = path.suffix.lower(), chosen is MOVING_WEBP or path.suffix.lower() == ".gif"
    shaped = finish.min_feature or finish.one_piece
    if promise.pages > 1 and suffix not in (".pdf", ".toml"):
        return f"a book of {promise.pages} mazes is a .pdf"
    if promise.pages > 1 and (shaped or finish.invert or finish.style != "fill"):
        return "a book is drawn in the plain style only"
    if suffix in _OWNERS and suffix != promise.own_suffix:
        return f"{suffix} is for {_OWNERS[suffix]}"
    if max(promise.size) > chosen.longest_side:
        return f"the format's limit is {chosen.longest_side} pixels a side"
    if held and (finish.frames or 2) * promise.size[0] * promise.size[1] > MAX_HELD_PIXELS:
        return f"it holds {MAX_HELD_PIXELS // 10**6} million pixels; .mp4 has no limit"
    if suffix == ".gif" and finish.fps > 50:
        return "a GIF plays at most 50 frames a second"
    if (
        "min_feature" in chosen.uses
        and finish.min_feature
        and not (finish.width or promise.pixel_mm)
    ):
        return "min_feature needs the real size. Add --width, as in 200mm"
    if "solid" in chosen.uses and finish.solid != "extrude" and shaped:
        return "min_feature and one_piece shape outlines, so they need --solid extrude"
    if "solid" in chosen.uses and finish.solid == "cylinder" and not promise.joins_sideways:
        return "a cylinder would have a seam. Use --edges wrap"
    return None

"""Game maps: Tiled's JSON, CSV and text."""

import json
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngImageFile

from mottle.base.errors import RunError
from mottle.formats.artwork import TileMap
from mottle.formats.output import Output
from mottle.formats.recipe_text import tokens

_TILE = 16
_FILL_AND_EDGE = {"floor": ("#e9dfc8", "#ddd1b6"), "wall": ("#3a3547", "#2b2736")}


def _game_map(output: Output) -> TileMap:
    level = output.artwork.tile_map(output.threshold, output.options.tiles)
    if output.options.invert:
        level = TileMap((level.tiles == 0).astype(np.uint8))
    if not level.tiles.any():
        raise RunError("The pattern is empty, so the map would have no walls.")
    return level


def csv(output: Output, _recipe: str, file: BinaryIO) -> None:
    """A number for each tile; 0 is floor."""
    np.savetxt(file, _game_map(output).tiles, "%d", ",")


def text(output: Output, _recipe: str, file: BinaryIO) -> None:
    """# for wall and . for floor."""
    letters = np.where(_game_map(output).tiles > 0, np.uint8(ord("#")), np.uint8(ord(".")))
    file.write(np.pad(letters, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes())


def tiled(output: Output, recipe: str, file: BinaryIO, tile_set: str) -> None:
    """A Tiled map, with the start and goal as point objects."""
    level = _game_map(output) if output.options.invert else _with_ends(_game_map(output))
    height, width = level.tiles.shape
    shown = {"opacity": 1, "visible": True, "x": 0, "y": 0}
    tile = {"tilewidth": _TILE, "tileheight": _TILE}
    objects = [
        {"id": number, "name": name, "type": name, "point": True, "visible": True, "rotation": 0}
        | {"x": (x + 0.5) * _TILE, "y": (y + 0.5) * _TILE, "width": 0, "height": 0}
        for number, name, (x, y) in zip((1, 2), ("start", "goal"), level.ends, strict=False)
    ]
    carried = {"name": "recipe", "type": "string", "value": " ".join(tokens(recipe))}
    document: dict[str, Any] = {
        "type": "map", "version": "1.10", "tiledversion": "1.10.2", "orientation": "orthogonal",
        "renderorder": "right-down", "infinite": False, "width": width, "height": height, **tile,
        "nextlayerid": 3, "nextobjectid": 3,
        "properties": [carried] if recipe else [],
        "tilesets": [{
            "firstgid": 1, "name": "mottle", "image": tile_set, "imagewidth": 2 * _TILE,
            "imageheight": _TILE, "columns": 2, "tilecount": 2, "margin": 0, "spacing": 0, **tile,
            "tiles": [{"id": number, "type": name} for number, name in enumerate(_FILL_AND_EDGE)],
        }],
        "layers": [
            {"id": 1, "name": "ground", "type": "tilelayer", "width": width, "height": height,
             "data": (1 + (level.tiles > 0)).ravel().tolist(), **shown},
            {"id": 2, "name": "places", "type": "objectgroup", "draworder": "topdown",
             "objects": objects, **shown},
        ],
    }  # fmt: skip
    file.write(json.dumps(document, separators=(",", ":")).encode())


def tile_set(_output: Output, _recipe: str, file: BinaryIO) -> None:
    """The floor tile and the wall tile."""
    _tile_picture().save(file, "PNG")


def is_tile_set(path: Path) -> bool:
    """Whether a file is the picture that `tile_set` writes, and has not been painted over."""
    ours = _tile_picture()
    try:
        with PngImageFile(path) as found:
            return found.size == ours.size and found.tobytes() == ours.tobytes()
    except (OSError, SyntaxError, ValueError):
        return False


def _tile_picture() -> Image.Image:
    picture = Image.new("RGB", (2 * _TILE, _TILE))
    for place, (face, edge) in enumerate(_FILL_AND_EDGE.values()):
        ImageDraw.Draw(picture).rectangle(
            (place * _TILE, 0, (place + 1) * _TILE - 1, _TILE - 1), face, edge
        )
    return picture


def _with_ends(level: TileMap) -> TileMap:
    """The map with a start and goal: its own, or two far-apart tiles of its largest room."""
    from scipy import ndimage
    from skimage.graph import MCP

    rooms, count = ndimage.label(level.tiles == 0)
    if level.ends or not count:
        return level
    room = rooms == np.bincount(rooms[rooms > 0]).argmax()
    ends = [np.unravel_index(room.argmax(), room.shape)]
    for _ in range(2):
        steps, _ = MCP(np.where(room, 1.0, -1), fully_connected=False).find_costs(ends[-1:])
        ends.append(np.unravel_index(np.where(room, steps, -1).argmax(), room.shape))
    return TileMap(level.tiles, tuple(sorted((int(x), int(y)) for y, x in ends[1:])))

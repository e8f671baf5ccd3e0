"""DXF in millimetres, with y up. It is always lines, since cutters follow lines."""

import io
from typing import BinaryIO

import ezdxf.filemanagement
from ezdxf import units
from ezdxf.enums import TextEntityAlignment

from mottle.export.output import Output
from mottle.export.paths import is_closed
from mottle.recipe_text import tokens


def write(output: Output, recipe: str, file: BinaryIO) -> None:
    """A polyline for each path."""
    document = ezdxf.filemanagement.new("R2010", units=units.MM)
    for number, token in enumerate(tokens(recipe, 200)):
        document.header.custom_vars.append(f"mottle{number}", token)
    (sheet,), scale = output.artwork.sheets(), output.pixel_mm
    space, height = document.modelspace(), sheet.size[1]
    for place, layer in enumerate(sheet.layers):
        document.layers.add(layer.name)
        for path in layer.paths if place else output.paths:
            points = (path * [1, -1] + [0, height]) * scale
            line = space.add_lwpolyline([], close=is_closed(path), dxfattribs={"layer": layer.name})
            # All at once: adding points one by one copies the whole line each time.
            line.lwpoints.extend(
                [(x, y, 0, 0, 0) for x, y in points[: len(path) - line.closed].round(5).tolist()]
            )
    for label in sheet.labels:
        text = space.add_text(
            label.text.replace("%", "%%%").replace("^", "^ "), height=0.73 * label.size * scale
        )
        text.set_placement(
            (label.x * scale, (height - label.y) * scale), align=TextEntityAlignment.CENTER
        )
    stream = io.StringIO()
    document.write(stream)
    file.write(stream.getvalue().encode())

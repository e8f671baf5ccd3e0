"""Solids as STL and 3MF."""

from math import ceil
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from mottle.base.errors import RunError
from mottle.formats.output import Output
from mottle.formats.recipe_text import tokens
from mottle.geometry import solid
from mottle.geometry.outline import rings

_LEAST_SAMPLES, _MOST_SAMPLES = 400**2, 900**2
_BATCH = 50_000

_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_CONTENT_TYPES = (
    f'<Types xmlns="{_PACKAGE}/content-types">'
    '<Default Extension="rels" '
    'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="model" '
    'ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>'
    '<Default Extension="txt" ContentType="text/plain"/></Types>'
)
_MODEL_LINK = (
    '<Relationship Id="model" Target="/3D/3dmodel.model" '
    'Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/>'
)
# Without this, a program that edits the model may drop the recipe.
_RECIPE_LINK = (
    '<Relationship Id="recipe" Target="/Metadata/recipe.txt" '
    f'Type="{_PACKAGE}/relationships/mustpreserve"/>'
)
_MODEL = (
    '<?xml version="1.0" encoding="UTF-8"?><model unit="millimeter" '
    'xmlns="http://schemas.microsoft.com/3dmanufacturing/core/2015/02">'
    '<resources><object id="1" type="model"><mesh>'
)


def mesh_of(output: Output) -> solid.Mesh:
    """The solid that the options ask for."""
    options, size = output.options, np.multiply(output.size, output.pixel_mm)
    usual = output.artwork.forecast.thickness
    thickness = options.thickness or (usual * output.pixel_mm if usual else 2)
    if options.solid == "extrude":
        # Keep a hair's breadth from the plate's edge, so that no two faces share a plane.
        inset = 2e-5 * size.max()
        scale = (size - 2 * inset) / output.size
        outlines = [ring * scale + inset for ring in rings(output.shape)]
        return solid.extrude(outlines, size, options.base, thickness)
    pixels = output.size[0] * output.size[1]
    scale = (min(max(pixels, _LEAST_SAMPLES), _MOST_SAMPLES) / pixels) ** 0.5
    width, height = (max(3, ceil(side * scale)) for side in output.size)
    heights = output.heights((width, height))
    if options.threshold:
        level = 1 - options.threshold if options.invert else options.threshold
        heights = ((heights - level) * 6 + 0.5).clip(0, 1)
    if not np.ptp(heights):
        raise RunError("The pattern is empty, so the solid would be blank.")
    if options.solid == "relief":
        return solid.relief(options.base + thickness * heights, size)
    return solid.cylinder(thickness * heights, size, options.base)


def stl(output: Output, _recipe: str, file: BinaryIO) -> None:
    """Binary STL, which has no room for a recipe."""
    mesh = _mesh_with_figures(output)
    file.write(b"Mottle, in millimetres".ljust(80) + len(mesh.faces).to_bytes(4, "little"))
    for at in range(0, len(mesh.faces), _BATCH):
        corners = mesh.vertices[mesh.faces[at : at + _BATCH]]
        records = np.zeros(
            len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("", "<u2")]
        )
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        records["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-30)
        records["corners"] = corners
        file.write(records.tobytes())


def three_mf(output: Output, recipe: str, file: BinaryIO) -> None:
    """3MF, with the recipe in an uncompressed part, so that a search of the bytes finds it."""
    mesh = _mesh_with_figures(output)
    links = _MODEL_LINK + (_RECIPE_LINK if recipe else "")
    parts = {
        "[Content_Types].xml": _CONTENT_TYPES,
        "_rels/.rels": f'<Relationships xmlns="{_PACKAGE}/relationships">{links}</Relationships>',
    }
    if recipe:
        parts["Metadata/recipe.txt"] = " ".join(tokens(recipe))
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=2) as package:
        for name, text in parts.items():
            package.writestr(ZipInfo(name), text)
        with package.open("3D/3dmodel.model", "w") as model:
            model.write(_MODEL.encode())
            for tag, row, values in (
                ("vertices", '<vertex x="%.9g" y="%.9g" z="%.9g"/>', mesh.vertices),
                ("triangles", '<triangle v1="%d" v2="%d" v3="%d"/>', mesh.faces),
            ):
                model.write(f"<{tag}>".encode())
                for part in np.split(values, range(_BATCH, len(values), _BATCH)):
                    model.write((row * len(part) % tuple(part.ravel().tolist())).encode())
                model.write(f"</{tag}>".encode())
            model.write(b'</mesh></object></resources><build><item objectid="1"/></build></model>')


def _mesh_with_figures(output: Output) -> solid.Mesh:
    mesh = mesh_of(output)
    extents = np.ptp(mesh.vertices, axis=0).astype(float).round(3).tolist()
    output.figures.update(triangles=len(mesh.faces), solid_mm=extents)
    return mesh

from itertools import pairwise

import ezdxf
import numpy as np
import pypdfium2
import pytest
import shapely
import svgelements

import mottle
from mottle.geometry.outline import bitmap


def svg_lines(path):
    """Each subpath, in millimetres."""
    shapes = [
        part
        for part in svgelements.SVG.parse(path, ppi=25.4).elements()
        if isinstance(part, svgelements.Path)
    ]
    return [
        np.array([tuple(step.end) for step in line])
        for shape in shapes
        for line in shape.as_subpaths()
    ]


def dxf_lines(path, height):
    document = ezdxf.readfile(path)
    assert document.units == ezdxf.units.MM
    assert not document.audit().has_errors
    assert all(line.closed for line in document.modelspace())
    return [
        np.array(line.get_points("xy")) * [1, -1] + [0, height] for line in document.modelspace()
    ]


def even_odd(lines):
    shape = shapely.Polygon()
    for line in sorted(lines, key=len):
        shape = shape.symmetric_difference(shapely.Polygon(line).buffer(0))
    return shape


def material(artwork):
    return np.asarray(artwork.image().convert("L")) < 255 * (1 - artwork.level)


@pytest.mark.parametrize("kind", ["svg", "svg outline", "dxf", "pdf"])
def test_outlines_match_the_picture_at_real_size(artwork, kind):
    (width, height), name = artwork.recipe.size, f"a.{kind[:3]}"
    artwork.save(name, width=f"{width / 10}cm", style="outline" if "outline" in kind else "fill")
    if kind == "pdf":
        page = pypdfium2.PdfDocument(name)[0]
        assert page.get_width() == pytest.approx(width * 72 / 25.4, abs=0.01)
        assert {part.type for part in page.get_objects()} == {pypdfium2.raw.FPDF_PAGEOBJ_PATH}
        drawn = (
            np.asarray(page.render(4 * 25.4 / 72).to_pil().convert("L").resize((width, height)))
            < 128
        )
    else:
        lines = dxf_lines(name, height) if kind == "dxf" else svg_lines(name)
        assert kind == "dxf" or all((line[0] == line[-1]).all() for line in lines)
        drawn = bitmap(even_odd(lines), (width, height))
    assert (drawn != material(artwork)).mean() < 0.02


def test_cells_keep_exact_square_edges(cells):
    cells.save("a.svg", width="50mm")
    lines = svg_lines("a.svg")
    assert np.concatenate(lines) == pytest.approx(np.concatenate(lines).round(), abs=1e-3)
    assert even_odd([line.round() for line in lines]).area == cells.array.sum()


def test_a_higher_threshold_takes_less(tones):
    assert tones.shape(0.3).area > tones.shape(0.5).area > tones.shape(0.7).area


def test_centre_lines_stay_inside_and_the_pen_travels_little(texture):
    texture.save("a.svg", width="330mm", style="centerline")
    lines, shape = svg_lines("a.svg"), texture.shape(0.5)
    drawn = shapely.MultiLineString(lines)
    assert shape.buffer(0.5).contains(drawn)
    assert drawn.length == pytest.approx(shape.length / 2, rel=0.2)
    travel = sum(np.hypot(*(b[0] - a[-1])) for a, b in pairwise(lines))
    assert travel < 0.5 * drawn.length


def test_concentric_lines_ink_in_the_shape(tones):
    tones.save("a.svg", width="300mm", style="concentric", pen="2mm")
    inked, shape = shapely.MultiLineString(svg_lines("a.svg")).buffer(1), tones.shape(0.5)
    assert inked.symmetric_difference(shape).area < 0.08 * shape.area


@pytest.mark.parametrize("source", ["tones", "texture", "cells", "fern", "field", "maze"])
def test_a_panel_is_one_piece_with_nothing_too_fine(request, source):
    artwork = request.getfixturevalue(source)
    figures = artwork.save(
        "a.svg", width="200mm", min_feature="1.5mm", one_piece=True, style="outline"
    )
    panel = even_odd(svg_lines("a.svg"))
    assert (panel.geom_type, figures["pieces"]) == ("Polygon", 1)
    assert min(figures["thinnest_mm"], figures["narrowest_gap_mm"]) >= 1.5
    assert panel.buffer(-0.7).geom_type == "Polygon", "a neck is too thin"
    assert panel.buffer(-0.7).buffer(1.2).contains(panel), "a part is too thin"
    assert len(panel.buffer(0.7).interiors) == len(panel.interiors), "a gap is too narrow"
    assert panel.area < 0.8 * panel.envelope.area


def test_bridges_are_the_fewest_and_shortest():
    blocks = np.zeros((40, 60), np.uint8)
    blocks[15:25, 4:14] = blocks[15:25, 16:26] = 1
    pattern = mottle.grow("life", start=blocks, edges="dead", size=(600, 400), zoom=10, steps=0)
    assert pattern.save("a.svg", width="600mm", one_piece=True)["bridges"] == 2
    added = even_odd(svg_lines("a.svg")).intersection(shapely.box(5, 5, 595, 395)).area - 2 * 100**2
    assert added == pytest.approx((20 + 35) * 2.4, rel=0.05)


def test_a_maze_is_never_blocked(maze):
    with pytest.raises(mottle.InputError, match=r"block the solution|too fine|whole pattern"):
        maze.save("a.svg", width="60mm", min_feature="3mm")


def test_a_dxf_states_its_extents_and_opens_on_them(tones):
    tones.save("a.dxf", width="300mm")
    document = ezdxf.readfile("a.dxf")
    points = np.concatenate([line.get_points("xy") for line in document.modelspace()])
    low, high = points.min(axis=0), points.max(axis=0)
    assert document.header["$EXTMIN"] == pytest.approx((*low, 0))
    assert document.header["$EXTMAX"] == pytest.approx((*high, 0))
    assert document.header["$LIMMAX"] == pytest.approx((300, 180))
    (view,) = document.viewports.get("*Active")
    assert tuple(view.dxf.center)[:2] == pytest.approx((low + high) / 2)
    assert 1 < view.dxf.height / max(high - low) < 1.2


def test_a_dxf_that_reaches_the_origin_has_true_extents(texture):
    texture.save("a.dxf", width="330mm", one_piece=True)
    header = ezdxf.readfile("a.dxf").header
    assert (header["$EXTMIN"], header["$EXTMAX"]) == ((0, 0, 0), (330, 210, 0))

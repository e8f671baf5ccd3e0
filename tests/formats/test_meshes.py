from xml.etree import ElementTree
from zipfile import ZipFile

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import mottle

pytestmark = pytest.mark.slow


def sound(path):
    mesh = trimesh.load_mesh(path)
    assert (mesh.is_watertight, mesh.is_winding_consistent, mesh.body_count) == (True, True, 1)
    assert mesh.volume > 0
    return mesh


@pytest.mark.parametrize("suffix", ["stl", "3mf"])
def test_an_extrusion_is_the_picture_on_a_plate(artwork, suffix):
    width, height = artwork.recipe.size
    artwork.save(f"a.{suffix}", width=width, thickness="5mm", base="0.1cm")
    mesh, shape = sound(f"a.{suffix}"), artwork.shape(artwork.level)
    assert mesh.extents == pytest.approx([width, height, 6])
    assert mesh.volume == pytest.approx(width * height + 5 * shape.area, rel=1e-3)
    top = mesh.triangles_center[:, 2] > 5.9
    assert mesh.area_faces[top].sum() == pytest.approx(shape.area, rel=1e-3), "faces overlap"
    x, y, _ = np.average(mesh.triangles_center[top], 0, mesh.area_faces[top])
    assert (x, height - y) == pytest.approx(shape.centroid.coords[0], abs=0.05)


@given(arrays(np.uint8, (7, 9), elements=st.integers(0, 1), fill=st.nothing()).filter(np.any))
def test_any_cells_are_watertight(cells):
    mottle.grow("life", start=cells, size=(9, 7), edges="dead", steps=0).save(
        "a.stl", width=9, thickness=1, base=1
    )
    assert sound("a.stl").volume == pytest.approx(63 + cells.sum(), rel=1e-3)


@pytest.mark.parametrize("values", [(0, 1), (0, 0.5, 1), (0.5, 0.5, 0.5, 0, 1)])
def test_checkerboards_and_values_at_the_threshold(values):
    v = np.take(values, np.indices((1300, 1290)).sum(axis=0) % len(values))
    v[40:], v[:, 50:] = 0, 0  # A grid this large is traced as it is, without refining.
    mottle.grow("gray-scott", start={"u": v, "v": v}, steps=0).save("a.stl")
    sound("a.stl")


def test_a_relief_keeps_the_picture_the_right_way_round(tones):
    tones.save("a.stl", solid="relief", width=300, thickness=4)
    x, y, z = sound("a.stl").vertices.T
    assert (np.ptp(x), np.ptp(y), z.max()) == pytest.approx((300, 180, 6), abs=0.05)
    assert z[(x > 110) & (y < 80)].max() < 2.05 < z[(x > 110) & (y > 100)].mean()


def test_a_roller_has_no_seam_and_reads_from_outside(texture, tones):
    texture.save("a.3mf", solid="cylinder", width="100mm")
    mesh = sound("a.3mf")
    radii = np.hypot(*mesh.vertices[:, :2].T)
    assert (radii.min(), radii.max()) == pytest.approx(
        100 / 2 / np.pi + np.array([-2, 2]), abs=0.05
    )
    outer = mesh.edges[(radii[mesh.edges] > 15).all(axis=1)]
    across = (mesh.vertices[outer[:, 0], 1] >= 0) & (mesh.vertices[outer[:, 1], 1] < 0)
    steps = np.ptp(radii[outer], axis=1)
    assert steps[across].max() <= steps[~across].max()

    tones.save("b.stl", solid="cylinder", width="100mm")
    x, y, z = sound("b.stl").vertices.T
    raised_low = (np.hypot(x, y) > 17) & (z < 25)
    assert 0 < np.arctan2(y, x)[raised_low].min() < np.arctan2(y, x)[raised_low].max() < 2.2


def test_a_3mf_asks_editors_to_keep_its_recipe(cells):
    cells.save("a.3mf")
    with ZipFile("a.3mf") as package:
        links = ElementTree.fromstring(package.read("_rels/.rels"))
        assert package.read("Metadata/recipe.txt").startswith(b"mottle-recipe:")
    assert {link.get("Target"): link.get("Type") for link in links} == {
        "/3D/3dmodel.model": "http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel",
        "/Metadata/recipe.txt": "http://schemas.openxmlformats.org/package/2006/relationships/mustpreserve",
    }

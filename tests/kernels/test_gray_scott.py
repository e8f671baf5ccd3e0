import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mottle import GrayScott, grow
from mottle.kernels import gray_scott as kernel
from tests import references

pytestmark = pytest.mark.filterwarnings("ignore:The pattern died")


def noisy(shape):
    rng = np.random.default_rng(1)
    return {"u": rng.uniform(0.4, 0.9, shape), "v": rng.uniform(0, 0.4, shape)}


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 200), (7, 13), (13, 7), (65, 47), (5, 1100)])
@pytest.mark.parametrize("edges", ["wrap", "reflect"])
@pytest.mark.parametrize("form", [{}, {"stencil": 9, "du": 0.3, "dv": 0.15}, {"dt": 0.4}])
def test_agrees_with_float64_reference(shape, edges, form):
    start = noisy(shape)
    pattern = grow(GrayScott(edges=edges, **form), start=start, steps=100, seed=0)
    u, v = references.gray_scott(pattern.system, start["u"], start["v"], 100)
    assert np.abs(pattern.state["u"] - u).max() < 1e-4
    assert np.abs(pattern.array - v).max() < 1e-4


@pytest.mark.parametrize("edges", ["wrap", "reflect"])
@pytest.mark.parametrize("size", [(45, 31), (410, 403)])
def test_masked_and_clipped_forms_agree_with_reference(edges, size):
    inside = np.random.default_rng(2).random(size[::-1]) < 0.97
    options = {"preset": "turing", "edges": edges, "mask": inside, "size": size, "seed": 1}
    start, end = (grow("gray-scott", steps=steps, **options) for steps in (0, 100))
    _, v = references.gray_scott(end.system, start.state["u"], start.array, 100, inside)
    assert np.abs(end.array - v).max() < 1e-4
    assert not end.array[~inside].any()


@given(
    shape=st.tuples(st.integers(1, 70), st.integers(1, 70)),
    tile=st.integers(1, 40),
    chunks=st.lists(st.integers(0, 20), max_size=4),
    threads=st.integers(1, 5),
    wrap=st.booleans(),
    nine_point=st.booleans(),
)
def test_bits_survive_any_tiling_chunking_and_threads(
    shape, tile, chunks, threads, wrap, nine_point
):
    rule = kernel.Rule(0.035, 0.06, 0.2, 0.1, 1, nine_point, wrap, False)
    start = np.array(list(noisy(shape).values()), np.float32)
    whole, _ = kernel.advance(start.copy(), start.copy(), None, rule, sum(chunks), 1)
    now, spare = start.copy(), start.copy()
    with pytest.MonkeyPatch.context() as patch:
        for name in ("_TILE_WIDTH", "_TILE_HEIGHT", "_CELLS_PER_THREAD"):
            patch.setattr(kernel, name, tile)
        for steps in chunks:
            now, spare = kernel.advance(now, spare, None, rule, steps, threads)
    assert now.tobytes() == whole.tobytes()


def test_quiet_regions_hold_no_denormals():
    pattern = grow(GrayScott(), size=200, start="text:.", steps=1500, seed=1)
    assert pattern.array.min() > np.finfo(np.float32).tiny


@pytest.mark.parametrize("start", GrayScott.inputs["start"].names)
def test_a_run_takes_at_most_24_bytes_a_cell(start):
    options = {"start": start, "mask": "disc", "steps": 20, "seed": 1, "threads": 2}
    grow(GrayScott(), size=64, **options)
    tracemalloc.start()
    grow(GrayScott(), size=1500, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak <= 24 * 1500**2

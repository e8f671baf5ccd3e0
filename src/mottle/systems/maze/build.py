"""Grow, plug, smooth and verify, until a maze passes."""

from dataclasses import dataclass
from random import Random

import shapely

from mottle.base.errors import RunError
from mottle.geometry.outline import Shape, moved
from mottle.systems.maze.gates import Gate, cut, place_gates
from mottle.systems.maze.ground import Ground, prepare
from mottle.systems.maze.layout import Layout
from mottle.systems.maze.plugs import plugged
from mottle.systems.maze.proportions import Flawed
from mottle.systems.maze.verify import Proof, verify, verify_pixels
from mottle.systems.maze.walls import grow_field, trace_walls

_ATTEMPTS = 12


@dataclass(frozen=True)
class Puzzle:
    """A verified maze. The walls are in pixels, exactly as they are written."""

    walls: Shape
    ground: Ground
    gates: tuple[Gate, Gate]
    proof: Proof
    seed: int
    steps: int
    attempt: int


def build(layout: Layout) -> Puzzle:
    """The first attempt that passes. Each draws on its own stream of the seed."""
    ground = prepare(layout)
    gates = place_gates(layout.design, ground, layout.zoom)
    for attempt in range(_ATTEMPTS):
        try:
            return _attempt(layout, ground, gates, attempt)
        except Flawed as flaw:
            reason = flaw
    raise RunError(
        f"No sound maze grew in {_ATTEMPTS} attempts; in the last, {reason}. "
        "Try a larger size or a simpler mask."
    )


def _attempt(layout: Layout, ground: Ground, gates: tuple[Gate, Gate], attempt: int) -> Puzzle:
    cells, steps = grow_field(ground, gates, layout.seed, attempt)
    lines = trace_walls(cells, ground).relaxed(gates, 15)
    random = Random(layout.seed * _ATTEMPTS + attempt)
    lines, loops = plugged(lines, ground, gates, layout.design, random)
    floor = lines.tidied().relaxed(gates, 50).tidied().relaxed(gates, 70).floor(ground)
    zoom, arithmetic = layout.zoom, ground.arithmetic
    walls = cut(ground.outline.difference(floor), ground, gates).simplify(0.02)
    walls = shapely.set_precision(moved(walls, zoom), 0.01)
    outline = moved(ground.outline, zoom)
    proof = verify(walls, outline, gates, zoom, loops, arithmetic)
    if zoom < 1.8:  # At a larger zoom walls are 12 pixels thick, and rounding cannot break one.
        verify_pixels(walls, outline, layout.size, zoom, loops, arithmetic)
    return Puzzle(walls, ground, gates, proof, layout.seed, steps, attempt)

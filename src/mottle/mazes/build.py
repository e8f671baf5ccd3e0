"""Grow, plug, smooth and verify, until a maze passes."""

from dataclasses import dataclass
from random import Random

import shapely

from mottle.errors import RunError
from mottle.mazes.gates import Gate, cut, place_gates
from mottle.mazes.ground import Ground, prepare
from mottle.mazes.measures import Flawed
from mottle.mazes.plugs import plugged
from mottle.mazes.recipe import MazeRecipe
from mottle.mazes.verify import Proof, verify, verify_pixels
from mottle.mazes.walls import grow_field, trace_walls
from mottle.render.outline import Shape, moved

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


def build(recipe: MazeRecipe) -> Puzzle:
    """The first attempt that passes. Each draws on its own stream of the seed."""
    ground = prepare(recipe)
    gates = place_gates(recipe.design, ground, recipe.zoom)
    for attempt in range(_ATTEMPTS):
        try:
            return _attempt(recipe, ground, gates, attempt)
        except Flawed as flaw:
            reason = flaw
    raise RunError(
        f"No sound maze grew in {_ATTEMPTS} attempts; in the last, {reason}. "
        "Try a larger size or a simpler mask."
    )


def _attempt(recipe: MazeRecipe, ground: Ground, gates: tuple[Gate, Gate], attempt: int) -> Puzzle:
    field, steps = grow_field(ground, gates, recipe.seed, attempt)
    lines = trace_walls(field, ground).relaxed(gates, 15)
    random = Random(recipe.seed * _ATTEMPTS + attempt)
    lines, loops = plugged(lines, ground, gates, recipe.design, random)
    floor = lines.tidied().relaxed(gates, 50).tidied().relaxed(gates, 70).floor(ground)
    zoom, arithmetic = recipe.zoom, ground.arithmetic
    walls = cut(ground.outline.difference(floor), ground, gates).simplify(0.02)
    walls = shapely.set_precision(moved(walls, zoom), 0.01)
    outline = moved(ground.outline, zoom)
    proof = verify(walls, outline, gates, zoom, loops, arithmetic)
    if zoom < 1.8:  # Beyond that, the thinnest wall is a dozen pixels.
        verify_pixels(walls, outline, recipe.size, zoom, loops, arithmetic)
    return Puzzle(walls, ground, gates, proof, recipe.seed, steps, attempt)

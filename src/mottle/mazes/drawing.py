"""A puzzle on paper: walls, arrows, the key, the heading, and the pages of a book."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from mottle.mazes.build import Puzzle
from mottle.mazes.gates import Gate
from mottle.mazes.measures import CORRIDOR
from mottle.mazes.recipe import NUMBERING, MazeRecipe
from mottle.render.outline import Shape, moved, rings
from mottle.render.palette import Colour, ends
from mottle.render.sheet import Label, Layer, Sheet

_KEY_COLOUR = (226, 50, 60)
_ARROW = [(0, -0.13), (0.7, -0.13), (0.7, -0.42), (1.35, 0), (0.7, 0.42), (0.7, 0.13), (0, 0.13)]


def puzzle_sheet(
    recipe: MazeRecipe, puzzle: Puzzle, heading: str, solved: bool, font: bytes | None
) -> Sheet:
    """One maze. The walls are the same with or without the solution."""
    paper, ink = ends(recipe.palette)
    layers = [Layer("walls", rings(puzzle.walls), ink)]
    if solved:
        line = shapely.get_coordinates(
            shapely.LineString(puzzle.proof.solution).simplify(0.02 * recipe.zoom)
        )
        layers.append(Layer("solution", [line], _KEY_COLOUR, 0.24 * CORRIDOR * recipe.zoom))
    if recipe.design.markers:
        marks = [_marker(gate, leaving) for leaving, gate in enumerate(puzzle.gates)]
        layers.append(Layer("markers", rings(moved(shapely.union_all(marks), recipe.zoom)), ink))
    labels = [_heading(recipe, heading, ink, font)] if heading else []
    title = recipe.design.title or ("Mazes" if recipe.design.count > 1 else "Maze")
    return Sheet(recipe.paper, recipe.pixel_mm, paper, layers, labels, title)


def _heading(recipe: MazeRecipe, text: str, ink: Colour, font: bytes | None) -> Label:
    """As large as its band allows, or smaller if its letters need that to stay on the page."""
    from mottle.inputs.shaping import EM

    baseline = recipe.margin + 0.5 * recipe.heading - CORRIDOR * recipe.zoom
    label = Label(text, recipe.size[0] / 2, baseline, 0.5 * recipe.heading, ink, font)
    left, _, right, top = label.line.bounds()
    span = 2 * max(label.line.width / 2 - left, right - label.line.width / 2)
    fit = EM * min(0.88 * recipe.size[0] / max(span, 1), baseline / max(top, 1))
    return replace(label, size=min(label.size, fit))


def book_sheets(
    recipe: MazeRecipe, puzzles: Sequence[Puzzle], font: bytes | None
) -> Iterator[Sheet]:
    """A page a puzzle, and then the keys, four to a page. A solved book is only the keys."""
    from mottle.inputs.fonts import has_letters

    title, (width, height) = recipe.design.title, recipe.size
    for number, puzzle in enumerate(() if recipe.design.solved else puzzles, 1):
        if font is None or has_letters(font, NUMBERING):
            yield puzzle_sheet(
                recipe, puzzle, f"{title}: {number}" if title else str(number), False, font
            )
            continue
        sheet, size = puzzle_sheet(recipe, puzzle, title, False, font), 0.3 * recipe.heading
        at_foot = Label(str(number), width / 2, height - 0.7 * size, size, ends(recipe.palette)[1])
        yield replace(sheet, labels=[*sheet.labels, at_foot])
    for first in range(0, len(puzzles), 4):
        keys = [
            puzzle_sheet(recipe, puzzle, f"Solution {first + place + 1}", True, None)
            for place, puzzle in enumerate(puzzles[first : first + 4])
        ]
        yield _four_up(keys)


def _four_up(sheets: list[Sheet]) -> Sheet:
    scale, layers, labels = 0.47, [], []
    for place, sheet in enumerate(sheets):
        corner = (np.array([place % 2, place // 2]) * scale + 0.5 - scale) * sheet.size
        layers += [
            replace(
                layer,
                paths=[path * scale + corner for path in layer.paths],
                pen=layer.pen and layer.pen * 0.7,
            )
            for layer in sheet.layers
        ]
        labels += [
            replace(
                label,
                x=label.x * scale + corner[0],
                y=label.y * scale + corner[1],
                size=label.size * 0.6,
            )
            for label in sheet.labels
        ]
    return replace(sheets[0], layers=layers, labels=labels)


def _marker(gate: Gate, leaving: int) -> Shape:
    """An arrow at a gap; in a clearing, a dot to start from or a target to reach."""
    if gate.outward is None:
        dot = shapely.Point(gate.at).buffer(0.3 * CORRIDOR)
        ring = dot.exterior.buffer(0.45 * CORRIDOR).difference(dot.buffer(0.25 * CORRIDOR))
        return dot.union(ring) if leaving else dot
    forward = gate.outward if leaving else -gate.outward
    tail = gate.toward((0.05 if leaving else 1.4) * CORRIDOR)
    axes = np.array([forward, [-forward[1], forward[0]]]) * CORRIDOR
    return shapely.Polygon(tail + np.array(_ARROW) @ axes)

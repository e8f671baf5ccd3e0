"""A puzzle on paper: walls, arrows, the key, the heading, and the pages of a book."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import shapely

from mottle.formats.sheet import Label, Layer, Sheet
from mottle.geometry.outline import Shape, moved, rings
from mottle.render.palette import Colour, ends
from mottle.systems.maze.build import Puzzle
from mottle.systems.maze.gates import Gate
from mottle.systems.maze.layout import NUMBERING, Layout
from mottle.systems.maze.proportions import CORRIDOR

_KEY_COLOUR = (226, 50, 60)
_ARROW = [(0, -0.13), (0.7, -0.13), (0.7, -0.42), (1.35, 0), (0.7, 0.42), (0.7, 0.13), (0, 0.13)]


def sheets(layout: Layout, puzzles: Sequence[Puzzle]) -> Iterator[Sheet]:
    """The one page of a maze, or the pages of a book."""
    design = layout.design
    if design.count > 1:
        return _book_sheets(layout, puzzles, layout.font)
    return iter([_puzzle_sheet(layout, puzzles[0], design.title, design.solved, layout.font)])


def _puzzle_sheet(
    layout: Layout, puzzle: Puzzle, heading: str, solved: bool, font: bytes | None
) -> Sheet:
    """One maze. The walls are the same with or without the solution."""
    paper, ink = ends(layout.palette)
    layers = [Layer("walls", rings(puzzle.walls), ink)]
    if solved:
        line = shapely.get_coordinates(
            shapely.LineString(puzzle.proof.solution).simplify(0.02 * layout.zoom)
        )
        layers.append(Layer("solution", [line], _KEY_COLOUR, 0.24 * CORRIDOR * layout.zoom))
    if layout.design.markers:
        marks = [_marker(gate, leaving) for leaving, gate in enumerate(puzzle.gates)]
        layers.append(Layer("markers", rings(moved(shapely.union_all(marks), layout.zoom)), ink))
    labels = [_heading(layout, heading, ink, font)] if heading else []
    title = layout.design.title or ("Mazes" if layout.design.count > 1 else "Maze")
    return Sheet(layout.paper, layout.pixel_mm, paper, layers, labels, title)


def _heading(layout: Layout, text: str, ink: Colour, font: bytes | None) -> Label:
    """As large as its band allows, or smaller if its letters need that to stay on the page."""
    from mottle.formats.typesetting.shaping import EM

    baseline = layout.margin + 0.5 * layout.heading - CORRIDOR * layout.zoom
    label = Label(text, layout.size[0] / 2, baseline, 0.5 * layout.heading, ink, font)
    left, _, right, top = label.line.bounds()
    span = 2 * max(label.line.width / 2 - left, right - label.line.width / 2)
    fit = EM * min(0.88 * layout.size[0] / max(span, 1), baseline / max(top, 1))
    return replace(label, size=min(label.size, fit))


def _book_sheets(layout: Layout, puzzles: Sequence[Puzzle], font: bytes | None) -> Iterator[Sheet]:
    """A page a puzzle, and then the keys, four to a page. A solved book is only the keys."""
    from mottle.formats.typesetting.fonts import has_letters

    title, (width, height) = layout.design.title, layout.size
    for number, puzzle in enumerate(() if layout.design.solved else puzzles, 1):
        if font is None or has_letters(font, NUMBERING):
            yield _puzzle_sheet(
                layout, puzzle, f"{title}: {number}" if title else str(number), False, font
            )
            continue
        sheet, size = _puzzle_sheet(layout, puzzle, title, False, font), 0.3 * layout.heading
        at_foot = Label(str(number), width / 2, height - 0.7 * size, size, ends(layout.palette)[1])
        yield replace(sheet, labels=[*sheet.labels, at_foot])
    for first in range(0, len(puzzles), 4):
        keys = [
            _puzzle_sheet(layout, puzzle, f"Solution {first + place + 1}", True, None)
            for place, puzzle in enumerate(puzzles[first : first + 4])
        ]
        yield _four_up(keys)


def _four_up(keys: list[Sheet]) -> Sheet:
    """Up to four sheets on one. Lines and labels shrink less than the rest, to stay readable."""
    scale, layers, labels = 0.47, [], []
    for place, sheet in enumerate(keys):
        small = sheet.moved(
            scale, (np.array([place % 2, place // 2]) * scale + 0.5 - scale) * sheet.size
        )
        layers += [replace(one, pen=one.pen and one.pen * 0.7 / scale) for one in small.layers]
        labels += [replace(one, size=one.size * 0.6 / scale) for one in small.labels]
    return replace(keys[0], layers=layers, labels=labels)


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

"""Creatures as Bert Chan's Lenia stores them: run-length text, in JSON files like animals.json."""

import json
import re
from collections import Counter
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np

from mottle.base.arrays import Floats
from mottle.base.errors import InputError, brief, unknown
from mottle.base.limits import MAX_PATTERN_BYTES
from mottle.base.parameters import Values
from mottle.formats.reading.text import read_text
from mottle.systems.lenia.rule import Core, Growth

_LONGEST_SIDE = 2048
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWX"
_SYMBOLS = [".", *(high + low for high in ("", *"pqrstuvwxy") for low in _LETTERS)][:256]
_LEVELS = {symbol: level for level, symbol in enumerate(_SYMBOLS)} | {"b": 0, "o": 255}
_TYPED = re.compile(r"(?:[Rr]([1-9]\d{0,3}):)?([0-9bo$.A-Xp-y]*)!")
_RUN = re.compile(r"(\d{0,9})([p-y]?[A-X]|.)")
_NAMES = {"R": "radius", "T": "substeps", "b": "rings", "m": "mu", "s": "sigma"}
_NUMBERED = {"kn": ("core", get_args(Core)), "gn": ("growth", get_args(Growth))}


class Creature(NamedTuple):
    """Cells from 0 to 1, and the radius that they were drawn for, if that is known."""

    cells: Floats
    radius: int | None = None


def typed(value: Any) -> str | None:
    """A creature's text without its spaces, such as R13:2.pA$3yO!, or None for anything else."""
    text = "".join(value.split()) if isinstance(value, str) else ""
    return text if _TYPED.fullmatch(text) else None


def from_text(text: str) -> Creature:
    """The creature that some `typed` text stands for."""
    radius, _, body = text.removesuffix("!").rpartition(":")
    runs, y, x, height, width = [], 0, 0, 1, 1
    for run in _RUN.finditer(body):
        count, symbol = int(run[1] or 1), run[2]
        if symbol == "$":
            y, x = y + count, 0
        elif symbol in _LEVELS:
            runs.append((y, x, count, _LEVELS[symbol]))
            x, height, width = x + count, y + 1, max(width, x + count)
        else:
            raise InputError(f"Row {y + 1} of the cells has {brief(run[0])}, which is no level.")
        if max(height, width) > _LONGEST_SIDE:
            raise InputError(f"The creature is past the limit of {_LONGEST_SIDE} cells a side.")
    cells = np.zeros((height, width), np.float32)
    for y, x, count, level in runs:
        cells[y, x : x + count] = level / 255
    return Creature(cells, int(radius[1:]) if radius else None)


def to_text(cells: Floats, radius: int) -> str:
    """The cells, rounded to 256 levels, as text."""
    rows = []
    for row in np.rint(cells * 255).astype(int):
        runs = ((len([*same]), _SYMBOLS[level]) for level, same in groupby(np.trim_zeros(row, "b")))
        rows.append("".join(f"{count}{one}" if count > 1 else one for count, one in runs))
    return f"R{radius}:{'$'.join(rows)}!"


def cropped(cells: Floats) -> Floats:
    """The smallest box round the live cells, of which there must be some."""
    rows, columns = (np.flatnonzero(cells.any(axis=axis)) for axis in (1, 0))
    return cells[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()


def read(path: Path) -> dict[str, Values]:
    """A file's creatures by name. Those that share a name have #1, #2 and so on added to it."""
    try:
        content = json.loads(read_text(path, MAX_PATTERN_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}: not JSON ({error.msg}).") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{path} has too deep a list or too long a number.") from None
    items = map(_lower_keys, content if isinstance(content, list) else [content])
    found = [item for item in items if item.keys() & {"cells", "params"}]  # The rest are headings.
    if not found:
        raise InputError(f'{path} holds no Lenia creature. Each needs "params" and "cells".')
    names = [_spaced(one.get("name") or one.get("code") or "Unnamed") for one in found]
    totals, seen, creatures = Counter(map(str.casefold, names)), Counter[str](), {}
    for name, creature in zip(names, found, strict=True):
        seen[key := name.casefold()] += 1
        label = f"{name} #{seen[key]}" if totals[key] > 1 else name
        while label in creatures:
            label += "+"
        creatures[label] = creature | {"name": name}
    return creatures


def choose(creatures: dict[str, Values], entry: str | None, path: Path) -> str:
    """The label of the creature that has this label, name or code, or of the only one."""
    first = next(iter(creatures))
    if entry is None and len(creatures) == 1:
        return first
    if entry is None:
        raise InputError(
            f"{path} has {len(creatures)} creatures. "
            f"Pick one, as in --entry {first!r}; --list names them."
        )
    wanted = _spaced(entry).casefold()
    found = [label for label in creatures if label.casefold() == wanted]
    for key in ("name", "code"):
        found = found or [
            label
            for label, creature in creatures.items()
            if _spaced(creature.get(key, "")).casefold() == wanted
        ]
        if len(found) > 1:
            raise InputError(
                f"{len(found)} creatures in {path} have the {key} {brief(entry)}. "
                f"Pick one, as in --entry {found[0]!r}; --list names them."
            )
    if not found and (near := [one for one in creatures if one.casefold().startswith(wanted)]):
        raise InputError(
            f"No creature in {path} is called just {brief(entry)}. "
            f"{len(near)} begin so, such as --entry {near[0]!r}; --list names them."
        )
    if not found:
        raise unknown("entry", str(entry), map(str.lower, creatures), "--list names them.")
    return found[0]


def parameters_of(creature: Values) -> Values:
    """A creature's parameters under Mottle's names, not yet validated."""
    if isinstance(creature.get("params"), list):
        raise InputError("It has several kernels, and Mottle runs Lenia with one.")
    given = _lower_keys(creature.get("params"))
    if missing := [key for key in _NAMES if given.get(key.lower()) is None]:
        raise InputError(f'Its "params" lack {", ".join(missing)}.')
    values = {name: given[key.lower()] for key, name in _NAMES.items()}
    for key, (name, shapes) in _NUMBERED.items():
        numbered = {str(number): shape for number, shape in enumerate(shapes, 1)}
        if (number := str(given.get(key, 1)).strip().removesuffix(".0")) not in numbered:
            raise InputError(f"{key} should be 1 to {len(shapes)}; it is {brief(given[key])}.")
        values[name] = numbered[number]
    return values


def start_of(creature: Values, radius: int) -> str:
    """A creature's cells as a typed start."""
    cells = creature.get("cells")
    if not (start := isinstance(cells, str) and typed(f"R{radius}:{cells}")):
        raise InputError(
            f'Its "cells" should be 2-D run-length text that ends in !; they are {brief(cells)}.'
        )
    from_text(start)
    return start


def _lower_keys(item: object) -> Values:
    return {key.strip().lower(): one for key, one in item.items()} if isinstance(item, dict) else {}


def _spaced(name: object) -> str:
    """A name on one line, in characters that any terminal can be sent."""
    return "".join(filter(str.isprintable, " ".join(str(name).split())))

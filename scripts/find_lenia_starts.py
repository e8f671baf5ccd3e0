"""Find the starts of Lenia's presets, and write them into presets.toml. Name some to redo those.

Random blobs are grown under a species' published parameters, seed after seed, until one settles at
that species' mass. It takes about a minute, and finds the same starts on every machine.
"""

import re
import sys
import textwrap

import numpy as np

from mottle import Lenia, Machine
from mottle.base.parameters import only
from mottle.compute import noise
from mottle.core.presets import preset_named
from mottle.systems.lenia import FAMILY
from mottle.systems.lenia.creatures import cropped, to_text

SPECIES = {  # The published radius, and the mean mass there.
    "orbium": (13, 73.6),
    "gyrorbium": (13, 98.0),
    "helicium": (13, 397),
    "kronium": (18, 198.0),
    "circoechinium": (18, 951),
}
TOLERANCE = 0.01


def blob(seed, radius):
    """A disc of smooth noise. A third are symmetric in a mirror, and a third under a half turn."""
    size, grain, level, contrast, symmetry = noise.uniform(seed, 1, (5,)).tolist()
    half = round(radius * (0.5 + size))
    hills = noise.smooth(seed, 0, (2 * half + 1,) * 2, radius * (0.2 + 0.5 * grain))
    hills = (hills + [hills.T, hills[::-1, ::-1], hills][int(3 * symmetry)]) / 2
    y, x = np.ogrid[-half : half + 1, -half : half + 1]
    cells = ((hills - 0.5) * (1 + 3 * contrast) + 0.1 + 0.6 * level).clip(0, 1)
    return cells * (x * x + y * y <= half * half)


def settled(lenia, cells, mass):
    """The creature that the cells become, if it has the mass."""
    stepper = lenia.stepper({"cells": np.pad(cells, (0, 6 * lenia.radius - len(cells)))}, Machine())
    masses = []
    for stage in range(60):
        stepper.advance(20)
        cells = stepper.snapshot()["cells"]
        masses.append(cells.sum(dtype=float) / mass)
        if not 0 < masses[-1] < 3 or (stage > 12 and abs(masses[-1] - 1) > 0.3):
            return None
    return cropped(joined(cells)) if abs(np.mean(masses[20:]) - 1) < TOLERANCE else None


def joined(cells):
    """The grid rolled to put its highest cell in the middle, so that no edge cuts the creature."""
    return np.roll(cells, len(cells) // 2 - np.array(divmod(cells.argmax(), len(cells))), (0, 1))


def search(name):
    """The first seed that grows a species, and its start."""
    radius, mass = SPECIES[name]
    lenia = Lenia(**only(preset_named(Lenia, name).values, Lenia.model_fields) | {"radius": radius})
    for seed in range(1, 100_000):
        if (cells := settled(lenia, blob(seed, radius), mass)) is not None:
            return seed, to_text(cells, radius)
    raise SystemExit(f"No seed grew {name}.")


if __name__ == "__main__":
    for name in sys.argv[1:] or SPECIES:
        seed, start = search(name)
        print(f"{name}: seed {seed}", flush=True)
        lines = textwrap.fill(start, 100)
        old = rf'(?s)(\[{name}\].*?\nstart = )(""".*?"""|".*?")'
        text = re.sub(old, rf'\1"""\n{lines}"""', FAMILY.presets.read_text("utf-8"), count=1)
        FAMILY.presets.write_text(text, "utf-8")

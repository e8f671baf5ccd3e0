"""Everything needed to grow a maze again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mottle import recipe_text
from mottle.export.artwork import Promise
from mottle.inputs import Value
from mottle.inputs.privacy import for_sharing, warn_if_lost
from mottle.mazes.design import Design
from mottle.mazes.measures import CORRIDOR
from mottle.render.sheet import PIXEL_MM
from mottle.units import page_size

TITLE_FONT = "title_font"
NUMBERING = ": 0123456789"
"""The characters that a book adds to its title."""


@dataclass(frozen=True, eq=False)
class MazeRecipe:
    """A maze or book with every value decided. On a page, the corridor fixes the zoom."""

    design: Design
    size: tuple[int, int]
    zoom: float
    seed: int
    palette: str
    mask: Value | None
    finish: Mapping[str, Any] = field(default_factory=dict)
    font: bytes | None = None
    """The letters of the title, if they are not in the default font."""

    @property
    def pixel_mm(self) -> float:
        """The real size of a pixel."""
        if self.design.page:
            return page_size(self.design.page)[0] / self.size[0]
        corridor = self.design.corridor
        return corridor / (CORRIDOR * self.zoom) if corridor else PIXEL_MM

    @property
    def promise(self) -> Promise:
        """What writers can know before the run."""
        real = self.pixel_mm if self.design.page or self.design.corridor else None
        return Promise(
            self.size,
            ".json",
            pixel_mm=real,
            pages=self.design.count,
            corridor=CORRIDOR * self.zoom,
            loops=self.design.loops > 0,
            two_tone=True,
            leaves_out_inputs=self._shared_mask is not self.mask,
        )

    @property
    def paper(self) -> tuple[float, float]:
        """The sheet in pixels. A page keeps its exact proportions, so it may be fractional."""
        if self.design.page:
            return self.size[0], page_size(self.design.page)[1] / self.pixel_mm
        return self.size

    @property
    def heading(self) -> float:
        """The height in pixels that is kept for the title and number."""
        return 0.075 * min(self.size) if self.design.title or self.design.count > 1 else 0

    @property
    def margin(self) -> float:
        """The blank border in pixels: room for arrows, and on a page for the printer."""
        arrows = 1.5 * CORRIDOR * self.zoom
        return arrows + (0.04 * min(self.size) if self.design.page else 0)

    def values(self) -> dict[str, Any]:
        """The recipe under the names that flags and keyword arguments use."""
        return {
            "system": self.design.name,
            **self.design.model_dump(),
            "size": f"{self.size[0]}x{self.size[1]}",
            "zoom": None if self.design.page else self.zoom,
            "seed": self.seed,
            "palette": self.palette,
            "mask": self.mask,
            TITLE_FONT: self.font and {"file": np.frombuffer(self.font, np.uint8)[None]},
        }

    @cached_property
    def text(self) -> str:
        """The recipe as TOML."""
        return recipe_text.dumps(self.values())

    @cached_property
    def shared_text(self) -> str:
        """The same without the user's photos."""
        warn_if_lost("mask", self._shared_mask, self.design.inputs["mask"])
        return recipe_text.dumps(self.values() | {"mask": self._shared_mask})

    @cached_property
    def _shared_mask(self) -> Any:
        return self.mask and for_sharing(self.mask, self.design.inputs["mask"])


@dataclass(frozen=True)
class MazeJob:
    """A recipe to build, and the files it came from."""

    recipe: MazeRecipe
    sources: tuple[Path, ...] = ()

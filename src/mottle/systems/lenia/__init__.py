"""Lenia, and the files that its creatures come in."""

from pathlib import Path

from mottle.core.family import Family, Panel
from mottle.core.plan import plan
from mottle.core.request import Request
from mottle.explore.poster import Atlas
from mottle.systems.lenia.model import Lenia
from mottle.systems.lenia.pattern import LeniaPattern

__all__ = ["FAMILY", "Lenia"]


class _GrowthAtlas(Atlas):
    @classmethod
    def axes_for(cls, request: Request) -> dict[str, tuple[float, float]]:
        """Round the creature's own m and s, which are the middle of where it lives."""
        lenia = plan(request).recipe.system
        assert isinstance(lenia, Lenia)
        return {
            "mu": (round(lenia.mu * 2 / 3, 3), min(round(lenia.mu * 1.4, 3), 1)),
            "sigma": (lenia.sigma / 2, min(lenia.sigma * 2, 1)),
        }


FAMILY = Family(
    Lenia,
    Path(__file__).with_name("presets.toml"),
    order=7,
    panel=Panel(
        opening={"preset": "orbium", "size": 896, "zoom": 4},
        thumbnail={"zoom": None},
        steps_a_frame=lambda lenia: lenia.substeps / 10,
        brush=0.04,
    ),
    pattern=LeniaPattern,
    atlas=_GrowthAtlas,
)

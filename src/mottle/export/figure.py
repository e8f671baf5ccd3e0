"""Matplotlib figures."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from mottle.export import files

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")


def save(figure: "Figure", paths: Iterable[str | Path], stem: str) -> list[Path]:
    """Write to each path, or with none, to a new PNG named after `stem`."""
    with files.or_new([*paths], stem, ".png") as names:
        outputs = files.check(names, SUFFIXES, ())
        files.write(
            {path: partial(figure.savefig, format=path.suffix[1:].lower()) for path in outputs}
        )
    return outputs

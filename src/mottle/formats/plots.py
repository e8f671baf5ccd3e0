"""Matplotlib figures."""

from collections.abc import Iterable
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from mottle.formats import files

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")


def save(figure: "Figure", paths: Iterable[str | Path], stem: str) -> list[Path]:
    """Write to each path, or with none, to a new PNG named after `stem`."""
    with files.or_new([*paths], stem, ".png") as names:
        outputs = files.check(names, SUFFIXES, ())
        files.write({path: partial(_write, figure, path.suffix, stem) for path in outputs})
    return outputs


def _write(figure: "Figure", suffix: str, stem: str, file: BinaryIO) -> None:
    import matplotlib

    title = figure.axes[0].get_title("left") or stem.replace("-", " ").capitalize()
    # In memory first: when a write fails, Matplotlib's PDF clean-up raises an error of its own.
    content = BytesIO()
    with matplotlib.rc_context({"pdf.fonttype": 42}):  # TrueType. Printers often refuse Type 3.
        figure.savefig(content, format=suffix[1:].lower(), metadata={"Title": title})
    file.write(content.getbuffer())

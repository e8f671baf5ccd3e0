"""Write a result to files. The suffix picks the format."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

from mottle.errors import InputError, either
from mottle.export import arrays, files, png
from mottle.export.artwork import Artwork

FORMATS: dict[str, Callable[[Artwork, BinaryIO], object]] = {
    ".png": png.write,
    ".npy": arrays.write_npy,
    ".npz": arrays.write_npz,
    ".toml": lambda artwork, file: file.write(artwork.recipe_text.encode()),
}


def check(paths: Iterable[str | Path], sources: Iterable[Path]) -> list[Path]:
    """Refuse, before any work is done, an output that could not or must not be written."""
    outputs = [Path(path) for path in paths]
    files.check(outputs, sources)
    for path in outputs:
        if path.suffix.lower() not in FORMATS:
            raise InputError(f"Cannot write {path}: its name should end in {either(FORMATS)}.")
    return outputs


def save(artwork: Artwork, paths: Iterable[str | Path], sources: Iterable[Path]) -> None:
    """Write every file, or none."""
    outputs = check(paths, sources)
    files.write({path: partial(FORMATS[path.suffix.lower()], artwork) for path in outputs})

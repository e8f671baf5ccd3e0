"""Write a result to files. The suffix picks the format."""

import io
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from mottle.errors import InputError
from mottle.export import arrays, files, png, svg
from mottle.export.artwork import Artwork, Promise
from mottle.recipe_text import tokens


def _pdf(artwork: Artwork, file: BinaryIO) -> None:
    from mottle.export import pdf

    pdf.write(artwork.sheets(), artwork.recipe.text, file)


def _native(artwork: Any, file: BinaryIO) -> None:
    file.write(artwork.native_text(tokens(artwork.recipe.text, 200)).encode())


FORMATS: dict[str, Callable[[Artwork, BinaryIO], object]] = {
    ".png": png.write,
    ".svg": lambda art, file: svg.write(next(iter(art.sheets())), art.recipe.text, file),
    ".pdf": _pdf,
    ".npy": arrays.write_npy,
    ".npz": arrays.write_npz,
    ".rle": _native,
    ".ifs": _native,
    ".toml": lambda artwork, file: file.write(artwork.recipe.text.encode()),
}


def check(paths: Iterable[str | Path], promise: Promise) -> None:
    """Refuse a format that cannot hold what is about to be grown."""
    for path in paths:
        if FORMATS[suffix := Path(path).suffix.lower()] is _native and suffix != promise.native:
            raise InputError(f"Cannot write {path}: {suffix} files hold another system.")
        if promise.pages > 1 and Path(path).suffix.lower() not in (".pdf", ".toml"):
            raise InputError(f"Cannot write {path}: a book of {promise.pages} mazes is a .pdf.")


def save(outputs: list[tuple[str | Path, Artwork]], sources: Iterable[Path]) -> None:
    """Write every file, or none."""
    paths = files.check([path for path, _ in outputs], FORMATS, sources)
    for path, artwork in outputs:
        check([path], artwork.recipe)
    files.write(
        {
            path: partial(FORMATS[path.suffix.lower()], artwork)
            for path, (_, artwork) in zip(paths, outputs, strict=True)
        }
    )


def as_png(artwork: Artwork) -> bytes:
    """The bytes of the picture's PNG file."""
    file = io.BytesIO()
    png.write(artwork, file)
    return file.getvalue()

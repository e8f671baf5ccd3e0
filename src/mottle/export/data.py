"""Data: NumPy's formats, the recipe, and a system's own format."""

from typing import Any, BinaryIO

import numpy as np

from mottle.export.output import Output
from mottle.recipe_text import tokens


def npy(output: Output, _recipe: str, file: BinaryIO) -> None:
    """The main array."""
    np.save(file, output.artwork.array, allow_pickle=False)


def npz(output: Output, recipe: str, file: BinaryIO) -> None:
    """The whole state, and the recipe as UTF-8 bytes."""
    arrays: dict[str, Any] = {**output.artwork.state, "recipe": np.bytes_(recipe.encode())}
    np.savez(file, **arrays)


def toml(_output: Output, recipe: str, file: BinaryIO) -> None:
    """The recipe."""
    file.write(recipe.encode())


def own(output: Output, recipe: str, file: BinaryIO) -> None:
    """RLE for Life, Fractint's format for an IFS, or a maze's graph."""
    file.write(output.artwork.own_text(tokens(recipe, 200)).encode())

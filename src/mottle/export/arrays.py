"""NumPy's formats."""

from typing import Any, BinaryIO

import numpy as np

from mottle.export.artwork import Artwork


def write_npy(artwork: Artwork, file: BinaryIO) -> None:
    """Write the main array."""
    np.save(file, artwork.array, allow_pickle=False)


def write_npz(artwork: Artwork, file: BinaryIO) -> None:
    """Write the whole state, and the recipe as UTF-8 bytes."""
    arrays: dict[str, Any] = {**artwork.state, "recipe": np.bytes_(artwork.recipe.text.encode())}
    np.savez(file, **arrays)

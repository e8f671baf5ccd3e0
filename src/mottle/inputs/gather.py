"""Turn whatever a user gave for an input into content that a recipe can hold."""

import os
import re
from collections.abc import Mapping
from math import sqrt
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from mottle.errors import InputError, brief, either, unknown
from mottle.inputs import pictures
from mottle.inputs.arrays import read_npy, read_npz
from mottle.inputs.grid import PICTURE, Arrays, Input, Value
from mottle.inputs.lettering import lettering

TEXT = "text:"
NONE = "none"
_LONGEST_SIDE = 8


def names_a_file(value: object, declared: Input) -> bool:
    """Whether the value is a path, as opposed to a built-in name, lettering or content."""
    if isinstance(value, str):
        word = value.strip().lower()
        typed = declared.typed and re.fullmatch(declared.typed, word)
        return not (typed or word in (*declared.names, NONE) or word.startswith(TEXT))
    return isinstance(value, os.PathLike)


def gather(name: str, value: Any, declared: Input, font: str | Path | None) -> Value | None:
    """A built-in name or the input's content, at its own resolution."""
    if declared.typed and type(value) in (int, float):
        value = str(value)
    if names_a_file(value, declared):
        value = _read(name, Path(value), declared)
    if isinstance(value, str):
        word = value.strip().lower()
        if not word.startswith(TEXT):
            return None if word == NONE else word
        value = {PICTURE: lettering(value.strip()[len(TEXT) :], font)}
    elif isinstance(value, Image.Image):
        from mottle.inputs.figure import figure_in

        image = ImageOps.exif_transpose(value)
        is_tone = declared.picture == "tone"
        value = {PICTURE: pictures.tone_ink(image) if is_tone else figure_in(image)[0]}
    elif isinstance(value, np.ndarray) and len(declared.arrays) == 1:
        value = {declared.arrays[0]: value}
    elif isinstance(value, np.ndarray) and value.dtype == bool:
        value = {PICTURE: value * np.uint8(255)}
    if not isinstance(value, Mapping):
        raise InputError(
            f"{name} should be a name, a path, a PIL image or a boolean array; "
            f"it is {brief(value)}."
        )
    return _checked(name, {key: np.asarray(array) for key, array in value.items()}, declared)


def on_grid(name: str, value: Value, declared: Input, shape: tuple[int, int]) -> Value:
    """The input as a grid of this shape sees it."""
    if isinstance(value, str):
        return value
    if PICTURE in value:
        return {PICTURE: pictures.fitted(value[PICTURE], shape)}
    rows, columns = next(iter(value.values())).shape
    if (rows, columns) != shape and not declared.any_shape:
        raise InputError(
            f"The {name} is {columns}x{rows} cells but the grid is {shape[1]}x{shape[0]}. "
            "Arrays are never scaled: make size / zoom match, or leave the size out."
        )
    return value


def _read(name: str, path: Path, declared: Input) -> Any:
    if not declared.picture and not declared.arrays:
        raise unknown(name, str(path), declared.names, declared.about)
    if not os.path.isfile(path):
        if path.suffix or len(path.parts) > 1 or not declared.names:
            raise InputError(f"The {name} file {path} does not exist.")
        raise unknown(
            name, str(path), declared.names, f"Use {either([*declared.names, 'a file'])}."
        )
    match path.suffix.lower():
        case ".npz" if declared.arrays:
            return read_npz(path, declared.arrays)
        case ".npy" if len(declared.arrays) > 1:
            raise InputError(f"The {name} needs an .npz with {' and '.join(declared.arrays)}.")
        case ".npy":
            return read_npy(path)
    return pictures.read(path)


def _checked(name: str, arrays: Arrays, declared: Input) -> Arrays:
    is_picture = declared.picture and set(arrays) == {PICTURE} and arrays[PICTURE].dtype == np.uint8
    if not is_picture and (not arrays or set(arrays) != set(declared.arrays)):
        wanted = " and ".join(declared.arrays)
        what = f"the arrays {wanted}" if wanted else "a picture" if declared.picture else "a name"
        raise InputError(f"The {name} should hold {what}.")
    first = next(iter(arrays.values()))
    for key, array in arrays.items():
        if array.ndim != 2 or array.shape != first.shape or not array.size:
            raise InputError(f"The {name} should be 2-D and of one shape; {key} is {array.shape}.")
        if array.dtype.kind not in "biuf" or not (abs(array) < np.float32(1e30)).all():
            raise InputError(f"The {name}'s {key} should hold only finite numbers.")
    return {
        k: a.astype(declared.precision) if a.dtype.itemsize > 1 else a.copy()
        for k, a in arrays.items()
    }


def natural_size(inputs: Mapping[str, Value], zoom: float, side: int) -> tuple[int, int]:
    """The size that suits the inputs: an array's own, or a picture's aspect at side² pixels."""
    contents = [value for value in inputs.values() if isinstance(value, dict)]
    for content in contents:
        if PICTURE not in content:
            rows, columns = next(iter(content.values())).shape
            return max(1, round(columns * zoom)), max(1, round(rows * zoom))
    if not contents:
        return side, side
    rows, columns = contents[-1][PICTURE].shape
    stretch = min(max(sqrt(columns / rows), 1 / _LONGEST_SIDE), _LONGEST_SIDE)
    return round(side * stretch), round(side / stretch)

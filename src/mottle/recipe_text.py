"""Recipes as TOML: flat keys named as the flags are, with inputs' arrays packed in."""

import base64
import re
import tomllib
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np
import tomli_w
from numpy.typing import NDArray

from mottle.errors import InputError, brief
from mottle.limits import MAX_CELLS, MAX_RECIPE_BYTES

FORMAT_VERSION = 1
EMBEDDED_KEY = "mottle-recipe"

_DTYPES = {"bool": "?", "int8": "i1", "uint8": "u1", "float32": "<f4", "float64": "<f8"}


def dumps(values: Mapping[str, Any]) -> str:
    """The text of a recipe. Values that are None are left out."""
    text = tomli_w.dumps({"format_version": FORMAT_VERSION, **_packed(values)})
    if len(text) > MAX_RECIPE_BYTES:
        raise InputError(
            f"With its inputs, the recipe is past the limit of {MAX_RECIPE_BYTES // 10**6} MB. "
            "To go on from a large saved state, use `mottle run STATE.npz --steps N`."
        )
    return text


def with_finish(text: str, finish: Mapping[str, Any]) -> str:
    """A recipe's text, and the options that a file was saved with."""
    table = _packed(finish)
    return f"{text}\n{tomli_w.dumps({'finish': table})}" if table else text


def loads(text: str) -> dict[str, Any]:
    """The values in a recipe's text."""
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not valid TOML: {error}.") from None
    values: dict[str, Any] = {}
    for key, value in table.items():
        name = key.lower().replace("-", "_")
        if name in values:
            raise InputError(f"{name} is given twice.")
        values[name] = value
    version = values.pop("format_version", 1)
    if type(version) is not int or version < 1:
        raise InputError(f"format_version should be {FORMAT_VERSION}; it is {brief(version)}.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"The recipe has format version {version}, newer than the {FORMAT_VERSION} that "
            "this Mottle reads. Upgrade Mottle."
        )
    if not isinstance(values.get("finish", {}), dict):
        raise InputError("finish should be a table, under [finish].")
    return {
        name: _unpacked(name, value) if isinstance(value, dict) and name != "finish" else value
        for name, value in values.items()
    }


def tokens(text: str, longest: int = 1_000_000) -> list[str]:
    """The recipe as plain words, which fit any format's comment fields and are found by search."""
    data = base64.b64encode(zlib.compress(text.encode())).decode()
    return [f"{EMBEDDED_KEY}:{data[at : at + longest]};" for at in range(0, len(data), longest)]


def from_tokens(content: Any) -> str:
    """The recipe whose tokens lie anywhere in some bytes, or "" if there are none."""
    data = b"".join(re.findall(rf"{EMBEDDED_KEY}:([A-Za-z0-9+/=]+);".encode(), content))
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.b64decode(data), MAX_RECIPE_BYTES).decode()
        if data and not unpacker.eof:
            raise ValueError
    except (ValueError, zlib.error):
        raise InputError("Its recipe is damaged or past the size limit.") from None
    return text


def _packed(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        raw = value.astype(_DTYPES[value.dtype.name], copy=False).tobytes()
        data = base64.b64encode(zlib.compress(raw, 3)).decode()
        return {"dtype": value.dtype.name, "shape": value.shape, "data": data}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Mapping):
        return {key: _packed(item) for key, item in value.items() if item is not None}
    if isinstance(value, list | tuple):
        return [_packed(item) for item in value]
    return value


def _unpacked(name: str, tables: dict[str, Any]) -> dict[str, NDArray[Any]]:
    try:
        if not 1 <= len(tables) <= 4:
            raise ValueError
        return {key: _array(**table) for key, table in tables.items()}
    except (TypeError, ValueError, KeyError, OverflowError, zlib.error):
        raise InputError(
            f"[{name}] is not an intact input. Parameters and options go at the top, in no table."
        ) from None


def _array(dtype: str, shape: list[int], data: str) -> NDArray[Any]:
    kind = np.dtype(_DTYPES[dtype])
    rows, columns = map(int, shape)
    if not 0 < rows * columns <= MAX_CELLS:
        raise ValueError
    # One byte more than fits, so that the checksum is read and excess data is noticed.
    raw = zlib.decompressobj().decompress(
        base64.b64decode(data), rows * columns * kind.itemsize + 1
    )
    return np.frombuffer(raw, kind).reshape(rows, columns)

"""What a file that is made for sharing keeps of a user's inputs."""

import hashlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from mottle.inputs.grid import PICTURE, Arrays, Input, Value
from mottle.inputs.pictures import Ink
from mottle.recipe_text import Fingerprint


def for_sharing(value: Value, declared: Input) -> Value | Fingerprint:
    """A photo as a fingerprint, and a shape as no more than its silhouette."""
    if isinstance(value, str) or (PICTURE not in value and declared.picture != "tone"):
        return value
    if declared.picture == "tone":
        return fingerprint(_only_array(value))
    if _is_silhouette(value[PICTURE]):
        return value
    # Version 1 recipes hold a mask's tones. Where the picture is scaled again, those tones count.
    if declared.rescaled:
        return fingerprint(value[PICTURE])
    return {PICTURE: silhouette(value[PICTURE])}


def silhouette(ink: Ink) -> Ink:
    """The ink as all or nothing."""
    return (ink >= 128) * np.uint8(255)


def fingerprint(array: NDArray[Any]) -> Fingerprint:
    """Enough to know an array again."""
    return Fingerprint(hashlib.sha256(np.ascontiguousarray(array).data).hexdigest(), array.shape)


def matches(content: Arrays, known: Fingerprint) -> bool:
    """Whether this is the input that a fingerprint was taken of, before it was fitted to a grid."""
    array = _only_array(content)
    if PICTURE in content:
        array = np.asarray(
            Image.fromarray(array).resize(known.shape[::-1], Image.Resampling.BICUBIC)
        )
    return fingerprint(array) == known


def _only_array(content: Arrays) -> NDArray[Any]:
    return next(iter(content.values()))


def _is_silhouette(ink: Ink) -> bool:
    """Whether its middle tones lie only along the outline, as those of lettering do."""
    middle = (ink > 24) & (ink < 231)
    if not middle.any():
        return True
    blurred = Image.fromarray(silhouette(ink)).filter(ImageFilter.BoxBlur(3))
    flat = np.isin(np.asarray(blurred), (0, 255))
    return bool((middle & flat).sum() <= 1e-4 * ink.size)

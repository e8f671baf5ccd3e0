"""Which way each part of a line runs, by the Unicode Bidirectional Algorithm (UAX #9).

The libraries that do this are under the GPL or LGPL. Explicit embeddings, overrides and isolates
are left out, so `without_embeddings` removes them first. The marks LRM and RLM work.
"""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

# One character for each class, so that the rules can be regular expressions. The rest are "n".
_CLASSES = {
    "L": "L", "R": "R", "AL": "A", "EN": "1", "AN": "2", "ES": "+", "ET": "%", "CS": ",",
    "NSM": "m", "BN": "m",
}  # fmt: skip


def without_embeddings(text: str) -> str:
    """The text without the invisible direction controls that often come with pasted words."""
    return re.sub("[\u202a-\u202e\u2066-\u2069]", "", text)


def is_right_to_left(text: str) -> bool:
    """Whether the line's first letter is of a script that runs from right to left."""
    return bool(re.match("[^LRA]*[RA]", _classes(text)))


def levels(text: str) -> list[int]:
    """Each character's embedding level. Odd levels run from right to left."""
    base = "R" if is_right_to_left(text) else "L"
    kinds = base + _classes(text) + base
    kinds = re.sub("(.)m+", lambda m: m[1] * len(m[0]), kinds)  # W1
    kinds = re.sub("A[^LR]*", lambda m: m[0].replace("1", "2"), kinds).replace("A", "R")  # W2, W3
    kinds = re.sub("(?<=2),(?=2)", "2", re.sub("(?<=1)[+,](?=1)", "1", kinds))  # W4
    kinds = re.sub("%+(?=1)|(?<=1)%+", lambda m: "1" * len(m[0]), kinds)  # W5
    kinds = re.sub("[+,%]", "n", kinds)  # W6
    kinds = re.sub("L[^R]*", lambda m: m[0].replace("1", "L"), kinds)  # W7
    sides = re.sub("[12]", "R", kinds)
    for start, stop in _bracket_pairs(f" {text}"):  # N0
        if inside := set(sides[start:stop]) - {"n"}:
            side = base if base in inside else sides[:start].rstrip("n")[-1]
            sides = sides[:start] + side + sides[start + 1 : stop] + side + sides[stop + 1 :]
    sides = re.sub(r"(?<=([LR]))n+(?=\1)", lambda m: m[1] * len(m[0]), sides)  # N1
    sides = sides.replace("n", base)  # N2
    return [  # I1, I2
        2 if kind in "12" else 1 if side == "R" else 2 * (base == "R")
        for kind, side in zip(kinds[1:-1], sides[1:-1], strict=True)
    ]


def visual_order(run_levels: Sequence[int]) -> list[int]:
    """The places of some runs from left to right, given their levels in reading order."""
    order = list(range(len(run_levels)))
    for least in (2, 1):  # L2
        groups = groupby(order, lambda place: run_levels[place] >= least)  # noqa: B023
        order = [place for flip, group in groups for place in list(group)[:: -1 if flip else 1]]
    return order


def _classes(text: str) -> str:
    return "".join(_CLASSES.get(unicodedata.bidirectional(letter), "n") for letter in text)


def _bracket_pairs(text: str) -> list[tuple[int, int]]:
    """Where each pair of brackets opens and closes. Partners have names that differ in a word."""
    opened: list[tuple[str, int]] = []
    pairs = []
    for place, letter in enumerate(text):
        name, category = unicodedata.name(letter, ""), unicodedata.category(letter)
        if category == "Ps" and unicodedata.mirrored(letter):
            opened.append((name.replace("LEFT", "RIGHT"), place))
        elif category == "Pe" and name in dict(opened):
            while (last := opened.pop())[0] != name:
                pass
            pairs.append((last[1], place))
    return sorted(pairs)

"""Numbered frames: their names, and those that an earlier film left."""

import os
import re
from pathlib import Path

# A bare %d that runs on into a word, as in 50%dark.png, is no placeholder.
_PLACEHOLDER = re.compile(r"%0(\d)d|%(\d?)d(?![^\W\d_])|(##+)")


def has_placeholder(path: Path) -> bool:
    """Whether a name says where a frame's number goes, as f%04d.png and f####.png do."""
    return bool(_PLACEHOLDER.search(path.name))


def numbered(path: Path, number: int) -> Path:
    """The path of one frame."""
    before, digits, after = _parts(path)
    return path.with_name(f"{before}{number:0{digits}}{after}")


def existing(path: Path) -> dict[int, Path]:
    """The files that already have the name of a frame, by number."""
    before, _, after = _parts(path)
    form = re.compile(rf"{re.escape(before)}([0-9]+){re.escape(after)}", re.IGNORECASE)
    numbers = sorted({int(m[1]) for name in os.listdir(path.parent) if (m := form.fullmatch(name))})
    return {n: numbered(path, n) for n in numbers if os.path.lexists(numbered(path, n))}


def _parts(path: Path) -> tuple[str, int, str]:
    if not (match := _PLACEHOLDER.search(path.name)):
        return f"{path.stem}-", 4, path.suffix
    digits = len(match[3] or "") or int(match[1] or match[2] or 1)
    return path.name[: match.start()], digits, path.name[match.end() :]

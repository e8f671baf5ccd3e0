"""Text files of limited size."""

import os
from pathlib import Path

from mottle.base.errors import InputError
from mottle.base.limits import MAX_PATTERN_BYTES


def require_file(path: Path) -> None:
    """Refuse a path that is not a plain file."""
    if not os.path.isfile(path):
        raise InputError(f"{path} {'is not a file' if os.path.exists(path) else 'does not exist'}.")


def read_text(path: Path, max_bytes: int) -> str:
    """A UTF-8 file. Stray bytes, which old files have in their comments, become U+FFFD."""
    require_file(path)
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is past the limit of {max_bytes // 10**6} MB.")
        text = path.read_text("utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if "\0" in text[:100]:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return text


def read_lines(path: Path) -> list[str]:
    """The lines of a pattern file, up to any Ctrl-Z."""
    return read_text(path, MAX_PATTERN_BYTES).partition("\x1a")[0].split("\n")

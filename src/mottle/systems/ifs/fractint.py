"""Fractint's .ifs files: entries of `name { numbers }`, or bare rows of numbers."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isfinite
from pathlib import Path

from mottle.base.errors import InputError, brief, unknown
from mottle.formats.reading.text import read_lines

Line = tuple[int, str]

_THREE_D = re.compile(r"\(\s?3d\s?\)", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """One system, not yet parsed, so that a damaged entry spoils no other."""

    name: str
    three_d: bool
    line: int
    body: list[Line]
    closed: bool = True

    def maps(self) -> list[list[float]]:
        """The rows of numbers. An InputError's message starts with the line number."""
        rows = [(number, _numbers(number, text)) for number, text in self.body]
        rows = [(number, row) for number, row in rows if row]
        if not self.closed:
            raise InputError(f"line {self.line}: {self.name} has no closing brace.")
        if not rows:
            raise InputError(f"line {self.line}: {self.name} has no maps.")
        full, lengths = 13 if self.three_d else 7, {len(row) for _, row in rows}
        stream = [value for _, row in rows for value in row]
        if lengths == {full - 1}:
            return [row for _, row in rows]
        # Fractint ignores line breaks. Trust them anyway if each line is about one map long.
        by_line = (
            lengths <= {6, 7, 8} and lengths != {full} and not (self.three_d and len(lengths) == 2)
        )
        if len(stream) % full == 0 and not by_line and (self.name or lengths == {full}):
            return [stream[at : at + full] for at in range(0, len(stream), full)]
        if len(rows) == 1 and len(stream) % (full - 1) == 0:
            return [stream[at : at + full - 1] for at in range(0, len(stream), full - 1)]
        number, row = next((line for line in rows if len(line[1]) != full), rows[-1])
        tagged = "It is tagged (3D), so a" if self.three_d else "A"
        raise InputError(
            f"line {number}: found {len(row)} number{'s' * (len(row) > 1)}. "
            f"{tagged} map has {full}, or {full - 1} if no map has a weight."
        )


def read(path: Path) -> list[Entry]:
    """The entries of a file."""
    return parse(read_lines(path))


def parse(lines: Iterable[str]) -> list[Entry]:
    """The entries in some lines. Text between entries is ignored, as Fractint does."""
    entries: list[Entry] = []
    loose: list[Line] = []
    body: list[Line] | None = None
    heading, opened = "", 0

    def finish(closed: bool) -> None:
        name = " ".join(_THREE_D.sub(" ", heading).split()) or f"entry {len(entries) + 1}"
        if body is not None and name.lower() != "comment":
            entries.append(Entry(name, bool(_THREE_D.search(heading)), opened, body, closed))

    for number, line in enumerate(lines, 1):
        for text, mark in re.findall(r"([^{}]*)([{}]|$)", line.partition(";")[0]):
            if mark == "{":
                finish(closed=False)
                body, opened = [], number
                heading = text if text.strip() or not loose else loose[-1][1]
            elif text.strip():
                (loose if body is None else body).append((number, text))
            if mark == "}":
                finish(closed=True)
                body, loose = None, []
    finish(closed=False)
    if not entries and loose:
        titled = len(loose) > 1 and loose[0][1].strip()[0].isalpha()
        return [Entry("", False, loose[0][0], loose[titled:])]
    return entries


def choose(entries: list[Entry], name: str | None, path: Path) -> list[list[float]]:
    """The maps of the named entry, or of the only one."""
    if not entries:
        raise InputError(f"{path}, line 1: there are no maps in it.")
    if name is None and len(entries) > 1:
        raise InputError(
            f"{path} has {len(entries)} entries. "
            f"Pick one, as in --entry {entries[0].name!r}; --list names them."
        )
    wanted = " ".join(_THREE_D.sub(" ", str(name)).lower().split())
    found = [entry for entry in entries if name is None or entry.name.lower() == wanted]
    if not found:
        raise unknown("entry", str(name), (e.name.lower() for e in entries), "--list names them.")
    try:
        return found[0].maps()
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def dumps(name: str, maps: Sequence[Sequence[float]], comments: Sequence[str] = ()) -> str:
    """One entry. Every map must have its weight."""
    rows = ["  " + " ".join(repr(float(number)) for number in row) for row in maps]
    heading = f"{name}{' (3D)' * (len(maps[0]) == 13)} {{"
    return "\n".join([heading, *rows, "}", *(f"; {comment}" for comment in comments), ""])


def _numbers(line: int, text: str) -> list[float]:
    words = text.replace("−", "-").split()
    has_inner_comma = any(re.fullmatch(r"-?\d+,\d+", word) for word in words)
    if has_inner_comma and len(words) > 1 and "." not in text:
        raise InputError(f"line {line}: the numbers have decimal commas. Write 0.5, not 0,5.")
    numbers = []
    for word in " ".join(words).replace(",", " ").split():
        try:
            numbers.append(float(word))
            if not isfinite(numbers[-1]):
                raise ValueError
        except ValueError:
            raise InputError(f"line {line}: {brief(word)} is not a number.") from None
    return numbers

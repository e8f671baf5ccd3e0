"""What a command shows: progress, notes and results."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from mottle.core.family import Progress


@dataclass(frozen=True)
class Terminal:
    """The user's choice of how much to be told."""

    json: bool
    quiet: bool

    @classmethod
    def taken_from(cls, flags: dict[str, Any]) -> "Terminal":
        """Remove this class's flags from the rest."""
        return cls(flags.pop("json", False), flags.pop("quiet", False))

    @contextmanager
    def progress(self, title: str) -> Iterator[Progress | None]:
        """A bar on stderr, if that is a terminal."""
        logging.getLogger("mottle").setLevel(logging.WARNING if self.quiet else logging.INFO)
        if self.quiet or not sys.stderr.isatty():
            yield None
            return
        from rich import console, progress

        with progress.Progress(
            title,
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(file=sys.stderr),
            transient=True,
        ) as bar:
            task = bar.add_task(title, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)

    def result(self, figures: dict[str, Any], line: str) -> None:
        """Print the figures or the line, as was asked."""
        if self.json:
            print(json.dumps(figures))
        elif not self.quiet:
            print(line)


def tell(message: object) -> None:
    """Print a warning or an error."""
    print(f"mottle: {message}", file=sys.stderr)


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


logging.getLogger("mottle").addHandler(_Teller())

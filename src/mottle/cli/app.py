"""The `mottle` command: its subcommands, and how it fails."""

import gc
import inspect
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from typing import Literal, NoReturn

from cyclopts import App, CycloptsError, Group

from mottle.api import all_kinds
from mottle.cli import catalogue, explore, grow, studio, theory
from mottle.cli.terminal import tell
from mottle.errors import InputError, MottleError, MottleWarning


def build() -> App:
    """The command tree."""
    app = App(
        name="mottle",
        help="Grow patterns from simple local rules.",
        help_format="plaintext",
        version=lambda: version("mottle"),
    )
    growing, looking = Group("Grow", sort_key=1), Group("Look up", sort_key=3)
    for kind in all_kinds():
        about = inspect.cleandoc(kind.__doc__ or kind.name).splitlines()[0]
        app.command(grow.command(kind), name=kind.name, help=about, group=growing)
    about = (
        "Grow a recipe again, or go on from a saved state.\n\nFlags override the recipe, and "
        "every flag of its system works. With an .npz, --steps N takes N more steps."
    )
    app.command(grow.run_command(), name="run", help=about, group=growing)
    app.command(
        studio.command(),
        name="studio",
        help="Play with every system, live in the browser.",
        group=growing,
    )
    exploring = Group("Find parameters", sort_key=2)
    for name, command, about in (
        ("atlas", explore.atlas_command(), "Draw a labelled map of a system's parameters."),
        ("match", explore.match_command(), "Find a Gray-Scott recipe that looks like a picture."),
        ("sweep", explore.sweep_command(), "Grow every combination of some parameters."),
    ):
        app.command(command, name=name, help=about, group=exploring)
    about = "What the theory predicts for an Amari field, with a plot."
    app.command(theory.command(), name="theory", help=about, group=looking)
    app.command(catalogue.presets, group=looking)
    app.command(catalogue.palettes, group=looking)

    @app.command(group=looking)
    def completion(shell: Literal["bash", "zsh", "fish"], /) -> None:
        """Print a completion script for your shell to source."""
        print(app.generate_completion(prog_name="mottle", shell=shell))

    return app


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        with warnings.catch_warnings(action="default", category=MottleWarning):
            warnings.showwarning = lambda message, *_, **__: tell(message)
            command, bound, _ = build().parse_args(
                arguments, print_error=False, exit_on_error=False
            )
            command(*bound.args, **bound.kwargs)
            sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        tell(error)
        return 2
    except MottleError as error:
        tell(error)
        return 1
    except MemoryError:
        tell("There is not enough memory. Use a smaller --size or a larger --zoom.")
        return 1
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        tell("Stopped.")
        return 130
    return 0


def process() -> NoReturn:
    """`main` as a whole process."""
    # Loading Numba makes a million objects that live to the end. Searching them for cycles, on
    # the way and at exit, would take a sixth of a short run.
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    sys.exit(status)

"""The subcommands of `mottle`."""

import inspect
from importlib.metadata import version
from typing import Literal

from cyclopts import App, Group

from mottle.api import all_kinds
from mottle.cli import catalogue, explore, grow, studio, theory


def command_tree() -> App:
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

"""What `import mottle` offers."""

from typing import Any

from mottle.api import grow, maze
from mottle.declare import parameter
from mottle.errors import InputError, MottleError, MottleWarning, RunError
from mottle.explore.api import atlas, match, sweep
from mottle.explore.theory import AmariTheory
from mottle.extras import require_extra
from mottle.pattern import Pattern
from mottle.recipe import Recipe
from mottle.system import Machine, System
from mottle.systems.amari import Amari
from mottle.systems.elementary import Elementary
from mottle.systems.gray_scott import GrayScott
from mottle.systems.ifs import IFS
from mottle.systems.life import Life


def live(source: object = None, /, **options: Any) -> Any:
    """The studio in a notebook, open on a system, recipe or file. It needs the notebook extra.

    The widget's `pattern` is what the canvas shows.
    """
    require_extra("notebook", "anywidget")
    from mottle.notebook import LiveWidget
    from mottle.studio.session import Session

    return LiveWidget(Session(Machine(), source, **options))


__all__ = [
    "IFS",
    "Amari",
    "AmariTheory",
    "Elementary",
    "GrayScott",
    "InputError",
    "Life",
    "Machine",
    "MottleError",
    "MottleWarning",
    "Pattern",
    "Recipe",
    "RunError",
    "System",
    "atlas",
    "grow",
    "live",
    "match",
    "maze",
    "parameter",
    "sweep",
]

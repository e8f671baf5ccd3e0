"""Patterns that grow themselves."""

from mottle.api import grow, maze
from mottle.declare import parameter
from mottle.errors import InputError, MottleError, MottleWarning, RunError
from mottle.explore.theory import AmariTheory
from mottle.pattern import Pattern
from mottle.recipe import Recipe
from mottle.system import System
from mottle.systems.amari import Amari
from mottle.systems.elementary import Elementary
from mottle.systems.gray_scott import GrayScott
from mottle.systems.ifs import IFS
from mottle.systems.life import Life

__all__ = [
    "IFS",
    "Amari",
    "AmariTheory",
    "Elementary",
    "GrayScott",
    "InputError",
    "Life",
    "MottleError",
    "MottleWarning",
    "Pattern",
    "Recipe",
    "RunError",
    "System",
    "grow",
    "maze",
    "parameter",
]

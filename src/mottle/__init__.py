"""Patterns that grow themselves."""

from mottle.api import grow, maze
from mottle.declare import parameter
from mottle.errors import InputError, MottleError, MottleWarning, RunError
from mottle.explore.theory import AmariTheory
from mottle.pattern import Pattern
from mottle.recipe import Recipe
from mottle.system import System
from mottle.systems.amari import Amari
from mottle.systems.gray_scott import GrayScott

__all__ = [
    "Amari",
    "AmariTheory",
    "GrayScott",
    "InputError",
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

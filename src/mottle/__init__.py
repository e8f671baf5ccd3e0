"""Patterns that grow themselves."""

from mottle.api import grow
from mottle.declare import parameter
from mottle.errors import InputError, MottleError, MottleWarning, RunError
from mottle.pattern import Pattern
from mottle.recipe import Recipe
from mottle.system import System
from mottle.systems.gray_scott import GrayScott

__all__ = [
    "GrayScott",
    "InputError",
    "MottleError",
    "MottleWarning",
    "Pattern",
    "Recipe",
    "RunError",
    "System",
    "grow",
    "parameter",
]

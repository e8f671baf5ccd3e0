"""Patterns that grow themselves."""

from typing import TYPE_CHECKING

# ruff: noqa: F403, F405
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

if TYPE_CHECKING:
    from mottle.public import *
else:
    # The names load on first use, so that the command can catch Ctrl-C during the slow imports.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from mottle import public

        return getattr(public, name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

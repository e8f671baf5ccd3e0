"""Optional dependencies."""

from importlib.util import find_spec

from mottle.errors import InputError


def require_extra(extra: str, module: str) -> None:
    """Refuse to go on without an extra, and say how to install it."""
    if not find_spec(module):
        command = f'pip install ".[{extra}]"'
        raise InputError(f"That needs the {extra} extra. In Mottle's folder, run: {command}")

"""Optional dependencies."""

import re
import sys
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path

from mottle.base.errors import InputError


def require_extra(extra: str, module: str) -> None:
    """Refuse to go on without an extra, and say how to install it."""
    if not find_spec(module):
        raise InputError(f"That needs the {extra} extra. Run: {_install_command(extra)}")


def _install_command(extra: str) -> str:
    """The command lists the extra's own packages, since Mottle is not on PyPI."""
    mottle, home = distribution("mottle"), Path(sys.prefix)
    needs = (line.partition(";") for line in mottle.requires or ())
    packages = [name.strip() for name, _, when in needs if re.search(f"extra == .{extra}.", when)]
    if (home / "pipx_metadata.json").exists():
        # `pipx inject` would leave a package that is there at the wrong version.
        words = ["pipx", "runpip", home.name, "install"]
    elif (mottle.read_text("INSTALLER") or "").strip() == "uv":  # Its environments lack pip.
        words = ["uv", "pip", "install", "--python", sys.executable]
    else:
        words = [sys.executable, "-m", "pip", "install"]
    # Double quotes, unlike shlex's single ones, also work on Windows.
    return " ".join(
        word if re.fullmatch(r"[\w./\\:-]+", word) else f'"{word}"' for word in [*words, *packages]
    )

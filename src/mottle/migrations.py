"""Bring a released recipe's values up to the present format, so that it grows the same picture."""

import re
from typing import Any

from mottle.render.palette import without_alpha
from mottle.system import State, System


def migrated(stored: dict[str, Any], suffix: str) -> dict[str, Any]:
    """The values of a recipe that was read from a file with this suffix."""
    values = dict(stored)
    if (version := values.pop("format_version", None)) == 1:
        _from_version_1(values, suffix)
    elif version is None and "seed" in values:
        # It was written by hand, perhaps for 0.1, and its seed must still give the same picture.
        _keep_arithmetic(values)
    return values


def _keep_arithmetic(values: dict[str, Any]) -> None:
    system = str(values["system"]).strip().lower()
    if system == "life":
        values.setdefault("b0", "literal")
    if system == "maze":
        values.setdefault("arithmetic", "native")


def _from_version_1(values: dict[str, Any], suffix: str) -> None:
    _keep_arithmetic(values)
    system, finish = str(values["system"]).strip().lower(), values.get("finish", {})
    if values.pop("auto_steps", False) and "steps" in values:
        values["auto"] = {"steps": values["steps"]}
    if palette := values.get("palette"):  # Alpha was ignored.
        listed = ",".join(map(str, palette)) if isinstance(palette, list) else str(palette).strip()
        values["palette"] = without_alpha(listed)
    if suffix == ".png" and finish.get("depth") == 16:  # Such a picture showed the plain field.
        values["finish"] = finish | {"one_piece": False, "min_feature": None}
    if system == "maze":
        # A page that was measured out was never turned, and was in millimetres without a unit.
        page = str(values.get("page", "")).lower().partition("landscape")[0].strip(" -_")
        if re.match(r"[\d.]", page):
            values["page"] = page if re.search(r'mm|cm|in|m$|pt|"', page) else f"{page}mm"


def version_1_text(system: System, state: State) -> str:
    """A pattern file as version 1 wrote it, with no seal to show whether it was edited since."""
    as_they_are = system.changed(b0="golly") if system.name == "life" else system
    return as_they_are.native_text(state, [])

"""`mottle presets` and `mottle palettes`."""

from json import dumps
from typing import Annotated

from cyclopts import Parameter

from mottle.core.presets import presets_of
from mottle.core.registry import all_systems, system_named
from mottle.render.palette import PALETTES, colours


def presets(
    system: str | None = None, /, *, json: Annotated[bool, Parameter(negative=())] = False
) -> None:
    """List the presets.

    Args:
        system: Only this system's.
        json: Print every value as one JSON object.
    """
    kinds = [system_named(system)] if system else all_systems().values()
    found = {kind.name: presets_of(kind) for kind in kinds if system or presets_of(kind)}
    if json:
        print(dumps(found, default=lambda preset: {"about": preset.about, **preset.values}))
        return
    for name, named in found.items():
        print(f"mottle {name} --preset")
        for label, preset in named.items():
            print(f"  {label:20}{preset.about}")


def palettes() -> None:
    """List the palettes."""
    from rich.console import Console

    console = Console(highlight=False)
    for name, stops in PALETTES.items():
        swatch = "".join(f"[on rgb({r},{g},{b})] [/]" for r, g, b in colours(name)[::8])
        console.print(f"{name:12}{swatch if console.color_system else stops}")
    console.print(
        "\nPublished colour maps work too (viridis, magma, batlow, ...), as do your own colours "
        "(navy,#ffd166). End a name in _r to reverse it."
    )

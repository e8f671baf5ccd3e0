"""Write a result to files. The suffix picks the format."""

import io
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from mottle import recipe_text
from mottle.errors import InputError, MottleWarning
from mottle.export import files, pictures
from mottle.export.artwork import Artwork, Promise
from mottle.export.finish import Finish
from mottle.export.formats import (
    FORMATS,
    FRAMES,
    Format,
    formats_for,
    numbered,
    refusal,
)
from mottle.export.output import Output
from mottle.extras import require_extra

_MAPS = {"height": "pictures.height_map", "normal": "pictures.normals", "mask": "pictures.mask"}


@dataclass(frozen=True)
class Order:
    """The files that are wanted, checked as far as can be before anything is grown."""

    formats: dict[Path, Format]
    finish: Finish
    sources: tuple[Path, ...]

    @classmethod
    def checked(
        cls,
        names: Sequence[str | Path],
        promise: Promise,
        sources: Iterable[Path],
        stored: Mapping[str, Any],
        given: Mapping[str, Any],
    ) -> "Order":
        """Options that are `given` override those `stored` in a recipe."""
        finish = Finish(**{**stored, **given})
        order = cls(
            formats_for(files.check(names, FORMATS, sources), finish, "frames" in given),
            finish,
            (*sources,),
        )
        for path, chosen in order.formats.items():
            if reason := refusal(path, chosen, finish, promise):
                raise InputError(f"Cannot write {path}: {reason}.")
            if chosen.extra:
                require_extra(*chosen.extra)
        files.check(
            [side for path in order.formats for side in order._beside(path)], [".png"], sources
        )
        heeded = {name for chosen in order.formats.values() for name in chosen.uses}
        if (idle := sorted(given.keys() - heeded)) and ".toml" not in {
            p.suffix.lower() for p in order.formats
        }:
            warnings.warn(f"These files ignore {', '.join(idle)}.", MottleWarning, stacklevel=3)
        return order

    def _beside(self, path: Path) -> dict[Path, Format]:
        """The files that go with a path."""
        chosen, parts = self.formats[path], {}
        if path.suffix.lower() == ".tmj":
            parts = {"tiles": "tiles.tile_set"}
        elif self.finish.maps and path == next(
            (p for p, f in self.formats.items() if "maps" in f.uses), None
        ):
            parts = _MAPS
        return {
            path.with_name(f"{path.stem}-{name}.png"): Format(writer, chosen.uses)
            for name, writer in parts.items()
        }

    def write(self, artwork: Artwork, instead: Mapping[Path, Artwork] = {}) -> dict[str, Any]:
        """Write every file or none. Returns their names, and what was measured on the way."""
        output = Output(artwork, self.finish)
        writers: dict[Path, files.Writer] = {}
        for path, chosen in self.formats.items():
            own = Output(instead[path], self.finish) if path in instead else output
            if chosen is FRAMES:
                writers |= self._frames(path, own)
                continue
            for name, each in ({path: chosen} | self._beside(path)).items():
                named = {"tile_set": f"{path.stem}-tiles.png"} if each is FORMATS[".tmj"] else {}
                writers[name] = partial(each.load(), own, self._recipe(own, name, each), **named)
        files.write(writers)
        return output.figures | {"outputs": list(map(str, writers))}

    def _recipe(self, output: Output, path: Path, chosen: Format) -> str:
        """The recipe, and the options that this file depends on."""
        kept = set(self.finish.given()) if path.suffix.lower() == ".toml" else set(chosen.uses)
        if "maps" in kept and not self.finish.maps:
            kept -= {"maps", "normal", "bump"}
        return recipe_text.with_finish(
            output.artwork.recipe_text, self.finish.model_dump(include=kept)
        )

    def _frames(self, path: Path, output: Output) -> dict[Path, files.Writer]:
        count, frames = output.artwork.frames(self.finish.frames, 10**6)
        paths = [numbered(path, number) for number in range(count)]
        recipe = output.artwork.recipe_text
        return dict.fromkeys(
            files.check(paths, [".png"], self.sources),
            lambda file: pictures.save_png(next(frames), recipe, file),
        )


def as_png(artwork: Artwork) -> bytes:
    """The bytes of the picture's PNG file."""
    file = io.BytesIO()
    pictures.save_png(artwork.image(), artwork.recipe_text, file)
    return file.getvalue()

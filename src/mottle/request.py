"""Merge what was asked for: defaults < preset < recipe file < flags."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mottle.declare import Rivals, flag_for
from mottle.errors import InputError, brief, unknown, warn
from mottle.inputs import Input, Value
from mottle.inputs.gather import TEXT, Reading, gather, is_lettering, names_a_file
from mottle.inputs.grid import FIGURE
from mottle.inputs.privacy import matches
from mottle.limits import MAX_CELLS
from mottle.options import Options
from mottle.presets import preset_named
from mottle.recipe_text import Fingerprint, Packed

Values = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """Values that a user gave: in a recipe file, and as flags or keyword arguments."""

    flags: Values
    stored: Values
    path: Path | None = None
    also_read: Path | None = None
    passive: Collection[str] = ()
    """Flags that only repeat a default, because a whole system was passed in."""

    @property
    def given(self) -> Values:
        """The flags that have a value."""
        return {name: value for name, value in self.flags.items() if value is not None}

    def merged(self, kind: type[Any], known: Collection[str]) -> Values:
        """One layer over another. `kind` has the `inputs` and presets; `known` are other keys."""
        keys = [*known, *kind.inputs, "preset", *Reading.model_fields]
        keys += ["text"] * ("mask" in kind.inputs)
        rivals = rivals_of(kind)
        try:
            stored = _layer(only(self.stored, self.stored.keys() - {"finish"}), keys, rivals)
            _refuse_paths(stored, kind.inputs)
            _require_within_budget(stored)
        except InputError as error:
            raise InputError(f"{self.path}: {error}" if self.path else error) from None
        flags = _layer(self.flags, keys, rivals)
        name = flags.pop("preset", stored.pop("preset", None))
        implied = (
            look for key, look in kind.implied_presets.items() if key in flags and not stored
        )
        name = next(implied, None) if name is None else name
        preset = {} if name is None else preset_named(kind, name).values
        overridden = overriding(stored.keys() | flags.keys(), rivals)
        if "preset" in self.given and preset.keys() <= overridden:
            where = f"{self.path} already sets" if self.path else "other options set all"
            warn(f"The preset {name} changes nothing: {where} its values.")
        merged: Values = {}
        for layer in (preset, stored, flags):
            merged = only(merged, merged.keys() - overriding(layer, rivals)) | layer
        return merged

    def inputs(
        self, values: Values, declared: Mapping[str, Input], titled: bool = False
    ) -> dict[str, Value]:
        """The content of each input that has a value, among the merged values."""
        if missing := [name for name in declared if isinstance(values.get(name), Fingerprint)]:
            raise InputError(
                f"{self.path or 'The recipe'} holds only a fingerprint of the picture that it grew "
                f"from. Give that again, with {' '.join(f'--{name} FILE' for name in missing)}."
            )
        reading = Reading(**only(values, Reading.model_fields))
        found = {
            name: content
            for name, one in declared.items()
            if name in values and (content := gather(name, values[name], one, reading)) is not None
        }
        for name in found.keys() & self.fingerprints.keys():
            content = found[name]
            if isinstance(content, dict) and not matches(content, self.fingerprints[name]):
                warn(f"This {name} is not the one that {self.path} grew from.")
        if not any(is_lettering(values.get(name)) for name in declared) and not titled:
            self.warn_of({"font": "without lettering"})
        if not any(isinstance(content, dict) and FIGURE in content for content in found.values()):
            self.warn_of({"inside": "without a picture as a mask or start"})
        return found

    @property
    def fingerprints(self) -> dict[str, Fingerprint]:
        """The inputs that the recipe's file left out."""
        return {name: one for name, one in self.stored.items() if isinstance(one, Fingerprint)}

    def warn_of(self, idle: Mapping[str, str], kind: type[Any] | None = None) -> None:
        """Say so if a flag is among the options that have no effect, each given with the reason."""
        for name in sorted(idle.keys() & self.given.keys() - {*self.passive}):
            field = kind.model_fields.get(name) if kind else None
            warn(f"{flag_for(name, field)} has no effect {idle[name]}.")

    @property
    def finish(self) -> Values:
        """The options that the recipe's file was saved with."""
        return dict(self.stored.get("finish", {}))

    def sources(self, inputs: Mapping[str, Input]) -> tuple[Path, ...]:
        """The files that the request reads, which no output may replace."""
        named = [self.flags[k] for k in inputs if names_a_file(self.flags.get(k), inputs[k])]
        return tuple(
            Path(p).absolute()
            for p in (self.path, self.also_read, Reading(font=self.flags.get("font")).font, *named)
            if p
        )


def rivals_of(kind: type[Any]) -> Rivals:
    """The shared rivals, and the kind's own."""
    return ("zoom", "feature_size"), ("mask", "text"), *kind.rivals


def overriding(names: Collection[str], rivals: Rivals) -> set[str]:
    """The names that a layer with these names replaces in the layers below it."""
    return {*names, *(name for pair in rivals if {*pair} & {*names} for name in pair)}


def only(values: Mapping[str, Any], keys: Collection[str]) -> Values:
    """The values that have these keys."""
    return {key: value for key, value in values.items() if key in keys}


def _layer(values: Values, keys: list[str], rivals: Rivals) -> Values:
    layer = {key: value for key, value in values.items() if value is not None}
    for key in layer:
        if key not in keys:
            raise unknown("option", key, keys, "The command's --help lists the options.")
    for one, other in rivals:
        if one in layer and other in layer:
            raise InputError(f"Give {one} or {other}, not both.")
    if "text" in layer:
        layer["mask"] = f"{TEXT}{layer.pop('text')}"
    return layer


def _refuse_paths(stored: Values, inputs: Mapping[str, Input]) -> None:
    """Recipes come from strangers, so they may not make Mottle open a file."""
    for name, value in stored.items():
        if name == "font" or (name in inputs and names_a_file(value, inputs[name])):
            way_out = f"A recipe cannot name a file; pass it with --{name}."
            if name in inputs and not Path(value).suffix:
                raise unknown(name, value, inputs[name].names, way_out)
            raise InputError(f"{name} is {brief(value)}. {way_out}")


def _require_within_budget(stored: Values) -> None:
    """A recipe's arrays may unpack to what its own grid could use, or to one Life pattern."""
    arrays = (array for one in stored.values() if isinstance(one, dict) for array in one.values())
    total = sum(array.nbytes for array in arrays if isinstance(array, Packed))
    if total > MAX_CELLS:
        own = Options(**only(stored, ("size", "zoom")))
        cells = own.size[0] * own.size[1] / (own.zoom or 1) ** 2 if own.size else 0
        if total > 12 * min(cells, MAX_CELLS):
            raise InputError(
                f"Its inputs unpack to {total / 1e6:.0f} MB, past the limit for its size."
            )

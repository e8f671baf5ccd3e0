"""Merge what was asked for: defaults < preset < recipe file < flags."""

import os
import warnings
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mottle.declare import Rivals
from mottle.errors import InputError, MottleWarning, brief, unknown
from mottle.inputs import Input, Value
from mottle.inputs.gather import TEXT, gather, names_a_file
from mottle.presets import preset_named

Values = dict[str, Any]


@dataclass(frozen=True)
class Request:
    """Values that a user gave: in a recipe file, and as flags or keyword arguments."""

    flags: Values
    stored: Values
    path: Path | None = None
    also_read: Path | None = None

    def merged(self, kind: type[Any], known: Collection[str]) -> Values:
        """One layer over another. `kind` has the `inputs` and presets; `known` are other keys."""
        keys = [*known, *kind.inputs, "preset", "font"] + ["text"] * ("mask" in kind.inputs)
        rivals = rivals_of(kind)
        try:
            stored = _layer(only(self.stored, self.stored.keys() - {"finish"}), keys, rivals)
            _refuse_paths(stored, kind.inputs)
        except InputError as error:
            raise InputError(f"{self.path}: {error}" if self.path else error) from None
        flags = _layer(self.flags, keys, rivals)
        name = flags.pop("preset", stored.pop("preset", None))
        implied = (
            look for key, look in kind.implied_presets.items() if key in flags and not stored
        )
        name = name or next(implied, None)
        preset = {} if name is None else preset_named(kind, name).values
        if preset and preset.keys() <= stored.keys():
            warning = f"The preset {name} changes nothing: {self.path} already sets its values."
            warnings.warn(warning, MottleWarning, stacklevel=2)
        merged: Values = {}
        for layer in (preset, stored, flags):
            replaced = {name for pair in rivals if layer.keys() & pair for name in pair}
            merged = only(merged, merged.keys() - replaced) | layer
        return merged

    @property
    def finish(self) -> Values:
        """The options that the recipe's file was saved with."""
        return dict(self.stored.get("finish", {}))

    def sources(self, inputs: Mapping[str, Input]) -> tuple[Path, ...]:
        """The files that the request reads, which no output may replace."""
        named = [self.flags[k] for k in inputs if names_a_file(self.flags.get(k), inputs[k])]
        return tuple(
            Path(p).absolute()
            for p in (self.path, self.also_read, self.flags.get("font"), *named)
            if p
        )


def rivals_of(kind: type[Any]) -> Rivals:
    """The shared rivals, and the kind's own."""
    return ("zoom", "feature_size"), ("mask", "text"), *kind.rivals


def gather_inputs(values: Values, inputs: Mapping[str, Input]) -> dict[str, Value]:
    """The content of each input that has a value."""
    gathered = {
        name: gather(name, values[name], declared, values.get("font"))
        for name, declared in inputs.items()
        if name in values
    }
    return {name: value for name, value in gathered.items() if value is not None}


def only(values: Mapping[str, Any], keys: Collection[str]) -> Values:
    """The values that have these keys."""
    return {key: value for key, value in values.items() if key in keys}


def _layer(values: Values, keys: list[str], rivals: Rivals) -> Values:
    layer = {key: value for key, value in values.items() if value is not None}
    for key in layer:
        if key not in keys:
            raise unknown("option", key, keys, "The command's --help lists the options.")
    if not isinstance(layer.get("font", ""), str | os.PathLike):
        raise InputError(f"font should be a file's name; it is {brief(layer['font'])}.")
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

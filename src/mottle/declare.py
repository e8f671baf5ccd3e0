"""Declare a parameter once; flags, recipe keys, validation and help all come from that."""

from typing import Any, Literal, Self, cast, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator
from pydantic.fields import FieldInfo

from mottle.errors import InputError, brief, unknown
from mottle.numerals import number

Rivals = tuple[tuple[str, str], ...]
"""Pairs of names that set the same thing. The one given later replaces the other."""


def parameter(
    default: Any,
    about: str,
    *,
    slider: tuple[float, float] | None = None,
    metavar: str | None = None,
    flag: str | None = None,
    shows_in: Literal["colours", "drawing"] | None = None,
    pixels: bool = False,
    **limits: Any,
) -> Any:
    """A field with its line of help, hard limits (`ge`, `gt`, `le`) and useful range.

    `shows_in` marks one that only matters to files with colours, or to those that draw a page.
    `pixels` marks places in the picture, which move with it when a recipe is regrown larger.
    """
    extra = {
        "slider": slider,
        "metavar": metavar,
        "flag": flag,
        "shows_in": shows_in,
        "pixels": pixels,
    }
    return Field(default, description=about, json_schema_extra=cast(Any, extra), **limits)


def detail(field: FieldInfo, key: str) -> Any:
    """One of the keywords that `parameter` was given."""
    return cast(Any, field.json_schema_extra or {}).get(key)


def flag_for(name: str, field: FieldInfo | None = None) -> str:
    """How the command line spells an option."""
    return (field and detail(field, "flag")) or f"--{name.replace('_', '-')}"


class Declared(BaseModel):
    """Frozen, validated values that take text as people type it, and fail in plain words."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        for key in values.keys() - type(self).model_fields.keys():
            raise unknown("parameter", key, type(self).model_fields)
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise _plain(error) from None

    @field_validator("*", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        field = cls.model_fields[name]
        kinds = (field.annotation, *get_args(field.annotation))
        if isinstance(value, bool) and bool not in kinds:
            raise InputError(f"{name} cannot be {str(value).lower()}.")
        if not isinstance(value, str):
            return value
        if named := {str(choice): choice for choice in choices(field.annotation)}:
            return named.get(value.strip().lower(), value)
        if get_origin(field.annotation) is tuple or not {int, float} & {*kinds}:
            return value
        whole, has_unit = float not in kinds, bool(detail(field, "metavar"))
        return number(value, name, whole=whole, percent=not (whole or has_unit))

    def given(self) -> dict[str, Any]:
        """The values that were passed in, as opposed to left at their defaults."""
        return {name: getattr(self, name) for name in self.model_fields_set}

    def changed(self, **values: Any) -> Self:
        """A validated copy with some values replaced."""
        return type(self)(**self.given() | values)


def choices(annotation: Any) -> tuple[Any, ...]:
    """The values of a Literal, also inside a union."""
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for member in get_args(annotation) for choice in choices(member))


def _plain(error: ValidationError) -> InputError:
    first = error.errors()[0]
    cause = first.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        return cause
    name = first["loc"][0] if first["loc"] else "The input"
    problem = first["msg"].split(", unable")[0].removeprefix("Input ")
    if first["type"] in ("missing", "too_long", "too_short", "tuple_type"):
        problem = "has the wrong number of values"
    elif not problem.startswith("should"):
        problem = f"is not valid ({problem.lower()})"
    return InputError(f"{name} {problem}; it is {brief(first['input'])}.")

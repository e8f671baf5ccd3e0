"""Declare a parameter once; flags, recipe keys, validation and help all come from that."""

from typing import Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from mottle.errors import InputError, brief, unknown

Rivals = tuple[tuple[str, str], ...]
"""Pairs of names that set the same thing. The one given later replaces the other."""


def parameter(
    default: Any,
    about: str,
    *,
    slider: tuple[float, float] | None = None,
    metavar: str | None = None,
    flag: str | None = None,
    **limits: Any,
) -> Any:
    """A field with its line of help, hard limits (`ge`, `gt`, `le`) and useful range."""
    extra: dict[str, Any] = {"slider": slider, "metavar": metavar, "flag": flag}
    return Field(default, description=about, json_schema_extra=extra, **limits)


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
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and bool not in (kind, *get_args(kind)):
            raise InputError(f"{info.field_name} cannot be {str(value).lower()}.")
        if isinstance(value, str):
            return {str(choice): choice for choice in choices(kind)}.get(value.lower(), value)
        return value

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

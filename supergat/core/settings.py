"""A setting is one pydantic field. Its flag, its widget and its errors are all read from it."""

import re
from contextlib import suppress
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from supergat.core.errors import SettingError, SpecError


def setting(default: Any, label: str, help: str, *, step: float = 1, **allowed: Any) -> Any:
    """Declare a field that users choose.

    `allowed` is a range as `ge` and `le`, or `options`, which maps each value to its label.
    """
    extra = {"step": step, "options": allowed.pop("options", {})}
    return Field(default, title=label, description=help, json_schema_extra=extra, **allowed)


class Setting(NamedTuple):
    """What a flag, a widget or an error message needs to know of one setting."""

    name: str
    kind: type  # int, float, bool or str
    default: Any
    label: str
    help: str
    step: float
    options: dict[str, str]
    low: Any = None
    high: Any = None

    @property
    def flag(self) -> str:
        return f"--{self.name}".replace("_", "-")

    @property
    def requirement(self) -> str:
        """What a value must be, as in "a number from 0 to 1"."""
        if self.kind is bool:
            return "true or false"
        if self.options:
            return f"one of {', '.join(self.options)}"
        low, high = (f"{end:,.5f}".rstrip("0").rstrip(".") for end in (self.low, self.high))
        noun = "whole number" if self.kind is int else "number"
        return f"a {noun} from {low} to {high}"

    def read(self, typed: str) -> Any:
        """Read a number as people type it.

        Commas or spaces may group thousands. Any other comma is a decimal mark.
        """
        digits = typed.strip().replace(",", ".")
        if re.fullmatch(r"[1-9]\d{0,2}([,\s]\d{3})+", typed.strip()):
            digits = re.sub(r"\D", "", typed)
        with suppress(ValueError):
            value = self.kind(digits)
            if "_" not in digits and self.low <= value <= self.high:  # Python reads 1_0 as 10
                return value
        raise SettingError(self.name, self.label, self.requirement, typed)

    @staticmethod
    def typed(value: float) -> str:
        """Return the text that `read` turns into exactly this value."""
        return str(value).removesuffix(".0")

    def field(self, default: Any) -> Any:
        """Declare a field of another spec, with the same range and words."""
        return setting(default, self.label, self.help, step=self.step, ge=self.low, le=self.high)


class Spec(BaseModel):
    """Frozen settings whose validation failures read as one line."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise self._plain_error(error) from None

    @classmethod
    def _plain_error(cls, error: ValidationError) -> SpecError:
        """Return the first of pydantic's complaints, in words for a user."""
        first = error.errors()[0]
        if first["type"] == "value_error":
            cause = first["ctx"]["error"]
            return cause if isinstance(cause, SpecError) else SpecError(str(cause))
        name = ".".join(map(str, first["loc"]))
        known = cls.settings().get(name)
        if known:
            return SettingError(name, known.label, known.requirement, first["input"])
        return SpecError(f"{name} = {first['input']!r}: {first['msg']}.")

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        """Return the fields that users choose, which are those made by `setting`."""
        settings = {}
        for name, field in cls.model_fields.items():
            extra: Any = field.json_schema_extra
            if not (field.title and field.description and extra):
                continue
            settings[name] = Setting(
                name=name,
                kind=type(field.default),
                default=field.default,
                label=field.title,
                help=field.description,
                step=extra["step"],
                options=extra["options"],
                low=next((bound.ge for bound in field.metadata if hasattr(bound, "ge")), None),
                high=next((bound.le for bound in field.metadata if hasattr(bound, "le")), None),
            )
        return settings

    def changed(self, **values: Any) -> Self:
        """Return a copy with these values, checked as a new one is."""
        fields = {name: getattr(self, name) for name in type(self).model_fields}
        return type(self)(**fields | values)

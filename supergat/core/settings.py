"""A setting is one pydantic field. Its flag, its widget and its errors are all read from it."""

import re
from contextlib import suppress
from typing import Any, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from supergat.core.errors import SettingError, SpecError


def setting(default: Any, label: str, help: str, *, step: float = 1, **allowed: Any) -> Any:
    """`allowed` is a range as `ge` and `le`, or `options`: each value with its label."""
    extra = {"step": step, "options": allowed.pop("options", {})}
    return Field(default, title=label, description=help, json_schema_extra=extra, **allowed)


class Setting(NamedTuple):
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
        if self.kind is bool:
            return "true or false"
        if self.options:
            return f"one of {', '.join(self.options)}"
        low, high = (f"{end:,.5f}".rstrip("0").rstrip(".") for end in (self.low, self.high))
        return f"a {'whole number' if self.kind is int else 'number'} from {low} to {high}"

    def read(self, typed: str) -> Any:
        """A number as people type it. Commas or spaces may group thousands; any other comma is a
        decimal mark."""
        digits = typed.strip().replace(",", ".")
        if re.fullmatch(r"[1-9]\d{0,2}([,\s]\d{3})+", typed.strip()):
            digits = re.sub(r"\D", "", typed)
        with suppress(ValueError):
            if "_" not in digits and self.low <= (value := self.kind(digits)) <= self.high:
                return value
        raise SettingError(self.name, self.label, self.requirement, typed)

    @staticmethod
    def typed(value: float) -> str:
        """What `read` turns into exactly this value."""
        return str(value).removesuffix(".0")

    def field(self, default: Any) -> Any:
        """The same range and words, for another spec."""
        return setting(default, self.label, self.help, step=self.step, ge=self.low, le=self.high)


class Spec(BaseModel):
    """Frozen settings whose validation failures read as one line."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            first = error.errors()[0]
            if first["type"] == "value_error":
                cause = first["ctx"]["error"]
                raise cause if isinstance(cause, SpecError) else SpecError(str(cause)) from None
            where = ".".join(map(str, first["loc"]))
            if known := self.settings().get(where):
                raise SettingError(where, known.label, known.requirement, first["input"]) from None
            raise SpecError(f"{where} = {first['input']!r}: {first['msg']}.") from None

    @classmethod
    def settings(cls) -> dict[str, Setting]:
        """The fields that users choose, which are those made by `setting`."""
        found = {}
        for name, field in cls.model_fields.items():
            if field.title and isinstance(extra := field.json_schema_extra, dict):
                ends = [getattr(end, "ge", getattr(end, "le", None)) for end in field.metadata]
                words: Any = (field.title, field.description, extra["step"], extra["options"])
                found[name] = Setting(name, type(field.default), field.default, *words, *ends)
        return found

    def changed(self, **values: Any) -> Self:
        return type(self)(**{**dict(self), **values})

"""How an import made its features, as plain data that can make those of new examples alike."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

Coding = Literal["number", "vector", "category", "text", "tags"]


class _Plain(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class EncodedColumn(_Plain):
    """One column of a node table, which becomes consecutive features."""

    name: str
    coding: Coding
    size: int = 1  # of a vector
    vocabulary: tuple[str, ...] = ()  # the categories, words or tags, with a feature each
    idf: tuple[float, ...] = ()  # of each word of a text

    @property
    def is_numeric(self) -> bool:
        return self.coding in ("number", "vector")

    @model_validator(mode="after")
    def _check_idf(self) -> Self:
        if self.coding == "text" and len(self.idf) != len(self.vocabulary):
            raise ValueError("each word needs its weight")
        return self


class Scales(_Plain):
    """The mean and the standard deviation of each numeric feature in the imported data."""

    means: tuple[float, ...]
    sds: tuple[float, ...]  # 0 for a constant, whose feature is always 0

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if len(self.means) != len(self.sds):
            raise ValueError("each mean needs its standard deviation")
        return self


class NamedColumns(_Plain):
    """The columns that the user named so that the files could be joined, and the names' column."""

    source: str | None = None
    target: str | None = None
    id: str | tuple[str | None, ...] | None = None
    join_on: str | None = None
    name: str | None = None


class Encoder(_Plain):
    """What a dataset's features were made from, and all that was fitted in making them.

    Molecules with the usual atom features have none, since nothing is fitted for those.
    """

    source: Literal["table", "array", "degrees", "adjacency"]
    columns: tuple[EncodedColumn, ...] = ()  # of a table, the numeric ones first
    scales: Scales | None = None  # None keeps numbers as they are
    feature_names: tuple[str, ...] = ()  # of an array whose columns depend on the file
    named: NamedColumns = NamedColumns()

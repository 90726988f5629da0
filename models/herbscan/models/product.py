"""What a method is about: its origins, contents, sums and limits, and their names."""

from typing import Literal, Self

from pydantic import Field, model_validator

from herbscan.models.frozen import Frozen
from herbscan.models.language import Language as Language


class Named(Frozen):
    """`name` is the key in tables and exports; the labels are for people."""

    name: str = Field(min_length=1)
    label: str = ""
    label_zh: str = ""

    def title(self, language: Language = "en") -> str:
        return (language == "zh" and self.label_zh) or self.label or self.name


class Content(Named):
    """Predicted from the spectrum or, if it has `parts`, their sum."""

    unit: str = ""
    floor: float | None = None
    parts: tuple[str, ...] = ()


class Limit(Frozen):
    """An `example` limit gives verdicts on simulated results only."""

    content: str
    low: float | None = None
    high: float | None = None
    example: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low is None and self.high is None:
            raise ValueError(f"the limit on {self.content} needs `low`, `high` or both")
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError(f"the limit on {self.content} has `low` above `high`")
        return self


class Product(Named):
    basis: Literal["dried", "as is", "unstated"] = "unstated"
    reference_procedure: str = ""
    origins: tuple[Named, ...] = ()
    contents: tuple[Content, ...] = ()
    limits: tuple[Limit, ...] = ()

    @property
    def measured(self) -> tuple[Content, ...]:
        return tuple(content for content in self.contents if not content.parts)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [content.name for content in self.contents]
        for kind, listed in ("content", names), ("limit on", [limit.content for limit in self.limits]):
            if doubled := {name for name in listed if listed.count(name) > 1}:
                raise ValueError(f"the {kind} {min(doubled)} is listed twice")
        measured = {content.name for content in self.measured}
        for content in self.contents:
            if unknown := set(content.parts) - measured:
                raise ValueError(f"the sum {content.name} has the part {min(unknown)}, which is no measured content")
        if unknown := {limit.content for limit in self.limits} - set(names):
            raise ValueError(f"there is a limit on {min(unknown)}, which is no content")
        return self

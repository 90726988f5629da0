"""What a method is about: its origins, contents, sums and limits, and their names."""

import re
from typing import Literal, Self

from pydantic import Field, model_validator

from herbscan.models.common.frozen import Frozen
from herbscan.models.language import N_, Language, _, current_language

WORD = re.compile(r"[a-z]{3}|[\u4e00-\u9fff]")  # found in `fat` and in Chinese, but not in GA, B12 or pH


class Named(Frozen):
    """Something with a `name`, which is its key in tables and exports, and labels for people."""

    name: str = Field(min_length=1)
    label: str = ""
    label_zh: str = ""

    def title(self, language: Language | None = None) -> str:
        return ((language or current_language()) == "zh" and self.label_zh) or self.label or self.name


class Content(Named):
    """A constituent that is predicted from the spectrum or, if it has `parts`, is their sum."""

    unit: str = ""
    floor: float | None = None
    parts: tuple[str, ...] = ()

    def with_unit(self, name: str) -> str:
        """Write the unit after this content's name or title, as in `GA (%)`."""
        return f"{name} ({self.unit})" if self.unit else name

    def short_title(self) -> str:
        """Return the name if it is a symbol, which reads alike in every language, and otherwise the title."""
        return self.title() if WORD.search(self.name) else self.name


class Limit(Frozen):
    """The range that a content must lie in. An `example` limit gives verdicts on simulated results only."""

    content: str
    low: float | None = None
    high: float | None = None
    example: bool = False

    @model_validator(mode="after")
    def _is_a_range(self) -> Self:
        if self.low is None and self.high is None:
            raise ValueError(_("the limit on {content} needs `low`, `high` or both", content=self.content))
        if self.low is not None and self.high is not None and self.low > self.high:
            raise ValueError(_("the limit on {content} has `low` above `high`", content=self.content))
        return self


class Product(Named):
    """The material that a method is for."""

    basis: Literal["dried", "as is", "unstated"] = "unstated"
    reference_procedure: str = ""
    origins: tuple[Named, ...] = ()
    contents: tuple[Content, ...] = ()
    limits: tuple[Limit, ...] = ()

    @property
    def measured(self) -> tuple[Content, ...]:
        return tuple(content for content in self.contents if not content.parts)

    def short_title_of(self, name: str) -> str:
        """Return the short title of the content called `name`, or the name itself if there is none."""
        return next((content.short_title() for content in self.contents if content.name == name), name)

    def limits_for(self, *, simulated: bool) -> tuple[Limit, ...]:
        """Return the limits that apply to a simulated result, or to a real one."""
        return tuple(limit for limit in self.limits if simulated or not limit.example)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        names = [content.name for content in self.contents]
        for doubling, stated in (
            (N_("the content {name} is listed twice"), names),
            (N_("the limit on {name} is listed twice"), [limit.content for limit in self.limits]),
        ):
            if doubled := {name for name in stated if stated.count(name) > 1}:
                raise ValueError(_(doubling, name=min(doubled)))
        measured = {content.name for content in self.measured}
        for content in self.contents:
            if unknown := set(content.parts) - measured:
                raise ValueError(
                    _(
                        "the sum {name} has the part {part}, which is no measured content",
                        name=content.name,
                        part=min(unknown),
                    )
                )
        if unknown := {limit.content for limit in self.limits} - set(names):
            raise ValueError(_("there is a limit on {name}, which is no content", name=min(unknown)))
        return self

"""Builds the training configuration from a starting one and what the analyst has changed in it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import ValidationError

from herbscan.appliance.calibrate.data import CalibrationData, SampleColumn
from herbscan.appliance.records.rounding import exact_text
from herbscan.appliance.records.typed_text import one_line
from herbscan.drivers.files.cells import name_key
from herbscan.drivers.files.units import is_unit, split_unit
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import typed_number
from herbscan.models.language import _, listed
from herbscan.models.product import Content, Limit
from herbscan.models.training_records.config import GROUP_HEADERS, MIN_GROUPS, ORIGIN_HEADERS, TrainingConfig


class ContentRow(NamedTuple):
    """A content as it is offered. `low` and `high` are the lab's own limits, as typed."""

    content: Content
    column: SampleColumn | None
    is_possible: bool
    is_used: bool
    low: str
    high: str
    example: Limit | None
    is_fixed: bool = False  # an update keeps its method's measured contents, in their units


@dataclass
class ConfigEditor:
    """The analyst's edits to the configuration `start`. With no `start` the product is new.

    What is None, or absent from a dict, follows from `start` and the columns.
    """

    start: TrainingConfig | None = None
    name: str = ""
    version: str | None = None
    basis: Literal["dried", "as is", "unstated"] | None = None
    procedure: str | None = None
    origin: str | None = None  # "" for none
    group: str | None = None
    used: dict[str, bool] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    limits: dict[str, tuple[str, str]] = field(default_factory=dict)
    sums: dict[str, tuple[str, ...]] = field(default_factory=dict)
    confirmed_units: dict[str, str] = field(default_factory=dict)  # by header

    @property
    def base(self) -> TrainingConfig:
        return self.start or TrainingConfig.model_construct(name=self.name.strip())

    def origin_column(self, data: CalibrationData) -> str:
        if data.added_to:
            return self.base.origin_column or ""
        if self.origin == "" or self.origin in data.columns:
            return self.origin or ""
        candidates = data.column_for([*filter(None, [self.base.origin_column]), *ORIGIN_HEADERS])
        return next((column.header for column in candidates if len(set(column.filled)) > 1), "")

    def group_column(self, data: CalibrationData) -> str:
        """Return the column of lots, or an empty text.

        Samples of one lot would vouch for each other, so lots are kept whole unless the analyst says otherwise.
        """
        if data.added_to:
            return self.base.group_column or ""
        if self.group == "" or self.group in data.columns:
            return self.group or ""
        if self.base.group_column and (stated := data.column_for([self.base.group_column])):
            return stated[0].header
        lots = (column for column in data.columns.values() if name_key(column.header) in GROUP_HEADERS)
        return next((lot.header for lot in lots if MIN_GROUPS <= len(set(lot.filled)) < len(lot.filled)), "")

    def rows(self, data: CalibrationData) -> list[ContentRow]:
        """List the start's contents, every other column of numbers, and the added sums."""
        taken = {self.origin_column(data), self.group_column(data)}
        rows: dict[str, ContentRow] = {}
        for content in self.base.measured:
            columns = data.column_for(spellings(content))
            taken |= {column.header for column in columns}
            rows[content.name] = self._row(content, next(iter(columns), None), bool(columns), bool(columns))
            if data.added_to:
                rows[content.name] = rows[content.name]._replace(
                    content=content, is_possible=True, is_used=True, is_fixed=True
                )
        others = []
        for column in () if data.added_to else data.columns.values():
            name, unit = split_unit(column.header)
            content = Content(name=name, unit=unit) if name and is_unit(unit) else Content(name=column.header)
            if column.header not in taken and column.is_numeric and content.name not in rows:
                is_measurement = data.is_measurements and not column.in_sheet
                is_used_by_default = bool(content.unit) and not self.base.contents and not is_measurement
                rows[content.name] = self._row(content, column, True, is_used_by_default)
                others.append(content.name)
        added = (Content(name=name, parts=parts) for name, parts in self.sums.items())
        for content in (*(total for total in self.base.contents if total.parts), *added):
            is_possible = all(part in rows and rows[part].is_used for part in content.parts)
            rows[content.name] = self._row(content, None, is_possible, is_possible)
        order = dict.fromkeys([*(content.name for content in self.base.contents), *others, *self.sums])
        return [rows[name] for name in order]

    def assumed_units(self, data: CalibrationData) -> dict[str, str]:
        """Map each header that states no unit to the unit that training would take. % must not pass for mg/g."""
        return {
            row.column.header: row.content.unit
            for row in self.rows(data)
            if row.is_used and row.column and is_unit(row.content.unit) and row.content.name not in self.units
            if not is_unit(split_unit(row.column.header)[1])
        }

    def add_sum(self, data: CalibrationData, name: str, parts: Iterable[str]) -> None:
        parts = tuple(parts)
        name = one_line(_("Name"), name) or "+".join(parts)
        if len(parts) < 2:
            raise HerbscanError(_("A sum needs two contents or more. Tick its parts."))
        if any(row.content.name == name for row in self.rows(data)):
            raise HerbscanError(_("There is a content called {name} already. Give the sum another name.", name=name))
        self.sums[name] = parts

    def config(self, data: CalibrationData, next_version: str) -> TrainingConfig:
        """Check the edits and return the configuration to train with."""
        base, rows = self.base, self.rows(data)
        if not one_line(_("Product"), base.name):
            raise HerbscanError(_("The product has no name. Type one."))
        if unsure := self.assumed_units(data).items() - self.confirmed_units.items():
            raise HerbscanError(
                _(
                    "These columns state no unit: {columns}. Tick the box under the contents if their unit is the one "
                    "shown, or else add it to each header, as in GA (%).",
                    columns=listed(sorted(dict(unsure)), most=8),
                )
            )
        group = self.group_column(data)
        if group and not data.added_to:
            _require_groups(data, data.columns[group])
        config = base.model_copy(
            update={
                "version": one_line(_("Version"), self.version or "") or next_version,
                "basis": self.basis or base.basis,
                "reference_procedure": one_line(
                    _("HPLC procedure"), base.reference_procedure if self.procedure is None else self.procedure
                ),
                "origin_column": self.origin_column(data) or None,
                "group_column": "" if self.group == "" else group or None,
                "contents": tuple(row.content for row in rows if row.is_used),
                "limits": tuple(filter(None, map(_limit, rows))),
            }
        )
        bases = {scans.basis for scans in data.sources.lab_scans} | {config.basis}
        if bases >= {"dried", "as is"}:
            raise HerbscanError(
                _("Some values are on the dried basis and others as is. Choose scans and a basis that agree.")
            )
        return config

    def _row(
        self, content: Content, column: SampleColumn | None, is_possible: bool, is_used_by_default: bool
    ) -> ContentRow:
        limit = next((limit for limit in self.base.limits if limit.content == content.name), None)
        ends = (limit.low, limit.high) if limit and not limit.example else (None, None)
        low, high = self.limits.get(content.name) or ("" if end is None else exact_text(end) for end in ends)
        if content.name in self.units:
            content = content.model_copy(update={"unit": self.units[content.name].strip()})
        is_used = is_possible and self.used.get(content.name, is_used_by_default)
        return ContentRow(content, column, is_possible, is_used, low, high, limit if limit and limit.example else None)


def spellings(content: Content) -> list[str]:
    """List the names under which a content's column may be headed."""
    return list(filter(None, (content.name, content.label, content.label_zh)))


def _require_groups(data: CalibrationData, column: SampleColumn) -> None:
    if lacking := [name for name, cell in zip(data.rows, column.cells, strict=True) if not cell.strip()]:
        raise HerbscanError(
            _(
                "These samples have no {column}: {ids}. Give every sample one in the HPLC sheet, or choose no column "
                "under Keep together.",
                column=column.header,
                ids=listed(lacking, most=8),
            )
        )


def _limit(row: ContentRow) -> Limit | None:
    name = row.content.name
    low, high = _number(name, row.low), _number(name, row.high)
    if low is None and high is None:
        return row.example if row.is_used else None
    if not row.is_used:  # a limit that is dropped could turn a failing sample into a pass
        raise HerbscanError(_("{content} has a limit but is not trained. Tick it, or clear its limit.", content=name))
    try:
        return Limit(content=name, low=low, high=high)
    except ValidationError as error:  # both ends are finite numbers, so it is their order
        raise HerbscanError(
            _("The lower limit of {content} is above the upper one. Correct them.", content=name)
        ) from error


def _number(content: str, typed: str) -> float | None:
    """Read one end of a limit. An empty field gives None."""
    if (number := typed_number(typed)) is None and typed.strip():
        raise HerbscanError(
            _(
                "The limit {text!r} of {content} is no plain number. Type one such as 2.5, in the content's unit.",
                text=typed,
                content=content,
            )
        )
    return number

"""Scans as read from users' files, with the columns that stood beside them."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from herbscan.drivers.files.cells import NAMES_SHOWN, name_key, unescape_cell
from herbscan.drivers.files.scan_file import Place
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import is_number, normalise_text
from herbscan.models.language import _, listed
from herbscan.models.spectra import Source, Spectra

_MISSING_VALUE = re.compile(
    r"|[-–—/.?]+|[<≤].*|n\.?\s?[adq]\.?|n/[ad]|#n/a|nan|null|none|missing|b?lo[dq]|b[dq]l|below .*|not detected|"
    r"n\.[bn]\.|tr\.?|traces?|未检出|未测|未检测|低于.*|痕量|无",
    re.IGNORECASE,
)
LOT_HEADERS = ("lot", "批号")


def is_missing_value(cell: str) -> bool:
    """Whether a cell says that there is no value, as `<LOQ` and `n.d.` do."""
    return bool(_MISSING_VALUE.fullmatch(normalise_text(cell)))


def _without_percent(cells: list[str]) -> list[str]:
    """Strip the % from a column of percentages. In a column that mixes them with bare numbers, they stay text."""
    return cells if any(map(is_number, cells)) else [cell.strip().removesuffix("%") for cell in cells]


def joint_source(sources: Iterable[Source]) -> Source:
    """Combine the sources of several scans into one.

    One simulated scan makes the whole simulated. Scans that state nothing do not hide that another is real.
    """
    present = set(sources)
    return next((source for source in (Source.SIMULATOR, Source.INSTRUMENT) if source in present), Source.UNSTATED)


def sources_of_samples(ids: Iterable[str], sources: Iterable[Source]) -> dict[str, Source]:
    """Combine the scans' sources for each sample, in order of first appearance."""
    by_sample = defaultdict(list)
    for sample_id, source in dict.fromkeys(zip(ids, sources, strict=True)):
        by_sample[sample_id].append(source)
    return {sample_id: joint_source(scan_sources) for sample_id, scan_sources in by_sample.items()}


@dataclass(frozen=True, eq=False)
class Table:
    """Loaded scans, one to a row, with their IDs and other columns.

    `problems` says, by row, why a scan holds NaN; each is a clause that starts with its place. `malformed` holds the
    rows whose cells cannot be matched with the headers.
    """

    ids: list[str]
    spectra: Spectra | None
    columns: dict[str, list[str]]
    places: list[Place]
    sources: list[Source]
    problems: dict[int, str]
    malformed: frozenset[int]
    warnings: list[str]

    @property
    def source(self) -> Source:
        return joint_source(self.sources)

    def take(self, rows: list[int]) -> Self:
        return replace(
            self,
            ids=[self.ids[row] for row in rows],
            spectra=None if self.spectra is None else self.spectra.take(rows),
            columns={name: [cells[row] for row in rows] for name, cells in self.columns.items()},
            places=[self.places[row] for row in rows],
            sources=[self.sources[row] for row in rows],
            problems={new: self.problems[row] for new, row in enumerate(rows) if row in self.problems},
            malformed=frozenset(new for new, row in enumerate(rows) if row in self.malformed),
        )

    def numeric_columns(self) -> list[str]:
        """List the columns that are mostly numbers, so that a typing slip is reported and drops no feature."""
        return [
            name
            for name, cells in self.columns.items()
            if name_key(name) != "simulated"
            and 2 * sum(map(is_number, _without_percent(cells))) > sum(not is_missing_value(cell) for cell in cells)
        ]

    def features(self, names: Iterable[str]) -> Spectra:
        """Return the named columns as features. A cell that is no number becomes NaN and is added to `problems`."""
        names = tuple(names)
        headers = {name: self._headers_for(name, names) for name in names}
        if twins := next((found for found in headers.values() if found[1:]), None):
            raise HerbscanError(
                _(
                    "In {name}, the columns {columns} name the same measurement. Delete or rename all but one.",
                    name=self.places[0].path.name,
                    columns=listed(twins, NAMES_SHOWN),
                )
            )
        if missing := [name for name in names if not headers[name]]:
            raise HerbscanError(
                _(
                    "{name} lacks the columns {missing}; it has {columns}. Add or rename them.",
                    name=self.places[0].path.name,
                    missing=listed(missing, NAMES_SHOWN),
                    columns=listed(self.columns, 20) or _("no named ones"),
                )
            )
        values = np.full((len(self.ids), len(names)), np.nan)
        for column, name in enumerate(names):
            cells = _without_percent(self.columns[headers[name][0]])
            for row, (cell, place) in enumerate(zip(cells, self.places, strict=True)):
                if row not in self.malformed and (value := place.notation.number(cell)) is not None:
                    values[row, column] = value
                else:
                    self.problems.setdefault(row, place.cell_problem(name, cell))
        return Spectra(np.arange(len(names), dtype=np.float64), values, source=self.source, features=names)

    def _headers_for(self, name: str, names: tuple[str, ...]) -> list[str]:
        """List the headers that could be a feature's: its exact name, or else those spelt alike that no other has."""
        if name in self.columns:
            return [name]
        return [header for header in self.columns if name_key(header) == name_key(name) and header not in names]

    def cells(self, headers: Container[str]) -> list[str]:
        """Return the texts of the first column whose `name_key` is one of these, or else blanks."""
        columns = (column for header, column in self.columns.items() if name_key(header) in headers)
        return [unescape_cell(cell).strip() for cell in next(columns, None) or [""] * len(self.ids)]


def concatenate(pieces: Iterable[Table]) -> Table:
    """Stack tables that share an axis."""
    if len(tables := list(pieces)) == 1:
        return tables[0]
    starts = np.cumsum([0, *(len(table.ids) for table in tables[:-1])]).tolist()
    sources = [source for table in tables for source in table.sources]
    parts = [table.spectra for table in tables if table.spectra is not None]
    values = [part.values for part in parts]
    return Table(
        ids=[sample_id for table in tables for sample_id in table.ids],
        spectra=replace(parts[0], values=np.concatenate(values), source=joint_source(sources)) if parts else None,
        columns={
            name: [cell for table in tables for cell in table.columns.get(name, [""] * len(table.ids))]
            for name in dict.fromkeys(name for table in tables for name in table.columns)
        },
        places=[place for table in tables for place in table.places],
        sources=sources,
        problems={
            start + row: text
            for start, table in zip(starts, tables, strict=True)
            for row, text in table.problems.items()
        },
        malformed=frozenset(
            start + row for start, table in zip(starts, tables, strict=True) for row in table.malformed
        ),
        warnings=[],
    )

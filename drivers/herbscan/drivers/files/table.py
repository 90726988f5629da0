"""Scans as read from users' files, with the columns that stood beside them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from herbscan.drivers.files.cells import fold, is_number, listed, tidy
from herbscan.drivers.files.scan_file import Place
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.spectra import Source, Spectra

_GAP = re.compile(
    r"|[-–—/.?]+|[<≤].*|n\.?\s?[adq]\.?|n/[ad]|#n/a|nan|null|none|missing|b?lo[dq]|b[dq]l|below .*|not detected|"
    r"n\.[bn]\.|tr\.?|traces?|未检出|未测|未检测|低于.*|痕量|无",
    re.IGNORECASE,
)


def is_gap(cell: str) -> bool:
    """Whether a cell says that there is no value, as `<LOQ` and `n.d.` do."""
    return bool(_GAP.fullmatch(tidy(cell)))


def _without_percent(cells: list[str]) -> list[str]:
    """A column of percentages counts as shown. In a column that mixes them with bare numbers, they stay text."""
    return cells if any(map(is_number, cells)) else [cell.strip().removesuffix("%") for cell in cells]


def joint_source(sources: Iterable[Source]) -> Source:
    """One simulated scan makes the whole simulated."""
    found = set(sources)
    return Source.SIMULATOR if Source.SIMULATOR in found else found.pop() if len(found) == 1 else Source.UNSTATED


@dataclass(frozen=True, eq=False)
class Table:
    """One row a scan. `problems` says, by row, why a scan holds NaN; each is a clause that starts with its place."""

    ids: list[str]
    spectra: Spectra | None
    columns: dict[str, list[str]]
    places: list[Place]
    sources: list[Source]
    problems: dict[int, str]
    misshapen: frozenset[int]
    warnings: list[str]

    @property
    def source(self) -> Source:
        return joint_source(self.sources)

    def numeric_columns(self) -> list[str]:
        """Those that are mostly numbers: a typing slip must be named, and not make a feature vanish."""
        return [
            name
            for name, cells in self.columns.items()
            if fold(name) != "simulated"
            and 2 * sum(map(is_number, _without_percent(cells))) > sum(not is_gap(cell) for cell in cells)
        ]

    def features(self, names: Iterable[str]) -> Spectra:
        """The named columns as a feature table. A cell that is no number becomes NaN and is added to `problems`."""
        names = tuple(names)
        headers = {fold(header): header for header in self.columns}
        if missing := [name for name in names if fold(name) not in headers]:
            raise HerbscanError(
                _(
                    "{name} lacks the columns {missing}; it has {columns}. Add or rename them.",
                    name=self.places[0].path.name,
                    missing=listed(missing),
                    columns=listed(self.columns, 20) or _("no named ones"),
                )
            )
        values = np.full((len(self.ids), len(names)), np.nan)
        for column, name in enumerate(names):
            cells = _without_percent(self.columns[name if name in self.columns else headers[fold(name)]])
            for row, (cell, place) in enumerate(zip(cells, self.places, strict=True)):
                if row not in self.misshapen and (value := place.notation.number(cell)) is not None:
                    values[row, column] = value
                else:
                    self.problems.setdefault(row, place.cell_problem(name, cell))
        return Spectra(np.arange(len(names), dtype=np.float64), values, source=self.source, features=names)

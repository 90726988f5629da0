"""The grid of a method that reads several tables, such as two instruments', joined by sample ID."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Self

from pydantic import Field, model_validator

from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.frozen import Frozen
from herbscan.models.grid import Grid, GridError
from herbscan.models.language import _
from herbscan.models.spectra import Floats, Spectra


class FusedTable(Frozen):
    """One of the tables that a fused method reads."""

    name: str  # of the file that it was trained from
    grid: Grid
    usual_scans: int = Field(ge=1)
    repack_limit: float | None = None


class FusedGrid(Grid):
    """The tables' points end to end. They count as features, so that nothing filters across a seam."""

    tables: tuple[FusedTable, ...] = Field(min_length=2)

    @classmethod
    def joining(cls, tables: Sequence[FusedTable]) -> Self:
        names = [
            f"{table.grid.describe(point, point)} ({table.name})"
            for table in tables
            for point in range(len(table.grid.axis))
        ]
        return cls(axis=tuple(range(len(names))), features=tuple(names), tables=tuple(tables))

    @property
    def spans(self) -> list[tuple[int, int]]:
        """Where each table's points start and stop."""
        return list(pairwise(accumulate((len(table.grid.axis) for table in self.tables), initial=0)))

    def project(self, spectra: Spectra) -> Floats:
        if spectra.features != self.features:
            raise self.refusal()
        return spectra.values

    def refusal(self) -> GridError:
        """Return the error for input that is not this method's tables."""
        return GridError(
            _(
                "This method fuses {count} tables, like {names}. Give the first as FILE, and each other after a "
                "--fuse of its own, in that order.",
                count=len(self.tables),
                names=", ".join(table.name for table in self.tables),
            )
        )

    @model_validator(mode="after")
    def _holds_its_tables(self) -> Self:
        if not len(self.axis) == len(self.features) == self.spans[-1][1]:
            raise ValueError(_("its points are not those of its tables"))
        return self


def table_grids(grid: Grid) -> tuple[Grid, ...]:
    """Return the grid of each table that a method reads. A method that fuses none reads one."""
    return tuple(table.grid for table in grid.tables) if isinstance(grid, FusedGrid) else (grid,)


def table_spans(grid: Grid) -> list[tuple[int, int]]:
    """Return where each table's points start and stop on a method's grid."""
    return grid.spans if isinstance(grid, FusedGrid) else [(0, len(grid.axis))]


def fused_grid(grid: Grid, n_tables: int) -> FusedGrid:
    """Return a method's grid, or refuse if the method does not fuse that many tables."""
    if not isinstance(grid, FusedGrid):
        raise HerbscanError(_("This method was trained on one table. Leave out --fuse."))
    if len(grid.tables) != n_tables:
        raise grid.refusal()
    return grid

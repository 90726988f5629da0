"""A list of two columns, each with two lines of text."""

from collections.abc import Sequence

from PySide6.QtGui import QResizeEvent

from herbscan.appliance.qt.widgets.tables import STRETCH, Table
from herbscan.appliance.records.outcome import Outcome

MARK_AND_PADDING = 42
NARROWEST_STATE = 110


class TwoLineTable(Table):
    """The second column always has room for its first lines, and takes up to half the width for its second lines."""

    def __init__(self, first: str, second: str, name: str) -> None:
        super().__init__({first: STRETCH, second: NARROWEST_STATE}, name)
        self._states: set[str] = set()
        self.setStyleSheet("QTreeView { font-size: 13px; }")

    def show_rows(
        self, rows: Sequence[Sequence[str]], marks: Sequence[Outcome | None] = (), marked_column: int = 1
    ) -> None:
        super().show_rows(rows, marks, marked_column)
        self._states = {cells[1] for cells in rows}
        self._fit()

    def replace_row(self, row: int, cells: Sequence[str], outcome: Outcome) -> None:
        super().replace_row(row, cells, outcome)
        self._states.add(cells[1])
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _fit(self) -> None:
        self.ensurePolished()
        measure, width = self.fontMetrics().horizontalAdvance, NARROWEST_STATE
        for state in self._states:
            first, second = (measure(line) + MARK_AND_PADDING for line in state.split("\n", 1))
            width = max(width, first, min(second, self.viewport().width() // 2))
        self.setColumnWidth(1, width)

"""Today's results, newest first."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from herbscan.appliance.lab.records import Result
from herbscan.appliance.qt.marks import mark
from herbscan.appliance.qt.theme import Card, plain_tip
from herbscan.appliance.summary import Agreement, agreement_of, outcome_of
from herbscan.appliance.words import word

WIDTHS = {"No.": 48, "Time": 52, "Sample": 0, "Answer": 150, "Origin": 92, "": 44}
SAMPLE, ANSWER, ORIGIN, SIMULATED = 2, 3, 4, 5
RESULT_ID = Qt.ItemDataRole.UserRole


class TodayPanel(Card):
    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__("TODAY")
        self.table = QTreeWidget()
        self.table.setRootIsDecorated(False)
        self.table.setUniformRowHeights(True)
        self.table.setHeaderLabels(list(WIDTHS))
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.setAccessibleName("Today's results")
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        header = self.table.header()
        header.setStretchLastSection(False)
        for column, width in enumerate(WIDTHS.values()):
            header.resizeSection(column, width)
        header.setSectionResizeMode(SAMPLE, QHeaderView.ResizeMode.Stretch)
        self.column.addWidget(self.table)
        self.table.itemSelectionChanged.connect(self._choose)

    def show_results(self, results: Sequence[Result]) -> None:
        self.table.clear()
        self.table.addTopLevelItems([_item(result) for result in reversed(results)])
        self._count()

    def add(self, result: Result) -> None:
        self.table.insertTopLevelItem(0, _item(result))
        self.table.scrollToTop()
        self._count()

    def _count(self) -> None:
        count = self.table.topLevelItemCount()
        self.caption.setText(f"TODAY  ·  {count} result{'s' * (count != 1)}")

    def _choose(self) -> None:
        for item in self.table.selectedItems():
            self.chosen.emit(item.data(0, RESULT_ID))


def _item(result: Result) -> QTreeWidgetItem:
    outcome, origin = outcome_of(result.answer), (result.answer and result.answer.origin) or ""
    if agreement_of(result) == Agreement.INCONSISTENT:
        origin += f" ≠ {result.declared_origin}"
    time = f"{result.started_at:%H:%M}"
    item = QTreeWidgetItem([str(result.id), time, result.sample_id, word(outcome), origin, "SIM" * result.simulated])
    item.setData(0, RESULT_ID, result.id)
    item.setIcon(ANSWER, mark(outcome, 16))
    for column, tip in (SAMPLE, result.sample_id), (ORIGIN, origin), (SIMULATED, "Simulated" * result.simulated):
        item.setToolTip(column, plain_tip(tip))
    return item

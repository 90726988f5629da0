"""The tables of today's results, newest first, and of the deliveries and listed samples that wait."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar

from herbscan.appliance.bench.worklist_file import count_fields, import_worklist
from herbscan.appliance.lab import worklist
from herbscan.appliance.lab.deliveries import Lot
from herbscan.appliance.lab.saved_roles import with_saved_roles
from herbscan.appliance.qt.widgets.controls import button
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.reading_dialog import ChosenFile, ReadingCheck
from herbscan.appliance.qt.widgets.tables import FIT_CONTENTS, STRETCH, Table
from herbscan.appliance.qt.widgets.theme import ACCENT, INK, MUTED
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.delivery import DeliveryModel
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import MAX_ROWS, TodayModel, TodayRow
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.models.language import _

PRODUCT_COLUMN, LOT_COLUMN = 2, 3
LOT_SHOWN_FROM = 640  # with less width, the sample and its product need the room
TODAY, WAITING = range(2)
TABS = f"""
QTabBar {{ font-size: 12px; font-weight: bold; }}
QTabBar::tab {{ color: {MUTED}; padding: 6px 2px; margin-right: 14px; border: none; }}
QTabBar::tab:selected {{ color: {INK}; border-bottom: 2px solid {ACCENT}; }}
QPushButton {{ padding: 4px 10px; font-size: 13px; }}
"""


class TodayPanel(Card):
    chosen = Signal(object)  # a result's ID
    picked = Signal(object)  # a sample's details, from the worklist

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._today, self._tasks = session, session.service(TodayModel), BackgroundTasks(self, session)
        self._results: Sequence[TodayRow] = ()
        self._waiting: Sequence[Lot | SampleDetails] = ()
        self.setStyleSheet(TABS)
        self.tabs, pages = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), QStackedWidget()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        names = dict.fromkeys((_("Product"), _("Lot")), STRETCH)
        today = {_("Decision"): FIT_CONTENTS, _("Sample"): STRETCH, **names, _("Time"): FIT_CONTENTS, "": FIT_CONTENTS}
        self.table = Table(today, _("Today's results"))
        self.waiting = Table({_("To scan"): STRETCH, **names, _("Supplier"): STRETCH}, _("Deliveries and worklist"))
        for table in self.table, self.waiting:
            table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # IDs differ at their ends
            self.tabs.addTab("")
            pages.addWidget(table)
        self.collect, self.load, self.empty = button(_("Collect…")), button(_("Import a worklist…")), button(_("Clear"))
        self.collect.setToolTip(_("Scan with no method, into a calibration set"))
        self.add(row(self.tabs, SPACER, self.collect, self.empty, self.load), pages)

        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.tabs.currentChanged.connect(self._show_tabs)
        self.table.row_selected.connect(self._choose)
        self.waiting.row_selected.connect(self._pick)
        self.load.clicked.connect(self._choose_file)
        self.empty.clicked.connect(self._clear)
        self._today.changed.connect(self._show_day)
        self._today.deliveries_changed.connect(self._show_waiting)
        session.changed.connect(self._show_phase)
        session.service(DeliveryModel).changed.connect(self.waiting.clearSelection)
        self._show_day()
        self._show_phase()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._choose_columns()

    def import_file(self, path: Path) -> None:
        def add() -> list[str]:
            return import_worklist(session.lab, path, with_saved_roles(session.lab))[1]

        def show(warnings: list[str]) -> None:
            for warning in warnings:
                session.warned.emit(warning)
            self._today.refresh()

        session = self._session
        session.warning = ""
        self._tasks.run(add, show)

    def _choose_columns(self) -> None:
        """In a lab with one product, show the lot in its place."""
        products = {*self._today.product_titles().values(), *(line.cells[PRODUCT_COLUMN] for line in self._results)}
        self.table.setColumnHidden(PRODUCT_COLUMN, len(products) <= 1)
        self.table.setColumnHidden(LOT_COLUMN, len(products) > 1 and self.width() < LOT_SHOWN_FROM)

    def _show_day(self) -> None:
        self._results = self._today.results
        self._choose_columns()
        self.table.show_rows([line.cells for line in self._results], [line.mark for line in self._results])
        self._show_waiting()

    def _show_waiting(self) -> None:
        today, titles = self._today, self._today.product_titles()
        lots, samples = today.deliveries, today.worklist[:MAX_ROWS]
        self._waiting = [*(status.lot for status in lots), *samples]
        left = (_("{count} left", count=status.planned - status.scanned) for status in lots)
        rows = [*(status.lot.sample(text) for status, text in zip(lots, left, strict=True)), *samples]
        self.waiting.show_rows(
            [(work.sample_id, titles.get(work.product, work.product), work.lot, work.supplier) for work in rows],
            [Outcome.INCOMPLETE] * len(lots),
        )
        self._show_tabs()

    def _show_phase(self) -> None:
        self.setEnabled(not self._session.phase.is_measuring)
        self._show_tabs()

    def _show_tabs(self) -> None:
        shown = str(len(self._results)) + "+" * (len(self._results) == MAX_ROWS)
        self.tabs.setTabText(TODAY, _("TODAY  ·  {count}", count=shown))
        waiting = len(self._today.deliveries) + len(self._today.worklist)
        self.tabs.setTabText(WAITING, _("WAITING  ·  {count}", count=waiting))
        shows_worklist = self.tabs.currentIndex() == WAITING
        self.collect.setVisible(not shows_worklist and not self._session.setup.collecting)
        self.load.setVisible(shows_worklist)
        self.empty.setVisible(shows_worklist and bool(self._today.worklist))

    def _choose(self, row: int) -> None:
        self.chosen.emit(self._results[row].result_id)

    def _pick(self, row: int) -> None:
        if isinstance(chosen := self._waiting[row], Lot):
            self._session.service(DeliveryModel).take_up(chosen)
        else:
            self.picked.emit(chosen)

    def _choose_file(self) -> None:
        choose_file(
            self, _("Import a worklist"), _("Tables (*.csv *.tsv *.txt *.xlsx *.xls);;All files (*)"), self._check_file
        )

    def _check_file(self, path: Path) -> None:
        reading = ReadingCheck(self, self._session)
        for signal in reading.passed, reading.confirmed:
            signal.connect(partial(self.import_file, path))
        reading.check([ChosenFile.of_values(path, count_fields)])

    def _clear(self) -> None:
        clear = partial(worklist.clear, self._session.lab)
        dialog = Dialog(self, self._session, _("Clear the worklist"), _("Clear"), clear)
        dialog.accepted.connect(self._today.refresh)
        dialog.ask(_("Take every sample off the worklist? No result is touched."))

"""Today's results, newest first, and the worklist behind a second tab."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QHeaderView, QStackedWidget, QTabBar

from herbscan.appliance.lab import worklist
from herbscan.appliance.lab.records import Result
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.file_choice import choose_file
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.widgets.theme import ACCENT, INK, MUTED, Card, button
from herbscan.appliance.qt.work.session import MOST_TODAY, Session
from herbscan.appliance.results.aftermath import Aftermath
from herbscan.appliance.results.outcome import Agreement
from herbscan.appliance.typed import Sample
from herbscan.models.language import _

ANSWER = 3
TODAY, WORKLIST = range(2)
MOST_LISTED = 300
TABS = f"""
QTabBar {{ font-size: 12px; font-weight: bold; }}
QTabBar::tab {{ color: {MUTED}; padding: 6px 2px; margin-right: 14px; border: none; }}
QTabBar::tab:selected {{ color: {INK}; border-bottom: 2px solid {ACCENT}; }}
QPushButton {{ padding: 4px 10px; font-size: 13px; }}
"""


class TodayPanel(Card):
    chosen = Signal(object)  # a result's ID
    picked = Signal(str)  # a sample ID from the worklist

    def __init__(self, session: Session) -> None:
        super().__init__("")
        self._session = session
        self._results: Sequence[Result] = ()
        self._waiting: Sequence[Sample] = ()
        self.caption.hide()
        self.setStyleSheet(TABS)
        self.tabs, pages = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False), QStackedWidget()
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        today = {_("No."): 48, _("Time"): 52, _("Sample"): 0, _("Answer"): 150, _("Origin"): 92, "": 44}
        self.table = Table(today, _("Today's results"))
        for column in ANSWER, ANSWER + 1, ANSWER + 2:  # the ID gets the room that these do not need
            self.table.header().setSectionResizeMode(column, QHeaderView.ResizeMode.ResizeToContents)
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.worklist = Table({_("Sample"): 0, _("Lot"): 0, _("Supplier"): 0, _("Declared origin"): 0}, _("Worklist"))
        for table in self.table, self.worklist:
            self.tabs.addTab("")
            pages.addWidget(table)
        self.collect, self.load, self.empty = button(_("Collect…")), button(_("Import…")), button(_("Clear"))
        self.collect.setToolTip(_("Scan with no method, into a calibration set"))
        top = QHBoxLayout()
        top.addWidget(self.tabs)
        top.addStretch()
        for action in self.collect, self.empty, self.load:
            top.addWidget(action)
        self.column.addLayout(top)
        self.column.addWidget(pages)

        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        self.tabs.currentChanged.connect(self._show_tabs)
        self.table.row_chosen.connect(self._choose)
        self.worklist.row_chosen.connect(self._pick)
        self.load.clicked.connect(self._choose_file)
        self.empty.clicked.connect(self._clear)
        session.today_read.connect(self.show_results)
        session.changed.connect(self._show_phase)
        self._show_phase()

    def show_results(self, shown: Sequence[Aftermath]) -> None:
        self._results, standings = [own.result for own in shown], [own.standing() for own in shown]
        rows = [_cells(result, answer) for result, (_mark, answer) in zip(self._results, standings, strict=True)]
        self.table.show_rows(rows, [mark for mark, _answer in standings], ANSWER)
        self._show_tabs()

    def import_file(self, path: Path) -> None:
        from herbscan.appliance.scanning.worklist_file import import_worklist  # the file readers are not needed to scan

        def show(added: tuple[int, list[str]]) -> None:
            for warning in added[1]:
                session.warned.emit(warning)
            session.read_today()

        session = self._session
        session.problem = session.warning = ""
        session.desk.run(partial(import_worklist, session.lab, path), show, session.report_fault)

    def _show_phase(self) -> None:
        session = self._session
        self.setEnabled(not session.phase.is_measuring)
        if session.worklist is not self._waiting:
            self._waiting = session.worklist
            shown = self._waiting[:MOST_LISTED]
            self.worklist.show_rows([(own.sample_id, own.lot, own.supplier, own.declared_origin) for own in shown])
        self._show_tabs()

    def _show_tabs(self) -> None:
        shown = str(len(self._results)) + "+" * (len(self._results) == MOST_TODAY)
        self.tabs.setTabText(TODAY, _("TODAY  ·  {count}", count=shown))
        self.tabs.setTabText(WORKLIST, _("WORKLIST  ·  {count}", count=len(self._waiting)))
        shows_worklist = self.tabs.currentIndex() == WORKLIST
        self.collect.setVisible(not shows_worklist and not self._session.collecting)
        self.load.setVisible(shows_worklist)
        self.empty.setVisible(shows_worklist and bool(self._waiting))

    def _choose(self, row: int) -> None:
        self.chosen.emit(self._results[row].id)

    def _pick(self, row: int) -> None:
        self.picked.emit(self._waiting[row].sample_id)

    def _choose_file(self) -> None:
        choose_file(
            self, _("Import a worklist"), _("Tables (*.csv *.tsv *.txt *.xlsx *.xls);;All files (*)"), self.import_file
        )

    def _clear(self) -> None:
        dialog = Dialog(self, _("Clear the worklist"))
        dialog.save.setText(_("Clear"))
        dialog.accepted.connect(self._clear_now)
        dialog.ask(_("Take every sample off the worklist? No result is touched."))

    def _clear_now(self) -> None:
        session = self._session
        session.desk.run(partial(worklist.clear, session.lab), lambda _made: session.read_today(), session.report_fault)


def _cells(result: Result, answer: str) -> list[str]:
    origin = (result.answer and result.answer.origin) or ""
    if result.agreement == Agreement.INCONSISTENT:
        origin += f" ≠ {result.declared_origin}"
    return [str(result.id), f"{result.started_at:%H:%M}", result.sample_id, answer, origin, _("SIM") * result.simulated]

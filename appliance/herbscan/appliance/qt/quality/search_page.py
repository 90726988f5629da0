"""Every result that the lab has, by sample, lot, supplier, day and answer."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from unicodedata import normalize

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QGridLayout, QHBoxLayout, QLineEdit

from herbscan.appliance.lab.records import Result
from herbscan.appliance.lab.search import PAGE, Search
from herbscan.appliance.qt.quality.result_list import ResultsPage
from herbscan.appliance.qt.widgets.theme import button
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.results.aftermath import Aftermath, aftermaths
from herbscan.appliance.results.outcome import Outcome
from herbscan.appliance.typed import MAX_TEXT_CHARACTERS
from herbscan.models.language import _

TYPING_PAUSE_MS = 200


class SearchPage(ResultsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("SEARCH"))
        self._page_starts: list[Result] = []  # the last result of each newer page
        self._asked = 0
        self._pause = QTimer(self, interval=TYPING_PAUSE_MS, singleShot=True)
        self.sample, self.lot, self.supplier, self.since, self.until = map(
            self._field, (_("Sample ID"), _("Lot"), _("Supplier"), _("From YYYY-MM-DD"), _("To YYYY-MM-DD"))
        )
        self.outcome = QComboBox()
        self.outcome.setAccessibleName(_("Answer"))
        self.outcome.addItem(_("Any answer"), "")
        for outcome in Outcome:
            self.outcome.addItem(outcome.label, outcome.value)
        self.newer, self.older = button(_("Newer")), button(_("Older"))
        filters, paging = QGridLayout(), QHBoxLayout()
        for index, field in enumerate((self.sample, self.lot, self.supplier, self.outcome, self.since, self.until)):
            filters.addWidget(field, *divmod(index, 2))
            filters.setColumnStretch(index % 2, 1)
        paging.addWidget(self.tally, 1)
        paging.addWidget(self.newer)
        paging.addWidget(self.older)
        self.card.column.addLayout(filters)
        self.card.column.addWidget(self.table)
        self.card.column.addLayout(paging)
        self.setFocusProxy(self.sample)

        self._pause.timeout.connect(self._search)
        self.outcome.currentIndexChanged.connect(self._search)
        self.sample.returnPressed.connect(self.sample.selectAll)  # for the next barcode
        self.newer.clicked.connect(partial(self._turn, older=False))
        self.older.clicked.connect(partial(self._turn, older=True))

    def read_again(self) -> None:
        self._asked += 1
        for action in self.newer, self.older:
            action.setEnabled(False)
        try:
            days = [_day(field.text()) for field in (self.since, self.until)]
        except (ValueError, TypeError, OverflowError):
            self.show_results(())
            self.tally.setText(_("Write a day as year-month-day, such as {day}.", day=date.today()))
            return
        outcome = Outcome(self.outcome.currentData()) if self.outcome.currentData() else None
        wanted = Search(self.sample.text(), self.lot.text(), self.supplier.text(), days[0], days[1], outcome)
        lab, after = self._session.lab, self._page_starts[-1] if self._page_starts else None

        def read() -> list[Aftermath]:
            return aftermaths(lab, lab.search(wanted, after, PAGE + 1))

        self._session.desk.run(read, partial(self._show_page, self._asked), self._session.report_fault)

    def _field(self, name: str) -> QLineEdit:
        field = QLineEdit(placeholderText=name, maxLength=MAX_TEXT_CHARACTERS)
        field.setAccessibleName(name)
        field.setToolTip(name)
        field.textChanged.connect(self._wait_for_more)
        return field

    def _wait_for_more(self) -> None:
        self._pause.start()

    def _search(self) -> None:
        self._page_starts, self.results = [], ()
        self.table.clear()
        self.read_again()

    def _turn(self, *, older: bool) -> None:
        self._page_starts = [*self._page_starts, self.results[-1]] if older else self._page_starts[:-1]
        self.results = ()
        self.table.clear()
        self.read_again()

    def _show_page(self, asked: int, found: Sequence[Aftermath]) -> None:
        if asked == self._asked:
            self.show_results(found[:PAGE])
            before = PAGE * len(self._page_starts)
            shown = _("Results {first} to {last}", first=before + 1, last=before + len(self.results))
            self.tally.setText(shown if found else _("No result matches."))
            self.newer.setEnabled(bool(self._page_starts))
            self.older.setEnabled(len(found) > PAGE)


def _day(typed: str) -> date | None:
    """The year comes first, so there is one way to read it."""
    if not (parts := normalize("NFKC", typed).translate(dict.fromkeys(map(ord, "-/.年月日"), " ")).split()):
        return None
    return date.fromisoformat("-".join(part.zfill(2) for part in parts))

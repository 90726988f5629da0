"""The audit trail: filtered, printed and verified."""

from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QPlainTextEdit

from herbscan.appliance.audit.lines import PAGE, Line, TrailFilter, column_titles, read_trail
from herbscan.appliance.audit.words import title_of
from herbscan.appliance.lab.schema import RECORD_TABLES
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.print_bar import PrintBar
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.widgets.theme import BAD, GOOD, Card, button, label
from herbscan.appliance.qt.work.caretaker import Caretaker
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import Language, _

if TYPE_CHECKING:
    from herbscan.models.pdf import Document


class TrailPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._caretaker, self._is_verifying = Caretaker.of(session), False
        self._wanted, self._lines = TrailFilter(), list[Line]()  # newest first
        self.sample, self.author = QLineEdit(placeholderText=_("Sample ID")), QLineEdit(placeholderText=_("User name"))
        self.since = QLineEdit(placeholderText=_("From YYYY-MM-DD"))
        self.until = QLineEdit(placeholderText=_("To YYYY-MM-DD"))
        self.kind = QComboBox()
        self.kind.setAccessibleName(_("What"))
        self.kind.addItem(_("Every kind of record"), "")
        for title, name in sorted((title_of(table), table.name) for table in RECORD_TABLES.values()):
            self.kind.addItem(title, name)
        self.table = Table(dict(zip(column_titles(), (70, 200, 90, 190, 120, 0), strict=True)), _("Audit trail"))
        self.count, self.older, self.verify = label(role="note"), button(_("Show older")), button(_("Verify the lab"))
        self.verdict, self.detail = label(wraps=True), QPlainTextEdit(readOnly=True)
        self.detail.setFixedHeight(72)
        self.detail.setAccessibleName(_("Details"))
        self.bar = PrintBar(session)

        card, filters, actions = Card(_("AUDIT TRAIL")), QHBoxLayout(), QHBoxLayout()
        for field in self.sample, self.author, self.since, self.until:
            field.setAccessibleName(field.placeholderText())
            field.setClearButtonEnabled(True)
            field.returnPressed.connect(self.read_again)
            field.textChanged.connect(self._read_if_cleared)
            filters.addWidget(field)
        filters.addWidget(self.kind)
        filters.addWidget(find := button(_("Filter")))
        for widget in self.verify, self.older, self.count:
            actions.addWidget(widget)
        actions.addStretch()
        actions.addWidget(self.bar)
        card.column.addLayout(filters)
        card.column.addWidget(self.table, 1)
        card.column.addWidget(self.verdict)
        card.column.addWidget(self.detail)
        card.column.addLayout(actions)
        self.body.addWidget(card)
        self.verdict.hide()
        self.detail.hide()
        self.setFocusProxy(self.sample)

        find.clicked.connect(self.read_again)
        self.kind.activated.connect(self.read_again)
        self.older.clicked.connect(lambda: self._read(self._lines))
        self.table.row_chosen.connect(self._show_line)
        self.verify.clicked.connect(self._start_verifying)
        self._caretaker.changed.connect(self._show_verification)

    def read_again(self) -> None:
        try:
            since, until = (_day(field.text()) for field in (self.since, self.until))
        except ValueError:
            self.count.setText(_("Write a day as YYYY-MM-DD."))
            return
        sample_id, author = self.sample.text().strip(), self.author.text().strip()
        self._wanted = wanted = TrailFilter(sample_id, None, author, self.kind.currentData(), since, until)
        self._read([])

        def document(language: Language) -> "Document":
            from herbscan.appliance.audit.printout import trail_report

            return trail_report(self._session.lab, wanted, language)

        self.bar.offer("audit-trail", document)

    def _read_if_cleared(self, text: str) -> None:
        if not text:
            self.read_again()

    def _read(self, newer: list[Line]) -> None:
        read = partial(read_trail, self._session.lab.database, self._wanted, before=newer[-1].number if newer else None)
        self.older.setEnabled(False)
        self._session.desk.run(read, partial(self._show, newer), self._session.report_fault)

    def _show(self, newer: list[Line], older: list[Line]) -> None:
        self._lines = newer + older[::-1]
        self.table.show_rows([line.cells() for line in self._lines])
        self.older.setEnabled(len(older) == PAGE)
        self.count.setText(_("Entries shown: {count}", count=len(self._lines)))
        if newer:
            self.table.choose(len(newer))

    def _show_line(self, row: int) -> None:
        line = self._lines[row]
        self.verdict.hide()
        self._tell(f"{line.what}  ·  {line.table} {line.key.strip('[]')}", line.details)

    def _start_verifying(self) -> None:
        self._is_verifying = True
        self._caretaker.verify()

    def _show_verification(self) -> None:
        if not self._is_verifying:
            return
        found, self._is_verifying = self._caretaker.verification, self._caretaker.is_busy
        self.verify.setEnabled(not self._is_verifying)
        self.verdict.setText(
            found.headline() if found else _("Working…") if self._is_verifying else self._caretaker.fault
        )
        colour = GOOD if found and found.is_intact else BAD
        self.verdict.setStyleSheet("" if self._is_verifying else f"color: {colour}; font-weight: bold")
        self.verdict.show()
        self._tell(*(found.details() if found else ()))

    def _tell(self, *lines: str) -> None:
        self.detail.setPlainText("\n".join(lines))
        self.detail.setVisible(bool(lines))


def _day(typed: str) -> date | None:
    return date.fromisoformat(typed.strip()) if typed.strip() else None

"""Reports of a lot or a sample: preview, issue, and every one that has been issued."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QVBoxLayout

from herbscan.appliance.lab.issued import Edition, Issued, Scope, editions, issued_reports, stored_pdf
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.search import PAGE
from herbscan.appliance.qt.widgets.file_choice import choose_file
from herbscan.appliance.qt.widgets.job_dialog import NoteDialog
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.pdf_view import PdfView
from herbscan.appliance.qt.widgets.print_bar import PrintBar, announce, language_choice
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.widgets.theme import Card, button, label, primary
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.reports import issuing
from herbscan.appliance.reports.documents import set_logo
from herbscan.appliance.reports.issuing import Subject
from herbscan.appliance.results.remarks import report_cells
from herbscan.appliance.typed import checked_reason
from herbscan.models.language import _, sentences

SIDE_WIDTH = 430

Shown = tuple[bytes, str, Subject | None, Issued | None]  # the PDF, and a line about it


class ReportsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._issued: Sequence[Issued] = ()
        self._subject: Subject | None = None
        self._asked = 0
        side = QVBoxLayout()
        side.addWidget(self._make_form())
        side.addWidget(self._make_list(), 1)
        self.body.addLayout(side)
        self.body.addWidget(self._make_view(), 1)
        self.setFocusProxy(self.name)

        self.name.returnPressed.connect(self._preview)
        self.name.textChanged.connect(self._show_nothing)
        for choice in self.kind, self.language:
            choice.currentIndexChanged.connect(self._show_nothing)
        self.preview.clicked.connect(self._preview)
        self.issue.clicked.connect(self._issue)
        self.correct.clicked.connect(self._correct)
        self.logo.clicked.connect(self._choose_logo)
        self.no_logo.clicked.connect(partial(self._keep_logo, None))
        self.older.clicked.connect(self._read_older)
        self.table.row_chosen.connect(self._open)
        self._show_nothing()

    def read_again(self) -> None:
        lab = self._session.lab
        self._session.desk.run(partial(issued_reports, lab), partial(self._list, ()), self._session.report_fault)
        may_change = lab.access.allows(Right.CHANGE_SETTINGS)
        self._session.desk.run(
            lambda: may_change and bool(lab.logo()), self.no_logo.setVisible, self._session.report_fault
        )

    def _make_form(self) -> Card:
        card, self.kind, self.name = Card(_("NEW REPORT")), QComboBox(), QLineEdit(placeholderText=_("Type or scan"))
        self.kind.addItem(_("Lot"), Scope.LOT.value)
        self.kind.addItem(_("Sample"), Scope.SAMPLE.value)
        self.kind.setAccessibleName(_("About"))
        self.name.setAccessibleName(_("Lot or sample ID"))
        self.language, self.preview = language_choice(offers_both=True), button(_("Preview"))
        for widgets in (self.kind, self.name), (self.language, self.preview):
            card.column.addLayout(row := QHBoxLayout())
            for widget in widgets:
                row.addWidget(widget)
        card.setFixedWidth(SIDE_WIDTH)
        return card

    def _make_list(self) -> Card:
        card, self.table = Card(_("ISSUED")), Table({_("Report"): 130, _("About"): 0}, _("Issued reports"))
        self.table.setStyleSheet("QTreeView { font-size: 13px; }")
        self.logo, self.no_logo, self.older = button(_("Logo…")), button(_("Remove the logo")), button(_("Older"))
        card.column.addWidget(self.table)
        card.column.addLayout(row := QHBoxLayout())
        row.addWidget(self.logo)
        row.addWidget(self.no_logo)
        row.addStretch()
        row.addWidget(self.older)
        self.logo.setVisible(self._session.lab.access.allows(Right.CHANGE_SETTINGS))
        self.no_logo.hide()
        card.setFixedWidth(SIDE_WIDTH)
        return card

    def _make_view(self) -> Card:
        card, self.view = Card(""), PdfView(_("Preview a lot or a sample, or choose an issued report."))
        card.caption.hide()
        self.state, self.bar = label(wraps=True), PrintBar(self._session, offers_both=True)
        self.issue, self.correct = primary(button(_("Issue"))), button(_("New version…"))
        self.bar.language.hide()
        self.bar.row.insertWidget(0, self.view.turning)
        for action in self.correct, self.issue:
            self.bar.row.insertWidget(2, action)
        card.column.addWidget(self.state)
        card.column.addWidget(self.view, 1)
        card.column.addWidget(self.bar)
        return card

    def _show_nothing(self) -> None:
        self._asked += 1
        self._show(b"", "", None, None)

    def _show(self, pdf: bytes, state: str, subject: Subject | None, report: Issued | None) -> None:
        lab, self._subject = self._session.lab, subject
        may_issue = subject is not None and lab.access.allows(Right.ISSUE_REPORTS)
        self.view.show_pdf(pdf)
        self.state.setText(state)
        self.state.setVisible(bool(state))
        self.issue.setVisible(may_issue and report is None)
        self.correct.setVisible(may_issue and report is not None)
        self.bar.offer("", None)
        if report:
            self.bar.language.setCurrentIndex(self.bar.language.findData(report.language))
            self.bar.offer(report.name, lambda _language: issuing.Stored(lab, report))

    def _load(self, read: Callable[[], Shown]) -> None:
        def show(found: Shown) -> None:
            if asked == self._asked:
                self._show(*found)

        self._show_nothing()
        self._session.problem, asked = "", self._asked
        self._session.changed.emit()
        self._session.desk.run(read, show, self._session.report_fault)

    def _preview(self) -> None:
        lab, name, language = self._session.lab, self.name.text(), self.language.currentData()
        find = issuing.of_lot if self.kind.currentData() == Scope.LOT else issuing.of_sample

        def read() -> Shown:
            subject = find(lab, name)
            if report := issuing.current(lab, subject, language):
                return self._stored(report, subject)
            unsigned = _("It would be marked unsigned.") * (not all(result.signed for result in subject.results))
            state = sentences(_("A preview. Issue it to give it a number and print it."), unsigned)
            return issuing.preview(lab, subject, language).pdf(), state, subject, None

        self.table.clearSelection()
        self._load(read)

    def _stored(self, report: Issued, subject: Subject | None) -> Shown:
        lab = self._session.lab
        state = _("{name}, as it was issued.", name=report.name)
        if (latest := editions(lab, report.number)[0]).version != report.version:
            state = _("{name} has been replaced by {latest}.", name=report.name, latest=latest.name)
        elif issuing.is_outdated(lab, report):
            state = _("Its results have changed since {name} was issued. Issue a new version.", name=report.name)
        return stored_pdf(lab, report), state, subject, report

    def _issue(self) -> None:
        if subject := self._subject:
            lab, language = self._session.lab, self.language.currentData()
            self._load(lambda: self._stored(issuing.issue(lab, subject, language), subject))
            self.read_again()

    def _correct(self) -> None:
        if not (subject := self._subject):
            return
        language: Edition = self.language.currentData()

        def keep(reason: str, _password: str) -> None:
            issuing.issue(self._session.lab, subject, language, checked_reason(reason))

        question = _("The results have not changed. Why is a new version needed? The reason prints on it.")
        dialog = NoteDialog(self, self._session, _("Issue"), question, keep)
        dialog.accepted.connect(self._preview)
        dialog.accepted.connect(self.read_again)

    def _open(self, row: int) -> None:
        self._load(partial(self._stored, self._issued[row], None))

    def _list(self, newer: Sequence[Issued], found: Sequence[Issued]) -> None:
        self._issued = [*newer, *found]
        cells = map(report_cells, self._issued)
        self.table.show_rows(
            [(f"{name}\n{at}", f"{about}\n{language}  ·  {status}") for name, at, about, language, status in cells]
        )
        self.older.setEnabled(len(found) == PAGE)

    def _read_older(self) -> None:
        read = partial(issued_reports, self._session.lab, self._issued[-1])
        self._session.desk.run(read, partial(self._list, self._issued), self._session.report_fault)

    def _choose_logo(self) -> None:
        choose_file(self, _("Choose the lab's logo"), _("Pictures (*.png *.jpg *.jpeg)"), self._keep_logo)

    def _keep_logo(self, path: Path | None) -> None:
        def tell(_made: object) -> None:
            announce(self, _("New reports will carry this logo.") if path else _("New reports will carry no logo."))
            self.read_again()

        self._session.desk.run(partial(set_logo, self._session.lab, path), tell, self._session.report_fault)

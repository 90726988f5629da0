"""The page that filters, prints and verifies the audit trail."""

from functools import partial

from PySide6.QtWidgets import QCheckBox

from herbscan.appliance.audit.descriptions import record_titles
from herbscan.appliance.audit.listing import PAGE_SIZE, TrailLine, column_titles, read_trail
from herbscan.appliance.audit.printout import trail_report
from herbscan.appliance.lab.trail_query import TrailFilter
from herbscan.appliance.qt.widgets.controls import LongNotice, Notice, button, combo_box, label, text_field, typed_day
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.print_bar import PrintBar
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.widgets.theme import BAD, GOOD
from herbscan.appliance.qt.work.backup_scheduler import BackupScheduler
from herbscan.appliance.qt.work.session import Session
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.pdf import Document
from herbscan.models.language import Language, _


class TrailPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._backup_scheduler, self._is_verifying = session.service(BackupScheduler), False
        self._filter, self._lines = TrailFilter(), list[TrailLine]()  # newest first
        names = _("Sample ID"), _("User name"), _("From YYYY-MM-DD"), _("To YYYY-MM-DD")
        self.sample, self.author, self.since, self.until = fields = [text_field(name, is_hinted=True) for name in names]
        kinds = record_titles()
        self.kind, find = combo_box(_("What"), {"": _("Every kind of record")} | kinds), button(_("Filter"))
        self.table = Table.fitted(column_titles(), _("Audit trail"), (5,)).wrap(5)
        self.table.header().setResizeContentsPrecision(PAGE_SIZE)
        self.count, self.older, self.verify = label(role="note"), button(_("Show older")), button(_("Verify the lab"))
        self.verdict, self.detail, self.bar = Notice(), LongNotice(_("Details"), 72), PrintBar(session)
        self.changes_only = QCheckBox(_("Changes only"))
        for field in fields:
            field.setClearButtonEnabled(True)
            field.returnPressed.connect(self.refresh)
            field.textChanged.connect(self._read_if_cleared)
        filters, actions = (
            row(*fields, self.kind, self.changes_only, find),
            row(self.verify, self.older, self.count, SPACER, self.bar),
        )
        self.add(Card(_("AUDIT TRAIL"), filters, (self.table, 1), self.verdict, self.detail, actions))
        self.setFocusProxy(self.sample)

        find.clicked.connect(self.refresh)
        self.kind.activated.connect(self.refresh)
        self.changes_only.toggled.connect(self.refresh)
        self.older.clicked.connect(lambda: self._read(self._lines))
        self.verify.clicked.connect(self._start_verifying)
        self._backup_scheduler.changed.connect(self._show_verification)

    def refresh(self) -> None:
        try:
            since, until = typed_day(self.since), typed_day(self.until)
        except HerbscanError as error:
            self._session.report_error(error, self)
            return
        self._session.clear_error(self)
        sample_id, author = self.sample.text().strip(), self.author.text().strip()
        self._filter = trail_filter = TrailFilter(
            sample_id, None, author, self.kind.currentData(), since, until, self.changes_only.isChecked()
        )
        self._read([])

        def document(language: Language) -> Document:
            return trail_report(self._lab, trail_filter, language)

        self.bar.set_document("audit-trail", document)

    def _read_if_cleared(self, text: str) -> None:
        if not text:
            self.refresh()

    def _read(self, newer: list[TrailLine]) -> None:
        read = partial(read_trail, self._lab.database, self._filter, before=newer[-1].number if newer else None)
        self.older.setEnabled(False)
        self._tasks.read(read, partial(self._show, newer))

    def _show(self, newer: list[TrailLine], older: list[TrailLine]) -> None:
        self._lines = newer + older[::-1]
        self.table.show_rows([line.cells() for line in self._lines])
        self.older.setEnabled(len(older) == PAGE_SIZE)
        self.count.setText(_("Entries shown: {count}", count=len(self._lines)))
        if newer:
            self.table.select_row(len(newer))

    def _start_verifying(self) -> None:
        self._is_verifying = True
        self._backup_scheduler.verify()

    def _show_verification(self) -> None:
        if not self._is_verifying:
            return
        verification, self._is_verifying = self._backup_scheduler.verification, self._backup_scheduler.is_busy
        self.verify.setEnabled(not self._is_verifying)
        self.verdict.setText(
            verification.headline()
            if verification
            else _("Working…")
            if self._is_verifying
            else self._backup_scheduler.fault
        )
        colour = GOOD if verification and verification.is_intact else BAD
        self.verdict.setStyleSheet("" if self._is_verifying else f"color: {colour}; font-weight: bold")
        self.detail.show_lines(*(verification.details() if verification else ()))

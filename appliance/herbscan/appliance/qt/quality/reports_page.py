"""The page that lists every issued report, to read, reprint or correct it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from herbscan.appliance.lab.issued import IssuedReport, issued_reports
from herbscan.appliance.lab.search import PAGE_SIZE
from herbscan.appliance.qt.quality.report_view import ReportView
from herbscan.appliance.qt.quality.two_line_table import TwoLineTable
from herbscan.appliance.qt.widgets.controls import button
from herbscan.appliance.qt.widgets.layouts import Card
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import TodayModel
from herbscan.appliance.results.remarks import report_cells
from herbscan.models.language import _

WIDEST_LIST = 560


class ReportsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._issued: Sequence[IssuedReport] = ()
        self.table = TwoLineTable(_("About"), _("Report"), _("Issued reports"))
        self.older = button(_("Older"))
        self.view = ReportView(session, hint=_("Issue a certificate on the Lots page, or print a sample's result."))
        listing = Card(_("ISSUED"), self.table, self.older)
        listing.setMaximumWidth(WIDEST_LIST)
        self.add((listing, 1), (self.view, 2))
        self.older.hide()
        self.setFocusProxy(self.table)

        self.older.clicked.connect(self._read_older)
        self.table.row_selected.connect(self._open)
        self.view.issued.connect(self.refresh)

    def refresh(self) -> None:
        self._tasks.read(partial(issued_reports, self._lab), partial(self._show_list, ()))

    def _open(self, row: int) -> None:
        self.view.show_report(self._issued[row])

    def _show_list(self, newer: Sequence[IssuedReport], older: Sequence[IssuedReport]) -> None:
        self._issued = [*newer, *older]
        titles = self._session.service(TodayModel).product_titles()
        cells = (report_cells(replace(one, product=titles.get(one.product or "", one.product))) for one in self._issued)
        self.table.show_rows(
            [(f"{about}\n{at}  ·  {status}", f"{name}\n{language}") for name, at, about, language, status in cells]
        )
        self.older.setVisible(len(older) == PAGE_SIZE)
        self.table.select_row(len(newer))

    def _read_older(self) -> None:
        read = partial(issued_reports, self._lab, self._issued[-1])
        self._tasks.read(read, partial(self._show_list, self._issued))

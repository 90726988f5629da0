"""Compares declared with found origin, for each supplier and month."""

from functools import partial

from herbscan.appliance.qa.suppliers import CAUTION, SupplierOrigins, month_header, origins_by_supplier, supplier_header
from herbscan.appliance.qt.follow_up.view import FollowUpView
from herbscan.appliance.qt.widgets.controls import label
from herbscan.appliance.qt.widgets.layouts import Card
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.outcome import OriginAgreement, Outcome
from herbscan.models.language import _

MARKS = {OriginAgreement.CONSISTENT: Outcome.PASS, OriginAgreement.INCONSISTENT: Outcome.CONFIRM}


class SuppliersView(FollowUpView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._origins = SupplierOrigins([], {})
        self.table = Table.fitted(supplier_header(), _("Suppliers"), ())
        self.table.header().setStretchLastSection(True)
        self.months, self._note = (
            Table.fitted(month_header(), _("MONTH BY MONTH"), (5,)).wrap(5),
            label(role="note", wraps=True),
        )
        self.table.header().setMinimumSectionSize(90)
        upper = Card(_("DECLARED AGAINST FOUND ORIGIN"), (self.table, 1), self._note)
        self.add((upper, 1), (Card(_("MONTH BY MONTH"), self.months), 1))
        self.table.row_selected.connect(self._show_supplier)

    def read(self) -> None:
        self._tasks.read(
            partial(origins_by_supplier, self._lab, self.scope.since, simulated=self.scope.simulated), self._show
        )

    def _show(self, origins: SupplierOrigins) -> None:
        self.months.show_rows([])
        self._origins = origins
        self.table.show_rows([supplier.cells() for supplier in origins.suppliers])
        self._note.setText(
            _(CAUTION) if origins.suppliers else _("Samples with a supplier and a declared origin count here.")
        )
        self.table.select_row(0)

    def _show_supplier(self, row: int) -> None:
        rows = self._origins.by_month(self._origins.suppliers[row])
        marks = [MARKS.get(agreement, Outcome.UNKNOWN) for agreement, _cells in rows]
        self.months.show_rows([cells for _agreement, cells in rows], marks, 3)

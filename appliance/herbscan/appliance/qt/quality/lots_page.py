"""The page on which QA takes each delivery from its containers to its release and its certificate."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from PySide6.QtCore import QPoint, QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from herbscan.appliance.lab.deliveries import Lot
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.lab.lots import lot_statuses, recent_lots
from herbscan.appliance.lab.products import products
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.unfinished_lots import unsigned_lots
from herbscan.appliance.qa.lot_overview import lot_disposition
from herbscan.appliance.qt.quality.drill_down import DrillDown
from herbscan.appliance.qt.quality.lot_view import LotView
from herbscan.appliance.qt.quality.report_view import ReportView
from herbscan.appliance.qt.quality.result_view import ResultView
from herbscan.appliance.qt.quality.search_page import TYPING_PAUSE_MS
from herbscan.appliance.qt.quality.supplier_dialog import SupplierDialog
from herbscan.appliance.qt.quality.two_line_table import TwoLineTable
from herbscan.appliance.qt.widgets.controls import button, text_field
from herbscan.appliance.qt.widgets.layouts import Card, lay_out, row
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.print_bar import language_box
from herbscan.appliance.qt.work.background_tasks import SLOW_READS, BackgroundTasks
from herbscan.appliance.qt.work.lims_exporter import LimsExporter
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.reports.issuing import certificate_subject
from herbscan.models.language import _

WIDEST_LIST = 440
STATES_AT_ONCE = 40  # more rows than a screen holds


class ListedLot(NamedTuple):
    lot: Lot
    product_title: str

    def name(self) -> str:
        return "  ·  ".join(filter(None, [self.lot.number, self.lot.supplier])) + f"\n{self.product_title}"


class LotsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.lots: Sequence[ListedLot] = ()
        self._chosen: Lot | None = None
        self._states: dict[Lot, tuple[Outcome, str]] = {}
        self._read_rows: set[int] = set()  # the others show their last known state
        self._state_tasks = BackgroundTasks(self, session, session.worker(SLOW_READS))
        self._debounce = QTimer(self, interval=TYPING_PAUSE_MS, singleShot=True)
        self.number = text_field(_("Find a lot by its number"), is_hinted=True)
        self.table = TwoLineTable(_("Lot"), _("Decision"), _("Lots"))
        self.view, overview = LotView(session), QWidget()
        self.language, self.sample_pages = language_box(offers_both=True), QCheckBox(_("Add a page for each sample"))
        self.suppliers = button(_("Suppliers…"))
        listing = Card("", self.number, self.table, self.suppliers)
        listing.setMaximumWidth(WIDEST_LIST)
        lay_out(overview, row((listing, 2), (self.view, 5)))
        self.suppliers.setVisible(session.may(Right.REVIEW))
        self.drill_down = DrillDown(_("Back to the lot"), overview)
        self.certificate = self.drill_down.add(ReportView(session, self.sample_pages, self.language))
        self.add(self.drill_down)
        self.setFocusProxy(self.number)

        self.number.textChanged.connect(lambda: self._debounce.start())
        self.number.returnPressed.connect(self.number.selectAll)  # for the next barcode
        self._debounce.timeout.connect(self.refresh)
        self.table.row_selected.connect(self._open)
        self.table.verticalScrollBar().valueChanged.connect(self._read_states)
        self.suppliers.clicked.connect(lambda: SupplierDialog(self, session))
        self.view.changed.connect(self._on_lot_changed)
        self.view.result_chosen.connect(self._open_result)
        self.drill_down.returned.connect(self.refresh)
        for asked in self.view.certificate.clicked, self.sample_pages.toggled, self.language.currentIndexChanged:
            asked.connect(self._open_certificate)

    @cached_property
    def result_view(self) -> ResultView:
        view = self.drill_down.add(ResultView(self._session))
        view.changed.connect(view.reload)
        return view

    def refresh(self) -> None:
        self.drill_down.show_overview()
        self._state_tasks.cancel_read()
        self.view.disable_actions()
        self._tasks.read(partial(_read_list, self._lab, self.number.text().strip()), self._show_list)

    def _show_list(self, lots: Sequence[ListedLot]) -> None:
        self.lots, chosen, self._read_rows = lots, self._chosen, set()
        states = [self._states.get(listed.lot, (None, "…\n ")) for listed in lots]
        cells = [(listed.name(), text) for listed, (_mark, text) in zip(lots, states, strict=True)]
        self.table.show_rows(cells, [mark for mark, _text in states])
        rows = (row for row, listed in enumerate(lots) if chosen and _identity(listed.lot) == _identity(chosen))
        self.table.select_row(next(rows, 0))
        self._read_states()
        if not lots and self.number.text():
            self.view.show_nothing(_("No lot matches"), _("Check the number, or clear it to list the latest lots."))
        elif not lots:
            self.view.show_nothing(_("No lots yet"), _("Register a delivery at the bench, and scan its containers."))

    def _read_states(self) -> None:
        """Read the decisions of the rows in view. Each needs all of its lot's results, so the list does not wait."""
        first = max(self.table.indexAt(QPoint(0, 0)).row(), 0)
        rows = [row for row in range(len(self.lots))[first : first + STATES_AT_ONCE] if row not in self._read_rows]
        lab, lots = self._lab, [self.lots[row].lot for row in rows]
        self._state_tasks.read(lambda: list(map(_state, lot_statuses(lab, lots))), partial(self._show_states, rows))

    def _show_states(self, rows: Sequence[int], states: Sequence[tuple[Outcome, str]]) -> None:
        self._read_rows.update(rows)
        for line, (mark, text) in zip(rows, states, strict=True):
            self._states[self.lots[line].lot] = mark, text
            self.table.replace_row(line, (self.lots[line].name(), text), mark)

    def _open(self, row: int) -> None:
        self._chosen = self.lots[row].lot
        self.view.open(*self.lots[row])

    def _on_lot_changed(self, lot: Lot) -> None:
        self._chosen = lot
        self._states.pop(lot, None)
        self._session.service(LimsExporter).run_now()
        self.refresh()

    def _open_result(self, result_id: int) -> None:
        self.result_view.show_nothing()
        self.result_view.open(result_id)
        self.drill_down.show_view(self.result_view)

    def _open_certificate(self) -> None:
        if status := self.view.status:
            find = partial(certificate_subject, self._lab, status.lot, sample_pages=self.sample_pages.isChecked())
            self.certificate.show_subject(find, self.language.currentData())
            self.drill_down.show_view(self.certificate)


def _identity(lot: Lot) -> tuple[str, str, str]:
    return lot.product, lot.supplier, lot.number


def _read_list(lab: Lab, number: str) -> list[ListedLot]:
    """List the lots with this number or, with none, every lot that waits for QA and then the latest of the others."""
    titles = {product.name: product.title() for product in products(lab)}
    lots = dict.fromkeys([*([] if number else unsigned_lots(lab)), *recent_lots(lab, number)])
    return [ListedLot(lot, titles.get(lot.product, lot.product)) for lot in lots]


def _state(status: LotStatus) -> tuple[Outcome, str]:
    """Return a lot's mark, and its disposition or else its decision above what it waits for."""
    mark, state = lot_disposition(status)[:2] if status.signature else (status.decision, status.decision.label)
    is_to_sign = status.lot.id and not status.signature and status.scanned >= status.planned
    progress = _("Not signed") if is_to_sign else status.progress_text
    return mark, f"{state}\n" + "  ·  ".join([progress, *[_("SIM")] * status.simulated])

"""The page that finds results, sorts them and exports them."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLineEdit

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.products import products
from herbscan.appliance.lab.search import NEWEST_FIRST, PAGE_SIZE, Search, SortKey, SortOrder
from herbscan.appliance.qa.result_export import write_results
from herbscan.appliance.qa.result_status import ResultStatus, result_statuses
from herbscan.appliance.qt.quality.drill_down import DrillDown
from herbscan.appliance.qt.quality.result_view import ResultView
from herbscan.appliance.qt.widgets.controls import (
    allow_shrinking,
    button,
    combo_box,
    label,
    set_items,
    show_toast,
    text_field,
    typed_day,
)
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.layouts import Card, row
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.remarks import status_text
from herbscan.appliance.results.summary import deciding_values
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _

TYPING_PAUSE_MS = 200
WIDEST_COLUMN = 300
COLUMNS = {
    SortKey.TIME: N_("Time"),
    SortKey.SAMPLE: N_("Sample"),
    SortKey.DECISION: N_("Decision"),
    SortKey.PRODUCT: N_("Product"),
    SortKey.SUPPLIER: N_("Supplier"),
    SortKey.LOT: N_("Lot"),
    SortKey.VALUE: N_("Result"),
}
DECISION_COLUMN = list(COLUMNS).index(SortKey.DECISION)


class SearchPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.results: Sequence[Result] = ()
        self._search = Search()
        self._page_starts: list[Result] = []  # the last result of each earlier page
        self._product_tasks = BackgroundTasks(self, session)
        self._debounce = QTimer(self, interval=TYPING_PAUSE_MS, singleShot=True)
        self.sample, self.lot, self.supplier, self.since, self.until = map(
            self._field, (_("Sample ID"), _("Lot"), _("Supplier"), _("From YYYY-MM-DD"), _("To YYYY-MM-DD"))
        )
        self.product = combo_box(_("Product"), {"": _("Any product")})
        self.outcome = combo_box(_("Decision"), {"": _("Any decision")} | {one.value: one.label for one in Outcome})
        self.table = Table.fitted([*map(_, COLUMNS.values()), _("Status")], _("Results"), ())
        header = self.table.header()
        header.setStretchLastSection(True)
        header.setMaximumSectionSize(WIDEST_COLUMN)
        header.setSectionsClickable(True)
        header.setSortIndicatorShown(True)
        self.tally = label(role="note", wraps=True)
        self.previous, self.next = button(_("Previous page")), button(_("Next page"))
        self.export, self.open_result = button(_("Export to Excel…")), button(_("Open the result"), "primary")
        boxes = map(allow_shrinking, (self.product, self.outcome))
        filters = row(*((field, 1) for field in (self.sample, self.lot, self.supplier, *boxes, self.since, self.until)))
        actions = row(self.previous, self.next, (self.tally, 1), self.export, self.open_result)
        self.drill_down = DrillDown(_("Back to the list"), Card("", filters, (self.table, 1), actions))
        self.add(self.drill_down)
        self.setFocusProxy(self.sample)
        self._show_order(NEWEST_FIRST)

        for signal in self._debounce.timeout, self.outcome.currentIndexChanged, self.product.activated:
            signal.connect(self._start_over)
        header.sectionClicked.connect(self.sort_by)
        self.sample.returnPressed.connect(self.sample.selectAll)  # for the next barcode
        self.previous.clicked.connect(partial(self._turn, forward=False))
        self.next.clicked.connect(partial(self._turn, forward=True))
        self.table.itemActivated.connect(self._open)
        self.open_result.clicked.connect(self._open)
        self.export.clicked.connect(self._choose_export)
        self.drill_down.returned.connect(self._read)

    @cached_property
    def view(self) -> ResultView:
        view = self.drill_down.add(ResultView(self._session))
        view.changed.connect(view.reload)
        return view

    def refresh(self) -> None:
        def show(titles: dict[str, str]) -> None:
            set_items(self.product, {"": _("Any product")} | titles, self.product.currentData())

        self.drill_down.show_overview()
        self._read()
        self._product_tasks.read(lambda: {product.name: product.title() for product in products(self._lab)}, show)

    def sort_by(self, column: int) -> None:
        """Sort by a column or, if it is sorted by that one, the other way."""
        order = self._order
        if column < len(COLUMNS):
            key = list(COLUMNS)[column]
            order = SortOrder(key, descending=not order.descending if key == order.key else key == SortKey.TIME)
        self._show_order(order)
        self._start_over()

    def export_to(self, path: Path) -> None:
        """Write every result of the search, on all its pages."""
        write = partial(write_results, self._lab, self._search, path)
        show_toast(self, _("Working…"))
        self._tasks.run(
            write, lambda _count: show_toast(self, _("Saved {path}", path=path)), self._session.worker("export")
        )

    def _field(self, name: str) -> QLineEdit:
        field = text_field(name, is_hinted=True)
        field.setToolTip(name)
        field.textChanged.connect(self._restart_debounce)
        return field

    def _restart_debounce(self) -> None:
        self.export.setEnabled(False)
        self._debounce.start()

    def _show_order(self, order: SortOrder) -> None:
        self._order = order
        direction = Qt.SortOrder.DescendingOrder if order.descending else Qt.SortOrder.AscendingOrder
        self.table.header().setSortIndicator(list(COLUMNS).index(order.key), direction)

    def _start_over(self) -> None:
        self._page_starts = []
        self._read()

    def _turn(self, *, forward: bool) -> None:
        self._page_starts = [*self._page_starts, self.results[-1]] if forward else self._page_starts[:-1]
        self._read()

    def _read(self) -> None:
        self._tasks.cancel_read()
        for action in self.previous, self.next, self.export:
            action.setEnabled(False)
        try:
            since, until = typed_day(self.since), typed_day(self.until)
        except HerbscanError as error:
            self._show_page(())
            self.tally.setText(str(error))
            return
        outcome = Outcome(self.outcome.currentData()) if self.outcome.currentData() else None
        texts, product = (self.sample.text(), self.lot.text(), self.supplier.text()), self.product.currentData() or ""
        self._search = search = Search(*texts, since, until, outcome, product=product, order=self._order)
        after = self._page_starts[-1] if self._page_starts and search.order == NEWEST_FIRST else None
        lab, offset = self._lab, 0 if after else PAGE_SIZE * len(self._page_starts)
        self._tasks.read(
            lambda: result_statuses(lab, lab.search(search, after, PAGE_SIZE + 1, offset)), self._show_page
        )

    def _show_page(self, statuses: Sequence[ResultStatus]) -> None:
        chosen = [self.results[row].id for row in self.table.selected_rows()]
        self.results = [status.result for status in statuses[:PAGE_SIZE]]
        decisions = [status.outcome_and_headline() for status in statuses[:PAGE_SIZE]]
        rows = [_cells(result, text) for result, (_mark, text) in zip(self.results, decisions, strict=True)]
        self.table.show_rows(rows, [mark for mark, _text in decisions], DECISION_COLUMN)
        self.table.select_row(next((row for row, result in enumerate(self.results) if result.id in chosen), 0))
        before = PAGE_SIZE * len(self._page_starts)
        shown = _("Results {first} to {last}", first=before + 1, last=before + len(self.results))
        self.tally.setText(shown if statuses else _("No result matches."))
        self.previous.setEnabled(bool(self._page_starts))
        self.next.setEnabled(len(statuses) > PAGE_SIZE)
        for action in self.export, self.open_result:
            action.setEnabled(bool(statuses))

    def _open(self) -> None:
        if self.results:
            self.view.show_nothing()
            self.view.open(self.results[self.table.currentIndex().row()].id)
            self.drill_down.show_view(self.view)

    def _choose_export(self) -> None:
        choose_file(self, _("Save the list"), _("Tables (*.csv *.xlsx)"), self.export_to, new="results.xlsx")


def _cells(result: Result, decision: str) -> list[str]:
    values = "; ".join(
        f"{value} ({source})" if source == "HPLC" else value for value, source in deciding_values(result)
    )
    when, product = minute_text(result.started_at), result.method.product.title()
    return [when, result.sample_id, decision, product, result.supplier, result.lot, values, status_text(result)]

"""The page that charts a product's contents and failures by supplier over time, and compares declared origins."""

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox

from herbscan.appliance.lab.products import products
from herbscan.appliance.qa.trends import Trend, trend, trend_header
from herbscan.appliance.qt.follow_up.view import ScopeBar
from herbscan.appliance.qt.quality.content_plots import (
    SUPPLIER_SYMBOLS,
    draw_failed_shares,
    draw_values,
    supplier_styles,
)
from herbscan.appliance.qt.quality.suppliers_view import SuppliersView
from herbscan.appliance.qt.widgets.controls import combo_box, label, set_items
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, column, row
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.plots import plain_plot
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.work.background_tasks import SLOW_READS, BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.results.summary import content_title
from herbscan.models.language import _

FAILED_SHARE, ORIGINS = 1, 2  # the choices beside the contents, whose keys are their names
ALL_SUPPLIERS = 0


class TrendsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.trend: Trend | None = None
        self._slow_tasks = BackgroundTasks(self, session, session.worker(SLOW_READS))
        self.product, self.measure, self.supplier = boxes = [
            combo_box(name) for name in (_("Product"), _("Show"), _("Supplier"))
        ]
        for box in boxes:
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
            box.setMinimumContentsLength(8)
        self.scope_bar, self.plot, self.note = ScopeBar(session), plain_plot(), label(role="note", wraps=True)
        self.table, self.origins = Table.fitted(trend_header(), _("Suppliers"), ()), SuppliersView(session)
        self.table.header().setStretchLastSection(True)
        self.table.header().setMinimumSectionSize(110)
        self.plot.setMinimumHeight(160)
        self._chart = Card("", (self.plot, 3), self.note, (self.table, 1))
        top = row(self.product, self.measure, self.supplier, SPACER, self.scope_bar)
        self.add(column(top, self.scope_bar.notice, (self._chart, 1), (self.origins, 1)))
        self.origins.hide()
        for signal in self.product.activated, self.measure.activated, self.scope_bar.changed:
            signal.connect(self.refresh)
        self.supplier.activated.connect(self._draw)

    def refresh(self) -> None:
        measure, scope = self.measure.currentData(), self.scope_bar.scope
        for part in self._chart, self.product, self.supplier:
            part.setVisible(measure != ORIGINS)
        self.origins.setVisible(measure == ORIGINS)
        if measure == ORIGINS:
            self._slow_tasks.cancel_read()
            self.origins.scope = scope
            self.origins.read()
            return
        lab, wanted = self._lab, self.product.currentData() or self._session.product
        is_same_product = self.trend is not None and self.trend.product.name == wanted
        content = measure if is_same_product and isinstance(measure, str) else ""

        def read() -> tuple[dict[str, str], Trend]:
            titles = {product.name: product.title() for product in products(lab)}
            name = wanted if wanted in titles else next(iter(titles))
            return titles, trend(lab, name, scope.since, simulated=scope.simulated, content=content * (name == wanted))

        self.note.setText(_("Working…"))
        self._slow_tasks.read(read, lambda loaded: self._show(*loaded))

    def _show(self, titles: dict[str, str], shown: Trend) -> None:
        self.trend, is_share = shown, self.measure.currentData() == FAILED_SHARE
        measures: dict[str | int, str] = {content.name: content_title(content) for content in shown.product.contents}
        measures |= {FAILED_SHARE: _("Share failed"), ORIGINS: _("Declared origins, of all products")}
        suppliers: dict[str | int, str] = {ALL_SUPPLIERS: _("All suppliers")}
        suppliers.update((name, name or _("Not stated")) for name in shown.by_supplier)
        supplier = self.supplier.currentData()
        self.measure.clear()  # two products may give one content in different units
        set_items(self.product, titles, shown.product.name)
        set_items(self.measure, measures, shown.content.name if shown.content and not is_share else FAILED_SHARE)
        set_items(self.supplier, suppliers, supplier if supplier in suppliers else ALL_SUPPLIERS)
        self._draw()

    def _draw(self) -> None:
        if not (shown := self.trend):
            return
        suppliers = [name for name in shown.by_supplier if self.supplier.currentData() in (ALL_SUPPLIERS, name)]
        if self.measure.currentData() == FAILED_SHARE:
            draw_failed_shares(self.plot, shown, suppliers)
            note = _("Each point is one month's samples from one supplier.")
        else:
            draw_values(self.plot, shown, suppliers)
            note = _("Each point is one sample, by HPLC where that was measured. The limit is the one in force now.")
        self.note.setText(note if suppliers else _("This product has no results in this period."))
        styles, rows = supplier_styles(shown), [shown.supplier_cells(name) for name in suppliers]
        for name, cells in zip(suppliers, rows, strict=True):
            cells[0] = f"{SUPPLIER_SYMBOLS[styles[name][1]]}  {cells[0]}"  # the table is the chart's legend
        self.table.show_rows(rows)
        for number, name in enumerate(suppliers):
            if item := self.table.topLevelItem(number):
                item.setForeground(0, QColor(styles[name][0]))

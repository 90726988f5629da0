"""The page of the lab's products: each one's limits, sampling plan and methods, and the library report."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from herbscan.appliance.lab import approvals
from herbscan.appliance.lab.approved_methods import Instrument, known_instruments
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qa.product_overview import ProductOverview, product_overviews
from herbscan.appliance.qt.quality.drill_down import DrillDown
from herbscan.appliance.qt.quality.methods_view import MethodsView
from herbscan.appliance.qt.quality.product_dialogs import SpecificationDialog
from herbscan.appliance.qt.widgets.controls import ElidedLabel, Notice, button, label
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.layouts import Card, column, lay_out, row
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.print_bar import PrintBar
from herbscan.appliance.qt.widgets.tables import Banner, Table
from herbscan.appliance.qt.work.background_tasks import SLOW_READS, BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import TodayModel
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.reports.library_report import LibraryReport
from herbscan.models.language import _
from herbscan.models.method_file import load_method

SHOWN_SPECIFICATIONS = 3


class LibraryView(Card):
    def __init__(self, session: Session) -> None:
        self.banner, self.bar = Banner(), PrintBar(session)
        self.table = Table.fitted(LibraryReport.header(), _("Library report"), (2,)).wrap(2)
        super().__init__("", self.banner, (self.table, 1), self.bar)
        self._lab, self._tasks = session.lab, BackgroundTasks(self, session, session.worker(SLOW_READS))

    def read(self) -> None:
        self.banner.show_outcome(None, _("Library report"), _("Working…"))
        self.table.show_rows([])
        self.bar.set_document("", None)
        self._tasks.read(partial(LibraryReport.of, self._lab), self._show)

    def _show(self, report: LibraryReport) -> None:
        self.banner.show_outcome(report.outcome, report.headline(), report.explanation())
        self.table.show_rows(report.rows(), [Outcome.CONFIRM] * len({one.product for one in report.confusions}), 2)
        self.bar.set_document("library", partial(report.document, self._lab))


class ProductsPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.products: Sequence[ProductOverview] = ()
        self._instruments: Sequence[Instrument] = ()
        self._chosen: ProductOverview | None = None
        self._submitted = ""  # the hash of a method that is to be shown once it is listed
        self.table = Table.fitted((_("Product"), ""), _("Products"), (0,))
        self.submit, self.open_library = button(_("Submit a method file…")), button(_("Library report"))
        self.title, self.specification, self.history = ElidedLabel("strong"), label(wraps=True), Notice("note")
        self.change = button(_("Change limits or sampling…"))
        self.methods, overview = MethodsView(session), QWidget()
        chosen = Card("", row((column(self.title, self.specification), 1), self.change), self.history)
        listing = Card("", self.table, self.submit, self.open_library)
        lay_out(overview, row((listing, 1), (column(chosen, (self.methods, 1)), 3)))
        self.drill_down = DrillDown(_("Back to the list"), overview)
        self.library = self.drill_down.add(LibraryView(session))
        self.add(self.drill_down)
        self.submit.setVisible(session.may(Right.SUBMIT_METHODS))
        self.change.hide()
        self.setFocusProxy(self.table)

        self.table.row_selected.connect(self._choose)
        self.submit.clicked.connect(self._choose_file)
        self.open_library.clicked.connect(self._open_library)
        self.change.clicked.connect(self._change_specification)
        self.methods.changed.connect(self._on_changed)
        session.connected.connect(self._read)

    def refresh(self) -> None:
        self.drill_down.show_overview()
        self._read()

    def submit_file(self, path: Path) -> None:
        def submit() -> str:
            approvals.submit(lab, method_file := load_method(path))
            return method_file.sha256

        def show(sha256: str) -> None:
            self._submitted = sha256
            self._on_changed()

        lab = self._lab
        self._tasks.run(submit, show)

    def _on_changed(self) -> None:
        self._session.service(TodayModel).refresh()  # it holds the products that the bench offers
        self._read()

    def _read(self) -> None:
        lab, unit = self._lab, self._session.bench.instrument if self._session.bench else None
        self._tasks.read(lambda: (product_overviews(lab, unit), known_instruments(lab)), lambda read: self._show(*read))

    def _show(self, products: Sequence[ProductOverview], instruments: Sequence[Instrument]) -> None:
        self.products, self._instruments = products, instruments
        self.table.show_rows([[product.method.product.title(), _state(product)] for product in products])
        name = self._chosen.method.product.name if self._chosen else ""

        def preference(row: int) -> tuple[bool, ...]:
            product, own_name = products[row], products[row].method.product.name
            has_submitted = any(version.key == self._submitted for version in product.versions)
            return has_submitted, own_name == name, product.has_draft, own_name == self._session.product

        self.table.select_row(max(range(len(products)), key=preference, default=0))
        self._submitted = ""

    def _choose(self, row: int) -> None:
        self._chosen = product = self.products[row]
        current = product.specifications[-1]
        self.title.setText(product.method.product.title())
        self.specification.setText(
            _("Limits: {limits}. Sampling: {plan}.", limits=product.limits_text(current), plan=current.plan.label)
        )
        self.history.setText("\n".join(product.specification_lines()[:SHOWN_SPECIFICATIONS]))
        self.change.setVisible(self._session.may(Right.CHANGE_LIMITS) and product.in_use is not None)
        self.methods.show_versions(product.versions, self._instruments, self._submitted)

    def _change_specification(self) -> None:
        if self._chosen:
            SpecificationDialog(self, self._session, self._chosen).accepted.connect(self._on_changed)

    def _open_library(self) -> None:
        self.library.read()
        self.drill_down.show_view(self.library)

    def _choose_file(self) -> None:
        choose_file(self, _("Choose a method"), _("Methods (*.hsm);;All files (*)"), self.submit_file)


def _state(product: ProductOverview) -> str:
    if product.has_draft:
        return _("Draft")
    return _("SIM") * product.method.simulated if product.in_use else _("Retired")

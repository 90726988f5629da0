"""The dialog that registers a delivery."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from herbscan.appliance.lab.deliveries import Lot, register_lot, supplier_names
from herbscan.appliance.lab.products import method_for, specifications_of
from herbscan.appliance.qt.widgets.controls import EditableComboBox, Notice, label, text_field
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.layouts import row
from herbscan.appliance.qt.widgets.product_box import ProductBox
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.outcome import full_name
from herbscan.appliance.records.sampling_plan import SamplingPlan
from herbscan.appliance.records.typed_text import search_key
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.product import Product


class DeliveryDialog(Dialog):
    """`saved` gives the lot."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, _("Register a delivery"), _("Register"))
        self._plan: SamplingPlan | None = None
        self._suppliers: set[str] = set()
        self.product, self.supplier = ProductBox(session, session.product), EditableComboBox(_("Supplier"))
        self.lot, self.declared = text_field(_("Lot")), EditableComboBox(_("Declared origin"))
        self.containers = text_field(_("Containers"))
        self.containers.setFixedWidth(90)
        self.plan, self.new_supplier = label(role="fact", wraps=True), Notice("caution")
        for field in self.product, self.supplier, self.lot, self.declared:
            self.form.addRow(field.accessibleName(), field)
        self.form.addRow(self.containers.accessibleName(), row(self.containers, (self.plan, 1)))
        self.form.addRow(self.new_supplier)

        self.product.picked.connect(self._read_product)
        self.supplier.editTextChanged.connect(self._show_supplier)
        self.containers.textChanged.connect(self._show_plan)
        BackgroundTasks(self, session, failed=self.refuse).read(partial(supplier_names, session.lab), self._offer)
        self._read_product()
        self.ask(_("Copy these from the label. The bench then leads you from container to container."))
        (self.product if self.product.count() > 1 else self.supplier).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Move on at Enter, with which a barcode reader ends. In the last field it registers."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self.containers.hasFocus():
            self.focusNextChild()
        else:
            super().keyPressEvent(event)

    def job(self) -> Callable[[], object]:
        lab, method_file, containers = self._session.lab, self._session.setup.method_file, self._count()
        number, product = self.lot.text(), self.product.product
        named = {"supplier": self.supplier.currentText(), "declared_origin": self.declared.value()}
        if not containers:
            raise HerbscanError(_("Count the containers, and type their number."))

        def register() -> Lot:
            if method_file and not method_file.is_demo and method_file.method.product.name == product:
                lab.store_method(method_file)  # one that was given as a file is not in the lab before its first scan
            return register_lot(lab, number, product, containers, **named)

        return register

    def _count(self) -> int:
        """Return the typed number of containers, or 0 if it is none."""
        typed = self.containers.text().strip()
        return int(typed) if typed.isdecimal() else 0

    def _read_product(self) -> None:
        lab, name, in_use = self._session.lab, self.product.product, self._session.setup.method_file

        def read() -> tuple[Product, SamplingPlan]:
            method_file = in_use if in_use and in_use.method.product.name == name else method_for(lab, name)
            return method_file.method.product, specifications_of(lab, name)[-1].plan

        self._tasks.read(read, lambda found: self._show_product(*found))

    def _show_product(self, product: Product, plan: SamplingPlan) -> None:
        self._plan = plan
        self.declared.set_items({origin.name: full_name(origin) for origin in product.origins})
        self._show_plan()

    def _show_plan(self) -> None:
        if self._plan and (containers := self._count()):
            self.plan.setText(_("To scan: {count} ({plan})", count=self._plan.size(containers), plan=self._plan.label))
        else:
            self.plan.clear()

    def _offer(self, names: Sequence[str]) -> None:
        self._suppliers = set(map(search_key, names))
        self.supplier.set_items({name: name for name in names})
        self._show_supplier()

    def _show_supplier(self) -> None:
        is_new = self._suppliers and search_key(self.supplier.currentText()) not in {"", *self._suppliers}
        self.new_supplier.setText(_("This supplier is not on the list, and will be added.") if is_new else "")

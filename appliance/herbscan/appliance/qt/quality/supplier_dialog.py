"""The dialog in which QA keeps the list of suppliers."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from herbscan.appliance.lab.deliveries import set_supplier, supplier_names
from herbscan.appliance.qt.widgets.controls import text_field
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import _


class SupplierDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, _("Suppliers"))
        self.names, self.new = QListWidget(), text_field(_("Add or put back"))
        self.names.setSpacing(3)
        self.names.setAccessibleName(_("Suppliers"))
        self.form.addRow(self.new.accessibleName(), self.new)
        self._tasks.read(partial(supplier_names, session.lab), self._show)
        self.ask(_("Untick a supplier to refuse its new deliveries. Its lots stay on record."), (self.names, 1))

    def job(self) -> Callable[[], object]:
        items = map(self.names.item, range(self.names.count()))
        changes = {item.text(): False for item in items if item.checkState() == Qt.CheckState.Unchecked}
        if new := self.new.text().strip():
            changes[new] = True
        lab = self._session.lab

        def save() -> None:
            for name, is_active in changes.items():
                set_supplier(lab, name, active=is_active)

        return save

    def _show(self, names: Sequence[str]) -> None:
        for name in names:
            QListWidgetItem(name, self.names).setCheckState(Qt.CheckState.Checked)

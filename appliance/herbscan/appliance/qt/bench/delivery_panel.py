"""What the next sample is: a container of the delivery in hand, or a single sample with its own details."""

from collections import Counter
from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from herbscan.appliance.bench.practice import can_practise, register_practice_lot
from herbscan.appliance.lab.deliveries import Lot
from herbscan.appliance.lab.lot_status import GRAVEST_FIRST
from herbscan.appliance.qt.bench.container_strip import ContainerStrip
from herbscan.appliance.qt.bench.delivery_dialog import DeliveryDialog
from herbscan.appliance.qt.widgets.controls import EditableComboBox, button, caption, label, restyle
from herbscan.appliance.qt.widgets.layouts import Card, row
from herbscan.appliance.qt.widgets.product_box import ProductBox
from herbscan.appliance.qt.widgets.theme import OUTCOME_COLOURS
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.delivery import DeliveryModel
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import TodayModel
from herbscan.appliance.records.outcome import full_name
from herbscan.appliance.records.sample_details import SAMPLE_FIELDS
from herbscan.models.language import N_, _

STRETCH_FACTORS = {"product": 7, "lot": 4, "supplier": 5, "declared_origin": 6, "moisture_percent": 3}
TITLES = SAMPLE_FIELDS | {"product": N_("Product")}
NUMBER_WIDTH = 130
MOISTURE = len(STRETCH_FACTORS) - 1  # the one field that differs from container to container


class DeliveryPanel(Card):
    finished = Signal()  # the focus can go back to the sample ID

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._tasks = session, BackgroundTasks(self, session)
        self._today, self._delivery = session.service(TodayModel), session.service(DeliveryModel)
        self.progress, self.strip = caption("", "strong"), ContainerStrip()
        self.practise, self.register = button(_("Practice delivery"), "small"), button(_("New delivery…"), "small")
        self.leave = button(_("Leave this delivery"), "small")
        self.tally, self.description = label(role="note", wraps=True), label(role="strong", wraps=True)
        self.product, self.declared = ProductBox(session), EditableComboBox(_("Declared origin"))
        self.lot, self.supplier, self.moisture = QLineEdit(), QLineEdit(), QLineEdit()
        self.fields: list[QWidget] = [self.product, self.lot, self.supplier, self.declared, self.moisture]
        self._captions = [caption(_(TITLES[name]), "caption") for name in STRETCH_FACTORS]
        grid = QGridLayout()
        grid.setHorizontalSpacing(6)
        grid.setVerticalSpacing(3)
        grid.addWidget(self.tally, 0, 0, 1, MOISTURE)  # before the fields, or Qt drops the gaps between those
        grid.addWidget(self.description, 1, 0, 1, MOISTURE)
        for column, (title, field) in enumerate(zip(self._captions, self.fields, strict=True)):
            field.setAccessibleName(title.text())
            field.setMinimumWidth(40)
            grid.addWidget(title, 0, column)
            grid.addWidget(field, 1, column)
            grid.setColumnStretch(column, list(STRETCH_FACTORS.values())[column])
        grid.setRowMinimumHeight(1, 33)
        top = row(self.progress, (self.strip, 1), self.practise, self.register, self.leave)
        top.setSpacing(10)
        self.add(top, grid)

        # A barcode reader ends with Enter, which moves on.
        self.lot.returnPressed.connect(self.supplier.setFocus)
        self.supplier.returnPressed.connect(self.declared.setFocus)
        self.declared.field.returnPressed.connect(self.moisture.setFocus)
        self.moisture.returnPressed.connect(self.finished)
        self.product.picked.connect(session.select_product)
        self.register.clicked.connect(lambda: DeliveryDialog(self, session).saved.connect(self._on_registered))
        self.practise.clicked.connect(self._practise)
        self.leave.clicked.connect(partial(self._delivery.take_up, None))
        self.leave.clicked.connect(self.finished)
        session.changed.connect(self._show_phase)
        session.method_changed.connect(self._show_method)
        self._delivery.changed.connect(self._show_delivery)
        self._today.changed.connect(self._show_phase)
        self.practise.hide()
        self._show_method()

    @property
    def offers_practice(self) -> bool:
        """Whether the practice delivery is the evident next action."""
        return not (self.practise.isHidden() or self._today.results)

    def texts(self) -> dict[str, str]:
        """Return the sample's details but for its product, by field name."""
        if lot := self._delivery.lot:
            typed = lot.number, lot.supplier, lot.declared_origin, self.moisture.text()
        else:
            typed = self.lot.text(), self.supplier.text(), self.declared.value(), self.moisture.text()
        return dict(zip(list(STRETCH_FACTORS)[1:], typed, strict=True))

    def clear(self) -> None:
        self._clear_lot()
        self.moisture.clear()

    def fill_blanks(self, texts: Mapping[str, str]) -> None:
        for name, field in ("lot", self.lot), ("supplier", self.supplier), ("moisture_percent", self.moisture):
            if not field.text():
                field.setText(texts[name])
                field.setCursorPosition(0)
        if not self.declared.currentText():
            self.declared.show_value(texts["declared_origin"])
        if self._delivery.lot:
            self._clear_lot()

    def _clear_lot(self) -> None:
        self.lot.clear()
        self.supplier.clear()
        self.declared.show_value("")

    def _practise(self) -> None:
        if (bench := self._session.bench) and not self._tasks.is_busy:
            self._tasks.run(partial(register_practice_lot, bench), self._on_registered)

    def _on_registered(self, lot: Lot) -> None:
        self._today.refresh()
        self._delivery.take_up(lot)
        self.finished.emit()

    def _show_method(self) -> None:
        if method_file := self._session.setup.method_file:
            self.declared.set_items({origin.name: full_name(origin) for origin in method_file.method.product.origins})
        self._show_delivery()

    def _show_phase(self) -> None:
        session, is_free = self._session, not self._delivery.lot and not self._session.setup.collecting
        self.product.show_product(session.product)
        self.product.setEnabled(not (session.setup.collecting or session.phase.is_measuring))
        for control in *self.fields[1:], self.practise, self.register, self.leave:
            control.setEnabled(not session.phase.is_measuring)
        self.register.setVisible(is_free)
        if session.bench:  # the row should not jump for a moment's reconnection
            self.practise.setVisible(is_free and can_practise(session.bench) and not self._delivery.status)

    def _show_delivery(self) -> None:
        lot, status = self._delivery.lot, self._delivery.status
        for widget in *self._captions[:MOISTURE], *self.fields[:MOISTURE]:
            widget.setVisible(lot is None)
        for widget in self.tally, self.description, self.leave:
            widget.setVisible(lot is not None)
        outcomes = list(map(status.outcome_of, status.counted)) if status else []
        self.strip.show_containers(outcomes, status.planned if status else 0)
        restyle(self.progress, f"color: {OUTCOME_COLOURS[status.decision]}" if status and not lot else "")
        if lot:
            self._clear_lot()
            counts = Counter(outcomes)
            plan = [_("Containers: {count}", count=lot.containers), _("Plan: {plan}", plan=lot.plan and lot.plan.label)]
            tally = (f"{outcome.label} {counts[outcome]}" for outcome in GRAVEST_FIRST if counts[outcome])
            self.progress.setText(_("Container {number} of {planned}", number=len(outcomes) + 1, planned=lot.planned))
            self.tally.setText("  ·  ".join([*plan, *tally]))
            self.description.setText(self._description(lot))
        elif status:
            number = self.fontMetrics().elidedText(status.lot.number, Qt.TextElideMode.ElideMiddle, NUMBER_WIDTH)
            fields = {"lot": number, "progress": status.progress_text, "outcome": status.decision.label}
            self.progress.setText(_("Lot {lot}, {progress}: {outcome}", **fields))
        else:
            self.progress.setText(_("Single sample"))
        if lot or status:
            self.practise.hide()
        self._show_phase()

    def _description(self, lot: Lot) -> str:
        origin = self.declared.itemText(self.declared.findData(lot.declared_origin)) or lot.declared_origin
        product = self._today.product_titles().get(lot.product, lot.product)
        return "  ·  ".join(filter(None, (product, _("Lot {name}", name=lot.number), lot.supplier, origin)))

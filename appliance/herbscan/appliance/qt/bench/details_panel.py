"""The lot, supplier, declared origin and moisture of the sample in hand."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QGridLayout, QLineEdit, QWidget

from herbscan.appliance.qt.widgets.theme import Card, label
from herbscan.appliance.results.outcome import full_name
from herbscan.appliance.typed import FIELDS, Sample
from herbscan.models.language import _
from herbscan.models.product import Named

SHARES = {"lot": 4, "supplier": 5, "declared_origin": 5, "moisture_percent": 3}


def open_choice(name: str) -> QComboBox:
    """What is typed is recorded as it was typed, and never completed."""
    choice = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
    choice.setAccessibleName(name)
    choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    choice.setCompleter(None)  # type: ignore[arg-type]
    return choice


def chosen_text(choice: QComboBox) -> str:
    typed = choice.currentText()
    return choice.itemData(choice.findText(typed)) or typed


def show_choice(choice: QComboBox, stored: str) -> None:
    choice.setCurrentIndex(index := choice.findData(stored))
    choice.setEditText(choice.itemText(index) or stored)


class DetailsPanel(Card):
    finished = Signal()

    def __init__(self) -> None:
        super().__init__("")
        self.caption.hide()
        self.lot, self.supplier, self.moisture = QLineEdit(), QLineEdit(), QLineEdit()
        self.declared = open_choice(_("Declared origin"))
        self.fields: list[QWidget] = [self.lot, self.supplier, self.declared, self.moisture]
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for column, ((name, share), field) in enumerate(zip(SHARES.items(), self.fields, strict=True)):
            field.setAccessibleName(_(FIELDS[name]))
            field.setMinimumWidth(40)
            grid.addWidget(label(_(FIELDS[name]), "caption"), 0, column)
            grid.addWidget(field, 1, column)
            grid.setColumnStretch(column, share)
        self.column.addLayout(grid)

        # A barcode reader ends with Enter, which moves on.
        self.lot.returnPressed.connect(self.supplier.setFocus)
        self.supplier.returnPressed.connect(self.declared.setFocus)
        if typed := self.declared.lineEdit():
            typed.returnPressed.connect(self.moisture.setFocus)
        self.moisture.returnPressed.connect(self.finished)

    def texts(self) -> dict[str, str]:
        typed = self.lot.text(), self.supplier.text(), chosen_text(self.declared), self.moisture.text()
        return dict(zip(SHARES, typed, strict=True))

    def clear(self) -> None:
        for field in self.lot, self.supplier, self.moisture:
            field.clear()
        show_choice(self.declared, "")

    def fill_blanks(self, sample: Sample) -> None:
        texts = sample.texts()
        for name, field in ("lot", self.lot), ("supplier", self.supplier), ("moisture_percent", self.moisture):
            if not field.text():
                field.setText(texts[name])
                field.setCursorPosition(0)
        if not self.declared.currentText():
            show_choice(self.declared, sample.declared_origin)

    def offer_origins(self, origins: tuple[Named, ...]) -> None:
        typed = chosen_text(self.declared)
        self.declared.clear()
        for origin in origins:
            self.declared.addItem(full_name(origin), origin.name)
        show_choice(self.declared, typed)

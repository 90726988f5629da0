"""What the five steps share."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtWidgets import QComboBox, QHBoxLayout, QVBoxLayout, QWidget

from herbscan.appliance.qt.calibrate.calibrator import Calibrator
from herbscan.appliance.qt.widgets.page import GAP


class Step(QWidget):
    def __init__(self, calibrator: Calibrator) -> None:
        super().__init__()
        self._calibrator, self._work = calibrator, calibrator.work
        self.body = QHBoxLayout(self)
        self.body.setContentsMargins(0, 0, 0, 0)
        self.body.setSpacing(GAP)

    def enter(self) -> None:
        """Starts what the step needs. A HerbscanError is shown."""

    def show_state(self) -> None:
        raise NotImplementedError

    def status(self) -> str:
        """A few words for the list of steps."""
        raise NotImplementedError

    def add_column(self, stretch: int, *parts: tuple[QWidget, int]) -> None:
        column = QVBoxLayout()
        for widget, share in parts:
            column.addWidget(widget, share)
        self.body.addLayout(column, stretch)


def side_by_side(*widgets: QWidget | None) -> QHBoxLayout:
    """None takes up the room that is left."""
    row = QHBoxLayout()
    for widget in widgets:
        if widget is None:
            row.addStretch()
        else:
            row.addWidget(widget)
    return row


def without_mnemonics(text: str) -> str:
    return text.replace("&", "&&")


def offer(choice: QComboBox, titles: Mapping[Any, str], chosen: object) -> None:
    if [choice.itemData(row) for row in range(choice.count())] != list(titles):
        choice.clear()
        for key, title in titles.items():
            choice.addItem(title, key)
    choice.setCurrentIndex(next((row for row, key in enumerate(titles) if key == chosen), -1))

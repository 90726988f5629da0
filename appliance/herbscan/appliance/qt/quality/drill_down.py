"""Lets a page show one detail over its whole width, with a way back."""

from typing import TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QWidget

from herbscan.appliance.qt.widgets.controls import button
from herbscan.appliance.qt.widgets.layouts import SPACER, column, lay_out, row

DetailT = TypeVar("DetailT", bound=QWidget)


class DrillDown(QWidget):
    """Shows the overview, or a detail in its place. A detail may be added when it is first wanted."""

    returned = Signal()  # by the Back button

    def __init__(self, back_text: str, overview: QWidget) -> None:
        super().__init__()
        self._overview = self._shown = overview
        self.back = button(f"‹  {back_text}", "small")
        self.back.setShortcut(QKeySequence(QKeySequence.StandardKey.Back))
        self._column = lay_out(self, column(row(self.back, SPACER), (overview, 1)), spacing=6)
        self.back.clicked.connect(self._go_back)
        self.back.hide()

    def add(self, detail: DetailT) -> DetailT:
        detail.hide()
        self._column.addWidget(detail, 1)
        return detail

    def show_overview(self) -> None:
        self.show_view(self._overview)

    def show_view(self, view: QWidget) -> None:
        if view is not self._shown:
            self._shown.hide()  # first, since two at once would stretch the page
            self._shown = view
            view.show()
        self.back.setVisible(view is not self._overview)
        if view is not self._overview:
            self.back.setFocus()  # or Qt would hand it to the header's first tab, which then looks chosen

    def _go_back(self) -> None:
        self.show_overview()
        if page := self.parentWidget():
            page.setFocus()
        self.returned.emit()

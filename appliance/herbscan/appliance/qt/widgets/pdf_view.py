"""A PDF on the screen, a page at a time."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QWidget

from herbscan.appliance.qt.widgets.printing import page_count, page_image
from herbscan.appliance.qt.widgets.theme import button, label
from herbscan.models.language import _


class PdfView(QScrollArea):
    """`turning` holds its buttons, for whoever shows it to place."""

    def __init__(self, hint: str) -> None:
        super().__init__(widgetResizable=True)
        self.pdf, self.pages, self.page, self._hint = b"", 0, 0, hint
        self._sheet, self._place = label(role="note"), label(role="note")
        self._sheet.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._sheet.setStyleSheet("background: white")
        self._place.setMinimumWidth(0)
        self.setWidget(self._sheet)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.turning, self.back, self.forward = QWidget(), button("‹"), button("›")
        self.back.setAccessibleName(_("Previous page"))
        self.forward.setAccessibleName(_("Next page"))
        row = QHBoxLayout(self.turning)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in self.back, self._place, self.forward:
            row.addWidget(widget)
        self.back.clicked.connect(partial(self._turn, -1))
        self.forward.clicked.connect(partial(self._turn, 1))
        self._draw()

    def show_pdf(self, pdf: bytes) -> None:
        self.pdf, self.pages, self.page = pdf, page_count(pdf) if pdf else 0, 0
        self._turn(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._draw()

    def _turn(self, step: int) -> None:
        self.page += step
        self._draw()
        self.verticalScrollBar().setValue(0)

    def _draw(self) -> None:
        self.back.setEnabled(self.page > 0)
        self.forward.setEnabled(self.page < self.pages - 1)
        self._place.setText(f"{self.page + 1} / {self.pages}" if self.pdf else "")
        if not self.pdf:
            self._sheet.setText(self._hint)
            return
        ratio = self.devicePixelRatioF()
        picture = QPixmap.fromImage(page_image(self.pdf, self.page, max(self.viewport().width(), 100) * ratio))
        picture.setDevicePixelRatio(ratio)
        self._sheet.setPixmap(picture)

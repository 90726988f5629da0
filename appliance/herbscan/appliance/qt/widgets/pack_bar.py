"""Shows how far a sample has come, with one segment for each pack."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from herbscan.appliance.qt.widgets.theme import ACCENT, BAND
from herbscan.drivers.spectrometer import PACKS

HEIGHT, GAP, MAX_SEGMENTS = 8, 6, 12


class PackBar(QWidget):
    """Unlike a `QProgressBar`, which repaints the window at every change, it waits for the next frame."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(HEIGHT)
        self._shown = 0.0, PACKS

    def show_progress(self, share: float, packs: int) -> None:
        if (shown := (share, min(packs, MAX_SEGMENTS))) != self._shown:
            self._shown = shown
            self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        share, segments = self._shown
        pitch = (self.width() + GAP) / segments
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for index in range(segments):
                for colour, filled in (BAND, 1.0), (ACCENT, min(share * segments - index, 1)):
                    if filled > 0:
                        painter.setBrush(QColor(colour))
                        area = QRectF(index * pitch, 0, filled * (pitch - GAP), HEIGHT)
                        painter.drawRoundedRect(area, HEIGHT / 2, HEIGHT / 2)

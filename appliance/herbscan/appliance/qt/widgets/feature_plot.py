"""Draws measurements that are not spectra: each feature by name, with its value against the normal range."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from herbscan.appliance.qt.widgets.theme import ACCENT, BAD, BAND, INK, MUTED, RULE, font
from herbscan.appliance.results.curves import NormalBand
from herbscan.appliance.results.features import MARGIN, FeatureLine, feature_lines, omission_note
from herbscan.models.spectra import Spectra

MIN_ROW_HEIGHT, MAX_ROW_HEIGHT, DOT_RADIUS = 18, 34, 4.5
MAX_WIDTH = 760  # beyond it, the eye loses the row
NAME_ENDS, VALUE_ENDS, GAUGE_STARTS, GAUGE_ENDS = 0.26, 0.40, 0.43, 0.72  # as shares of the width
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class FeaturePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._drawn: tuple[NormalBand, Sequence[Spectra]] | None = None
        self.setFont(font(13))
        self.setMinimumHeight(3 * MIN_ROW_HEIGHT)

    def draw(self, band: NormalBand, scans: Sequence[Spectra]) -> None:
        self._drawn = band, scans
        self.update()

    def lines(self) -> list[FeatureLine]:
        """List the features that there is room for."""
        if self._drawn is None:
            return []
        room = self.height() // MIN_ROW_HEIGHT
        return feature_lines(*self._drawn, most=room - (room < len(self._drawn[0].low)))  # a note takes a row

    def paintEvent(self, _event: QPaintEvent) -> None:
        if self._drawn is None:
            return
        lines = self.lines()
        note = omission_note(self._drawn[0], len(lines))
        height = min(MAX_ROW_HEIGHT, self.height() / (len(lines) + bool(note)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for index, line in enumerate(lines):
                self._paint_line(painter, line, index * height, height)
            painter.setPen(MUTED)
            painter.drawText(QRectF(0, len(lines) * height, self.width(), height), LEFT, note)

    def _paint_line(self, painter: QPainter, line: FeatureLine, top: float, height: float) -> None:
        whole = min(self.width(), MAX_WIDTH)

        def cell(start: float, end: float) -> QRectF:
            return QRectF(start * whole, top, (end - start) * whole, height)

        for text, area, alignment, colour in (
            (line.name, cell(0, NAME_ENDS), LEFT, INK),
            (line.value, cell(NAME_ENDS, VALUE_ENDS), RIGHT, BAD if line.is_outside else INK),
            (line.normal, cell(GAUGE_ENDS, 1), RIGHT, MUTED),
        ):
            painter.setPen(colour)
            painter.drawText(
                area, alignment, self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(area.width()))
            )
        gauge = cell(GAUGE_STARTS, GAUGE_ENDS)
        left, middle, width = gauge.left(), gauge.center().y(), gauge.width()
        painter.fillRect(QRectF(left, middle - 0.5, width, 1), QColor(RULE))
        painter.fillRect(QRectF(left + MARGIN * width, middle - 6, (1 - 2 * MARGIN) * width, 12), QColor(BAND))
        if line.place is not None:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(BAD if line.is_outside else ACCENT))
            painter.drawEllipse(QPointF(left + line.place * width, middle), DOT_RADIUS, DOT_RADIUS)

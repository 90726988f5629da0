"""Plots scans as curves over a method's normal band."""

from collections.abc import Collection, Sequence

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt

from herbscan.appliance.qt.widgets.plots import plain_plot
from herbscan.appliance.qt.widgets.theme import BAND, SCAN_COLOURS
from herbscan.appliance.results.curves import NormalBand, curve
from herbscan.models.grid import Grid
from herbscan.models.spectra import Spectra


class SpectrumPlot:
    """A plot that redraws only what has changed, so that a live frame costs one curve."""

    def __init__(self) -> None:
        self.widget = plain_plot()
        self._band: NormalBand | None = None
        self._edges = pyqtgraph.PlotCurveItem(), pyqtgraph.PlotCurveItem()
        self._normal = pyqtgraph.FillBetweenItem(*self._edges, brush=BAND)
        self.widget.addItem(self._normal)
        self._curves: list[pyqtgraph.PlotCurveItem] = []
        self._drawn: dict[int, tuple[Spectra | None, bool]] = {}

    def draw(self, band: NormalBand | None, scans: Sequence[Spectra], dotted: Collection[int]) -> None:
        """Draw one instrument's scans, with those at the indices `dotted`. With no band they are on their own axis."""
        if band is not self._band:
            self._draw_band(band)
        while len(self._curves) < len(scans):
            self._curves.append(pyqtgraph.PlotCurveItem(antialias=True))
            self.widget.addItem(self._curves[-1])
        for index in range(len(self._curves)):
            scan, is_dotted = scans[index] if index < len(scans) else None, index in dotted
            drawn, was_dotted = self._drawn.get(index, (None, False))
            if scan is not drawn or is_dotted != was_dotted:
                self._drawn[index] = scan, is_dotted
                self._draw_scan(index, scan, is_dotted)

    def _draw_band(self, band: NormalBand | None) -> None:
        self._band, self._drawn = band, {}
        for drawn in self._curves:
            drawn.clear()
        self._normal.setVisible(band is not None)
        if band is None:
            self.widget.enableAutoRange()
            return
        axis = np.array(band.grid.axis)
        for edge, values in zip(self._edges, (band.low, band.high), strict=True):
            edge.setData(axis, values)
        self.widget.setXRange(axis[0], axis[-1], padding=0.01)

    def _draw_scan(self, index: int, scan: Spectra | None, is_dotted: bool) -> None:
        x = y = np.empty(0)
        if scan is not None:
            x, y = curve(self._band.grid if self._band else Grid.of(scan), scan)
        if not np.isfinite(y).any():
            x = y = np.empty(0)
        style = Qt.PenStyle.DotLine if is_dotted else Qt.PenStyle.SolidLine
        pen = pyqtgraph.mkPen(SCAN_COLOURS[index % len(SCAN_COLOURS)], width=1, style=style)
        self._curves[index].setData(x, y, connect="finite", pen=pen)

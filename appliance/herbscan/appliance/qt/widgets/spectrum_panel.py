"""The live plot: a sample's scans over the method's normal band."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from herbscan.appliance.qt.widgets.controls import label
from herbscan.appliance.qt.widgets.layouts import Card, row
from herbscan.appliance.qt.widgets.plots import name_axes, plain_plot
from herbscan.appliance.qt.widgets.theme import BAND, SCAN_COLOURS
from herbscan.appliance.results.curves import axis_titles, curve
from herbscan.drivers.spectrometer import PACKS
from herbscan.models.grid import Grid
from herbscan.models.language import _
from herbscan.models.method import Method
from herbscan.models.spectra import Spectra


class SpectrumPanel(Card):
    def __init__(self, *, names_scans: bool = True) -> None:
        super().__init__(_("SPECTRUM"))
        self._method: Method | None = None
        self._names_scans = names_scans
        self.scans_shown = 0
        self._plot = plot = plain_plot()
        self._edges = pyqtgraph.PlotCurveItem(), pyqtgraph.PlotCurveItem()
        self._normal = pyqtgraph.FillBetweenItem(*self._edges, brush=BAND)
        plot.addItem(self._normal)
        self._curves: list[pyqtgraph.PlotCurveItem] = []

        self.column.removeWidget(self.caption)
        legend = row((self.caption, 1))
        legend.setSpacing(12)
        self._keys = [label(role="note") for _key in range(PACKS + 1)]
        for key, colour in zip(self._keys, SCAN_COLOURS, strict=False):
            key.setStyleSheet(f"color: {colour}")
            legend.addWidget(key)
        self._band = band = label(_("Normal for the method"), "note")
        band.setStyleSheet(f"background: {BAND}; padding: 2px 6px; border-radius: 3px")
        legend.addWidget(band)
        self.add(legend, (plot, 1))
        self.clear()

    def show_scans(self, method: Method | None, scans: Sequence[Spectra] = ()) -> None:
        """With no method there is no band, and scans are drawn on their own axis."""
        self._band.setVisible(method is not None)
        self._normal.setVisible(method is not None)
        if method is None:
            self._method = None
            self._plot.enableAutoRange()
        elif method is not self._method:
            self._method, axis, normal = method, np.array(method.grid.axis), method.domain.normal
            for edge, values in zip(self._edges, (normal.low, normal.high), strict=True):
                edge.setData(axis, np.array(values))
            self._plot.setXRange(axis[0], axis[-1], padding=0.01)
            self._name_axes(method.grid, scans)
        self.clear()
        for scan in scans:
            self.add_scan(scan)

    def clear(self) -> None:
        self.scans_shown = 0
        self.drop_live()
        for index, drawn in enumerate(self._curves):
            drawn.setPen(_pen(index))
        for index, key in enumerate(self._keys):
            key.setText("— " + _("Scan {number}", number=index + 1))
            key.setVisible(self._names_scans and index < PACKS)

    def set_aside(self, numbers: Iterable[int]) -> None:
        """A scan that another has replaced stays in view, dotted."""
        for index in (number - 1 for number in numbers):
            self._curves[index].setPen(_pen(index, Qt.PenStyle.DotLine))
            for key in self._keys[index : index + 1]:
                key.setText("··· " + _("Scan {number}", number=index + 1))

    def drop_live(self) -> None:
        """A scan that was cut short is not on record, so it does not stay on the screen."""
        for drawn in self._curves[self.scans_shown :]:
            drawn.setData([], [])

    def show_live(self, _share: float, so_far: Spectra | None) -> None:
        if so_far is None or not len(so_far.axis):
            return
        if self.scans_shown == len(self._curves):
            self._curves.append(pyqtgraph.PlotCurveItem(pen=_pen(self.scans_shown), antialias=True))
            self._plot.addItem(self._curves[-1])
        across, up = curve(self._grid(so_far), so_far)
        if np.isfinite(up).any():
            self._curves[self.scans_shown].setData(across, up, connect="finite")

    def add_scan(self, scan: Spectra) -> None:
        if not self.scans_shown:
            self._name_axes(self._grid(scan), [scan])
        self.show_live(1, scan)
        self.scans_shown += 1
        self._keys[PACKS].setVisible(self.scans_shown > PACKS)

    def _grid(self, scan: Spectra) -> Grid:
        return self._method.grid if self._method else Grid.of(scan)

    def _name_axes(self, grid: Grid, scans: Sequence[Spectra]) -> None:
        name_axes(self._plot, *axis_titles(grid, scans))


def _pen(index: int, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(pyqtgraph.mkPen(SCAN_COLOURS[index % len(SCAN_COLOURS)], width=1, style=style))

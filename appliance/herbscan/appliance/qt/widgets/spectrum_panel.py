"""A sample's stored scans and the scan in progress, in one picture for each instrument, with their legend."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from herbscan.appliance.qt.widgets.controls import label
from herbscan.appliance.qt.widgets.feature_plot import FeaturePlot
from herbscan.appliance.qt.widgets.layouts import Card, column, row
from herbscan.appliance.qt.widgets.plots import set_axis_labels
from herbscan.appliance.qt.widgets.spectrum_plot import SpectrumPlot
from herbscan.appliance.qt.widgets.theme import BAND, SCAN_COLOURS
from herbscan.appliance.records.gate_findings import on_instrument
from herbscan.appliance.records.used_instruments import by_instrument, counted
from herbscan.appliance.results.curves import DepartureCurve, NormalBand, axis_titles, departure_curve, normal_bands
from herbscan.drivers.spectrometer import PACKS
from herbscan.models.answer import Answer
from herbscan.models.grid import Grid
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.spectra import AxisUnit, Spectra

SIDE_BY_SIDE_FROM = 1.7  # width over height


class SpectrumPanel(Card):
    def __init__(self, *, shows_legend: bool = True) -> None:
        super().__init__()
        self._names_scans = shows_legend
        self.units: Sequence[AxisUnit] = ()  # of the connected instruments, for a method that states none
        self._method: Method | None = None
        self._bands: list[NormalBand] = []
        self._scans: list[Spectra] = []
        self._positions: list[int] = []  # of each scan's instrument
        self._live: dict[int, Spectra] = {}  # at most one, by position
        self._set_aside: set[int] = set()
        self._plots: list[tuple[SpectrumPlot, FeaturePlot]] = []  # for each instrument, of which one is shown
        self._pictures, self._title = column(), label(role="caption")
        self._legend = [label(role="note") for _number in range(PACKS + 1)]
        for entry, colour in zip(self._legend, SCAN_COLOURS, strict=False):
            entry.setStyleSheet(f"color: {colour}")
        self._band = label(_("Normal for the method"), "note")
        self._band.setStyleSheet(f"background: {BAND}; padding: 2px 6px; border-radius: 3px")
        title_row = row((self._title, 1), *self._legend, self._band)
        title_row.setSpacing(12)
        self.add(title_row, (self._pictures, 1))
        self.show_scans(None)

    @property
    def scans_shown(self) -> int:
        return len(self._scans)

    def departure(self, answer: Answer | None) -> DepartureCurve | None:
        """Return where the plotted scans depart from the product, if the answer finds them suspect."""
        tables = [counted(table, self._set_aside) for table in self._tables()]
        return departure_curve(self._method, answer, tables) if self._method else None

    def show_scans(
        self,
        method: Method | None,
        scans: Sequence[Spectra] = (),
        set_aside: Iterable[int] = (),
        positions: Sequence[int] = (),
    ) -> None:
        """Plot scans over the method's normal band. Those `set_aside` for a repeat stay in view, dotted.

        `positions` has each scan's instrument, if there are several.
        """
        if method is None or method is not self._method:
            self._method, self._bands = method, normal_bands(method) if method else []
        self._scans, self._positions = list(scans), list(positions or [0] * len(scans))
        self._live, self._set_aside = {}, set(set_aside)
        self._show_legend()
        self._draw()

    def show_band(self, band: NormalBand | None) -> None:
        """Show no scans, and the normal band of one instrument alone."""
        self._method, self._bands, self._scans, self._positions = None, [band] if band else [], [], []
        self._show_legend()
        self.drop_live()

    def clear(self) -> None:
        self.show_scans(self._method)

    def add_scan(self, scan: Spectra, in_place_of: int | None, position: int) -> None:
        set_aside = filter(None, [*self._set_aside, in_place_of])
        self.show_scans(self._method, [*self._scans, scan], set_aside, [*self._positions, position])

    def show_live(self, so_far: Spectra | None, position: int = 0) -> None:
        if so_far is not None and len(so_far.axis) > 1:
            self._live = {position: so_far}
            self._draw()

    def drop_live(self) -> None:
        """Remove the scan in progress. One that was cut short is not stored, so it does not stay on screen."""
        self._live = {}
        self._draw()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        is_wide = self.width() > SIDE_BY_SIDE_FROM * self.height()
        self._pictures.setDirection(QBoxLayout.Direction.LeftToRight if is_wide else QBoxLayout.Direction.TopToBottom)

    def _tables(self) -> list[dict[int, Spectra]]:
        count = max(len(self._bands), 1 + max([*self._positions, *self._live], default=0))
        return by_instrument(self._scans, self._positions, count)

    def _show_legend(self) -> None:
        """Name the scans by colour. Each instrument's first scan has the first colour, and so on."""
        tables, bands = self._tables(), self._bands
        has_curves = not bands or not all(band.grid.features for band in bands)
        self._title.setText(_("SPECTRUM") if has_curves else _("MEASUREMENTS"))
        by_colour = [list(filter(None, numbers)) for numbers in zip_longest(*tables)]
        for index, entry in enumerate(self._legend):
            numbers = by_colour[index] if index < len(by_colour) else []
            name = listed(numbers) if tables[1:] else _("Scan {number}", number=index + 1)
            entry.setText(("··· " if numbers and self._set_aside >= set(numbers) else "— ") + name)
            entry.setVisible(
                self._names_scans
                and has_curves
                and (bool(numbers) or (index < PACKS and not self._scans and not tables[1:]))
            )
        self._band.setVisible(bool(bands))

    def _draw(self) -> None:
        tables = self._tables()
        while len(self._plots) < len(tables):
            self._plots.append(pair := (SpectrumPlot(), FeaturePlot()))
            for widget in pair[0].widget, pair[1]:
                self._pictures.addWidget(widget, 1)
        for position, (curves, features) in enumerate(self._plots):
            band = self._bands[position] if position < len(self._bands) else None
            is_shown, has_features = position < len(tables), bool(band and band.grid.features)
            curves.widget.setVisible(is_shown and not has_features)
            features.setVisible(is_shown and has_features)
            if is_shown and band and has_features:
                features.draw(band, counted(tables[position], self._set_aside))
            elif is_shown:
                scans = [*tables[position].values(), *filter(None, [self._live.get(position)])]
                dotted = [index for index, number in enumerate(tables[position]) if number in self._set_aside]
                curves.draw(band, scans, dotted)
                if grid := band.grid if band else Grid.of(scans[0]) if scans else None:
                    x_title, y_title = axis_titles(grid, scans, *self.units[position : position + 1])
                    set_axis_labels(curves.widget, on_instrument(position + 1 if tables[1:] else 0, x_title), y_title)

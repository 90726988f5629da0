"""Chooses which of a bench's instruments a page is about. It shows only if there are several."""

from PySide6.QtWidgets import QComboBox

from herbscan.appliance.qt.widgets.controls import allow_shrinking
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.gate_findings import on_instrument
from herbscan.appliance.results.summary import instrument_titles
from herbscan.models.language import _


class InstrumentPicker(QComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName(_("Instrument"))
        allow_shrinking(self)
        self.activated.connect(session.choose_instrument)
        session.changed.connect(self._show_choices)
        self._show_choices()

    def _show_choices(self) -> None:
        session, setup = self._session, self._session.setup
        titles = instrument_titles(len(setup.urls))
        for position in range(len(titles)):
            if station := session.bench and session.bench.station_at(position):
                titles[position] = on_instrument(station.number, setup.title_of(station))
        if titles != [self.itemText(row) for row in range(self.count())]:
            self.clear()
            self.addItems(titles)
        self.setCurrentIndex(session.position)
        self.setEnabled(not session.phase.is_measuring)
        if self.parent() or not titles[1:]:  # showing it with no parent yet would open a window
            self.setVisible(bool(titles[1:]))

"""The top of the window: what is in use, whether it is practice, and what has gone wrong."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QVBoxLayout, QWidget

from herbscan.appliance.flow import Event, Phase
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.theme import NameLabel, button, label
from herbscan.appliance.summary import method_title
from herbscan.models.spectra import Source

PRACTICE = "Results are for practice and say nothing about a real sample."


class Header(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._method, self._instrument = NameLabel(), NameLabel()
        self.reference, self.settings = button("New reference"), button("Settings…")
        self.reference.setToolTip("Take the dark and the white reference again before the next sample")
        self.banner, self.problem = label(role="banner"), label(role="problem", wraps=True)

        bar = QFrame()
        bar.setObjectName("header")
        row = QHBoxLayout(bar)
        row.setContentsMargins(16, 6, 12, 6)
        row.addWidget(label("herbscan", "brand"))
        for title, value in ("Method", self._method), ("Instrument", self._instrument):
            row.addSpacing(28)
            row.addWidget(label(title, "note"))
            value.setMaximumWidth(380)
            row.addWidget(value)
        row.addStretch()
        row.addWidget(self.reference)
        row.addWidget(self.settings)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in bar, self.banner, self.problem:
            column.addWidget(widget)

        self.reference.clicked.connect(session.renew_reference)
        session.changed.connect(self._show_phase)
        self._show_phase()

    def _show_phase(self) -> None:
        session, bench = self._session, self._session.bench
        self._method.setText(method_title(session.method_file.method) if session.method_file else "–")
        if bench:
            self._instrument.setText(f"{bench.identity.model}, {bench.identity.serial}")
        else:
            self._instrument.setText("Not connected" if session.phase == Phase.OFFLINE else "Connecting…")
        self.reference.setVisible(bool(bench and bench.identity.takes_reference))
        self.reference.setEnabled(bool(bench and session.phase == Phase.READY and not bench.station.needs_reference))
        self.settings.setEnabled(session.allows(Event.SETUP_CHOSEN))
        if session.phase != Phase.CONNECTING:  # the window should not jump for a moment's reconnection
            self.banner.setText(self._practice_warning())
        self.problem.setText(session.problem)
        for strip in self.banner, self.problem:
            strip.setVisible(bool(strip.text()))

    def _practice_warning(self) -> str:
        if not (bench := self._session.bench):
            return ""
        is_demo, source = bench.method_file.method.simulated, bench.identity.source
        if is_demo and source == Source.INSTRUMENT:
            return "DEMO METHOD  ·  It cannot judge real scans, which are only stored. Choose a method in Settings."
        if is_demo:
            return f"SIMULATED  ·  This demo method was trained on simulated spectra. {PRACTICE}"
        return f"SIMULATED  ·  These spectra are simulated. {PRACTICE}" if source == Source.SIMULATOR else ""

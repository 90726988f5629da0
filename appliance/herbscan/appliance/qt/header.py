"""The top of the window: its pages, what is in use, whether it is practice, and what has gone wrong."""

from collections.abc import Sequence

from PySide6.QtWidgets import QButtonGroup, QFrame, QGridLayout, QHBoxLayout, QVBoxLayout, QWidget

from herbscan.appliance.checks.findings import State, first_in
from herbscan.appliance.flow import Event, Phase
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.theme import ACCENT, NameLabel, button, label
from herbscan.appliance.summary import method_title
from herbscan.appliance.words import word
from herbscan.models.spectra import Source

PRACTICE = "Results are for practice and say nothing about a real sample."


class Header(QWidget):
    def __init__(self, session: Session, pages: Sequence[str]) -> None:
        super().__init__()
        self._session = session
        self._method, self._instrument = NameLabel("fact"), NameLabel("fact")
        self.tabs, self.settings = QButtonGroup(self), button("Settings…")
        self.banner, self.problem = label(role="banner"), label(role="problem", wraps=True)
        self.gate, self.warning = label(role="gate", wraps=True), label(role="gate", wraps=True)

        bar = QFrame()
        bar.setObjectName("header")
        row, facts = QHBoxLayout(bar), QGridLayout()
        row.setContentsMargins(16, 0, 12, 0)
        row.setSpacing(0)
        row.addWidget(label("herbscan", "brand"))
        row.addSpacing(28)
        for number, title in enumerate(pages):
            row.addWidget(tab := button(title))
            tab.setObjectName("tab")
            tab.setCheckable(True)
            tab.setToolTip(f"Ctrl+{number + 1}")
            self.tabs.addButton(tab, number)
        row.addStretch()
        facts.setContentsMargins(16, 6, 20, 6)
        facts.setHorizontalSpacing(8)
        for line, (title, value) in enumerate((("Method", self._method), ("Instrument", self._instrument))):
            facts.addWidget(label(title, "note"), line, 0)
            facts.addWidget(value, line, 1)
            value.setMaximumWidth(340)
        row.addLayout(facts)
        row.addWidget(self.settings)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        for widget in bar, self.banner, self.gate, self.warning, self.problem:
            column.addWidget(widget)

        session.changed.connect(self._show_phase)
        self._show_phase()

    def _show_phase(self) -> None:
        session, bench = self._session, self._session.bench
        self._method.setText(method_title(session.method_file.method) if session.method_file else "–")
        if bench:
            self._instrument.setText(f"{bench.identity.model}, {bench.identity.serial}")
        else:
            self._instrument.setText("Not connected" if session.phase == Phase.OFFLINE else "Connecting…")
        for tab in self.tabs.buttons():  # whoever scans stays with the prompts
            tab.setEnabled(tab.isChecked() or not session.phase.is_measuring)
        self.settings.setEnabled(session.allows(Event.SETUP_CHOSEN))
        if session.phase != Phase.CONNECTING:  # the window should not jump for a moment's reconnection
            self.banner.setText(self._practice_warning())
        self.gate.setText(self._gate_text())
        self.gate.setStyleSheet(f"background: {ACCENT}; color: white; font-weight: bold" if session.blocked else "")
        self.warning.setText(session.warning)
        self.problem.setText(session.problem)
        for strip in self.banner, self.gate, self.warning, self.problem:
            strip.setVisible(bool(strip.text()))

    def _gate_text(self) -> str:
        if blocked := self._session.blocked:
            return f"NOT READY  ·  {blocked.advice()}"
        pending = first_in(State.PENDING, self._session.findings)
        return f"{word('unchecked')}  ·  {pending.advice()}" if pending else ""

    def _practice_warning(self) -> str:
        if not (bench := self._session.bench):
            return ""
        is_demo, source = bench.method_file.method.simulated, bench.identity.source
        if is_demo and source == Source.INSTRUMENT:
            return "DEMO METHOD  ·  It cannot judge real scans, which are only stored. Choose a method in Settings."
        if is_demo:
            return f"SIMULATED  ·  This demo method was trained on simulated spectra. {PRACTICE}"
        return f"SIMULATED  ·  These spectra are simulated. {PRACTICE}" if source == Source.SIMULATOR else ""

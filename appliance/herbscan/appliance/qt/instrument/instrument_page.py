"""The page for the instrument's connection, state and gates, with a live view."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QGridLayout, QSpinBox, QWidget

from herbscan.appliance.bench.flow import BenchEvent, BenchJob, Phase
from herbscan.appliance.bench.gates import Gates
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.instrument.connection_panel import ConnectionPanel
from herbscan.appliance.qt.instrument.instrument_picker import InstrumentPicker
from herbscan.appliance.qt.instrument.limits_dialog import LimitsDialog
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, label, plain_tooltip
from herbscan.appliance.qt.widgets.dialogs import Dialog, NoteDialog
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, column, row
from herbscan.appliance.qt.widgets.marks import mark
from herbscan.appliance.qt.widgets.page import Page, side_column
from herbscan.appliance.qt.widgets.scan_controls import ScanControls
from herbscan.appliance.qt.widgets.spectrum_panel import SpectrumPanel
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.gate_findings import Gate, GateState
from herbscan.appliance.records.instrument_models import model_label
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.curves import normal_bands
from herbscan.models.language import _, sentences
from herbscan.models.spectra import Spectra, describe_range

MARKS = {
    GateState.PASSED: Outcome.PASS,
    GateState.PENDING: Outcome.CONFIRM,
    GateState.BLOCKED: Outcome.FAIL,
    GateState.OVERRIDDEN: Outcome.CONFIRM,
    GateState.NOT_APPLIED: Outcome.INVALID,
}
LONGEST_LAMP_MIN = 100_000
PICKER_WIDTH = 230


class InstrumentPage(Page):
    scan_controls: ScanControls

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.connection = ConnectionPanel(session)
        self.scan_controls = ScanControls(
            session, BenchJob.LIVE, _("Live view"), _("For lining up the probe or the cup.")
        )
        self.spectrum = SpectrumPanel(shows_legend=False)
        self.title, self.details = ElidedLabel("strong"), ElidedLabel("note")
        self.gates = {gate: (label(), label(wraps=True)) for gate in Gate}
        rows = QGridLayout()
        rows.setHorizontalSpacing(12)
        rows.setColumnStretch(2, 1)
        rows.setContentsMargins(0, 6, 0, 6)
        for line, (gate, (sign, text)) in enumerate(self.gates.items()):
            for grid_column, widget in enumerate((sign, label(gate.label, "caption"), text)):
                rows.addWidget(widget, line, grid_column)
        self.reconnect, self.reference = button(_("Connect again")), button(_("New reference"))
        self.lamp, self.service, self.limits = button(_("Lamp…")), button(_("Record a service…")), button(_("Limits…"))
        self.reference.setToolTip(_("Take the dark and the white reference again before the next scan"))
        actions = row(self.reconnect, self.reference, self.lamp, self.service, SPACER, self.limits)
        self.instrument, self.add_instrument = InstrumentPicker(session), button(_("Add an instrument"), "small")
        self.move_up, self.remove = button(_("Move up"), "small"), button(_("Remove"), "small")
        self.instrument.setMinimumWidth(PICKER_WIDTH)
        self.add_instrument.setToolTip(_("For a method that fuses two instruments, or a product that needs another"))
        choice = SPACER, self.instrument, self.move_up, self.remove, self.add_instrument
        state = Card(_("STATE"), self.title, self.details, rows, actions, beside=choice)
        self.add(
            side_column(self.connection, Card(_("LIVE VIEW"), self.scan_controls)),
            (column(state, (self.spectrum, 1)), 1),
        )

        self.scan_controls.started.connect(lambda: session.start_on_station(BenchJob.LIVE, Station.show_live))
        self.add_instrument.clicked.connect(self.connection.begin_adding)
        self.move_up.clicked.connect(
            lambda: session.set_up(partial(session.setup.move_instrument_up, session.position))
        )
        self.remove.clicked.connect(lambda: session.set_up(partial(session.setup.remove_instrument, session.position)))
        self.reconnect.clicked.connect(lambda: session.reconnect())
        self.reference.clicked.connect(session.renew_reference)
        self.lamp.clicked.connect(self._ask_lamp)
        self.service.clicked.connect(self._ask_service)
        self.limits.clicked.connect(lambda: LimitsDialog(self, session))
        session.changed.connect(self._show_state)
        session.method_changed.connect(self._show_method)
        session.instrument_chosen.connect(self._show_method)
        session.guide.progressed.connect(self._show_live)
        self._show_method()

    def _show_method(self) -> None:
        if (bench := self._session.bench) and (station := self._session.station):
            is_judged = station in bench.in_use and not self._session.setup.collecting
            bands = normal_bands(bench.method_file.method)
            self.spectrum.units = [station.identity.unit]
            self.spectrum.show_band(bands[station.gates.position] if is_judged else None)

    def _show_live(self, fraction: float, so_far: Spectra | None) -> None:
        if self._session.job == BenchJob.LIVE and fraction >= 1:  # whole scans, so that the curve holds still
            self.spectrum.show_live(so_far)

    def _show_state(self) -> None:
        session, station = self._session, self._session.station
        if not self.isVisible():
            return
        if session.job != BenchJob.LIVE:
            self.spectrum.drop_live()
        url = session.setup.urls[min(session.position, len(session.setup.urls) - 1)]
        details, lines = list(filter(None, (session.setup.settings.name_of(url), url))), {}
        options: list[str] = []
        if station:
            identity = station.identity
            self.title.setText(
                _("Connected: {model}, {serial}", model=model_label(identity.model), serial=identity.serial)
            )
            if len(identity.axis) and not identity.features:
                details.append(describe_range(identity.axis.min(), identity.axis.max(), identity.unit))
            details += [_("firmware {version}", version=identity.firmware)] * bool(identity.firmware)
            options = [f"{name}={value}" for name, value in identity.settings if value]
            for finding in session.station_findings:
                needs_action = finding.state in (GateState.PENDING, GateState.BLOCKED)
                lines[finding.gate] = (
                    MARKS[finding.state],
                    sentences(finding.text(), finding.action() if needs_action else ""),
                )
            reference = station.reference_finding()
            if station.needs_reference:
                lines[Gate.REFERENCE] = Outcome.INCOMPLETE, _("The white tile comes before the next scan.")
            elif reference.state == GateState.PASSED:
                lines[Gate.REFERENCE] = Outcome.PASS, _("{age} min old.", age=reference.values["age"])
            else:
                lines[Gate.REFERENCE] = MARKS[reference.state], reference.text()
        else:
            self.title.setText(_("Connecting…") if session.phase == Phase.CONNECTING else _("Not connected"))
        self.details.setText("  ·  ".join(details))
        self.details.setToolTip(plain_tooltip("  ·  ".join(details + options)))
        for gate, (sign, text) in self.gates.items():
            outcome, line = lines.get(gate, (Outcome.INCOMPLETE, _("Not known.")))
            sign.setPixmap(mark(outcome, 18))
            text.setText(line)
        is_ready = session.phase == Phase.READY
        self.reconnect.setEnabled(session.allows(BenchEvent.SETUP_CHOSEN))
        self.reference.setEnabled(bool(is_ready and station and station.reference))
        self.lamp.setEnabled(
            bool(is_ready and station and station.identity.warm_up_s and station.identity.lamp_on_s is None)
        )
        self.service.setEnabled(bool(is_ready and station))
        offered = {
            self.add_instrument: True,
            self.move_up: session.position > 0,
            self.remove: len(session.setup.urls) > 1,
        }
        for action, is_offered in offered.items():
            action.setVisible(is_offered and session.may(Right.CHANGE_SETTINGS))
            action.setEnabled(session.allows(BenchEvent.SETUP_CHOSEN))
        self.limits.setEnabled(not session.phase.is_measuring)

    def showEvent(self, _event: QShowEvent) -> None:
        self._show_state()

    def _ask_lamp(self) -> None:
        if station := self._session.station:
            LampDialog(self, self._session, station.gates).accepted.connect(self._session.notify_logged)

    def _ask_service(self) -> None:
        question = _(
            "What was done: a new lamp or tile, a repair, a move? The instrument then has to warm "
            "up, be qualified and pass a check before it gives results."
        )
        if station := self._session.station:
            dialog = NoteDialog(self, self._session, _("Record a service"), question, station.gates.record_service)
            dialog.accepted.connect(self._session.renew_reference)
            dialog.accepted.connect(self._session.notify_logged)


class LampDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, gates: Gates) -> None:
        super().__init__(parent, session, _("Lamp"))
        self._gates, self.minutes = gates, QSpinBox(maximum=LONGEST_LAMP_MIN, suffix=" " + _("min ago"))
        self.ask(_("When was the lamp switched on? Your statement stays on record."), self.minutes)

    def job(self) -> Callable[[], object]:
        return partial(self._gates.record_lamp_on, self.minutes.value())

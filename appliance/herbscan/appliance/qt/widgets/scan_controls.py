"""The prompt, progress bar, and Scan and Cancel buttons of each page that scans."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from herbscan.appliance.bench.flow import BenchEvent, BenchJob, Phase
from herbscan.appliance.bench.guide import CAP, TILE
from herbscan.appliance.qt.widgets.controls import button, label
from herbscan.appliance.qt.widgets.layouts import column, lay_out
from herbscan.appliance.qt.widgets.pack_bar import PackBar
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.gate_findings import Gate, GateFinding, GateState, first_with_state, on_instrument
from herbscan.drivers.spectrometer import PACKS
from herbscan.models.language import _


class ScanControls(QWidget):
    """Tells the operator the next action, and does it when Scan is pressed."""

    started = Signal()
    blocked_by = Signal(object)  # the gate that has to be cleared first

    def __init__(self, session: Session, job: BenchJob, action: str, ready_prompt: str = "") -> None:
        super().__init__()
        self._session, self._job, self._action, self.ready_prompt = session, job, action, ready_prompt
        self.prompt = label(role="strong", wraps=True)
        self.prompt.setFixedHeight(48 if job == BenchJob.LIVE else 76)
        self.prompt.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self._bar = PackBar()
        self.scan = button("", "scan")
        self.cancel = button(_("Stop  (Esc)") if job == BenchJob.LIVE else _("Cancel  (Esc)"))
        lay_out(self, column(self.prompt, self._bar, self.scan, self.cancel), spacing=6).insertSpacing(2, 6)
        self._bar.setHidden(job == BenchJob.LIVE)

        self.scan.clicked.connect(self._on_scan_clicked)
        self.cancel.clicked.connect(session.cancel)
        session.changed.connect(self.show_phase)
        session.guide.progressed.connect(self._show_progress)
        self.show_phase()

    def hasHeightForWidth(self) -> bool:
        return False  # the prompt's height is fixed, but a layout would give it only what its text needs

    def show_phase(self) -> None:
        session, gate = self._session, self._blocking_gate()
        is_waiting_for_lamp = gate == Gate.WARM_UP and not self._needs_connection()
        can_scan = session.allows(BenchEvent.SCAN_PRESSED) or session.phase == Phase.OFFLINE
        self.scan.setEnabled(can_scan and not is_waiting_for_lamp and self._is_possible())
        self.cancel.setEnabled(session.allows(BenchEvent.CANCEL_PRESSED))
        self.scan.setText(f"{self._button_text()}  (F5)")
        self.prompt.setText(self._prompt_text())
        self._show_progress(0)

    def _is_possible(self) -> bool:
        """Tell whether this instrument can do the job. A live view of a folder would use up its scans."""
        station = self._session.station
        return self._job != BenchJob.LIVE or station is None or station.has_cup

    def _blocked(self) -> GateFinding | None:
        session = self._session
        return first_with_state(
            GateState.BLOCKED, session.findings if self._job == BenchJob.SAMPLE else session.station_findings
        )

    def _blocking_gate(self) -> Gate | None:
        """Return the gate that blocks this job, if any.

        Checks wait for the lamp alone, since they are how the other gates open. A live view gives no result.
        """
        blocked = self._blocked()
        if blocked is None or self._session.phase != Phase.READY or self._job == BenchJob.LIVE:
            return None
        return blocked.gate if self._job == BenchJob.SAMPLE or blocked.gate == Gate.WARM_UP else None

    def _needs_connection(self) -> bool:
        blocked = self._blocking_gate() and self._blocked()
        return self._session.phase == Phase.OFFLINE or bool(blocked and blocked.code == "lamp_unknown")

    def _on_scan_clicked(self) -> None:
        if self._needs_connection():
            self._session.reconnect()
        elif self._session.phase == Phase.WAITING:
            self._session.go_on()
        elif (gate := self._blocking_gate()) and (blocked := self._blocked()):
            self._session.choose_instrument(max(blocked.instrument - 1, 0))
            self.blocked_by.emit(gate)
        else:
            self.started.emit()

    def _button_text(self) -> str:
        step, gate = self._session.step, self._blocking_gate()
        if self._needs_connection():
            return _("Connect")
        if step is None or step.is_in_place:
            return gate.label if gate in (Gate.QUALIFICATION, Gate.CHECK_SAMPLE) else self._action
        if step == CAP:
            return _("Take the dark")
        if step.item:
            return _("Scan the tile") if step.item == TILE.item else _("Scan it")
        return _("Repeat pack {pack}", pack=step.odd_pack) if step.odd_pack else _("Scan pack {pack}", pack=step.pack)

    def _prompt_text(self) -> str:
        session, step = self._session, self._session.step
        match session.phase:
            case Phase.CONNECTING:
                return _("Connecting…")
            case Phase.OFFLINE:
                return _("Not connected. See to it, then connect again.")
            case Phase.CANCELLING:
                return _("Cancelling…")
            case Phase.WAITING if step:
                return step.instruction
            case Phase.WORKING if self._waits_for_folder():
                if step and step.item:
                    return _("Waiting for the folder. Export {thing} as {name}.", thing=_(step.item), name=step.name)
                return _("Waiting for the folder. Export the scans under this ID.")
            case Phase.WORKING if session.job == BenchJob.LIVE and step != TILE:
                return _("Live. Nothing is recorded.")
            case Phase.WORKING:
                return f"{step.activity}…" if step else _("Starting…")
        if self._blocking_gate() and (blocked := self._blocked()):
            return on_instrument(blocked.instrument, blocked.action())
        return self.ready_prompt if self._is_possible() else _("Scans that come from files have no live view.")

    def _waits_for_folder(self) -> bool:
        session, step = self._session, self._session.step
        if session.bench and step:
            return session.bench.station_numbered(step.instrument).is_inbox
        stations = session.bench.in_use if session.bench and self._job == BenchJob.SAMPLE else [session.station]
        return any(station and station.is_inbox for station in stations)

    def _show_progress(self, fraction: float) -> None:
        if (step := self._session.step) and step != TILE:
            self._bar.show_progress((min(step.pack, step.packs) - 1 + fraction) / step.packs, step.packs)
        else:
            self._bar.show_progress(0, PACKS)

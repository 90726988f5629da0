"""Where the operator names a sample and is led through its packs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLineEdit, QProgressBar

from herbscan.appliance.flow import Event, Phase
from herbscan.appliance.guide import TILE
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.theme import Card, button, label
from herbscan.appliance.summary import full_name
from herbscan.appliance.typed import MAX_TEXT_CHARACTERS
from herbscan.drivers.spectrometer import PACKS

FULL = 100


class SamplePanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__("SAMPLE ID")
        self._session = session
        self._keeps_details = False
        self.sample_id = QLineEdit(placeholderText="Type or scan")
        self.sample_id.setObjectName("sample_id")
        self.sample_id.setAccessibleName("Sample ID")
        self.sample_id.setInputMethodHints(Qt.InputMethodHint.ImhPreferLatin | Qt.InputMethodHint.ImhNoPredictiveText)
        self.declared = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.declared.setAccessibleName("Declared origin")
        self.declared.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.declared.setCompleter(None)  # type: ignore[arg-type]  # what is declared is recorded as it was typed
        if typed := self.declared.lineEdit():
            typed.setPlaceholderText("Optional")
            typed.setMaxLength(MAX_TEXT_CHARACTERS)
        self.prompt = label(role="strong", wraps=True)
        self.prompt.setFixedHeight(64)
        self.prompt.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self._packs = [QProgressBar(textVisible=False, maximum=FULL, value=0) for _ in range(PACKS)]
        self.scan, self.cancel = button(""), button("Cancel  (Esc)")
        self.scan.setObjectName("scan")

        packs = QHBoxLayout()
        for bar in self._packs:
            packs.addWidget(bar)
        self.column.addWidget(self.sample_id)
        self.column.addSpacing(4)
        for widget in label("DECLARED ORIGIN", "caption"), self.declared, self.prompt:
            self.column.addWidget(widget)
        self.column.addLayout(packs)
        self.column.addSpacing(6)
        self.column.addWidget(self.scan)
        self.column.addWidget(self.cancel)

        # A barcode reader ends with Enter. That only selects the ID, so that a second reading replaces it.
        self.sample_id.returnPressed.connect(self.sample_id.selectAll)
        self.sample_id.textChanged.connect(self._show_phase)
        self.sample_id.textChanged.connect(self._drop_kept_details)
        self.scan.clicked.connect(self._press_scan)
        self.cancel.clicked.connect(session.cancel)
        session.changed.connect(self._show_phase)
        session.connected.connect(self._offer_origins)
        session.progressed.connect(self._show_progress)
        session.sample_ended.connect(self._make_ready)
        self._show_phase()

    def _press_scan(self) -> None:
        self.sample_id.setFocus()
        if self._session.phase == Phase.OFFLINE:
            self._session.reconnect(self._session.url)
            return
        typed = self.declared.currentText()
        self._session.press_scan(self.sample_id.text(), self.declared.itemData(self.declared.findText(typed)) or typed)

    def _show_phase(self) -> None:
        session, step = self._session, self._session.step
        is_busy = session.phase.is_measuring
        self.sample_id.setReadOnly(is_busy)
        self.declared.setEnabled(not is_busy)
        self.cancel.setEnabled(session.allows(Event.CANCEL_PRESSED))
        self.scan.setEnabled(session.allows(Event.SCAN_PRESSED) or session.phase == Phase.OFFLINE)
        action = "Scan" if step is None else "Scan the tile" if step == TILE else f"Scan pack {step.pack}"
        self.scan.setText(f"{'Connect' if session.phase == Phase.OFFLINE else action}  (F5)")
        self.prompt.setText(self._next_action())
        self._show_progress(0)

    def _next_action(self) -> str:
        bench, step = self._session.bench, self._session.step
        match self._session.phase:
            case Phase.CONNECTING:
                return "Connecting…"
            case Phase.OFFLINE:
                return "Not ready. Connect again, or open Settings."
            case Phase.CANCELLING:
                return "Cancelling…"
            case Phase.WAITING if step:
                return step.instruction
            case Phase.WORKING if step:
                return "Taking the white reference…" if step == TILE else f"Scanning pack {step.pack} of {step.packs}…"
            case Phase.WORKING:
                return "Starting…"
        if not self.sample_id.text().strip():
            return "Ready. Enter the sample ID."
        if bench and bench.identity.needs_person and bench.station.needs_reference:
            return "Press Scan. The white tile comes first."
        return "Fill the cup, then press Scan." if bench and bench.station.has_cup else "Press Scan."

    def _show_progress(self, share: float) -> None:
        step = self._session.step
        done = (step.pack - 1 + share) / step.packs if step and step != TILE else 0
        for index, bar in enumerate(self._packs):
            bar.setValue(round(FULL * min(max(done * PACKS - index, 0), 1)))

    def _offer_origins(self) -> None:
        assert self._session.bench
        typed = self.declared.currentText()
        self.declared.clear()
        for origin in self._session.bench.method_file.method.product.origins:
            self.declared.addItem(full_name(origin), origin.name)
        self.declared.setCurrentIndex(-1)
        self.declared.setEditText(typed)

    def _make_ready(self, is_done: bool) -> None:
        """A sample that needs another try keeps its details, until another ID is entered."""
        self._keeps_details = True
        if is_done:
            self.sample_id.clear()
        self.sample_id.setFocus()
        self.sample_id.selectAll()

    def _drop_kept_details(self) -> None:
        if self._keeps_details:
            self._keeps_details = False
            self.declared.setCurrentIndex(-1)
            self.declared.clearEditText()

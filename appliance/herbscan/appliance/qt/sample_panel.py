"""Where the operator names a sample and is led through its packs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit

from herbscan.appliance.flow import Job
from herbscan.appliance.qt.leader import Leader
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.theme import Card, label
from herbscan.appliance.summary import full_name
from herbscan.appliance.typed import MAX_TEXT_CHARACTERS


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
        self.leader = Leader(session, Job.SAMPLE, "Scan")
        self.column.addWidget(self.sample_id)
        self.column.addSpacing(4)
        for widget in label("DECLARED ORIGIN", "caption"), self.declared, self.leader:
            self.column.addWidget(widget)

        # A barcode reader ends with Enter. That only selects the ID, so that a second reading replaces it.
        self.sample_id.returnPressed.connect(self.sample_id.selectAll)
        self.sample_id.textChanged.connect(self._show_phase)
        self.sample_id.textChanged.connect(self._drop_kept_details)
        self.leader.scan.clicked.connect(lambda: self.isVisible() and self.sample_id.setFocus())
        self.leader.started.connect(self._measure)
        session.changed.connect(self._show_phase)
        session.connected.connect(self._offer_origins)
        session.sample_ended.connect(self._make_ready)
        self._show_phase()

    def _measure(self) -> None:
        typed = self.declared.currentText()
        self._session.measure(self.sample_id.text(), self.declared.itemData(self.declared.findText(typed)) or typed)

    def _show_phase(self) -> None:
        is_busy = self._session.phase.is_measuring
        self.sample_id.setReadOnly(is_busy)
        self.declared.setEnabled(not is_busy)
        self.leader.ready_prompt = self._ready_prompt()
        self.leader.show_phase()

    def _ready_prompt(self) -> str:
        bench = self._session.bench
        if not self.sample_id.text().strip():
            return "Ready. Enter the sample ID."
        if bench and bench.identity.needs_person and bench.station.needs_reference:
            return "Press Scan. The white tile comes first."
        return "Fill the cup, then press Scan." if bench and bench.station.has_cup else "Press Scan."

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

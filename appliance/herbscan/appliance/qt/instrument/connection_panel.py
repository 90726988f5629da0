"""Choosing an instrument without knowing its URL, and trying it."""

from dataclasses import replace
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit

from herbscan.appliance.qt.widgets.theme import BAD, GOOD, MUTED, Card, button, label
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.scanning.flow import Event
from herbscan.drivers.ports import SerialPort, serial_ports
from herbscan.drivers.spectrometer import Identity
from herbscan.models.command import fault_text
from herbscan.models.language import N_, _


class Kind(NamedTuple):
    title: str
    place: str  # what follows the prefix
    helper: str = ""


SIMULATOR, SERIAL, FOLDER, REPLAY = "sim:", "nano:", "folder:", "replay:"
KINDS = {
    SIMULATOR: Kind(N_("Simulator"), ""),
    "asd://": Kind(N_("ASD FieldSpec or LabSpec"), N_("Host and port, as HOST:PORT")),
    SERIAL: Kind(N_("NIRscan Nano"), N_("Serial port"), N_("Look for ports again")),
    FOLDER: Kind(N_("Folder of exports"), N_("Folder"), N_("Choose the folder…")),
    REPLAY: Kind(N_("Replay of a file"), N_("File"), N_("Choose the file…")),
    "": Kind(N_("Another driver"), N_("URL")),
}


class ConnectionPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(_("CONNECTION"))
        self._session = session
        self.kind, self.ports, self.place = QComboBox(), QComboBox(editable=True), QLineEdit()
        self.kind.setAccessibleName(_("Kind of instrument"))
        self.ports.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.ports.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.ports.setCompleter(None)  # type: ignore[arg-type]
        for prefix, kind in KINDS.items():
            self.kind.addItem(_(kind.title), prefix)
        self._place_title, self.outcome = label(role="note"), label(role="note", wraps=True)
        self.helper, self.test, self.use = (
            button(""),
            button(_("Test the connection")),
            button(_("Use this instrument")),
        )
        parts = self.kind, self._place_title, self.place, self.ports, self.helper, self.test, self.use, self.outcome
        for widget in parts:
            self.column.addWidget(widget)

        self.kind.currentIndexChanged.connect(self._show_kind)
        self.helper.clicked.connect(self._help)
        self.test.clicked.connect(self._test)
        self.use.clicked.connect(self._use)
        for typed in self.place.textChanged, self.ports.currentTextChanged:
            typed.connect(self._show_phase)
            typed.connect(self.outcome.clear)
        session.changed.connect(self._show_phase)

    @property
    def url(self) -> str:
        prefix, port = self.kind.currentData(), self.ports.currentText().strip()
        place = (
            self.ports.itemData(self.ports.findText(port)) or port if prefix == SERIAL else self.place.text().strip()
        )
        return str(place if place.lower().startswith(prefix) else prefix + place)  # a whole URL may be pasted

    def showEvent(self, _event: QShowEvent) -> None:
        url = self._session.url.strip()
        prefix = next(prefix for prefix in KINDS if url.lower().startswith(prefix))
        self.kind.setCurrentIndex(self.kind.findData(prefix))
        self._show_kind()
        if prefix == SERIAL:
            self.ports.setEditText(url[len(prefix) :])
        elif prefix != SIMULATOR:
            self.place.setText(url[len(prefix) :])

    def _show_kind(self) -> None:
        prefix = self.kind.currentData()
        kind = KINDS[prefix]
        place, helper = (text and _(text) for text in (kind.place, kind.helper))
        self._place_title.setText(place)
        self._place_title.setVisible(bool(kind.place))
        self.place.setVisible(bool(kind.place) and prefix != SERIAL)
        self.ports.setVisible(prefix == SERIAL)
        self.helper.setText(helper)
        self.helper.setVisible(bool(kind.helper))
        for field in self.place, self.ports:
            field.setAccessibleName(place)
        self.place.clear()
        self.outcome.clear()
        if prefix == SERIAL:
            self._help()
        self._show_phase()

    def _show_phase(self) -> None:
        is_named = self.url == SIMULATOR or self.url not in KINDS
        for action in self.test, self.use:
            action.setEnabled(is_named and self._session.allows(Event.SETUP_CHOSEN))

    def _help(self) -> None:
        prefix = self.kind.currentData()
        if prefix == SERIAL:
            self._session.desk.run(serial_ports, self._show_ports, self._session.report_fault)
        elif prefix == FOLDER:
            self.place.setText(QFileDialog.getExistingDirectory(self, _("Folder of exports")) or self.place.text())
        else:
            self.place.setText(QFileDialog.getOpenFileName(self, _("File to replay"))[0] or self.place.text())

    def _show_ports(self, ports: list[SerialPort]) -> None:
        typed = self.ports.currentText()
        self.ports.clear()
        for port in ports:
            self.ports.addItem(port.label, port.device)
        self.ports.view().setMinimumWidth(self.ports.view().sizeHintForColumn(0))
        if typed:
            self.ports.setEditText(typed)
        elif not ports:
            self._tell(_("No serial port was found. Plug the instrument in, then look again."), MUTED)

    def _test(self) -> None:
        self._tell(_("Testing…"), MUTED)
        self._session.try_connection(self.url, self._show_outcome)

    def _use(self) -> None:
        self.outcome.clear()
        self._session.choose(replace(self._session.settings, instrument=self.url), uses_instrument=True)

    def _show_outcome(self, found: Identity | Exception) -> None:
        if isinstance(found, Exception):
            self._tell(f"✕ {fault_text(found)}", BAD)
        else:
            self._tell(_("✓ {model}, {serial} answers.", model=found.model, serial=found.serial), GOOD)

    def _tell(self, text: str, colour: str) -> None:
        self.outcome.setText(text)
        self.outcome.setStyleSheet(f"color: {colour}")

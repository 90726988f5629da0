"""Lets the user choose an instrument without knowing its URL, and test the connection."""

from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit

from herbscan.appliance.bench.flow import BenchEvent
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.widgets.controls import EditableComboBox, Notice, button, combo_box, text_field
from herbscan.appliance.qt.widgets.file_dialogs import choose_file, choose_folder
from herbscan.appliance.qt.widgets.layouts import Card
from herbscan.appliance.qt.widgets.theme import BAD, GOOD, MUTED
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.instrument_models import model_label
from herbscan.drivers.nano.usb import usb_units
from herbscan.drivers.ports import SerialPort, serial_ports
from herbscan.drivers.simulator.options import SimulatedRange
from herbscan.drivers.spectrometer import Identity
from herbscan.models.common.program import fault_text
from herbscan.models.language import N_, _


class DriverForm(NamedTuple):
    """The texts of the connection form for one driver: its title, address caption and browse button."""

    title: str
    address: str  # what follows the prefix
    browse: str = ""


SIMULATOR, USB, SERIAL, FOLDER, REPLAY = "sim:", "nano-usb:", "nano:", "folder:", "replay:"
RANGE_TITLES = {
    SimulatedRange.FULL: N_("Visible and NIR"),
    SimulatedRange.VISIBLE: N_("Visible only"),
    SimulatedRange.NIR: N_("NIR only"),
}
PORT_LISTS = {USB: usb_units, SERIAL: serial_ports}
DRIVER_FORMS = {
    SIMULATOR: DriverForm(N_("Simulator"), ""),
    "asd://": DriverForm(N_("ASD FieldSpec or LabSpec"), N_("Host and port, as HOST:PORT")),
    USB: DriverForm(N_("Nano or InnoSpectra, USB"), N_("Unit on USB"), N_("Look for units again")),
    SERIAL: DriverForm(N_("Nano, wired UART"), N_("Serial port"), N_("Look for ports again")),
    FOLDER: DriverForm(N_("Folder of exports"), N_("Folder"), N_("Choose the folder…")),
    REPLAY: DriverForm(N_("Replay of a file"), N_("File"), N_("Choose the file…")),
    "": DriverForm(N_("Another driver"), N_("URL")),
}


class ConnectionPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(_("CONNECTION"))
        self._session, self._tasks = session, BackgroundTasks(self, session)
        self._position = 0  # past the last, while one is being added
        self._test_tasks = BackgroundTasks(
            self, session, failed=lambda error: self._show_status(f"✕ {fault_text(error)}", BAD)
        )
        self.kind = combo_box(
            _("Kind of instrument"), {prefix: _(driver_form.title) for prefix, driver_form in DRIVER_FORMS.items()}
        )
        self.range = combo_box(_("Range"), {str(part): _(title) for part, title in RANGE_TITLES.items()})
        self.ports, self.address = EditableComboBox(_("Serial port")), QLineEdit()
        self._address_title, self.outcome = Notice("note"), Notice("note")
        self.browse, self.test = button(""), button(_("Test the connection"))
        self.use = button(_("Use this instrument"))
        self.name = text_field(_("Your name for it (optional)"), is_hinted=True)
        self.add(self.kind, self.range, self._address_title, self.address, self.ports, self.browse, self.test)
        self.add(self.name, self.use, self.outcome)

        self.kind.currentIndexChanged.connect(self._show_kind)
        self.browse.clicked.connect(self._browse)
        for widget in self.name, self.use:
            widget.setVisible(session.may(Right.CHANGE_SETTINGS))
        self.test.clicked.connect(self._test)
        self.use.clicked.connect(self._use)
        for typed in self.address.textChanged, self.ports.currentTextChanged:
            typed.connect(self._show_phase)
            typed.connect(self.outcome.clear)
        session.changed.connect(self._show_phase)
        session.instrument_chosen.connect(self._show_chosen)

    @property
    def url(self) -> str:
        prefix = self.kind.currentData()
        if prefix == SIMULATOR and self.range.currentIndex():
            return f"{SIMULATOR}?range={self.range.currentData()}"
        address = (self.ports.value() if prefix in PORT_LISTS else self.address.text()).strip()
        return str(address if address.lower().startswith(prefix) else prefix + address)  # a whole URL may be pasted

    def showEvent(self, _event: QShowEvent) -> None:
        self._show_chosen()

    def begin_adding(self) -> None:
        self._position = len(self._session.setup.urls)
        self.caption.setText(_("NEW INSTRUMENT"))
        self.use.setText(_("Add this instrument"))
        self._show_kind()
        self.kind.setFocus()

    def _show_chosen(self) -> None:
        if not self.isVisible():
            return
        setup = self._session.setup
        self._position = min(self._session.position, len(setup.urls) - 1)
        self.caption.setText(_("CONNECTION"))
        self.use.setText(_("Use this instrument"))
        url = setup.urls[self._position].strip()
        prefix = next(prefix for prefix in DRIVER_FORMS if url.lower().startswith(prefix))
        self.kind.setCurrentIndex(self.kind.findData(prefix))
        self._show_kind()
        self.name.setText(setup.settings.name_of(url))
        if prefix in PORT_LISTS:
            self.ports.setEditText(url[len(prefix) :])
        elif prefix == SIMULATOR:
            self.range.setCurrentIndex(max(self.range.findData(dict(parse_qsl(url.partition("?")[2])).get("range")), 0))
        else:
            self.address.setText(url[len(prefix) :])

    def _show_kind(self) -> None:
        prefix = self.kind.currentData()
        driver_form = DRIVER_FORMS[prefix]
        address, browse = (text and _(text) for text in (driver_form.address, driver_form.browse))
        self._address_title.setText(address)
        self.address.setVisible(bool(driver_form.address) and prefix not in PORT_LISTS)
        self.range.setVisible(prefix == SIMULATOR)
        self.ports.setVisible(prefix in PORT_LISTS)
        self.browse.setText(browse)
        self.browse.setVisible(bool(driver_form.browse))
        self.address.setAccessibleName(address)
        self.ports.setAccessibleName(address)
        self.address.clear()
        self.name.clear()
        self.ports.clear()
        self.outcome.clear()
        if prefix in PORT_LISTS:
            self._browse()
        self._show_phase()

    def _show_phase(self) -> None:
        is_named = self.url == SIMULATOR or self.url not in DRIVER_FORMS
        for action in self.test, self.use:
            action.setEnabled(is_named and self._session.allows(BenchEvent.SETUP_CHOSEN))

    def _browse(self) -> None:
        prefix = self.kind.currentData()
        if prefix in PORT_LISTS:
            self._tasks.read(PORT_LISTS[prefix], partial(self._show_ports, prefix))
        elif prefix == FOLDER:
            choose_folder(self, _("Folder of exports"), self._show_address)
        else:
            choose_file(self, _("File to replay"), "", self._show_address)

    def _show_address(self, path: Path) -> None:
        self.address.setText(str(path))

    def _show_ports(self, prefix: str, ports: list[SerialPort]) -> None:
        if prefix != self.kind.currentData():
            return
        with QSignalBlocker(self.ports):  # the port stays the same, so the outcome of its test still holds
            self.ports.set_items({port.device: port.label for port in ports})
        if not self.ports.currentText():
            self.ports.setCurrentIndex(0)
            if not ports and prefix == USB:
                self._show_status(
                    _("No such instrument was found on USB. Plug it in and switch it on, then try again."), MUTED
                )
            elif not ports:
                self._show_status(_("No serial port was found. Plug the instrument in, then look again."), MUTED)

    def _test(self) -> None:
        session = self._session
        self._show_status(_("Testing…"), MUTED)
        self._test_tasks.run(
            partial(session.setup.identify, self.url, self._position), self._show_identity, session.instrument
        )
        session.reconnect()

    def _use(self) -> None:
        self.outcome.clear()
        self._session.set_up(partial(self._session.setup.use_instrument, self.url, self.name.text(), self._position))

    def _show_identity(self, identity: Identity) -> None:
        self._show_status(
            _("✓ {model}, {serial} answers.", model=model_label(identity.model), serial=identity.serial), GOOD
        )

    def _show_status(self, text: str, colour: str) -> None:
        self.outcome.setText(text)
        self.outcome.setStyleSheet(f"color: {colour}")

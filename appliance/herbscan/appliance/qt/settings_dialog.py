"""Choosing the instrument, the method and the name that reports carry."""

from dataclasses import replace

from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from herbscan.appliance.lab.records import SIMULATOR_URL
from herbscan.appliance.qt.session import PACED_SIMULATOR_URL, Session
from herbscan.appliance.qt.theme import button, label
from herbscan.appliance.summary import method_title
from herbscan.models.method_file import DEMO


class SettingsDialog(QDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self._session = session
        self.setWindowTitle("Settings")
        self.setMinimumWidth(680)
        self.instrument = QLineEdit(session.url)
        in_use = f"Keep {method_title(session.method_file.method)}" if session.method_file else ""
        self.method = QLineEdit(placeholderText=in_use)
        self.lab_name = QLineEdit(session.settings.lab_name)
        self.lab_address = QPlainTextEdit(tabChangesFocus=True)
        self.lab_address.setPlainText(session.settings.lab_address)
        self.lab_address.setFixedHeight(76)

        simulator, replay, demo, browse = map(button, ("Simulator", "Replay a file…", "Demo", "Method file…"))
        simulator.clicked.connect(lambda: self.instrument.setText(PACED_SIMULATOR_URL))
        replay.clicked.connect(lambda: self._browse(self.instrument, "replay:", "Tables (*.csv *.gz);;All files (*)"))
        demo.clicked.connect(lambda: self.method.setText(DEMO))
        browse.clicked.connect(lambda: self._browse(self.method, "", "Methods (*.hsm);;All files (*)"))
        for narrow, wide in (simulator, replay), (demo, browse):
            narrow.setMinimumWidth(100)
            wide.setMinimumWidth(130)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Save | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.accepted.connect(self._save)

        form = QFormLayout(self)
        form.setContentsMargins(20, 20, 20, 16)
        form.setSpacing(10)
        form.addRow("Instrument", _row(self.instrument, simulator, replay))
        form.addRow("Method", _row(self.method, demo, browse))
        form.addRow("Lab name", self.lab_name)
        form.addRow("Address", self.lab_address)
        form.addRow(
            "", label(f"The name and address head each report. Records are in {session.lab.folder}", "note", wraps=True)
        )
        form.addRow(buttons)

    def _browse(self, field: QLineEdit, prefix: str, kinds: str) -> None:
        if path := QFileDialog.getOpenFileName(self, "Choose a file", filter=kinds)[0]:
            field.setText(prefix + path)

    def _save(self) -> None:
        session, url = self._session, self.instrument.text().strip()
        named = replace(
            session.settings, lab_name=self.lab_name.text(), lab_address=self.lab_address.toPlainText().strip()
        )
        # The simulator given for one run must not replace the lab's instrument just because the address was edited.
        is_untouched = url == session.url and url.startswith(SIMULATOR_URL)
        session.choose(named, self.method.text().strip() or None, None if is_untouched else url or None)


def _row(*widgets: QWidget) -> QHBoxLayout:
    row = QHBoxLayout()
    for widget in widgets:
        row.addWidget(widget)
    return row

"""Choosing the method and the name that reports carry."""

from dataclasses import replace

from PySide6.QtWidgets import (
    QFileDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QPlainTextEdit,
    QWidget,
)

from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.theme import button, label
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import _
from herbscan.models.method_file import DEMO


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, _("Settings"))
        self._session = session
        self.setMinimumWidth(680)
        self.method = QLineEdit(placeholderText=_("Unchanged"))
        self.lab_name = QLineEdit(session.settings.lab_name)
        self.lab_address = QPlainTextEdit(tabChangesFocus=True)
        self.lab_address.setPlainText(session.settings.lab_address)
        self.lab_address.setFixedHeight(76)
        self.lab_address.setSizePolicy(self.lab_name.sizePolicy())

        demo, browse = button(_("Demo")), button(_("Method file…"))
        demo.clicked.connect(lambda: self.method.setText(DEMO))
        browse.clicked.connect(self._browse)
        method = QHBoxLayout()
        for widget in self.method, demo, browse:
            method.addWidget(widget)
        self.accepted.connect(self._save)

        folder = QLineEdit(session.lab.database.place, readOnly=True)

        form = QFormLayout(self)
        form.setContentsMargins(20, 20, 20, 16)
        form.setSpacing(10)
        form.addRow(_("Method"), method)
        form.addRow(_("Lab name"), self.lab_name)
        form.addRow(_("Address"), self.lab_address)
        form.addRow("", label(_("The name and address head each report."), "note"))
        form.addRow(_("Records"), folder)
        form.addRow(self.buttons)

    def _browse(self) -> None:
        if path := QFileDialog.getOpenFileName(self, _("Choose a method"), filter=_("Methods (*.hsm);;All files (*)"))[
            0
        ]:
            self.method.setText(path)

    def _save(self) -> None:
        address = self.lab_address.toPlainText().strip()
        chosen = replace(self._session.settings, lab_name=self.lab_name.text(), lab_address=address)
        self._session.choose(chosen, self.method.text().strip())

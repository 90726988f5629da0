"""The dialog for the letterhead of reports, and for this bench's method file and worklist folder."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit, QWidget

from herbscan.appliance.bench.worklist_folder import set_worklist_folder, worklist_folder
from herbscan.appliance.qt.widgets.controls import button
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.file_dialogs import choose_file, choose_folder
from herbscan.appliance.qt.widgets.layouts import row
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.reports.documents import set_logo
from herbscan.models.language import _
from herbscan.models.method_file import DEMO


class SettingsDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, _("Settings"))
        settings = session.setup.settings
        self.method, self.lab_name = QLineEdit(placeholderText=_("Unchanged")), QLineEdit(settings.lab_name)
        self.lab_address = QPlainTextEdit(settings.lab_address, tabChangesFocus=True)
        self.lab_address.setFixedHeight(76)
        self.lab_address.setSizePolicy(self.lab_name.sizePolicy())
        demo, browse = button(_("Demo")), button(_("Method file…"))
        self.form.addRow(_("Lab name"), self.lab_name)
        self.form.addRow(_("Address"), self.lab_address)
        self.logo, picture = QLineEdit(placeholderText=_("Unchanged")), button(_("Picture…"))
        self.no_logo = QCheckBox(_("No logo"))
        self.form.addRow(_("Logo"), row(self.logo, self.no_logo, picture))
        self.form.addRow(_("Method"), row(self.method, demo, browse))
        self._old_folder: Path | None = None
        self.worklists, folder = (
            QLineEdit(placeholderText=_("Where a LIMS drops worklists")),
            button(_("Choose the folder…")),
        )
        self.form.addRow(_("Worklist folder"), row(self.worklists, folder))
        self.form.addRow(_("Records"), QLineEdit(session.lab.database.place, readOnly=True))
        demo.clicked.connect(lambda: self.method.setText(DEMO))
        picture.clicked.connect(self._choose_logo)
        self.no_logo.toggled.connect(self.logo.setDisabled)
        browse.clicked.connect(self._browse)
        folder.clicked.connect(
            lambda: choose_folder(self, _("Worklist folder"), lambda path: self.worklists.setText(str(path)))
        )
        self._tasks.read(partial(worklist_folder, session.lab), self._show_folder)
        self.saved.connect(self._load_method)
        self.setMinimumWidth(680)
        self.ask(_("The name, address and logo head each report. The method and the folder are this bench's own."))

    def job(self) -> Callable[[], object]:
        typed = self.lab_name.text(), self.lab_address.toPlainText().strip(), self.method.text().strip()
        session, folder = self._session, Path(text) if (text := self.worklists.text().strip()) else None
        has_new_folder = folder != self._old_folder
        logo, removes_logo = self.logo.text().strip(), self.no_logo.isChecked()

        def save() -> None:
            if logo or removes_logo:
                set_logo(session.lab, None if removes_logo else Path(logo))
            if has_new_folder:
                set_worklist_folder(session.lab, folder)
            session.setup.change_settings(*typed)

        return save

    def _show_folder(self, folder: Path | None) -> None:
        self._old_folder = folder
        if folder:
            self.worklists.setText(str(folder))

    def _choose_logo(self) -> None:
        name_filter = _("Pictures (*.png *.jpg *.jpeg)")
        choose_file(self, _("Choose the lab's logo"), name_filter, lambda path: self.logo.setText(str(path)))

    def _browse(self) -> None:
        name_filter = _("Methods (*.hsm);;All files (*)")
        choose_file(self, _("Choose a method"), name_filter, lambda path: self.method.setText(str(path)))

    def _load_method(self) -> None:
        if self.method.text().strip():
            self._session.reconnect()

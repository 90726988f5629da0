"""The dialog and panel for collecting a calibration set."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from herbscan.appliance.bench.collecting import WrittenSet, checked_set_name, write_set
from herbscan.appliance.bench.flow import BenchEvent
from herbscan.appliance.lab.calibration_sets import CalibrationSample, members, set_names
from herbscan.appliance.qt.widgets.controls import EditableComboBox, ElidedLabel, button, show_toast
from herbscan.appliance.qt.widgets.dialogs import Dialog
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.tables import STRETCH, Banner, Table
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import MAX_ROWS
from herbscan.appliance.records.clock import minute_text
from herbscan.models.language import _


class CollectDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, _("Collect a calibration set"), _("Start collecting"))
        self.name = EditableComboBox(_("Calibration set"))
        self.form.addRow(_("Calibration set"), self.name)
        self._tasks.read(partial(set_names, session.lab), self._offer)
        self.saved.connect(session.collect_into)
        self.ask(
            _("Samples are scanned and stored with no method, and get no answer. Choose a set, or name a new one.")
        )

    def job(self) -> Callable[[], object]:
        return partial(checked_set_name, self.name.currentText())

    def _offer(self, names: Sequence[str]) -> None:
        self.name.set_items({name: name for name in names})
        if not self.name.currentText():
            self.name.setCurrentIndex(0)


class CollectPanel(Card):
    """Lists the set's samples, in place of the answer panel."""

    def __init__(self, session: Session) -> None:
        super().__init__(_("CALIBRATION SET"))
        self._session, self._tasks, self._is_practice = session, BackgroundTasks(self, session), False
        self.name, self.banner = ElidedLabel("strong"), Banner()
        self.table = Table(
            {_("Sample"): STRETCH, _("Lot"): STRETCH, _("Declared origin"): STRETCH, _("Time"): 130},
            _("Calibration set"),
        )
        self.save, self.stop = button(_("Save as a table…")), button(_("Stop collecting"))
        self.add(self.name, self.banner, self.table, row(self.save, SPACER, self.stop))

        self.save.clicked.connect(self._choose_file)
        self.stop.clicked.connect(partial(session.collect_into, ""))
        session.changed.connect(self._show_phase)
        session.connected.connect(self._read)
        session.sample_ended.connect(self._read)
        self._show_members(())
        self._read()

    def save_to(self, path: Path) -> None:
        def on_saved(written: WrittenSet) -> None:
            for warning in written.warnings:
                session.warned.emit(warning)
            show_toast(self, written.text())

        session = self._session
        write = partial(write_set, session.lab, session.setup.collecting, path, simulated=self._is_practice)
        self._tasks.run(write, on_saved)

    def _show_phase(self) -> None:
        self.name.setText(self._session.setup.collecting)
        self.stop.setEnabled(self._session.allows(BenchEvent.SETUP_CHOSEN))

    def _read(self) -> None:
        session = self._session
        if session.setup.collecting and session.bench:
            self._is_practice = session.bench.has_simulated_scans
            read = partial(members, session.lab, session.setup.collecting, simulated=self._is_practice)
            self._tasks.read(read, self._show_members)

    def _show_members(self, collected: Sequence[CalibrationSample]) -> None:
        count = (
            _("Simulated samples: {count}", count=len(collected))
            if self._is_practice
            else _("Samples: {count}", count=len(collected))
        )
        self.banner.show_outcome(None, count, _("Scans are stored for training a method. They get no answer."))
        newest = collected[::-1][:MAX_ROWS]
        self.table.show_rows(
            [
                (member.sample.sample_id, member.sample.lot, member.sample.declared_origin, minute_text(member.at))
                for member in newest
            ]
        )
        self.save.setEnabled(bool(collected))

    def _choose_file(self) -> None:
        choose_file(self, _("Save as a table"), _("Tables (*.csv *.xlsx)"), self.save_to, new="calibration.csv")

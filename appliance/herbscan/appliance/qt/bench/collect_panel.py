"""What stands in the answer's place while the bench collects a calibration set."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QHBoxLayout, QWidget

from herbscan.appliance.clock import minute_text
from herbscan.appliance.lab.calibration_sets import Collected, members, set_names
from herbscan.appliance.qt.bench.details_panel import open_choice
from herbscan.appliance.qt.widgets.file_choice import choose_file
from herbscan.appliance.qt.widgets.job_dialog import JobDialog
from herbscan.appliance.qt.widgets.print_bar import announce
from herbscan.appliance.qt.widgets.tables import Banner, Table
from herbscan.appliance.qt.widgets.theme import Card, NameLabel, button
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.scanning.collecting import Written, checked_set_name, write_set
from herbscan.appliance.scanning.flow import Event
from herbscan.models.language import _
from herbscan.models.spectra import Source

MOST_LISTED = 300


class CollectDialog(JobDialog):
    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, _("Collect a calibration set"))
        self.name = open_choice(_("Calibration set"))
        self.name.addItems(set_names(session.lab))
        self.form.addRow(_("Calibration set"), self.name)
        self.save.setText(_("Start collecting"))
        self._ask(
            _("Samples are scanned and stored with no method, and get no answer. Choose a set, or name a new one.")
        )

    def job(self) -> Callable[[], object]:
        return partial(checked_set_name, self.name.currentText())

    def _finish(self, made: object) -> None:
        self._session.collect_into(str(made))
        super()._finish(made)


class CollectPanel(Card):
    def __init__(self, session: Session) -> None:
        super().__init__(_("CALIBRATION SET"))
        self._session, self._is_practice = session, False
        self.name, self.banner = NameLabel("strong"), Banner()
        self.table = Table({_("Sample"): 0, _("Lot"): 0, _("Declared origin"): 0, _("Time"): 130}, _("Calibration set"))
        self.save, self.stop = button(_("Save as a table…")), button(_("Stop collecting"))
        actions = QHBoxLayout()
        actions.addWidget(self.save)
        actions.addStretch()
        actions.addWidget(self.stop)
        for widget in self.name, self.banner, self.table:
            self.column.addWidget(widget)
        self.column.addLayout(actions)

        self.save.clicked.connect(self._choose_file)
        self.stop.clicked.connect(partial(session.collect_into, ""))
        session.changed.connect(self._show_phase)
        session.connected.connect(self._read)
        session.sample_ended.connect(self._read)
        self._show_members(())
        self._read()

    def save_to(self, path: Path) -> None:
        def tell(written: Written) -> None:
            for warning in written.warnings:
                session.warned.emit(warning)
            announce(self, written.text(path))

        session = self._session
        write = partial(write_set, session.lab, session.collecting, path, simulated=self._is_practice)
        session.desk.run(write, tell, session.report_fault)

    def _show_phase(self) -> None:
        self.name.setText(self._session.collecting)
        self.stop.setEnabled(self._session.allows(Event.SETUP_CHOSEN))

    def _read(self) -> None:
        session = self._session
        if session.collecting and session.bench:
            self._is_practice = session.bench.identity.source == Source.SIMULATOR
            read = partial(members, session.lab, session.collecting, simulated=self._is_practice)
            session.desk.run(read, self._show_members, session.report_fault)

    def _show_members(self, found: Sequence[Collected]) -> None:
        count = (
            _("Simulated samples: {count}", count=len(found))
            if self._is_practice
            else _("Samples: {count}", count=len(found))
        )
        self.banner.show_outcome(None, count, _("Scans are stored for training a method. They get no answer."))
        newest = found[::-1][:MOST_LISTED]
        self.table.show_rows(
            [(own.sample.sample_id, own.sample.lot, own.sample.declared_origin, minute_text(own.at)) for own in newest]
        )
        self.save.setEnabled(bool(found))

    def _choose_file(self) -> None:
        choose_file(self, _("Save as a table"), _("Tables (*.csv *.xlsx)"), self.save_to, new="calibration.csv")

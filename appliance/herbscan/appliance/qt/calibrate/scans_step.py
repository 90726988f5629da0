"""Step 1: the scans, the HPLC sheet, and what matched."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from herbscan.appliance.calibrate.config_editor import spellings
from herbscan.appliance.calibrate.data import CalibrationData
from herbscan.appliance.calibrate.lab_scans import LabScans
from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.qt.calibrate.controller import CalibrationController
from herbscan.appliance.qt.calibrate.wizard_step import WizardStep
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, combo_box, label, set_items
from herbscan.appliance.qt.widgets.file_dialogs import choose_file, choose_files, choose_folder
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, column, lay_out, row
from herbscan.appliance.qt.widgets.reading_dialog import ChosenFile, ReadingCheck
from herbscan.appliance.qt.widgets.tables import FIT_CONTENTS, STRETCH, Banner, SectionedText, Table
from herbscan.appliance.records.outcome import Outcome
from herbscan.drivers.files.references.compounds import sheet_score
from herbscan.drivers.files.unit_and_signal import SIGNAL_COLUMN, UNIT_COLUMN
from herbscan.drivers.read_options import for_further_tables
from herbscan.models.kept_samples import why_no_samples
from herbscan.models.language import N_, _, listed, sentences

SHOWN_CELLS = 4
BENCH_COLUMNS = ("instrument_serial", "scanned_at", UNIT_COLUMN, SIGNAL_COLUMN)  # which the lab adds to its own scans
UNITS = {
    None: N_("Axis as the files say"),
    "nm": N_("Wavelength (nm)"),
    "cm-1": N_("Wavenumber (cm⁻¹)"),
    "raman": N_("Raman shift (cm⁻¹)"),
}
SIGNALS = {
    None: N_("Signal as the files say"),
    "absorbance": N_("Absorbance"),
    "reflectance": N_("Reflectance, 0 to 1"),
    "reflectance%": N_("Reflectance in %"),
    "transmittance": N_("Transmittance, 0 to 1"),
    "transmittance%": N_("Transmittance in %"),
}


class ScansStep(WizardStep):
    def __init__(self, controller: CalibrationController) -> None:
        super().__init__(controller)
        self._available: dict[LabScans, int] = {}
        self._shown: object = ()
        self.lab_scans = Table(
            {_("Calibration set"): STRETCH, _("Samples"): FIT_CONTENTS, "": 48}, _("Scans in the lab's records")
        )
        self.none_yet = label(
            _("None yet. Collect a calibration set on the Bench page, or add files."), "note", wraps=True
        )
        self.files, self.sheet = ElidedLabel("fact"), ElidedLabel("fact")
        self.add_files, self.add_folder = button(_("Add files…")), button(_("Add a folder…"))
        self.further, self.add_table = ElidedLabel("fact"), button(_("Add a second instrument…"))
        self.choose_sheet, self.read_again = button(_("Choose the sheet…")), button(_("Read again"))
        self.clear_files, self.clear_sheet = button(_("Remove")), button(_("Remove"))
        self.unit, self.signal = combo_box(_("Axis as the files say")), combo_box(_("Signal as the files say"))
        self.banner, self.notes = Banner(), SectionedText(_("What matched"))
        self.columns = Table({_("Column"): 150, _("Samples"): FIT_CONTENTS, _("First values"): STRETCH}, _("Columns"))

        self.reading = ReadingCheck(self, controller.session)
        self.afresh, self.originals = (
            QCheckBox(_("Start afresh, without its training samples")),
            label(role="fact", wraps=True),
        )
        self._base = Card(_("THE METHOD IN USE"), self.originals, self.afresh)
        lab = Card(_("SCANS IN THE LAB'S RECORDS"), self.none_yet, (self.lab_scans, 1))
        adding = row(self.add_files, self.add_folder, SPACER, self.clear_files)
        self._fusing = QWidget()
        lay_out(self._fusing, row(self.add_table, (self.further, 1)))
        files = Card(_("SCANS IN FILES"), self.files, adding, row(self.unit, self.signal), self._fusing)
        hint = _("CSV or Excel: a row for each sample, with its ID and columns such as GA (mg/g), origin and lot.")
        choosing = row(self.choose_sheet, SPACER, self.clear_sheet)
        sheet = Card(_("HPLC SHEET"), self.sheet, label(hint, "note", wraps=True), choosing)
        matched = Card(
            _("WHAT MATCHED"),
            self.banner,
            (self.columns, 1),
            (self.notes, 1),
            row(SPACER, self.reading.button, self.read_again),
        )
        self.add((column(files, sheet, (lab, 1)), 4), (column(self._base, (matched, 1)), 5))

        self.lab_scans.itemChanged.connect(self._choose_lab_scans)
        self.add_files.clicked.connect(lambda: choose_files(self, _("Open spectra"), self._add_files))
        self.add_folder.clicked.connect(
            lambda: choose_folder(self, _("Open spectra"), lambda path: self._add_files([path]))
        )
        self.clear_files.clicked.connect(lambda: controller.choose(files=(), further=(), unit=None, signal=None))
        self.add_table.clicked.connect(lambda: choose_files(self, _("Open spectra"), self._add_table))
        self.unit.activated.connect(lambda: controller.choose(unit=self.unit.currentData()))
        self.signal.activated.connect(lambda: controller.choose(signal=self.signal.currentData()))
        self.choose_sheet.clicked.connect(self._ask_for_sheet)
        self.clear_sheet.clicked.connect(lambda: controller.choose(sheet=None))
        self.afresh.clicked.connect(lambda: controller.start_afresh(self.afresh.isChecked()))
        self.read_again.clicked.connect(lambda: controller.choose())
        self.reading.confirmed.connect(lambda: controller.choose())

    @staticmethod
    def status(state: CalibrationState) -> str:
        if not (data := state.data):
            return _("None chosen")
        count = len(data.rows)
        if data.added_to:
            return _("{kept} kept, {count} new", kept=len(data.added_to.trained_ids), count=count)
        return _("Simulated samples: {count}", count=count) if data.simulated else _("Samples: {count}", count=count)

    def show_state(self) -> None:
        sources, data = self._state.sources, self._state.data
        self._show_lab_scans()
        self._show_base()
        self.reading.set_files(self._chosen(sources.paths))
        self.files.setText(listed(path.name for path in sources.files) or _("No files"))
        self.sheet.setText(sources.sheet.name if sources.sheet else _("No sheet"))
        set_items(self.unit, {key: _(title) for key, title in UNITS.items()}, sources.unit)
        set_items(self.signal, {key: _(title) for key, title in SIGNALS.items()}, sources.signal)
        self.further.setText("  +  ".join(listed(path.name for path in files) for files in sources.further))
        self.add_table.setText(_("Add another…") if sources.further else _("Add a second instrument…"))
        self._fusing.setVisible(bool(sources.files))
        for box in self.unit, self.signal:
            box.setVisible(bool(sources.files) and not (data and data.is_measurements))
        self.clear_files.setEnabled(bool(sources.files))
        self.clear_sheet.setEnabled(bool(sources.sheet))
        self.read_again.setEnabled(sources.has_scans or bool(self._state.foreign_sources.files))
        if data is not self._shown:
            self._shown = data
            self._show_data(data)

    def _show_base(self) -> None:
        state = self._state
        self._base.setVisible(state.base is not None)
        self.afresh.setChecked(state.is_afresh)
        if not (base := state.base):
            return
        method, count = base.method_file.method, len(base.trained_ids)
        if state.is_afresh:
            text = _("The new version will know only the scans that you choose here.")
        elif base.kept:
            text = _(
                "Version {version} keeps its {count} samples. Choose only the new ones.",
                version=method.version,
                count=count,
            )
        else:
            text = why_no_samples(method)
        self.originals.setText(text)

    def _show_lab_scans(self) -> None:
        with QSignalBlocker(self.lab_scans):
            if self._available != self._controller.available:
                self._available = self._controller.available
                rows = [
                    (source.title, str(count), _("SIM") * source.simulated) for source, count in self._available.items()
                ]
                self.lab_scans.show_rows(rows)
            for line, scans in enumerate(self._available):
                if item := self.lab_scans.topLevelItem(line):
                    is_chosen = scans in self._state.sources.lab_scans
                    item.setCheckState(0, Qt.CheckState.Checked if is_chosen else Qt.CheckState.Unchecked)
        self.none_yet.setVisible(not self._available)
        self.lab_scans.setHeaderHidden(not self._available)

    def _show_data(self, data: CalibrationData | None) -> None:
        columns = [entry for entry in data.columns.values() if entry.header not in BENCH_COLUMNS] if data else []
        self.columns.show_rows(
            [
                (entry.header, str(len(entry.filled)), listed(list(dict.fromkeys(entry.filled))[:SHOWN_CELLS]))
                for entry in columns
            ]
        )
        self.columns.setHeaderHidden(not columns)
        self.notes.show_sections({_("How the files were read"): data.notes if data else []})
        self.notes.setVisible(bool(data and data.notes))
        if data is None or not data.rows:
            hint = _("Tick a calibration set or add files, then choose the HPLC sheet. They are joined by sample ID.")
            self.banner.show_outcome(None, _("No scans yet"), hint)
            return
        samples, matched = len(data.rows), len(data.in_sheet)
        explanation = sentences(
            _("{samples} samples ({scans} scans).", samples=samples, scans=len(data.table.ids)),
            _("SIMULATED scans: this method is for practice, and answers no real sample.") * data.simulated,
            _("These are measurements, not spectra: the method reads each column of numbers that is no content.")
            * (data.is_measurements and not data.added_to),
        )
        if data.sources.sheet:
            headline = _("{matched} of {samples} matched", matched=matched, samples=samples)
            self.banner.show_outcome(Outcome.PASS if matched == samples else Outcome.CONFIRM, headline, explanation)
        else:
            hint = _("Choose the HPLC sheet, unless the values are among the columns below.")
            self.banner.show_outcome(None, _("Samples: {count}", count=samples), sentences(explanation, hint))

    def _choose_lab_scans(self) -> None:
        items = ((scans, self.lab_scans.topLevelItem(line)) for line, scans in enumerate(self._available))
        ticked = (scans for scans, item in items if item and item.checkState(0) == Qt.CheckState.Checked)
        self._controller.choose(lab_scans=tuple(ticked))

    def _add_files(self, paths: Sequence[Path]) -> None:
        self._controller.choose(files=tuple(dict.fromkeys([*self._state.sources.files, *paths])))
        self.reading.check(self._chosen(paths))

    def _add_table(self, paths: Sequence[Path]) -> None:
        self._controller.choose(further=(*self._state.sources.further, tuple(paths)))
        self.reading.check(self._chosen(paths))

    def _ask_for_sheet(self) -> None:
        kinds = _("Tables (*.csv *.xlsx *.xls *.txt *.tsv);;All files (*)")
        choose_file(self, _("Choose the HPLC sheet"), kinds, self._use_sheet)

    def _use_sheet(self, path: Path) -> None:
        self._controller.choose(sheet=path)
        self.reading.check(self._chosen([path]))

    def _chosen(self, paths: Sequence[Path]) -> list[ChosenFile]:
        sources, wanted = self._state.sources, list(map(spellings, self._state.editor.base.measured))
        return [
            ChosenFile.of_values(path, sheet_score(wanted))
            if path == sources.sheet
            else ChosenFile(path, sources.options if path in sources.files else for_further_tables(sources.options))
            for path in paths
        ]

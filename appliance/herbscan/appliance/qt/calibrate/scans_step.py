"""Step 1: the scans, the HPLC sheet, and what matched."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QFileDialog

from herbscan.appliance.calibrate.lab_scans import LabScans
from herbscan.appliance.calibrate.material import Material
from herbscan.appliance.qt.calibrate.calibrator import Calibrator
from herbscan.appliance.qt.calibrate.step import Step, offer, side_by_side
from herbscan.appliance.qt.widgets.file_choice import choose_file
from herbscan.appliance.qt.widgets.tables import Banner, Outline, Table
from herbscan.appliance.qt.widgets.theme import Card, NameLabel, button, label
from herbscan.appliance.results.outcome import Outcome
from herbscan.models.language import N_, _, listed, sentences

SHOWN_CELLS = 4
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


class ScansStep(Step):
    def __init__(self, calibrator: Calibrator) -> None:
        super().__init__(calibrator)
        self._offered: dict[LabScans, int] = {}
        self._shown: object = ()
        self.lab_scans = Table({_("Calibration set"): 0, _("Samples"): 64, "": 48}, _("Scans in the lab's records"))
        self.none_yet = label(
            _("None yet. Collect a calibration set on the Bench page, or add files."), "note", wraps=True
        )
        self.files, self.sheet = NameLabel("fact"), NameLabel("fact")
        self.add_files, self.add_folder = button(_("Add files…")), button(_("Add a folder…"))
        self.choose_sheet, self.read_again = button(_("Choose the sheet…")), button(_("Read again"))
        self.clear_files, self.clear_sheet = button(_("Remove")), button(_("Remove"))
        self.unit, self.signal = QComboBox(), QComboBox()
        self.unit.setAccessibleName(_("Axis as the files say"))
        self.signal.setAccessibleName(_("Signal as the files say"))
        self.banner, self.notes = Banner(), Outline(_("What matched"))
        self.columns = Table({_("Column"): 150, _("Samples"): 64, _("First values"): 0}, _("Columns"))

        lab, files = Card(_("SCANS IN THE LAB'S RECORDS")), Card(_("SCANS IN FILES"))
        sheet, matched = Card(_("HPLC SHEET")), Card(_("WHAT MATCHED"))
        lab.column.addWidget(self.none_yet)
        lab.column.addWidget(self.lab_scans, 1)
        files.column.addWidget(self.files)
        files.column.addLayout(side_by_side(self.add_files, self.add_folder, None, self.clear_files))
        files.column.addLayout(side_by_side(self.unit, self.signal))
        sheet.column.addWidget(self.sheet)
        hint = _("CSV or Excel: a row for each sample, with its ID and columns such as GA (mg/g), origin and lot.")
        sheet.column.addWidget(label(hint, "note", wraps=True))
        sheet.column.addLayout(side_by_side(self.choose_sheet, None, self.clear_sheet))
        for widget, share in (self.banner, 0), (self.notes, 2), (self.columns, 3):
            matched.column.addWidget(widget, share)
        matched.column.addLayout(side_by_side(None, self.read_again))
        self.add_column(4, (lab, 1), (files, 0), (sheet, 0))
        self.add_column(5, (matched, 1))

        self.lab_scans.itemChanged.connect(self._choose_lab_scans)
        self.add_files.clicked.connect(lambda: self._ask(QFileDialog.FileMode.ExistingFiles))
        self.add_folder.clicked.connect(lambda: self._ask(QFileDialog.FileMode.Directory))
        self.clear_files.clicked.connect(lambda: calibrator.choose(files=(), unit=None, signal=None))
        self.unit.activated.connect(lambda: calibrator.choose(unit=self.unit.currentData()))
        self.signal.activated.connect(lambda: calibrator.choose(signal=self.signal.currentData()))
        self.choose_sheet.clicked.connect(self._ask_for_sheet)
        self.clear_sheet.clicked.connect(lambda: calibrator.choose(sheet=None))
        self.read_again.clicked.connect(lambda: calibrator.choose())

    def status(self) -> str:
        if not (material := self._work.material):
            return _("None chosen")
        count = len(material.rows)
        return (
            _("Simulated samples: {count}", count=count) if material.simulated else _("Samples: {count}", count=count)
        )

    def show_state(self) -> None:
        sources, material = self._work.sources, self._work.material
        self._show_lab_scans()
        self.files.setText(listed(path.name for path in sources.files) or _("No files"))
        self.sheet.setText(sources.sheet.name if sources.sheet else _("No sheet"))
        offer(self.unit, {key: _(title) for key, title in UNITS.items()}, sources.unit)
        offer(self.signal, {key: _(title) for key, title in SIGNALS.items()}, sources.signal)
        for choice in self.unit, self.signal:
            choice.setVisible(bool(sources.files))
        self.clear_files.setEnabled(bool(sources.files))
        self.clear_sheet.setEnabled(bool(sources.sheet))
        self.read_again.setEnabled(sources.has_scans)
        if material is not self._shown:
            self._shown = material
            self._show_material(material)

    def _show_lab_scans(self) -> None:
        with QSignalBlocker(self.lab_scans):
            if self._offered != self._calibrator.offered:
                self._offered = self._calibrator.offered
                rows = [(own.title, str(count), _("SIM") * own.simulated) for own, count in self._offered.items()]
                self.lab_scans.show_rows(rows)
            for row, scans in enumerate(self._offered):
                if item := self.lab_scans.topLevelItem(row):
                    is_chosen = scans in self._work.sources.lab_scans
                    item.setCheckState(0, Qt.CheckState.Checked if is_chosen else Qt.CheckState.Unchecked)
        self.none_yet.setVisible(not self._offered)

    def _show_material(self, material: Material | None) -> None:
        columns = material.columns.values() if material else ()
        self.columns.show_rows(
            [
                (own.header, str(len(own.filled)), listed(list(dict.fromkeys(own.filled))[:SHOWN_CELLS]))
                for own in columns
            ]
        )
        self.columns.setHeaderHidden(material is None)
        self.notes.show_sections({_("How the files were read"): material.notes if material else []})
        if material is None:
            hint = _("Tick a calibration set or add files, then choose the HPLC sheet. They are joined by sample ID.")
            self.banner.show_outcome(None, _("No scans yet"), hint)
            return
        samples, matched = len(material.rows), len(material.in_sheet)
        told = sentences(
            _("{samples} samples ({scans} scans).", samples=samples, scans=len(material.table.ids)),
            _("SIMULATED scans: this method is for practice, and answers no real sample.") * material.simulated,
        )
        if material.sources.sheet:
            headline = _("{matched} of {samples} matched", matched=matched, samples=samples)
            self.banner.show_outcome(Outcome.PASS if matched == samples else Outcome.CONFIRM, headline, told)
        else:
            hint = _("Choose the HPLC sheet, unless the values are among the columns below.")
            self.banner.show_outcome(None, _("Samples: {count}", count=samples), sentences(told, hint))

    def _choose_lab_scans(self) -> None:
        items = ((scans, self.lab_scans.topLevelItem(row)) for row, scans in enumerate(self._offered))
        ticked = (scans for scans, item in items if item and item.checkState(0) == Qt.CheckState.Checked)
        self._calibrator.choose(lab_scans=tuple(ticked))

    def _ask(self, mode: QFileDialog.FileMode) -> None:
        dialog = QFileDialog(self, _("Open spectra"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(mode)
        dialog.filesSelected.connect(self._add_files)
        dialog.open()

    def _add_files(self, names: Sequence[str]) -> None:
        self._calibrator.choose(files=tuple(dict.fromkeys([*self._work.sources.files, *map(Path, names)])))

    def _ask_for_sheet(self) -> None:
        kinds = _("Tables (*.csv *.xlsx *.xls *.txt *.tsv);;All files (*)")
        choose_file(self, _("Choose the HPLC sheet"), kinds, lambda path: self._calibrator.choose(sheet=path))

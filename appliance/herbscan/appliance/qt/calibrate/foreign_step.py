"""Step 4: the look-alikes and adulterants that the method is challenged with."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt

from herbscan.appliance.calibrate.foreign import LabMaterial
from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.calibrate.summaries import material_samples
from herbscan.appliance.qt.calibrate.controller import CalibrationController
from herbscan.appliance.qt.calibrate.wizard_step import WizardStep
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, label
from herbscan.appliance.qt.widgets.file_dialogs import choose_tables
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, column, row
from herbscan.appliance.qt.widgets.reading_dialog import ChosenFile, ReadingCheck
from herbscan.appliance.qt.widgets.tables import FIT_CONTENTS, STRETCH, Banner, Table
from herbscan.appliance.records.outcome import Outcome
from herbscan.drivers.read_options import for_further_tables
from herbscan.models.language import _, listed, sentences

ENOUGH_SAMPLES = 5


class ForeignStep(WizardStep):
    def __init__(self, controller: CalibrationController) -> None:
        super().__init__(controller)
        self._offered: list[LabMaterial] = []
        self.in_lab = Table({_("Material"): STRETCH, "": 120}, _("Scans in the lab's records"))
        self.files, self.add_files, self.clear_files = ElidedLabel("fact"), button(_("Add files…")), button(_("Remove"))
        self.banner, self.materials = (
            Banner(),
            Table({_("Material"): STRETCH, _("Samples"): FIT_CONTENTS}, _("Foreign materials")),
        )
        self.reading = ReadingCheck(self, controller.session)
        collect = _(
            "Tick the lab's other products. To scan a material, collect a set under its name on the Bench page."
        )
        naming = _("Scans of each pure material, named by a column headed material, or else by the file's name.")
        lab = Card(_("SCANS IN THE LAB'S RECORDS"), label(collect, "note", wraps=True), (self.in_lab, 1))
        files = Card(
            _("SCANS IN FILES"),
            self.files,
            label(naming, "note", wraps=True),
            row(self.add_files, self.reading.button, SPACER, self.clear_files),
        )
        self.add((column(files, (lab, 1)), 4), (Card(_("FOREIGN MATERIALS"), self.banner, (self.materials, 1)), 5))

        self.in_lab.itemChanged.connect(self._choose_in_lab)
        self.add_files.clicked.connect(self._ask_for_files)
        self.clear_files.clicked.connect(lambda: controller.choose_foreign(files=()))
        self.reading.confirmed.connect(lambda: controller.choose())

    @staticmethod
    def status(state: CalibrationState) -> str:
        if not state.data:
            return ""
        return _("Materials: {count}", count=count) if (count := len(_samples(state))) else _("None chosen")

    def show_state(self) -> None:
        files, samples = self._state.foreign_sources.paths, _samples(self._state)
        self._show_lab()
        self.files.setText(listed(path.name for path in files) or _("No files"))
        self.clear_files.setEnabled(bool(files))
        self.reading.set_files(self._chosen(self._state.foreign_sources.files))
        marks = [None if count >= ENOUGH_SAMPLES else Outcome.CONFIRM for count in samples.values()]
        self.materials.show_rows([(title, str(count)) for title, count in samples.items()], marks)
        self.materials.setHeaderHidden(not samples)
        advice = _("Give five or more samples of each look-alike and adulterant, from different sources.")
        if not samples:
            self.banner.show_outcome(Outcome.CONFIRM, _("None chosen"), sentences(_("A look-alike may pass."), advice))
        else:
            learns = _("The method learns to name these, whole or mixed in, and is tested on them.")
            self.banner.show_outcome(
                None, _("Materials: {count}", count=len(samples)), sentences(learns, advice * any(marks))
            )

    def _show_lab(self) -> None:
        state, chosen = self._state, self._state.foreign_sources.in_lab
        own_sets = {scans.name for scans in state.sources.lab_scans if not scans.has_hplc}
        fitting = [
            material
            for material in self._controller.materials
            if state.data and material.simulated == state.data.simulated
            if material.named.name not in ({state.editor.base.name} if material.is_product else own_sets)
        ]
        with QSignalBlocker(self.in_lab):
            if (offered := list(dict.fromkeys([*fitting, *chosen]))) != self._offered:
                self._offered = offered
                self.in_lab.show_rows([(material.named.title(), material.kind) for material in offered])
            for line, material in enumerate(offered):
                if item := self.in_lab.topLevelItem(line):
                    item.setCheckState(0, Qt.CheckState.Checked if material in chosen else Qt.CheckState.Unchecked)
        self.in_lab.setHeaderHidden(not offered)

    def _choose_in_lab(self) -> None:
        items = ((material, self.in_lab.topLevelItem(line)) for line, material in enumerate(self._offered))
        ticked = (material for material, item in items if item and item.checkState(0) == Qt.CheckState.Checked)
        self._controller.choose_foreign(in_lab=tuple(ticked))

    def _ask_for_files(self) -> None:
        choose_tables(self, _("Open spectra"), self._state.data.n_tables if self._state.data else 1, self._add_files)

    def _add_files(self, files: Sequence[tuple[Path, ...]]) -> None:
        self._controller.choose_foreign(files=tuple(dict.fromkeys([*self._state.foreign_sources.files, *files])))
        self.reading.check(self._chosen(files))

    def _chosen(self, files: Sequence[tuple[Path, ...]]) -> list[ChosenFile]:
        options = self._state.sources.options
        return [
            ChosenFile(path, for_further_tables(options) if position else options)
            for tables in files
            for position, path in enumerate(tables)
        ]


def _samples(state: CalibrationState) -> dict[str, int]:
    return material_samples(state.editor.base, state.updated, state.last_foreign)

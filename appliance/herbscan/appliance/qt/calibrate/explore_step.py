"""Step 3: the samples on a map and as spectra, and those that are left out."""

from html import escape

import numpy as np
import pyqtgraph
from PySide6.QtCore import Qt

from herbscan.appliance.calibrate.jobs import DataExploration
from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.calibrate.summaries import SampleLine, origin_title, overview, sample_lines
from herbscan.appliance.qt.calibrate.controller import CalibrationController
from herbscan.appliance.qt.calibrate.plots import ScatterCard, colour_of, fitted_plot
from herbscan.appliance.qt.calibrate.wizard_step import WizardStep
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, label
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.layouts import Card, column, row
from herbscan.appliance.qt.widgets.plots import set_axis_labels
from herbscan.appliance.qt.widgets.tables import FIT_CONTENTS, STRETCH, SectionedText, Table
from herbscan.appliance.qt.widgets.theme import INK, tint
from herbscan.appliance.results.curves import axis_titles
from herbscan.models.grid import Grid
from herbscan.models.language import _
from herbscan.models.scan_checks import is_number
from herbscan.models.spectra import Floats
from herbscan.models.training_records.exploration import ExplorationRecord

MAX_DRAWN_SCANS = 6
MAX_IN_LEGEND = 22


class ExploreStep(WizardStep):
    def __init__(self, controller: CalibrationController) -> None:
        super().__init__(controller)
        self.lines: list[SampleLine] = []
        self.sample_id = ""
        self._shown: tuple[DataExploration | None, dict[str, str]] | None = None
        self._scans: list[pyqtgraph.PlotCurveItem] = []
        self._record: ExplorationRecord | None = None
        self.table = Table({_("Sample"): STRETCH, _("Origin"): FIT_CONTENTS, _("Remark"): STRETCH}, _("Samples"))
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # IDs differ at their ends
        self.exclude, self.take_back = button(_("Exclude…")), button(_("Take back"))
        self.overview, self.map = SectionedText(_("Overview")), ScatterCard(_("MAP: SIMILAR SAMPLES LIE CLOSE"))
        self.map.note.setTextFormat(Qt.TextFormat.RichText)
        self.spectra, self._key = fitted_plot(), ElidedLabel("note")
        hint = label(_("Exclude a sample only for a cause that you can name."), "note", wraps=True)
        samples = Card(_("SAMPLES"), (self.table, 1), row((hint, 1), self.exclude, self.take_back))
        facts, self.spectra_card = Card("", self.overview), Card(_("SPECTRA"), (self.spectra, 1), self._key)
        facts.column.setContentsMargins(14, 8, 8, 8)
        self.add((column((samples, 3), (facts, 2)), 1), (column((self.map, 6), (self.spectra_card, 5)), 1))

        self.table.row_selected.connect(self._choose_row)
        self.map.chosen.connect(self.choose)
        self.exclude.clicked.connect(self._ask_for_reason)
        self.take_back.clicked.connect(self._take_back)

    def enter(self) -> None:
        self._controller.explore()

    @staticmethod
    def status(state: CalibrationState) -> str:
        data, exploration = state.data, state.exploration
        if count := sum(name in data.rows for name in state.excluded) if data else 0:
            return _("Excluded: {count}", count=count)
        return _("None excluded") if exploration else ""

    def show_state(self) -> None:
        """Show the exploration. While it is repeated after an exclusion, the last one stays up."""
        last, data = self._state.last_exploration, self._state.data
        exploration = self._state.exploration or (last if last and last.request.data == data else None)
        if self._shown is None or self._shown[0] is not exploration or self._shown[1] != self._state.excluded:
            self._shown = exploration, dict(self._state.excluded)
            self._draw(exploration)
            self._list(exploration)

    def choose(self, sample_id: str) -> None:
        self.table.select_row(next((row for row, line in enumerate(self.lines) if line.sample_id == sample_id), 0))

    def _list(self, exploration: DataExploration | None) -> None:
        """Fill the table. With no exploration, as when too few samples are left, the excluded are still listed."""
        self.lines = sample_lines(exploration, self._state.excluded)
        self.overview.show_sections(overview(exploration) if exploration else {})
        rows = [(line.sample_id, line.origin, line.remark) for line in self.lines]
        self.table.show_rows(rows, [line.mark for line in self.lines], marked_column=2)
        self.table.setColumnHidden(1, not any(line.origin for line in self.lines))
        self.exclude.setEnabled(False)
        self.take_back.setEnabled(False)
        self.choose(self.sample_id)

    def _draw(self, exploration: DataExploration | None) -> None:
        self.spectra.clear()
        self._scans, self._record = [], None
        if exploration is None:
            self.map.show_dots((), (), (), ())
            self.map.note.clear()
            self._key.setText("")
            return
        record, pca = exploration.record, exploration.record.maps["pca"]
        colours = {
            spectrum.origin: colour_of(number if spectrum.origin or len(record.mean_spectra) == 1 else None)
            for number, spectrum in enumerate(record.mean_spectra)
        }
        samples = [record.samples[number] for number in pca.samples]
        self.map.show_dots(
            [sample.id for sample in samples], pca.x, pca.y, [colours[sample.origin] for sample in samples]
        )
        set_axis_labels(
            self.map.plot,
            *(
                _("Component {number} ({share:.0%})", number=number, share=share)
                for number, share in enumerate(pca.explained, 1)
            ),
        )
        keys = (
            f'<font color="{colour}">●</font>&nbsp;{escape(origin_title(exploration.request.config, name))}'
            for name, colour in list(colours.items())[:MAX_IN_LEGEND]
            if name
        )
        self.map.note.setText(" &nbsp;".join(keys))
        self._record = record
        self.spectra_card.caption.setText(_("MEASUREMENTS") if record.features else _("SPECTRA"))
        self.spectra.getAxis("bottom").setTicks([list(enumerate(record.features))] if record.features else None)
        if record.features:
            self.spectra.setXRange(-0.5, len(record.features) - 0.5, padding=0)  # room for the first and last names
        else:
            self.spectra.enableAutoRange()
        for spectrum in record.mean_spectra:
            pen = pyqtgraph.mkPen(tint(colours[spectrum.origin], 0.6))
            drawn = np.array(record.axis), _as_drawn(record, np.array(spectrum.mean))
            self.spectra.addItem(pyqtgraph.PlotCurveItem(*drawn, pen=pen, antialias=True))

    def _choose_row(self, row: int) -> None:
        self.sample_id = name = self.lines[row].sample_id
        self.exclude.setEnabled(name not in self._state.excluded)
        self.take_back.setEnabled(name in self._state.excluded)
        self.map.highlight(name)
        while self._scans:
            self.spectra.removeItem(self._scans.pop())
        if (data := self._state.data) and (record := self._record) and name in data.rows:
            scans = data.scans_of(name, record.features)
            grid = Grid.of(scans)
            set_axis_labels(
                self.spectra, *(("", _("From the mean (SD)")) if grid.features else axis_titles(grid, [scans]))
            )
            for values in _as_drawn(record, grid.project(scans)[:MAX_DRAWN_SCANS]):
                drawn = np.array(grid.axis), np.where(is_number(values), values, np.nan)
                self._scans.append(pyqtgraph.PlotCurveItem(*drawn, pen=INK, connect="finite", antialias=True))
                self.spectra.addItem(self._scans[-1])
            self._key.setText(_("Dark: the scans of {sample}. Pale: the mean of each origin, or of all.", sample=name))

    def _ask_for_reason(self) -> None:
        def keep(reason: str) -> None:
            self._state.exclude(name, reason)
            self._explore_again()

        name = self.sample_id
        question = _("Why is {sample} left out? The reason is printed in the validation report.", sample=name)
        NoteDialog(self, self._session, _("Exclude a sample"), question, str).saved.connect(keep)

    def _take_back(self) -> None:
        del self._state.excluded[self.sample_id]
        self._explore_again()

    def _explore_again(self) -> None:
        self._controller.edited()
        self._controller.attempt(self._controller.explore)


def _as_drawn(record: ExplorationRecord, values: Floats) -> Floats:
    """Return spectra as they are. Measurements have many units, so they are given in SDs from the mean of all."""
    if not record.features:
        return values
    means, sds = np.array([(spectrum.mean, spectrum.sd) for spectrum in record.mean_spectra]).swapaxes(0, 1)
    counts = [spectrum.samples for spectrum in record.mean_spectra]
    mean = np.average(means, axis=0, weights=counts)
    sd = np.sqrt(np.average(sds**2 + (means - mean) ** 2, axis=0, weights=counts))
    scaled: Floats = (values - mean) / np.where(sd > 0, sd, 1)
    return scaled

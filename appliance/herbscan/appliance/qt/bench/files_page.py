"""The page that opens spectra from files and shows a product's answers, without recording them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from herbscan.appliance.lab.products import method_for, with_current_limits
from herbscan.appliance.lab.saved_roles import with_saved_roles
from herbscan.appliance.predicting.opened_files import OpenedFiles, OpenedSample
from herbscan.appliance.qt.widgets.answer_panel import AnswerPanel
from herbscan.appliance.qt.widgets.controls import ElidedLabel, LongNotice, button, caption, show_toast
from herbscan.appliance.qt.widgets.file_dialogs import choose_file, choose_files, choose_folder
from herbscan.appliance.qt.widgets.layouts import Card, column, row
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.product_box import ProductBox
from herbscan.appliance.qt.widgets.reading_dialog import ChosenFile, ReadingCheck
from herbscan.appliance.qt.widgets.spectrum_panel import SpectrumPanel
from herbscan.appliance.qt.widgets.tables import FIT_CONTENTS, STRETCH, Table
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import decision_text
from herbscan.appliance.records.outcome import Outcome, outcome_of
from herbscan.appliance.results.summary import summarise_answer
from herbscan.models.common.program import fault_text
from herbscan.models.language import N_, _
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile

HINT = N_("Open files or a folder, or drop them on the window.")
NOT_RECORDED = N_("From a file: not recorded in the lab, and no instrument check stands behind it.")


class FilesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._reads = BackgroundTasks(self, session, session.worker("files"), self._show_error)
        self._bands = BackgroundTasks(self, session)
        self._paths: Sequence[Path] = ()
        self.opened: OpenedFiles | None = None
        self.open_files, self.open_folder = button(_("Open…  (Ctrl+O)")), button(_("Open a folder…"))
        self.product, self.export = ProductBox(session, session.product), button(_("Export to Excel…"))
        self.reading = ReadingCheck(self, session)
        self.open_files.setObjectName("primary")
        self.tally = ElidedLabel("note")
        self.problems = LongNotice(_("Files that were left out, and warnings"), 84, "problem")
        self.table = Table(
            {
                _("Decision"): FIT_CONTENTS,
                _("Sample"): STRETCH,
                _("File"): STRETCH,
                _("Scans"): 72,
                _("Origin"): 80,
                "": 44,
            },
            _("Samples in the files"),
        )
        self.table.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # IDs differ at their ends
        self.spectrum, self.answer = SpectrumPanel(), AnswerPanel(None)
        top = row(caption(_("Product"), "caption"), (self.product, 1), self.open_files, self.open_folder)
        samples = Card("", top, self.problems, (self.table, 1), row((self.tally, 1), self.reading.button, self.export))
        self.add((column((samples, 3), (self.spectrum, 2)), 3), (self.answer, 2))

        self.open_files.clicked.connect(lambda: choose_files(self, _("Open spectra"), self.open))
        self.open_folder.clicked.connect(lambda: choose_folder(self, _("Open spectra"), lambda path: self.open([path])))
        session.closing.connect(self._cancel_reading)
        self.table.row_selected.connect(self._show_sample)
        self.product.picked.connect(self._read_again)
        self.reading.confirmed.connect(self._read_again)
        self.export.clicked.connect(self._choose_export)
        session.method_changed.connect(self._on_method_changed)
        self._show_nothing(_(HINT))

    def open(self, paths: Sequence[Path]) -> None:
        """Answer these files, and show how they are read if their shape is new."""
        self._read(paths)
        self.reading.set_files(chosen := list(map(ChosenFile, paths)))
        self.reading.check(chosen)

    def _read(self, paths: Sequence[Path]) -> None:
        """Read these files in the background, abandoning any that are still being read."""
        self._paths = paths = list(paths)

        def read() -> tuple[OpenedFiles, list[Sequence[str]], list[Outcome]]:
            opened = OpenedFiles(with_current_limits(lab, self._method_of(product)), paths, with_saved_roles(lab))
            opened.read(lambda: self._paths is paths)
            outcomes = [outcome_of(opened.method, sample.answer) for sample in opened.samples]
            return opened, list(map(partial(_cells, opened.method), opened.samples, outcomes)), outcomes

        lab, product = self._lab, self.product.product
        self._show_nothing(_("Reading…"))
        self._reads.read(read, lambda loaded: self._show_files(*loaded))

    def export_to(self, path: Path) -> None:
        if opened := self.opened:
            write = partial(opened.write, path, protected=self._lab.protected_files)
            show_toast(self, _("Working…"))
            self._tasks.run(
                write, lambda _none: show_toast(self, _("Saved {path}", path=path)), self._session.worker("export")
            )

    def _choose_export(self) -> None:
        choose_file(self, _("Save as a table"), _("Tables (*.csv *.xlsx)"), self.export_to, new="answers.xlsx")

    def _cancel_reading(self) -> None:
        self._paths = ()

    def _show_error(self, error: Exception) -> None:
        self._show_nothing(_("Nothing could be read."), [fault_text(error)])

    def _on_method_changed(self) -> None:
        """Follow the bench's product until files are open. After that, its method may still have a new version."""
        in_use = self._session.setup.method_file
        if not self._paths or not self.product.product:
            self.product.show_product(self._session.product)
            self._show_band()
        elif (
            in_use
            and self.product.product == self._session.product
            and not (self.opened and self.opened.sha256 == in_use.sha256)
        ):
            self._read_again()

    def _read_again(self) -> None:
        if self._paths:
            self._read(self._paths)
        else:
            self._show_band()

    def _show_band(self) -> None:
        """Show the chosen product's normal band, with no scans."""

        def show(method: Method) -> None:
            if not self.opened:
                self.spectrum.show_scans(method)

        self.spectrum.clear()
        if not self._paths and self._session.setup.method_file:
            self._bands.read(partial(self._method_of, self.product.product), lambda chosen: show(chosen.method))

    def _method_of(self, product: str) -> MethodFile:
        in_use = self._session.setup.method()
        return in_use if product in ("", in_use.method.product.name) else method_for(self._lab, product)

    def _show_nothing(self, tally: str, problems: Sequence[str] = ()) -> None:
        self.opened = None
        self.export.setEnabled(False)
        self.tally.setText(tally)
        self.table.show_rows([])
        self._show_band()
        self.answer.show_waiting(
            _("Answer"), _("No answer yet"), _("Answers for files are shown here, and are not recorded.")
        )
        self.problems.show_lines(*problems)

    def _show_files(self, opened: OpenedFiles, rows: Sequence[Sequence[str]], outcomes: Sequence[Outcome]) -> None:
        self.opened, count, refused = opened, len(opened.samples), len(opened.refusals)
        tally = _("1 sample") if count == 1 else _("{count:,} samples", count=count)
        self.tally.setText(
            _("{samples}; files left out: {count:,}", samples=tally, count=refused) if refused else tally
        )
        self.problems.show_lines(*opened.refusals, *opened.warnings)
        self.table.show_rows(rows, outcomes)
        self.export.setEnabled(bool(rows))
        self.table.select_row(0)

    def _show_sample(self, row: int) -> None:
        if self.opened:
            sample, method = self.opened.samples[row], self.opened.method
            summary = summarise_answer(method, sample.answer)
            if summary.outcome == Outcome.INVALID:
                summary = replace(summary, explanation=sample.reason)
            marks = [_("SIMULATED")] * sample.answer.simulated + [_("NOT RECORDED")]
            self.answer.show_summary(sample.sample_id, marks, summary, method, _(NOT_RECORDED))
            self.spectrum.show_scans(method, [sample.scans.take([scan]) for scan in range(len(sample.scans))])
            self.answer.show_departure(self.spectrum.departure(sample.answer))


def _cells(method: Method, sample: OpenedSample, outcome: Outcome) -> Sequence[str]:
    answer = sample.answer
    origin, simulated = answer.origin or "", _("SIM") * answer.simulated
    decision = decision_text(outcome.label, method, answer)
    return decision, sample.sample_id, sample.path.name, str(answer.scans), origin, simulated

"""Spectra from files and the method's answers for them, apart from the bench's results."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QHBoxLayout, QPlainTextEdit

from herbscan.appliance.qt.widgets.answer_panel import AnswerPanel
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.spectrum_panel import SpectrumPanel
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.widgets.theme import Card, NameLabel, button
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.worker import Worker
from herbscan.appliance.results.outcome import Outcome, outcome_of
from herbscan.appliance.results.summary import summarise_answer
from herbscan.models.command import fault_text
from herbscan.models.language import N_, _

if TYPE_CHECKING:
    from herbscan.appliance.predicting.opened_files import OpenedFiles

HINT = N_("Open files or a folder, or drop them on the window.")
NOT_RECORDED = N_("From a file: not recorded in the lab, and no instrument check stands behind it.")


class FilesPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._worker = Worker(self, "files")  # a large folder must hold up neither a scan nor a report
        self._paths: Sequence[Path] = ()
        self.opened: OpenedFiles | None = None
        self.open_files, self.open_folder = button(_("Open…  (Ctrl+O)")), button(_("Open a folder…"))
        self.tally, self.problems = NameLabel("note"), QPlainTextEdit(readOnly=True)
        self.problems.setObjectName("problems")
        self.problems.setAccessibleName(_("Files that were left out, and warnings"))
        self.problems.setFixedHeight(84)
        self.table = Table(
            {_("Sample"): 0, _("File"): 170, _("Scans"): 72, _("Answer"): 150, _("Origin"): 80, "": 44},
            _("Samples in the files"),
        )
        self.spectrum, self.answer = SpectrumPanel(), AnswerPanel(None)
        samples, top = Card(_("FILES")), QHBoxLayout()
        top.addWidget(samples.caption)
        top.addWidget(self.tally, 1)
        top.addWidget(self.open_files)
        top.addWidget(self.open_folder)
        samples.column.addLayout(top)
        samples.column.addWidget(self.problems)
        samples.column.addWidget(self.table, 1)
        self.add_column(3, (samples, 1), (self.spectrum, 1))
        self.body.addWidget(self.answer, 2)

        self.open_files.clicked.connect(lambda: self._ask(QFileDialog.FileMode.ExistingFiles))
        self.open_folder.clicked.connect(lambda: self._ask(QFileDialog.FileMode.Directory))
        self.table.row_chosen.connect(self._show_sample)
        session.connected.connect(self._follow_method)
        self._show_nothing(_(HINT))

    def open(self, paths: Sequence[Path]) -> None:
        """Files that are still being read give way to these."""
        self._paths = paths = list(paths)

        def read() -> "OpenedFiles":
            from herbscan.appliance.predicting.opened_files import OpenedFiles  # the readers are not needed to scan

            session = self._session
            opened = OpenedFiles(session.method_file or session.lab.method_file(session.settings.method), paths)
            opened.read(lambda: self._paths is paths)
            return opened

        def show(opened: "OpenedFiles") -> None:
            if self._paths is paths:
                self._show_files(opened)

        def refuse(error: Exception) -> None:
            if self._paths is paths:
                self._show_nothing(_("Nothing could be read."), [fault_text(error)])

        self._show_nothing(_("Reading…"))
        self._worker.run(read, show, refuse)

    def stop(self) -> None:
        self._paths = ()
        self._worker.stop()

    def _ask(self, mode: QFileDialog.FileMode) -> None:
        dialog = QFileDialog(self, _("Open spectra"))
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setFileMode(mode)
        dialog.filesSelected.connect(lambda names: self.open([Path(name) for name in names]))
        dialog.open()

    def _follow_method(self) -> None:
        """Answers of the last method must not stand under the name of the new one."""
        method_file = self._session.method_file
        if self._paths and method_file and not (self.opened and self.opened.method is method_file.method):
            self.open(self._paths)

    def _show_nothing(self, tally: str, problems: Sequence[str] = ()) -> None:
        self.opened = None
        self.tally.setText(tally)
        self.table.show_rows([])
        self.spectrum.clear()
        self.answer.show_waiting(
            _("Answer"), _("No answer yet"), _("Answers for files are shown here, and are not recorded.")
        )
        self._show_problems(problems)

    def _show_problems(self, problems: Sequence[str]) -> None:
        self.problems.setPlainText("\n".join(problems))
        self.problems.setVisible(bool(problems))

    def _show_files(self, opened: "OpenedFiles") -> None:
        self.opened, count, refused = opened, len(opened.samples), len(opened.refusals)
        tally = _("1 sample") if count == 1 else _("{count:,} samples", count=count)
        self.tally.setText(
            _("{samples}; files left out: {count:,}", samples=tally, count=refused) if refused else tally
        )
        self._show_problems([*opened.refusals, *opened.warnings])
        outcomes = [outcome_of(sample.answer) for sample in opened.samples]
        rows = [
            (
                own.sample_id,
                own.path.name,
                str(own.answer.scans),
                outcome.label,
                own.answer.origin or "",
                _("SIM") * own.answer.simulated,
            )
            for own, outcome in zip(opened.samples, outcomes, strict=True)
        ]
        self.table.show_rows(rows, outcomes, marked_column=3)
        self.table.choose(0)

    def _show_sample(self, row: int) -> None:
        if self.opened:
            sample, method = self.opened.samples[row], self.opened.method
            summary = summarise_answer(method, sample.answer)
            if summary.outcome == Outcome.INVALID:
                summary = replace(summary, explanation=sample.reason)
            marks = [_("SIMULATED")] * sample.answer.simulated + [_("NOT RECORDED")]
            self.answer.show_summary(sample.sample_id, marks, summary, method, _(NOT_RECORDED))
            self.spectrum.show_scans(method, [sample.scans.take([scan]) for scan in range(len(sample.scans))])

"""Step 6: the draft beside the method in use, and handing it in for approval."""

from functools import partial
from pathlib import Path

from herbscan.appliance.calibrate.jobs import DraftMethod
from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.calibrate.summaries import content_title, figure_text
from herbscan.appliance.lab import approvals
from herbscan.appliance.lab.method_stages import Stage
from herbscan.appliance.lab.validations import Grade
from herbscan.appliance.qa.method_evidence import validation_sections
from herbscan.appliance.qa.method_trial import method_facts
from herbscan.appliance.qt.calibrate.controller import CalibrationController
from herbscan.appliance.qt.calibrate.validation_dialog import ValidationDialog
from herbscan.appliance.qt.calibrate.wizard_step import WizardStep, fit_height
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, label, show_toast
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.file_dialogs import choose_file
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.tables import FIT_CONTENTS, STRETCH, Banner, SectionedText, Table
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.summary import method_title
from herbscan.models.common.atomic_write import require_writable, write_whole
from herbscan.models.language import _, sentences

GRADE_MARKS = {Grade.PASSED: Outcome.PASS, Grade.FAILED: Outcome.FAIL, Grade.TOO_FEW: Outcome.CONFIRM}


class SubmitStep(WizardStep):
    def __init__(self, controller: CalibrationController) -> None:
        super().__init__(controller)
        self._tasks = BackgroundTasks(self, self._session, failed=controller.show_error)
        self.banner, self.title, self.facts = Banner(), ElidedLabel("strong"), SectionedText(_("Method"))
        self.save, self.against = button(_("Save the method file…")), label(role="fact", wraps=True)
        titles = "", _("Samples"), _("Error in use"), _("Error of new")
        columns = {_("Content"): STRETCH} | dict.fromkeys(titles, FIT_CONTENTS)
        self.errors, self.trial = Table(columns, _("Errors")), SectionedText(_("Compared with the lab's results"))
        self.hand_over = button(_("Save without samples…"))
        new = Card(
            _("THE NEW METHOD"), self.banner, self.title, (self.facts, 1), row(SPACER, self.hand_over, self.save)
        )
        self._compared = Card(_("BESIDE THE METHOD IN USE"), self.against, (self.errors, 1), (self.trial, 1))
        self.add((new, 4), (self._compared, 5))
        self.save.clicked.connect(lambda: self._ask_for_file(with_samples=True))
        self.hand_over.clicked.connect(lambda: self._ask_for_file(with_samples=False))

    def enter(self) -> None:
        self._controller.compare()

    @staticmethod
    def status(state: CalibrationState) -> str:
        submitted = state.submitted
        return "" if submitted is None else _("Submitted") if submitted.stage == Stage.DRAFT else submitted.stage.label

    def show_state(self) -> None:
        if not (draft := self._state.draft):
            return
        method = draft.method_file.method
        self._show_approval_stage()
        self.title.setText(method_title(method))
        excluded = [f"{name}: {reason}" for name, reason in draft.validation.excluded.items()]
        validations = submitted.validations if (submitted := self._state.submitted) else ()
        self.facts.show_sections(
            validation_sections(method, validations)
            | method_facts(method)
            | {_("Excluded samples"): excluded, _("Method SHA-256"): [draft.method_file.sha256]}
        )
        self._show_comparison(draft)

    def ask_to_submit(self) -> None:
        if draft := self._state.draft:
            question = _(
                "{method} goes into the lab as a draft, with its validation. It cannot be changed afterwards.",
                method=method_title(draft.method_file.method),
            )
            submit = partial(approvals.submit, self._session.lab, draft.method_file)
            title, comment = _("Submit for approval"), _("Note for the approver")
            dialog = NoteDialog(self, self._session, title, question, submit, comment=comment)
            dialog.accepted.connect(self._controller.read_lab)
            dialog.accepted.connect(self._session.notify_logged)

    def ask_to_validate(self) -> None:
        if submitted := self._state.submitted:
            ValidationDialog(self, self._session, submitted.method).saved.connect(self._controller.validate)

    def _show_approval_stage(self) -> None:
        submitted = self._state.submitted
        if submitted and submitted.stage != Stage.DRAFT:
            mark = Outcome.PASS if submitted.stage == Stage.APPROVED else Outcome.INVALID
            self.banner.show_outcome(
                mark, submitted.stage.label, _("The Products page shows its history, and puts it to use.")
            )
            return
        if self._session.lab.access.has_accounts:
            hint = _("A second person, from QA, approves it on the Products page. Until then it gives no results.")
        else:
            hint = _("The lab has no accounts, so nobody can approve it, and its results will be drafts.")
        if submitted and submitted.validations:
            grade = submitted.validations[-1].grade
            headline = _("Validation: {grade}", grade=grade.label)
            self.banner.show_outcome(
                GRADE_MARKS[grade],
                headline,
                hint if submitted.is_validated else _("Read the findings below. Approval now needs a signed reason."),
            )
        elif submitted:
            validate = _("Now validate it on 20 samples or more that it was not trained on.")
            self.banner.show_outcome(Outcome.MEASURED, _("Submitted"), sentences(validate, hint))
        else:
            self.banner.show_outcome(None, _("Not submitted yet"), hint)

    def _show_comparison(self, draft: DraftMethod) -> None:
        comparison = (
            self._state.comparison if self._state.comparison and self._state.comparison.draft is draft else None
        )
        self._compared.setVisible(bool(comparison and (comparison.in_use or comparison.trial.tried)))
        versions = comparison.versions if comparison else None
        errors = sorted(versions.errors, key=lambda row: row.among != "new") if versions else []
        titles = {content.name: content_title(content) for content in draft.method_file.method.product.contents}
        self.errors.setVisible(bool(errors))
        self.errors.show_rows(
            [
                (titles[row.content], row.among_text, str(row.samples), *map(figure_text, (row.old_rmse, row.new_rmse)))
                for row in errors
            ]
        )
        fit_height(self.errors)
        self.trial.show_sections(
            {
                _("Take care"): versions.remarks() if versions else [],
                _("Compared with the lab's results"): comparison.trial.lines() if comparison else [],
            }
        )
        if comparison is None:
            self.against.setText("")
        elif comparison.in_use is None:
            self.against.setText(_("The bench uses no other method for this product."))
        elif errors:
            explanation = _(
                "In use: {method}. Below is each method's typical miss against HPLC, on samples that it never saw.",
                method=method_title(comparison.in_use),
            )
            self.against.setText(explanation)
        else:
            self.against.setText(
                _(
                    "In use: {method}. It gives no comparable value for these samples.",
                    method=method_title(comparison.in_use),
                )
            )

    def _ask_for_file(self, *, with_samples: bool) -> None:
        if draft := self._state.draft:
            kinds = _("Methods (*.hsm);;All files (*)")
            choose_file(
                self, _("Save the method file"), kinds, partial(self._save, draft, with_samples), new="method.hsm"
            )

    def _save(self, draft: DraftMethod, with_samples: bool, path: Path) -> None:
        def write() -> None:
            request, method_file = draft.request, draft.method_file
            inputs = *self._session.lab.protected_files, *request.data.sources.paths, *request.foreign.sources.paths
            require_writable(path, inputs=inputs)
            write_whole(path, method_file.content if with_samples else method_file.without_samples())

        self._tasks.run(write, lambda _made: show_toast(self, _("Saved {path}", path=path)))

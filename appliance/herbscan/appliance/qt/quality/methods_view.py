"""Shows the versions of a product's method and the evidence for each, with the actions that approve and retire them."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QStackedWidget

from herbscan.appliance.bench.flow import BenchEvent
from herbscan.appliance.calibrate.jobs import ValidationReport
from herbscan.appliance.calibrate.trainer import JobControl
from herbscan.appliance.calibrate.validating import ValidationFiles, validate_in_lab
from herbscan.appliance.lab import approvals
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.method_stages import SHORT_HASH, Stage, StageChange
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.validations import StoredValidation
from herbscan.appliance.qa.method_evidence import method_evidence
from herbscan.appliance.qa.method_trial import method_facts, try_method
from herbscan.appliance.qa.product_overview import MethodVersion, method_header
from herbscan.appliance.qt.calibrate.validation_dialog import ValidationDialog
from herbscan.appliance.qt.quality.product_dialogs import ApprovalDialog
from herbscan.appliance.qt.widgets.controls import Notice, button, label, set_primary, show_toast, tab_button
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.print_bar import PrintBar
from herbscan.appliance.qt.widgets.tables import SectionedText, Table
from herbscan.appliance.qt.work.background_tasks import SLOW_READS, BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.results.summary import method_title
from herbscan.models.language import _

ROW_HEIGHT, MAX_ROWS_SHOWN = 27, 4


class MethodsView(Card):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(_("METHODS"))
        self._session, self._lab = session, session.lab
        self._tasks, self._validations = (
            BackgroundTasks(self, session, session.worker(SLOW_READS)),
            BackgroundTasks(self, session),
        )
        self.versions: Sequence[MethodVersion] = ()
        self.chosen: MethodVersion | None = None
        self._instruments: Sequence[Instrument] = ()
        self._is_read = False  # whether the chosen method's evidence is on the screen
        self._control = JobControl()
        self.table = Table.fitted(method_header(), _("Methods"), (5,))
        self.evidence, self.facts = SectionedText(_("Validation")), SectionedText(_("Method"))
        self.validate, self.retire = button(_("Validate on new samples…")), button(_("Retire…"))
        self.roll_back, self.use = button(_("Roll back to this…")), button(_("Use at the bench"))
        self.approve, self.extend = button(_("Approve…"), "primary"), button(_("Add an instrument…"))
        self.hint, self.bar = Notice("gate"), PrintBar(session)
        self.tabs, texts = QButtonGroup(self), QStackedWidget()
        for text in self.evidence, self.facts:
            texts.addWidget(text)
        tabs = [tab_button(title, self.tabs, "segment") for title in (_("Validation"), _("Ranges and history"))]
        tabs[0].setChecked(True)
        actions = row(self.validate, SPACER, self.retire, self.roll_back, self.extend, self.use, self.approve)
        self.bar.row.insertWidget(1, label(_("Training's validation report"), "note"))
        self.add(self.table, row(*tabs, (self.bar, 1)), (texts, 1), self.hint, actions)

        self.tabs.idClicked.connect(texts.setCurrentIndex)
        self.table.row_selected.connect(self._choose)
        self.validate.clicked.connect(self._ask_samples)
        self.approve.clicked.connect(self._approve)
        self.extend.clicked.connect(self._approve)
        self.retire.clicked.connect(self._retire)
        self.roll_back.clicked.connect(self._roll_back)
        self.use.clicked.connect(self._use)
        self._validations.busy.connect(self._show_actions)
        session.changed.connect(self._show_actions)
        session.closing.connect(self._control.cancelled.set)
        self._show_actions()

    def show_versions(
        self, versions: Sequence[MethodVersion], instruments: Sequence[Instrument], key: str = ""
    ) -> None:
        """List a product's methods, and choose the one with `key`, or else the one that was chosen."""
        key = key or (self.chosen.key if self.chosen else "")
        self.versions, self._instruments = versions, instruments
        self.table.show_rows([version.cells() for version in versions])
        self.table.setFixedHeight(ROW_HEIGHT * (1 + min(len(versions), MAX_ROWS_SHOWN)) + 4)
        keys = [version.key for version in versions]
        current = (row for row, version in enumerate(versions) if version.stage != Stage.RETIRED)
        self.table.select_row(keys.index(key) if key in keys else next(current, 0))

    def _choose(self, row: int) -> None:
        self.chosen = version = self.versions[row]
        lab, self._is_read = self._lab, False
        is_tried = version.stage == Stage.DRAFT and self._session.may(Right.SUBMIT_METHODS)
        changes = version.submission.stage_changes if version.submission else ()
        history = {_("History"): list(map(_change_text, changes)), _("Method SHA-256"): [version.key] * bool(changes)}
        self.facts.show_sections(method_facts(version.method) | history)
        self.evidence.show_sections({_("Validation"): [_("Working…")]})
        name = f"validation-{version.key[:SHORT_HASH]}"
        self.bar.set_document(name, lambda language: ValidationReport(lab.method_file(version.key), language))
        self._show_actions()

        def read() -> dict[str, list[str]]:
            trial = try_method(lab, lab.method_file(version.key)).lines() if is_tried else []
            return method_evidence(lab, version) | {_("Compared with the lab's results"): trial}

        self._tasks.read(read, self._show_evidence)

    def _show_evidence(self, sections: dict[str, list[str]]) -> None:
        self._is_read = True
        self.evidence.show_sections(sections)
        self._show_actions()

    def _show_actions(self) -> None:
        version, session, user = self.chosen, self._session, self._lab.access.user
        submission, stage = (version.submission, version.stage) if version else (None, None)
        may_sign = session.may(Right.APPROVE_METHODS) and user is not None
        submitters = (
            [change.author for change in submission.stage_changes if change.stage == Stage.DRAFT] if submission else []
        )
        is_submitter = bool(user and user.name in submitters)
        at_bench = session.setup.method_file
        is_at_bench = bool(version and at_bench and version.key == at_bench.sha256)
        newer = self.versions[: self.versions.index(version)] if version in self.versions and version else ()
        is_earlier = stage == Stage.APPROVED and any(one.is_in_use for one in newer)
        has_more_instruments = bool(submission and set(self._instruments) - set(submission.instruments))
        self.validate.setVisible(session.may(Right.SUBMIT_METHODS) and stage in (Stage.DRAFT, Stage.APPROVED))
        self.validate.setEnabled(not self._validations.is_busy)
        needs_validation = bool(submission and stage == Stage.DRAFT and not submission.is_validated)
        set_primary(self.validate, needs_validation)
        set_primary(self.approve, not needs_validation)
        self.approve.setVisible(may_sign and stage == Stage.DRAFT)
        self.approve.setEnabled(self._is_read and not is_submitter)
        self.extend.setVisible(may_sign and stage == Stage.APPROVED and has_more_instruments and not is_submitter)
        self.retire.setVisible(may_sign and stage in (Stage.DRAFT, Stage.APPROVED))
        self.roll_back.setVisible(may_sign and submission is not None and (submission.can_return or is_earlier))
        self.use.setVisible(bool(submission) and not is_at_bench and (stage == Stage.APPROVED or user is None))
        for action in self.use, self.roll_back:
            action.setEnabled(session.allows(BenchEvent.SETUP_CHOSEN))
        if self._validations.is_busy:
            self.hint.setText(_("Validating…"))
        elif user is None:
            self.hint.setText(_("With no accounts, any method may be used and results are drafts."))
        else:
            self.hint.setText(
                _("You submitted it, so someone else has to approve it.") * (is_submitter and stage == Stage.DRAFT)
            )

    def _ask_samples(self) -> None:
        if self.chosen:
            dialog = ValidationDialog(self, self._session, self.chosen.method)
            dialog.saved.connect(partial(self._validate, self.chosen.key))

    def _validate(self, sha256: str, files: ValidationFiles) -> None:
        def show(validation: StoredValidation) -> None:
            counts = {"count": validation.record.samples, "grade": validation.grade.label}
            title = _("Validation on {count} new samples: {grade}", **counts)
            show_toast(self, f"{title}\n{validation.held_text()}".strip())
            self.changed.emit()

        job = partial(validate_in_lab, self._lab, sha256, files, self._control)
        self._validations.run(job, show, self._session.worker("validation"))

    def _approve(self) -> None:
        if self.chosen and self.chosen.submission:
            ApprovalDialog(self, self._session, self.chosen.submission, self._instruments).accepted.connect(
                self.changed
            )

    def _ask(self, action: str, question: str, store: Callable[[str, str], object]) -> NoteDialog:
        dialog = NoteDialog(self, self._session, action, question, store, is_signed=True)
        dialog.accepted.connect(self.changed)
        return dialog

    def _retire(self) -> None:
        if version := self.chosen:
            question = _(
                "{method} will give no more results. Those that it gave stay.", method=method_title(version.method)
            )
            self._ask(_("Retire"), question, partial(approvals.retire, self._lab, version.key))

    def _roll_back(self) -> None:
        if version := self.chosen:
            question = _(
                "{method} becomes the lab's method, and the version in use is retired.",
                method=method_title(version.method),
            )
            dialog = self._ask(_("Roll back"), question, partial(approvals.roll_back, self._lab, version.key))
            dialog.accepted.connect(partial(self._use_method, version))

    def _use(self) -> None:
        if self.chosen:
            self._use_method(self.chosen)

    def _use_method(self, version: MethodVersion) -> None:
        self._session.set_up(partial(self._session.setup.use_method, version.key))


def _change_text(change: StageChange) -> str:
    return "  ·  ".join(filter(None, [minute_text(change.at), change.stage.label, change.author_name, change.reason]))

"""The sample in hand, and the one thing to do next."""

from functools import partial
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QWidget

from herbscan.appliance.checks import overrides
from herbscan.appliance.lab.rescans import NO_ANSWER, REASONS
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.qt.bench.details_panel import DetailsPanel, chosen_text, open_choice, show_choice
from herbscan.appliance.qt.widgets.job_dialog import NoteDialog
from herbscan.appliance.qt.widgets.leader import Leader
from herbscan.appliance.qt.widgets.theme import Card, button, label
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.scanning.flow import Job, Phase
from herbscan.appliance.scanning.registration import Known, look_up
from herbscan.appliance.typed import Sample
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _, sentences


class SamplePanel(Card):
    """Details belong to the ID that they were entered with, and go when it does."""

    def __init__(self, session: Session) -> None:
        super().__init__(_("SAMPLE ID"))
        self._session, self.details = session, DetailsPanel()
        self._details_belong_to: str | None = None
        self._known: Known | None = None
        self._refusal = ""  # of what was typed, so it goes when the typing goes on
        self._may_override = session.lab.access.allows(Right.OVERRIDE_GATES)
        self.sample_id, self.declared = QLineEdit(placeholderText=_("Type or scan")), self.details.declared
        self.sample_id.setObjectName("sample_id")
        self.sample_id.setAccessibleName(_("Sample ID"))
        self.sample_id.setInputMethodHints(Qt.InputMethodHint.ImhPreferLatin | Qt.InputMethodHint.ImhNoPredictiveText)
        self.earlier, self.reason = label(role="caution", wraps=True), open_choice(_("Reason for the rescan"))
        for reason in REASONS:
            self.reason.addItem(_(reason), reason)
        self.reason.setCurrentIndex(-1)
        self.reason.view().setMinimumWidth(300)
        if typed := self.reason.lineEdit():
            typed.setPlaceholderText(_("Reason for the rescan"))
        self.leader, self.override = Leader(session, Job.SAMPLE, _("Scan")), button(_("Override as QA…"))
        for widget in self.sample_id, self.earlier, self.reason, self.leader, self.override:
            self.column.addWidget(widget)

        self.sample_id.returnPressed.connect(self._enter)
        self.sample_id.textChanged.connect(self._follow_id)
        for key, step in ("Down", 1), ("Up", -1):
            shortcut = QShortcut(QKeySequence(key), self.sample_id, context=Qt.ShortcutContext.WidgetShortcut)
            shortcut.activated.connect(partial(self._step_through_worklist, step))
        self.reason.editTextChanged.connect(self._show_phase)
        self.details.finished.connect(self._return_to_id)
        self.leader.scan.clicked.connect(self._return_after_press)
        self.leader.started.connect(self._measure)
        self.override.clicked.connect(self._override)
        session.changed.connect(self._show_phase)
        session.connected.connect(self._follow_bench)
        session.sample_ended.connect(self._make_ready)
        self._show_phase()

    def order_tabs(self) -> None:
        """Once this and `details` are on one page."""
        for first, second in pairwise([self.sample_id, self.reason, *self.details.fields, self.leader.scan]):
            QWidget.setTabOrder(first, second)

    def take(self, sample_id: str) -> None:
        if not self._session.phase.is_measuring:
            self.sample_id.setText(sample_id)
            self._return_to_id()

    def _typed_id(self) -> str:
        return self.sample_id.text().strip()

    def _enter(self) -> None:
        """A barcode reader ends with Enter. That only selects the ID, so that a second reading replaces it."""
        self._details_belong_to = self._typed_id() or None
        self.sample_id.selectAll()

    def _return_to_id(self) -> None:
        self.sample_id.setFocus()
        self.sample_id.selectAll()

    def _return_after_press(self) -> None:
        if self.isVisible():
            (self.reason if self._lacks_reason() else self.sample_id).setFocus()

    def _step_through_worklist(self, step: int) -> None:
        if waiting := [sample.sample_id for sample in self._session.worklist]:
            at = waiting.index(self._typed_id()) + step if self._typed_id() in waiting else min(step, 0)
            self.take(waiting[at % len(waiting)])

    def hideEvent(self, _event: QHideEvent) -> None:
        self._withdraw_refusal()  # it is about this form, and would follow the user to other pages

    def _withdraw_refusal(self) -> None:
        if self._refusal and self._refusal == self._session.problem:
            self._refusal = self._session.problem = ""
            self._session.changed.emit()

    def _follow_id(self) -> None:
        self._withdraw_refusal()
        if self._details_belong_to not in (None, self._typed_id()):
            self._details_belong_to = None
            self.details.clear()
        if self._known and self._known.sample_id != self._typed_id():
            show_choice(self.reason, "")
        self._ask_lab()

    def _follow_bench(self) -> None:
        assert self._session.bench
        self.details.offer_origins(self._session.bench.method_file.method.product.origins)
        self._ask_lab()

    def _ask_lab(self) -> None:
        session, self._known = self._session, None
        if session.bench and self._typed_id() and not session.phase.is_measuring:
            asked = partial(look_up, session.bench, self._typed_id(), session.collecting)
            session.desk.run(asked, self._learn, session.report_fault)
        self._show_phase()

    def _learn(self, known: Known) -> None:
        if known.sample_id != self._typed_id() or self._session.phase.is_measuring:
            return
        self._known = known
        if known.details:
            self.details.fill_blanks(known.details)
            self._details_belong_to = known.sample_id
        if known.attempts and not known.has_answer and not self.reason.currentText():
            show_choice(self.reason, NO_ANSWER)
        self._show_phase()

    def _lacks_reason(self) -> bool:
        return bool(self._known and self._known.attempts and not self.reason.currentText().strip())

    def _measure(self) -> None:
        session = self._session
        try:
            if session.bench:  # here and now: the answer to the last keystroke may still be on its way
                self._learn(look_up(session.bench, self._typed_id(), session.collecting))
            sample = Sample.of(sample_id=self._typed_id(), **self.details.texts())
        except HerbscanError as error:
            session.report_fault(error)
            self._refusal = session.problem
            return
        if not self._lacks_reason():
            self._details_belong_to = sample.sample_id
            session.measure(sample, chosen_text(self.reason) if self._known and self._known.attempts else "")
        self._return_after_press()

    def _show_phase(self) -> None:
        session, known = self._session, self._known
        self.sample_id.setReadOnly(session.phase.is_measuring)
        for editable in self.details, self.reason:
            editable.setEnabled(not session.phase.is_measuring)
        self.earlier.setText(known.text() if known else "")
        for part in self.earlier, self.reason:
            part.setVisible(bool(known and known.attempts))
        is_blocked = session.phase == Phase.READY and overrides.overridable(session.findings) is not None
        self.override.setVisible(self._may_override and is_blocked)
        self.leader.ready_prompt = self._ready_prompt()
        self.leader.show_phase()

    def _ready_prompt(self) -> str:
        bench = self._session.bench
        if not self._typed_id():
            if self._session.worklist:
                return _("Ready. Enter the sample ID, or press ↓ for the next on the worklist.")
            return _("Ready. Enter the sample ID.")
        if self._lacks_reason():
            return _("Rescan or mistake? Give a reason, or correct the ID.")
        if bench and bench.identity.needs_person and bench.station.needs_reference:
            return _("Press Scan. The white tile comes first.")
        return _("Fill the cup, then press Scan.") if bench and bench.station.has_cup else _("Press Scan.")

    def _make_ready(self, is_done: bool) -> None:
        """A sample that needs another try keeps its details, until another ID is entered."""
        self._details_belong_to = self._typed_id()
        show_choice(self.reason, "")
        if is_done:
            self.sample_id.clear()
        self._ask_lab()
        self._return_to_id()

    def _override(self) -> None:
        session = self._session
        if not session.bench or not (finding := overrides.overridable(session.findings)):
            return
        effect = _(
            "An override allows results for {hours} hours. Its reason prints on each of their reports.",
            hours=overrides.LIFE_H,
        )
        keep = partial(overrides.override, session.lab.access, session.bench.station.book, finding)
        dialog = NoteDialog(self, session, _("Override"), sentences(finding.text(), effect), keep, is_signed=True)
        dialog.accepted.connect(partial(session.read_gates, is_logged=True))

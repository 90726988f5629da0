"""Shows a reviewer one result's answer, spectra, gates and audit trail, with the actions on it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from herbscan.appliance.audit.listing import TrailLine, read_trail
from herbscan.appliance.bench.identification import looks_like
from herbscan.appliance.lab import reviewing
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.products import LabProduct
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.trail_query import TrailFilter
from herbscan.appliance.qa.result_status import ResultStatus, result_statuses
from herbscan.appliance.qt.widgets.amend_dialog import AmendDialog
from herbscan.appliance.qt.widgets.answer_panel import AnswerPanel
from herbscan.appliance.qt.widgets.controls import Notice, button
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.hplc_dialog import HplcDialog
from herbscan.appliance.qt.widgets.layouts import Card, column, lay_out, row
from herbscan.appliance.qt.widgets.page import THREE_COLUMNS_FROM
from herbscan.appliance.qt.widgets.print_bar import ReportBar
from herbscan.appliance.qt.widgets.rejudge_dialog import RejudgeDialog
from herbscan.appliance.qt.widgets.spectrum_panel import SpectrumPanel
from herbscan.appliance.qt.widgets.tables import SectionedText
from herbscan.appliance.qt.work.background_tasks import BackgroundTasks
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.qt.work.today import TodayModel
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.remarks import attempt_lines, change_lines, flags_text, is_set_aside, review_text
from herbscan.appliance.results.runs import with_run
from herbscan.appliance.results.summary import ResultSummary, domain_sentence, gate_lines, method_title
from herbscan.models.language import _
from herbscan.models.spectra import Spectra

NARROW_ANSWER_HEIGHT = 720  # its lines wrap, and Qt would squeeze the verdict before it scrolls


class LoadedResult(NamedTuple):
    result: Result
    scans: list[Spectra]
    trail: list[TrailLine]
    operator_name: str
    status: ResultStatus
    summary: ResultSummary
    alike: list[LabProduct]  # the other products that accept its scans


class ResultView(QWidget):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._tasks = session, BackgroundTasks(self, session, failed=self._show_error)
        self._may_review = session.may(Right.REVIEW)
        self.result: Result | None = None
        self._alike: list[LabProduct] = []
        self.bar, self.record, self.hint = ReportBar(session), SectionedText(_("Record")), Notice("gate")
        self.answer, self.spectrum = AnswerPanel(self.bar), SpectrumPanel(shows_legend=False)
        self.amend, self.rejudge = button(_("Amend…"), "small"), button(_("Wrong product…"), "small")
        self.hold, self.hplc = button(_("Hold…"), "small"), button(_("HPLC value…"), "small")
        self.count, self.sign = button(_("Make it count…")), button(_("Sign…"), "primary")
        self.reject_sample, self.accept_sample = button(_("Reject…"), "urgent"), button(_("Accept…"))
        corrections = QGridLayout()
        for index, action in enumerate((self.amend, self.rejudge, self.hold, self.hplc)):
            corrections.addWidget(action, *divmod(index, 2))
        decisions = row(self.count, self.reject_sample, self.accept_sample, self.sign)
        record = Card("", (self.record, 1), corrections, self.hint, decisions)
        lay_out(self, row((self.answer, 5), (column((self.spectrum, 2), (record, 3)), 4)))
        self.hold.setVisible(session.may(Right.HOLD))
        self.hplc.setVisible(session.may(Right.IMPORT_HPLC))

        self.sign.clicked.connect(self._sign)
        self.accept_sample.clicked.connect(partial(self._decide, accept=True))
        self.reject_sample.clicked.connect(partial(self._decide, accept=False))
        self.amend.clicked.connect(self._amend)
        self.rejudge.clicked.connect(self._rejudge)
        self.hplc.clicked.connect(self._type_hplc_value)
        self.hold.clicked.connect(self._hold)
        self.count.clicked.connect(self._choose_attempt)
        self.show_nothing()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self.setMinimumHeight(NARROW_ANSWER_HEIGHT * (self.window().width() < THREE_COLUMNS_FROM))

    def show_nothing(self) -> None:
        self.result = None
        self._tasks.cancel_read()
        self.answer.show_waiting(_("Answer"), _("No result chosen"), _("Choose one from the list."))
        self.spectrum.show_scans(None)
        self.record.show_sections({})
        for part in self.hint, self.count, self.accept_sample, self.reject_sample:
            part.hide()
        self.sign.setVisible(self._may_review)
        for action in self.sign, self.amend, self.rejudge, self.hold, self.hplc:
            action.setEnabled(False)

    def reload(self) -> None:
        if self.result:
            self.open(self.result.id)

    def open(self, result_id: int) -> None:
        self._session.clear_error(self)
        for action in self.sign, self.accept_sample, self.reject_sample:
            action.setEnabled(False)  # until the screen shows what would be signed
        self._tasks.read(partial(_read, self._session.lab, result_id), self._show)

    def _show_error(self, error: Exception) -> None:
        self.show_nothing()
        self._session.report_error(error, self)

    def _show(self, loaded: LoadedResult) -> None:
        self.result = result = loaded.result
        self.answer.show_result(result, loaded.summary)
        self._alike = loaded.alike
        self.answer.show_alike([product.title() for product in loaded.alike])
        self.bar.set_result(result)
        self.spectrum.show_scans(result.method, loaded.scans, result.replaced, result.positions)
        self.answer.show_departure(self.spectrum.departure(result.answer))
        self.record.show_sections(_sections(loaded))
        status = loaded.status
        barred = reviewing.why_barred(result.id, is_doubted=status.is_doubted, is_withdrawn=status.is_withdrawn)
        refusal = barred or reviewing.why_not_sign(result, self._session.lab.access.user)
        self.hint.setText(
            review_text(result.signature) if result.signature and not barred else refusal * self._may_review
        )
        needs_decision = result.final.outcome == Outcome.REVIEW and not is_set_aside(result)
        user = self._session.lab.access.user
        self.sign.setVisible(self._may_review and not needs_decision)
        self.sign.setEnabled(not refusal)
        for action in self.accept_sample, self.reject_sample:
            action.setVisible(self._may_review and needs_decision)
            action.setEnabled(not refusal or bool(user and result.signed and not barred))
        has_other_products = len(self._session.service(TodayModel).product_titles()) > 1
        self.rejudge.setEnabled(has_other_products and result.answer is not None and not result.rejudged_as)
        self.hplc.setEnabled(bool(result.method.product.contents) and result.counts)
        self.amend.setEnabled(True)
        self.hold.setEnabled(not (barred and result.held))
        self.hold.setText(_("Release…") if result.held else _("Hold…"))
        self.count.setVisible(self._may_review and is_set_aside(result) and result.outcome.is_valid and not barred)

    def _ask(self, action: str, question: str, store: Callable[..., object], *, is_signed: bool = False) -> None:
        NoteDialog(self, self._session, action, question, store, is_signed=is_signed).accepted.connect(self.changed)

    def _sign(self) -> None:
        if self.result:
            ask_signature(self, self._session, [self.result]).accepted.connect(self.changed)

    def _amend(self) -> None:
        if self.result:
            AmendDialog(self, self._session, self.result).accepted.connect(self.changed)

    def _decide(self, *, accept: bool) -> None:
        if not (result := self.result):
            return

        def store(reason: str, password: str) -> None:
            reviewing.decide_review(lab, result, accept=accept, reason=reason, password=password)

        lab, named = self._session.lab, {"sample": result.sample_id, "product": result.method.product.title()}
        if accept:
            question = _(
                "You sign that {sample} is {product} of the declared origin. Its contents must still meet their "
                "limits. Give the evidence as your reason.",
                **named,
            )
            self._ask(_("Accept the sample"), question, store, is_signed=True)
        else:
            question = _("You sign that {sample} fails as {product}, and so does its lot.", **named)
            self._ask(_("Reject the sample"), question, store, is_signed=True)

    def _rejudge(self) -> None:
        if self.result:
            suggested = self._alike[0].name if self._alike else ""
            RejudgeDialog(self, self._session, self.result, suggested).saved.connect(self._on_rejudged)

    def _on_rejudged(self, result: Result) -> None:
        self.show_nothing()
        self.open(result.id)
        self.changed.emit()

    def _type_hplc_value(self) -> None:
        if self.result:
            HplcDialog(self, self._session, self.result).accepted.connect(self.changed)

    def _hold(self) -> None:
        if not (result := self.result):
            return
        lab = self._session.lab
        if result.held:
            question = _("Why may result {number} be used again?", number=result.id)
            self._ask(_("Release"), question, partial(reviewing.release, lab, [result.id]))
        else:
            question = _("Result {number} cannot be signed or exported while it is on hold.", number=result.id)
            self._ask(_("Hold"), question, partial(reviewing.hold, lab, [result.id]))

    def _choose_attempt(self) -> None:
        if result := self.result:
            question = _(
                "Result {number} ({outcome}) will count for this sample, in place of result {other}. Every attempt "
                "stays on the report, with your reason.",
                number=result.id,
                outcome=result.outcome.label,
                other=result.counted_id,
            )
            self._ask(
                _("Sign"), question, partial(reviewing.choose_attempt, self._session.lab, result.id), is_signed=True
            )


def ask_signature(parent: QWidget, session: Session, results: Sequence[Result]) -> NoteDialog:
    """Open the dialog in which a reviewer signs these results."""
    first = results[0]
    if results[1:]:
        question = _("You sign that you have reviewed these clean results: {count}.", count=len(results))
    else:
        question = _(
            "You sign that you have reviewed result {number}, sample {sample}: {outcome}.",
            number=first.id,
            sample=first.sample_id,
            outcome=first.final.outcome.label,
        )

    def store(comment: str, password: str) -> None:
        reviewing.sign(session.lab, results, password, comment)

    return NoteDialog(parent, session, _("Sign"), question, store, comment=_("Comment (optional)"), is_signed=True)


def _read(lab: Lab, result_id: int) -> LoadedResult:
    reviewing.require_intact(lab, [result := lab.result(result_id)])
    trail = read_trail(lab.database, TrailFilter(sample_id=result.sample_id))
    operator_name = lab.access.full_name(result.operator) if result.operator else ""
    (status,) = result_statuses(lab, [result])
    summary = with_run(lab, result, status.summary())
    return LoadedResult(result, lab.scans(result_id), trail, operator_name, status, summary, looks_like(lab, result))


def _sections(loaded: LoadedResult) -> dict[str, list[str]]:
    result = loaded.result
    facts = [
        minute_text(result.started_at),
        loaded.operator_name,
        method_title(result.method),
        result.instrument_serial,
        domain_sentence(loaded.summary),
    ]
    return {
        _("Flags"): list(filter(None, [flags_text(result)])),
        _("Attempts and changes"): [*attempt_lines(result), *change_lines(result)],
        _("Tested"): ["  ·  ".join(filter(None, facts))],
        _("Instrument checks"): [
            _("{what}: {reason}", what=names, reason=text) for names, text in gate_lines(result.gates)
        ],
        _("Audit trail of this sample"): [_trail_text(line) for line in loaded.trail],
    }


def _trail_text(line: TrailLine) -> str:
    result = _("Result {number}", number=line.result_id) if line.result_id else ""
    parts = [f"{line.at:%m-%d %H:%M:%S}", line.author, line.what, result, "" if line.is_intact else line.details]
    return "  ·  ".join(filter(None, parts))

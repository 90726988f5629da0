"""Lists failed checks and the results that each affects, and takes QA's disposition of them."""

from functools import partial

from PySide6.QtWidgets import QAbstractItemView

from herbscan.appliance.lab.failed_checks import InstrumentFailure
from herbscan.appliance.qa import impact
from herbscan.appliance.qa.impact import AffectedResult, Disposition, FailureImpact
from herbscan.appliance.qt.follow_up.view import SHOWN_ROWS, FollowUpView
from herbscan.appliance.qt.widgets.controls import button, combo_box, label
from herbscan.appliance.qt.widgets.dialogs import NoteDialog
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.tables import Banner, Table
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.outcome import Outcome
from herbscan.models.language import N_, _, listed, sentences

NAMED_SAMPLES = 12
DISPOSITION_PROMPTS = {
    Disposition.ACCEPT: (N_("Accept…"), N_("Why can these results stand? They come off hold.")),
    Disposition.RETEST: (
        N_("Retest…"),
        N_("Why are they retested? They are withdrawn for good. After each rescan, make the new attempt count."),
    ),
    Disposition.WITHDRAW: (N_("Withdraw…"), N_("Why are these results withdrawn? This cannot be undone.")),
}


class ImpactView(FollowUpView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._tallies: list[FailureImpact] = []
        self._touched: list[AffectedResult] = []
        self.banner, self.failure = Banner(), combo_box(_("Failed checks"))
        self.failure.setMinimumWidth(80)
        self.table = Table.fitted([*impact.affected_header(), _("Product")], _("Results"), (7,)).wrap(7)
        self.table.header().moveSection(self.table.columnCount() - 1, 2)
        self.table.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.hold, self.save_list = button(_("Hold all"), "urgent"), button(_("Save the list…"))
        self._note = label(role="note")
        self.choices = {
            disposition: button(_(title)) for disposition, (title, _question) in DISPOSITION_PROMPTS.items()
        }
        top, bottom = row((self.failure, 1), self.save_list, self.hold), row((self._note, 1), *self.choices.values())
        self.add(Card("", self.banner, top, (self.table, 1), SPACER, bottom))
        for disposition, action in self.choices.items():
            action.clicked.connect(partial(self._ask, disposition))
        self.failure.activated.connect(self.read)
        self.table.itemSelectionChanged.connect(self._update_actions)
        self.hold.clicked.connect(self._hold)
        self.save_list.clicked.connect(self._save)
        self._show(([], 0, []))

    def read(self) -> None:
        lab, simulated, failure_id = self._lab, self.scope.simulated, self.failure.currentData()

        def read() -> tuple[list[FailureImpact], int, list[AffectedResult]]:
            tallies = sorted(impact.failure_impacts(lab, simulated=simulated), key=lambda tally: not tally.undecided)
            index = next((index for index, tally in enumerate(tallies) if tally.failure.id == failure_id), 0)
            return tallies, index, impact.affected_results(lab, tallies[index].failure, SHOWN_ROWS) if tallies else []

        self._tasks.read(read, self._show)

    @property
    def _failure(self) -> InstrumentFailure:
        return self._tallies[self.failure.currentIndex()].failure

    def _show(self, loaded: tuple[list[FailureImpact], int, list[AffectedResult]]) -> None:
        self._tallies, index, self._touched = loaded
        self.failure.clear()
        for failure, _touched, undecided in self._tallies:
            parts = minute_text(failure.entry.at), failure.what, failure.entry.serial
            self.failure.addItem(" · ".join([*parts, _("Undecided: {count}", count=undecided)]), failure.id)
        self.failure.setCurrentIndex(index)
        touched = self._touched
        rows = [[*affected.cells(), affected.result.method.product.title()] for affected in touched]
        self.table.show_rows(rows, [affected.result.outcome for affected in touched], 3)
        for control in self.table, self.failure, self.save_list, self.hold, self._note, *self.choices.values():
            control.setVisible(bool(self._tallies))
        self.save_list.setEnabled(bool(touched))
        self.hold.setEnabled(
            len(touched) == SHOWN_ROWS
            or any(not affected.disposition and not affected.result.held for affected in touched)
        )
        self._update_actions()
        if self._tallies:
            self._show_tally(self._tallies[index])
        else:
            explanation = _("After a failed check or qualification, the results that it touches are listed here.")
            self.banner.show_outcome(None, _("No check has failed"), explanation)

    def _show_tally(self, tally: FailureImpact) -> None:
        touched = self._touched
        if len(touched) < tally.touched:
            counts = _(
                "Results: {count}; save the list to see more than {shown}.", count=tally.touched, shown=len(touched)
            )
        else:
            counts = _(
                "Results: {results}; lots: {lots}; reports: {reports}; in the LIMS: {sent}.",
                results=tally.touched,
                lots=len({affected.result.lot for affected in touched} - {""}),
                reports=len({name for affected in touched for name in affected.report_names}),
                sent=sum(bool(affected.lims_files) for affected in touched),
            )
        headline = _("Undecided: {count}", count=tally.undecided) if tally.undecided else _("All decided")
        mark = Outcome.FAIL if tally.undecided else Outcome.MEASURED
        self.banner.show_outcome(mark, headline, sentences(tally.failure.span_text(), counts))

    def _update_actions(self) -> None:
        count = len(self.table.selected_rows())
        self._note.setText(_("Chosen: {count}", count=count) if count else _("Choose results; Ctrl+A takes all."))
        for action in self.choices.values():
            action.setEnabled(count > 0)

    def _hold(self) -> None:
        self._tasks.run(partial(impact.hold_all, self._lab, self._failure), self.on_changed)

    def _save(self) -> None:
        lab, failure = self._lab, self._failure
        self.save_table(
            f"impact-{failure.id}", lambda path: impact.write_affected(impact.affected_results(lab, failure), path)
        )

    def _ask(self, disposition: Disposition) -> None:
        title, question = DISPOSITION_PROMPTS[disposition]
        chosen = [self._touched[line].result for line in self.table.selected_rows()]
        names = listed((result.sample_id for result in chosen), NAMED_SAMPLES)
        prompt = "\n".join([_("Chosen: {count}", count=len(chosen)), names, _(question)])
        decide = partial(impact.decide, self._lab, self._failure, [result.id for result in chosen], disposition)
        is_signed = disposition == Disposition.ACCEPT
        dialog = NoteDialog(self.window(), self._session, _(title).rstrip("…"), prompt, decide, is_signed=is_signed)
        dialog.accepted.connect(self.on_changed)

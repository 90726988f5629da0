"""QA's queue: the exceptions first, one by one, and then the clean results as a batch."""

from herbscan.appliance.lab.records import Result
from herbscan.appliance.lab.reviewing import why_not_sign
from herbscan.appliance.lab.search import COUNTED_AT_MOST, Waiting
from herbscan.appliance.qt.result_list import ResultsPage
from herbscan.appliance.qt.result_view import ask_signature
from herbscan.appliance.qt.session import Session
from herbscan.appliance.qt.theme import button
from herbscan.models.language import _, sentences

MOST_LISTED = 200  # a busy day


class ReviewPage(ResultsPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, _("WAITING FOR REVIEW"))
        self.sign_clean = button("")
        for widget in self.tally, self.table, self.sign_clean:
            self.card.column.addWidget(widget)
        self.setFocusProxy(self.table)
        self.sign_clean.clicked.connect(self._sign_clean)
        self._show_waiting(Waiting([], 0, 0))

    def read_again(self) -> None:
        session = self._session
        session.desk.run(lambda: session.lab.queue(MOST_LISTED), self._show_waiting, session.report_fault)

    def _show_waiting(self, waiting: Waiting) -> None:
        self.show_results(waiting.results)
        exceptions, clean = (f"{count:,}{'+' * (count >= COUNTED_AT_MOST)}" for count in waiting[1:])
        tally = _("Exceptions: {exceptions}. Clean: {clean}.", exceptions=exceptions, clean=clean)
        more = _("The first {count} are listed.", count=MOST_LISTED) * (
            waiting.exceptions + waiting.clean > MOST_LISTED
        )
        self.tally.setText(sentences(tally, more) if waiting.results else _("Nothing waits for review."))
        self.sign_clean.setText(_("Sign the clean results ({count})…", count=len(self._clean())))
        self.sign_clean.setEnabled(bool(self._clean()))

    def _clean(self) -> list[Result]:
        user = self._session.lab.access.user
        return [result for result in self.results if not result.flags and not why_not_sign(result, user)]

    def _sign_clean(self) -> None:
        ask_signature(self, self._session, self._clean()).accepted.connect(self._follow_change)

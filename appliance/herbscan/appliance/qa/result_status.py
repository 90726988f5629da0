"""Presents a result in the light of what has followed its scan: HPLC values, or a failed instrument check."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.follow_ups import FollowUp, follow_ups
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.hplc.assays import HplcComparison
from herbscan.appliance.records.assay import amounts_text
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.remarks import answer_text, is_set_aside
from herbscan.appliance.results.summary import ResultSummary, summarise, with_hplc, with_ruling
from herbscan.models.answer import Cell
from herbscan.models.language import _
from herbscan.models.verdict import Verdict

READ_AT_ONCE = 2000  # large, since every batch reads the whole logbook


class ResultStatus(FollowUp):
    """A result as it stands now, after any HPLC values and failed instrument checks."""

    @property
    def compared(self) -> HplcComparison:
        return HplcComparison(*self)

    def outcome_and_headline(self) -> tuple[Outcome, str]:
        """Return the outcome that marks the result in a list, and the text beside it."""
        if not (self.assay or self.result.ruling or self.is_doubted or self.is_withdrawn):
            return self.result.outcome, answer_text(self.result)
        summary = self.summary()
        return Outcome.UNKNOWN if summary.is_set_aside else summary.outcome, summary.headline

    def row(self) -> dict[str, Cell]:
        verdict = self.assay.verdict.value if self.assay and self.assay.verdict else None
        return self.result.row() | {"hplc": verdict, "in_doubt": self.is_doubted, "withdrawn": self.is_withdrawn}

    def summary(self) -> ResultSummary:
        """Summarise the result, so that a superseded prediction cannot be taken for the sample's answer."""
        summary = with_ruling(summarise(self.result), self.result)
        if self.is_withdrawn or self.is_doubted:
            if self.is_withdrawn:
                headline = _("{outcome} (withdrawn)", outcome=self.result.outcome.label)
                why = _("QA withdrew this prediction after a failed instrument check.")
            else:
                headline = _("{outcome} (in doubt)", outcome=self.result.outcome.label)
                why = _("An instrument check has failed, and QA has yet to decide on this prediction.")
            summary = replace(summary, headline=headline, is_set_aside=True, cautions=(why, *summary.cautions))
            if summary.outcome == Outcome.PASS:
                summary = replace(summary, explanation=_("Ask QA before you rely on this result."))
        if not self.assay:
            return summary
        final = self.result.final
        measured = _("HPLC found {amounts}.", amounts=amounts_text(self.result.method.product, self.assay.contents))
        if is_set_aside(self.result) or (not final.by_hplc and (summary.is_set_aside or not self.assay.verdict)):
            return replace(summary, notes=(measured, *summary.notes))
        headline = (
            _("{outcome} (HPLC)", outcome=final.outcome.label)
            if final.by_hplc
            else summary.headline
            if self.result.ruling
            else final.outcome.label
        )
        summary = with_hplc(summary, self.result, headline, measured, self.assay.verdict or Verdict.CONFIRM)
        return replace(summary, is_set_aside=False)


def result_statuses(lab: Lab, results: Sequence[Result]) -> list[ResultStatus]:
    return [ResultStatus(*follow_up) for follow_up in follow_ups(lab, results)]


def iter_result_statuses(lab: Lab, results: Iterable[Result]) -> Iterator[ResultStatus]:
    """Yield the status of any number of results, reading them in batches."""
    unread = iter(results)
    while batch := list(islice(unread, READ_AT_ONCE)):
        yield from result_statuses(lab, batch)

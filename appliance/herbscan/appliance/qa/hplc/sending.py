"""Selects the samples that go to HPLC: each confirm, review and fail, and a random share that nobody chooses."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from herbscan.appliance.lab.entities import Result, SampleKey
from herbscan.appliance.lab.hplc_candidates import DRAWN_BELOW, SamplingRule, hplc_candidates
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.outcome import Outcome
from herbscan.drivers.files import write_rows
from herbscan.models.answer import Cell, IdentityStatus
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.verdict import Verdict

ALWAYS_SENT = Outcome.FAIL, Outcome.REVIEW, Outcome.CONFIRM, Outcome.UNKNOWN
SENT_IF_DRAWN = Outcome.PASS, Outcome.MEASURED


class SampleToSend(NamedTuple):
    """A sample that waits for HPLC. `result` is the attempt that calls for it, whether or not that one counts."""

    result: Result

    @property
    def is_undecided(self) -> bool:
        """Whether values have come back that decide nothing."""
        return self.result.assay is not None

    @property
    def why(self) -> str:
        return "undecided" if self.is_undecided else "random" if self.is_random else self.result.outcome.value

    @property
    def is_random(self) -> bool:
        return not _calls_for_hplc(self.result)

    @property
    def why_text(self) -> str:
        if self.is_undecided:
            return _("HPLC values incomplete")
        return _("Drawn at random") if self.is_random else self.result.outcome.label

    def cells(self) -> tuple[str, ...]:
        return self.result.sample_id, self.result.lot, minute_text(self.result.started_at), self.why_text

    def row(self) -> dict[str, Cell]:
        result = self.result
        return {
            "sample_id": result.sample_id,
            "lot": result.lot or None,
            "result_id": result.id,
            "scanned_at": result.started_at.isoformat(timespec="seconds"),
            "why": self.why,
            "simulated": result.simulated,
            "product": result.product,
        }


class SendList(NamedTuple):
    """The samples that wait for HPLC, and whether the list was cut short."""

    samples: list[SampleToSend]
    has_more: bool


def samples_to_send(lab: Lab, since: date, *, simulated: bool, limit: int | None = None) -> SendList:
    """List the samples that wait for HPLC, oldest first.

    Any attempt counts here, so neither a rescan nor QA's choice takes a sample off the list.
    """
    rule = SamplingRule(ALWAYS_SENT, SENT_IF_DRAWN, DRAWN_BELOW)
    samples: dict[tuple[SampleKey, str], SampleToSend] = {}
    for result, is_drawn in hplc_candidates(lab, rule, since, simulated=simulated):
        if _needs_values(result) and (is_drawn or _calls_for_hplc(result)):
            samples.setdefault((result.key, result.product), SampleToSend(result))
        if limit and len(samples) > limit:
            return SendList(list(samples.values())[:limit], has_more=True)
    return SendList(list(samples.values()), has_more=False)


def write_request(samples: Sequence[SampleToSend], path: Path) -> None:
    """Write a sheet for the HPLC lab to fill in and hand back. It is blind: it holds no prediction and no reason."""
    if not samples:
        raise HerbscanError(_("No sample waits for HPLC, so there is no sheet to write."))
    blanks = {
        f"{content.name} ({content.unit}{', dry basis' * (product.basis == 'dried')})"
        if content.unit
        else content.name: None
        for product in (sample.result.method.product for sample in samples)
        for content in product.measured
    }
    is_mixed = len({sample.result.product for sample in samples}) > 1
    has_registered = any(sample.result.id_scope and sample.result.supplier for sample in samples)
    rows = [
        {"sample_id": result.sample_id, "lot": result.lot or None, "simulated": result.simulated}
        | ({"product": result.product} if is_mixed else {})
        | ({"supplier": result.supplier or None} if has_registered else {})
        | blanks
        for result in (sample.result for sample in samples)
    ]
    write_rows(rows, path)


def _calls_for_hplc(result: Result) -> bool:
    """Return whether the outcome itself sends a sample. A review of the origin alone does not."""
    if result.final.outcome == Outcome.CONFIRM:  # also a pass that incomplete HPLC values have put in doubt
        return True
    return result.outcome in ALWAYS_SENT and not (result.answer and result.answer.verdict == Verdict.PASS)


def _needs_values(result: Result) -> bool:
    is_mismatch = result.answer and result.answer.identity == IdentityStatus.MISMATCH
    if is_mismatch or result.is_rejected or result.rejudged_as:
        return False  # no content can change those
    if result.assay is None:
        return bool(result.method.product.contents)
    return result.assay.verdict is None and bool(result.limits)

"""A lot in words and rounded numbers, as its page and its certificate show it."""

from typing import NamedTuple

from herbscan.appliance.lab.entities import Result, ResultFlag
from herbscan.appliance.lab.follow_ups import FollowUp
from herbscan.appliance.lab.lot_status import ContentSpread, LotDisposition, LotSignature, LotStatus
from herbscan.appliance.qa.result_status import ResultStatus
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.outcome import OriginAgreement, Outcome
from herbscan.appliance.records.rounding import round_alike
from herbscan.appliance.results.lot_summary import MAX_LISTED, lot_exceptions, missing_lines
from herbscan.appliance.results.remarks import FLAGS
from herbscan.appliance.results.summary import deciding_values, limit_text, range_text
from herbscan.models.language import _, listed, sentences


class ContainerLine(NamedTuple):
    """One container. `outcome` is what it means for the lot, and `values` pairs each value with its interval."""

    result: Result
    outcome: Outcome
    headline: str
    values: list[tuple[str, str]]
    origin: str
    remarks: str
    is_exception: bool

    @property
    def values_text(self) -> str:
        return "; ".join(f"{value} ({interval})" for value, interval in self.values)


class Statement(NamedTuple):
    """A headline with its mark, and the sentences under it."""

    outcome: Outcome
    title: str
    explanation: str


def container_lines(status: LotStatus) -> list[ContainerLine]:
    remarks = {exception.result.id: exception.remarks for exception in lot_exceptions(status)}
    return [_container_line(status, sample, remarks.get(sample.result.id)) for sample in status.samples]


def lot_decision(status: LotStatus) -> Statement:
    """State a lot's decision, with what it rests on and what it still waits for."""
    failed = [sample.result.sample_id for sample in status.counted if status.outcome_of(sample) == Outcome.FAIL]
    by_hplc = sum(sample.result.final.by_hplc for sample in status.counted)
    explanation = sentences(
        _("Containers scanned: {progress}.", progress=status.progress_text),
        _("Decided by HPLC: {count}.", count=by_hplc) * bool(by_hplc),
        _("Failed: {samples}.", samples=listed(failed, MAX_LISTED)) * bool(failed),
        *missing_lines(status),
        _("The lot is not registered, so this covers only the samples that name it.") * (not status.lot.id),
    )
    return Statement(status.decision, _("Lot decision: {outcome}", outcome=status.decision.label), explanation)


def lot_disposition(status: LotStatus) -> Statement:
    """State whether QA has released or rejected a lot."""
    if signature := status.signature:
        mark = Outcome.PASS if signature.disposition == LotDisposition.RELEASED else Outcome.FAIL
        return Statement(mark, signature.disposition.label, _signature_text(signature))
    if not status.signatures:
        return Statement(Outcome.INCOMPLETE, _("Not released"), _("QA has not signed this lot."))
    last = status.signatures[-1]
    ended = _(
        "The lot has changed, so this signature has ended: {signature}",
        signature=f"{last.disposition.label}  ·  {_signature_text(last)}",
    )
    return Statement(Outcome.INCOMPLETE, _("Not released"), ended)


def spread_header() -> list[str]:
    return [_("Content"), _("Unit"), _("Limit"), _("Mean"), _("SD"), _("Lowest to highest"), _("Odd one out")]


def spread_cells(spread: ContentSpread) -> list[str]:
    limit = spread.limit
    mean, lowest, highest = round_alike([spread.mean, spread.lowest, spread.highest], limit)
    return [
        spread.content.short_title(),
        spread.content.unit,
        limit_text(limit.low, limit.high) if limit else "–",
        mean,
        "–" if spread.sd is None else f"{spread.sd:.{len(mean.partition('.')[2])}f}",
        range_text(lowest, highest),
        spread.odd.sample_id if spread.odd else "–",
    ]


def _signature_text(signature: LotSignature) -> str:
    return "  ·  ".join(filter(None, [signature.author_name, minute_text(signature.at), signature.reason]))


def _container_line(status: LotStatus, sample: FollowUp, remarks: list[str] | None) -> ContainerLine:
    result, outcome, shown = sample.result, status.outcome_of(sample), ResultStatus(*sample)
    own_outcome, headline = shown.outcome_and_headline()
    lines = shown.summary().lines if remarks is not None else None
    # The values speak for the contents, and the origin that was found has its own column.
    findings = [text for line in (lines or ())[:3] if line.is_adverse for text in line.text.splitlines()]
    if lines and lines.origin.is_adverse and result.agreement == OriginAgreement.INCONSISTENT:
        findings.remove(lines.origin.text.splitlines()[1])
    repeated = _(FLAGS[ResultFlag.MISMATCH]) if lines and lines.origin.is_adverse else ""
    others = listed(remark for remark in remarks or () if remark != repeated)
    return ContainerLine(
        result,
        outcome,
        headline if own_outcome == outcome else outcome.label,
        deciding_values(result),
        (result.answer and result.answer.origin) or "",
        "  ·  ".join(filter(None, [*findings, *others.splitlines()])),
        remarks is not None,
    )

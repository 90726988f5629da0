"""Describes a lot in words: what is still missing, and the exceptions that QA sees before signing."""

from typing import NamedTuple

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.follow_ups import FollowUp
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.remarks import flag_texts
from herbscan.models.language import N_, _, listed

MAX_LISTED = 12
PLAIN = Outcome.PASS, Outcome.MEASURED, Outcome.RECOGNISED
AWAITED = {
    Outcome.REVIEW: N_("Waiting for QA: {samples}."),
    Outcome.CONFIRM: N_("Waiting for HPLC: {samples}."),
}


class LotException(NamedTuple):
    """A container that QA should look at, what it means for the lot, and any remarks on it."""

    result: Result
    outcome: Outcome
    remarks: list[str]

    @property
    def text(self) -> str:
        return listed(self.remarks)


def lot_headline(status: LotStatus) -> str:
    """Give a lot's number, progress and decision, and its signature if it has one, on one line."""
    line = _(
        "Lot {lot}, {progress}: {outcome}",
        lot=status.lot.number,
        progress=status.progress_text,
        outcome=status.decision.label,
    )
    return "  ·  ".join(
        [
            line,
            *([status.signature.disposition.label] if status.signature else []),
            *[_("SIMULATED")] * status.simulated,
        ]
    )


def missing_lines(status: LotStatus) -> list[str]:
    """List what the lot's decision still waits for."""
    lines = []
    if (left := status.planned - status.scanned) > 0:
        lines.append(_("Containers still to scan: {count}.", count=left))
    if status.strays:
        samples = listed((stray.sample_id for stray in status.strays), MAX_LISTED)
        lines.append(
            _("Several suppliers share this lot number. Amend these to name theirs: {samples}.", samples=samples)
        )
    for outcome, text in AWAITED.items():
        if waiting := [sample.result.sample_id for sample in status.counted if status.outcome_of(sample) == outcome]:
            lines.append(_(text, samples=listed(waiting, MAX_LISTED)))
    return lines


def lot_exceptions(status: LotStatus) -> list[LotException]:
    """List the containers that are not plain passes, in the order of scanning."""
    found = (
        LotException(sample.result, status.outcome_of(sample), _remarks(status, sample)) for sample in status.samples
    )
    return [exception for exception in found if exception.text or exception.outcome not in PLAIN]


def _remarks(status: LotStatus, sample: FollowUp) -> list[str]:
    result = sample.result
    odd = [
        spread.content.short_title()
        for spread in status.spreads
        if spread.odd is result and (spread.limit or spread is status.spreads[0])
    ]
    remarks = [
        _("accepted by QA") * bool(result.ruling and not result.is_rejected),
        _("rejected by QA") * result.is_rejected,
        _("in doubt after a failed check") * sample.is_doubted,
        _("withdrawn after a failed check") * sample.is_withdrawn,
        _("not of the lot's declared origin") * status.contradicts_origin(result),
        _("the odd one out in {contents}", contents=listed(odd)) * bool(odd),
        _("its attempt that counts names another lot") * (result.id in status.borrowed),
        *flag_texts(result),
    ]
    return list(filter(None, remarks))

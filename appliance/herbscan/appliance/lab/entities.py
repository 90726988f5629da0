"""A stored result, and the decision, signature and flags that follow from its records."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from herbscan.appliance.lab.review_records import ENDS_SIGNATURE, Review, ReviewAction
from herbscan.appliance.records.assay import Assay
from herbscan.appliance.records.gate_findings import GateFinding, GateState, on_instrument, overall_state
from herbscan.appliance.records.outcome import (
    FinalOutcome,
    OriginAgreement,
    Outcome,
    close_origins,
    compare_origins,
    final_outcome,
    is_unclear,
    outcome_of,
)
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.used_instruments import UsedInstrument, joined
from herbscan.models.answer import Answer, Cell, Status
from herbscan.models.common.stored_message import stored_text
from herbscan.models.language import in_language
from herbscan.models.method import Method
from herbscan.models.product import Limit
from herbscan.models.verdict import Verdict


class SampleKey(NamedTuple):
    """What tells a sample from the others of its product. `id_scope` is the ID of its registered lot, if it has one."""

    sample_id: str
    id_scope: int | None = None


class Attempt(NamedTuple):
    """One result in the history of a sample. `counts` marks the one that gives the sample's answer."""

    id: int
    started_at: datetime
    outcome: Outcome
    rescan_reason: str
    counts: bool


class ResultFlag(StrEnum):
    """What makes a result an exception, the gravest first."""

    HELD = "held"
    FAIL = "fail"
    REVIEW = "review"
    MISMATCH = "mismatch"
    OVERRIDE = "override"
    UNGATED = "ungated"
    HPLC = "hplc"
    REJUDGED = "rejudged"
    RESCAN = "rescan"
    AMENDED = "amended"
    CONFIRM = "confirm"
    NO_VERDICT = "no_verdict"
    NO_ANSWER = "no_answer"
    UNCHECKED = "unchecked"
    REPACKED = "repacked"
    FEW_SCANS = "few_scans"


@dataclass(frozen=True, eq=False)
class Result:
    """One attempt at a sample. With no `answer` it is incomplete, and `interruption` says why if that is known.

    `sample` is as amended. `history` holds every attempt with its `key` and product, itself too; practice has its own.
    `method` has the limits that judged it, which are those of `specification_version` if that is set.
    """

    id: int
    started_at: datetime
    ended_at: datetime | None
    sample: SampleDetails
    operator: str | None
    rescan_reason: str
    method: Method
    method_sha256: str
    instruments: tuple[UsedInstrument, ...]  # one for each of the method's tables
    planned_scans: int
    positions: tuple[int, ...]  # of each scan's instrument
    simulated: bool
    draft: bool
    software_version: str
    answer: Answer | None
    interruption: str | None
    replaced: dict[int, int]  # from an odd scan's number to that of the scan taken in its place
    reviews: tuple[Review, ...]
    history: tuple[Attempt, ...] = ()
    assay: Assay | None = None
    bench: str = ""
    specification_version: int | None = None
    rejudges: int | None = None  # the result whose scans it judges again
    is_ungated: bool = False  # real, but from a source that passes no instrument checks
    id_scope: int | None = None

    @property
    def key(self) -> SampleKey:
        return SampleKey(self.sample.sample_id, self.id_scope)

    @property
    def product(self) -> str:
        return self.method.product.name

    @property
    def scans(self) -> int:
        return len(self.positions)

    @property
    def instrument_model(self) -> str:
        return joined(instrument.model for instrument in self.instruments)

    @property
    def instrument_serial(self) -> str:
        return joined(instrument.serial for instrument in self.instruments)

    @property
    def gates(self) -> tuple[GateFinding, ...]:
        return tuple(finding for instrument in self.instruments for finding in instrument.gates)

    @property
    def limits(self) -> tuple[Limit, ...]:
        """The limits that judge it. Example limits judge only practice."""
        return self.method.product.limits_for(simulated=self.simulated)

    @property
    def main_content(self) -> str | None:
        """The content that a list shows: the first with a limit, or else the first."""
        return next(iter([limit.content for limit in self.limits] or self.method.content_names), None)

    def value_of(self, content: str | None) -> float | None:
        """Return a content as HPLC measured it or, failing that, as it was predicted."""
        if self.assay and content in self.assay.contents:
            return self.assay.contents[content].value
        return self.answer.contents[content].value if self.answer and content in self.answer.contents else None

    @property
    def sample_id(self) -> str:
        return self.sample.sample_id

    @property
    def lot(self) -> str:
        return self.sample.lot

    @property
    def supplier(self) -> str:
        return self.sample.supplier

    @property
    def declared_origin(self) -> str:
        return self.sample.declared_origin

    @cached_property
    def outcome(self) -> Outcome:
        """The decision on the scans and the declared origin. Once signed, it is the one that was signed."""
        if signature := self.signature:
            return Outcome(signature.old or signature.new or "")
        return outcome_of(self.method, self.answer, self.declared_origin)

    @cached_property
    def final(self) -> FinalOutcome:
        """The whole decision, which every screen, report and record shows. Once signed, it is the signed one."""
        assay, ruling, signature = self.assay, self.ruling, self.signature
        if self.has_earlier_signature or not (self.answer and self.outcome.is_valid):
            # With no valid scan nothing vouches for its identity, so HPLC can fail it but not pass it.
            if assay and assay.verdict and (self.has_earlier_signature or assay.verdict == Verdict.FAIL):
                return FinalOutcome(Outcome(assay.verdict), "hplc")
            is_doubtful = assay and self.outcome == Outcome.PASS and is_unclear(assay, self.limits)
            return FinalOutcome(Outcome.CONFIRM, "hplc") if is_doubtful else FinalOutcome(self.outcome)
        if self.is_rejected:
            return FinalOutcome(Outcome.FAIL, "qa")
        final = FinalOutcome(self.outcome)
        if assay or ruling:
            final = final_outcome(self.method, self.answer, self.declared_origin, assay, is_accepted=ruling is not None)
        return final._replace(outcome=Outcome(signature.new or "")) if signature else final

    @property
    def ruling(self) -> Review | None:
        """QA's decision on the review, if it needed one. An amendment undoes an acceptance, but no rejection."""
        ruling = self.last(ReviewAction.ACCEPT, ReviewAction.REJECT)
        is_undone = (
            ruling and ruling.action == ReviewAction.ACCEPT and any(one.id > ruling.id for one in self.amendments)
        )
        return None if is_undone else ruling

    @property
    def is_rejected(self) -> bool:
        return self.ruling is not None and self.ruling.action == ReviewAction.REJECT

    @property
    def rejudged_as(self) -> int | None:
        """The result that judged these scans again under another product. This one then counts for nothing."""
        return int(review.new or 0) if (review := self.last(ReviewAction.REJUDGE)) else None

    @property
    def has_earlier_signature(self) -> bool:
        """Whether it was signed in lab format 0003, whose rules then still decide it."""
        return self.signature is not None and self.signature.old is None

    @property
    def agreement(self) -> OriginAgreement | None:
        """Whether the scan bears out the declared origin, or None if none was declared."""
        agreement = compare_origins(self.method, self.declared_origin, self.answer)
        was_inconclusive = self.has_earlier_signature and self.answer and close_origins(self.answer)
        return (
            OriginAgreement.INCONCLUSIVE
            if was_inconclusive and agreement == OriginAgreement.INCONSISTENT
            else agreement
        )

    @property
    def attempt(self) -> int:
        """Which attempt at its sample this is, counting from 1."""
        return sum(attempt.id <= self.id for attempt in self.history)

    @property
    def attempts(self) -> int:
        return len(self.history)

    @property
    def counted_id(self) -> int | None:
        return next((attempt.id for attempt in self.history if attempt.counts), None)

    @property
    def representative_id(self) -> int:
        """The ID of the attempt that represents the sample: the one that counts or, where none does, the last."""
        return self.counted_id or self.history[-1].id

    @property
    def counts(self) -> bool:
        return self.counted_id == self.id

    @property
    def amendments(self) -> list[Review]:
        return [review for review in self.reviews if review.action == ReviewAction.AMEND]

    @property
    def signature(self) -> Review | None:
        """The signature in force, if any.

        It ends when the record changes: by an amendment, HPLC values, QA's decision on a review, a judgement under
        another product, or an answer to a sample that was signed without one.
        """
        last = self.last(ReviewAction.SIGN, *ENDS_SIGNATURE)
        if last is None or last.action != ReviewAction.SIGN:
            return None
        if last.old is not None and last.assay_id != (self.assay.id if self.assay else None):
            return None
        return None if last.new == Outcome.INCOMPLETE and self.answer else last

    @property
    def signed(self) -> bool:
        return self.signature is not None

    @property
    def hold(self) -> Review | None:
        last = self.last(ReviewAction.HOLD, ReviewAction.RELEASE)
        return last if last and last.action == ReviewAction.HOLD else None

    @property
    def held(self) -> bool:
        return self.hold is not None

    @property
    def flags(self) -> list[ResultFlag]:
        outcome, states = self.outcome, {finding.state for finding in self.gates}
        lacks_verdict = outcome == Outcome.UNKNOWN or (outcome != Outcome.FAIL and self._lacks_verdict)
        is_earlier = self.answer is not None and self.answer.identity is None  # keeps its flags of lab format 0003
        applies = {
            ResultFlag.HELD: self.held,
            ResultFlag.FAIL: outcome == Outcome.FAIL,
            ResultFlag.REVIEW: outcome == Outcome.REVIEW and not is_earlier,
            ResultFlag.MISMATCH: self.agreement == OriginAgreement.INCONSISTENT,
            ResultFlag.OVERRIDE: GateState.OVERRIDDEN in states,
            ResultFlag.UNGATED: self.is_ungated and not self.has_earlier_signature,
            ResultFlag.HPLC: not self.has_earlier_signature and self._is_changed_by_hplc,
            ResultFlag.REJUDGED: bool(self.rejudges or self.rejudged_as),
            ResultFlag.RESCAN: self.attempts > 1 or bool(self.rescan_reason),
            ResultFlag.AMENDED: bool(self.amendments),
            ResultFlag.CONFIRM: outcome == Outcome.CONFIRM and not (is_earlier and lacks_verdict),
            ResultFlag.NO_VERDICT: lacks_verdict,
            ResultFlag.NO_ANSWER: not outcome.is_valid,
            ResultFlag.UNCHECKED: GateState.PENDING in states,
            ResultFlag.REPACKED: bool(self.replaced),
            ResultFlag.FEW_SCANS: outcome.is_valid and self._has_few_scans,
        }
        return [flag for flag in ResultFlag if applies[flag]]

    @property
    def _has_few_scans(self) -> bool:
        usual = self.method.usual_scans_by_table
        return any(self.positions.count(position) < scans for position, scans in enumerate(usual))

    @property
    def _lacks_verdict(self) -> bool:
        """Whether the method does not know the sample, or cannot measure a content that has a limit."""
        answer = self.answer
        return bool(answer and (answer.status == Status.OUT_OF_DOMAIN or (answer.limits and not answer.verdict)))

    @property
    def _is_changed_by_hplc(self) -> bool:
        """Whether HPLC gave another outcome than the scans did, or its values were corrected."""
        is_corrected = any(review.action == ReviewAction.ASSAY and review.old for review in self.reviews)
        return is_corrected or (self.final.by_hplc and self.final.outcome != self.outcome)

    @property
    def state(self) -> tuple[int, ...]:
        """A value that changes whenever anything that a reviewer or a report shows of this result does."""
        ended = sum(attempt.outcome != Outcome.INCOMPLETE for attempt in self.history)
        attempt_ids = (attempt.id for attempt in self.history)
        return self.id, self.scans, len(self.reviews), self.counted_id or 0, ended, *attempt_ids

    def interruption_text(self) -> str:
        """Return why the scan was interrupted, in the current language, or nothing if that is not known."""
        return stored_text(self.interruption or "")

    def last(self, *actions: ReviewAction) -> Review | None:
        """Return the latest review with one of these actions."""
        for review in reversed(self.reviews):
            if review.action in actions:
                return review
        return None

    def row(self) -> dict[str, Cell]:
        """Return the row that `predict` gives, followed by the lab's own columns.

        It is for programs, so always English.
        """
        answer, signature = self.answer or Answer(self.scans, Status.INVALID, self.simulated), self.signature
        with in_language("en"):
            row, why = answer.row(self.sample_id, self.method.content_names), self.interruption_text()
            gate_notes = " ".join(
                on_instrument(finding.instrument, f"{finding.gate.label}: {finding.text()}") for finding in self.gates
            )
        if self.answer is None:
            row["reason"] = f"Incomplete: {self.scans} of {self.planned_scans} scans. {why}".strip()
        return row | {
            "simulated": self.simulated,
            "result_id": self.id,
            "started_at": self.started_at.isoformat(timespec="seconds"),
            "complete": self.answer is not None,
            "draft": self.draft,
            "declared_origin": self.declared_origin or None,
            "method_sha256": self.method_sha256,
            "instrument_model": self.instrument_model,
            "instrument_serial": self.instrument_serial,
            "gates": overall_state(self.gates).value,
            "gate_notes": gate_notes,
            "replaced_scans": len(self.replaced),
            "lot": self.lot or None,
            "supplier": self.supplier or None,
            "moisture_percent": self.sample.moisture_percent,
            "operator": self.operator,
            "attempt": self.attempt,
            "rescan_reason": self.rescan_reason or None,
            "counts": self.counts,
            "signed_by": signature.author if signature else None,
            "signed_at": signature.at.isoformat(timespec="seconds") if signature else None,
            "held": self.held,
            "flags": " ".join(self.flags),
            "product": self.product,
            "decision": decision.value if (decision := self.final.outcome.decision) else None,
            "decided_by": self.final.by,
        }

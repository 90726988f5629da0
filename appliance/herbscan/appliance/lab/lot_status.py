"""A lot as it stands: its containers, its progress, its one decision and its signature."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from math import sqrt
from statistics import fmean, median, stdev
from typing import NamedTuple

from herbscan.appliance.lab.deliveries import Lot
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.follow_ups import FollowUp
from herbscan.appliance.records.outcome import OriginAgreement, Outcome, compare_origins
from herbscan.appliance.records.student import student_t
from herbscan.appliance.records.typed_text import search_key
from herbscan.models.decision import refutations_of
from herbscan.models.language import _
from herbscan.models.product import Content, Limit
from herbscan.models.reasons import Cause

GRAVEST_FIRST = Outcome.FAIL, Outcome.REVIEW, Outcome.CONFIRM, Outcome.MEASURED, Outcome.RECOGNISED, Outcome.PASS
ODD_SIGNIFICANCE = 0.05
MAX_ODD_T = 15  # among three containers the test asks for 38, and would miss one that anybody can see is odd
MIN_FOR_ODD = 3


class LotDisposition(StrEnum):
    """What QA does with a lot."""

    RELEASED = "released"
    REJECTED = "rejected"

    @property
    def label(self) -> str:
        return _("Lot released") if self == LotDisposition.RELEASED else _("Lot rejected")


class LotSignature(NamedTuple):
    """QA's signed disposition of a lot, with the decision that the lot had then."""

    id: int
    at: datetime
    disposition: LotDisposition
    outcome: Outcome
    author: str | None
    author_name: str
    reason: str
    state_sha256: str


class ContentSpread(NamedTuple):
    """One content across a lot's containers, by HPLC where it was measured. `odd` is the odd one out, if any."""

    content: Content
    limit: Limit | None
    samples: int
    mean: float
    sd: float | None
    lowest: float
    highest: float
    odd: Result | None

    def row(self) -> dict[str, object]:
        figures = {name: getattr(self, name) for name in ("samples", "mean", "sd", "lowest", "highest")}
        bounds = {"limit_low": self.limit and self.limit.low, "limit_high": self.limit and self.limit.high}
        return (
            {"quantity": self.content.name, "unit": self.content.unit}
            | figures
            | bounds
            | {"odd_sample": self.odd and self.odd.sample_id}
        )


@dataclass(frozen=True, eq=False)
class LotStatus:
    """A lot with one entry in `samples` for each sample ID: the attempt that represents it.

    `borrowed` numbers those that represent a sample which was scanned for this lot, but themselves name another.
    `waiting` are its IDs on the worklist. `strays` bear its product and number but no supplier, where several suppliers
    share that number. `signatures` holds every one that it has had, oldest first.
    """

    lot: Lot
    samples: list[FollowUp]
    borrowed: set[int]
    waiting: list[str]
    strays: list[Result]
    signatures: list[LotSignature]

    @property
    def simulated(self) -> bool:
        return any(sample.result.simulated for sample in self.samples)

    @cached_property
    def counted(self) -> list[FollowUp]:
        """The samples that count towards the plan."""
        return [sample for sample in self.samples if _counts(sample)]

    @property
    def scanned(self) -> int:
        """How many containers have a valid result. IDs that differ only in case or width are one container."""
        return len({search_key(sample.result.sample_id) for sample in self.counted})

    @property
    def planned(self) -> int:
        """How many containers must be scanned. An unregistered lot needs all that have been begun or listed."""
        if self.lot.id:
            return self.lot.planned
        begun = {sample.result.sample_id for sample in self.samples if not sample.result.rejudged_as}
        return max(len(set(map(search_key, [*begun, *self.waiting]))), 1)

    @property
    def progress_text(self) -> str:
        return _("{scanned} of {planned}", scanned=self.scanned, planned=self.planned)

    def outcome_of(self, sample: FollowUp) -> Outcome:
        """Return what a sample means for the lot."""
        result, final = sample.result, sample.result.final
        if not _counts(sample):
            return Outcome.INVALID if result.answer else Outcome.INCOMPLETE
        is_barred = result.held or result.id in self.borrowed or (sample.is_doubted and not final.by_hplc)
        needs_person = is_barred or final.outcome == Outcome.UNKNOWN or self.contradicts_origin(result)
        return Outcome.REVIEW if needs_person and final.outcome != Outcome.FAIL else final.outcome

    def contradicts_origin(self, result: Result) -> bool:
        """Return whether a sample fails to bear out the lot's declared origin, and was not itself judged by that."""
        if not (declared := self.lot.declared_origin):
            return False
        if (
            result.answer
            and not result.declared_origin
            and Cause.ORIGIN_REFUTED in refutations_of(result.answer, declared)
        ):
            return True
        is_inconsistent = compare_origins(result.method, declared, result.answer) == OriginAgreement.INCONSISTENT
        return is_inconsistent and result.agreement != OriginAgreement.INCONSISTENT

    @cached_property
    def decision(self) -> Outcome:
        """`INCOMPLETE` until the plan is met, and then the gravest of its containers' outcomes."""
        if self.scanned < self.planned or self.strays:
            return Outcome.INCOMPLETE
        return min(map(self.outcome_of, self.counted), key=GRAVEST_FIRST.index)

    @cached_property
    def spreads(self) -> list[ContentSpread]:
        """The contents that have values, those with a limit first."""
        if not (results := [sample.result for sample in self.counted]):
            return []
        limits = {limit.content: limit for limit in results[-1].limits}
        contents = sorted(results[-1].method.product.contents, key=lambda content: content.name not in limits)
        spreads = (_spread(content, limits.get(content.name), results) for content in contents)
        return [spread for spread in spreads if spread]

    @cached_property
    def state_sha256(self) -> str:
        """A hash that changes whenever anything does that a signature of the lot covers."""
        state = self.lot.revision_id, [sample.state for sample in self.samples], [stray.id for stray in self.strays]
        return hashlib.sha256(json.dumps(state).encode()).hexdigest()

    @property
    def signature(self) -> LotSignature | None:
        """The signature in force, if any. Any change to the lot or to one of its samples ends it."""
        last = self.signatures[-1] if self.signatures else None
        return last if last and last.state_sha256 == self.state_sha256 else None

    def row(self) -> dict[str, object]:
        """Return the lot's fields for programs."""
        lot, signature = self.lot, self.signature
        return {
            "lot": lot.number,
            "product": lot.product,
            "supplier": lot.supplier or None,
            "declared_origin": lot.declared_origin or None,
            "decision": self.decision.value,
            "containers": lot.containers,
            "plan": lot.plan.code if lot.plan else None,
            "planned": self.planned,
            "scanned": self.scanned,
            "simulated": self.simulated,
            "disposition": signature.disposition.value if signature else None,
            "signed_by": signature.author if signature else None,
            "signed_at": signature.at.isoformat(timespec="seconds") if signature else None,
        }


def _counts(sample: FollowUp) -> bool:
    result = sample.result
    return result.outcome.is_valid and not result.rejudged_as and (not sample.is_withdrawn or result.final.by_hplc)


def _spread(content: Content, limit: Limit | None, results: list[Result]) -> ContentSpread | None:
    comparable = [
        result
        for result in results
        if any((one.name, one.unit) == (content.name, content.unit) for one in result.method.product.contents)
    ]
    values = {result: value for result in comparable if (value := result.value_of(content.name)) is not None}
    if not (numbers := list(values.values())):
        return None
    sd = stdev(numbers) if numbers[1:] else None
    return ContentSpread(
        content, limit, len(numbers), fmean(numbers), sd, min(numbers), max(numbers), _odd_one(content.name, values)
    )


def _odd_one(name: str, values: dict[Result, float]) -> Result | None:
    """Find the container that is an outlier by Grubbs's test, and further from the others than its own interval."""
    if len(values) < MIN_FOR_ODD:
        return None
    middle = median(values.values())
    furthest = max(values, key=lambda result: abs(values[result] - middle))
    others = [value for result, value in values.items() if result is not furthest]
    estimate = furthest.answer.contents.get(name) if furthest.answer else None
    t = min(student_t(len(others) - 1, ODD_SIGNIFICANCE / len(values)), MAX_ODD_T)
    scatter = t * stdev(others) * sqrt(1 + 1 / len(others))
    allowed = max(scatter, estimate.high - estimate.value if estimate else 0)
    return furthest if abs(values[furthest] - fmean(others)) > allowed else None

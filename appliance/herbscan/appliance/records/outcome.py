"""Summing up an answer in one word, and comparing it with the declared origin."""

import re
from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from functools import lru_cache
from typing import Literal, NamedTuple

from herbscan.appliance.records.assay import Amount, Assay, hplc_verdict
from herbscan.appliance.records.typed_text import search_key
from herbscan.models.answer import Answer, Status
from herbscan.models.decision import REFUTATIONS, Decision, decide, refutations_of
from herbscan.models.language import N_, Language, _, current_language
from herbscan.models.method import Method
from herbscan.models.product import Limit, Named, Product
from herbscan.models.reasons import Cause
from herbscan.models.verdict import Verdict

_ADDRESS_MARKS = re.compile(r"[,;/()\[\]、·]| - ")
_CHINESE_NAME = re.compile(r"[\u4e00-\u9fff]{2,}")


class Outcome(StrEnum):
    """An answer in one word: its decision, or why it has none."""

    PASS = "pass"
    CONFIRM = "confirm"
    REVIEW = "review"
    FAIL = "fail"
    MEASURED = "measured"
    RECOGNISED = "recognised"
    UNKNOWN = "unknown"  # only in what was signed in lab format 0003, which had no `review`
    INVALID = "invalid"
    INCOMPLETE = "incomplete"

    @property
    def is_valid(self) -> bool:
        """Whether it says something about the sample, if only that the method does not know it."""
        return self not in (Outcome.INVALID, Outcome.INCOMPLETE)

    @property
    def decision(self) -> Decision | None:
        return next((decision for decision in Decision if decision.value == self.value), None)

    @property
    def label(self) -> str:
        return _(LABELS[self])


class FinalOutcome(NamedTuple):
    """A sample's outcome once HPLC and QA's decision on a review are taken into account, and which settled it."""

    outcome: Outcome
    by: Literal["nir", "hplc", "qa"] = "nir"

    @property
    def by_hplc(self) -> bool:
        return self.by == "hplc"


class OriginAgreement(StrEnum):
    """Whether a scan bears out the declared origin."""

    CONSISTENT = "consistent"
    INCONSISTENT = "inconsistent"
    INCONCLUSIVE = "inconclusive"
    NOT_COVERED = "not_covered"

    @property
    def label(self) -> str:
        return _(LABELS[self])


LABELS: dict[str, str] = {
    Outcome.PASS: N_("Pass"),
    Outcome.CONFIRM: N_("Confirm by HPLC"),
    Outcome.REVIEW: N_("Needs review"),
    Outcome.FAIL: N_("Fail"),
    Outcome.MEASURED: N_("Measured"),
    Outcome.RECOGNISED: N_("Recognised"),
    Outcome.UNKNOWN: N_("No verdict"),
    Outcome.INVALID: N_("Invalid"),
    Outcome.INCOMPLETE: N_("Incomplete"),
    OriginAgreement.CONSISTENT: N_("consistent with the scan"),
    OriginAgreement.INCONSISTENT: N_("not consistent with the scan"),
    OriginAgreement.INCONCLUSIVE: N_("the scan is inconclusive"),
    OriginAgreement.NOT_COVERED: N_("not covered by this method"),
}


def basis_label(basis: str) -> str:
    return {"dried": _("dried basis"), "as is": _("as is")}.get(basis, _("basis not stated"))


def outcome_of(method: Method, answer: Answer | None, declared_origin: str = "") -> Outcome:
    """Return the decision on an answer or, where there is none, the reason."""
    if answer is None:
        return Outcome.INCOMPLETE
    if answer.status == Status.INVALID:
        return Outcome.INVALID
    contradicts_origin = compare_origins(method, declared_origin, answer) == OriginAgreement.INCONSISTENT
    if decision := decide(method, answer, declared_origin, contradicts_origin=contradicts_origin):
        return Outcome(decision)
    return Outcome.MEASURED if answer.contents else Outcome.RECOGNISED


def final_outcome(
    method: Method, answer: Answer, declared_origin: str, assay: Assay | None, *, is_accepted: bool
) -> FinalOutcome:
    """Decide on a valid answer, with HPLC's verdict in place of the predicted one.

    HPLC clears no mismatch and no review. A review that QA has accepted is left to the contents.
    """
    if is_accepted:
        reasons = tuple(reason for reason in answer.reasons if reason.cause not in REFUTATIONS)
        answer, declared_origin = replace(answer, status=Status.OK, reasons=reasons), ""
    verdict = answer.verdict
    if assay and assay.verdict:
        verdict = assay.verdict
    elif assay and verdict == Verdict.PASS and _leaves_doubt(assay, method.product, answer):
        verdict = Verdict.CONFIRM
    outcome = outcome_of(method, replace(answer, verdict=verdict), declared_origin)
    if assay and (assay.verdict or verdict != answer.verdict) and outcome.value == verdict:
        return FinalOutcome(outcome, "hplc")
    return FinalOutcome(outcome, "qa" if is_accepted else "nir")


def is_unclear(assay: Assay, limits: Iterable[Limit]) -> bool:
    """Return whether a value below its LOQ could lie on either side of its limit, which is no ground for a pass."""
    return any(limit.content in assay.contents and not hplc_verdict(assay.contents, [limit]) for limit in limits)


def _leaves_doubt(assay: Assay, product: Product, answer: Answer) -> bool:
    """Return whether HPLC values that give no verdict of their own take the ground from a predicted pass.

    A sum of which only some parts were measured must still pass with those values and the other parts' intervals.
    """
    spans = {name: Amount(low, high) for name, (_value, low, high) in answer.contents.items()} | assay.contents
    sums = {}
    for content in product.contents:
        if content.name not in assay.contents and assay.contents.keys() & content.parts:
            lows, highs, _is_sum = zip(*(spans.get(part, Amount(0, None)) for part in content.parts), strict=True)
            sums[content.name] = Amount(sum(lows), None if None in highs else sum(highs))
    return is_unclear(assay, answer.limits) or any(
        hplc_verdict(sums, [limit]) != Verdict.PASS for limit in answer.limits if limit.content in sums
    )


def compare_origins(method: Method, declared_origin: str, answer: Answer | None) -> OriginAgreement | None:
    """Compare the declared origin with the predicted one. Return None if none was declared."""
    if not declared_origin:
        return None
    if (declared := known_origin(method, declared_origin)) is None:
        return OriginAgreement.NOT_COVERED
    if answer is None or answer.origin is None:
        return OriginAgreement.INCONCLUSIVE
    if close := close_origins(answer):
        return OriginAgreement.INCONCLUSIVE if declared.name in close else OriginAgreement.INCONSISTENT
    if declared.name != answer.origin:
        return OriginAgreement.INCONSISTENT
    is_refuted = Cause.ORIGIN_REFUTED in refutations_of(answer, declared_origin)
    return OriginAgreement.INCONCLUSIVE if is_refuted else OriginAgreement.CONSISTENT


def close_origins(answer: Answer) -> tuple[str, ...]:
    """Return the two origins that a scan cannot choose between, or nothing if it can."""
    close = (reason.values for reason in answer.reasons if reason.cause == Cause.CLOSE_ORIGINS)
    return tuple(values[place] for values in close for place in ("first", "second"))


def full_name(named: Named, language: Language | None = None) -> str:
    """Return the title in the reader's language, with the name in brackets where the two differ."""
    title = named.title(language or current_language())
    return title if title == named.name else f"{title} ({named.name})"


def known_origin(method: Method, typed: str) -> Named | None:
    """Find the method's origin that a typed text names, in any language. Return None unless just one fits.

    An origin that is not found is not checked. So case, width and punctuation do not count, and it may be one part of
    an address, as in `Dejiang, Guizhou` and `贵州省德江县`.
    """
    origins = method.product.origins
    if exact := [origin for origin in origins if origin.name == typed]:
        return exact[0]
    whole, parts = _letters(typed), set(map(_letters, _ADDRESS_MARKS.split(search_key(typed))))
    spellings = [(origin, _spellings(origin.name, origin.label, origin.label_zh)) for origin in origins]
    alike = [origin for origin, names in spellings if whole in names] or [
        origin
        for origin, names in spellings
        if any(name in parts or (_CHINESE_NAME.fullmatch(name) and name in whole) for name in names)
    ]
    return alike[0] if len(alike) == 1 else None


@lru_cache(maxsize=1024)
def _spellings(name: str, *labels: str) -> frozenset[str]:
    """Return the letters of an origin's name, of its labels, and of each label with the name after it."""
    return frozenset(map(_letters, (name, *labels, *(label + name for label in labels)))) - {""}


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, search_key(text)))

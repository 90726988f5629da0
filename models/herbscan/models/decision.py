"""The one decision on a sample, from its identity, purity, origin and contents."""

from enum import StrEnum

from herbscan.models.answer import Answer, IdentityStatus, Status
from herbscan.models.method import Method
from herbscan.models.reasons import Cause, Reason
from herbscan.models.verdict import Verdict

REFUTATIONS = Cause.IDENTITY_REFUTED, Cause.ORIGIN_REFUTED


class Decision(StrEnum):
    """The gravest first."""

    FAIL = "fail"
    REVIEW = "review"  # a person decides: HPLC of a marker alone cannot clear it
    CONFIRM = "confirm"  # HPLC decides
    PASS = "pass"


def decide(
    method: Method, answer: Answer | None, declared_origin: str = "", *, contradicts_origin: bool = False
) -> Decision | None:
    """Decide on a sample. Return None if its scans are invalid or incomplete, or there was nothing to judge.

    `contradicts_origin` says that the scan does not bear out the origin on the label.
    """
    if answer is None or answer.status == Status.INVALID:
        return None
    if answer.identity == IdentityStatus.MISMATCH or answer.verdict == Verdict.FAIL:
        return Decision.FAIL
    has_limits = bool(method.product.limits_for(simulated=answer.simulated))
    # HPLC can settle a content that lies beyond the calibrated range, if there is a limit to hold it to.
    is_beyond_range = has_limits and any(reason.cause == Cause.BEYOND_RANGE for reason in answer.reasons)
    if (
        contradicts_origin
        or refutations_of(answer, declared_origin)
        or (answer.status != Status.OK and not is_beyond_range)
    ):
        return Decision.REVIEW
    if has_limits:
        return Decision.PASS if answer.verdict == Verdict.PASS else Decision.CONFIRM
    return Decision.PASS if method.is_specific else None


def refutations_of(answer: Answer, declared_origin: str) -> dict[Cause, Reason]:
    """Return the failed validations that leave a sample to QA. That of origins does so only if one is declared."""
    causes = REFUTATIONS if declared_origin else (Cause.IDENTITY_REFUTED,)
    return {reason.cause: reason for reason in answer.reasons if reason.cause in causes}

"""Withholding a pass where a content, the identity test or the origin model is in doubt."""

from collections.abc import Iterable
from dataclasses import replace

from herbscan.models.answer import Answer, IdentityStatus
from herbscan.models.decision import REFUTATIONS
from herbscan.models.product import Limit
from herbscan.models.reasons import Cause, Reason
from herbscan.models.verdict import Verdict, judge

CONTENT_DOUBTS = Cause.VALIDATION_FAILED, Cause.DRIFT_ALARM


def with_doubts(answer: Answer, reasons: Iterable[Reason]) -> Answer:
    """Add the reasons that are doubts about this answer. One about a limited content makes a pass `confirm`."""
    limited = {limit.content for limit in answer.limits}

    def applies(reason: Reason) -> bool:
        if reason.cause in CONTENT_DOUBTS:
            return answer.verdict == Verdict.PASS and reason.values["content"] in limited
        return reason.cause in REFUTATIONS and answer.identity == IdentityStatus.MATCH

    doubted = replace(answer, reasons=(*answer.reasons, *filter(applies, reasons)))
    return replace(doubted, verdict=Verdict.CONFIRM) if doubts_of(doubted) else doubted


def doubts_of(answer: Answer) -> list[Reason]:
    """List the doubts about an answer's contents."""
    return [reason for reason in answer.reasons if reason.cause in CONTENT_DOUBTS]


def content_verdict(answer: Answer, limit: Limit) -> Verdict:
    """Judge one of an answer's contents, allowing for the doubts that it was stored with."""
    is_doubted = any(reason.values["content"] == limit.content for reason in doubts_of(answer))
    return Verdict.CONFIRM if is_doubted else judge(answer.contents[limit.content], limit)

"""What people do to a stored result: amendments, signatures, holds and decisions."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple


class ReviewAction(StrEnum):
    """What a person can do to a stored result."""

    AMEND = "amend"
    SIGN = "sign"
    HOLD = "hold"
    RELEASE = "release"
    COUNT = "count"  # QA's choice of the attempt that counts
    ASSAY = "assay"  # HPLC values came, or were corrected
    ACCEPT = "accept"  # QA's decision on a sample that needs review
    REJECT = "reject"
    REJUDGE = "rejudge"  # its scans were judged again under another product, in the result that `new` numbers


ENDS_SIGNATURE = ReviewAction.AMEND, ReviewAction.ASSAY, ReviewAction.ACCEPT, ReviewAction.REJECT, ReviewAction.REJUDGE


class Review(NamedTuple):
    """Something that a person did to a result.

    An amendment has `field`, `old` and `new`, and HPLC values have `old` and `new`. A signature has the scans' outcome
    in `old`, the decision in `new`, and the HPLC values that it covers in `assay_id`.
    """

    id: int
    at: datetime
    action: ReviewAction
    author: str | None
    author_name: str
    reason: str
    field: str | None
    old: str | None
    new: str | None
    record_sha256: str | None
    assay_id: int | None = None
    id_scope: int | None = None

"""The rules for scanning a sample ID that the lab already has."""

from herbscan.appliance.lab.access import User
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.sample_identity import KnownSamples
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _, sentences

MAX_VALID_ATTEMPTS = 3
NO_ANSWER = N_("The last attempt gave no answer")
# Stored in English, and printed in the reader's language.
REASONS = (
    NO_ANSWER,
    N_("The cup was badly filled"),
    N_("The wrong sample was in the cup"),
    N_("An instrument fault is suspected"),
    N_("QA asked for a retest"),
)


class KnownIdError(HerbscanError):
    """A sample ID was entered again with no reason for a rescan."""

    def __init__(self, sample_id: str, lot: str = "") -> None:
        super().__init__(
            sentences(
                _(
                    "The sample {sample} has been scanned before. Rescan or mistake? Give a reason to rescan it, or "
                    "correct the ID.",
                    sample=sample_id,
                ),
                _("It is of the lot {lot}. To use its ID in another lot, register both lots.", lot=lot) * bool(lot),
            )
        )


def reason_text(stored: str) -> str:
    """Return a stored reason in the reader's language, unless a person typed it."""
    return _(stored) if stored in REASONS else stored


def require_rescan_allowed(known: KnownSamples, reason: str, user: User | None) -> None:
    """Raise if a rescan could be of several samples, has no reason, or is one too many for this user.

    A lab with no accounts makes drafts only, and may repeat a sample as it likes.
    """
    earlier = known.earlier()
    if user and known.respelt:  # or `tm-01` would start afresh, and could pass, where `TM-01` had failed
        raise HerbscanError(
            _(
                "The lab already has a sample {known}, and {sample} differs from it only in how it is typed. "
                "Type {known} to rescan it, or give this sample another ID.",
                known=known.respelt[0].sample_id,
                sample=known.new_key.sample_id,
            )
        )
    if not earlier or user is None:
        return
    if not reason:
        raise KnownIdError(earlier[0].sample_id, earlier[-1].lot)
    valid = sum(result.outcome.is_valid for result in earlier)
    if valid >= MAX_VALID_ATTEMPTS and Right.REVIEW not in user.role.rights:
        raise AccessError(
            _(
                "The sample {sample} has {count} valid attempts, and only QA may add another. Ask QA.",
                sample=earlier[0].sample_id,
                count=valid,
            )
        )

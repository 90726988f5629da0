"""The reasons for holds that herbscan places by itself.

They are stored in English. A lab of format 0003 may also hold them in Chinese, so those translations must not change.
"""

from herbscan.appliance.lab.entities import Result
from herbscan.models.language import LANGUAGES, N_, _, in_language

OVERTURNED = N_("HPLC failed this sample, and HPLC decides")
FAILED_CHECK = N_("Touched by a failed instrument check")
FAILED_VALIDATION = N_("Its method has failed a validation since this scan")


def is_held_for(result: Result, reason: str) -> bool:
    """Return whether a result is on hold for one of the reasons above, in whichever language it was stored."""
    return result.hold is not None and _message_id(result.hold.reason) == reason


def hold_text(stored: str) -> str:
    """Return a stored reason in the reader's language, unless a person typed it."""
    return _(message) if (message := _message_id(stored)) else stored


def _message_id(stored: str) -> str | None:
    for language in LANGUAGES:
        with in_language(language):
            for reason in OVERTURNED, FAILED_CHECK, FAILED_VALIDATION:
                if stored == _(reason):
                    return reason
    return None

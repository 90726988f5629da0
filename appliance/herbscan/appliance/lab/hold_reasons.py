"""The holds that herbscan places by itself. A reason is stored in the language of whoever caused the hold."""

from herbscan.appliance.lab.records import Result
from herbscan.models.language import LANGUAGES, N_, _, in_language

OVERTURNED = N_("HPLC failed this sample, and HPLC decides")
FAILED_CHECK = N_("Touched by a failed instrument check")


def is_held_for(result: Result, marked_reason: str) -> bool:
    return result.hold is not None and _marked(result.hold.reason) == marked_reason


def hold_text(stored: str) -> str:
    """In the reader's language, unless a person typed it."""
    return _(marked) if (marked := _marked(stored)) else stored


def _marked(stored: str) -> str | None:
    for language in LANGUAGES:
        with in_language(language):
            for reason in OVERTURNED, FAILED_CHECK:
                if stored == _(reason):
                    return reason
    return None

"""Text that people type into a record."""

import unicodedata

from herbscan.models.errors import HerbscanError

MAX_TEXT_CHARACTERS = 200


def one_line(what: str, typed: str) -> str:
    text = typed.strip()
    if len(text) > MAX_TEXT_CHARACTERS:
        raise HerbscanError(f"The {what} has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS}. Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise HerbscanError(f"The {what} {text!r} holds a line break or another unprintable character. Type it again.")
    return text


def checked_sample_id(typed: str) -> str:
    if not typed.strip():
        raise HerbscanError("The sample ID is empty. Type it, or read its barcode.")
    return one_line("sample ID", typed)


def checked_note(typed: str) -> str:
    if not typed.strip():
        raise HerbscanError("The note is empty. Say what was found or done; it stays on record.")
    return one_line("note", typed)

"""Every marked message has one Chinese translation with the same blanks, and no catalogue holds any other."""

from collections import Counter
from string import Formatter

import polib
from babel.messages.extract import extract_from_dir

import herbscan
from herbscan.models.language import catalogue_paths

MARKED = {
    message
    for root in herbscan.__path__
    for _, _, message, _, _ in extract_from_dir(root, keywords={"_": None, "N_": None})
}
ENTRIES = [entry for path in catalogue_paths("zh") for entry in polib.pofile(str(path))]


def blanks(message):
    return {name for _, name, _, _ in Formatter().parse(message) if name is not None}


def test_no_message_is_untranslated():
    assert sorted(MARKED - {entry.msgid for entry in ENTRIES if entry.translated()}) == []


def test_no_translation_is_left_over():
    assert sorted({entry.msgid for entry in ENTRIES} - MARKED) == []


def test_no_message_has_two_translations():
    counts = Counter(msgid for msgid, _ in {(entry.msgid, entry.msgstr) for entry in ENTRIES})
    assert [msgid for msgid, count in counts.items() if count > 1] == []


def test_a_translation_keeps_its_blanks():
    assert [entry.msgid for entry in ENTRIES if blanks(entry.msgid) != blanks(entry.msgstr)] == []

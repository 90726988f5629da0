"""Every message is marked and has one Chinese translation with the same blanks, and no catalogue holds any other."""

import ast
from collections import Counter
from string import Formatter

import polib
import pytest

from herbscan.models.language import _, catalogue_paths, environment_language, in_language, listed, sentences
from tests.unmarked import SOURCES, error_classes, name_of, unmarked

ENTRIES = [entry for path in catalogue_paths("zh") for entry in polib.pofile(str(path))]
TREES = {path: ast.parse(path.read_bytes()) for path in SOURCES}
MARKED = {
    node.args[0].value
    for tree in TREES.values()
    for node in ast.walk(tree)
    if isinstance(node, ast.Call) and name_of(node.func) in ("_", "N_") and isinstance(node.args[0], ast.Constant)
}


def blanks(message):
    return {name for _text, name, *_format in Formatter().parse(message) if name is not None}


def test_no_message_is_untranslated():
    assert sorted(MARKED - {entry.msgid for entry in ENTRIES if entry.translated()}) == []


def test_no_translation_is_left_over():
    assert sorted({entry.msgid for entry in ENTRIES} - MARKED) == []


def test_no_message_has_two_translations():
    counts = Counter(msgid for msgid, _chinese in {(entry.msgid, entry.msgstr) for entry in ENTRIES})
    assert [msgid for msgid, count in counts.items() if count > 1] == []


def test_a_translation_keeps_its_blanks():
    assert [entry.msgid for entry in ENTRIES if blanks(entry.msgid) != blanks(entry.msgstr)] == []


def test_every_blank_is_given_a_value():
    calls = [
        (path.name, node.args[0].value, {keyword.arg for keyword in node.keywords})
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and name_of(node.func) == "_" and isinstance(node.args[0], ast.Constant)
    ]
    assert [(file, message) for file, message, given in calls if None not in given and blanks(message) - given] == []


def test_no_message_is_unmarked():
    errors = error_classes(TREES.values())
    found = [
        f"{path.parent.name}/{path.name}:{line}: {text}"
        for path, tree in TREES.items()
        for line, text in unmarked(tree, errors, is_window="qt" in path.parts[-3:])
    ]
    assert not found, "\n".join(found)


@pytest.mark.parametrize(
    ("code", "is_window", "count"),
    [
        ('raise HerbscanError("The cup is empty.")', False, 1),
        ('class CupError(HerbscanError): ...\nraise CupError(f"Cup {n} is empty.")', False, 1),
        ('class CupError(HerbscanError):\n def __init__(self): super().__init__("It is empty.")', False, 1),
        ('warn(_("The cup is empty.") + " Fill it.")', False, 1),
        ('warn(_(f"Cup {n} is empty."))', False, 1),
        ('warn(_("It lacks {what}.", what="the cup"))', False, 1),
        ('title.setText("Ready")', True, 1),
        ('QPushButton("Scan" if ready else f"Wait {n} min")', True, 2),
        ('raise HerbscanError(_("Cup {n} is empty.", n=n))', False, 0),
        ('raise ValueError("only a programmer reads this")', False, 0),
        ('title.setObjectName("Title"); title.setText(_("Ready"))', True, 0),
    ],
)
def test_the_search_tells_marked_from_unmarked(code, is_window, count):
    tree = ast.parse(code)
    assert len(unmarked(tree, error_classes([tree]), is_window=is_window)) == count


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({}, "en"),
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "de_DE.UTF-8"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "LC_ALL": "C"}, "en"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "zh_CN:en"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "HERBSCAN_LANGUAGE": "en"}, "en"),
        ({"LANG": "zh_CN.UTF-8", "HERBSCAN_LANGUAGE": ""}, "zh"),
        ({"LC_ALL": "C", "HERBSCAN_LANGUAGE": "zh"}, "zh"),
    ],
)
def test_the_environment_chooses_the_language(monkeypatch, variables, language):
    for name in "HERBSCAN_LANGUAGE", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG":
        monkeypatch.setenv(name, variables.get(name, ""))
    assert environment_language() == language


def test_sentences_and_lists_are_joined_as_the_language_does():
    def joined():
        return sentences(_("Not known."), "", _("Scan the check sample.")), listed(["GA", "HA"])

    assert joined() == ("Not known. Scan the check sample.", "GA, HA")
    with in_language("zh"):
        assert joined() == ("未知。请扫描核查样品。", "GA、HA")

"""Reads what the lines over a table state about its spectra: the sample, the axis unit and the signal."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from herbscan.drivers.files.cells import name_key
from herbscan.drivers.files.sheets.sheet import Rows
from herbscan.drivers.files.vocabulary import mentioned_signal
from herbscan.models.spectra import Signal, first_stated_signal

_SETTING = re.compile(r"[#\s]*([^=:：\t]+?)\s*[=:：\t][\s=:]*(\S.*)")
_MAKERS = {
    "svc": re.compile(r"/\*+ Spectra Vista"),
    "jaz": re.compile(r"Jaz .*File"),
    "sed": re.compile(r"Comment:.*\nVersion:(?s:.*)\nWavelength Range:"),
}
_ID_KEY = re.compile("sample(id|name|no)|样品(编号|名称)")
_AXIS_KEY = re.compile(r"x(axis)?(units?|label)?|abscissa|wavelengthunits?|横坐标")
_SIGNAL_KEY = re.compile(
    r"y(axis)?(units?|label|mode)?|ordinate(type|mode)?|(measure(ment)?|photometric|data|spectrum)(mode|type)|"
    "measurement|mode|纵坐标|(测量|光度)模式"
)


class Preamble(NamedTuple):
    """What a preamble states. `axis` is its text about the axis, and `settings` has every line by its key."""

    sample_id: str
    axis: str
    signal: Signal
    settings: dict[str, str]


def read_preamble(rows: Rows, separator: str) -> Preamble:
    settings = dict(_settings(rows, " " if separator == " " else "\t"))

    def stated(key: re.Pattern[str]) -> list[str]:
        return [value for name, value in settings.items() if key.fullmatch(name) and not value.startswith("<")]

    signals = (mentioned_signal(value, is_heading=True) for value in stated(_SIGNAL_KEY))
    signal = first_stated_signal(signals)
    axis = " ".join(stated(_AXIS_KEY))
    if maker_of(rows):  # their files name no unit
        axis = "nm"
    return Preamble(next(iter(stated(_ID_KEY)), ""), axis, signal, settings)


def maker_of(rows: Rows) -> str:
    """Recognise the preamble of a `.sig`, `.jaz` or `.sed` file. Return '' for any other."""
    text = "\n".join(" ".join(cells).strip() for cells in rows)
    return next((maker for maker, pattern in _MAKERS.items() if pattern.match(text)), "")


def is_setting(cells: list[str]) -> bool:
    """Whether the row is a `key: value` or `key = value` line."""
    return cells[0].strip().endswith((":", "=", "：")) or bool(re.search(r"[=:：]\s*\S", cells[0]))


def _settings(rows: Rows, joint: str) -> Iterator[tuple[str, str]]:
    for cells in rows:
        filled = [cell.strip() for cell in cells if cell.strip()]
        if match := _SETTING.fullmatch(joint.join(filled)) or _SETTING.fullmatch("\t".join(filled)):
            yield name_key(match[1]), match[2].replace("\t", " ")

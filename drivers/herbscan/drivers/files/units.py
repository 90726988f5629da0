"""Recognises and converts the units of contents, as headers and cells write them."""

import re
from collections.abc import Iterable

from herbscan.drivers.files.cells import name_key
from herbscan.models.common.number_parsing import normalise_text

MG_PER_G = {
    **dict.fromkeys(("%", "pct"), 10.0),
    **{"‰": 1.0, "ppm": 1e-3, "ppb": 1e-6, "mg%": 0.01},
    **{
        f"{part}/{whole}": float(f"{part_mg / whole_g:.12g}")
        for part, part_mg in {"g": 1e3, "mg": 1.0, "μg": 1e-3, "ug": 1e-3, "mcg": 1e-3, "ng": 1e-6}.items()
        for whole, whole_g in {"kg": 1e3, "100g": 100.0, "g": 1.0, "100mg": 0.1, "mg": 1e-3}.items()
    },
}
UNSURE = "?"  # follows a unit that may be meant for another column
_DOTS = r"\s·•∙⋅・‧.*×_"
_IN_WORDS = {
    r"per ?cent(?:age)?|pro[zc]ent|pour ?cent|porcentaje|百分(?:含量|比|数|率)": "%",
    r"per ?mille?|promille": "‰",
    "parts per million": "ppm",
    "parts per billion": "ppb",
}
_AMOUNT = r"(?:(?:мк|[мк])?г|(?:mc|[mμunpk?\ufffd])?(?:g|mol|l)|iu|[毫微纳千]?[克升]|(?:micro|milli|nano|kilo)?grams?)"
_EQUIVALENT = r"(?:\s?(?:gae|[rqct]e|eq\.?)(?![a-z]))?"
# An amount in an amount, whether or not herbscan can convert it
_RATIO = (
    rf"{_AMOUNT}{_EQUIVALENT}(?:(?:\s*/\s*|[ _]per[ _]|_|每)\(?\d*\s?\w{{1,9}}?\)?|"
    rf"[{_DOTS}]*\(?\d*\s?{_AMOUNT}\)?\s?\^?\(?[-–—‐‑]\s?1\)?)(?![a-zа-я克])"
)
_UNIT = rf"(?:{_RATIO}|(?:mg ?)?%|‰|(?:pp[mbt]|pct|{'|'.join(_IN_WORDS)})(?![a-z]))"
_BRACKETED = re.compile(r"(.+?)[\s/,]*[(\[]\s*(.+?)\s*[)\]]")
# Case is kept for the Chinese range, since folding so many characters is slow to compile.
_SUFFIXED = re.compile(rf"(.+?)(?:\s+in\s+|[\s_/,]+|(?=%)|(?<=(?-i:[\u4e00-\u9fff])))({_UNIT}.*)", re.IGNORECASE)
# What people add to a unit without changing it
_REMARKS = (
    r"\b(?:[df]\.?w\.?|d\.?[mb]\.?|(?:of )?(?:dry|fresh) (?:weight|wt\.?|basis|matter|mass)|w/w|m/m|wt\.?|gew\.?-?|"
    r"as[ -]is|dried(?: basis)?|[hu]plc|n ?= ?\d+|mean(?: ?± ?sd)?|average|avg|measured|ref(?:erence)?|lab|assay|"
    r"found|total)(?!\w)|[以按]干燥品计算?|干[重基]|平均值?|均值|实测值?|参考值"
)
_ABBREVIATION = re.compile(r"[A-Z]{2,}(?:[- ][A-Z]+)*\d*")
_REMARK = re.compile(_REMARKS)
_IN_TEXT = re.compile(
    rf"(?<![a-zμ])(?:(?:[×x] ?)?10\^?-\d ?)?(?![mμu]?l/min){_UNIT}(?:[\s,(]*(?:{_REMARKS}))?", re.IGNORECASE
)
_UNIT_SIGNS = re.compile(
    rf"^unit:|[%‰°]|[^\W\d] ?/|\b(?:mc|[mμunk])[gl]\b|^(?:{_AMOUNT}|gamma|γ|[mμun]m|pp[mbt]|m?au\b.*|area)$|"
    rf"10\^?-\d|[a-z]\^?[-–]1\b|{_RATIO}"
)
_UNIT_HEADER = re.compile(r"units?(ofmeasure(ment)?)?|uom|unités?|unidad(es)?|einheit|单位|單位")
_WORDS = {"毫克": "mg", "微克": "μg", "纳克": "ng", "千克": "kg", "克": "g", "每": "/"}
_WORDS |= {"micro": "μ", "milli": "m", "nano": "n", "kilo": "k", "grams": "g", "gram": "g"}
_WORDS |= {"мкг": "μg", "мг": "mg", "кг": "kg", "г": "g"}


def _normalise(unit: str) -> str:
    """Normalise a unit's spelling: `mg·g⁻¹ DW` and `mg_g` are both `mg/g`."""
    key = re.sub(r"[()\[\]]", " ", _REMARK.sub("", normalise_text(unit).casefold())).strip(" ,;")
    key = next((sign for words, sign in _IN_WORDS.items() if re.fullmatch(words, key)), key)
    key = re.sub("|".join(_WORDS), lambda word: _WORDS[word[0]], key)
    key = re.sub(rf"(?<=g){_EQUIVALENT}", "", key)
    key = re.sub(rf"(?<=g)[{_DOTS}]*((?:100 ?)?[mk]?g)\s*\^?\s*[-–—‐‑]\s?1$", r"/\1", key)
    return re.sub("[_ ]per[_ ]|_", "/", key).replace(" ", "")


def looks_like_unit(text: str) -> bool:
    """Whether the text is meant as a unit, understood or not. `mg/mL` is, and the remark `HPLC` is not."""
    return is_unit(text) or bool(_UNIT_SIGNS.search(_REMARK.sub("", normalise_text(text).casefold()).strip(" ,;()")))


def is_remark(text: str) -> bool:
    """Whether text in brackets is known to leave a content's unit alone, as `dry basis` and `LC-MS` do."""
    text = normalise_text(text)
    return not _normalise(text) or (bool(_ABBREVIATION.fullmatch(text)) and not looks_like_unit(text))


def units_in(text: str) -> list[str]:
    """List the different units of contents that a title or a note mentions."""
    text = normalise_text(text)
    found = [match[0].replace("(", "").replace(")", "") for match in _IN_TEXT.finditer(text) if _stands_alone(match)]
    found += re.findall(r"[(\[](gamma|γ)[)\]]", text, re.IGNORECASE)
    return list({_normalise(unit): unit for unit in found}.values())


def without_units(text: str) -> str:
    """Return the text in lower case, without its units and remarks such as `dry basis`."""
    return _REMARK.sub(" ", _IN_TEXT.sub(" ", normalise_text(text)).casefold())


def units_of_numbers(text: str) -> list[str]:
    """List the units in a note such as `LOQ = 5 µg/g`, which hint at the table's. Those of `RSD 2 %` do not."""
    matches = _IN_TEXT.finditer(normalise_text(text))
    return [
        match[0] for match in matches if not _stands_alone(match) and is_unit(match[0]) and _normalise(match[0]) != "%"
    ]


def _stands_alone(unit: re.Match[str]) -> bool:
    """Whether a unit has no number of its own. In `Table 2 mg/kg` and `Harvest 2024 mg/kg` it has none."""
    before = unit.string[: unit.start()]
    return not re.search(r"\d ?$", before) or bool(
        re.search(r"(?i)(tab(le|elle|\.)? ?\d+|表 ?\d+|\b20\d\d) ?$", before)
    )


def with_unit(header: str, unit: str) -> str:
    """Add a unit to a header. One that does not look like a unit is marked, so that it cannot pass for a remark."""
    if _normalise(split_unit(header)[1]) == _normalise(unit):
        return header
    return f"{header} ({unit})" if looks_like_unit(unit) else f"{header} (unit: {unit})"


def are_units(cells: Iterable[str]) -> bool:
    """Whether a column holds nothing but units of contents."""
    written = {normalise_text(cell) for cell in set(cells)} - {""}
    return bool(written) and all(_IN_TEXT.fullmatch(text.rstrip(")")) for text in written)


def names_units(header: str) -> bool:
    """Whether the header is that of a row or a column of units."""
    return bool(_UNIT_HEADER.fullmatch(name_key(header).strip(":()[]")))


def is_unit(text: str) -> bool:
    return _normalise(text) in MG_PER_G


def split_unit(header: str) -> tuple[str, str]:
    """Split a header such as `GA (%)` into its name and unit. The unit is '' where the header has none."""
    match = _BRACKETED.fullmatch(normalise_text(header)) or _SUFFIXED.fullmatch(normalise_text(header))
    suffixed = _SUFFIXED.fullmatch(normalise_text(header))
    if match and suffixed and not looks_like_unit(match[2]):  # as in `GA mg/g (DW)`
        match = suffixed
    if match:
        return match[1], match[2]
    return (header[1:].strip(), "%") if header.startswith("%") else (header, "")


def conversion_factor(unit: str, wanted: str) -> float | None:
    """Return the factor that converts a value in `unit` to `wanted`, or None if there is none."""
    given_key, wanted_key = _normalise(unit), _normalise(wanted)
    if given_key == wanted_key:
        return 1.0
    return MG_PER_G[given_key] / MG_PER_G[wanted_key] if {given_key, wanted_key} <= MG_PER_G.keys() else None

"""What a table's headers say: which column is the ID, which are the axis, and in what unit and signal."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median

from herbscan.drivers.files.cells import Notation, fold, is_number, tidy
from herbscan.models.spectra import AxisUnit, Signal

# Folded, and in order of preference: a table may have both a sample's ID and a running number.
ID_NAMES = (
    *("sampleid", "样品编号", "样本编号", "样品id", "样本id", "样品号", "样本号", "樣品編號"),
    *("样品编码", "样本编码", "试样编号", "供试品编号"),
    *("sampleno", "samplenr", "samplenumber", "sample#", "samplecode", "idsample", "probenid", "probennummer"),
    *("probennr", "sample", "samples", "id", "编号", "samplename", "样品名称", "样品名", "样品", "样本", "specimenid"),
    *("specimen", "probe", "échantillon", "echantillon", "muestra", "amostra", "campione", "試料", "образец"),
    *("样本名称", "样本名", "probenname", "probenbezeichnung", "identifier", "name", "名称", "filename"),
)
_AXIS_NAME = re.compile(
    r"wave(length|number|len).*|wave(\W.*)?|wellen.*|longueurd.*|(raman)?shift.*|lambda.*|λ.*|波长.*|波数.*|nm|cm1|1/cm|wl|x|axis:.*"
)
_POINT = re.compile(
    r"'?(?:(x|nm|wl|w|wave|wavelength|wavenumber|abs|absorbance|refl|reflectance|band|spc|nir|λ|波长|[alr])[ _.]?\(?)?"
    r"([+-]?\d[\d.,' ]*?(?:e[+-]?\d+)?)[ _.]?[(\[]?(nm|纳米|cm\^?-1|1/cm)?[)\]]?",
    re.IGNORECASE,
)
_CODE_LETTERS = ("a", "l", "r")  # A400 may be a wavelength, but A101 to A112 are samples
_UNITS = {
    AxisUnit.RAMAN_SHIFT: re.compile("raman|拉曼"),
    AxisUnit.NM: re.compile(r"(?<![a-z])nm(?![a-z])|nanomet|纳米"),
    AxisUnit.PER_CM: re.compile(r"cm\^?-1|1/cm|wavenumber|波数"),
}
_REFLECTANCE = "r[eé]flectance|reflectancia|reflection|reflexion|reflektanz|refl|反射率"
_TRANSMITTANCE = "transmittance|transmitancia|transmission|透过率|透射率|透光率"
_SIGNALS = {
    Signal.ABSORBANCE: re.compile(r"absorban(ce|z|cia)|extinktion|abs|au|吸光[度值]|log(10)?\(?1/[rt]\)?"),
    Signal.REFLECTANCE: re.compile(_REFLECTANCE),
    Signal.REFLECTANCE_PERCENT: re.compile(f"({_REFLECTANCE}|r)%|%({_REFLECTANCE}|r)"),
    Signal.TRANSMITTANCE: re.compile(_TRANSMITTANCE),
    Signal.TRANSMITTANCE_PERCENT: re.compile(f"({_TRANSMITTANCE}|t)%|%({_TRANSMITTANCE}|t)"),
    Signal.COUNTS: re.compile("(raw|intensity)?counts"),
    Signal.KUBELKA_MUNK: re.compile("kubelkamunk"),
    Signal.OTHER: re.compile("otherunits"),
}
YEARS = range(1900, 2101)
FEWEST_POINTS = 3
FEWEST_CODED_POINTS = 100
LOWEST_WAVELENGTH = 100
ODD_STEP_RATIO, WILD_STEP_RATIO = 5, 25


@dataclass(frozen=True)
class Axis:
    """`points[i]` heads the column `columns[i]`. `strays` are columns that a number heads but that lie off the axis."""

    columns: list[int]
    points: list[float]
    unit: AxisUnit
    strays: list[int]


def named_id_column(headers: Sequence[str]) -> int | None:
    folded = list(map(_as_id_name, headers))
    return next((folded.index(name) for name in ID_NAMES if name in folded), None)


def _as_id_name(header: str) -> str:
    """`样品编号(ID)` and `Sample ID:` name the ID; `Sample (g)` does not."""
    name, _, gloss = fold(header).removesuffix(":").partition("(")
    return name if not gloss or gloss.removesuffix(")") in ID_NAMES else ""


def names_an_axis(header: str) -> bool:
    return bool(_AXIS_NAME.fullmatch(fold(header).strip("#[]()")))


def stated_unit(headers: Iterable[str]) -> AxisUnit:
    text = " ".join(map(tidy, headers)).casefold()
    return next((unit for unit, pattern in _UNITS.items() if pattern.search(text)), AxisUnit.UNSTATED)


def stated_signal(header: str) -> Signal:
    """The signal, where the header is nothing but its name, as in `Reflectance (%)`."""
    word = re.sub(r"(\((a|au|abs|unitless|01)\)|/(a|au|abs))$", "", fold(header).replace("[", "(").replace("]", ")"))
    word = word.replace("(%)", "%").replace("/%", "%").replace("(counts)", "counts")
    return next((signal for signal, pattern in _SIGNALS.items() if pattern.fullmatch(word)), Signal.UNSTATED)


def mentioned_signal(text: str) -> Signal:
    """The signal that a caption names, as `Wave number - Absorbance value` does, if it names just one."""
    signals = {stated_signal(word) for word in re.findall(r"\w{6,}", text)} - {Signal.UNSTATED}
    return signals.pop() if len(signals) == 1 else Signal.UNSTATED


def is_monotonic(points: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(points)) or all(a > b for a, b in pairwise(points))


def find_axis(headers: Sequence[str], values_mark: str = ".") -> Axis | None:
    return _find_axis(tuple(headers), values_mark)


@lru_cache(maxsize=8)  # a folder may hold thousands of files with one axis
def _find_axis(headers: tuple[str, ...], values_mark: str) -> Axis | None:
    matches = {column: match for column, header in enumerate(headers) if (match := _POINT.fullmatch(tidy(header)))}
    texts = {column: match[2] for column, match in matches.items() if is_number(match[2])}
    alike = defaultdict(list)
    for column in texts:
        alike[(matches[column][1] or "").lower()].append(column)
    points: dict[int, float] = {}
    for prefix, own in sorted(alike.items(), key=lambda pair: -len(pair[1])):
        found = _read_points({column: texts[column] for column in own}, values_mark)
        # X1, X2 … number features; X400 is a wavelength.
        is_code = prefix in _CODE_LETTERS and len(found) < FEWEST_CODED_POINTS
        if not prefix or (min(found.values(), default=0) >= LOWEST_WAVELENGTH and not is_code):
            points = found
            break
    columns = list(points)
    if len(columns) < FEWEST_POINTS or (len(columns) < 10 and all(points[column] in YEARS for column in columns)):
        return None
    strays = []
    for _ in range(2):  # once from each end
        count = _strays_at_start(columns, points)
        strays += columns[:count]
        columns = columns[count:][::-1]
    if not is_monotonic([points[column] for column in columns]):
        columns = _sorted_if_shuffled(columns, points)
    unit = stated_unit({(matches[column][1] or "") + " " + (matches[column][3] or "") for column in columns})
    return Axis(columns, [points[column] for column in columns], unit, strays)


def _read_points(texts: dict[int, str], values_mark: str) -> dict[int, float]:
    """An axis settles its own notation: in 998, 1,000, 1,002 the comma sets off thousands, or it would turn back."""
    usual = Notation.of(texts.values()).mark
    if (
        values_mark == ","
        and sum(bool(re.fullmatch(r"\d\d?\.\d{3}", text)) for text in texts.values()) > len(texts) / 2
    ):
        usual = ","  # 1.100 over values such as 0,5
    readings = []
    for mark in (usual, "." if usual == "," else ","):
        number = Notation(mark, "thousands").number
        readings.append({column: point for column, text in texts.items() if (point := number(text)) is not None})
        if is_monotonic(list(readings[-1].values())):
            return readings[-1]
    return readings[0]


def _strays_at_start(columns: list[int], points: dict[int, float]) -> int:
    """How many first columns are years, small numbers or one lone number that the axis does not continue from."""
    values = [points[column] for column in columns]
    for count in range(1, min(len(columns) - FEWEST_POINTS, 12) + 1):
        are_years = all(value in YEARS for value in values[:count])
        are_small = all(value < LOWEST_WAVELENGTH <= values[count] for value in values[:count])
        if count > 1 and not (are_years or are_small):
            continue
        steps = [b - a for a, b in pairwise(values[count : count + 8])]
        joint = values[count] - values[count - 1]
        apart = abs(columns[count] - columns[count - 1]) > 1
        far = abs(joint) > ODD_STEP_RATIO * max(map(abs, steps))
        turns = joint * steps[0] < 0
        wild = abs(joint) > WILD_STEP_RATIO * max(map(abs, steps)) and len(values) > count + 8
        off_axis = far or turns or apart if are_years else wild or (far and (turns or apart))
        if off_axis and is_monotonic(values[count : count + 8]):
            return count
    return 0


def _sorted_if_shuffled(columns: list[int], points: dict[int, float]) -> list[int]:
    """Columns sorted as text (1000 before 400) are put in order; overlapping detectors are not woven together."""
    ordered = sorted(columns, key=points.__getitem__)
    steps = [points[b] - points[a] for a, b in pairwise(ordered)]
    return ordered if min(steps) > 0.75 * median(steps) else columns

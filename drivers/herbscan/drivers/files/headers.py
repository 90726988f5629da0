"""What a table's headers say: which column is the ID, which are the axis, and in what unit and signal."""

import re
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
    *("sampleno", "samplenr", "samplenumber", "sample#", "samplecode", "idsample", "probenid", "probennummer"),
    *("probennr", "sample", "samples", "id", "编号", "samplename", "样品名称", "样品名", "样品", "样本", "specimenid"),
    *("specimen", "probe", "échantillon", "echantillon", "muestra", "amostra", "campione", "試料", "образец"),
    *("identifier", "name", "名称", "filename"),
)
_AXIS_NAME = re.compile(
    r"wave(length|number|len).*|wave(\W.*)?|wellen.*|longueurd.*|(raman)?shift.*|lambda.*|λ.*|波长.*|波数.*|nm|cm1|1/cm|wl|x|axis:.*"
)
_POINT = re.compile(
    r"(?:(x|nm|wl|w|wave|wavelength|wavenumber|abs|band|λ|波长)[ _.]?)?([+-]?\d[\d.,' ]*?(?:e[+-]?\d+)?)"
    r"[ _.]?[(\[]?(nm|cm\^?-1|1/cm)?[)\]]?",
    re.IGNORECASE,
)
_UNITS = {
    AxisUnit.RAMAN_SHIFT: re.compile("raman|拉曼"),
    AxisUnit.NM: re.compile(r"(?<![a-z])nm(?![a-z])|nanomet|纳米"),
    AxisUnit.PER_CM: re.compile(r"cm\^?-1|1/cm|wavenumber|波数"),
}
_SIGNALS = {
    Signal.ABSORBANCE: re.compile(r"absorbance|abs|au|吸光度|log(10)?\(?1/[rt]\)?"),
    Signal.REFLECTANCE: re.compile("reflectance|反射率"),
    Signal.REFLECTANCE_PERCENT: re.compile("(reflectance|反射率|r)%|%(reflectance|r)"),
    Signal.TRANSMITTANCE: re.compile("transmittance|transmission|透过率|透射率"),
    Signal.TRANSMITTANCE_PERCENT: re.compile(
        "(transmittance|transmission|透过率|透射率|t)%|%(transmittance|transmission|t)"
    ),
    Signal.COUNTS: re.compile("(raw|intensity)?counts"),
}
YEARS = range(1900, 2101)
FEWEST_POINTS = 3
ODD_STEP_RATIO = 5


@dataclass(frozen=True)
class Axis:
    """`points[i]` heads the column `columns[i]`. `strays` are columns that a number heads but that lie off the axis."""

    columns: list[int]
    points: list[float]
    unit: AxisUnit
    strays: list[int]


def named_id_column(headers: Sequence[str]) -> int | None:
    folded = [fold(header) for header in headers]
    return next((folded.index(name) for name in ID_NAMES if name in folded), None)


def names_an_axis(header: str) -> bool:
    return bool(_AXIS_NAME.fullmatch(fold(header).strip("#[]()")))


def stated_unit(headers: Iterable[str]) -> AxisUnit:
    text = " ".join(map(tidy, headers)).casefold()
    return next((unit for unit, pattern in _UNITS.items() if pattern.search(text)), AxisUnit.UNSTATED)


def stated_signal(header: str) -> Signal:
    """The signal, where the header is nothing but its name, as in `Reflectance (%)`."""
    word = re.sub(r"\((au|unitless)\)$", "", fold(header).replace("[", "(").replace("]", ")"))
    word = word.replace("(%)", "%").replace("(counts)", "counts")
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
    points = _read_points(texts, values_mark)
    # X1, X2 … number features; X400 is a wavelength.
    if any(matches[column][1] and point < 100 for column, point in points.items()):
        points = {column: point for column, point in points.items() if not matches[column][1]}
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
    """How many of the first columns are years, or one lone number, that the axis does not continue from."""
    values = [points[column] for column in columns]
    for count in range(1, min(len(columns) - FEWEST_POINTS, 12) + 1):
        are_years = all(value in YEARS for value in values[:count])
        if count > 1 and not are_years:
            break
        steps = [b - a for a, b in pairwise(values[count : count + 8])]
        joint = values[count] - values[count - 1]
        apart = abs(columns[count] - columns[count - 1]) > 1
        far = abs(joint) > ODD_STEP_RATIO * max(map(abs, steps))
        turns = joint * steps[0] < 0
        off_axis = far or turns or apart if are_years else far and (turns or apart)
        if off_axis and is_monotonic(values[count : count + 8]):
            return count
    return 0


def _sorted_if_shuffled(columns: list[int], points: dict[int, float]) -> list[int]:
    """Columns sorted as text (1000 before 400) are put in order; overlapping detectors are not woven together."""
    ordered = sorted(columns, key=points.__getitem__)
    steps = [points[b] - points[a] for a, b in pairwise(ordered)]
    return ordered if min(steps) > 0.75 * median(steps) else columns

"""Finds which of a row's headers are the points of an axis, and reads them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from statistics import median

import numpy as np

from herbscan.drivers.files.sheets.channels import is_channel
from herbscan.drivers.files.vocabulary import stated_unit
from herbscan.models.common.number_parsing import Notation, is_number, normalise_text
from herbscan.models.spectra import NM_PER_CM, AxisUnit

_POINT = re.compile(
    r"'?(?:(x|nm|wl|wn|wvl|w|wave|wavelength|wavenumber|abs|absorbance|refl|reflectance|band|spc|spec|spectrum|spectra|"
    r"nir|λ|波长|[alr]|(?:wr|white|dark|sample)?_?raw|dark|white|wr)[ _.]?\(?)?"
    r"([+-]?\d[\d.,' ]*?(?:e[+-]?\d+)?)[ _.]?[(\[]?(nm|纳米|[uμ]m|cm\^?-1|1/cm)?[)\]]?",
    re.IGNORECASE,
)
_CODE_LETTERS = ("a", "l", "r")  # A400 may be a wavelength, but A101 to A112 are samples
YEARS = range(1900, 2101)
MIN_POINTS = 3
MIN_CODED_POINTS = 100
LOWEST_WAVELENGTH = 100
MAX_DETECTORS = 4
ODD_STEP_RATIO, WILD_STEP_RATIO = 5, 25


@dataclass(frozen=True)
class HeaderAxis:
    """The axis found in a header row: `points[i]` heads the column `columns[i]`.

    `strays` are columns that a number heads but that lie off the axis. `overlaps` repeat a range that an earlier
    detector covers, and `channels` hold raw counts beside the spectrum. `words` stand with the numbers, as `nm` does.
    """

    columns: list[int]
    points: list[float]
    words: str
    strays: list[int]
    overlaps: list[int]
    channels: list[int]

    @property
    def unit(self) -> AxisUnit:
        return stated_unit([self.words])


def is_monotonic(points: Sequence[float]) -> bool:
    return all(a < b for a, b in pairwise(points)) or all(a > b for a, b in pairwise(points))


def is_regular(points: Sequence[float]) -> bool:
    """Whether the points advance in steps that hardly change, as an axis does and a spectrum does not."""
    steps = np.diff(points)
    if len(steps) < 2 or not (usual := median(steps.tolist())) or np.mean(steps * usual > 0) < 0.9:
        return False
    return bool(np.mean(abs(np.diff(steps)) <= 0.02 * abs(steps[1:])) > 0.8)


def is_same_axis(points: Sequence[float], axis: Sequence[float]) -> bool:
    """Whether the points are the axis again: the same, slightly shifted, or turned between nm and cm⁻¹."""
    if (count := min(len(points), len(axis))) < MIN_POINTS:
        return False
    own, other = np.array(points[:count]), np.array(axis[:count])
    if np.allclose(own, other, 1e-4) or np.allclose(own * other, NM_PER_CM, 2e-3):
        return True
    if min(own.min(), other.min()) < LOWEST_WAVELENGTH or not is_monotonic(points[:count]):
        return False
    shares_range = min(points) < max(axis) and min(axis) < max(points)
    return (shares_range and is_regular(points)) or bool(np.ptp(own - other) < 0.05 * np.ptp(other))


def is_point(text: str) -> bool:
    return is_number(text) or bool((match := _POINT.fullmatch(normalise_text(text))) and is_number(match[2]))


def read_points(cells: Sequence[str]) -> dict[int, float]:
    """Read the cells that could be points of an axis, by position."""
    matches = ((position, _POINT.fullmatch(normalise_text(cell))) for position, cell in enumerate(cells))
    return _read_points({position: match[2] for position, match in matches if match and is_number(match[2])}, ".")


def find_axis(headers: Sequence[str], values_mark: str = ".") -> HeaderAxis | None:
    """Find the axis among the headers, if any. `values_mark` is the decimal mark of the rows below."""
    return _find_axis(tuple(headers), values_mark)


@lru_cache(maxsize=8)  # a folder may hold thousands of files with one axis
def _find_axis(headers: tuple[str, ...], values_mark: str) -> HeaderAxis | None:
    matches = {
        column: match for column, header in enumerate(headers) if (match := _POINT.fullmatch(normalise_text(header)))
    }
    texts = {column: match[2] for column, match in matches.items() if is_number(match[2])}
    by_prefix = defaultdict(list)
    for column in texts:
        by_prefix[(matches[column][1] or "").lower()].append(column)
    points: dict[int, float] = {}
    for prefix, prefix_columns in sorted(
        by_prefix.items(), key=lambda pair: (_is_raw(pair[0], pair[1]), -len(pair[1]))
    ):
        candidates = _read_points({column: texts[column] for column in prefix_columns}, values_mark)
        # X1, X2 … number features; X400 is a wavelength.
        is_code = prefix in _CODE_LETTERS and len(candidates) < MIN_CODED_POINTS
        is_wavelength = min(candidates.values(), default=0) >= LOWEST_WAVELENGTH and not is_code
        if not prefix or is_wavelength:
            points = candidates
            break
    columns = list(points)
    if len(columns) < MIN_POINTS or (len(columns) < 10 and all(points[column] in YEARS for column in columns)):
        return None
    strays = []
    for _ in range(2):  # once from each end
        count = _strays_at_start(columns, points)
        strays += columns[:count]
        columns = columns[count:][::-1]
    if not is_monotonic([points[column] for column in columns]):
        columns = _sorted_if_shuffled(columns, points)
    overlaps = _overlaps(columns, points)
    columns = [column for column in columns if column not in overlaps] if overlaps else columns
    words = " ".join(sorted({(matches[column][1] or "") + " " + (matches[column][3] or "") for column in columns}))
    others = (run for run in by_prefix.values() if columns[0] not in run and 2 * len(run) > len(columns) >= 10)
    channels = [column for run in others for column in run]
    return HeaderAxis(columns, [points[column] for column in columns], words.strip(), strays, overlaps, channels)


def _is_raw(prefix: str, columns: list[int]) -> bool:
    return is_channel(prefix) or len(columns) < MIN_POINTS


def _overlaps(columns: list[int], points: dict[int, float]) -> list[int]:
    """List the columns in which a detector repeats the end of the one before. Other disorder gives none."""
    values = np.array([points[column] for column in columns])
    values *= np.sign(values[-1] - values[0])
    turns = np.flatnonzero(np.diff(values) <= 0) + 1
    if not 0 < len(turns) < MAX_DETECTORS:
        return []
    is_new = np.r_[True, values[1:] > np.maximum.accumulate(values)[:-1]]
    detectors = zip(np.split(values, turns), np.split(is_new, turns), strict=True)
    # One mistyped wavelength also turns the axis, but it leaves a wild step.
    if all(
        new.sum() >= max(MIN_POINTS, len(new) / 2) and np.diff(own).max() < ODD_STEP_RATIO * np.median(np.diff(own))
        for own, new in detectors
    ):
        return [column for column, new in zip(columns, is_new, strict=True) if not new]
    return []


def _read_points(texts: dict[int, str], values_mark: str) -> dict[int, float]:
    """Parse the points in the notation that makes them monotonic: in 998, 1,000, 1,002 the comma marks thousands."""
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
    """Count the first columns that are years, small numbers or a lone number that the axis does not continue."""
    values = [points[column] for column in columns]
    for count in range(1, min(len(columns) - MIN_POINTS, 12) + 1):
        are_years = all(value in YEARS for value in values[:count])
        are_small = all(value < LOWEST_WAVELENGTH <= values[count] for value in values[:count])
        if count > 1 and not (are_years or are_small):
            continue
        steps = [b - a for a, b in pairwise(values[count : count + 8])]
        first_step = values[count] - values[count - 1]
        apart = abs(columns[count] - columns[count - 1]) > 1
        far = abs(first_step) > ODD_STEP_RATIO * max(map(abs, steps))
        turns = first_step * steps[0] < 0
        wild = abs(first_step) > WILD_STEP_RATIO * max(map(abs, steps)) and len(values) > count + 8
        off_axis = far or turns or apart if are_years else wild or (far and (turns or apart))
        if off_axis and is_monotonic(values[count : count + 8]):
            return count
    return 0


def _sorted_if_shuffled(columns: list[int], points: dict[int, float]) -> list[int]:
    """Put columns that were sorted as text (1000 before 400) in order, but never interleave overlapping detectors."""
    ordered = sorted(columns, key=points.__getitem__)
    steps = [points[b] - points[a] for a, b in pairwise(ordered)]
    return ordered if min(steps) > 0.75 * median(steps) else columns


def could_be_axis(points: Sequence[float]) -> bool:
    """Whether numbers run one way, and are evenly spaced or large enough for wavelengths."""
    return is_monotonic(points) and (is_regular(points) or min(points) >= LOWEST_WAVELENGTH)

"""Wavelength accuracy, photometric linearity and noise, from absorbance on a rising axis in nm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herbscan.appliance.records.instrument_limits import LINEARITY_NM, Tolerances
from herbscan.appliance.records.peak_definition import MINIMUM, PeakDefinition
from herbscan.models.spectra import Floats

SEARCH_NM = 12.0  # either side of a certified band, for its top
FOOT_NM = 30.0  # either side of the top, for its baseline
SHALLOWEST_BAND = 0.005
FINE_STEP_NM = 0.02
LONG_FROM_NM = 2000.0
LEVEL_HALF_WIDTH_NM = 10.0
NOISE_SPAN_NM, SEGMENT_NM = (1200, 2200), 100
# For an instrument that ends short of those wavelengths. Its detector and its lamp are weak outside this span.
SHORT_WAVE_NOISE_SPAN_NM = (500, 1000)
SHORT_WAVE_LINEARITY_NM = (600.0, 800.0, 1000.0)
MIN_SEGMENT_POINTS = 5


@dataclass(frozen=True)
class PerformanceFigure:
    """One figure of a qualification, which passes within `tolerance` of `target`.

    `found` is None where there was nothing to measure, which fails. The field names are stored in the logbook.
    """

    test: str
    where: str
    found: float | None
    target: float
    tolerance: float

    @property
    def passed(self) -> bool:
        return self.found is not None and abs(self.found - self.target) <= self.tolerance


def covers(axis_nm: Floats, nm: float, margin_nm: float) -> bool:
    """Whether the axis reaches `margin_nm` beyond `nm` on both sides."""
    return bool(axis_nm[0] <= nm - margin_nm and nm + margin_nm <= axis_nm[-1])


def is_short_wave(axis_nm: Floats) -> bool:
    return bool(axis_nm[-1] < LINEARITY_NM[0])


def band_position(axis_nm: Floats, absorbance: Floats, near_nm: float, peak: PeakDefinition) -> float | None:
    """Locate a band by this definition of its peak. Return None if it is too shallow.

    A centre of gravity is taken above the line between the band's feet, and a minimum on the spectrum as it is.
    """
    fine_nm = np.arange(near_nm - SEARCH_NM - FOOT_NM, near_nm + SEARCH_NM + FOOT_NM, FINE_STEP_NM)
    fine = _cubic_interpolation(fine_nm, axis_nm, absorbance)
    foot = round(FOOT_NM / FINE_STEP_NM)
    top = foot + int(fine[foot:-foot].argmax())
    feet = [top - foot + int(fine[top - foot : top].argmin()), top + int(fine[top : top + foot].argmin())]
    height = fine - np.interp(fine_nm, fine_nm[feet], fine[feet])
    if not height[top] >= SHALLOWEST_BAND:
        return None
    if peak == MINIMUM:
        return float(fine_nm[top])
    band = height[feet[0] : feet[1]]
    weights = (band - (1 - peak.band_percent / 100) * band.max()).clip(min=0)
    return float(np.average(fine_nm[feet[0] : feet[1]], weights=weights))


def _cubic_interpolation(at_nm: Floats, axis_nm: Floats, values: Floats) -> Floats:
    """Interpolate with a cubic Hermite spline. Straight lines would pull the top of a band towards a pixel."""
    at_nm, slopes = at_nm.clip(axis_nm[0], axis_nm[-1]), np.gradient(values, axis_nm)
    right = np.searchsorted(axis_nm, at_nm).clip(min=1)
    left = right - 1
    step_nm, rise = axis_nm[right] - axis_nm[left], values[right] - values[left]
    share = (at_nm - axis_nm[left]) / step_nm
    bulge = (1 - share) * (slopes[left] * step_nm - rise) - share * (slopes[right] * step_nm - rise)
    return np.asarray(values[left] + share * rise + share * (1 - share) * bulge)


def wavelength_figures(
    axis_nm: Floats, absorbance: Floats, bands_nm: Sequence[float], peak: PeakDefinition, limits: Tolerances
) -> list[PerformanceFigure]:
    """Compare the position of each certified band that the axis covers with its certificate."""
    return [
        PerformanceFigure(
            "band",
            f"{nm:g} nm",
            band_position(axis_nm, absorbance, nm, peak),
            nm,
            limits.wavelength_long_nm if nm > LONG_FROM_NM else limits.wavelength_nm,
        )
        for nm in bands_nm
        if covers(axis_nm, nm, FOOT_NM)
    ]


def linearity_figures(
    axis_nm: Floats, greys: Floats, certified_percent: Sequence[Sequence[float]], limits: Tolerances
) -> list[PerformanceFigure]:
    """Regress observed on certified absorbance, for slope and intercept. `greys` has one standard a row.

    A short-wave instrument is held to each standard's first certified value, which is the nearest.
    """
    figures, levels = [], -np.log10(np.array(certified_percent).T / 100)
    at_nm = dict(zip(LINEARITY_NM, levels, strict=True))
    for nm, certified in (
        dict.fromkeys(SHORT_WAVE_LINEARITY_NM, levels[0]) if is_short_wave(axis_nm) else at_nm
    ).items():
        if covers(axis_nm, nm, 0):
            distance_nm = abs(axis_nm - nm)
            near = distance_nm <= max(LEVEL_HALF_WIDTH_NM, distance_nm.min())
            slope, intercept = np.polyfit(certified, greys[:, near].mean(axis=1), 1).tolist()
            figures.append(PerformanceFigure("slope", f"{nm:g} nm", slope, 1, limits.slope))
            figures.append(PerformanceFigure("intercept", f"{nm:g} nm", intercept, 0, limits.intercept))
    return figures


def noise_figures(
    test: str, axis_nm: Floats, pair: Floats, mean_limit: float, worst_limit: float
) -> list[PerformanceFigure]:
    """Measure the mean and the worst noise of the axis's segments, in mAU, from two scans of a standard.

    Their difference is the second scan measured against the first as its reference.
    """
    noise = {}
    low_nm, high_nm = SHORT_WAVE_NOISE_SPAN_NM if is_short_wave(axis_nm) else NOISE_SPAN_NM
    for start in range(low_nm, high_nm, SEGMENT_NM):
        inside = (start <= axis_nm) & (axis_nm < start + SEGMENT_NM)
        if inside.sum() >= MIN_SEGMENT_POINTS:
            noise[start] = 1e3 * float(np.std(pair[1, inside] - pair[0, inside]))
    if not noise:
        return []
    worst = max(noise, key=noise.__getitem__)
    return [
        PerformanceFigure(
            f"{test}_mean",
            f"{min(noise)}–{max(noise) + SEGMENT_NM} nm",
            sum(noise.values()) / len(noise),
            0,
            mean_limit,
        ),
        PerformanceFigure(f"{test}_worst", f"{worst}–{worst + SEGMENT_NM} nm", noise[worst], 0, worst_limit),
    ]

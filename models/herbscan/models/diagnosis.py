"""Why a spectrum lies outside a method's domain, in an operator's words.

Each suspected fault is undone in turn. If that makes the spectrum an ordinary one, it was the fault.
"""

from functools import cached_property

import numpy as np

from herbscan.models.departure import STRETCHES, Departures
from herbscan.models.engine import Predictions
from herbscan.models.method import Method
from herbscan.models.reasons import Cause, Reason
from herbscan.models.spectra import NM_PER_CM, AxisUnit, Floats, Mask, describe_range

CURED = 0.4  # the share of a spectrum's misfit that may remain once its fault is undone
CURED_WHEN_SUSPECTED = 0.7
CURED_BY_DRYING = 0.25  # stricter, since several peaks are fitted
NOISE_SHARE = 0.2
SHIFTS_POINTS = np.append(0, np.outer((0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25), (1, -1)))
SAME_SHAPE = 0.9  # correlation with the mean spectrum
EMPTY_BELOW = 0.2  # of the usual strength of the product's bands
OTHER_SCALE_BEYOND = 1.8
STILL_THE_PRODUCT = 2.0  # distance score
WATER_BANDS_NM = ((1850, 1900, 1970, 2030), (1300, 1400, 1470, 1660))  # foot, band, band, foot
WET_ABOVE_SD = 3
WET_SHAPE = 0.8
WATER_PEAKS_NM = (970, 1190, 1410, 1450, 1490, 1790, 1900, 1940, 1980)
WATER_PEAK_SD_NM = 35


class Diagnosis:
    def __init__(self, method: Method) -> None:
        normal = method.domain.normal
        self._grid = method.grid
        self._axis, self._mean = np.array(method.grid.axis), np.array(normal.mean)
        self._loadings = np.array(normal.loadings).reshape(-1, len(self._axis))
        self._departures = Departures(method)
        # An unstated axis is tried as nm: that only chooses words, for a sample that is already flagged.
        with np.errstate(divide="ignore"):
            self._axis_nm = NM_PER_CM / self._axis if method.grid.unit == AxisUnit.PER_CM else self._axis

    def explain(self, spectra: Floats, predictions: Predictions, rows: Mask) -> list[Reason]:
        """Return a reason for each of the flagged `rows`."""
        spectra, noise_scores, shift_scores = (
            spectra[rows],
            predictions.noise_score[rows],
            predictions.shift_score[rows],
        )
        residuals = self._departures.residuals(spectra)
        places = self._departures.places(residuals**2)
        faults: dict[int, Reason] = {}
        if self._grid.is_spectral:
            with np.errstate(all="ignore"):  # a wrong guess may overflow, and then it only loses
                # Later findings overrule earlier ones: a gross fault also looks like each of the finer ones.
                faults |= self._wet(spectra, residuals)
                faults |= self._noisy(residuals, noise_scores)
                faults |= self._shifted(spectra, shift_scores, places)
                faults |= self._strength(spectra)
                faults |= self._other_signal(spectra)
        causes = np.select(
            [
                ~(predictions.distance_score[rows] <= STILL_THE_PRODUCT),
                predictions.origin_score[rows] > 1,
                predictions.distance_score[rows] > 1,
            ],
            [Cause.UNLIKE_PRODUCT, Cause.NO_KNOWN_ORIGIN, Cause.UNLIKE_PRODUCT],
            Cause.NOVEL,
        )
        return [faults.get(row) or Reason(Cause(causes[row]), {"where": place}) for row, place in enumerate(places)]

    def _misfit(self, spectra: Floats) -> Floats:
        misfit: Floats = np.nan_to_num(np.mean(self._departures.residuals(spectra) ** 2, axis=1), nan=np.inf)
        return misfit

    def _other_signal(self, spectra: Floats) -> dict[int, Reason]:
        """Find reflectance given as absorbance, or the reverse."""
        found: dict[int, Reason] = {}
        # Either mix-up turns the spectrum upside down; only one way back also gives the usual level.
        if not (inverted := _correlation(spectra, self._mean) < 0).any():
            return found
        reflectance = np.where(np.median(spectra, axis=1, keepdims=True) > 2, spectra / 100, spectra)
        guesses = {
            Cause.REFLECTANCE: -np.log10(reflectance),
            Cause.ABSORBANCE: 10.0**-spectra * (100 if np.median(self._mean) > 2 else 1),
        }
        nearest = np.full(len(spectra), np.inf)
        for cause, guess in guesses.items():
            distance = np.mean((guess - self._mean) ** 2, axis=1)
            fits = inverted & (_correlation(guess, self._mean) > SAME_SHAPE) & (distance < nearest)
            nearest[fits] = distance[fits]
            found |= dict.fromkeys(np.flatnonzero(fits).tolist(), Reason(cause))
        return found

    def _slopes(self, spectra: Floats) -> Floats:
        """Return first differences, in which a baseline does not count."""
        lag = len(self._axis) // 100 + 1
        slopes = np.zeros_like(spectra)
        slopes[:, lag // 2 : lag // 2 - lag] = spectra[:, lag:] - spectra[:, :-lag]
        return slopes

    def _strength(self, spectra: Floats) -> dict[int, Reason]:
        """Find empty cups and wrong scales, from how strongly the product's own bands show."""
        slopes, (usual,) = self._slopes(spectra), self._slopes(self._mean[None])
        strength = slopes @ usual / (usual @ usual)
        # Bands of any kind carry on from one point to the next; the noise of an empty cup does not.
        structure = np.sqrt(abs(np.vecdot(slopes[:, 1:], slopes[:, :-1])) / (usual @ usual))
        same_shape = strength / structure > SAME_SHAPE
        found: dict[int, Reason] = {}
        if (empty := (structure < EMPTY_BELOW) & ~same_shape).any():
            where = self._departures.places(usual[None] ** 2)[0]
            found |= dict.fromkeys(np.flatnonzero(empty).tolist(), Reason(Cause.EMPTY_CUP, {"where": where}))
        for row in np.flatnonzero(same_shape & (abs(np.log(strength)) > np.log(OTHER_SCALE_BEYOND))).tolist():
            found[row] = Reason(Cause.OTHER_SCALE, {"times": f"{float(f'{strength[row]:.2g}'):g}"})
        return found

    @cached_property
    def _shifted_slopes(self) -> Floats:
        """The mean spectrum's first differences after each of `SHIFTS_POINTS`, at unit length."""
        slopes = np.diff(_moved_back(np.tile(self._mean, (len(SHIFTS_POINTS), 1)), -SHIFTS_POINTS))
        directions: Floats = slopes / np.linalg.norm(slopes, axis=1, keepdims=True)
        return directions

    def _shifted(self, spectra: Floats, shift_scores: Floats, places: list[str]) -> dict[int, Reason]:
        """Find spectra that a shift of the axis explains."""
        # The bands' slopes show the likeliest shift; only that one is then tried in full.
        likeliest = (np.diff(spectra) @ self._shifted_slopes.T).argmax(axis=1)
        slope = self._departures.residuals((self._mean - np.gradient(self._mean))[None])[0]
        slight = (self._departures.residuals(spectra) @ slope / (slope @ slope)).clip(-2, 2)
        guesses = [slight, SHIFTS_POINTS[likeliest]]
        misfits = np.array([self._misfit(_moved_back(spectra, guess)) for guess in guesses])
        best = np.choose(misfits.argmin(axis=0), guesses) * np.median(np.diff(self._axis))
        found: dict[int, Reason] = {}
        for row in np.flatnonzero(
            misfits.min(axis=0) < np.where(shift_scores > 1, CURED_WHEN_SUSPECTED, CURED) * self._misfit(spectra)
        ).tolist():
            shift = float(f"{best[row]:.2g}")
            values = {"shift": describe_range(shift, shift, self._grid.unit), "where": places[row]}
            found[row] = Reason(Cause.SHIFTED_AXIS, values)
        return found

    def _noisy(self, residuals: Floats, noise_scores: Floats) -> dict[int, Reason]:
        """Find spectra whose misfit is mostly noise."""
        # Noise changes from each point to the next; another substance changes smoothly.
        jitter = np.pad(np.diff(residuals, 2) ** 2 / 6, ((0, 0), (1, 1)))
        rows = np.flatnonzero((noise_scores > 1) & (jitter.mean(axis=1) > NOISE_SHARE * np.mean(residuals**2, axis=1)))
        return {
            row: Reason(Cause.NOISY, {"times": f"{np.ceil(noise_scores[row] * 10) / 10:.1f}", "where": where})
            for row, where in zip(rows.tolist(), self._departures.places(jitter[rows]), strict=True)
        }

    def _wet(self, spectra: Floats, residuals: Floats) -> dict[int, Reason]:
        """Find spectra with too strong a water band, and little else wrong."""
        axis_nm = self._axis_nm
        for foot, start, stop, other_foot in () if self._grid.unit == AxisUnit.RAMAN_SHIFT else WATER_BANDS_NM:
            band = (axis_nm >= start) & (axis_nm <= stop)
            feet = [abs(axis_nm - centre) <= 15 for centre in (foot, other_foot)]
            if not (band.any() and all(points.any() for points in feet)):
                continue
            share = ((start + stop) / 2 - foot) / (other_foot - foot)
            height = band / band.sum() - (1 - share) * feet[0] / feet[0].sum() - share * feet[1] / feet[1].sum()
            excess = (spectra - self._mean) @ height * np.sign(self._mean @ height)
            wet = excess > WET_ABOVE_SD * np.linalg.norm(self._loadings @ height)
            if not wet.any():
                return {}
            # Away from the water bands it must still be the product.
            dry = ~np.any([(axis_nm > low) & (axis_nm < high) for low, _, _, high in WATER_BANDS_NM], axis=0)
            if dry.sum() >= STRETCHES:
                wet &= _correlation(self._slopes(spectra)[:, dry], self._slopes(self._mean[None])[0, dry]) > WET_SHAPE
            wet &= self._left_without_water(residuals) < CURED_BY_DRYING
            first, last = np.flatnonzero(band)[[0, -1]].tolist()
            reason = Reason(Cause.TOO_WET, {"where": self._grid.describe(first, last)})
            return dict.fromkeys(np.flatnonzero(wet).tolist(), reason)
        return {}

    def _left_without_water(self, residuals: Floats) -> Floats:
        """Return the share of each misfit that water cannot explain. Another instrument can raise a water band too."""
        peaks = np.exp(-(((self._axis_nm - np.array(WATER_PEAKS_NM)[:, None]) / WATER_PEAK_SD_NM) ** 2) / 2)
        patterns = self._departures.residuals(self._mean + peaks[peaks.max(axis=1) > 0.5])
        left = residuals - residuals @ np.linalg.pinv(patterns) @ patterns
        share: Floats = np.vecdot(left, left) / np.vecdot(residuals, residuals)
        return share


def _correlation(spectra: Floats, other: Floats) -> Floats:
    centred, shape = spectra - spectra.mean(axis=1, keepdims=True), other - other.mean()
    correlation: Floats = centred @ shape / np.sqrt(np.vecdot(centred, centred) * (shape @ shape))
    return correlation


def _moved_back(spectra: Floats, shifts_points: Floats) -> Floats:
    points = np.arange(spectra.shape[1])
    return np.array([np.interp(points + shift, points, row) for row, shift in zip(spectra, shifts_points, strict=True)])

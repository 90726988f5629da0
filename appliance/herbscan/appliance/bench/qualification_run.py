"""Running a qualification: scanning the standards, and recording the figures."""

from dataclasses import asdict, fields
from datetime import date
from functools import partial
from importlib.metadata import version

import numpy as np

from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.performance import (
    FOOT_NM,
    PerformanceFigure,
    covers,
    linearity_figures,
    noise_figures,
    wavelength_figures,
)
from herbscan.appliance.bench.qualification import Qualification
from herbscan.appliance.bench.standards import (
    SIMULATED_CERTIFICATES,
    WAVELENGTH_STANDARD,
    WHITE_TILE,
    grey_standard,
    scan_standard,
)
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.records import clock
from herbscan.appliance.records.instrument_limits import Certificates, InstrumentLimits
from herbscan.appliance.records.peak_definition import USUAL_PEAKS
from herbscan.appliance.records.typed_text import checked_note
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _, listed, sentences
from herbscan.models.scan_checks import is_number
from herbscan.models.spectra import NM_PER_CM, AxisUnit, Floats, Signal, Spectra

OUTSIDE_HINT = N_("If the maker's software or service tests it, record that as an outside qualification.")


def run_qualification(station: Station, operator: BenchOperator) -> Qualification:
    """Scan the tile, the wavelength standard and the greys, and record whether the instrument passes."""
    with station.in_use() as limits:
        certificates = _valid_certificates(station, limits)
        greys = certificates.greys_percent()
        to_scan = [WHITE_TILE, WAVELENGTH_STANDARD, *(grey_standard(n, grey[0]) for n, grey in enumerate(greys, 1))]
        station.require_warm()
        station.renew_reference(operator)
        scans, scan_ids = zip(*(scan_standard(station, standard, operator) for standard in to_scan), strict=True)
    axes_nm, (tile, wavelength, *grey_scans) = zip(*map(absorbance_by_wavelength, scans), strict=True)
    axis_nm = axes_nm[0]
    if min(len(tile), len(grey_scans[-1])) < 2 or not all(np.array_equal(axis_nm, other) for other in axes_nm):
        raise HerbscanError(_("The tests need two or more scans of each standard, all on one axis. Export them so."))
    bands = _band_figures(axis_nm, wavelength.mean(axis=0), certificates, limits)
    linearity = linearity_figures(axis_nm, np.array([grey.mean(axis=0) for grey in grey_scans]), greys, limits)
    noise = [
        *noise_figures("bright_noise", axis_nm, tile[-2:], limits.bright_noise_mean, limits.bright_noise_worst),
        *noise_figures("dim_noise", axis_nm, grey_scans[-1][-2:], limits.dim_noise_mean, limits.dim_noise_worst),
    ]
    if not (bands and linearity and noise):
        raise _untestable(
            _(
                "The instrument's range, {low:g}–{high:g} nm, holds none of the standard's bands or "
                "is too narrow, so these tests cannot qualify it.",
                low=axis_nm[0],
                high=axis_nm[-1],
            )
        )
    figures = bands + linearity + noise
    entry = station.logbook.add(
        LogbookKind.QUALIFICATION,
        passed=all(figure.passed for figure in figures),
        figures=[asdict(figure) for figure in figures],
        standards={field.name: getattr(certificates, field.name) for field in fields(Certificates)},
        range_nm=[axis_nm[0], axis_nm[-1]],
        untested_nm=[nm for nm in certificates.bands_nm() if not covers(axis_nm, nm, FOOT_NM)],
        scans={standard.name: ids for standard, ids in zip(to_scan, scan_ids, strict=True)},
        software_version=version("herbscan"),
    )
    return Qualification.of(entry)


def record_outside_qualification(station: Station, note: str) -> Qualification:
    """Record a person's statement that the instrument passed a test outside herbscan."""
    stated = {"passed": True, "note": checked_note(note), "software_version": version("herbscan")}
    return Qualification.of(station.logbook.add(LogbookKind.QUALIFICATION, **stated))


def absorbance_by_wavelength(scans: Spectra) -> tuple[Floats, Floats]:
    """Convert scans to absorbance on a rising axis in nm, and return the axis and the values."""
    scans = scans.as_absorbance()
    if scans.unit == AxisUnit.PER_CM:
        scans = Spectra(NM_PER_CM / scans.axis, scans.values, AxisUnit.NM, scans.signal)
    if scans.unit == AxisUnit.RAMAN_SHIFT or scans.features or scans.signal == Signal.COUNTS:
        raise _untestable(_("These tests need absorbance against wavelength, which this instrument lacks."))
    if not is_number(scans.values).all():
        raise HerbscanError(
            _("A standard's scan has a gap or a value that is no number. Qualify the instrument again.")
        )
    scans = scans.rising()
    return scans.axis, np.asarray(scans.values)


def _band_figures(
    axis_nm: Floats, absorbance: Floats, certificates: Certificates, limits: InstrumentLimits
) -> list[PerformanceFigure]:
    """Locate the bands as their certificate does. If that is not on record, refuse a verdict that depends on it."""
    measure = partial(wavelength_figures, axis_nm, absorbance, certificates.bands_nm(), limits=limits)
    if not certificates.wavelength_peak:
        verdicts = {all(figure.passed for figure in measure(peak)) for peak in USUAL_PEAKS}
        if len(verdicts) > 1:
            raise HerbscanError(
                _(
                    "The wavelength test passes by one definition of a band's position and fails by another. Enter "
                    "the certificate's own under Standards, or as wavelength_peak with `herbscan limits`, then "
                    "qualify again."
                )
            )
    return measure(certificates.peak())


def _valid_certificates(station: Station, limits: InstrumentLimits) -> Certificates:
    """Get the standards' certificates, refusing missing or expired ones. None is guessed for a real instrument."""
    if station.is_simulator or (station.logbook.simulated and not (limits.wavelength_bands and limits.grey_percent)):
        return SIMULATED_CERTIFICATES
    required = [field.name for field in fields(Certificates) if field.name != "wavelength_peak"]
    if missing := [name for name in required if not getattr(limits, name).strip(" ;")]:
        raise _untestable(
            _(
                "The standards' certificates are not on record: {missing}. Enter them under Standards, "
                "or with `herbscan limits`.",
                missing=listed(missing),
            )
        )
    for expiry, refusal in (
        (
            limits.wavelength_expiry,
            N_("The certificate of the wavelength standard ran out on {day}. Renew it, and enter its new values."),
        ),
        (
            limits.grey_expiry,
            N_("The certificate of the grey standards ran out on {day}. Renew it, and enter its new values."),
        ),
    ):
        if date.fromisoformat(expiry) < clock.now().date():
            raise HerbscanError(_(refusal, day=expiry))
    return limits


def _untestable(cause: str) -> HerbscanError:
    return HerbscanError(sentences(cause, _(OUTSIDE_HINT)))

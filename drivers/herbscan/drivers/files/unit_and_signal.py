"""Determines a file's unit and signal from what it states, its maker's conventions and the user's options."""

from dataclasses import replace

import numpy as np

from herbscan.drivers.files.cells import NAMES_SHOWN, name_key
from herbscan.drivers.files.scan_file import FileError, ScanFile
from herbscan.drivers.files.vocabulary import IN_PERCENT, stated_signal, stated_unit
from herbscan.drivers.read_options import ReadOptions
from herbscan.models.language import _, listed
from herbscan.models.spectra import FULL_LIGHT, AxisUnit, Signal, Spectra

UNIT_COLUMN, SIGNAL_COLUMN = "axis_unit", "signal"
HIGHEST_FRACTION = 2  # a stated reflectance or transmittance is in percent if a quarter of its values exceed this
HIGHEST_PERCENT = 500  # and it is in counts if half of them exceed this
SAMPLED_SCANS = 20


def resolve_unit_and_signal(file: ScanFile, options: ReadOptions) -> ScanFile:
    """Return the file with its unit and signal determined.

    An option supplies what the file leaves open. It may refine what the file says, but not contradict it.
    """
    if file.template is None:
        return file
    unit, signal = _stated_in_file(file, file.template)
    if options.unit:
        given = AxisUnit.RAMAN_SHIFT if options.unit == "raman" else AxisUnit(options.unit)
        _require_agreement(file, "--unit", unit, given)
        unit = given
    if options.signal:
        stated = Signal(options.signal.replace("%", " %"))
        _require_agreement(file, "--signal", signal, stated)
        signal = stated
    elif signal in FULL_LIGHT:
        signal = _signal_by_magnitude(file, signal)
    if AxisUnit.UNSTATED in (unit, signal):
        usual_unit, usual_signal = _vendor_defaults(file, file.template)
        unit = usual_unit if unit == AxisUnit.UNSTATED else unit
        signal = usual_signal if signal == Signal.UNSTATED else signal
    if (unit, signal) == (file.template.unit, file.template.signal):
        return file
    return replace(file, template=replace(file.template, unit=unit, signal=signal))


def _require_agreement(file: ScanFile, flag: str, in_file: str, given: str) -> None:
    if in_file != "unstated" and in_file not in given:
        raise FileError(
            file.path,
            _(
                "it says {own}, but {flag} says {given}. Leave out {flag}, or correct the file.",
                own=in_file,
                flag=flag,
                given=given,
            ),
        )


def _stated_in_file(file: ScanFile, template: Spectra) -> tuple[AxisUnit, Signal]:
    """Read the unit and signal from the headers, or from the columns that `herbscan read` writes for them."""
    units = {stated_unit([cell]) for cell in set(file.columns.get(UNIT_COLUMN, ()))} | {template.unit}
    signals = {stated_signal(cell) for cell in set(file.columns.get(SIGNAL_COLUMN, ()))} | {template.signal}
    units, signals = units - {AxisUnit.UNSTATED}, signals - {Signal.UNSTATED}
    for kinds in units, signals:
        if len(kinds) > 1:
            raise FileError(
                file.path,
                _(
                    "it mixes spectra in {kinds}. Keep each kind in its own file.",
                    kinds=listed(sorted(kinds), NAMES_SHOWN),
                ),
            )
    return min(units, default=template.unit), min(signals, default=template.signal)


def _signal_by_magnitude(file: ScanFile, signal: Signal) -> Signal:
    """Tell fractions, percentages and counts apart by the size of the values.

    Formats have one word for a fraction and a percentage, and some programs leave it on raw counts.
    """
    median, high = _median_and_quartile(file)
    if median > HIGHEST_PERCENT:
        return Signal.COUNTS
    return IN_PERCENT.get(signal, signal) if high > HIGHEST_FRACTION else signal


def _median_and_quartile(file: ScanFile) -> tuple[float, float]:
    """Return the median and upper quartile of the values, which a spectrum's noisy ends do not disturb."""
    values, __ = file.load(range(0, len(file.ids), 1 + len(file.ids) // SAMPLED_SCANS))
    values = np.sort(values[np.isfinite(values)])
    return (values[len(values) // 2], values[3 * len(values) // 4]) if len(values) else (0, 0)


def _vendor_defaults(file: ScanFile, template: Spectra) -> tuple[AxisUnit, Signal]:
    """Recognise the program that wrote a table by its form, and return that program's unit and signal."""
    names, low, high = set(map(name_key, file.columns)), template.axis.min(), template.axis.max()
    if len(template.axis) == 125 and abs(low - 908.1) < 0.1 and abs(high - 1676.2) < 0.1:  # MicroNIR
        return AxisUnit.NM, Signal.ABSORBANCE if _median_and_quartile(file)[1] < HIGHEST_FRACTION else Signal.UNSTATED
    if "position" in names and round(low) in (400, 1100) and 2498 <= high < 2500:  # WinISI
        return AxisUnit.NM, Signal.ABSORBANCE
    is_in_nm, is_per_cm = (round(low, -1), round(high, -1)) == (1350, 2550), 3900 < low < 3950 and 7390 < high < 7420
    if "deviceid" in names and (is_in_nm or is_per_cm):  # NeoSpectra
        is_percent = HIGHEST_FRACTION < _median_and_quartile(file)[1] < HIGHEST_PERCENT
        return (
            AxisUnit.NM if is_in_nm else AxisUnit.PER_CM,
            Signal.REFLECTANCE_PERCENT if is_percent else template.signal,
        )
    return AxisUnit.UNSTATED, Signal.UNSTATED

"""Scanning with no method into a calibration set, and that set as a standard table for `herbscan-train`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from herbscan.appliance.bench.guide import BenchOperator, ScanPrompt
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.sample_run import SampleRun
from herbscan.appliance.bench.scan_table import table_paths, write_scan_table
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab import calibration_sets
from herbscan.appliance.lab.calibration_sets import CalibrationSample, members, scans_of, set_names, set_serials
from herbscan.appliance.lab.rescans import KnownIdError
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import one_line
from herbscan.appliance.records.used_instruments import joined
from herbscan.drivers.files.output.spectra import require_spectra_path
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.scan_checks import faulty_scans
from herbscan.models.spectra import Source, Spectra


class WrittenSet(NamedTuple):
    """The counts and warnings from writing a calibration set as a table."""

    samples: int
    scans: int
    simulated: bool
    warnings: list[str]
    paths: list[Path]  # one for each instrument

    def text(self) -> str:
        path = listed(self.paths)
        message = _(
            "Wrote {path}. Samples: {samples}; scans: {scans}.", path=path, samples=self.samples, scans=self.scans
        )
        return f"{message}  {_('SIMULATED') * self.simulated}".rstrip()


def checked_set_name(typed: str) -> str:
    if not typed.strip():
        raise HerbscanError(_("The calibration set has no name. Give it one."))
    return one_line(_("Calibration set"), typed)


def collect(
    bench: Bench, set_name: str, sample: SampleDetails, operator: BenchOperator, rescan_reason: str = ""
) -> CalibrationSample:
    """Scan a sample into a calibration set, behind the same gates as a result but with no prediction.

    A rescan takes the earlier scans' place in the table.
    """
    lab = bench.lab
    lab.access.require(Right.SCAN)
    set_name, rescan_reason = checked_set_name(set_name), one_line(_("Reason"), rescan_reason)
    sample, stations = bench.complete_details(sample), _stations_for(bench, set_name)
    find_members = partial(members, lab, set_name, sample_id=sample.sample_id)
    if earlier := find_members(simulated=bench.has_simulated_scans):
        if not rescan_reason:
            raise KnownIdError(sample.sample_id)
        sample = sample.filled_from(earlier[-1].sample)
    run = SampleRun(stations, sample, operator)
    number = calibration_sets.begin_sample(lab, set_name, sample, rescan_reason, run.sources)

    def store(station: Station, prompt: ScanPrompt, scan: Spectra) -> None:
        completes = prompt.pack == prompt.packs and not station.repeats(scan) and _is_sound(scan)
        calibration_sets.add_scan(
            lab, number, prompt.pack, scan, station.reference, completes=completes, position=prompt.position
        )

    for prompt in run.prompts:
        run.prepare(prompt)
        if not _is_sound(run.scan(prompt, store)):
            raise HerbscanError(
                _(
                    "Scan {pack} is flat or has gaps, so this attempt is left out of the set. Check the cup and "
                    "the instrument, then scan the sample again.",
                    pack=prompt.pack,
                )
            )
    return next(
        member for simulated in (False, True) for member in find_members(simulated=simulated) if member.id == number
    )


def set_sizes(lab: Lab) -> dict[tuple[str, bool], int]:
    """Count the samples in each set, by the set's name and whether they are simulated."""
    keys = [(name, simulated) for name in set_names(lab) for simulated in (False, True)]
    return {key: count for key in keys if (count := len(members(lab, key[0], simulated=key[1])))}


def write_set(lab: Lab, set_name: str, path: Path, *, simulated: bool | None = None) -> WrittenSet:
    """Write a set, a table for each instrument: by default its real scans, or else its simulated ones, never both."""
    lab.access.require(Right.READ)
    require_spectra_path(path, inputs=lab.protected_files)
    real, practice = (members(lab, set_name.strip(), simulated=is_simulated) for is_simulated in (False, True))
    simulated = not real if simulated is None else simulated
    if not (samples := practice if simulated else real):
        raise HerbscanError(_("The set {name} has no such scans. `herbscan sets` lists the sets.", name=set_name))
    scans, written, warnings = scans_of(lab, samples), 0, list[str]()
    paths = table_paths(path, max(map(len, scans.values())))
    for further in paths[1:]:
        require_spectra_path(further, inputs=lab.protected_files)
    for position, table_path in enumerate(paths):
        rows = [
            (member.sample.sample_id, _cells(member, scan), scan)
            for member in samples
            for table in scans[member.id][position : position + 1]
            for scan in table
        ]
        written, warnings = written + len(rows), warnings + write_scan_table(rows, table_path)
    if practice and not simulated:
        warnings.append(_("Simulated samples of this set were left out: {count}.", count=len(practice)))
    return WrittenSet(len(samples), written, simulated, warnings, paths)


def _stations_for(bench: Bench, set_name: str) -> Sequence[Station]:
    """Return the stations that scanned the set's last sample, in that order, or else all that are connected."""
    serials = set_serials(bench.lab, set_name, simulated=bench.has_simulated_scans)
    by_serial = {station.identity.serial: station for station in bench.stations}
    if serials and by_serial.keys() >= set(serials) and len(by_serial) == len(bench.stations):
        return [by_serial[serial] for serial in serials]
    if serials and len(serials) != len(bench.stations):
        raise HerbscanError(
            _(
                "The set {name} is scanned on {serials}. Connect as many instruments, in that order, or start "
                "another set.",
                name=set_name,
                serials=joined(serials),
            )
        )
    return bench.stations


def _is_sound(scan: Spectra) -> bool:
    return not np.any(faulty_scans(scan.as_absorbance().values, are_spectra=not scan.features))


def _cells(member: CalibrationSample, scan: Spectra) -> dict[str, str]:
    return {
        "lot": member.sample.lot,
        "supplier": member.sample.supplier,
        "origin": member.sample.declared_origin,
        "moisture_percent": member.sample.texts()["moisture_percent"],
        "instrument_serial": member.instrument_serial,
        "scanned_at": member.at.isoformat(timespec="seconds"),
        "simulated": "true" if member.simulated else "false" if scan.source == Source.INSTRUMENT else "",
    }

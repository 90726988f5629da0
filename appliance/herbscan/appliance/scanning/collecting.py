"""Scanning with no method into a calibration set, and that set as a standard table for `herbscan-train`."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from herbscan.appliance.lab import calibration_sets
from herbscan.appliance.lab.access import Right
from herbscan.appliance.lab.calibration_sets import Collected, members, scans_of
from herbscan.appliance.lab.rescans import KnownIdError
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.scanning.bench import Bench, stacked
from herbscan.appliance.scanning.guide import Person, Step
from herbscan.appliance.typed import Sample, one_line
from herbscan.drivers.files.cells import Notation
from herbscan.drivers.files.output.spectra import require_spectra_path, write_spectra
from herbscan.drivers.files.scan_file import Place, ScanFile
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.scan_checks import faulty_scans
from herbscan.models.spectra import Source, Spectra


class Written(NamedTuple):
    samples: int
    scans: int
    simulated: bool
    warnings: list[str]

    def text(self, path: Path) -> str:
        told = _("Wrote {path}. Samples: {samples}; scans: {scans}.", path=path, samples=self.samples, scans=self.scans)
        return f"{told}  {_('SIMULATED') * self.simulated}".rstrip()


def checked_set_name(typed: str) -> str:
    if not typed.strip():
        raise HerbscanError(_("The calibration set has no name. Give it one."))
    return one_line(_("Calibration set"), typed)


def collect(bench: Bench, set_name: str, sample: Sample, person: Person, rescan_reason: str = "") -> Collected:
    """Behind the same gates as a result, with no answer. A rescan takes the earlier scans' place in the table."""
    lab, station = bench.lab, bench.station
    lab.access.require(Right.SCAN)
    set_name, rescan_reason = checked_set_name(set_name), one_line(_("Reason"), rescan_reason)
    sample = bench.completed(sample)
    known = partial(members, lab, set_name, sample_id=sample.sample_id)
    if earlier := known(simulated=bench.identity.source == Source.SIMULATOR):
        if not rescan_reason:
            raise KnownIdError(sample.sample_id)
        sample = sample.filled_from(earlier[-1].sample)
    with bench.sample_in_place(sample.sample_id, person) as (packs, identity, findings):
        number = calibration_sets.begin_sample(lab, set_name, sample, rescan_reason, identity, findings)
        taken: list[Spectra] = []

        def store(scan: Spectra) -> None:
            is_new = not station.repeats(scan)
            taken.append(scan)
            completes = len(taken) == packs and is_new and _is_sound(scan)
            calibration_sets.add_scan(lab, number, len(taken), scan, station.reference, completes=completes)

        for step in (Step(pack, packs) for pack in range(1, packs + 1)):
            person.prepare(step)
            if not _is_sound(station.scan(step, person, store)):
                raise HerbscanError(
                    _(
                        "Scan {pack} is flat or has gaps, so this attempt is left out of the set. Check the cup and "
                        "the instrument, then scan the sample again.",
                        pack=step.pack,
                    )
                )
    return next(own for simulated in (False, True) for own in known(simulated=simulated) if own.id == number)


def write_set(lab: Lab, set_name: str, path: Path, *, simulated: bool | None = None) -> Written:
    """The real scans if there are any, or else the simulated ones; never both."""
    lab.access.require(Right.READ)
    require_spectra_path(path, inputs=lab.own_files)
    real, practice = (members(lab, set_name.strip(), simulated=kind) for kind in (False, True))
    simulated = not real if simulated is None else simulated
    if not (samples := practice if simulated else real):
        raise HerbscanError(_("The set {name} has no such scans. `herbscan sets` lists the sets.", name=set_name))
    scans = scans_of(lab, samples)
    rows = [(sample, scan) for sample in samples for scan in scans[sample.id]]
    runs = groupby(rows, lambda row: (row[1].axis.tobytes(), row[1].unit, row[1].signal))
    count, warnings, problems = write_spectra([_as_file(path, list(run)) for _kind, run in runs], path)
    if practice and not simulated:
        warnings.append(_("Simulated samples of this set were left out: {count}.", count=len(practice)))
    return Written(len(samples), count, simulated, warnings + problems)


def _is_sound(scan: Spectra) -> bool:
    return not np.any(faulty_scans(scan.as_absorbance().values, are_spectra=not scan.features))


def _as_file(path: Path, rows: Sequence[tuple[Collected, Spectra]]) -> ScanFile:
    whole = stacked([scan for _own, scan in rows])
    cells = [
        {
            "lot": own.sample.lot,
            "supplier": own.sample.supplier,
            "origin": own.sample.declared_origin,
            "moisture_percent": own.sample.texts()["moisture_percent"],
            "instrument_serial": own.instrument_serial,
            "scanned_at": own.at.isoformat(timespec="seconds"),
            "simulated": "true" if own.simulated else "false" * (scan.source == Source.INSTRUMENT),
        }
        for own, scan in rows
    ]
    return ScanFile(
        path=path,
        ids=[own.sample.sample_id for own, _scan in rows],
        places=[Place(path, number, "row", Notation()) for number in range(2, len(rows) + 2)],
        columns={name: [row[name] for row in cells] for name in cells[0]},
        blank=whole.take(slice(0)),
        load=lambda wanted: (whole.values[list(wanted)], {}),
        misshapen={},
        warnings=[],
    )

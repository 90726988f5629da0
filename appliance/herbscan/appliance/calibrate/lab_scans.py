"""The scans in the lab's records that a method can be trained on, each lot of them as a standard table."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from herbscan.appliance.hplc.assays import Compared, recent_assays
from herbscan.appliance.lab.calibration_sets import members, set_names
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.scanning.bench import stacked
from herbscan.appliance.scanning.collecting import write_set
from herbscan.drivers.files.cells import Notation
from herbscan.drivers.files.output.spectra import write_spectra
from herbscan.drivers.files.scan_file import Place, ScanFile
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.spectra import Spectra

MOST_RESULTS = 5000


@dataclass(frozen=True)
class LabScans:
    """A calibration set or, given a `basis`, one product's results with HPLC values on it. Practice stands apart."""

    name: str
    simulated: bool
    basis: str | None = None

    @property
    def has_hplc(self) -> bool:
        return self.basis is not None

    @property
    def title(self) -> str:
        return _("Results with HPLC values: {product}", product=self.name) if self.has_hplc else self.name

    def write(self, lab: Lab, path: Path) -> list[str]:
        """Gives the warnings."""
        if not self.has_hplc:
            return write_set(lab, self.name, path, simulated=self.simulated).warnings
        if not (found := _assayed(lab, simulated=self.simulated).get(self)):
            raise HerbscanError(_("None of those results can be used any more. Choose other scans."))
        rows = [
            (own, scan)
            for own in reversed(found)
            for number, scan in enumerate(lab.scans(own.result.id), 1)
            if number not in own.result.replaced
        ]
        runs = groupby(rows, lambda row: (row[1].axis.tobytes(), row[1].unit, row[1].signal))
        _count, warnings, problems = write_spectra([_as_file(path, list(run)) for _kind, run in runs], path)
        return warnings + problems


def on_offer(lab: Lab) -> dict[LabScans, int]:
    """With the number of samples in each."""
    sets = {
        LabScans(name, simulated): len(members(lab, name, simulated=simulated))
        for name in set_names(lab)
        for simulated in (False, True)
    }
    results = {
        scans: len(found) for simulated in (False, True) for scans, found in _assayed(lab, simulated=simulated).items()
    }
    return {scans: count for scans, count in (sets | results).items() if count}


def _assayed(lab: Lab, *, simulated: bool) -> dict[LabScans, list[Compared]]:
    """One valid attempt a sample, and none that is on hold or was set aside after a failed check."""
    found: dict[LabScans, dict[str, Compared]] = defaultdict(dict)
    for own in recent_assays(lab, simulated=simulated, limit=MOST_RESULTS):
        if own.assay and own.is_usable and own.result.outcome.is_valid:
            kind = LabScans(own.result.method.product.name, simulated, own.assay.basis)
            found[kind].setdefault(own.result.sample_id, own)
    return {kind: list(samples.values()) for kind, samples in found.items()}


def _cells(own: Compared) -> dict[str, str]:
    """A supplier's word is no reference, so it is not headed `origin`: training on it has to be chosen."""
    result, amounts = own.result, own.assay.contents if own.assay else {}
    values = {
        f"{content.name} ({content.unit})" if content.unit else content.name: (
            "<LOQ" if amount.value is None else repr(amount.value)
        )
        for content in result.method.product.measured
        if (amount := amounts.get(content.name))
    }
    return values | {
        "lot": result.lot,
        "declared_origin": result.declared_origin,
        "instrument_serial": result.instrument_serial,
        "scanned_at": result.started_at.isoformat(timespec="seconds"),
    }


def _as_file(path: Path, rows: list[tuple[Compared, Spectra]]) -> ScanFile:
    whole, cells = stacked([scan for _own, scan in rows]), [_cells(own) for own, _scan in rows]
    names = dict.fromkeys(name for row in cells for name in row)
    return ScanFile(
        path=path,
        ids=[own.result.sample_id for own, _scan in rows],
        places=[Place(path, number, "row", Notation()) for number in range(2, len(rows) + 2)],
        columns={name: [row.get(name, "") for row in cells] for name in names}
        | {"simulated": [str(own.result.simulated).lower() for own, _scan in rows]},
        blank=whole.take(slice(0)),
        load=lambda wanted: (whole.values[list(wanted)], {}),
        misshapen={},
        warnings=[],
    )

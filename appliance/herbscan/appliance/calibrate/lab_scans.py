"""The scans in the lab's records that a method can be trained on, each source written as a standard table."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from herbscan.appliance.bench.collecting import set_sizes, write_set
from herbscan.appliance.calibrate.held_tables import write_samples
from herbscan.appliance.lab.entities import Result, SampleKey
from herbscan.appliance.lab.sample_identity import distinct_names, name_with_lot
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.hplc.assays import HplcComparison, recent_comparisons
from herbscan.models.answer import IdentityStatus
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.method import Method

MAX_RESULTS = 5000


@dataclass(frozen=True)
class LabScans:
    """A calibration set or, given a `basis`, one product's results with HPLC values. Simulated ones are kept apart."""

    name: str
    simulated: bool
    basis: str | None = None

    @property
    def has_hplc(self) -> bool:
        return self.basis is not None

    @property
    def title(self) -> str:
        return _("Results with HPLC values: {product}", product=self.name) if self.has_hplc else self.name

    def write(self, lab: Lab, path: Path, known_ids: Collection[str], notes: list[str]) -> list[Path]:
        """Write a table for each instrument, and return their paths. Results under `known_ids` are left out."""
        if not self.has_hplc:
            written = write_set(lab, self.name, path, simulated=self.simulated)
            notes += written.warnings
            return written.paths
        usable = _assayed(lab, simulated=self.simulated).get(self, [])
        if not (assayed_results := [assayed for assayed in usable if _is_new(assayed.result, known_ids)]):
            raise HerbscanError(_("None of those results is both usable and new to the method. Choose other scans."))
        if known := len(usable) - len(assayed_results):
            notes.append(_("Results under an ID that the method has already are left out: {count}.", count=known))
        names = distinct_names([assayed.result for assayed in usable])
        samples = [
            (names[assayed.result], _cells(assayed), lab.counted_scans(assayed.result))
            for assayed in reversed(assayed_results)
        ]
        return write_samples(samples, path, notes)


def available_scans(lab: Lab) -> dict[LabScans, int]:
    """List the sources of scans in the lab, with the number of samples in each."""
    sets = {LabScans(*kind): count for kind, count in set_sizes(lab).items()}
    results = {
        scans: len(assayed)
        for simulated in (False, True)
        for scans, assayed in _assayed(lab, simulated=simulated).items()
    }
    return sets | results


def new_results(lab: Lab, method: Method, known_ids: Collection[str]) -> tuple[LabScans, ...]:
    """Find the product's results with HPLC values on its basis, where some are not among `known_ids`."""
    product = method.product
    return tuple(
        scans
        for scans, assayed in _assayed(lab, simulated=method.simulated).items()
        if scans.name == product.name and {scans.basis, product.basis} != {"dried", "as is"}
        if any(_is_new(entry.result, known_ids) for entry in assayed)
    )


def _assayed(lab: Lab, *, simulated: bool) -> dict[LabScans, list[HplcComparison]]:
    """Find one valid result with HPLC values for each sample, but none that is on hold, in doubt or adulterated."""
    by_source: dict[LabScans, dict[SampleKey, HplcComparison]] = defaultdict(dict)
    for assayed in recent_comparisons(lab, simulated=simulated, limit=MAX_RESULTS):
        is_foreign = assayed.result.answer and assayed.result.answer.identity == IdentityStatus.MISMATCH
        if assayed.assay and assayed.is_usable and assayed.result.outcome.is_valid and not is_foreign:
            source = LabScans(assayed.result.method.product.name, simulated, assayed.assay.basis)
            by_source[source].setdefault(assayed.result.key, assayed)
    return {source: list(samples.values()) for source, samples in by_source.items()}


def _is_new(result: Result, known_ids: Collection[str]) -> bool:
    return result.sample_id not in known_ids and name_with_lot(result) not in known_ids


def _cells(assayed: HplcComparison) -> dict[str, str]:
    """Make the cells that stand beside a result's spectra.

    A supplier's word is no reference, so it is not headed `origin`: training on it has to be chosen.
    """
    result, amounts = assayed.result, assayed.assay.contents if assayed.assay else {}
    values = {
        content.with_unit(content.name): ("<LOQ" if amount.value is None else repr(amount.value))
        for content in result.method.product.measured
        if (amount := amounts.get(content.name))
    }
    return values | {
        "lot": result.lot,
        "declared_origin": result.declared_origin,
        "instrument_serial": result.instrument_serial,
        "scanned_at": result.started_at.isoformat(timespec="seconds"),
        "simulated": str(result.simulated).lower(),
    }

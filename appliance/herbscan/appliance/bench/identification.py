"""Answering "what is this?": one sample's scans against every product."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress

from herbscan.appliance.bench.answering import Tables, predict_scans, stack_scans
from herbscan.appliance.bench.guide import BenchOperator, ScanPrompt
from herbscan.appliance.bench.library import ProductMatch, product_library
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.sample_run import SampleRun
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.products import LabProduct, described_method, product_method_file, products
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.sample_details import SampleDetails, checked_sample_id
from herbscan.models.answer import IdentityStatus, Status
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids
from herbscan.models.grid import GridError
from herbscan.models.language import _
from herbscan.models.predictor import Predictor
from herbscan.models.spectra import Spectra


def identify(bench: Bench, sample_id: str, operator: BenchOperator) -> list[ProductMatch]:
    """Scan a sample and list the products, best first. It gives no result: the scans and matches go in the logbook."""
    bench.lab.access.require(Right.SCAN)
    bench.require_all_connected()  # or its products would seem not to match
    sample_id = checked_sample_id(sample_id)
    run, entry_ids = SampleRun(bench.stations, SampleDetails(sample_id), operator, bench.in_use), defaultdict(list)

    def store(station: Station, _prompt: ScanPrompt, scan: Spectra) -> None:
        entry = station.logbook.add_reading(LogbookKind.SCAN, scan, station.reference, name=f"? {sample_id}")
        entry_ids[station].append(entry.id)

    for prompt in run.prompts:
        run.prepare(prompt)
        run.scan(prompt, store)
    matches = _matches(bench.lab, run.tables, [station.unit for station in bench.stations])
    names = [match.product.name for match in matches if match.is_match]
    for station, scan_ids in entry_ids.items():
        station.logbook.add(LogbookKind.IDENTIFICATION, name=sample_id, matches=names, scans=scan_ids)
    if not matches:
        raise HerbscanError(_("No product's method fits this instrument's range. Add one that does."))
    answers = [match.answer for match in matches if match.answer]
    if all(answer.status == Status.INVALID for answer in answers):
        raise HerbscanError(answers[0].reason())
    return matches


def looks_like(lab: Lab, result: Result) -> list[LabProduct]:
    """List the other products that accept the scans of a result whose identity failed or is unsure, best first."""
    if not result.answer or result.answer.identity not in (IdentityStatus.MISMATCH, IdentityStatus.UNSURE):
        return []
    matches = _matches(lab, lab.counted_scans(result), [None] * len(result.instruments))
    return [match.product for match in matches if match.is_match and match.product.name != result.product]


def _matches(lab: Lab, tables: Tables, units: Sequence[Instrument | None]) -> list[ProductMatch]:
    """Try each instrument's scans against the products that they fit, and all together against the fused products."""
    found = [
        match
        for scans, unit in zip(tables, units, strict=True)
        for match in product_library(lab, unit).identify(stack_scans(scans))
    ]
    for product in products(lab, units[0]) if tables[1:] else ():
        if len(table_grids(described_method(lab, product).grid)) == len(tables):
            with suppress(GridError):
                found.append(ProductMatch(product, predict_scans(Predictor(product_method_file(lab, product)), tables)))
    found.sort(key=ProductMatch.rank)
    best: dict[str, ProductMatch] = {}
    for match in found:
        best.setdefault(match.product.name, match)
    return list(best.values())

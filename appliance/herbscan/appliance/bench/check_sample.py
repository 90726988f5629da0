"""Scanning the sealed check sample onto its chart."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herbscan.appliance.bench.control_chart import ControlChart
from herbscan.appliance.bench.drift import SDS_IN_HALF_WIDTH
from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.ranges import misfit
from herbscan.appliance.bench.standards import CHECK_SAMPLE, scan_standard
from herbscan.appliance.bench.station import Station
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.records import clock
from herbscan.appliance.records.checks import DOMAIN_SCORE, Check
from herbscan.models.answer import Answer, Status
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fused_predictor import TableScans, predict_fused
from herbscan.models.fusion import FusedGrid, table_grids
from herbscan.models.grid import Grid
from herbscan.models.language import _, sentences
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.spectra import Spectra

DOMAIN_SCORE_SD = 0.2  # for provisional lines; the scores of good samples differ by about this much


def run_check(station: Station, operator: BenchOperator) -> Check:
    """Scan the check sample on one instrument, judge it against that one's control chart, and record the check."""
    lab, gates = station.lab, station.gates
    if not gates.can_chart:
        raise HerbscanError(
            _(
                "The method was trained on simulated spectra, so it cannot measure a real check sample. "
                "Choose a method of the lab's own."
            )
        )
    method_file, chart = gates.charted_method(lab), gates.chart()
    grids, charted = table_grids(method_file.method.grid), _charted_table(station, chart)
    features = gates.features if charted is None else grids[charted].features
    with station.in_use() as limits:
        station.require_warm()
        station.renew_reference(operator)
        scans, scan_ids = scan_standard(station, CHECK_SAMPLE, operator, features)
    # A check sample is chosen to be stable, and need not lie inside the method's domain.
    position = _fitting_table(station, grids, scans) if charted is None else charted
    answer = _answer(method_file, scans, position)
    if answer.status == Status.INVALID:
        raise HerbscanError(sentences(_("The check sample gave no point for the chart."), answer.reason()))
    lab.store_method(method_file)
    values, sds = _charted_values(method_file.method, answer)
    if any(values == {name: point.value for name, point in check.points.items()} for check in chart.checks):
        raise HerbscanError(
            _(
                "The check equals an earlier one in every digit, so its scans are a repeated buffer or "
                "file. Scan the check sample anew."
            )
        )
    details, table = gates.chart().judge(values, sds, limits, clock.now()), {"table": position} if position else {}
    return station.logbook.add(LogbookKind.CHECK, **details, **table, scans=scan_ids).as_check()


def _charted_table(station: Station, chart: ControlChart) -> int | None:
    """Return the position of the method's table that this chart's checks are read as, or None if it has none yet."""
    last = station.logbook.last(LogbookKind.CHECK)
    return int(last.details.get("table", 0)) if chart.checks and last else None


def _fitting_table(station: Station, grids: Sequence[Grid], scans: Spectra) -> int:
    """Choose the table for a new chart: the instrument's own if its scans fit that, or else the first that they do."""
    identity = replace(station.identity, axis=scans.axis, unit=scans.unit, features=scans.features)
    fitting = [position for position, grid in enumerate(grids) if not misfit(grid, identity)]
    return station.gates.position if station.gates.position in fitting else next(iter(fitting), 0)


def _answer(method_file: MethodFile, scans: Spectra, position: int) -> Answer:
    """Predict the check sample. A fused method's other tables stand at their training means.

    So each instrument has a chart of its own, which shows how far its drift alone moves the answer.
    """
    method = method_file.method
    if not isinstance(grid := method.grid, FusedGrid):
        return Predictor(method_file, all_values=True).predict_sample(scans)
    own = grid.tables[position].grid.project(scans)
    means = (np.tile(method.domain.normal.mean[start:stop], (len(own), 1)) for start, stop in grid.spans)
    tables = [
        TableScans(table.name, own if place == position else mean, np.zeros(len(own), np.intp))
        for place, (table, mean) in enumerate(zip(grid.tables, means, strict=True))
    ]
    return predict_fused(method_file, tables, [scans.source], all_values=True)[0]


def _charted_values(method: Method, answer: Answer) -> tuple[dict[str, float], dict[str, float]]:
    """Choose what to chart, and return its values and the method's own SDs, by name.

    Each chart adds false alarms, so only contents with a limit are charted, or else the first content.
    """
    usable = [name for name, content in method.contents.items() if content.usable]
    names = [limit.content for limit in method.product.limits if limit.content in usable] or usable[:1]
    if not names:
        return {DOMAIN_SCORE: answer.domain_score or 0.0}, {DOMAIN_SCORE: DOMAIN_SCORE_SD}
    return (
        {name: answer.contents[name].value for name in names},
        {name: method.contents[name].half_width.usual / SDS_IN_HALF_WIDTH for name in names},
    )

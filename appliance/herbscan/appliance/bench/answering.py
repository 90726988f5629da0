"""From a sample's scans, in one list for each instrument, to its answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from herbscan.drivers.files.table import joint_source
from herbscan.models.answer import Answer
from herbscan.models.fused_predictor import TableScans, predict_fused
from herbscan.models.fusion import table_grids
from herbscan.models.grid import GridError
from herbscan.models.language import _
from herbscan.models.predictor import Predictor
from herbscan.models.reasons import Cause, Reason
from herbscan.models.spectra import Spectra

Tables = Sequence[Sequence[Spectra]]
"""A sample's scans: those of each instrument, in the order of the method's tables."""


def stack_scans(scans: Sequence[Spectra]) -> Spectra:
    """Join scans on one axis into one `Spectra`."""
    source = joint_source(scan.source for scan in scans)
    return replace(scans[0], values=np.vstack([scan.values for scan in scans]), source=source)


def predict_scans(predictor: Predictor, tables: Tables) -> Answer:
    """Predict one sample. If an instrument's scans are faulty or missing, the answer is invalid."""
    grids = table_grids(predictor.method_file.method.grid)
    if len(tables) != len(grids):
        raise GridError(
            _(
                "Instruments that the method takes: {needed}; that scanned the sample: {used}. Scan it again.",
                needed=len(grids),
                used=len(tables),
            )
        )
    if len(grids) == 1:
        return predictor.predict_sample(stack_scans(tables[0]))
    projected = [
        TableScans(
            str(number),
            grid.project(stack_scans(scans)) if scans else np.empty((0, len(grid.axis))),
            np.zeros(len(scans), np.intp),
        )
        for number, (grid, scans) in enumerate(zip(grids, tables, strict=True), 1)
    ]
    source = joint_source(scan.source for scans in tables for scan in scans)
    [answer] = predict_fused(predictor.method_file, projected, [source])
    reasons = (
        Reason(Cause.FAULT_ON_INSTRUMENT, {"number": reason.values["table"]})
        if reason.cause == Cause.FAULT_IN_TABLE
        else reason
        for reason in answer.reasons
    )
    return replace(answer, reasons=tuple(reasons))


def renumbered(answer: Answer, numbers: Sequence[Sequence[int]]) -> Answer:
    """Give the scans that an answer's reasons name their `numbers`, which are listed for each instrument.

    The predictor counts the scans of one table that it was given; people and records count all that were taken.
    """
    named = (int(reason.values["number"]) for reason in answer.reasons if reason.cause == Cause.FAULT_ON_INSTRUMENT)
    of_table = numbers[next(named, 1) - 1]
    reasons = (
        replace(reason, values=reason.values | {"scan": str(of_table[int(reason.values["scan"]) - 1])})
        if "scan" in reason.values
        else reason
        for reason in answer.reasons
    )
    return replace(answer, reasons=tuple(reasons))

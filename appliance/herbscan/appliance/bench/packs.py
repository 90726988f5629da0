"""Scanning a sample's packs for an answer, and scanning an odd one again."""

import numpy as np

from herbscan.appliance.bench.answering import predict_scans, renumbered
from herbscan.appliance.bench.guide import ScanPrompt
from herbscan.appliance.bench.sample_run import SampleRun, StoreScan
from herbscan.models.answer import Answer
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids
from herbscan.models.predictor import Predictor
from herbscan.models.reasons import Cause
from herbscan.models.scan_checks import faulty_scans


def scan_and_predict(run: SampleRun, predictor: Predictor, store: StoreScan) -> Answer:
    """Scan every pack and predict the sample, offering to scan an odd pack again.

    The number of offers on each instrument is limited, so that nobody can scan until the packs agree.
    """
    _scan_packs(run, predictor, store)
    offers = [station.limits.repacks * station.has_cup for station in run.stations]
    while True:
        answer = renumbered(predict_scans(predictor, run.tables), [list(scans) for scans in run.counted])
        odd = next((int(one.values["scan"]) for one in answer.reasons if one.cause == Cause.ODD_PACK), None)
        position = next((place for place, scans in enumerate(run.counted) if odd in scans), None)
        if position is None or not offers[position] or sum(map(len, run.counted)) < len(run.prompts):
            return answer
        offers[position] -= 1
        prompt = ScanPrompt(max(map(max, run.counted)) + 1, len(run.prompts), odd_pack=odd, position=position)
        try:
            run.prepare(prompt)
        except (HerbscanError, KeyboardInterrupt):
            return answer  # declined: the packs stand as they are, invalid
        run.scan(prompt, store)


def _scan_packs(run: SampleRun, predictor: Predictor, store: StoreScan) -> None:
    grids = table_grids(predictor.method_file.method.grid)
    for prompt in run.prompts:
        run.prepare(prompt)
        grid, scan = grids[prompt.position], run.scan(prompt, store)
        is_faulty = np.any(faulty_scans(grid.project(scan), are_spectra=not grid.features))
        if is_faulty and run.stations[prompt.position].has_cup:
            break  # the answer will name the fault; nobody should refill a cup for it

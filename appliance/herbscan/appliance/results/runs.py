"""Tells whether a stored result continues a run of samples that are unusual in the same way."""

from dataclasses import replace

import numpy as np

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.search import Search
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.results.curves import mean_spectrum
from herbscan.appliance.results.decision_lines import decision_lines
from herbscan.appliance.results.summary import ResultSummary
from herbscan.models.spectra import Floats, Indices
from herbscan.models.unusual_runs import explain_runs, is_in_run, is_unusual

RESULTS_SEARCHED = 50  # other products and benches come between


def with_run(lab: Lab, result: Result, summary: ResultSummary) -> ResultSummary:
    """Give the run as the reason, if the result and those just before it make one. The record stays as it is."""
    if not (result.answer and is_unusual(result.answer) and summary.explanation == result.answer.reason()):
        return summary
    latest = {result.key: result}  # a sample that was scanned again counts once
    for earlier in lab.search(Search(), after=result, limit=RESULTS_SEARCHED):
        if earlier.answer and _setting(earlier) == _setting(result):
            latest.setdefault(earlier.key, earlier)
    results = list(latest.values())

    def means_of(positions: Indices) -> Floats:
        return np.array([mean_spectrum(result.method.grid, lab.counted_scans(results[place])) for place in positions])

    answer = explain_runs(result.method, [other.answer for other in results if other.answer], means_of)[0]
    if not is_in_run(answer):
        return summary
    lines = decision_lines(result.method, answer, result.declared_origin, result.agreement)
    if summary.lines:  # HPLC may have spoken on the contents
        lines = lines._replace(contents=summary.lines.contents)
    return replace(summary, explanation=answer.reason(), lines=lines)


def _setting(result: Result) -> tuple[str, str, bool]:
    return result.method_sha256, result.instrument_serial, result.simulated

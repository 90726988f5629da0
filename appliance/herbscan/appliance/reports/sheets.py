"""Builds the data that report.typ prints for a result, in the current language."""

from collections.abc import Mapping, Sequence

import numpy as np

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.result_status import ResultStatus
from herbscan.appliance.records.gate_findings import GateState
from herbscan.appliance.records.sample_details import SAMPLE_FIELDS
from herbscan.appliance.records.used_instruments import by_instrument, counted
from herbscan.appliance.reports.documents import time_text
from herbscan.appliance.results.curves import (
    NORMAL_SD,
    DepartureCurve,
    NormalBand,
    axis_titles,
    curve,
    departure_curve,
    normal_bands,
)
from herbscan.appliance.results.decision_lines import NEVER_CHALLENGED
from herbscan.appliance.results.features import MARGIN, feature_lines, omission_note
from herbscan.appliance.results.remarks import attempt_lines, change_lines
from herbscan.appliance.results.summary import (
    basis_text,
    domain_text,
    gate_lines,
    instrument_facts,
    instrument_titles,
    method_title,
    scans_text,
)
from herbscan.models.common.pdf import plot_data
from herbscan.models.language import _, sentences
from herbscan.models.spectra import Spectra

MAX_FEATURES = 20  # keeps a report to one page


def stamps(statuses: Sequence[ResultStatus]) -> list[dict[str, str]]:
    """Return the status marks at the head of a sheet about these results. Their titles are repeated in its footer."""
    results = [status.result for status in statuses]
    unsigned = sum(not result.signed for result in results)
    states = {finding.state for result in results for finding in result.gates}
    some_unsigned = _("Results not reviewed or signed: {count} of {total}.", count=unsigned, total=len(results))
    marks = [
        (
            any(result.simulated for result in results),
            _("SIMULATED"),
            _("Simulated spectra or method: this says nothing about a real sample."),
            "caution",
        ),
        (any(result.draft for result in results), _("DRAFT"), _("Scanned with no login."), "muted"),
        (unsigned, _("UNSIGNED"), some_unsigned if results[1:] else _("Not reviewed or signed."), "muted"),
        (any(result.held for result in results), _("ON HOLD"), _("Not to be used until QA releases it."), "bad"),
        (
            any(status.is_doubted for status in statuses),
            _("IN DOUBT"),
            _("A prediction awaits QA's decision after a failed instrument check."),
            "bad",
        ),
        (
            any(status.is_withdrawn for status in statuses),
            _("WITHDRAWN"),
            _("QA withdrew a prediction after a failed instrument check."),
            "bad",
        ),
        (
            GateState.OVERRIDDEN in states,
            _("CHECK OVERRIDDEN"),
            _("An instrument check had failed or was overdue."),
            "bad",
        ),
        (GateState.PENDING in states, _("CHECKS PENDING"), _("The instrument is still being set up."), "caution"),
        (
            not all(result.method.foreign_materials for result in results),
            _("NEVER CHALLENGED"),
            _(NEVER_CHALLENGED),
            "caution",
        ),
    ]
    return [{"title": title, "note": note, "tone": tone} for applies, title, note, tone in marks if applies]


def result_sheet(lab: Lab, status: ResultStatus) -> dict[str, object]:
    """Build the sheet of one result."""
    result = status.result
    method, scans = result.method, lab.scans(result.id)
    summary, typed, signature = status.summary(), result.sample.texts(), result.signature
    facts = {
        _("Product"): method.product.title(),
        _("Tested"): time_text(result.started_at),
        **{_(SAMPLE_FIELDS[name]): typed[name] for name in ("lot", "supplier", "moisture_percent")},
        _("Declared origin"): None if summary.lines else result.declared_origin,
        _("Method"): method_title(method),
        **instrument_facts(result),
        _("Specification"): specification_text(result),
        _("Scans"): scans_text(result),
        _("Calibrated against"): method.product.reference_procedure,
        _("Domain score"): domain_text(summary),
    }
    bands, titles = normal_bands(method), instrument_titles(len(result.instruments))
    taken = by_instrument(scans, result.positions, len(titles))
    departure = departure_curve(method, result.answer, [counted(table, result.replaced) for table in taken])
    tested_by = result.operator and _(
        "Tested by {name}, {time}", name=lab.access.full_name(result.operator), time=time_text(result.started_at)
    )
    signed_by = signature and _(
        "Reviewed and signed electronically by {name}, {time}", name=signature.author_name, time=time_text(signature.at)
    )
    return vars(summary) | {
        "id": str(result.id),
        "sample_id": result.sample_id,
        "stamps": stamps([status]),
        "facts": [(name, fact) for name, fact in facts.items() if fact],
        "is_muted": summary.is_muted,
        "lines": [vars(line) | {"is_adverse": line.is_adverse} for line in summary.lines or ()],
        "departure": departure and _departure_plot(departure),
        "contents": [
            vars(line) | {"gauge": vars(line.gauge), "verdict_text": line.verdict_text} for line in summary.contents
        ],
        "cautions": sentences(*summary.cautions),
        "notes": sentences(*summary.notes),
        "history": [*attempt_lines(result), *change_lines(result)],
        "has_details": any(text for name, text in typed.items() if name != "sample_id"),
        "method_sha256": result.method_sha256,
        "record_sha256": signature and signature.record_sha256,
        "tested_by": tested_by,
        "signed_by": signed_by,
        "basis": basis_text(method),
        "gates": gate_lines(result.gates),
        "software": f"herbscan {result.software_version}",
        "pictures": [
            {"instrument": title} | _picture(band, table, result.replaced)
            for title, band, table in zip(titles, bands, taken, strict=False)
        ],
    }


def _picture(band: NormalBand, scans: Mapping[int, Spectra], replaced: Mapping[int, int]) -> dict[str, object]:
    """Build the picture of one instrument's scans, which are given by number."""
    grid = band.grid
    if grid.features:
        lines = feature_lines(band, counted(scans, replaced), MAX_FEATURES)
        return {"features": list(map(vars, lines)), "margin": MARGIN, "note": omission_note(band, len(lines))}
    return {
        "scan_names": [
            _("Scan {number} (replaced)", number=number) if number in replaced else _("Scan {number}", number=number)
            for number in scans
        ],
        "plot": plot_data(
            *axis_titles(grid, list(scans.values())),
            lines=[curve(grid, scan) for scan in scans.values()],
            band=(np.array(grid.axis), band.low, band.high),
        ),
    }


def specification_text(result: Result) -> str:
    """Name the version of QA's limits that judged a result, or nothing if the method's own did."""
    return _("Version {version}", version=result.specification_version) if result.specification_version else ""


def _departure_plot(departure: DepartureCurve) -> dict[str, object]:
    axis, edge = departure.axis, np.full(len(departure.axis), float(NORMAL_SD))
    lines = [(axis, departure.sd), (axis, departure.marked_sd)]
    return plot_data(departure.x_title, departure.y_title, lines=lines, band=(axis, -edge, edge))

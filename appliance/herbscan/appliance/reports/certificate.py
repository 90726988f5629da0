"""Builds the data that report.typ prints as a lot's certificate, in the current language."""

from collections.abc import Iterable, Sequence

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.lot_overview import (
    container_lines,
    lot_decision,
    lot_disposition,
    spread_cells,
    spread_header,
)
from herbscan.appliance.qa.result_status import ResultStatus
from herbscan.appliance.records.outcome import Outcome, full_name
from herbscan.appliance.reports.documents import time_text
from herbscan.appliance.reports.sheets import specification_text, stamps
from herbscan.appliance.results.remarks import attempt_lines, change_lines
from herbscan.appliance.results.summary import basis_text, limit_text, method_title
from herbscan.models.language import _, listed, sentences

MAX_TABULATED = 40  # in a larger lot only the exceptions get a row, so that the certificate stays short


def certificate_sheet(lab: Lab, status: LotStatus) -> dict[str, object]:
    lot, signature, lines = status.lot, status.signature, container_lines(status)
    results = [line.result for line in lines]
    days = [f"{pick(result.started_at for result in results):%Y-%m-%d}" for pick in (min, max)]
    declared = lot.declared_origin or _distinct(result.declared_origin for result in results)
    origin = next((origin for origin in results[-1].method.product.origins if origin.name == declared), None)
    facts = {
        _("Product"): results[-1].method.product.title(),
        _("Lot"): lot.number,
        _("Supplier"): lot.supplier,
        _("Declared origin"): full_name(origin) if origin else declared,
        _("Containers"): str(lot.containers or _("Not registered")),
        _("Sampling plan"): lot.plan.label if lot.plan else "",
        _("Method"): _distinct(method_title(result.method) for result in results),
        _("Instrument"): _distinct(str(used) for result in results for used in result.instruments),
        _("Limits"): _distinct(map(_limits_text, results)),
        _("Specification"): _distinct(map(specification_text, results)),
        _("Tested"): " – ".join(dict.fromkeys(days)),
    }
    is_short = len(lines) <= MAX_TABULATED
    others = [line.result.sample_id for line in lines if not (is_short or line.is_exception)]
    names = dict.fromkeys(result.operator for result in results)
    operators = listed(lab.access.full_name(name) for name in names if name) or None
    decision, disposition = lot_decision(status), lot_disposition(status)
    return {
        "stamps": stamps([ResultStatus(*sample) for sample in status.samples]),
        "facts": [(name, fact) for name, fact in facts.items() if fact],
        "decision": decision._asdict(),
        "is_overruled": (decision.outcome, disposition.outcome) == (Outcome.PASS, Outcome.FAIL),
        "disposition": disposition._asdict(),
        "basis": basis_text(results[-1].method),
        "spread_header": spread_header(),
        "spreads": list(map(spread_cells, status.spreads)),
        "rows": [
            line._asdict() | {"result": str(line.result.id), "sample_id": line.result.sample_id}
            for line in lines
            if is_short or line.is_exception
        ],
        "others": _("With no exception: {samples}.", samples=listed(others)) * bool(others),
        "history": _history(results),
        "note": sentences(
            _("Each sample is shown with the attempt that counts, and by HPLC where that was measured."),
            _("One failed sample fails the lot, and it passes only if every sample does."),
        ),
        "method_hashes": list(dict.fromkeys(result.method_sha256 for result in results)),
        "tested_by": operators and _("Tested by {name}, {time}", name=operators, time=facts[_("Tested")]),
        "signed_by": signature
        and _(
            "Reviewed and signed electronically by {name}, {time}",
            name=signature.author_name,
            time=time_text(signature.at),
        ),
    }


def _distinct(texts: Iterable[str]) -> str:
    return " / ".join(dict.fromkeys(filter(None, texts)))


def _limits_text(result: Result) -> str:
    product = result.method.product
    units = {content.name: content.unit for content in product.contents}
    texts = (
        f"{product.short_title_of(one.content)} {limit_text(one.low, one.high)} {units[one.content]}".strip()
        for one in result.limits
    )
    examples = _("example only") * any(limit.example for limit in result.limits)
    return listed(filter(None, [*texts, examples])) or _("No limits")


def _history(results: Sequence[Result]) -> list[str]:
    """List each sample's attempts and changes. Samples to which the same was done share a line."""
    samples_by_text: dict[str, list[str]] = {}
    for result in results:
        for text in *attempt_lines(result), *change_lines(result):
            samples_by_text.setdefault(text, []).append(result.sample_id)
    return [f"{listed(samples)}  ·  {text}" for text, samples in samples_by_text.items()]

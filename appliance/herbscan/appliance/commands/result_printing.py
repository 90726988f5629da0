"""Printing one result in full, or many as a table."""

from collections.abc import Iterable

from herbscan.appliance.commands.printing import headline_text, print_columns, print_table
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.qa.result_status import ResultStatus
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.sample_details import SAMPLE_FIELDS
from herbscan.appliance.results.remarks import attempt_lines, flags_text, review_text, status_marks
from herbscan.appliance.results.summary import (
    ResultSummary,
    domain_text,
    gate_lines,
    instrument_facts,
    method_title,
    scans_text,
    summarise,
)
from herbscan.models.language import _


def print_result(result: Result, summary: ResultSummary | None = None) -> None:
    summary, details = summary or summarise(result), result.sample.texts()
    title = _("Result {number}: sample {sample}", number=result.id, sample=result.sample_id)
    print(f"{title}  {' '.join(status_marks(result))}".rstrip())
    print(f"\n{headline_text(summary.headline.upper(), summary.explanation)}\n")
    if summary.lines:
        print_columns(
            [
                ("" if number else line.title, text)
                for line in summary.lines
                for number, text in enumerate(filter(None, [*line.text.splitlines(), line.detail]))
            ]
        )
        print()
    facts = {
        **{_(SAMPLE_FIELDS[name]): details[name] for name in ("lot", "supplier", "moisture_percent")},
        _("Declared origin"): None if summary.lines else result.declared_origin,
        _("Domain score"): domain_text(summary),
        _("Method"): f"{method_title(result.method)} ({result.method_sha256[:12]})",
        **instrument_facts(result),
        _("Scans"): scans_text(result),
    }
    gates = gate_lines([finding for finding in result.gates if finding.code != "no_gate"])
    print_columns([*((name, fact) for name, fact in facts.items() if fact), *gates])
    if summary.contents:
        limited = any(line.limit for line in summary.contents)
        header = [_("Content"), _("Result"), _("Unit"), _("95 % interval"), _("Limit"), _("Verdict")]
        rows = [
            [line.name, line.value, line.unit, line.interval, line.limit, line.verdict_text]
            for line in summary.contents
        ]
        print()
        print_columns([row if limited else row[:-2] for row in [header, *rows]])
    if notes := [*summary.notes, *attempt_lines(result), *map(review_text, result.reviews)]:
        print("", *notes, sep="\n")


def print_results(statuses: Iterable[ResultStatus], if_empty: str) -> None:
    rows = [
        (
            str(result.id),
            minute_text(result.started_at),
            result.sample_id,
            result.method.product.title(),
            result.lot,
            result.supplier,
            status.outcome_and_headline()[1],
            (result.answer and result.answer.origin) or "",
            flags_text(result),
            " ".join(status_marks(result)),
        )
        for status in statuses
        for result in [status.result]
    ]
    header = (
        _("Result"),
        _("Time"),
        _("Sample"),
        _("Product"),
        _("Lot"),
        _("Supplier"),
        _("Answer"),
        _("Origin"),
        _("Flags"),
        "",
    )
    print_table(header, rows, if_empty)

"""Prompts and results for a person at a terminal."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_core import to_json
from rich.cells import cell_len

from herbscan.appliance.checks.chart import Check
from herbscan.appliance.checks.findings import Finding, Gate, State, first_in, overall
from herbscan.appliance.checks.qualification import Qualification
from herbscan.appliance.clock import minute_text
from herbscan.appliance.guide import Step
from herbscan.appliance.lab.records import Result
from herbscan.appliance.summary import gate_lines, method_title, outcome_of, scans_text, summarise
from herbscan.appliance.words import word
from herbscan.drivers.spectrometer import Identity
from herbscan.models.command import warn
from herbscan.models.errors import HerbscanError
from herbscan.models.spectra import Spectra

COMMANDS = {
    Gate.WARM_UP: "`herbscan instrument --lamp-on MIN` states that it came on earlier.",
    Gate.QUALIFICATION: "Run `herbscan qualify`.",
    Gate.CHECK_SAMPLE: "Run `herbscan check`.",
}


@dataclass
class TerminalGuide:
    waits: bool

    def prepare(self, step: Step) -> None:
        if self.waits and not step.is_in_place:
            print(f"{step.instruction}. Then press Enter. ", end="", file=sys.stderr, flush=True)
            if not sys.stdin.readline():
                raise HerbscanError("Input ended before the prompt was answered. Run it at a terminal, or add --yes.")

    def progress(self, share: float, so_far: Spectra | None) -> None:
        if sys.stderr.isatty():
            print(f"Scanning {share:4.0%}", end="\r", file=sys.stderr, flush=True)

    def stored(self, step: Step, scan: Spectra) -> None:
        if sys.stderr.isatty():
            print(f"Scan {step.pack} is stored.", file=sys.stderr)


def print_json(rows: object) -> None:
    print(to_json(rows, inf_nan_mode="null", ensure_ascii=True).decode())


def print_result(result: Result) -> None:
    summary = summarise(result)
    print(f"Result {result.id}: sample {result.sample_id}  {_marks(result)}".rstrip())
    print(f"\n{summary.headline.upper()}. {summary.explanation}\n")
    facts = {
        "found_origin": summary.origin and f"{summary.origin}, probability {summary.probability}",
        "declared_origin": summary.agreement and f"{summary.declared}: {word(summary.agreement)}",
        "domain_score": summary.domain_score and f"{summary.domain_score} ({word('domain_rule')})",
        "method": f"{method_title(result.method)} ({result.method_sha256[:12]})",
        "instrument": f"{result.instrument_model}, {result.instrument_serial}",
        "scans": scans_text(result),
    }
    gates = [(names.rstrip(":"), text) for names, text in gate_lines(result.gates) if text != word("no_gate")]
    print_columns([*((word(key), fact) for key, fact in facts.items() if fact), *gates])
    if summary.contents:
        limited = any(line.limit for line in summary.contents)
        header = [word(key) for key in ("content", "result", "unit", "interval", "limit", "verdict")]
        rows = [
            [line.name, line.value, line.unit, line.interval, line.limit, word(line.verdict) if line.verdict else ""]
            for line in summary.contents
        ]
        print()
        print_columns([row if limited else row[:-2] for row in [header, *rows]])
    if summary.notes:
        print("", *summary.notes, sep="\n")


def print_results(results: Sequence[Result]) -> None:
    rows = [
        (
            str(result.id),
            f"{result.started_at:%Y-%m-%d %H:%M}",
            result.sample_id,
            word(outcome_of(result.answer)),
            (result.answer and result.answer.origin) or "",
            _marks(result),
        )
        for result in results
    ]
    print_columns([("Result", "Time", "Sample", "Answer", "Origin", ""), *rows] if rows else [("No results yet.",)])


def with_command(finding: Finding) -> str:
    is_alarm = finding.code == "check_alarm"
    return f"{finding.advice()} {'Run `herbscan check --resolve CAUSE`.' if is_alarm else COMMANDS[finding.gate]}"


def warn_of_gates(findings: Sequence[Finding]) -> None:
    for finding in findings:
        if finding.state in (State.PENDING, State.BLOCKED):
            warn(with_command(finding))


def print_gates(identity: Identity, findings: tuple[Finding, ...]) -> None:
    blocked = first_in(State.BLOCKED, findings)
    print(f"{identity.model}, {identity.serial}\n")
    print_columns([(word(found.gate), found.state.replace("_", " "), found.text()) for found in findings])
    print(f"\nNOT READY. {with_command(blocked)}" if blocked else "\nREADY.")
    if not blocked:
        warn_of_gates(findings)


def print_checks(checks: Sequence[Check], *, simulated: bool) -> None:
    rows = [
        (
            minute_text(check.at),
            name,
            f"{point.value:.4g}",
            f"{point.centre:.4g} ± {point.action_sd * point.sd:.2g}",
            "frozen" if point.frozen else "provisional",
            f"{point.sds:+z.1f}",
            ("ALARM: " if point.signal.is_alarm else "") + word(point.signal),
            word("simulated") * simulated,
        )
        for check in checks
        for name, point in check.points.items()
    ]
    header = "Time", "Content", "Value", "Action lines", "", "SDs", "State", ""
    print_columns([header, *rows] if rows else [("No checks yet.",)])


def print_qualification(qualification: Qualification) -> None:
    entry = qualification.entry
    print(f"Qualification {entry.id}: {entry.model}, {entry.serial}  {word('simulated') * entry.simulated}".rstrip())
    print(f"\n{word(qualification.outcome).upper()}. {qualification.explanation()}")
    if qualification.figures:
        print()
        header = [word(key) for key in ("test", "where", "found", "tolerance", "verdict")]
        print_columns([header, *qualification.lines()])


def print_qualifications(qualifications: Sequence[Qualification]) -> None:
    rows = [
        (
            str(stored.entry.id),
            minute_text(stored.at),
            f"{stored.entry.model}, {stored.entry.serial}",
            word(stored.outcome) + " outside" * bool(stored.note),
            word("simulated") * stored.entry.simulated,
        )
        for stored in qualifications
    ]
    print_columns([("Record", "Time", "Instrument", "Outcome", ""), *rows] if rows else [("No qualifications yet.",)])


def _marks(result: Result) -> str:
    marks = {"simulated": result.simulated, "draft": result.draft, "unchecked": overall(result.gates) == State.PENDING}
    return " ".join(word(mark) for mark, holds in marks.items() if holds)


def print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Never wrapped or cut to the terminal's width, so that a line can be searched and a number is whole."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )

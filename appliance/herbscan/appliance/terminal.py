"""Prompts and results for a person at a terminal."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_core import to_json
from rich.cells import cell_len

from herbscan.appliance.bench import Step
from herbscan.appliance.lab.records import Result
from herbscan.appliance.summary import method_title, outcome_of, summarise
from herbscan.appliance.words import word
from herbscan.models.errors import HerbscanError
from herbscan.models.spectra import Spectra


@dataclass
class TerminalGuide:
    waits: bool

    def prepare(self, step: Step) -> None:
        if self.waits:
            print(f"{step.instruction}. Then press Enter. ", end="", file=sys.stderr, flush=True)
            if not sys.stdin.readline():
                raise HerbscanError("Input ended before the prompt was answered. Run it at a terminal, or add --yes.")

    def progress(self, share: float, so_far: Spectra | None) -> None:
        if sys.stderr.isatty():
            print(f"Scanning {share:4.0%}", end="\r", file=sys.stderr, flush=True)

    def stored(self, step: Step, scan: Spectra) -> None:
        if sys.stderr.isatty():
            print(f"Scan {step.pack} of {step.packs} is stored.", file=sys.stderr)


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
    }
    _print_columns([(word(key), fact) for key, fact in facts.items() if fact])
    if summary.contents:
        limited = any(line.limit for line in summary.contents)
        header = [word(key) for key in ("content", "result", "unit", "interval", "limit", "verdict")]
        rows = [
            [line.name, line.value, line.unit, line.interval, line.limit, word(line.verdict) if line.verdict else ""]
            for line in summary.contents
        ]
        print()
        _print_columns([row if limited else row[:-2] for row in [header, *rows]])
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
    _print_columns([("Result", "Time", "Sample", "Answer", "Origin", ""), *rows] if rows else [("No results yet.",)])


def _marks(result: Result) -> str:
    return " ".join(word(mark) for mark, holds in (("simulated", result.simulated), ("draft", result.draft)) if holds)


def _print_columns(rows: Sequence[Sequence[str]]) -> None:
    """Never wrapped or cut to the terminal's width, so that a line can be searched and a number is whole."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )

"""A result in words and rounded numbers: the window, the terminal and the report all show this."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from herbscan.appliance.checks.findings import Finding
from herbscan.appliance.lab.records import Result
from herbscan.appliance.outcome import Agreement, Outcome, full_name, outcome_of
from herbscan.appliance.rounding import domain_score_text, exact_text, probability_text, round_estimate
from herbscan.appliance.words import word
from herbscan.models.answer import Answer, Status
from herbscan.models.method import ContentCalibration, Method
from herbscan.models.product import Content, Language, Limit, Named
from herbscan.models.reasons import Cause
from herbscan.models.verdict import Estimate, Verdict, judge

GAUGE_MARGIN = 0.06


@dataclass(frozen=True)
class Gauge:
    """Positions from 0 to 1 on a scale that spans the calibrated range, the interval and the limit."""

    value: float
    low: float
    high: float
    limit_low: float | None
    limit_high: float | None


@dataclass(frozen=True)
class ContentLine:
    name: str
    label: str
    unit: str
    value: str
    interval: str
    limit: str
    verdict: Verdict | None
    gauge: Gauge


@dataclass(frozen=True)
class Summary:
    outcome: Outcome
    headline: str
    explanation: str
    origin: str = ""
    probability: str = ""
    declared: str = ""
    agreement: Agreement | None = None
    domain_score: str = ""
    contents: tuple[ContentLine, ...] = ()
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # about the scans, and shown more plainly than notes


def method_title(method: Method, language: Language = "en") -> str:
    return word("method_version", language, name=method.product.title(language), version=method.version)


def agreement_of(result: Result) -> Agreement | None:
    if not result.declared_origin:
        return None
    declared, answer = _known_origin(result.method, result.declared_origin), result.answer
    if declared is None:
        return Agreement.NOT_COVERED
    if answer is None or answer.origin is None:
        return Agreement.INCONCLUSIVE
    if any(reason.cause == Cause.CLOSE_ORIGINS for reason in answer.reasons):
        return Agreement.INCONCLUSIVE
    return Agreement.CONSISTENT if declared.name == answer.origin else Agreement.INCONSISTENT


def summarise(result: Result, language: Language = "en") -> Summary:
    method, answer, outcome = result.method, result.answer, outcome_of(result.answer)
    headline, agreement = word(outcome, language), agreement_of(result)
    known = _known_origin(method, result.declared_origin)
    declared = full_name(known, language) if known else result.declared_origin
    if answer is None:
        why = word("cancelled", language) if result.interruption == word("cancelled") else result.interruption
        progress = word("why_incomplete", language, scans=result.scans, planned=result.planned_scans)
        return Summary(outcome, headline, f"{why or ''} {progress}".strip(), declared=declared, agreement=agreement)
    summary = summarise_answer(method, answer, language)
    repacks = (word("repacked", language, odd=odd, new=new) for odd, new in result.replaced.items())
    return replace(summary, declared=declared, agreement=agreement, cautions=(*summary.cautions, *repacks))


def scans_text(result: Result, language: Language = "en") -> str:
    counted = result.scans - len(result.replaced)
    scans = word("averaged", language, taken=result.scans, counted=counted) if result.replaced else result.scans
    return word("attempt", language, scans=scans, attempt=result.attempt, attempts=result.attempts)


def gate_lines(findings: Sequence[Finding], language: Language = "en") -> list[tuple[str, str]]:
    """The gates' names and what they found. Those that found the same share a line."""
    gates = defaultdict(list)
    for finding in findings:
        gates[finding.text(language)].append(word(finding.gate, language))
    comma, colon = ("、", "：") if language == "zh" else (", ", ":")
    return [(comma.join(names) + colon, text) for text, names in gates.items()]


def summarise_answer(method: Method, answer: Answer, language: Language = "en") -> Summary:
    outcome = outcome_of(answer)
    is_short = answer.scans < method.usual_scans and answer.status != Status.INVALID
    limits = {limit.content: limit for limit in answer.limits}
    shown = [content for content in method.product.contents if content.name in answer.contents]
    lines = tuple(
        _line(content, answer.contents[content.name], limits.get(content.name), method.contents[content.name], language)
        for content in sorted(shown, key=lambda content: content.name not in limits)  # what decides comes first
    )
    explanation, notes = _explain(answer, outcome, lines, language)
    if not _sums_add_up(shown, answer, limits):
        notes.append(word("rounded_sums", language))
    if any(limit.example for limit in answer.limits):
        notes.append(word("example_limits", language))
    found = _known_origin(method, answer.origin or "")
    return Summary(
        outcome=outcome,
        headline=word(outcome, language),
        explanation=explanation,
        origin=full_name(found, language) if found else "",
        probability="" if answer.origin_probability is None else probability_text(answer.origin_probability),
        domain_score="" if answer.domain_score is None else domain_score_text(answer.domain_score),
        contents=lines,
        notes=tuple(notes),
        cautions=(word("few_scans", language, scans=answer.scans, usual=method.usual_scans),) * is_short,
    )


def _known_origin(method: Method, typed: str) -> Named | None:
    origins = method.product.origins
    if exact := [origin for origin in origins if origin.name == typed]:
        return exact[0]
    alike = [
        origin
        for origin in origins
        if typed.casefold()
        in {name.casefold() for name in (origin.name, origin.title(), origin.title("zh"), full_name(origin))}
    ]
    return alike[0] if len(alike) == 1 else None


def _explain(
    answer: Answer, outcome: Outcome, lines: tuple[ContentLine, ...], language: Language
) -> tuple[str, list[str]]:
    """The sentence under the headline, and the remarks that it leaves unsaid."""
    if answer.status != Status.OK:
        return answer.reason(language), []
    remarks = {reason.cause: reason.text(language) for reason in answer.reasons}
    if answer.verdict:
        names = ", ".join(line.name for line in lines if line.verdict == answer.verdict)
        explanation = word(f"why_{outcome}", language, names=names)
    elif answer.limits:
        explanation = word("why_withheld", language)
    else:
        explanation = remarks.pop(Cause.NO_OWN_LIMITS, word("why_no_limits", language))
    return explanation, list(remarks.values())


def _line(
    content: Content, estimate: Estimate, limit: Limit | None, calibration: ContentCalibration, language: Language
) -> ContentLine:
    value, low, high = round_estimate(estimate, limit)
    bounds = (limit.low, limit.high) if limit else (None, None)
    spanned = [calibration.lowest, calibration.highest, *estimate, *(bound for bound in bounds if bound is not None)]
    start, span = min(spanned), (max(spanned) - min(spanned)) or 1

    def place(number: float) -> float:
        return GAUGE_MARGIN + (1 - 2 * GAUGE_MARGIN) * (number - start) / span

    limit_low, limit_high = (None if bound is None else place(bound) for bound in bounds)
    title = content.title(language)
    return ContentLine(
        name=content.name,
        label="" if title.replace(" ", "").casefold() == content.name.casefold() else title,
        unit=content.unit,
        value=f"{value:f}",
        interval=_range_text(f"{low:f}", f"{high:f}"),
        limit=_limit_text(*bounds),
        verdict=judge(estimate, limit) if limit else None,
        gauge=Gauge(place(estimate.value), place(estimate.low), place(estimate.high), limit_low, limit_high),
    )


def _range_text(low: str, high: str) -> str:
    return f"{low} … {high}" if low.startswith("-") else f"{low} – {high}"


def _limit_text(low: float | None, high: float | None) -> str:
    if low is None:
        return "" if high is None else f"≤ {exact_text(high)}"
    return f"≥ {exact_text(low)}" if high is None else _range_text(exact_text(low), exact_text(high))


def _sums_add_up(shown: list[Content], answer: Answer, limits: dict[str, Limit]) -> bool:
    values = {name: round_estimate(estimate, limits.get(name)).value for name, estimate in answer.contents.items()}
    return all(
        sum(values[part] for part in content.parts) == values[content.name]
        for content in shown
        if content.parts and values.keys() >= set(content.parts)
    )

"""Summarises a result in words and rounded numbers. The window, the terminal and the report all show this summary."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.records.assay import amounts_text
from herbscan.appliance.records.evidence import content_verdict
from herbscan.appliance.records.gate_findings import GateFinding, on_instrument
from herbscan.appliance.records.outcome import OriginAgreement, Outcome, basis_label, outcome_of
from herbscan.appliance.records.rounding import domain_score_text, exact_text, round_estimate
from herbscan.appliance.results import remarks
from herbscan.appliance.results.decision_lines import DecisionLines, decision_lines
from herbscan.models.answer import Answer, IdentityStatus, Status
from herbscan.models.language import N_, _, listed, sentences
from herbscan.models.method import ContentCalibration, Method
from herbscan.models.product import Content, Limit
from herbscan.models.reasons import Cause
from herbscan.models.verdict import Verdict

GAUGE_MARGIN = 0.06
NO_DECISION = N_("No decision: the method has no limits, and its identity test is unproven. Decide by other tests.")
NEXT_ACTIONS = {
    Outcome.PASS: N_("No further test is needed for the points that are ticked."),
    Outcome.CONFIRM: N_("Send the sample to HPLC."),
    Outcome.REVIEW: N_("Ask QA to decide. HPLC alone cannot clear it."),
    Outcome.FAIL: N_("Set the sample aside and tell QA."),
    Outcome.MEASURED: NO_DECISION,
    Outcome.RECOGNISED: NO_DECISION,
    Outcome.UNKNOWN: N_("Send the sample to HPLC."),
}


@dataclass(frozen=True)
class Gauge:
    """The positions on a content's gauge, from 0 to 1. The scale spans the calibrated range, interval and limit."""

    value: float
    low: float
    high: float
    limit_low: float | None
    limit_high: float | None


@dataclass(frozen=True)
class ContentLine:
    """One content's row in a summary: its rounded value, interval, limit and verdict."""

    name: str
    label: str
    unit: str
    value: str
    interval: str
    limit: str
    verdict: Verdict | None
    gauge: Gauge

    @property
    def verdict_text(self) -> str:
        return Outcome(self.verdict).label if self.verdict else ""


@dataclass(frozen=True)
class ResultSummary:
    """All that is shown of one answer, as text in the current language."""

    outcome: Outcome
    headline: str
    explanation: str  # the next action, after its cause if the lines do not give that
    lines: DecisionLines | None = None  # none unless the scans are valid
    domain_score: str = ""
    contents: tuple[ContentLine, ...] = ()
    notes: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()  # about the scans, and shown more plainly than notes
    is_set_aside: bool = False  # another attempt counts, so this one must not look like the sample's answer

    @property
    def is_muted(self) -> bool:
        """Whether the banner is grey. A pass that was signed under earlier rules can stand over an adverse line."""
        return self.is_set_aside or (self.outcome == Outcome.PASS and any(line.is_adverse for line in self.lines or ()))


def method_title(method: Method) -> str:
    return _("{name}, version {version}", name=method.product.title(), version=method.version)


def content_title(content: Content) -> str:
    return content.with_unit(content.short_title())


def basis_text(method: Method) -> str:
    return basis_label(method.product.basis)


def domain_text(summary: ResultSummary) -> str:
    return summary.domain_score and _("{score} (above 1 is outside the method)", score=summary.domain_score)


def domain_sentence(summary: ResultSummary) -> str:
    return summary.domain_score and _("Domain score {score}.", score=domain_text(summary))


def summarise(result: Result) -> ResultSummary:
    """Summarise a stored result, with its declared origin and the warnings from its history."""
    method, answer, outcome = result.method, result.answer, result.outcome
    if answer is None:
        progress = _(
            "Scans on record: {scans} of {planned}. Scan the sample again.",
            scans=result.scans,
            planned=result.planned_scans,
        )
        summary = ResultSummary(outcome, outcome.label, sentences(result.interruption_text(), progress))
    else:
        summary = _summary(method, answer, outcome, result.declared_origin, result.agreement)
    repacks = (
        _(
            "Scan {odd} did not agree with the others and was replaced by scan {new}; both are on record.",
            odd=odd,
            new=new,
        )
        for odd, new in result.replaced.items()
    )
    cautions = [*summary.cautions, *repacks, *remarks.cautions(result)]
    if result.has_earlier_signature and outcome != outcome_of(method, answer, result.declared_origin):
        cautions.append(_("This was signed under an earlier release, whose decision rested on the contents alone."))
    summary = replace(
        summary,
        headline=remarks.answer_text(result),
        is_set_aside=remarks.is_set_aside(result),
        cautions=tuple(cautions),
    )
    if outcome == Outcome.PASS and (summary.is_muted or result.held):
        return replace(summary, explanation=_("Ask QA before you rely on this result."))
    return summary


def with_ruling(summary: ResultSummary, result: Result) -> ResultSummary:
    """Put QA's decision on a review in place of the scans' own. A finding that QA accepted stays, with no mark."""
    if not (ruling := result.ruling) or summary.is_set_aside:
        return summary
    outcome, lines = result.final.outcome, summary.lines
    if lines and not result.is_rejected:
        lines = DecisionLines(*(replace(line, mark=None) if line.mark == Outcome.REVIEW else line for line in lines))
    explanation = sentences(
        remarks.review_text(ruling) + ".", "" if outcome == Outcome.PASS else _(NEXT_ACTIONS[outcome])
    )
    headline = _("{outcome} (QA)", outcome=outcome.label)
    return replace(summary, outcome=outcome, headline=headline, explanation=explanation, lines=lines)


def with_hplc(summary: ResultSummary, result: Result, headline: str, measured: str, verdict: Verdict) -> ResultSummary:
    """Put HPLC's verdict in place of the predicted one, whose values stay in view with no marks."""
    outcome = result.final.outcome
    explanation, lines = _(NEXT_ACTIONS[outcome]), summary.lines
    if lines is None:
        explanation = sentences(measured, explanation)
    else:
        detail = _(
            "HPLC decides. The contents below are the prediction, which gave: {answer}.", answer=result.outcome.label
        )
        contents = replace(lines.contents, text=measured, mark=Outcome(verdict), detail=detail * bool(summary.contents))
        lines = lines._replace(contents=contents)
    unmarked = tuple(replace(line, verdict=None) for line in summary.contents)
    return replace(summary, outcome=outcome, headline=headline, explanation=explanation, lines=lines, contents=unmarked)


def deciding_values(result: Result) -> list[tuple[str, str]]:
    """List the contents that have a limit, or else the first. Each comes with its interval, or with "HPLC"."""
    product, limits = result.method.product, {limit.content: limit for limit in result.limits}
    units, values = {content.name: content.unit for content in product.contents}, []
    for name in list(limits) or list(units)[:1]:
        if result.assay and name in result.assay.contents:
            values.append((amounts_text(product, {name: result.assay.contents[name]}), "HPLC"))
        elif result.answer and name in result.answer.contents:
            value, low, high = round_estimate(result.answer.contents[name], limits.get(name))
            values.append(
                (f"{product.short_title_of(name)} {value:f} {units[name]}".strip(), range_text(f"{low:f}", f"{high:f}"))
            )
    return values


def scans_text(result: Result) -> str:
    scans = str(result.scans)
    if result.replaced:
        scans = _("{taken}, of which {counted} count", taken=scans, counted=result.scans - len(result.replaced))
    return _("{scans}; attempt {attempt} of {attempts}", scans=scans, attempt=result.attempt, attempts=result.attempts)


def gate_lines(findings: Sequence[GateFinding]) -> list[tuple[str, str]]:
    """Pair the gates' names with what they found. Gates that found the same share a line."""
    gates = defaultdict(list)
    for finding in findings:
        gates[finding.instrument, finding.text()].append(finding.gate.label)
    return [(on_instrument(number, listed(names)), text) for (number, text), names in gates.items()]


def instrument_facts(result: Result) -> dict[str, str]:
    """Describe each of a result's instruments, under its title."""
    titles = instrument_titles(len(result.instruments))
    return {title or _("Instrument"): str(used) for title, used in zip(titles, result.instruments, strict=True)}


def instrument_titles(count: int) -> list[str]:
    """Number the instruments for a heading. The only one needs no title."""
    return [_("Instrument {number}", number=number) for number in range(1, count + 1)] if count > 1 else [""]


def summarise_answer(method: Method, answer: Answer) -> ResultSummary:
    """Summarise an answer alone, which need not be stored."""
    return _summary(method, answer, outcome_of(method, answer), "", None)


def _summary(
    method: Method, answer: Answer, outcome: Outcome, declared_origin: str, agreement: OriginAgreement | None
) -> ResultSummary:
    limits = {limit.content: limit for limit in answer.limits}
    shown = [content for content in method.product.contents if content.name in answer.contents]
    lines = tuple(
        _content_line(content, answer, limits.get(content.name), method.contents[content.name])
        for content in sorted(shown, key=lambda content: content.name not in limits)  # what decides comes first
    )
    notes = [reason.text() for reason in answer.reasons if reason.cause in (Cause.NOT_USABLE, Cause.NO_OWN_LIMITS)]
    if not _sums_add_up(shown, answer, limits):
        notes.append(_("Sums are calculated before rounding, so they can differ from the parts as shown."))
    if any(limit.example for limit in answer.limits):
        notes.append(_("The limits are examples, for practice only."))
    usual = min(method.usual_scans_by_table)  # an answer's `scans` are the fewest in any table
    few_scans = _(
        "The answer rests on {scans} of the {usual} scans that the method expects.",
        scans=answer.scans,
        usual=usual,
    )
    return ResultSummary(
        outcome=outcome,
        headline=outcome.label,
        explanation=_explain(answer, outcome),
        lines=decision_lines(method, answer, declared_origin, agreement) if outcome.is_valid else None,
        domain_score="" if answer.domain_score is None else domain_score_text(answer.domain_score),
        contents=lines,
        notes=tuple(notes),
        cautions=(few_scans,) if answer.scans < usual and answer.status != Status.INVALID else (),
    )


def _explain(answer: Answer, outcome: Outcome) -> str:
    """Return the next action. Where the spectrum is unusual or faulty, that is the diagnosis with its cure."""
    is_told_by_lines = (
        answer.status == Status.OK
        or answer.identity == IdentityStatus.MISMATCH
        or answer.reasons[0].cause == Cause.BEYOND_RANGE
    )
    return _(NEXT_ACTIONS[outcome]) if is_told_by_lines else answer.reason()


def _content_line(
    content: Content, answer: Answer, limit: Limit | None, calibration: ContentCalibration
) -> ContentLine:
    estimate = answer.contents[content.name]
    value, low, high = round_estimate(estimate, limit)
    bounds = (limit.low, limit.high) if limit else (None, None)
    spanned = [calibration.lowest, calibration.highest, *estimate, *(bound for bound in bounds if bound is not None)]
    start, span = min(spanned), (max(spanned) - min(spanned)) or 1

    def position(number: float) -> float:
        return GAUGE_MARGIN + (1 - 2 * GAUGE_MARGIN) * (number - start) / span

    limit_low, limit_high = (None if bound is None else position(bound) for bound in bounds)
    name, title = content.short_title(), content.title()
    return ContentLine(
        name=name,
        label="" if title.replace(" ", "") == name.replace(" ", "") else title,
        unit=content.unit,
        value=f"{value:f}",
        interval=range_text(f"{low:f}", f"{high:f}"),
        limit=limit_text(*bounds),
        verdict=content_verdict(answer, limit) if limit else None,
        gauge=Gauge(position(estimate.value), position(estimate.low), position(estimate.high), limit_low, limit_high),
    )


def range_text(low: str, high: str) -> str:
    return f"{low} … {high}" if low.startswith("-") else f"{low} – {high}"


def limit_text(low: float | None, high: float | None) -> str:
    """Write a limit as a lower bound, an upper bound or a range."""
    if low is None:
        return "" if high is None else f"≤ {exact_text(high)}"
    return f"≥ {exact_text(low)}" if high is None else range_text(exact_text(low), exact_text(high))


def _sums_add_up(shown: list[Content], answer: Answer, limits: dict[str, Limit]) -> bool:
    """Return whether each rounded sum equals the sum of its rounded parts."""
    values = {name: round_estimate(estimate, limits.get(name)).value for name, estimate in answer.contents.items()}
    return all(
        sum(values[part] for part in content.parts) == values[content.name]
        for content in shown
        if content.parts and values.keys() >= set(content.parts)
    )

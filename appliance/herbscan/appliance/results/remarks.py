"""Describes what has been done to a result: its flags, amendments, holds, signature and reports."""

from herbscan.appliance.lab.entities import Result, ResultFlag
from herbscan.appliance.lab.hold_reasons import hold_text
from herbscan.appliance.lab.issued import IssuedReport, ReportLanguage, ReportScope
from herbscan.appliance.lab.rescans import reason_text
from herbscan.appliance.lab.review_records import Review, ReviewAction
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.gate_findings import GateState, on_instrument, overall_state
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SAMPLE_FIELDS
from herbscan.models.language import N_, _, listed, sentences

FLAGS = {
    ResultFlag.HELD: N_("on hold"),
    ResultFlag.FAIL: N_("failed"),
    ResultFlag.REVIEW: N_("needs review"),
    ResultFlag.MISMATCH: N_("origin differs"),
    ResultFlag.OVERRIDE: N_("check overridden"),
    ResultFlag.UNGATED: N_("not from a checked instrument"),
    ResultFlag.HPLC: N_("changed by HPLC"),
    ResultFlag.REJUDGED: N_("judged again"),
    ResultFlag.RESCAN: N_("rescanned"),
    ResultFlag.AMENDED: N_("amended"),
    ResultFlag.CONFIRM: N_("needs HPLC"),
    ResultFlag.NO_VERDICT: N_("no verdict"),
    ResultFlag.NO_ANSWER: N_("no valid answer"),
    ResultFlag.UNCHECKED: N_("checks pending"),
    ResultFlag.REPACKED: N_("pack replaced"),
    ResultFlag.FEW_SCANS: N_("too few scans"),
}
SHOWN_BY_ANSWER = (ResultFlag.FAIL, ResultFlag.REVIEW, ResultFlag.CONFIRM, ResultFlag.NO_VERDICT, ResultFlag.NO_ANSWER)
REVIEWS = {
    ReviewAction.AMEND: N_("{field} amended from “{old}” to “{new}”"),
    ReviewAction.SIGN: N_("Reviewed and signed"),
    ReviewAction.HOLD: N_("Put on hold"),
    ReviewAction.RELEASE: N_("Released from hold"),
    ReviewAction.COUNT: N_("Chosen as the attempt that counts"),
    ReviewAction.ASSAY: N_("HPLC values entered: {new}"),
    ReviewAction.ACCEPT: N_("Accepted after review"),
    ReviewAction.REJECT: N_("Rejected after review"),
    ReviewAction.REJUDGE: N_("Judged again as {old}, in result {new}"),
}
CORRECTED_ASSAY = N_("HPLC values corrected from {old} to {new}")
SCOPES = {
    ReportScope.SAMPLE: N_("Sample {name}"),
    ReportScope.LOT: N_("Lot {name}"),
    ReportScope.LOT_IN_FULL: N_("Lot {name}, with sample pages"),
    ReportScope.RESULTS: N_("Results {name}"),
}
EDITIONS: dict[ReportLanguage, str] = {
    "en": "English",
    "zh": "中文",
    "both": "中文 + English",
}  # each in its own language


def flag_texts(result: Result) -> list[str]:
    """List the flags that the answer does not already show."""
    return [_(FLAGS[flag]) for flag in result.flags if flag not in SHOWN_BY_ANSWER]


def flags_text(result: Result) -> str:
    return listed(flag_texts(result))


def status_text(result: Result) -> str:
    """Say for a list whether a result is simulated or signed, and give its flags."""
    return listed(filter(None, [_("SIM") * result.simulated, _("signed") * result.signed, flags_text(result)]))


def status_marks(result: Result) -> list[str]:
    """Return the status marks that apply to a result, such as SIGNED or ON HOLD."""
    state = overall_state(result.gates)
    applies = {
        _("SIMULATED"): result.simulated,
        _("DRAFT"): result.draft,
        _("SIGNED"): result.signed,
        _("ON HOLD"): result.held,
        _("CHECKS PENDING"): any(finding.state == GateState.PENDING for finding in result.gates),
        _("CHECK OVERRIDDEN"): state == GateState.OVERRIDDEN,
    }
    return [mark for mark, is_true in applies.items() if is_true]


def is_set_aside(result: Result) -> bool:
    """Return whether another attempt at the sample counts in place of this one, or it was judged again."""
    return result.counted_id not in (None, result.id) or bool(result.rejudged_as)


def answer_text(result: Result) -> str:
    """Return the outcome's label, with a note if the attempt does not count."""
    if is_set_aside(result) and result.outcome.is_valid:
        return _("{outcome} (not counted)", outcome=result.outcome.label)
    return result.outcome.label


def action_text(review: Review) -> str:
    """Describe a review's action and its reason."""
    field = _(SAMPLE_FIELDS[review.field]) if review.field else ""
    template = CORRECTED_ASSAY if review.action == ReviewAction.ASSAY and review.old else REVIEWS[review.action]
    action = _(template, field=field, old=review.old, new=review.new)
    reason = hold_text(review.reason) if review.action == ReviewAction.HOLD else review.reason
    return _("{what}: {reason}", what=action, reason=reason) if reason else action


def review_text(review: Review) -> str:
    """Describe a review on one line: when, who and what."""
    return "  ·  ".join(filter(None, [minute_text(review.at), review.author_name, action_text(review)]))


def change_lines(result: Result) -> list[str]:
    """Describe what people did to a result, oldest first, with each signature that has ended."""
    lines = []
    for review in result.reviews:
        if review.action == ReviewAction.SIGN and review != result.signature:
            ended = _("This signature has ended. It was for: {outcome}.", outcome=Outcome(review.new or "").label)
            lines.append(f"{review_text(review)}  ·  {ended}")
        elif review.action != ReviewAction.SIGN or review.reason:
            lines.append(review_text(review))
    return lines


def attempt_lines(result: Result) -> list[str]:
    """Describe each attempt at the sample, if there was more than one."""
    if result.attempts == 1:
        return []
    lines = []
    for number, attempt in enumerate(result.history, 1):
        template = (
            N_("Attempt {number} (result {id}, {time}): {outcome}. This one counts.")
            if attempt.counts
            else N_("Attempt {number} (result {id}, {time}): {outcome}.")
        )
        line = _(
            template, number=number, id=attempt.id, time=minute_text(attempt.started_at), outcome=attempt.outcome.label
        )
        reason = attempt.rescan_reason and _(
            "Reason for the rescan: {reason}", reason=reason_text(attempt.rescan_reason)
        )
        lines.append(sentences(line, reason))
    return lines


def cautions(result: Result) -> list[str]:
    """Return the warnings that must be shown with the answer: overridden checks, an uncounted attempt, a hold."""
    warnings = [
        on_instrument(finding.instrument, finding.text())
        for finding in result.gates
        if finding.state == GateState.OVERRIDDEN
    ]
    if result.rejudged_as:
        warnings.append(
            _("These scans were judged again under another product, in result {number}.", number=result.rejudged_as)
        )
    elif is_set_aside(result):
        counted = next(attempt for attempt in result.history if attempt.counts)
        warnings.append(
            _(
                "This attempt does not count; result {number} does ({outcome}). Only QA can change that.",
                number=counted.id,
                outcome=counted.outcome.label,
            )
        )
    if result.hold:
        warnings.append(_("On hold: {reason}", reason=hold_text(result.hold.reason)))
    return warnings


def report_cells(report: IssuedReport) -> list[str]:
    """Return an issued report's table row: its name, time, subject, language and status."""
    status = [_("SIGNED") if report.signed else _("UNSIGNED"), *[_("SIMULATED")] * report.simulated]
    subject = "  ·  ".join(filter(None, [_(SCOPES[report.kind], name=report.subject), report.product, report.supplier]))
    return [report.name, minute_text(report.at), subject, EDITIONS[report.language], " ".join(status)]

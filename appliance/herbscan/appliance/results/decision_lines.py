"""Words the four lines that stand under a decision: identity, purity, origin and contents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import NamedTuple

from herbscan.appliance.records.evidence import doubts_of
from herbscan.appliance.records.outcome import OriginAgreement, Outcome, full_name, known_origin
from herbscan.appliance.records.rounding import probability_text
from herbscan.models.answer import Answer, IdentityStatus, Status
from herbscan.models.authenticity import ForeignMaterial
from herbscan.models.decision import refutations_of
from herbscan.models.language import N_, _, listed, sentences
from herbscan.models.method import Method
from herbscan.models.reasons import Cause
from herbscan.models.verdict import Verdict, judge

MAX_NAMED = 12
NOT_JUDGED = N_("Not judged")
NEVER_CHALLENGED = N_("This method was never challenged with look-alikes or adulterants.")
NO_KNOWN_ORIGIN = Cause.NO_KNOWN_ORIGIN, Cause.UNKNOWN_ORIGIN
AGREEMENT_MARKS = {OriginAgreement.CONSISTENT: Outcome.PASS, OriginAgreement.INCONSISTENT: Outcome.REVIEW}
FOUND_ORIGIN: dict[OriginAgreement | None, str] = {
    OriginAgreement.CONSISTENT: N_("{origin}, as declared; probability {probability}"),
    OriginAgreement.INCONSISTENT: N_("Points to {origin}, probability {probability}"),
}
VERDICTS = {
    Verdict.PASS: N_("Each 95 % interval lies inside its limit"),
    Verdict.CONFIRM: N_("{names}: the 95 % interval crosses the limit"),
    Verdict.FAIL: N_("{names}: the whole 95 % interval lies outside the limit"),
}


@dataclass(frozen=True)
class DecisionLine:
    """What was found on one question. `mark` is the decision that it calls for, and None if it settles nothing."""

    title: str
    text: str
    mark: Outcome | None = None
    detail: str = ""  # what the finding rests on

    @property
    def is_adverse(self) -> bool:
        return self.mark not in (None, Outcome.PASS)


class DecisionLines(NamedTuple):
    identity: DecisionLine
    purity: DecisionLine
    origin: DecisionLine
    contents: DecisionLine


def decision_lines(
    method: Method, answer: Answer, declared_origin: str, agreement: OriginAgreement | None
) -> DecisionLines:
    """Word the lines of an answer whose scans are valid."""
    cause = None if answer.status == Status.OK else answer.reasons[0].cause
    identity, purity = _identity(method, answer, cause), _purity(method, answer, cause)
    origin, refutations = (
        _origin(method, answer, cause, declared_origin, agreement),
        refutations_of(answer, declared_origin),
    )
    if refuted := refutations.get(Cause.IDENTITY_REFUTED):
        identity = DecisionLine(identity.title, refuted.text(), Outcome.REVIEW)
        purity = DecisionLine(purity.title, _("Not established"))
    if refuted := refutations.get(Cause.ORIGIN_REFUTED):
        origin = replace(origin, text=f"{origin.text}\n{refuted.text()}", mark=Outcome.REVIEW)
    return DecisionLines(identity, purity, origin, _contents(method, answer, cause))


def _identity(method: Method, answer: Answer, cause: Cause | None) -> DecisionLine:
    title, product = _("Identity"), method.product.title()
    if answer.suspect and cause == Cause.OTHER_MATERIAL:
        material = method.foreign_material(answer.suspect).title()
        return DecisionLine(
            title, _("This is {material}, not {product}", material=material, product=product), Outcome.FAIL
        )
    if answer.identity == IdentityStatus.MISMATCH:
        return DecisionLine(title, _("Not pure {product}", product=product))
    if cause in (None, Cause.BEYOND_RANGE) and method.is_specific:
        return DecisionLine(title, _("Matches {product}", product=product), Outcome.PASS)
    if cause in (None, Cause.BEYOND_RANGE, Cause.NOVEL, *NO_KNOWN_ORIGIN):
        if alike := [material for material in method.foreign_materials if not material.is_distinguished]:
            message = N_("Resembles {product}, which this method cannot tell from {materials}")
            return DecisionLine(title, _(message, product=product, materials=_titles(alike)))
        return DecisionLine(title, _("Resembles {product}", product=product))
    if cause in (Cause.UNLIKE_PRODUCT, Cause.UNLIKE):
        return DecisionLine(title, _("Unlike {product}, and matches nothing known", product=product), Outcome.REVIEW)
    return DecisionLine(title, _("Not established"), Outcome.REVIEW)


def _purity(method: Method, answer: Answer, cause: Cause | None) -> DecisionLine:
    title, materials = _("Purity"), method.foreign_materials
    scope = "" if materials else _(NEVER_CHALLENGED)
    if answer.suspect and cause == Cause.ADULTERATED:
        material = method.foreign_material(answer.suspect).title()
        text = _("Holds about {percent:.0f} % {material}", percent=answer.suspect_percent, material=material)
        return DecisionLine(title, text, Outcome.FAIL)
    if cause == Cause.NOVEL:
        return DecisionLine(title, _("Something unknown may be mixed in"), Outcome.REVIEW, scope)
    if cause not in (None, Cause.BEYOND_RANGE):
        return DecisionLine(title, _(NOT_JUDGED), detail=scope)
    if not materials:
        return DecisionLine(title, _("Not established"), detail=scope)

    limits = {
        material: material.detection_limit_percent
        for material in materials
        if material.is_distinguished and material.detection_limit_percent is not None
    }
    missed = [material for material in materials if material not in limits]
    blind_spots = _("Could be missed if mixed in: {materials}.", materials=_titles(missed)) if missed else ""
    if not limits:
        return DecisionLine(title, _("Not established"), detail=blind_spots)
    weakest_first = sorted(limits, key=limits.__getitem__, reverse=True)
    named = listed((f"{material.title()} {_percent_text(limits[material])}" for material in weakest_first), MAX_NAMED)
    detail = sentences(_("Estimated detection limits: {limits}.", limits=named), blind_spots)
    return DecisionLine(title, _("No tested adulterant found"), None if missed else Outcome.PASS, detail)


def _percent_text(limit_percent: float) -> str:
    """Write a detection limit. It is rounded up, so that it claims no more than was estimated."""
    step = 0.1 if limit_percent < 1 else 1
    return f"{ceil(round(limit_percent / step, 6)) * step:g}\N{NO-BREAK SPACE}%"


def _titles(materials: Sequence[ForeignMaterial]) -> str:
    return listed((material.title() for material in materials), MAX_NAMED)


def _origin(
    method: Method, answer: Answer, cause: Cause | None, declared_origin: str, agreement: OriginAgreement | None
) -> DecisionLine:
    origins, found = method.product.origins, known_origin(method, answer.origin or "")
    among = listed((origin.name for origin in origins), MAX_NAMED)
    claimed = full_name(known) if (known := known_origin(method, declared_origin)) else declared_origin
    mark, scope = AGREEMENT_MARKS.get(agreement) if agreement else None, ""
    if found and answer.origin_probability is not None:
        probability = probability_text(answer.origin_probability)
        message = FOUND_ORIGIN.get(agreement, N_("{origin}, probability {probability}"))
        text = _(message, origin=full_name(found), probability=probability)
        close = (reason.text() for reason in answer.reasons if reason.cause == Cause.CLOSE_ORIGINS)
        scope = sentences(*close, _("Chosen among {origins}.", origins=among))
    elif cause in NO_KNOWN_ORIGIN:
        text, mark = _("Matches no known origin"), Outcome.REVIEW
        scope = _("The method knows {origins}.", origins=among)
    elif origins and agreement == OriginAgreement.INCONCLUSIVE:
        return DecisionLine(_("Origin"), _("Not judged; declared {origin}", origin=claimed))
    else:
        text = _(NOT_JUDGED) if origins else _("Not part of this method")
    if agreement and agreement != OriginAgreement.CONSISTENT:
        declared = _("Declared {origin}: {agreement}", origin=claimed, agreement=agreement.label)
        text = f"{declared}\n{text}" if agreement == OriginAgreement.INCONSISTENT else f"{text}\n{declared}"
    return DecisionLine(_("Origin"), text, mark, scope)


def _contents(method: Method, answer: Answer, cause: Cause | None) -> DecisionLine:
    title = _("Contents")
    if cause == Cause.BEYOND_RANGE:
        values = answer.reasons[0].values
        content = method.product.short_title_of(str(values["content"]))
        text = _("{content} lies beyond the calibrated range, {range}", content=content, range=values["range"])
        has_limits = method.product.limits_for(simulated=answer.simulated)
        return DecisionLine(title, text, Outcome.CONFIRM if has_limits else Outcome.REVIEW)
    if not method.contents:
        return DecisionLine(title, _("Not part of this method"))
    if cause:
        return DecisionLine(title, _(NOT_JUDGED))
    if doubts := doubts_of(answer):
        return DecisionLine(title, sentences(*(reason.text() for reason in doubts)), Outcome.CONFIRM)
    if answer.verdict:
        deciding = (
            method.product.short_title_of(limit.content)
            for limit in answer.limits
            if limit.content in answer.contents and judge(answer.contents[limit.content], limit) == answer.verdict
        )
        return DecisionLine(title, _(VERDICTS[answer.verdict], names=listed(deciding)), Outcome(answer.verdict))
    if answer.limits:
        return DecisionLine(title, _("A content that has a limit is withheld"), Outcome.CONFIRM)
    return DecisionLine(title, _("Measured, with no limits to meet") if answer.contents else _(NOT_JUDGED))

"""Grades the identity test, the origin and each content by the findings of a validation record."""

from enum import Enum

from herbscan.models.language import N_, _, current_language, listed, sentences
from herbscan.models.method import Method
from herbscan.models.training_records.findings import FindingKind
from herbscan.models.training_records.validation import ValidationOutcome, ValidationRecord

MIN_TO_JUDGE = 10  # new samples that get an answer


class Usability(Enum):
    """How far a result can be relied on, worst first. Each grade has a report's tone and a title."""

    UNUSABLE = "bad", N_("Not usable")
    UNCONFIRMED = "bad", N_("Not confirmed")
    UNTESTED = "muted", N_("Not tested")
    TOO_FEW = "muted", N_("Too few to judge")
    WITH_CARE = "caution", N_("Usable with care")
    USABLE = "good", N_("Usable")

    @property
    def tone(self) -> str:
        return self.value[0]

    @property
    def title(self) -> str:
        return _(self.value[1])


REFUTING = {
    FindingKind.TRAINING_SAMPLES,
    FindingKind.SEP_EXCEEDED,
    FindingKind.BIASED,
    FindingKind.ORIGIN_WORSE,
    FindingKind.COVERAGE,
    FindingKind.FOREIGN_ACCEPTED,
    FindingKind.NOT_DISTINGUISHED,
    FindingKind.FOREIGN_FROM_TRAINING,
}
GRAVE = REFUTING | {FindingKind.NOT_USABLE, FindingKind.ORIGIN_NOT_USABLE, FindingKind.FALSE_PASSES}
ABOUT_EVERYTHING = {
    FindingKind.TRAINING_SAMPLES,
    FindingKind.TRAINING_IDS,
    FindingKind.SAME_REFERENCES,
    FindingKind.MANY_FLAGGED,
    FindingKind.SMALL_SET,
}
ABOUT_ORIGIN = {
    FindingKind.ORIGIN_WORSE,
    FindingKind.CONFOUNDED,
    FindingKind.CONFOUNDED_UNGROUPED,
    FindingKind.FEW_OF_ORIGIN,
    FindingKind.UNKNOWN_ORIGINS,
    FindingKind.POOR_RECALL,
}
ABOUT_IDENTITY = {
    FindingKind.FOREIGN_ACCEPTED,
    FindingKind.NOT_DISTINGUISHED,
    FindingKind.FOREIGN_FROM_TRAINING,
    FindingKind.TAKEN_FOR_FOREIGN,
    FindingKind.BLENDS_MISSED,
    FindingKind.FEW_OF_MATERIAL,
    FindingKind.MATERIAL_UNTESTED,
    FindingKind.NOT_CHALLENGED,
}


def content_usability(record: ValidationRecord, name: str) -> Usability:
    content = record.contents[name]
    kinds = {finding.kind for finding in record.findings if name in finding.contents}
    if not content.usable:
        return Usability.UNUSABLE
    return _grade(record, kinds, answered=content.points.flagged.count(False), is_tested=bool(content.points.ids))


def origin_usability(record: ValidationRecord) -> Usability:
    """Grade the origin model, which the record must have."""
    assert record.origin
    kinds = {finding.kind for finding in record.findings if finding.kind in ABOUT_ORIGIN}
    if not record.origin.usable:
        return Usability.UNUSABLE
    return _grade(record, kinds, answered=record.origin.samples, is_tested=record.origin.samples > 0)


def identity_usability(record: ValidationRecord) -> Usability:
    """Grade the tests of identity and purity. Only foreign samples can show that they work."""
    all_kinds = {finding.kind for finding in record.findings}
    kinds = all_kinds & ABOUT_IDENTITY
    refuses_the_product = FindingKind.MANY_FLAGGED in all_kinds and not (
        record.folds or record.contents or record.origin
    )
    if kinds & REFUTING or refuses_the_product:
        return Usability.UNCONFIRMED
    return _grade(record, kinds, answered=record.samples, is_tested=bool(record.specificity))


def titles_by_usability(method: Method, record: ValidationRecord, *, short: bool = False) -> dict[Usability, list[str]]:
    """List the titles of the identity test, the origin and the contents under every grade, worst first."""
    titles: dict[Usability, list[str]] = {usability: [] for usability in Usability}
    titles[identity_usability(record)].append(_("Identity and purity"))
    if record.origin:
        titles[origin_usability(record)].append(_("Origin"))
    for content in method.product.contents:
        title = content.title(current_language())
        title += "" if content.name in title.replace(" + ", "+") else f" [{content.name}]"  # findings go by the name
        titles[content_usability(record, content.name)].append(content.short_title() if short else title)
    return titles


def _grade(record: ValidationRecord, specific_kinds: set[str], *, answered: int, is_tested: bool) -> Usability:
    kinds = specific_kinds | ({finding.kind for finding in record.findings} & ABOUT_EVERYTHING)
    if not is_tested or record.is_transferred or FindingKind.ADJUSTED in specific_kinds:
        return Usability.UNTESTED
    if kinds & REFUTING:
        return Usability.UNCONFIRMED
    if not record.folds and record.distinct(answered) < MIN_TO_JUDGE:
        return Usability.TOO_FEW
    return Usability.WITH_CARE if kinds else Usability.USABLE


def validation_outcome(method: Method, record: ValidationRecord) -> ValidationOutcome:
    """Judge a validation on new samples. It passes if nothing failed, and all that was tested had enough samples."""
    grades = {usability for usability, titles in titles_by_usability(method, record).items() if titles}
    if grades & {Usability.UNUSABLE, Usability.UNCONFIRMED}:
        return ValidationOutcome.FAILED
    if Usability.TOO_FEW in grades or grades == {Usability.UNTESTED}:
        return ValidationOutcome.INCONCLUSIVE
    return ValidationOutcome.PASSED


def outcome_text(method: Method, record: ValidationRecord) -> str:
    """Say whether new samples confirmed the method, and what they left untested."""
    titles = titles_by_usability(method, record)
    if failed := [*titles[Usability.UNUSABLE], *titles[Usability.UNCONFIRMED]]:
        return _(
            "Validation FAILED for: {names}. Do not rely on the method for these until the findings are resolved.",
            names=listed(failed),
        )
    if too_few := titles[Usability.TOO_FEW]:
        return _(
            "NOT validated, with too few to judge: {names}. Give at least {fewest} new samples of the product that "
            "get an answer.",
            names=listed(too_few),
            fewest=MIN_TO_JUDGE,
        )
    if not (passed := listed([*titles[Usability.WITH_CARE], *titles[Usability.USABLE]])):
        if record.contents or record.origin:
            return _("NOTHING was validated: these samples have too few reference values.")
        return _("NOTHING was validated: only foreign samples can test identity. Give some with --against.")
    untested = _("Not tested: {names}.", names=listed(titles[Usability.UNTESTED])) if titles[Usability.UNTESTED] else ""
    if any(
        finding.kind not in (FindingKind.NOT_CHALLENGED, FindingKind.MATERIAL_UNTESTED) for finding in record.findings
    ):
        return sentences(
            _("No test failed for: {names}. Read the findings before you rely on the method.", names=passed), untested
        )
    return sentences(_("Validation passed for: {names}.", names=passed), untested)

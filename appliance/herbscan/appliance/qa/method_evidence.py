"""Words what an approver must know of a method: its validations, its false passes and its findings."""

from collections.abc import Sequence

from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.validations import StoredValidation
from herbscan.appliance.qa.product_overview import MethodVersion
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.results.summary import limit_text
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.training_records.usability import titles_by_usability
from herbscan.models.training_records.validation import ValidationRecord, stored_validation


def validation_sections(method: Method, validations: Sequence[StoredValidation]) -> dict[str, list[str]]:
    """Return the lines of each validation on new samples under a heading, the latest first."""
    sections = {}
    for number, validation in reversed(list(enumerate(validations, 1))):
        record = validation.record
        title = _("Validation on {count} new samples: {grade}", count=record.samples, grade=validation.grade.label)
        parts = f"{number}. {title}", minute_text(validation.at), validation.author_name
        sections["  ·  ".join(filter(None, parts))] = _record_lines(method, record)
    return sections


def method_evidence(lab: Lab, version: MethodVersion) -> dict[str, list[str]]:
    """Return lines under headings: each validation on new samples, and then training's own."""
    sections = validation_sections(version.method, version.submission.validations if version.submission else ())
    if not sections:
        sections[_("On new samples")] = [_("It has not been validated on samples that it was not trained on.")]
    try:
        sections[_("In cross-validation")] = _record_lines(
            version.method, stored_validation(lab.method_file(version.key))
        )
    except HerbscanError as error:
        sections[_("In cross-validation")] = [str(error)]
    return sections


def _record_lines(method: Method, record: ValidationRecord) -> list[str]:
    """List what can be used, then how the limits were judged, and then the findings."""
    grades = titles_by_usability(method, record, short=True).items()
    lines = [_("{what}: {reason}", what=grade.title, reason=listed(titles)) for grade, titles in grades if titles]
    for name, content in record.contents.items():
        if check := content.limit:
            lines.append(
                _(
                    "{name} {limit}: false passes {passes}, of {outside} samples outside the limit; "
                    "false fails {fails}.",
                    name=method.product.short_title_of(name),
                    limit=limit_text(check.low, check.high),
                    passes=check.false_passes,
                    outside=check.samples_outside,
                    fails=check.false_fails,
                )
            )
    return lines + [f"•  {finding.text(method.product)}" for finding in record.findings]

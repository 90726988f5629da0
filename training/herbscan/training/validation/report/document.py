"""Assembles the validation report: the conclusion, then the evidence, then how it was obtained."""

from collections.abc import Iterator

from herbscan.models.common.pdf import Document
from herbscan.models.language import N_, Language, _, in_language, listed, sentences
from herbscan.models.method import Method
from herbscan.models.training_records.usability import GRAVE, outcome_text, titles_by_usability
from herbscan.models.training_records.validation import ValidationRecord
from herbscan.training.output.pages import ReportSection, section, titled_document
from herbscan.training.output.sections import details_section, excluded_section, samples_fact
from herbscan.training.output.text import held_back_text, share_text
from herbscan.training.validation.report import charts, model, pls, specificity, tables

MAX_TEST_IDS = 200
BASES = {"dried": N_("dried"), "as is": N_("as is"), "unstated": N_("not stated")}


def validation_report(
    method: Method, method_sha256: str, record: ValidationRecord, language: Language | None = None
) -> Document:
    with in_language(language):
        product = method.product
        sections = (
            _conclusion(method, record),
            _findings(record),
            specificity.materials(method, record),
            specificity.detection_curves(method, record),
            tables.errors(product, record),
            charts.agreement(product, record),
            charts.origins(product, record),
            tables.intervals(product, record),
            tables.limits(product, record),
            *_test_set(method, record),
            model.overview(method, record),
            model.calibrations(method, record),
            model.pretreatments(method),
            *(pls.pls_sections(method, record) if record.folds else ()),
            charts.importance(method, record),
            excluded_section(record.excluded),
            _method_section(method, record),
        )
        facts = [
            (_("Method"), _("{name}, version {version}", name=product.title(language), version=method.version)),
            samples_fact(record.samples, record.scans),
            (
                _("Judged by"),
                _("Nested {folds}-fold cross-validation", folds=record.folds) if record.folds else _("New samples"),
            ),
            (_("Outside domain"), share_text(record.flagged_share if record.samples else None)),
        ]
        closing = _(
            "This report is no statement of compliance with any standard. The lab decides whether the method is fit "
            "for its purpose."
        )
        return titled_document(
            _("Validation report"),
            facts,
            sections,
            record.notes,
            simulated=record.simulated,
            sha256=method_sha256,
            closing=closing,
        )


def _conclusion(method: Method, record: ValidationRecord) -> ReportSection:
    rows = [
        (usability.tone, usability.title, " · ".join(names))
        for usability, names in titles_by_usability(method, record).items()
        if names
    ]
    return section("banners", _("Conclusion"), rows=rows)


def _findings(record: ValidationRecord) -> ReportSection:
    rows = [(finding.kind in GRAVE, finding.text()) for finding in record.findings]
    return section("numbered", _("Findings"), text="" if rows else _("None of the checks found anything."), rows=rows)


def _test_set(method: Method, record: ValidationRecord) -> Iterator[ReportSection]:
    """Yield the figures of the samples that a split kept out of training."""
    if tested := record.test_set:
        text = sentences(held_back_text(record), outcome_text(method, tested))
        yield details_section(_("Test set"), text, {_("Samples"): listed(record.test_ids, MAX_TEST_IDS)})
        for draw in tables.errors, charts.agreement, charts.origins, tables.limits:
            if part := draw(method.product, tested):
                yield part | {"title": _("Test set: {title}", title=part["title"])}


def _method_section(method: Method, record: ValidationRecord) -> ReportSection:
    product = method.product
    details = {
        _("Groups kept whole"): record.groups,
        _("Seed"): record.seed,
        _("Reference procedure"): product.reference_procedure,
        _("Basis"): _(BASES[product.basis]) if product.contents else None,
        _("Data SHA-256"): record.data_sha256,
    }
    if record.folds:
        description = _(
            "Each sample was predicted by models trained without it, and a sample's scans stayed together. All tuning "
            "was done inside the training folds; each fold's intervals and domain limits were sized on the other "
            "folds. Later batches, seasons or instruments may do worse: test them as new samples."
        )
    else:
        description = _(
            "The finished method answered each sample as the bench does. Nothing was fitted or corrected on these "
            "samples."
        )
    return details_section(_("How it was validated"), description, details)

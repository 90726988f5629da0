"""Lays out a comparison as a PDF: the conclusion, the tables, then the plots."""

from collections.abc import Iterator, Sequence

import numpy as np

from herbscan.models.common.pdf import Document, agreement_data, plot_data
from herbscan.models.language import Language, _, in_language, sentences
from herbscan.models.product import Product
from herbscan.training.compare import formatting
from herbscan.training.compare.record import Comparison, TargetResults
from herbscan.training.compare.significance import MIN_UNITS
from herbscan.training.output.pages import ReportSection, panel, section, titled_document, with_unit
from herbscan.training.output.sections import (
    MAX_DOTS,
    NAMED_FEATURES,
    confusion_section,
    details_section,
    excluded_section,
    samples_fact,
)
from herbscan.training.statistics import confusion_matrix

MAX_SIDE_BY_SIDE = 9
SCANNED_K = (1, 3, 6, 9, 12)

TitledTargets = Sequence[tuple[str, TargetResults]]


def comparison_report(product: Product, record: Comparison, language: Language | None = None) -> Document:
    with in_language(language):
        titles = {content.name: with_unit(content) for content in product.contents}
        titled = [
            (_("Origin") if target.kind == "origin" else titles[target.name], target) for target in record.targets
        ]
        remarks = [(False, remark) for remark in formatting.remarks(record)]
        sections = (
            section(
                "banners",
                _("Conclusion"),
                rows=[(_tone(target), title, formatting.conclusion(target)) for title, target in titled],
            ),
            section("numbered", _("Findings"), rows=remarks) if remarks else None,
            *_tables(record, titled),
            _confusion(product, record),
            _scatters(titled),
            _permutation_tests(titled),
            _importance(titled),
            _domain_scans(titled),
            _loss_curves(record),
            excluded_section(record.excluded),
            _method_section(record),
        )
        facts = [
            (_("Product"), product.title(language)),
            samples_fact(record.samples, record.scans),
            (_("Judged by"), formatting.split_text(record)),
            (_("Recipes"), str(len(record.seconds))),
        ]
        return titled_document(_("Comparison of recipes"), facts, sections, record.notes, simulated=record.simulated)


def _tone(target: TargetResults) -> str:
    return "caution" if formatting.caveat(target) else "muted" if target.units < MIN_UNITS else "best"


def _tables(record: Comparison, titled: TitledTargets) -> Iterator[ReportSection]:
    contents = [target for target in record.targets if target.kind == "content"]
    for title, target in titled:
        note = ""
        if target.kind == "origin":
            note = _("Each origin against the rest, averaged over origins.")
        elif target is contents[0]:
            for start in range(0, len(contents), MAX_SIDE_BY_SIDE) if contents[1:] else ():
                headings, rows = formatting.overview_table(contents[start : start + MAX_SIDE_BY_SIDE])
                yield section(
                    "table", _("Contents side by side"), note=formatting.overview_key(), headings=headings, rows=rows
                )
            note = _("MRE is the mean relative error. CV marks cross-validation, and P the test set.")
        headings, rows = formatting.metrics_table(record, target)
        yield section("table", title, note=note, headings=headings, rows=rows)


def _confusion(product: Product, record: Comparison) -> ReportSection | None:
    if (target := record.targets[0]).kind != "origin":
        return None
    true, predicted = np.array([target.reference, target.predicted], dtype=np.intp)
    note = _("The held-out answers of {recipe}.", recipe=target.best)
    return confusion_section(
        _("Confusion of origins"), note, product, confusion_matrix(true, predicted, len(record.origins)).tolist()
    )


def _scatters(titled: TitledTargets) -> ReportSection | None:
    panels = [
        panel(
            title,
            agreement_data(
                _("Reference value"),
                _("Predicted"),
                [(np.array(target.reference), np.array(target.predicted))],
                (),
                MAX_DOTS // len(titled),
            ),
            subtitle=target.best,
        )
        for title, target in titled
        if target.kind == "content"
    ]
    note = _("The held-out answers of each content's best recipe.")
    return section("panels", _("Predicted against measured"), note=note, panels=panels, square=True) if panels else None


def _error_title(target: TargetResults) -> str:
    return _("Share of wrong origins") if target.kind == "origin" else "RMSE"


def _permutation_tests(titled: TitledTargets) -> ReportSection | None:
    panels = []
    for title, target in titled:
        if test := target.permutation_test:
            counts, edges = np.histogram(test.shuffled_errors, "sturges")
            outline = edges.repeat(2), np.r_[0.0, counts.repeat(2), 0]
            observed = np.full(2, test.error), np.array([0.0, counts.max()])
            plot = plot_data(_error_title(target), _("Rounds"), lines=[outline, observed], margin=0.05)
            names = _("Shuffled labels"), _("True labels")
            panels.append(panel(title, plot, subtitle=f"{test.recipe} · p = {test.p_value:.3g}", lines=names))
    note = _(
        "The first recipe, split, tuned and trained again on shuffled labels. p is the share of rounds that did as "
        "well as the true labels, counting those as one."
    )
    return section("panels", _("Permutation test"), note=note, panels=panels) if panels else None


def _importance(titled: TitledTargets) -> ReportSection | None:
    rows = []
    for title, target in titled:
        rises = [(part, rise) for part, rise in target.best_result.importance.items() if rise > 0]
        if leading := rises[: 2 * NAMED_FEATURES]:
            rows.append((f"{title} · {target.best}", [(part, rise / leading[0][1]) for part, rise in leading]))
    note = _(
        "How much the best recipe's held-out error rises when one part is shuffled among the samples, as a share of "
        "the largest rise."
    )
    return section("bars", _("Permutation importance"), note=note, rows=rows) if rows else None


def _domain_scans(titled: TitledTargets) -> ReportSection | None:
    panels = []
    for title, target in titled:
        if scan := target.domain_scan:
            shown, z = [k for k in SCANNED_K if k in scan.k], np.array(scan.z)
            for y_title, values in (_("Share kept"), scan.share_kept), (_error_title(target), scan.error):
                plot = plot_data("Z", y_title, lines=[(z, np.array(values[k - 1], dtype=float)) for k in shown])
                panels.append(panel(title, plot, subtitle=scan.recipe, lines=[f"k = {k}" for k in shown]))
    note = _(
        "A held-out sample is kept if its mean distance to its k nearest training samples is within Z standard "
        "deviations of the training samples' own. A k and Z chosen here need new samples to confirm them."
    )
    return section("panels", _("kNN applicability domain"), note=note, panels=panels, across=2) if panels else None


def _loss_curves(record: Comparison) -> ReportSection | None:
    panels = []
    for curve in sorted(record.curves, key=lambda curve: curve.target != "origin"):
        lines = [
            (np.arange(1.0, len(losses) + 1), np.array(losses)) for losses in (curve.training, curve.held_out) if losses
        ]
        title = _("Origin") if curve.target == "origin" else _("All contents")
        names = (_("Training"), _("Held out"))[: len(lines)]
        panels.append(panel(title, plot_data(_("Epoch"), _("Loss"), lines=lines), subtitle=curve.recipe, lines=names))
    note = _("Of the first split. The held-out samples were only watched: they stopped and chose nothing.")
    return section("panels", _("Loss curves"), note=note, panels=panels) if panels else None


def _method_section(record: Comparison) -> ReportSection:
    text = sentences(
        _(
            "Every recipe was tuned and trained on the same samples and judged on the same others. A sample's scans "
            "and a group's samples stayed together."
        ),
        formatting.method_text(record),
        _(
            "Within noise does not mean equal: more samples may tell them apart. The best of many is a little "
            "flattered by having been picked."
        ),
    )
    details = {
        _("Study"): record.study,
        _("Groups kept whole"): record.groups,
        _("Seed"): record.seed,
        _("Data SHA-256"): record.data_sha256,
    }
    return details_section(_("How they were compared"), text, details)

"""The report's pictures: predicted against measured, the confusion matrix, and what the models lean on."""

from collections.abc import Sequence

import numpy as np

from herbscan.models.language import _, current_language
from herbscan.models.method import Method
from herbscan.models.pdf import agreement_data
from herbscan.models.product import Product
from herbscan.models.spectra import describe_range
from herbscan.training.output.pages import Section, panel, section, share_text, with_unit
from herbscan.training.validation.record import Validation

MOST_IN_A_MATRIX = 26
MOST_DOTS = 60_000
NAMED_FEATURES = 6
AXIS_LABELS = 8


def scatters(product: Product, record: Validation) -> Section | None:
    plots = []
    for named, content in zip(product.contents, record.contents.values(), strict=True):
        if (points := content.points).ids:
            pairs, flagged = np.array([points.reference, points.predicted]), np.array(points.flagged)
            dots = [(pairs[0, shown], pairs[1, shown]) for shown in (~flagged, flagged)]
            bounds = [at for at in (content.limit.low, content.limit.high) if at is not None] if content.limit else []
            drawn = agreement_data(_("Measured"), _("Predicted"), dots, bounds, MOST_DOTS // len(record.contents))
            plots.append(panel(with_unit(named), drawn, warning="" if content.usable else _("Not usable")))
    return (
        section(
            "panels",
            _("Predicted against measured"),
            note=_(
                "Orange samples lie outside the domain and would get no answer. The diagonal is agreement; dashed "
                "lines are limits."
            ),
            panels=plots,
            square=True,
        )
        if plots
        else None
    )


def origins(product: Product, record: Validation) -> Section | None:
    if not (origin := record.origin) or not origin.samples:
        return None
    note = _(
        "{accuracy} of {samples:,} samples right, at a mean stated probability of {probability}. Always naming the "
        "commonest origin gives {commonest}. In cross-validation: this method {own}, tuned PLS {pls}.",
        samples=origin.samples,
        accuracy=share_text(origin.accuracy),
        probability=share_text(origin.mean_probability),
        commonest=share_text(origin.commonest_share),
        own=share_text(origin.accuracy_cv),
        pls=share_text(origin.pls_accuracy_cv),
    )
    return confusion_section(_("Origin"), note, product, origin.confusion)


def confusion_section(title: str, note: str, product: Product, confusion: Sequence[Sequence[int]]) -> Section:
    """A matrix or, for many origins, a list with the worst first."""
    titles = [named.title(current_language()) for named in product.origins]
    shares = [counts[own] / sum(counts) if any(counts) else None for own, counts in enumerate(confusion)]
    recalls = list(map(share_text, shares))
    if len(titles) <= MOST_IN_A_MATRIX:
        rows = list(zip(titles, confusion, recalls, strict=True))
        return section("matrix", title, note=note, corner=_("True ↓   Found →"), recall=_("Recall"), rows=rows)
    listed = []
    for own in sorted(range(len(titles)), key=lambda code: shares[code] or 0):
        counts = confusion[own]
        others = [other for other in np.argsort(counts)[::-1] if other != own and counts[other]][:3]
        taken_for = ", ".join(f"{titles[other]} ({counts[other]})" for other in others)
        listed.append([titles[own], taken_for, str(sum(counts)), recalls[own]])
    headings = [_("Origin"), _("Most often taken for"), _("Samples"), _("Recall")]
    return section("table", title, note=note, headings=headings, rows=listed)


def importance(method: Method, record: Validation) -> Section | None:
    grid, places, note = (
        method.grid,
        record.importance_at,
        _(
            "How far the answer moves when one part is replaced by another training sample's, as a share of the "
            "largest move. It shows what the model leans on, not a chemical cause."
        ),
    )
    titles = [_("Origin"), *(named.title(current_language()) for named in method.product.contents)]
    models = zip(titles, [record.origin, *record.contents.values()], strict=True)
    rows = [(title, model.importance) for title, model in models if model and model.usable and model.importance]
    if not rows:
        return None
    if grid.is_spectral:
        step = -(-len(places) // AXIS_LABELS)
        labels = [describe_range(at, at, grid.unit) for at in places[::step]]
        return section("strips", _("Which wavelengths matter"), note=note, rows=rows, labels=labels, step=step)
    listed = [
        (title, [(grid.describe(at, at), shares[at]) for at in np.argsort(shares)[::-1][:NAMED_FEATURES].tolist()])
        for title, shares in rows
    ]
    return section(
        "bars", _("Which features matter") if grid.features else _("Which wavelengths matter"), note=note, rows=listed
    )

"""The validation report's plots: predicted against measured, residuals, the confusion matrix, and importance."""

from math import ceil

import numpy as np

from herbscan.models.common.pdf import agreement_data, plot_data
from herbscan.models.language import _, current_language, sentences
from herbscan.models.method import Method
from herbscan.models.product import Product
from herbscan.models.spectra import describe_range
from herbscan.models.training_records.validation import ContentPoints, ContentRecord, ValidationRecord
from herbscan.training.output.pages import ReportSection, panel, section, with_unit
from herbscan.training.output.sections import MAX_DOTS, NAMED_FEATURES, confusion_section
from herbscan.training.output.text import share_text

AXIS_LABELS = 8
MAX_RESIDUALS = 2000
MAX_LARGE_PLOTS = 3  # of contents; more get two pairs of plots to a row


def agreement(product: Product, record: ValidationRecord) -> ReportSection | None:
    """Plot each content's predictions against its reference values, and beside that its residuals."""
    plots, most_dots = [], MAX_DOTS // max(len(record.contents), 1)
    for definition, content in zip(product.contents, record.contents.values(), strict=True):
        if content.points.ids:
            title, warning = with_unit(definition), "" if content.usable else _("Not usable")
            plots.append(panel(title, _scatter(content, most_dots), warning=warning))
            plots.append(panel(_("Residuals"), _residuals(content.points, min(most_dots, MAX_RESIDUALS))))
    note = sentences(
        _(
            "Orange samples lie outside the domain and would get no answer. The diagonal is agreement; dashed lines "
            "are limits."
        ),
        _("A residual is predicted less measured. A curve or a funnel shows that the error depends on the level."),
    )
    across = 2 if len(record.contents) <= MAX_LARGE_PLOTS else 4
    title = _("Predicted against measured")
    return section("panels", title, note=note, panels=plots, square=True, across=across) if plots else None


def _scatter(content: ContentRecord, most_dots: int) -> dict[str, object]:
    points, limit = content.points, content.limit
    pairs, flagged = np.array([points.reference, points.predicted]), np.array(points.flagged)
    dots = [(pairs[0, shown], pairs[1, shown]) for shown in (~flagged, flagged)]
    bounds = [bound for bound in (limit.low, limit.high) if bound is not None] if limit else []
    return agreement_data(_("Reference value"), _("Predicted"), dots, bounds, most_dots)


def _residuals(points: ContentPoints, most_dots: int) -> dict[str, object]:
    """Plot the errors. Of a crowd, the largest are drawn, and an even share of the rest."""
    predicted, flagged = np.array(points.predicted), np.array(points.flagged)
    errors = predicted - points.reference
    order = np.argsort(-abs(errors))
    drawn = np.isin(np.arange(len(errors)), np.r_[order[: most_dots // 4], order[:: len(errors) // most_dots + 1]])
    dots = [(predicted[shown & drawn], errors[shown & drawn]) for shown in (~flagged, flagged)]
    zero = np.array([predicted.min(), predicted.max()]), np.zeros(2)
    places = predicted.min() + np.ptp(predicted) * np.array([1, 3, 5]) / 6  # more labels would overlap
    digits = 1 - int(np.floor(np.log10(np.ptp(predicted) or 1)))
    ticks = {value: f"{value + 0:g}" for value in places.round(digits).tolist()}
    return plot_data(_("Predicted"), _("Error"), lines=[zero], dots=dots, x_ticks=ticks)


def origins(product: Product, record: ValidationRecord) -> ReportSection | None:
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


def importance(method: Method, record: ValidationRecord) -> ReportSection | None:
    grid, positions = method.grid, record.importance_at
    note = _(
        "How far the answer moves when one part is replaced by another training sample's, as a share of the largest "
        "move. It shows what the model leans on, not a chemical cause."
    )
    titles = [_("Origin"), *(content.title(current_language()) for content in method.product.contents)]
    models = zip(titles, [record.origin, *record.contents.values()], strict=True)
    rows = [(title, model.importance) for title, model in models if model and model.usable and model.importance]
    if not rows:
        return None
    if grid.is_spectral:
        step = ceil(len(positions) / AXIS_LABELS)
        labels = [describe_range(position, position, grid.unit) for position in positions[::step]]
        return section("strips", _("Which wavelengths matter"), note=note, rows=rows, labels=labels, step=step)
    bar_rows = [
        (
            title,
            [
                (grid.describe(position, position), shares[position])
                for position in np.argsort(shares)[::-1][:NAMED_FEATURES].tolist()
            ],
        )
        for title, shares in rows
    ]
    return section(
        "bars", _("Which features matter") if grid.features else _("Which wavelengths matter"), note=note, rows=bar_rows
    )

"""Lays out an exploration as a PDF."""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np

from herbscan.models.common.pdf import Document, Series, plot_data
from herbscan.models.language import Language, _, in_language, sentences
from herbscan.models.product import Product
from herbscan.models.spectra import AXIS_TITLES, AxisUnit
from herbscan.models.training_records.exploration import Dendrogram, Embedding, ExplorationRecord
from herbscan.training.explore import formatting
from herbscan.training.output.pages import ReportSection, panel, section, titled_document
from herbscan.training.output.sections import excluded_section, samples_fact
from herbscan.training.output.text import figure_text

MAX_DOTS = 3000
MAX_LISTED = 40
DRAWN_OUTLIERS = 5
MAP_TITLES = {"pca": "PCA", "tsne": "t-SNE", "umap": "UMAP"}


def exploration_report(product: Product, record: ExplorationRecord, language: Language | None = None) -> Document:
    with in_language(language):
        titles = {origin.name: origin.title(language) for origin in product.origins}
        no_origin = _("No origin")
        legend = [f"{titles.get(mean.origin or '', no_origin)} ({mean.samples})" for mean in record.mean_spectra]
        legend = legend if product.origins else []
        remarks = [(False, remark) for remark in formatting.remarks(record)]
        faulty = list(record.matching.faulty.items())
        sections = (
            section("numbered", _("Overview"), text=sentences(*formatting.overview(record)), rows=remarks),
            _mean_spectra(record, legend),
            _maps(record, legend),
            _dendrogram(record),
            _heat_map(product, record, titles),
            *_outliers(record, titles),
            section("pairs", _("Faulty scans"), rows=faulty) if faulty else None,
            excluded_section(record.matching.excluded),
        )
        facts = [(_("Product"), product.title(language)), samples_fact(record.matching.samples, record.matching.scans)]
        return titled_document(_("A look at the samples"), facts, sections, record.notes, simulated=record.simulated)


def _spectra_plot(
    record: ExplorationRecord, spectra: Sequence[Sequence[float]], band: Series | None = None
) -> dict[str, object]:
    axis = np.array(record.axis)
    signal = _("Absorbance") if record.signal == "absorbance" else _("Signal")
    return plot_data(
        _(AXIS_TITLES[AxisUnit(record.unit)]),
        signal,
        lines=[(axis, np.array(spectrum)) for spectrum in spectra],
        band=(axis, *band) if band else None,
    )


def _mean_spectra(record: ExplorationRecord, legend: list[str]) -> ReportSection | None:
    if record.features:
        return None
    means = np.array([spectrum.mean for spectrum in record.mean_spectra])
    if legend:
        shown = {_("By origin"): means, _("Less the mean of all origins"): means - means.mean(axis=0)}
        panels = [
            panel(title, _spectra_plot(record, rows.tolist()) | {"classes": True}) for title, rows in shown.items()
        ]
    else:
        spread = np.array(record.mean_spectra[0].sd)
        plot = _spectra_plot(record, means.tolist(), (means[0] - spread, means[0] + spread))
        panels = [panel(_("All samples, ± one SD"), plot)]
    return section("panels", _("Mean spectra"), panels=panels, across=1, height_mm=58, legend=legend)


def _maps(record: ExplorationRecord, legend: list[str]) -> ReportSection:
    panels = []
    for name, sample_map in record.maps.items():
        axes = [f"PC {component + 1} ({share:.0%})" for component, share in enumerate(sample_map.explained)] or ["", ""]
        panels.append(
            panel(MAP_TITLES[name], plot_data(axes[0], axes[1], dots=_dots(record, sample_map)) | {"classes": True})
        )
    note = _(
        "One dot a sample, after the chain {chain}. In t-SNE and UMAP only neighbourhoods count, not the sizes of "
        "clusters or the gaps between them.",
        chain=record.chain,
    )
    note = sentences(note, *record.skipped_maps.values())
    return section("panels", _("Maps"), note=note, panels=panels, across=2, square=True, legend=legend)


def _dots(record: ExplorationRecord, sample_map: Embedding) -> list[Series]:
    """Return a map's dots by origin, thinned if there are too many, but with every outlier kept."""
    samples, x, y = (
        [record.samples[sample] for sample in sample_map.samples],
        np.array(sample_map.x),
        np.array(sample_map.y),
    )
    shown = np.random.default_rng(0).permutation(len(samples)) < MAX_DOTS
    shown |= np.array([sample.outlyingness > record.outlier_limit for sample in samples])
    sets = (shown & [sample.origin == mean.origin for sample in samples] for mean in record.mean_spectra)
    return [(x[in_series], y[in_series]) for in_series in sets]


def _tree(tree: Dendrogram, titles: dict[str, str]) -> dict[str, object]:
    tallest = max((height for link in tree.links for _position, height in link), default=0) or 1
    links = [[(position, height / tallest) for position, height in link] for link in tree.links]
    return {"labels": [titles.get(label, label) for label in tree.labels], "links": links}


def _dendrogram(record: ExplorationRecord) -> ReportSection:
    note = _("Ward's clustering on the leading principal components. A leaf is one sample, or a branch with its count.")
    return section("dendrogram", _("Dendrogram"), note=note, tree=_tree(record.dendrogram, {}))


def _heat_map(product: Product, record: ExplorationRecord, titles: dict[str, str]) -> ReportSection | None:
    if not (heat := record.heat_map):
        return None
    cells = [
        [(figure_text(mean), z) for mean, z in zip(*row, strict=True)] for row in zip(heat.means, heat.z, strict=True)
    ]
    note = _(
        "Each row's mean, with rows and columns clustered. Red is above the mean of all samples and blue below, fully "
        "so at two SDs."
    )
    title = _("Heat map of contents") if product.contents else _("Heat map of features")
    return section(
        "heat", title, note=note, rows=_tree(heat.rows, titles), columns=_tree(heat.columns, {}), cells=cells
    )


def _outliers(record: ExplorationRecord, titles: dict[str, str]) -> Iterator[ReportSection]:
    scores = np.array([sample.outlyingness for sample in record.samples])
    numbers, is_outlier = np.arange(1.0, len(scores) + 1), scores > record.outlier_limit
    shown = ~is_outlier & (np.arange(len(scores)) % ceil(len(scores) / MAX_DOTS) == 0)
    limit = numbers[[0, -1]], np.full(2, record.outlier_limit)
    dots = [(numbers[in_series], scores[in_series]) for in_series in (shown, is_outlier)]
    plot = plot_data(_("Sample, in the order read"), _("Outlyingness"), lines=[limit], dots=dots)
    panels, furthest = [panel(_("All samples"), plot)], record.outliers[:DRAWN_OUTLIERS]
    if furthest and not record.features:
        mean_of = {spectrum.origin: np.array(spectrum.mean) for spectrum in record.mean_spectra}
        deviations = [(outlier.spectrum - mean_of[outlier.origin]).tolist() for outlier in furthest]
        title = _("The furthest, less the mean of their origin")
        panels.append(panel(title, _spectra_plot(record, deviations), lines=[outlier.id for outlier in furthest]))
    note = _(
        "Stahel–Donoho outlyingness, about each origin's own centre. The line is the limit, {limit:.1f}.",
        limit=record.outlier_limit,
    )
    yield section("panels", _("Outliers"), note=note, panels=panels, across=1)
    if record.outliers:
        rows = [
            [
                outlier.id,
                *(titles.get(name or "", "–") for name in (outlier.origin, outlier.nearest_origin)),
                f"{outlier.outlyingness:.1f}",
            ]
            for outlier in record.outliers[:MAX_LISTED]
        ]
        headings = [_("Sample"), _("Origin"), _("Nearest origin"), _("Outlyingness")]
        yield section("table", _("The furthest outliers"), headings=headings, rows=rows, name_columns=3)

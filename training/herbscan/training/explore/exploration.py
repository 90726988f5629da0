"""Explores a study's samples, and builds the record of the exploration."""

from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
from threadpoolctl import threadpool_limits

from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import ColumnScaling, apply_chain
from herbscan.models.training_records.exploration import (
    Embedding,
    ExplorationRecord,
    ExploredSample,
    HeatMap,
    MeanSpectrum,
    Outlier,
    ReferenceCoverage,
)
from herbscan.models.training_records.findings import gravest_first
from herbscan.training.calibration import reference_contents
from herbscan.training.explore import clusters, maps
from herbscan.training.explore.outliers import disagreeing_samples, sample_outlyingness
from herbscan.training.reading.study import Study
from herbscan.training.recipes.pretreatments import fixed_chain
from herbscan.training.samples.data_set import UNKNOWN_ORIGIN, DataSet
from herbscan.training.samples.duplicates import find_duplicates
from herbscan.training.samples.outliers import adjusted_limit
from herbscan.training.samples.stratified import stratified_order
from herbscan.training.validation.internal import data_findings

MAX_CLUSTERED = 1500  # t-SNE, UMAP and the trees cost more than their share of a large set
MAX_OUTLIER_SPECTRA = 20
MAX_HEAT_FEATURES = 64
NEIGHBOUR_MAPS = {"tsne": maps.tsne, "umap": maps.umap}


def explore(
    study: Study, *, chain: str | None = None, wanted_maps: Collection[str] = NEIGHBOUR_MAPS, seed: int = 0
) -> ExplorationRecord:
    """Map, cluster and screen the samples for outliers. A PCA map is always made.

    `chain` names a fixed preprocessing chain. The default is SNV for spectra, and autoscaling for features. Of fused
    tables all count, and the first one's spectra are shown.
    """
    data, notes = study.data, list(study.notes)
    tables = [table for _cut, table in data.tables()]
    shown, points = tables[0], _points(tables, chain)

    names: list[str | None] = [*(origin.name for origin in study.product.origins), None]
    origins = [names[code] for code in data.origins]
    contents = reference_contents(study.product, data.contents)
    subset = np.sort(stratified_order(data.origins, seed)[:MAX_CLUSTERED])
    if len(subset) < len(data):
        notes.append(
            _(
                "t-SNE, UMAP and the dendrogram show {count:,} of the samples, drawn evenly from the origins.",
                count=len(subset),
            )
        )
    components = maps.PcaScores.of(points)
    made_maps, skipped = _maps(components, subset, wanted_maps, seed)
    scores, nearest = sample_outlyingness(data, points, seed)
    limit = adjusted_limit(scores)
    groups = study.labels.get(study.group_column or "", [None] * len(data))
    columns = [content.name for content in study.product.contents]
    return ExplorationRecord(
        simulated=study.simulated,
        seed=seed,
        chain=chain or _usual_chain(shown),
        axis=shown.grid.axis,
        unit=shown.grid.unit,
        signal=shown.grid.signal,
        features=shown.grid.features,
        matching=_matching(study, contents),
        samples=[
            ExploredSample(
                id=name,
                origin=origin,
                group=group,
                scans=scans,
                contents=dict(zip(columns, values, strict=True)),
                outlyingness=score,
            )
            for name, origin, group, scans, values, score in zip(
                study.ids,
                origins,
                groups,
                np.bincount(data.sample_of_scan),
                np.ma.masked_invalid(contents).tolist(),
                scores.round(3),
                strict=True,
            )
        ],
        mean_spectra=[
            _mean_spectrum(shown, code, names[code])
            for code in [*range(data.n_origins), UNKNOWN_ORIGIN]
            if code in data.origins
        ],
        maps=made_maps,
        dendrogram=clusters.dendrogram(
            components.scores[subset], [study.ids[sample] for sample in subset], [origins[sample] for sample in subset]
        ),
        heat_map=_heat_map(study, contents, origins, seed),
        outlier_limit=limit,
        outliers=[
            Outlier(
                id=study.ids[sample],
                origin=origins[sample],
                outlyingness=scores[sample],
                nearest_origin=names[nearest[sample]],
                spectrum=shown.means[sample].tolist() if rank < MAX_OUTLIER_SPECTRA else (),
            )
            for rank, sample in enumerate(np.argsort(-scores)[: np.count_nonzero(scores > limit)])
        ],
        scans_disagree=[study.ids[sample] for sample in np.unique(np.hstack(list(map(disagreeing_samples, tables))))],
        skipped_maps=skipped,
        findings=gravest_first(data_findings(study, find_duplicates(data))),
        notes=notes,
    )


def _usual_chain(table: DataSet) -> str:
    return "snv" if table.grid.is_spectral else "normalised"


def _points(tables: Sequence[DataSet], chain: str | None) -> Floats:
    """Pretreat each table's means, and put them side by side with equal total variance."""
    parts = []
    for table in tables:
        if not table.grid.is_spectral and chain not in (None, "raw", "normalised"):
            raise HerbscanError(
                _("--chain {chain} needs spectra. For this table choose raw or normalised.", chain=chain)
            )
        steps, power = fixed_chain(chain or _usual_chain(table), table.means, table.grid)
        points = apply_chain(steps, table.means)
        parts.append(ColumnScaling.fit(points, power=power).apply(points))
    return parts[0] if len(parts) == 1 else np.hstack([part / np.sqrt(part.var(axis=0).sum()) for part in parts])


def _maps(
    components: maps.PcaScores, subset: Indices, wanted: Collection[str], seed: int
) -> tuple[dict[str, Embedding], dict[str, str]]:
    """Return the maps by name, and the reason for each that had to be skipped."""
    x, y = components.scores[:, :2].T.tolist()
    made_maps, skipped = (
        {"pca": Embedding(samples=range(len(x)), x=x, y=y, explained=components.explained[:2].tolist())},
        {},
    )
    for name in filter(wanted.__contains__, NEIGHBOUR_MAPS):
        try:
            with threadpool_limits(1):  # threads would make the map differ from run to run
                x, y = NEIGHBOUR_MAPS[name](components.scores[subset], seed).T.tolist()
            made_maps[name] = Embedding(samples=subset.tolist(), x=x, y=y)
        except HerbscanError as error:
            skipped[name] = str(error)
    return made_maps, skipped


def _mean_spectrum(data: DataSet, code: int, origin: str | None) -> MeanSpectrum:
    rows = data.means[data.origins == code]
    return MeanSpectrum(origin=origin, samples=len(rows), mean=rows.mean(axis=0).tolist(), sd=rows.std(axis=0).tolist())


def _heat_map(study: Study, contents: Floats, origins: Sequence[str | None], seed: int) -> HeatMap | None:
    """Build the heat map of the contents or, where a feature table has none, of its features."""
    data, names = study.data, [content.name for content in study.product.contents]
    if not names and 0 < len(data.grid.features) <= MAX_HEAT_FEATURES:
        contents, names = data.means, list(data.grid.features)
    rows = np.arange(len(data))
    if not data.n_origins:
        rows = np.sort(np.random.default_rng(seed).permutation(rows[~np.isnan(contents).all(axis=1)])[:MAX_CLUSTERED])
    if len(names) < (1 if data.n_origins else 2):
        return None
    return clusters.heat_map(
        contents[rows], names, [study.ids[row] for row in rows], [origins[row] for row in rows.tolist()]
    )


def _matching(study: Study, contents: Floats) -> ReferenceCoverage:
    """Count which samples have which reference values."""
    data = study.data
    known = {"origin": data.origins != UNKNOWN_ORIGIN} if data.n_origins else {}
    known |= {
        content.name: ~np.isnan(values) for content, values in zip(study.product.contents, contents.T, strict=True)
    }
    return ReferenceCoverage(
        samples=len(data),
        scans=len(data.scans),
        with_value={name: has_value.sum() for name, has_value in known.items()},
        without_any_value=list(compress(study.ids, ~np.any(list(known.values()), axis=0))) if known else (),
        not_in_sheet=study.not_in_sheet,
        only_in_sheet=study.only_in_sheet,
        excluded=study.excluded,
        faulty=study.faulty,
    )

"""The search for what fools people: faults in the data, and figures that look better than they are."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from herbscan.models.samples import number_in_order
from herbscan.models.spectra import Floats, Indices
from herbscan.training.data_set import UNKNOWN_ORIGIN, DataSet
from herbscan.training.validation.record import ContentPoints, ContentRecord, Finding, OriginRecord

FEW_SAMPLES_OF_AN_ORIGIN = 10
MOST_NAMED = 6
SUSPECT_SD = 5
SLIPS = (10.0, 0.1, 100.0, 0.01, 1000.0, 0.001)
CONFOUNDED_ABOVE = 0.8
ORIGIN_MEAN_MARGIN = 0.95
LEAST_RPD = 2
POOR_COVERAGE = 0.9
BATCH_LIKE = re.compile(r"batch|lot|date|day|time|year|month|harvest|run|operator|instrument|批|日期|年", re.IGNORECASE)


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
    return ", ".join(names[:MOST_NAMED]) + more


def shared_spectra(ids: Sequence[str], twins: Sequence[Sequence[int]]) -> Iterator[Finding]:
    if twins:
        sets = [" = ".join(ids[sample] for sample in samples) for samples in twins]
        yield Finding(
            kind="same_spectrum",
            message=f"The same spectrum stands under several IDs: {listed(sets)}. They were validated together, so "
            "that none vouches for its copy. Check which ID is right.",
            samples=[ids[sample] for samples in twins for sample in samples],
        )


def shared_references(data: DataSet, ids: Sequence[str]) -> Iterator[Finding]:
    """Samples that agree in every content, to the digit, are likely portions of one batch."""
    if data.n_contents < 2:
        return
    complete = np.flatnonzero(~np.isnan(data.contents).any(axis=1))
    alike: dict[bytes, list[int]] = defaultdict(list)
    for sample in complete.tolist():
        alike[data.contents[sample].tobytes()].append(sample)
    apart = [sample for samples in alike.values() if len(set(data.groups[samples])) > 1 for sample in samples]
    if len(apart) > len(complete) / 10:
        yield Finding(
            kind="same_references",
            message=f"{len(apart)} samples share all their reference values with another sample. If they are portions "
            "of one batch, these figures flatter the method: name the batch column with --group.",
            samples=[ids[sample] for sample in apart],
        )


def confounding(
    data: DataSet, side_columns: Mapping[str, Sequence[str]], group_column: str | None
) -> Iterator[Finding]:
    """A batch or date that gives the origin away may be what the model recognises."""
    labelled = np.flatnonzero(data.origins != UNKNOWN_ORIGIN)
    origins = data.origins[labelled]
    for name, cells in side_columns.items() if len(labelled) else ():
        if not (name == group_column or BATCH_LIKE.search(name)):
            continue
        days = [re.sub(r"[ T]\d{1,2}:\d\d.*", "", cells[sample]) for sample in labelled]
        levels = number_in_order(days)
        counts = np.zeros((levels.max() + 1, data.n_origins))
        np.add.at(counts, (levels, origins), 1)
        # Guess each sample's origin from the other samples of its batch.
        others = counts[levels] - np.eye(data.n_origins)[origins]
        given_away = np.mean((others.argmax(axis=1) == origins) & others.any(axis=1))
        commonest = np.bincount(origins).max() / len(origins)
        held_apart = all(len(set(data.groups[labelled[levels == level]])) == 1 for level in range(len(counts)))
        alone = np.count_nonzero(np.count_nonzero(counts, axis=0) == 1)
        if given_away - commonest > CONFOUNDED_ABOVE * (1 - commonest) and (alone or not held_apart):
            cure = f"Scan each origin across several of them{'' if held_apart else f', and train with --group {name}'}."
            yield Finding(
                kind="confounded",
                message=f"Origin is confounded with {name}: that column alone gives away the origin of "
                f"{given_away:.0%} of the samples, so the model may recognise the {name} and not the origin. {cure}",
            )


def origin_findings(origin: OriginRecord) -> Iterator[Finding]:
    if not origin.usable:
        yield Finding(
            kind="not_usable",
            message=f"The origin model is not usable: its accuracy, {origin.accuracy_cv:.0%}, is no better than "
            "chance. The bench will withhold it.",
        )
    counts = Counter(dict(zip(origin.names, map(sum, origin.confusion), strict=True)))
    if few := [f"{name} ({count})" for name, count in counts.items() if count < FEW_SAMPLES_OF_AN_ORIGIN]:
        yield Finding(
            kind="few_samples",
            message=f"Too few samples to judge these origins: {listed(few)}. "
            f"Collect at least {FEW_SAMPLES_OF_AN_ORIGIN} of each.",
        )


def content_findings(name: str, content: ContentRecord, *, is_sum: bool) -> Iterator[Finding]:
    def finding(kind: str, message: str) -> Finding:
        return Finding(kind=kind, message=f"{name} {message}")

    figures = content.statistics
    if not is_sum:
        yield from _mistyped(name, content.points)
    if not content.usable:
        yield finding(
            "not_usable",
            f"is not usable: with R² {content.r2_cv:.2f} it does no better than guessing the mean. "
            "The bench will withhold it and give no verdict on it.",
        )
        return
    if content.origin_mean_rmse_cv is not None and content.rmse_cv > ORIGIN_MEAN_MARGIN * content.origin_mean_rmse_cv:
        yield finding(
            "origin_mean",
            f"is predicted no better (RMSE {content.rmse_cv:.3g}) than by guessing its origin's mean "
            f"({content.origin_mean_rmse_cv:.3g}). The model may only recognise the origin, and miss a poor lot.",
        )
    if figures is None or figures.too_few_samples:
        yield finding("few_samples", f"has too few samples ({len(content.points.ids)}) for its figures; they need 20.")
    elif figures.rpd is not None and figures.rpd < LEAST_RPD:
        yield finding("weak", f"is weak (RPD {figures.rpd:.1f}): expect wide intervals and many samples to confirm.")
    if content.limit and not content.limit.samples_outside:
        yield finding("limit_untested", "is not validated at its limit: no answered sample lay beyond it.")
    if content.limit and content.limit.false_passes:
        yield finding(
            "false_passes",
            f"passed {content.limit.false_passes} of the {content.limit.samples_outside} samples beyond its limit.",
        )
    if content.coverage is not None and content.coverage < POOR_COVERAGE:
        yield finding("coverage", f"has only {content.coverage:.0%} of its reference values inside the 95 % interval.")


def _mistyped(name: str, points: ContentPoints) -> Iterator[Finding]:
    """A gross error on an ordinary spectrum points at the reference value; a slipped decimal point is named."""
    if len(points.ids) < FEW_SAMPLES_OF_AN_ORIGIN:
        return
    reference, predicted = np.array(points.reference), np.array(points.predicted)
    errors = abs(predicted - reference)
    usual = float(np.quantile(errors, 0.8)) / 1.28  # the SD, had the errors no gross ones among them
    suspects = np.flatnonzero(
        (errors > SUSPECT_SD * usual) & (errors > 0.5 * np.subtract(*np.quantile(reference, [0.75, 0.25])))
    )
    described = []
    for sample in suspects[np.argsort(-errors[suspects])].tolist():
        slips = [slip for slip in SLIPS if abs(reference[sample] * slip - predicted[sample]) < 3 * usual]
        guess = f"; was it {reference[sample] * slips[0]:.4g}?" if len(slips) == 1 else ""
        described.append(f"{points.ids[sample]} ({reference[sample]:.4g}, predicted {predicted[sample]:.3g}{guess})")
    if described:
        yield Finding(
            kind="mistyped",
            message=f"{name} has reference values that look mistyped or misplaced: {listed(described)}. "
            "They count in every figure here. Check them against the lab's records.",
            samples=[points.ids[sample] for sample in suspects],
        )


def origin_mean_guesses(references: Floats, origins: Indices, folds: Indices) -> Floats:
    """Each sample's value guessed from the other folds' samples of its true origin."""
    guesses = np.empty(len(references))
    levels = origins - UNKNOWN_ORIGIN
    for fold in np.unique(folds):
        seen = (folds != fold) & ~np.isnan(references)
        counts = np.bincount(levels[seen], minlength=levels.max() + 1)
        sums = np.bincount(levels[seen], references[seen], len(counts))
        means = np.where(counts > 0, sums / np.maximum(counts, 1), references[seen].mean())
        guesses[folds == fold] = means[levels[folds == fold]]
    return guesses

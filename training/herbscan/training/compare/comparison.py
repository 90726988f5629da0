"""Runs a comparison of recipes on a study, and ranks them on each target."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.spectra import Floats, Mask
from herbscan.models.training_records.findings import gravest_first
from herbscan.training.compare import domain_scan, permutation
from herbscan.training.compare.candidates import ComparedRecipe, compared_recipes
from herbscan.training.compare.explicit_splits import ready_to_split, require_enough_samples
from herbscan.training.compare.plan import ComparisonPlan
from herbscan.training.compare.record import Comparison, Rank, RecipeLossCurve, RecipeResult, TargetResults
from herbscan.training.compare.rounds import SplitRound, fold_rounds, make_rounds
from herbscan.training.compare.runs import HeldOutPredictions, RecipeRun, held_out_samples
from herbscan.training.compare.significance import MIN_UNITS, paired_p_values
from herbscan.training.compare.targets import ComparisonTarget, targets_of
from herbscan.training.learning.workers import worker_pool
from herbscan.training.reading.study import Study
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.duplicates import find_duplicates
from herbscan.training.statistics import ALPHA
from herbscan.training.validation import data_checks
from herbscan.training.validation.internal import data_findings
from herbscan.training.validation.predictions import data_sha256


@dataclass(frozen=True)
class _RunOutputs:
    """What the recipes' runs gave, before they are ranked."""

    rounds: Sequence[SplitRound]
    inner_rounds: Sequence[SplitRound]  # of a test set's training part
    by_recipe: dict[ComparedRecipe, HeldOutPredictions]
    inner_by_recipe: dict[ComparedRecipe, HeldOutPredictions]
    skipped: dict[str, str]
    shuffled: dict[str, list[float]]  # the first recipe's errors, by target


def compare(study: Study, plan: ComparisonPlan, advance: Callable[[float], None] = lambda share: None) -> Comparison:
    """Run the plan's recipes on the study, and rank them on each target.

    The same study and plan give the same figures. `advance` is called with each further share of the work.
    """
    targets, notes, twins = targets_of(study.product, study.data), list(study.notes), find_duplicates(study.data)
    if not targets:
        raise HerbscanError(_("There is nothing to compare recipes on. Name a column with --origin or --content."))
    study, explicit = ready_to_split(study, plan, twins, notes)
    outputs = _run_recipes(study, plan, targets, explicit, advance)
    data, rounds, by_recipe = study.data, outputs.rounds, outputs.by_recipe
    return Comparison(
        study=plan.study,
        simulated=study.simulated,
        samples=len(data),
        scans=len(data.scans),
        groups=len(np.unique(data.groups)) if study.group_column else None,
        seed=plan.seed,
        data_sha256=data_sha256(data),
        split=plan.kind,
        rounds=len(rounds),
        test_ids=list(compress(study.ids, rounds[0].test)) if plan.has_test_set else (),
        outliers=list(compress(study.ids, np.any([round_.outliers for round_ in rounds], axis=0))),
        excluded=study.excluded,
        origins=[origin.name for origin in study.product.origins],
        targets=_rank_recipes(
            study,
            plan,
            [target for target in targets if any(candidate.learns(target) for candidate in by_recipe)],
            outputs,
        ),
        curves=[
            RecipeLossCurve(
                recipe=candidate.name, target=curve.target, training=curve.training, held_out=curve.monitored
            )
            for candidate, predictions in by_recipe.items()
            for curve in predictions.curves
        ],
        seconds={candidate.name: round(predictions.seconds, 3) for candidate, predictions in by_recipe.items()},
        skipped=outputs.skipped,
        findings=gravest_first(data_findings(study, twins)),
        notes=notes,
    )


def _run_recipes(
    study: Study,
    plan: ComparisonPlan,
    targets: Sequence[ComparisonTarget],
    explicit: tuple[Mask, Mask] | None,
    advance: Callable[[float], None],
) -> _RunOutputs:
    """Run every recipe. One that cannot run here, for want of a library or of a spectrum, is skipped."""
    data, candidates = study.data, compared_recipes(plan, study.data)
    rounds = make_rounds(data, plan, explicit)
    require_enough_samples(study, targets, rounds)
    inner_rounds = []
    if plan.has_test_set and plan.folds:
        inner_rounds = fold_rounds(data, rounds[0].train | rounds[0].outliers, plan)
        require_enough_samples(study, targets, inner_rounds)
    share = 1 / (len(candidates) * (len(rounds) + len(inner_rounds)) + plan.permutations * len(rounds))
    outputs = _RunOutputs(rounds, inner_rounds, {}, {}, {}, {})
    with worker_pool(plan.seed, advance) as (pool, job):
        runs: list[tuple[ComparedRecipe, RecipeRun, RecipeRun | None]] = []
        for candidate in candidates:
            try:
                run = RecipeRun(
                    candidate, data, rounds, job.part(share * len(rounds)), pool, targets if plan.importance else ()
                )
                inner_job = job.part(share * len(inner_rounds))
                inner_run = RecipeRun(candidate, data, inner_rounds, inner_job, pool) if inner_rounds else None
                runs.append((candidate, run, inner_run))
            except HerbscanError as error:
                outputs.skipped[candidate.name] = str(error)
        for candidate, run, inner_run in runs:
            try:
                outputs.inner_by_recipe.update({candidate: inner_run.result()} if inner_run else {})
                outputs.by_recipe[candidate] = run.result()
            except HerbscanError as error:
                outputs.skipped[candidate.name] = str(error)
        if not outputs.by_recipe:
            recipe, cause = next(iter(outputs.skipped.items()))
            raise HerbscanError(_("No recipe could run. {recipe}: {cause}", recipe=recipe, cause=cause))
        if plan.permutations:
            first, permutation_job = next(iter(outputs.by_recipe)), job.part(share * plan.permutations * len(rounds))

            def split(shuffled: DataSet) -> list[SplitRound]:
                return make_rounds(shuffled, plan, explicit)

            outputs.shuffled.update(
                permutation.shuffled_errors(first, study.product, data, split, plan.permutations, permutation_job, pool)
            )
    return outputs


def _rank_recipes(
    study: Study, plan: ComparisonPlan, targets: Sequence[ComparisonTarget], outputs: _RunOutputs
) -> list[TargetResults]:
    """Work out each target's errors and significance tests."""
    samples = held_out_samples(outputs.rounds)
    group_of_row = np.unique(study.data.groups[samples], return_inverse=True)[1]
    losses = [
        {
            candidate: target.losses(run.outputs, samples)
            for candidate, run in outputs.by_recipe.items()
            if candidate.learns(target)
        }
        for target in targets
    ]
    group_losses = [
        np.column_stack([np.bincount(group_of_row, loss) for loss in target_losses.values()]).astype(float)
        for target_losses in losses
    ]
    inside = domain_scan.inside_domain(study.data, outputs.rounds) if plan.domain_scan else None
    results = []
    for target, target_losses, p_values in zip(targets, losses, paired_p_values(group_losses, plan.seed), strict=True):
        known = target.known[samples]
        errors = {candidate: target.error(loss, samples) for candidate, loss in target_losses.items()}
        best, first, n_units = min(errors, key=errors.__getitem__), next(iter(errors)), len(set(group_of_row[known]))
        shuffled = outputs.shuffled.get(target.name)
        test = permutation.permutation_test(first.name, errors[first], shuffled) if shuffled else None
        scan = None if inside is None else domain_scan.scan(inside, target, best.name, target_losses[best], samples)
        has_origins = study.data.n_origins and not target.is_origin
        results.append(
            TargetResults(
                name=target.name,
                kind="origin" if target.is_origin else "content",
                samples=len(set(samples[known])),
                units=n_units,
                best=best.name,
                guess_error=_baseline_error(target, outputs.rounds, study.data.only_contents()),
                origin_mean_error=_baseline_error(target, outputs.rounds, study.data) if has_origins else None,
                results=_recipe_results(target, errors, p_values if n_units >= MIN_UNITS else None, outputs),
                ids=[study.ids[sample] for sample in samples[known]],
                reference=target.references[samples[known]].tolist(),
                predicted=target.predictions(outputs.by_recipe[best].outputs)[known].tolist(),
                permutation_test=test,
                domain_scan=scan,
            )
        )
    return results


def _recipe_results(
    target: ComparisonTarget, errors: dict[ComparedRecipe, float], p_values: Floats | None, outputs: _RunOutputs
) -> list[RecipeResult]:
    """Rank each recipe on one target, against the recipes with a smaller error."""
    candidates, results = list(errors), []
    best = candidates.index(min(errors, key=errors.__getitem__))
    for index, candidate in enumerate(candidates):
        better = [rival for rival, other in enumerate(candidates) if rival == best or errors[other] < errors[candidate]]
        p_by_rival = (
            {}
            if p_values is None or index == best
            else {candidates[rival].name: p_values[index, rival] for rival in better}
        )
        beaten_by = [name for name, p_value in p_by_rival.items() if p_value <= ALPHA]
        rank: Rank = "best" if index == best else "worse" if beaten_by else "level" if p_by_rival else "undecided"
        predictions, inner = outputs.by_recipe[candidate], outputs.inner_by_recipe.get(candidate)
        results.append(
            RecipeResult(
                recipe=candidate.name,
                figures=target.metrics(predictions.outputs, held_out_samples(outputs.rounds)),
                figures_cv=target.metrics(inner.outputs, held_out_samples(outputs.inner_rounds)) if inner else None,
                standing=rank,
                p_value=min(p_by_rival.values(), default=None),
                beaten_by=beaten_by,
                importance=predictions.importance.get(target.name, {}),
            )
        )
    return results


def _baseline_error(target: ComparisonTarget, rounds: Sequence[SplitRound], data: DataSet) -> float:
    """Return the error of a baseline that ignores the spectra.

    It answers the commonest origin, or a content's mean in training, by origin if `data` has origins.
    """
    samples = held_out_samples(rounds)
    if target.is_origin:
        counts = np.unique(target.references[samples[target.known[samples]]], return_counts=True)[1]
        return float(1 - counts.max() / counts.sum())
    guesses = [
        data_checks.origin_means(target.references, data.origins, round_.train)[round_.test] for round_ in rounds
    ]
    return target.error(np.nan_to_num(np.concatenate(guesses) - target.references[samples]) ** 2, samples)

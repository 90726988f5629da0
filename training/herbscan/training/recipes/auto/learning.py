"""The stages of `auto`: prepare the targets, screen the kernels, reweight, prune, and refit the rest on all rows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from herbscan.models.grid import Grid
from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Views
from herbscan.training.learning.anchors import round_to_float32
from herbscan.training.learning.learner import Job
from herbscan.training.recipes.auto.blending import MemberWeights, blend_residuals, member_weights
from herbscan.training.recipes.auto.members import (
    LONG_SQUARE_SCALE,
    SHORT_SQUARE_SCALE,
    KernelKind,
    KernelSpec,
    Member,
    RidgeProblem,
    fit_members,
)
from herbscan.training.recipes.auto.model import Blend, Readout
from herbscan.training.recipes.auto.ridge import blocks_by_size
from herbscan.training.recipes.auto.targets import ScaledTarget, group_by_missing_rows, prepare_targets
from herbscan.training.recipes.auto.wavelength_weights import fit_reweighted
from herbscan.training.recipes.candidates import FittedPretreatment, all_pretreatments, basic_pretreatments
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.pca import Pca
from herbscan.training.samples.stratified import stratified_order

SCREENING_ROWS = 400
WHITENING_SHRINKAGE = 1e-3
REWEIGHTED_MEMBERS = 4  # linear, and as many Matérn
KEPT_MEMBERS = 8  # Matérn, and as many linear; each target adds one and two to those


def learn(data: DataSet, job: Job, n_kept: int = KEPT_MEMBERS) -> list[Blend]:
    """Fit the blend for every content and the origin. A smaller `n_kept` makes it quicker at the bench."""
    rows, sample_of_row = data.training_rows()
    # In this order any first few rows are a fair sample: for the pilot models, the screening and the anchors.
    order = stratified_order(data.origins[sample_of_row], job.seed)
    rows, samples = rows[order], sample_of_row[order]
    references = data.targets(samples)
    edges = np.cumsum([0, *(values.shape[1] for values in references)]).tolist()

    readouts = {}
    row_sets = group_by_missing_rows([~np.isnan(values[:, 0]) for values in references])
    for used, indices in row_sets:
        groups, n_samples = data.groups[samples[used]], len(np.unique(samples[used]))
        shared_references = {index: references[index][used] for index in indices}
        targets = prepare_targets(shared_references, rows[used], groups, basic_pretreatments(data.grid), SCREENING_ROWS)
        values = {index: target.values for index, target in targets.items()}
        prune = partial(_prune, indices=indices, n_samples=n_samples, n_kept=n_kept)
        members = _select_members(data.grid, rows[used], groups, values, prune, job.part(1 / len(row_sets)))
        for index, target in targets.items():
            readouts[index] = _readout(
                member_weights(members, index, n_samples), index, target, slice(*edges[index : index + 2])
            )
    return [Blend.of(readouts, edges[-1])]


def _select_members(
    grid: Grid,
    rows: Floats,
    groups: Indices,
    targets: dict[int, Floats],
    prune: Callable[[list[Member]], list[Member]],
    job: Job,
) -> list[Member]:
    """Screen and prune members on the first `SCREENING_ROWS` rows, then refit those that are left on all rows."""

    def problem(n_rows: int) -> RidgeProblem:
        first_values = {index: values[:n_rows] for index, values in targets.items()}
        return RidgeProblem(Views(rows[:n_rows]), blocks_by_size(groups[:n_rows]), first_values)

    if len(rows) <= SCREENING_ROWS:
        return prune(_screen(grid, problem(len(rows)), job))
    survivors = prune(_screen(grid, problem(SCREENING_ROWS), job.part(0.3)))
    full_problem = problem(len(rows))
    members: list[Member] = []
    by_anchors: dict[object, list[Member]] = defaultdict(list)
    for member in survivors:
        by_anchors[member.anchors or member].append(member)
    for sharing in by_anchors.values():
        # Fresh views each time: all of them at once would take many times the memory of the spectra.
        subproblem = replace(
            full_problem, views=Views(rows), targets={index: targets[index] for index in sharing[0].solutions}
        )
        members += fit_members([member.kernel for member in sharing], subproblem)
        job.advance(0.7 / len(by_anchors))
    return members


def _screen(grid: Grid, problem: RidgeProblem, job: Job) -> list[Member]:
    """Fit every kernel on every pretreatment, and add wavelength-weighted refits of each content's best members."""
    content_indices = [index for index, values in problem.targets.items() if values.shape[1] == 1]
    origin_problem = replace(
        problem, targets={index: values for index, values in problem.targets.items() if index not in content_indices}
    )
    pretreatments = all_pretreatments(grid)
    members: list[Member] = []
    share = 1 / (len(pretreatments) + 3 * len(content_indices))
    for pretreatment in pretreatments:
        preprocessing = FittedPretreatment.fit(pretreatment, problem.views)
        square_scales = (
            (None, LONG_SQUARE_SCALE, SHORT_SQUARE_SCALE) if pretreatment.is_full_range else (None, LONG_SQUARE_SCALE)
        )
        members += fit_members([KernelSpec(preprocessing, square_scale) for square_scale in square_scales], problem)
        if origin_problem.targets and pretreatment.is_full_range and pretreatment.power:
            members += fit_members([_whitened_kernel(preprocessing, problem.views)], origin_problem)
        job.advance(share)

    plain = [member for member in members if member.kernel.kind == KernelKind.PLAIN]
    for index in content_indices:
        ranked = sorted(plain, key=lambda member: -member.solutions[index].log_evidence)
        for square_scale in (None, LONG_SQUARE_SCALE):
            starts = [member for member in ranked if member.kernel.square_scale == square_scale][:REWEIGHTED_MEMBERS]
            members += [fit_reweighted(start, problem, index, is_spectral=grid.is_spectral) for start in starts]
        job.advance(3 * share)
    return members


def _whitened_kernel(preprocessing: FittedPretreatment, views: Views) -> KernelSpec:
    """Return a Matérn kernel on partly whitened rows, rescaled to a mean square length of 1."""
    x = preprocessing.transform(views)
    whitening = round_to_float32(Pca(x).whitening(WHITENING_SHRINKAGE))
    remaining_variance = 1 - np.sum((x @ whitening) ** 2) / len(x)
    rescaled = replace(preprocessing, gains=preprocessing.gains / np.sqrt(remaining_variance))
    return KernelSpec(rescaled, SHORT_SQUARE_SCALE, whitening, KernelKind.WHITENED)


def _prune(members: Sequence[Member], indices: list[int], n_samples: int, n_kept: int) -> list[Member]:
    """Keep the members that carry most weight. Each costs time at the bench, and the many light ones add nothing."""
    importance: dict[Member, float] = defaultdict(float)
    kept = set()
    for index in indices:
        weights = member_weights(members, index, n_samples)
        for member, weight in weights.items():
            importance[member] += weight**2
        for kind in KernelKind:  # no target may lose its best
            kept |= set(sorted((m for m in weights if m.kernel.kind == kind), key=weights.__getitem__)[-1:])
    ranked = sorted(members, key=lambda member: (member not in kept, -importance[member]))
    kept |= set([member for member in ranked if member.anchors][: n_kept + len(indices)])
    kept |= set([member for member in ranked if not member.anchors][: n_kept + 2 * len(indices)])
    return [member for member in members if member in kept]


def _readout(weights: MemberWeights, index: int, target: ScaledTarget, columns: slice) -> Readout:
    """Map one target's blend to the content's units or to origin scores."""
    if target.values.shape[1] == 1:
        return Readout(weights, columns, np.array([[target.spread]]), target.centres, target.root_shift)
    # Ridge shrinks the outputs of a rare origin, or one between others, towards its neighbours. So an origin is scored
    # by the distance to the centroid of its held-out outputs, not to its one-hot code. The code counts as one sample.
    origins = (target.values + target.centres).argmax(axis=1)
    one_hot = np.eye(len(target.centres))[origins]
    held_out = target.values - blend_residuals(weights, index)
    codes = np.eye(len(target.centres)) - target.centres
    centroids = (one_hot.T @ held_out + codes) / (one_hot.sum(axis=0) + 1)[:, None]
    return Readout(weights, columns, centroids.T, -np.vecdot(centroids, centroids) / 2)

"""Reference values made fit to learn from: on an even scale, with gross errors pulled in and small gaps filled."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.models.steps import Views
from herbscan.training.learning.cross_validation import predict
from herbscan.training.recipes.auto.blending import blend, residuals_of
from herbscan.training.recipes.auto.members import FAR, Kernel, Member, Problem, solve
from herbscan.training.recipes.auto.model import Blend, Readout
from herbscan.training.recipes.auto.ridge import blocks_by_size
from herbscan.training.recipes.views import Look, View
from herbscan.training.samples.outliers import MAD_TO_SD

ROOT_SHIFT = 0.1  # of the mean, so that zeros do not get an endless slope
ROOT_EVIDENCE = 2  # log likelihood by which the root must win
GROSS_SD = 4
GROSS_SPREADS = 0.5  # a smaller error may be the pilots' own, and the blend may do better
MOST_FILLED = 0.12
NINTH_DECILE_TO_SD = 0.608


@dataclass(frozen=True)
class Target:
    """`values * spread + centres` is the reference or, with a `root_shift`, the root of the reference plus that."""

    values: Floats
    centres: Floats
    spread: float
    root_shift: float | None = None

    @classmethod
    def of(cls, references: Floats, root_shift: float | None = None) -> "Target":
        even = references if root_shift is None else np.sqrt(references + root_shift)
        centres = np.nanmean(even, axis=0)
        spread = float(np.nanstd(even) or 1) if even.shape[1] == 1 else 1
        return cls((even - centres) / spread, centres, spread, root_shift)


def share_rows(known: list[Mask]) -> list[tuple[Mask, list[int]]]:
    """Targets with nearly the same gaps are learnt on the same rows, where they share every eigendecomposition."""
    sets: list[tuple[Mask, list[int]]] = []
    for number in sorted(range(len(known)), key=lambda number: -known[number].sum()):
        for place, (rows, numbers) in enumerate(sets):
            if known[number].sum() >= (1 - MOST_FILLED) * (rows | known[number]).sum():
                sets[place] = rows | known[number], [*numbers, number]
                break
        else:
            sets.append((known[number], [number]))
    return sets


def prepare(
    references: dict[int, Floats], rows: Floats, groups: Indices, looks: list[Look], most_rows: int
) -> dict[int, Target]:
    """A few pilot models choose each content's scale, expose its gross errors and guess its gaps."""
    alike: dict[bytes, list[int]] = defaultdict(list)
    for number, values in references.items():
        alike[np.isnan(values[:, 0]).tobytes()].append(number)
    prepared = {}
    for numbers in alike.values():
        used = np.flatnonzero(~np.isnan(references[numbers[0]][:, 0]))[:most_rows]
        trials = [(number, target) for number in numbers for target in _scales(references[number])]
        problem = Problem(
            Views(rows[used]),
            blocks_by_size(groups[used]),
            {key: target.values[used] for key, (_, target) in enumerate(trials)},
        )
        pilots = [member for look in looks for member in solve([Kernel(View.fit(look, problem.views), FAR)], problem)]
        for number in numbers:
            keys = [key for key, (own, _) in enumerate(trials) if own == number]
            key = max(keys, key=lambda key: _evidence(pilots, key, trials[key][1], used))
            prepared[number] = _cleaned(trials[key][1], pilots, key, rows, used)
    return prepared


def _scales(references: Floats) -> list[Target]:
    """Errors that grow with the content are even on a root scale."""
    if references.shape[1] > 1 or np.nanmin(references) < 0 or not np.nanmax(references):
        return [Target.of(references)]
    return [Target.of(references), Target.of(references, ROOT_SHIFT * float(np.nanmean(references)))]


def _evidence(pilots: list[Member], key: int, target: Target, used: Indices) -> float:
    """The marginal likelihood of the references themselves, so with the scale's Jacobian."""
    evidence = max(member.solutions[key].evidence for member in pilots) - len(used) * np.log(target.spread)
    if target.root_shift is not None:
        evidence -= np.log(2 * (target.values[used] * target.spread + target.centres)).sum() + ROOT_EVIDENCE
    return float(evidence)


def _cleaned(target: Target, pilots: list[Member], key: int, rows: Floats, used: Indices) -> Target:
    weights, width = blend(pilots, key), target.values.shape[1]
    guesses = np.empty_like(target.values)
    residuals = residuals_of(weights, key)
    guesses[used] = target.values[used] - residuals
    if (unseen := np.setdiff1d(np.arange(len(rows)), used)).size:
        pilot = Blend.of({key: Readout(weights, slice(None), np.eye(width), np.zeros(width))}, width)
        guesses[unseen] = predict([pilot], rows[unseen])
    errors = np.nan_to_num(target.values - guesses)
    if width == 1:
        # The second estimate keeps a set with many near-perfect answers from calling the others gross.
        sd = float(max(MAD_TO_SD * np.median(abs(residuals)), NINTH_DECILE_TO_SD * np.quantile(abs(residuals), 0.9)))
        reach = max(GROSS_SD * sd, GROSS_SPREADS)
        errors = errors.clip(-reach, reach)
    return Target(guesses + errors, target.centres, target.spread, target.root_shift)

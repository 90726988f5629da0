"""How much each member counts for each target, judged on held-out residuals."""

from collections.abc import Sequence

import numpy as np

from herbscan.models.spectra import Floats
from herbscan.training.learning.stacking import merit_and_stacking
from herbscan.training.recipes.auto.members import Family, Member

SHARPNESS = 10
MERIT_SHARE_CONTENT = 0.7
MERIT_SHARE_ORIGIN = 0.25
FOCUS_FLATTERY = 1.1  # a focused member's weights saw the rows that it is then judged on
FOCUS_SHARPNESS = 4

Weights = dict[Member, float]


def blend(members: Sequence[Member], number: int) -> Weights:
    """Weights that add up to 1, within each family and then between the families."""
    families = {
        family: _within_family(own, number)
        for family in Family
        if (own := [member for member in members if member.kernel.family == family and number in member.solutions])
    }
    shares = dict.fromkeys(families, 1 / len(families))
    if families.keys() == {Family.PLAIN, Family.FOCUSED}:
        plain, focused = (np.mean(residuals_of(weights, number) ** 2) + 1e-30 for weights in families.values())
        shares[Family.FOCUSED] = float(1 / (1 + (FOCUS_FLATTERY * focused / plain) ** FOCUS_SHARPNESS))
        shares[Family.PLAIN] = 1 - shares[Family.FOCUSED]
    return {member: shares[family] * weight for family, own in families.items() for member, weight in own.items()}


def residuals_of(weights: Weights, number: int) -> Floats:
    residuals: Floats = np.sum([weight * member.solutions[number].residuals for member, weight in weights.items()], 0)
    return residuals


def _within_family(members: Sequence[Member], number: int) -> Weights:
    residuals = np.array([member.solutions[number].residuals.ravel() for member in members])
    products = residuals @ residuals.T + 1e-30 * np.eye(len(members))
    is_origin = members[0].solutions[number].residuals.shape[1] > 1
    weights = merit_and_stacking(products, SHARPNESS, MERIT_SHARE_ORIGIN if is_origin else MERIT_SHARE_CONTENT)
    return dict(zip(members, weights.tolist(), strict=True))

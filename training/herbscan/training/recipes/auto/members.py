"""A member of the blend: one kernel on one view, solved for the targets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from herbscan.models.spectra import Floats, Indices
from herbscan.models.steps import Views
from herbscan.training.learning.kernel_maths import Anchors
from herbscan.training.recipes.auto.ridge import Ridge, Solution
from herbscan.training.recipes.views import View

# Matérn 3/2 kernels, by their squared length scale. Two training rows lie a mean square distance of 2 apart.
NEAR, FAR = 4.0, 80.0
MOST_ANCHORS = 1200
NYSTROM_JITTER = 1e-7


class Family(Enum):
    PLAIN = auto()
    WHITENED = auto()  # small differences count as much as large ones; for origins
    FOCUSED = auto()  # wavelengths weighted by how much one content depends on them


@dataclass(frozen=True, eq=False)
class Kernel:
    """Linear if it has no `length`."""

    view: View
    length: float | None = None
    shortening: Floats | None = None
    family: Family = Family.PLAIN


@dataclass(frozen=True)
class Problem:
    """Each target is a block of centred columns: one for a content, one for each origin."""

    views: Views
    blocks: list[Indices]
    targets: dict[int, Floats]


@dataclass(frozen=True, eq=False)
class Member:
    """A linear member's coefficients weigh its view's columns; another's weigh the kernel to each anchor."""

    kernel: Kernel
    anchors: Anchors | None
    solutions: dict[int, Solution]


def reach(squares: Floats, length: float) -> Floats:
    return np.sqrt(squares * (3 / length))


def matern(squares: Floats, length: float) -> Floats:
    """Scaled so that its linear part is about as strong as the linear kernel, whatever the length."""
    distances = reach(squares, length)
    kernel: Floats = np.exp(-distances)
    distances += 1
    kernel *= distances
    kernel *= length / 3
    return kernel


def solve(kernels: Sequence[Kernel], problem: Problem) -> Iterator[Member]:
    """Kernels on one view, with one shortening, share their distances. Rows come in random order (see `learning`)."""
    x = kernels[0].view.rows(problem.views)
    anchors, squares = Anchors(x[:MOST_ANCHORS].copy(), kernels[0].shortening), None
    for kernel in kernels:
        to_coefficients = None
        if kernel.length is None:
            if x.shape[1] < 0.8 * len(x):
                ridge = Ridge.of_features(x)
            else:
                ridge, to_coefficients = Ridge.of_kernel(x @ x.T), x.T
        else:
            squares = anchors.square_distances(x) if squares is None else squares
            similarities = matern(squares, kernel.length)
            if len(x) <= MOST_ANCHORS:
                ridge = Ridge.of_kernel(similarities)
            else:  # Nyström: every row is learnt from, through its likeness to the anchors
                lower = np.linalg.cholesky(similarities[:MOST_ANCHORS] + NYSTROM_JITTER * np.eye(MOST_ANCHORS))
                to_coefficients = np.linalg.inv(lower).T
                ridge = Ridge.of_features(similarities @ to_coefficients)
        solutions = {number: ridge.solve(target, problem.blocks) for number, target in problem.targets.items()}
        if to_coefficients is not None:
            solutions = {
                number: Solution(
                    to_coefficients @ found.coefficients, found.intercepts, found.residuals, found.evidence
                )
                for number, found in solutions.items()
            }
        yield Member(kernel, None if kernel.length is None else anchors, solutions)

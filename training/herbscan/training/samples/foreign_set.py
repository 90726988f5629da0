"""Scans of foreign materials: the look-alikes and adulterants that a method is challenged with."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from herbscan.models.product import Named
from herbscan.models.samples import sample_means, scans_of_samples
from herbscan.models.spectra import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class ForeignSet:
    """`scans` are on the product's grid. `ids` and `material_of_sample` have an entry for each sample."""

    materials: tuple[Named, ...]
    scans: Floats
    sample_of_scan: Indices
    material_of_sample: Indices
    ids: tuple[str, ...]

    @classmethod
    def empty(cls, n_points: int) -> Self:
        return cls((), np.empty((0, n_points)), np.empty(0, np.intp), np.empty(0, np.intp), ())

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def means(self) -> Floats:
        return sample_means(self.scans, self.sample_of_scan)

    def take(self, samples: Mask) -> Self:
        rows, sample_of_scan = scans_of_samples(self.sample_of_scan, samples)
        return replace(
            self,
            scans=self.scans[rows],
            sample_of_scan=sample_of_scan,
            material_of_sample=self.material_of_sample[samples],
            ids=tuple(self.ids[sample] for sample in np.flatnonzero(samples)),
        )

    def folds(self, n_folds: int) -> Indices:
        """Deal each material's samples to the folds in turn."""
        folds = np.empty(len(self), np.intp)
        folds[np.argsort(self.material_of_sample, kind="stable")] = np.arange(len(self)) % n_folds
        return folds

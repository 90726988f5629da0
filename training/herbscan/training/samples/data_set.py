"""Scans with their reference values, as recipes see them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from herbscan.models.fusion import FusedGrid, table_grids, table_spans
from herbscan.models.grid import Grid
from herbscan.models.samples import sample_means, scans_of_samples
from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.models.steps import Chain, RangeSelection, StandardNormalVariate
from herbscan.training.samples.stratified import stratified_order

UNKNOWN_ORIGIN = -1
FEW_SCANS = 360  # in all: so few cost little to learn one by one
MAX_AVERAGED_SCANS = 3  # of a sample: a mean of more is too unlike one scan
MAX_AVERAGED_REPACK_SHARE = 0.1
TRAINING_SCANS = 1200  # that are drawn from a larger set, or three for each sample if that is more


def table_points(grid: Grid) -> list[tuple[Grid, slice]]:
    """Return the grid of each table that a method reads, with its points among the whole."""
    return [(table, slice(*span)) for table, span in zip(table_grids(grid), table_spans(grid), strict=True)]


@dataclass(frozen=True, eq=False)
class DataSet:
    """Scans and reference values in memory.

    `scans` and `sample_of_scan` have one row a scan; the other arrays have one row a sample.
    """

    grid: Grid
    scans: Floats
    sample_of_scan: Indices
    groups: Indices  # samples of one group never straddle a split; without groups each sample is its own
    contents: Floats  # (n_samples, n_contents), NaN where a reference value is missing
    origins: Indices  # from 0 to n_origins - 1, or UNKNOWN_ORIGIN
    n_origins: int  # of the whole set: a fold may lack some of them
    is_prepared: bool = False  # already through its chain, so a learner must not rescale one column against another
    keeps_scans_apart: bool = False  # never average a sample's scans: that would undo augmentation

    def __len__(self) -> int:
        return len(self.groups)

    @cached_property
    def means(self) -> Floats:
        return sample_means(self.scans, self.sample_of_scan)

    @property
    def usual_scans(self) -> int:
        """The median number of scans of a sample."""
        return int(np.median(np.bincount(self.sample_of_scan)))

    @property
    def n_contents(self) -> int:
        return int(self.contents.shape[1])

    @property
    def one_hot_origins(self) -> Floats:
        """The origins as (n_samples, n_origins), with NaN where the origin is unknown."""
        one_hot: Floats = (self.origins[:, None] == np.arange(self.n_origins)).astype(float)
        one_hot[self.origins == UNKNOWN_ORIGIN] = np.nan
        return one_hot

    def targets(self, samples: Indices) -> list[Floats]:
        """Return the reference values of `samples`: a column for each content, then a block of one-hot origins."""
        contents = [column[samples, None] for column in self.contents.T]
        return [*contents, self.one_hot_origins[samples]] if self.n_origins else contents

    def standardised_contents(self) -> tuple[Floats, Floats, Floats]:
        """Return the autoscaled contents, with gaps kept, and their means and SDs. An empty column has 0 for both."""
        counts = np.maximum((~np.isnan(self.contents)).sum(axis=0), 1)
        centres = np.nansum(self.contents, axis=0) / counts
        spreads = np.sqrt(np.nansum((self.contents - centres) ** 2, axis=0) / counts)
        return (self.contents - centres) / np.where(spreads > 0, spreads, 1), centres, spreads

    def scans_of_each_sample(self, most_scans: int) -> Indices:
        """Return the rows of at most this many scans, drawn evenly from the samples, and of one at least for each."""
        return np.sort(stratified_order(self.sample_of_scan, seed=0)[: max(most_scans, len(self))])

    def training_rows(self) -> tuple[Floats, Indices]:
        """Return the rows to learn from, and each one's sample.

        Single scans teach a model what repacking does, so that it can answer for any number of them. Means stand in
        only in a large set whose replicates are few and alike, where they do as well, sooner.
        """
        if self.keeps_scans_apart or len(self.scans) <= max(FEW_SCANS, len(self)):
            return self.scans, self.sample_of_scan
        if self.usual_scans <= MAX_AVERAGED_SCANS and self._repack_share <= MAX_AVERAGED_REPACK_SHARE:
            return self.means, np.arange(len(self))
        rows = self.scans_of_each_sample(max(TRAINING_SCANS, MAX_AVERAGED_SCANS * len(self)))
        return self.scans[rows], self.sample_of_scan[rows]

    @cached_property
    def _repack_share(self) -> float:
        """The share of a column's variance that lies within samples, on average: raw, or after SNV if that is more."""
        rows = np.random.default_rng(0).permutation(len(self.scans))[:TRAINING_SCANS]
        raw = self.scans[rows], self.means[self.sample_of_scan[rows]]
        return max(
            float(np.mean((scans - means).var(axis=0) / (scans.var(axis=0) + 1e-300)))
            for scans, means in (raw, map(StandardNormalVariate().apply, raw))
        )

    @property
    def is_fused(self) -> bool:
        return isinstance(self.grid, FusedGrid)

    def tables(self) -> list[tuple[Chain, Self]]:
        """Return each fused table alone, with the chain that cuts it out. Most sets are one table."""
        if not isinstance(self.grid, FusedGrid):
            return [((), self)]
        return [
            ((RangeSelection(start=start, stop=stop),), replace(self, grid=table.grid, scans=self.scans[:, start:stop]))
            for table, (start, stop) in zip(self.grid.tables, self.grid.spans, strict=True)
        ]

    def take(self, samples: Mask) -> Self:
        """Return the subset with these samples and all their scans."""
        rows, sample_of_scan = scans_of_samples(self.sample_of_scan, samples)
        return replace(
            self,
            scans=self.scans[rows],
            sample_of_scan=sample_of_scan,
            groups=self.groups[samples],
            contents=self.contents[samples],
            origins=self.origins[samples],
        )

    def only_contents(self) -> Self:
        return replace(self, origins=np.full(len(self), UNKNOWN_ORIGIN), n_origins=0)

    def only_origins(self) -> Self:
        return replace(self, contents=self.contents[:, :0])

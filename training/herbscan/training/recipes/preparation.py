"""The preparation that any learner can be given: augmentation, a fixed chain, variable selection and fusion.

The learner is handed the result as a prepared table, and its models are prefixed with the chain that made it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from herbscan.models.common.errors import HerbscanError
from herbscan.models.grid import MIN_SPECTRAL_POINTS, Grid
from herbscan.models.language import _
from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, PointSelection, SideBySide, Views, apply_chain
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.learning.learner import Job, Learner, Model, learn_separately
from herbscan.training.recipes import FIXED_CHAINS
from herbscan.training.recipes.augmentation import COPIES, perturb_baselines
from herbscan.training.recipes.lssvm import SCOUT
from herbscan.training.recipes.pretreatments import fixed_chain, unit_scaling
from herbscan.training.recipes.stated_chains import positions_after, stated_chain, with_ranges
from herbscan.training.recipes.stated_options import parse_steps
from herbscan.training.recipes.tuning import best_pretreatment
from herbscan.training.samples.data_set import DataSet

MAX_AUGMENTED_ROWS = 16_000
PREPARING_SHARE = 0.2


@dataclass(frozen=True)
class PreparedModel:
    """A model whose input first passes through `chain`."""

    chain: Chain
    model: Model

    def predict(self, views: Views) -> Floats:
        return self.model.predict(Views(views[self.chain]))

    def export(self, graph: GraphBuilder) -> str:
        with graph.prefixed(self.chain):
            return self.model.export(graph)


@dataclass(frozen=True)
class Preparation:
    """A recipe's `chain`, `ranges`, `augment` and `select` options."""

    chain: str = "tuned"
    ranges: str = "all"
    augment: str = "no"
    select: str = "all"

    def wrap(self, learn: Learner) -> Learner:
        """Return a learner that prepares its data and then calls `learn`."""

        def learn_prepared(data: DataSet, job: Job) -> Sequence[Model]:
            data = augmented(data, job.seed) if self.augment == "yes" else data
            if self.chain == "tuned" and self.ranges == self.select == "all" and not data.is_fused:
                return learn(data, job)
            chain = self._chain(data, job.part(PREPARING_SHARE))
            job = replace(job, monitored=prepared_data(chain, job.monitored) if job.monitored else None)
            return [
                PreparedModel(chain, model)
                for model in learn(prepared_data(chain, data), job.part(1 - PREPARING_SHARE))
            ]

        # The points and chains that tell origins apart are seldom those that tell a content.
        return learn_separately(learn_prepared, learn_prepared) if self.select != "all" else learn_prepared

    def _chain(self, data: DataSet, job: Job) -> Chain:
        if data.is_fused and self.ranges != "all":
            raise HerbscanError(_("Fused tables have no one axis to take ranges from. Cut each table's file instead."))
        tables = data.tables()
        chains = [(*cut, *self._table_chain(table, job.part(1 / len(tables)))) for cut, table in tables]
        chain: Chain = (SideBySide(chains=chains),) if data.is_fused else chains[0]
        return (*chain, unit_scaling(apply_chain(chain, data.training_rows()[0]), 0))

    def _table_chain(self, table: DataSet, job: Job) -> Chain:
        """Fit one table's chain. It leaves a total variance of 1, or the autoscaled points that a forest chose."""
        rows, sample_of_row = table.training_rows()
        if self.chain == "tuned":
            cut = with_ranges((), self.ranges, table.grid)
            grid = table.grid.model_copy(update={"axis": tuple(positions_after(cut, np.array(table.grid.axis)))})
            in_ranges = replace(table, grid=grid, scans=apply_chain(cut, table.scans))
            pretreatment = best_pretreatment(in_ranges, SCOUT, job.part(0.5))
            chain, power = (*cut, *pretreatment.chain), pretreatment.power
        else:
            chain, power = self._given_chain(rows, table.grid)
            job.advance(0.5)
        x = apply_chain(chain, rows)
        if self.select == "all":
            job.advance(0.5)
            return (*chain, unit_scaling(x, power, variance=1 / x.shape[1]))

        from herbscan.training.recipes.forest import forest_importances  # scikit-learn is slow to load

        scaling = unit_scaling(x, 1)
        importances = forest_importances(scaling.apply(x), sample_of_row, table, job.part(0.5))
        kept = np.flatnonzero(importances)  # the fewest whose importances add up to 1
        weights = importances[kept] if self.select == "forest-weighted" else np.ones(len(kept))
        return (*chain, scaling, PointSelection(points=kept.tolist(), weights=weights.tolist()))

    def _given_chain(self, rows: Floats, grid: Grid) -> tuple[Chain, float]:
        """Return the chain that the user named or wrote out, with its power of column scaling."""
        if self.chain in FIXED_CHAINS or not grid.is_spectral:
            chain, power = fixed_chain(self.chain, rows, grid)
            return with_ranges(chain, self.ranges, grid), power
        return stated_chain(parse_steps(self.chain), self.ranges, rows, grid), 0


def require_spectra(data: DataSet, variant: str) -> None:
    """Raise unless some table holds spectra, which `variant` needs."""
    if not any(table.grid.is_spectral for _cut, table in data.tables()):
        raise HerbscanError(
            _(
                "The option {option} needs spectra of {fewest} points or more, and this table has none. "
                "Leave it out of the recipe.",
                option=variant,
                fewest=MIN_SPECTRAL_POINTS,
            )
        )


def augmented(data: DataSet, seed: int) -> DataSet:
    """Replace each training row by `COPIES` perturbed ones, or fewer in a very large set. Features are only copied."""
    rows, sample_of_row = data.training_rows()
    copies, random = int(np.clip(MAX_AUGMENTED_ROWS // len(rows), 1, COPIES)), np.random.default_rng(seed)
    parts = []
    for cut, table in data.tables():
        repeated = apply_chain(cut, rows).repeat(copies, axis=0)
        draws = random.random((3, len(repeated), 1))
        parts.append(perturb_baselines(repeated, float(repeated.mean()), draws) if table.grid.is_spectral else repeated)
    return replace(data, scans=np.hstack(parts), sample_of_scan=sample_of_row.repeat(copies), keeps_scans_apart=True)


def prepared_data(chain: Chain, data: DataSet) -> DataSet:
    """Return the training rows after `chain`, as a table of features."""
    rows, sample_of_row = data.training_rows()
    x = apply_chain(chain, rows)
    grid = Grid(axis=tuple(range(x.shape[1])), features=tuple(map(str, range(x.shape[1]))))
    return replace(data, grid=grid, scans=x, sample_of_scan=sample_of_row, is_prepared=True, keeps_scans_apart=True)

"""The `cnn` learner: pretreats and augments the spectra, then trains one network for contents and one for origin."""

from dataclasses import dataclass
from math import ceil
from typing import Literal

import numpy as np
import torch

from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, ColumnScaling, SavitzkyGolay, Views, apply_chain
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.learning.learner import Job, LossCurve
from herbscan.training.recipes.augmentation import COPIES, perturb_baselines
from herbscan.training.recipes.cnn.network import Loss, Network, masked_squared_error, train
from herbscan.training.recipes.pretreatments import published_window_points
from herbscan.training.samples.data_set import DataSet

EPOCHS = 50
NARROWEST_WINDOW_POINTS = 5
BLOCK_ROWS = 256


@dataclass(frozen=True)
class NetworkModel:
    """A trained network with its chain, and the scaling that gives its outputs their units."""

    chain: Chain
    network: Network
    centres: Floats
    spreads: Floats

    def predict(self, views: Views) -> Floats:
        return self.network.predict(views[self.chain]) * self.spreads + self.centres

    def export(self, graph: GraphBuilder) -> str:
        outputs = self.network.export(graph, graph.view(self.chain))
        return graph.node("Add", graph.node("Mul", outputs, self.spreads), self.centres)


@dataclass(frozen=True)
class _Task:
    """What one network learns, with its loss and the scaling of its targets."""

    name: Literal["contents", "origin"]
    loss: Loss
    centres: Floats
    spreads: Floats

    def targets(self, data: DataSet) -> torch.Tensor:
        values = data.contents if self.name == "contents" else data.one_hot_origins
        return torch.from_numpy((values - self.centres) / np.where(self.spreads > 0, self.spreads, 1)).float()


def learn(data: DataSet, job: Job, *, epochs: int = EPOCHS) -> list[NetworkModel]:
    rows, sample_of_row = data.training_rows()
    chain, inputs = _augmented_inputs(data, rows, torch.Generator().manual_seed(job.seed))
    centres, spreads = data.standardised_contents()[1:]
    tasks = [
        _Task("contents", masked_squared_error, centres, spreads),
        _Task("origin", torch.nn.functional.cross_entropy, np.zeros(data.n_origins), np.ones(data.n_origins)),
    ]
    tasks = [task for task in tasks if len(task.centres)]
    models = []
    for task in tasks:
        targets = task.targets(data)[sample_of_row].repeat_interleave(len(inputs) // len(rows), dim=0)
        monitored = None
        if job.monitored:
            monitored = torch.from_numpy(apply_chain(chain, job.monitored.means)).float(), task.targets(job.monitored)
        network, training_losses, monitored_losses = train(
            inputs, targets, task.loss, epochs, job.part(1 / len(tasks)), monitored
        )
        job.report_curve(LossCurve(task.name, training_losses, monitored_losses))
        models.append(NetworkModel(chain, network, task.centres, task.spreads))
    return models


def augment(spectra: Floats, level: float, generator: torch.Generator) -> Floats:
    """Return `COPIES` perturbed copies of each spectrum in turn."""
    draws = torch.rand(3, COPIES * len(spectra), 1, generator=generator, dtype=torch.float64)
    return perturb_baselines(spectra.repeat(COPIES, axis=0), level, draws.numpy())


def _augmented_inputs(data: DataSet, rows: Floats, generator: torch.Generator) -> tuple[Chain, torch.Tensor]:
    """Return the fitted chain, and `COPIES` of each row after it."""
    if data.is_prepared:
        return (), torch.from_numpy(rows).float()
    window = published_window_points(rows.shape[1])
    if data.grid.features or window < NARROWEST_WINDOW_POINTS:
        # Without a derivative to remove them, random baselines would bury the signal. Only the noise tells these
        # copies apart.
        scaling = ColumnScaling.fit(rows)
        return (scaling,), torch.from_numpy(scaling.apply(rows)).float().repeat_interleave(COPIES, dim=0)

    derivative: Chain = (SavitzkyGolay.design(window, 2),)
    level = float(rows.mean())
    blocks = (
        apply_chain(derivative, augment(rows[start : start + BLOCK_ROWS], level, generator))
        for start in range(0, len(rows), BLOCK_ROWS)
    )
    # The copies add a little spread of their own, which the scaling should know; but all of them at once in float64
    # would take gigabytes in a large set.
    sampled = augment(rows[:: ceil(len(rows) / (4 * BLOCK_ROWS))], level, generator)
    scaling = ColumnScaling.fit(apply_chain(derivative, sampled))
    return (*derivative, scaling), torch.cat([torch.from_numpy(scaling.apply(block)).float() for block in blocks])

"""The published Gastrodia 1D-CNN and its chain: one network for all contents, and one for origin."""

from dataclasses import dataclass
from importlib.util import find_spec

import numpy as np

from herbscan.models.errors import HerbscanError
from herbscan.models.spectra import Floats
from herbscan.models.steps import Chain, ColumnScaling, SavitzkyGolay, Views, apply_chain
from herbscan.training.data_set import DataSet
from herbscan.training.graph_builder import GraphBuilder
from herbscan.training.learner import Job
from herbscan.training.recipes.targets import standardise

if find_spec("torch") is None:
    raise HerbscanError(
        "The cnn recipe needs PyTorch, which is not installed. "
        'Install the [cnn] extra with `pip install "herbscan[cnn]"`, or choose another recipe.'
    )

import torch

from herbscan.training.recipes.cnn_network import Loss, Network, masked_squared_error, train

EPOCHS = 50
COPIES = 8
MOST_OFFSET = 0.1  # of the mean of all spectra
MOST_GAIN = 0.05
MOST_SLOPE = 0.05
WINDOW_POINTS = 21
NARROWEST_WINDOW_POINTS = 5
BLOCK_ROWS = 256


@dataclass(frozen=True)
class NetworkModel:
    chain: Chain
    network: Network
    centres: Floats
    spreads: Floats

    def predict(self, views: Views) -> Floats:
        return self.network.predict(views[self.chain]) * self.spreads + self.centres

    def export(self, graph: GraphBuilder) -> str:
        outputs = self.network.export(graph, graph.view(self.chain))
        return graph.node("Add", graph.node("Mul", outputs, self.spreads), self.centres)


def learn(data: DataSet, job: Job, *, epochs: int = EPOCHS) -> list[NetworkModel]:
    rows, sample_of_row = data.training_rows()
    chain, inputs = _augmented_inputs(data, rows, torch.Generator().manual_seed(job.seed))
    standard, centres, spreads = standardise(data.contents)
    tasks: list[tuple[Floats, Loss, Floats, Floats]] = [
        (standard, masked_squared_error, centres, spreads),
        (data.one_hot_origins, torch.nn.functional.cross_entropy, np.zeros(data.n_origins), np.ones(data.n_origins)),
    ]
    tasks = [task for task in tasks if task[0].shape[1]]
    models = []
    for targets, loss, centres, spreads in tasks:
        targets_of_input = torch.from_numpy(targets[sample_of_row]).float().repeat_interleave(COPIES, dim=0)
        network = train(inputs, targets_of_input, loss, epochs, job.part(1 / len(tasks)))
        models.append(NetworkModel(chain, network, centres, spreads))
    return models


def augment(spectra: Floats, level: float, generator: torch.Generator) -> Floats:
    """`COPIES` of each spectrum in turn, each with its own offset, gain and slope (Bjerrum, Glahder and Skov 2017)."""
    draws = torch.rand(3, COPIES * len(spectra), 1, generator=generator, dtype=torch.float64)
    offsets, gains, slopes = 2 * draws.numpy() - 1
    tilts = 1 + MOST_SLOPE * slopes * np.linspace(-1, 1, spectra.shape[1])
    copies: Floats = spectra.repeat(COPIES, axis=0) * tilts * (1 + MOST_GAIN * gains) + MOST_OFFSET * level * offsets
    return copies


def _augmented_inputs(data: DataSet, rows: Floats, generator: torch.Generator) -> tuple[Chain, torch.Tensor]:
    """The fitted chain, and `COPIES` of each row after it."""
    window = min(WINDOW_POINTS, rows.shape[1] // 4 | 1)
    if data.grid.features or window < NARROWEST_WINDOW_POINTS:
        # Without a derivative to remove them, made-up baselines would bury the signal. Only the noise tells these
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
    sampled = augment(rows[:: -(-len(rows) // (4 * BLOCK_ROWS))], level, generator)
    scaling = ColumnScaling.fit(apply_chain(derivative, sampled))
    return (*derivative, scaling), torch.cat([torch.from_numpy(scaling.apply(block)).float() for block in blocks])

"""The published network: its layers, its training loop and its ONNX form."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from scipy.fft import next_fast_len
from torch import Tensor
from torch.nn import functional

from herbscan.models.spectra import Floats
from herbscan.training.graph_builder import GraphBuilder
from herbscan.training.learner import Job

FILTERS = (8, 16)
KERNEL_POINTS = 32
DENSE_UNITS = 128
NOISE_SD = 0.05
L1_PENALTY = 1e-5
L2_PENALTY = 1e-4
LEARNING_RATE = 1e-3
BATCH_ROWS = 32

Loss = Callable[[Tensor, Tensor], Tensor]


class Layer(NamedTuple):
    weight: Tensor
    bias: Tensor

    @classmethod
    def draw(cls, generator: torch.Generator, *shape: int) -> Self:
        """PyTorch's usual start, but not from its global generator, which parallel folds would share."""
        bound = prod(shape[1:]) ** -0.5
        weight, bias = (torch.empty(size).uniform_(-bound, bound, generator=generator) for size in (shape, shape[:1]))
        return cls(weight.requires_grad_(), bias.requires_grad_())

    def arrays(self) -> list[Any]:
        return [tensor.detach().numpy() for tensor in self]


class FourierConvolution(torch.autograd.Function):
    """`conv1d` without bias, as a matrix product at each frequency: with 32 taps, several times faster to train."""

    @staticmethod
    def forward(context: Any, signals: Tensor, kernels: Tensor) -> Tensor:
        n_points, n_taps = signals.shape[2], kernels.shape[2]
        length = next_fast_len(n_points, real=True)
        signal_waves, kernel_waves = _to_waves(signals, length), _to_waves(kernels, length)
        context.save_for_backward(signal_waves, kernel_waves)
        context.sizes = length, n_points, n_taps
        return _from_waves(signal_waves @ kernel_waves.mH, length, n_points - n_taps + 1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        (signal_waves, kernel_waves), (length, n_points, n_taps) = context.saved_tensors, context.sizes
        waves = _to_waves(gradients[0], length)
        return _from_waves(waves @ kernel_waves, length, n_points), _from_waves(waves.mH @ signal_waves, length, n_taps)


def _to_waves(signals: Tensor, length: int) -> Tensor:
    waves: Tensor = torch.fft.rfft(signals, length)
    return waves.permute(2, 0, 1).contiguous()


def _from_waves(waves: Tensor, length: int, n_points: int) -> Tensor:
    signals: Tensor = torch.fft.irfft(waves.permute(1, 2, 0).contiguous(), length)
    return signals[..., :n_points]


@dataclass(frozen=True)
class Network:
    first: Layer
    second: Layer
    dense: Layer
    output: Layer

    @classmethod
    def draw(cls, n_points: int, n_outputs: int, generator: torch.Generator) -> Self:
        """On a short axis the kernels shrink, so that half of it is left after both."""
        n_taps = max(1, min(KERNEL_POINTS, n_points // 4))
        return cls(
            Layer.draw(generator, FILTERS[0], 1, n_taps),
            Layer.draw(generator, FILTERS[1], FILTERS[0], n_taps),
            Layer.draw(generator, DENSE_UNITS, FILTERS[1] * (n_points - 2 * (n_taps - 1))),
            Layer.draw(generator, n_outputs, DENSE_UNITS),
        )

    def forward(self, inputs: Tensor, dropout: torch.Generator | None = None) -> Tensor:
        hidden = functional.conv1d(inputs[:, None], *self.first).relu_()
        hidden = FourierConvolution.apply(hidden, self.second.weight)  # type: ignore[no-untyped-call]
        hidden = (hidden + self.second.bias[:, None]).relu_().flatten(1)
        if dropout is not None:
            hidden = hidden * half_dropout_mask(hidden.shape, dropout)
        return functional.linear(functional.linear(hidden, *self.dense).relu_(), *self.output)

    def predict(self, inputs: Floats) -> Floats:
        with torch.no_grad():
            batches = torch.from_numpy(inputs.astype(np.float32)).split(BATCH_ROWS)
            return torch.cat([self.forward(batch) for batch in batches]).double().numpy()

    def export(self, graph: GraphBuilder, inputs: str) -> str:
        hidden = graph.node("Unsqueeze", graph.to_float32(inputs), [1])
        for layer in (self.first, self.second):
            hidden = graph.node("Relu", graph.node("Conv", hidden, *layer.arrays()))
        weight, bias = self.dense.arrays()
        stored_weight = graph.to_float32(graph.constant(weight.astype(np.float16)))
        hidden = graph.node("Relu", graph.node("Gemm", graph.node("Flatten", hidden), stored_weight, bias, transB=1))
        return graph.to_float64(graph.node("Gemm", hidden, *self.output.arrays(), transB=1))


def half_dropout_mask(shape: torch.Size, generator: torch.Generator) -> Tensor:
    """0 or 2 at even odds. One draw gives 64 of them, where `dropout` spends a draw on each."""
    words = torch.empty(-(-shape.numel() // 64), dtype=torch.int64).random_(-(2**63), None, generator=generator)
    bits = np.unpackbits(words.numpy().view(np.uint8), count=shape.numel())
    return torch.from_numpy(bits + bits).view(shape).float()


def masked_squared_error(outputs: Tensor, targets: Tensor) -> Tensor:
    known = ~targets.isnan()
    return ((outputs - targets.nan_to_num()) * known).square().sum() / known.sum()


def train(inputs: Tensor, targets: Tensor, loss: Loss, epochs: int, job: Job) -> Network:
    """Rows whose targets are all NaN are left out."""
    generator = torch.Generator().manual_seed(job.seed)
    network = Network.draw(inputs.shape[1], targets.shape[1], generator)
    parameters = [*network.first, *network.second, *network.dense, *network.output]
    optimiser = torch.optim.Adam(parameters, LEARNING_RATE, fused=True)
    usable = (~targets.isnan()).any(dim=1).nonzero()[:, 0]
    if not len(usable):
        job.advance(1)
    with _one_thread_without_denormals():
        for _ in range(epochs if len(usable) else 0):
            for batch in usable[torch.randperm(len(usable), generator=generator)].split(BATCH_ROWS):
                noisy = inputs[batch] + NOISE_SD * torch.randn(len(batch), inputs.shape[1], generator=generator)
                weight = network.output.weight
                penalty = L1_PENALTY * weight.abs().sum() + L2_PENALTY * weight.square().sum()
                torch.autograd.backward(loss(network.forward(noisy, generator), targets[batch]) + penalty)
                optimiser.step()
                optimiser.zero_grad()
                job.advance(len(batch) / len(usable) / epochs)
    # Nearly all weights are in this layer. It is stored as float16, so it must be validated as float16.
    network.dense.weight.detach().copy_(network.dense.weight.detach().half())
    return network


@contextmanager
def _one_thread_without_denormals() -> Iterator[None]:
    """Adam's averages for dead units decay into denormal numbers, on which many processors crawl."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # for the calling thread alone
    try:
        yield
    finally:
        torch.set_flush_denormal(False)

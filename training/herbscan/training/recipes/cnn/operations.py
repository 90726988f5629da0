"""The sums of ordinary PyTorch layers and of Adam, done in ways that train faster on one processor core."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from scipy.fft import next_fast_len
from torch import Tensor
from torch.optim.adam import adam

DROPOUT_GAIN = 2  # makes up for the half that is dropped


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


class DropoutDense(torch.autograd.Function):
    """Bias, ReLU, dropout and a dense layer without bias, from (row, filter, point) to (row, unit).

    These hold the network's largest arrays, and fresh memory for them at each step costs as much as the sums do. So the
    work is done in place where it can be, and the weights' gradient is written into `room`.
    """

    @staticmethod
    def forward(context: Any, maps: Tensor, bias: Tensor, mask: Tensor, weight: Tensor, room: Tensor) -> Tensor:
        kept = (maps + bias[:, None]).relu_().mul_(mask)
        context.save_for_backward(kept, weight)
        context.room = room
        return (kept.flatten(1) @ weight.T).mul_(DROPOUT_GAIN)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, Tensor, None]:
        (kept, weight), gradient = context.saved_tensors, gradients[0] * DROPOUT_GAIN
        of_weight = torch.mm(gradient.T, kept.flatten(1), out=context.room)
        of_maps = (gradient @ weight).view_as(kept).mul_(kept.sign())
        return of_maps, of_maps.sum(dim=(0, 2)), None, of_weight, None


def half_dropout_mask(shape: torch.Size, generator: torch.Generator) -> Tensor:
    """0 or 1 at even odds. One draw gives 64 of them, where `dropout` spends a draw on each."""
    words = torch.empty(-(-shape.numel() // 64), dtype=torch.int64).random_(-(2**63), None, generator=generator)
    bits = np.unpackbits(words.numpy().view(np.uint8), count=shape.numel())
    return torch.from_numpy(bits).view(shape)


class FusedAdam:
    """PyTorch's Adam without its `Optimizer` class, whose first use spends a second importing the compiler."""

    def __init__(self, parameters: list[Tensor], learning_rate: float) -> None:
        self._parameters, self._learning_rate = parameters, learning_rate
        self._means, self._squares = ([torch.zeros_like(tensor) for tensor in parameters] for _ in range(2))
        self._steps = [torch.zeros(()) for _ in parameters]

    def step(self, loss: Tensor) -> None:
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, self._parameters)]
        with torch.no_grad():
            adam(
                self._parameters, gradients, self._means, self._squares, [], self._steps, fused=True,
                lr=self._learning_rate, beta1=0.9, beta2=0.999, eps=1e-8, weight_decay=0,
                amsgrad=False, maximize=False,
            )  # fmt: skip


@contextmanager
def one_thread_without_denormals() -> Iterator[None]:
    """Adam's averages for dead units decay into denormal numbers, on which many processors crawl."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # for the calling thread alone
    try:
        yield
    finally:
        torch.set_flush_denormal(False)

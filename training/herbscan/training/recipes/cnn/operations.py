"""Equivalents of PyTorch's layers and of Adam that train faster on one processor core."""

from collections.abc import Iterator
from contextlib import contextmanager
from math import ceil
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
        signal_fft, kernel_fft = _rfft(signals, length), _rfft(kernels, length)
        context.save_for_backward(signal_fft, kernel_fft)
        context.sizes = length, n_points, n_taps
        return _irfft(signal_fft @ kernel_fft.mH, length, n_points - n_taps + 1)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        (signal_fft, kernel_fft), (length, n_points, n_taps) = context.saved_tensors, context.sizes
        transform = _rfft(gradients[0], length)
        return _irfft(transform @ kernel_fft, length, n_points), _irfft(transform.mH @ signal_fft, length, n_taps)


def _rfft(signals: Tensor, length: int) -> Tensor:
    transform: Tensor = torch.fft.rfft(signals, length)
    return transform.permute(2, 0, 1).contiguous()


def _irfft(transform: Tensor, length: int, n_points: int) -> Tensor:
    signals: Tensor = torch.fft.irfft(transform.permute(1, 2, 0).contiguous(), length)
    return signals[..., :n_points]


class DropoutDense(torch.autograd.Function):
    """Bias, ReLU, dropout and a dense layer without bias, from (row, filter, point) to (row, unit).

    These hold the network's largest arrays, and allocating them at each step costs as much as the arithmetic. So the
    work is done in place where it can be, and the weights' gradient is written into `gradient_buffer`.
    """

    @staticmethod
    def forward(
        context: Any, maps: Tensor, bias: Tensor, mask: Tensor, weight: Tensor, gradient_buffer: Tensor
    ) -> Tensor:
        kept = (maps + bias[:, None]).relu_().mul_(mask)
        context.save_for_backward(kept, weight)
        context.gradient_buffer = gradient_buffer
        return (kept.flatten(1) @ weight.T).mul_(DROPOUT_GAIN)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None, Tensor, None]:
        (kept, weight), gradient = context.saved_tensors, gradients[0] * DROPOUT_GAIN
        weight_gradient = torch.mm(gradient.T, kept.flatten(1), out=context.gradient_buffer)
        map_gradient = (gradient @ weight).view_as(kept).mul_(kept.sign())
        return map_gradient, map_gradient.sum(dim=(0, 2)), None, weight_gradient, None


def half_dropout_mask(shape: torch.Size, generator: torch.Generator) -> Tensor:
    """Draw a mask of 0 or 1 at even odds. One draw gives 64 of them, where `dropout` spends a draw on each."""
    words = torch.empty(ceil(shape.numel() / 64), dtype=torch.int64).random_(-(2**63), None, generator=generator)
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
    """Run PyTorch on one thread, with denormal numbers flushed to zero.

    Adam's averages for dead units decay into denormal numbers, on which many processors crawl.
    """
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # for the calling thread alone
    try:
        yield
    finally:
        torch.set_flush_denormal(False)

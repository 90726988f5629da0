"""Processor time for a training step of the cnn recipe, beside a plain PyTorch loop over the same network."""

import time

import torch
from torch import nn

from herbscan.training.learning.learner import Job
from herbscan.training.recipes.cnn.network import masked_squared_error, train

N_STEPS = 45  # one epoch of 180 samples, augmented


def recipe(inputs, targets):
    train(inputs, targets, masked_squared_error, 1, Job())


def plain(inputs, targets):
    convolutions = [nn.Conv1d(1, 8, 32), nn.ReLU(), nn.Conv1d(8, 16, 32), nn.ReLU()]
    head = [nn.Dropout(), nn.Flatten(), nn.Linear(15_488, 128), nn.ReLU(), nn.Linear(128, 6)]
    network = nn.Sequential(*convolutions, *head)
    adam = torch.optim.Adam(network.parameters())
    for spectra, contents in zip(inputs[:, None].split(32), targets.split(32), strict=True):
        error = nn.functional.mse_loss(network(torch.normal(spectra, 0.05)), contents)
        (error + 1e-4 * head[-1].weight.square().sum()).backward()
        adam.step()
        adam.zero_grad()


def step_ms(loop):
    inputs, targets = torch.randn(32 * N_STEPS, 1030), torch.randn(32 * N_STEPS, 6)
    start = time.process_time()
    loop(inputs, targets)
    return (time.process_time() - start) * 1000 / N_STEPS


if __name__ == "__main__":
    torch.set_num_threads(1)
    ours, theirs = map(min, zip(*[(step_ms(recipe), step_ms(plain)) for _ in range(3)], strict=True))
    print(f"One core: recipe {ours:.1f} ms a step, plain loop {theirs:.1f} ms, {theirs / ours:.1f} times as fast")

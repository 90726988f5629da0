"""The arithmetic alone: `auto`'s answers beside scikit-learn's, `identify`, and a step of `cnn` beside PyTorch's."""

from contextlib import closing
from functools import partial

import numpy as np
import torch
from torch import nn

from herbscan.appliance import api
from herbscan.appliance.bench.library import product_library
from herbscan.appliance.lab.store import Lab
from herbscan.models.method_file import load_method
from herbscan.models.predictor import Predictor
from herbscan.training.learning.learner import Job
from herbscan.training.recipes.cnn.network import masked_squared_error, train
from tests.appliance.many_products import made_up_product
from tests.benchmarks import peer
from tests.benchmarks.figure import Figure
from tests.benchmarks.inputs import SCANS_A_SAMPLE, shrunk, simulated, write_scans
from tests.benchmarks.timing import call, in_process, run, side_by_side

BATCH, STEPS = 32, 45  # one epoch of 180 samples, augmented
FIRST_IDENTIFY = """
from herbscan.appliance.bench.library import product_library
from herbscan.appliance.lab.store import Lab
from tests.benchmarks.inputs import simulated
lab, scans = Lab("lab"), simulated("unknown", 1).spectra
"""


def measure(large):
    yield from _answers()
    yield from _identify(shrunk(100, least=3))
    yield _cnn_step(shrunk(STEPS))


def _answers():
    write_scans("known.csv", shrunk(240, least=60), labelled=True)
    run("herbscan-train fit known.csv --preset gastrodia -o auto.hsm")
    predictor, models = Predictor(load_method("auto.hsm")), peer.train("known.csv")
    new = simulated("new", 2000).spectra

    def theirs(spectra):
        scaled = peer.snv(spectra.values)
        return [model.predict(scaled) for model in models]

    for count in 1, 200, 2000:
        spectra = new.take(slice(0, SCANS_A_SAMPLE * count, SCANS_A_SAMPLE))
        jobs = partial(predictor.predict, spectra, np.arange(count)), partial(theirs, spectra)
        seconds = side_by_side(*(partial(in_process, job) for job in jobs), rounds=3 if count > 1 else 50)
        ours, others = (count / own for own in seconds)
        size = f"{count:,} at once"
        yield Figure("auto's answers", "Python", size, ours, "a second", None, peer.NAME, others, at_least=others)

    one = new.take(slice(1))
    jobs = partial(api.predict, "auto.hsm", api.Scans(one.values, one.axis)), partial(theirs, one)
    ours, others = (1000 * own for own in side_by_side(*(partial(in_process, job) for job in jobs), rounds=50))
    yield Figure("predict(method, Scans), called again", "Python", "1 spectrum", ours, "ms", None, peer.NAME, others)


def _identify(count):
    """The products are made up from `auto.hsm`, and the sample is the first of them."""
    scans, size = simulated("unknown", 1).spectra, f"{count} products"
    with closing(Lab("lab")) as lab:
        for number in range(count):
            lab.store_method(made_up_product(number, like="auto.hsm"))
        predictor = Predictor(made_up_product(0, like="auto.hsm"))
        jobs = partial(product_library(lab).identify, scans), partial(predictor.predict_sample, scans)
        ours, one = (1000 * own for own in side_by_side(*(partial(in_process, job) for job in jobs), rounds=20))
    yield Figure("Identifying", "Python", size, ours, "ms", None, "one product's answer", one, at_most=20 * one)
    yield call("product_library(lab).identify(scans)", FIRST_IDENTIFY).figure("Identifying, the first time", size)


def _cnn_step(steps):
    torch.set_num_threads(1)
    inputs, targets = torch.randn(BATCH * steps, 1030), torch.randn(BATCH * steps, 6)
    loops = partial(train, inputs, targets, masked_squared_error, 1, Job()), partial(_plain_epoch, inputs, targets)
    ours, theirs = (1000 * own / steps for own in side_by_side(*(partial(in_process, loop) for loop in loops)))
    return Figure("A step of cnn, one core", "Python", f"{BATCH} spectra", ours, "ms", None, "plain PyTorch", theirs)


def _plain_epoch(inputs, targets):
    convolutions = [nn.Conv1d(1, 8, 32), nn.ReLU(), nn.Conv1d(8, 16, 32), nn.ReLU()]
    head = [nn.Dropout(), nn.Flatten(), nn.Linear(15_488, 128), nn.ReLU(), nn.Linear(128, 6)]
    network = nn.Sequential(*convolutions, *head)
    adam = torch.optim.Adam(network.parameters())
    for spectra, contents in zip(inputs[:, None].split(BATCH), targets.split(BATCH), strict=True):
        error = nn.functional.mse_loss(network(torch.normal(spectra, 0.05)), contents)
        (error + 1e-4 * head[-1].weight.square().sum()).backward()
        adam.step()
        adam.zero_grad()

"""Small simulated data sets for the recipes' tests, and ways to run what they learn."""

import numpy as np
import onnxruntime

from herbscan.models.grid import Grid
from herbscan.models.steps import Views
from herbscan.training.learning.graph_builder import GraphBuilder
from herbscan.training.samples.data_set import DataSet


def mixtures(n_samples=48, n_points=60, n_origins=3, n_scans=1, seed=0, features=False):
    """Two bands whose heights are the contents, on unlike scales, and a third whose place gives the origin."""
    random = np.random.default_rng(seed)
    axis = np.linspace(0, 1, n_points)
    heights = random.uniform(1, 2, (n_samples, 2))
    origins = np.arange(n_samples) % n_origins
    places = np.column_stack([np.full((n_samples, 2), [0.15, 0.35]), 0.55 + 0.4 * origins / n_origins])
    bands = np.exp(-(((axis - places[..., None]) / 0.07) ** 2))
    spectra = np.einsum("sb,sbp->sp", np.column_stack([heights, np.ones(n_samples)]), bands).repeat(n_scans, axis=0)
    return DataSet(
        grid=Grid(axis=axis.tolist(), features=[f"feature {i}" for i in range(n_points)] if features else ()),
        scans=spectra + random.normal(0, 0.002, spectra.shape),
        sample_of_scan=np.arange(n_samples).repeat(n_scans),
        groups=np.arange(n_samples),
        contents=heights * [1, 1000] + [0, 5000],
        origins=origins,
        n_origins=n_origins,
    )


def to_onnx(models):
    graph = GraphBuilder()
    output = graph.node("Concat", *(model.export(graph) for model in models), axis=1)
    return graph.serialise(output), graph.chains


def answers(models, spectra, tolerance):
    """The models' columns, once they are known to be finite and the same in Python and in ONNX."""
    views = Views(spectra)
    predicted = np.hstack([model.predict(views) for model in models])
    onnx, chains = to_onnx(models)
    session = onnxruntime.InferenceSession(onnx)
    inputs = {port.name: views[chain] for port, chain in zip(session.get_inputs(), chains, strict=True)}
    (exported,) = session.run(None, inputs)
    assert np.isfinite(predicted).all()
    assert (exported.shape, exported.dtype) == (predicted.shape, np.float64)
    assert (abs(exported - predicted) <= tolerance * np.maximum(predicted.std(axis=0), 1)).all()
    return predicted


def relative_errors(predicted, data):
    return np.sqrt(((predicted[:, : data.n_contents] - data.contents) ** 2).mean(axis=0)) / data.contents.std(axis=0)

"""Estimates which shares of a material would be caught, from computed mixtures."""

import numpy as np

from herbscan.models.authenticity import AuthenticityOutputs, score_authenticity
from herbscan.models.spectra import Floats, Indices, Mask
from herbscan.training.authenticity.mixing import mix, mixing_laws
from herbscan.training.authenticity.model import AuthenticityModel
from herbscan.training.learning.cross_validation import predict
from herbscan.training.samples.data_set import DataSet

CURVE_PERCENTS = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70)


def detect_mixtures(
    model: AuthenticityModel, data: DataSet, samples: Indices, material: int, added: Floats
) -> tuple[Mask, Mask]:
    """Mix the `added` spectra into `samples`, and mark which are caught and which named, as (share, mixture).

    A computed mixture keeps fine details of the pure material that a real blend of powders loses, and the most
    sensitive tests catch it by those. So where there is a Kubelka-Munk filter, which ignores them, it alone counts.
    """
    pure, added, tests = data.means[samples], added[np.arange(len(samples)) % len(added)], model.tests
    keys = [(matched.material, matched.law) for matched in tests.filters]
    is_powder = (material, "kubelka_munk") in keys
    laws = mixing_laws(data.grid, pure, added)[-1 if is_powder else 0 :]
    mixtures = np.vstack(
        [mix(law, data.grid, pure, added, percent / 100) for percent in CURVE_PERCENTS for law in laws]
    )
    scans = np.resize(np.bincount(data.sample_of_scan)[samples], len(mixtures))
    outputs = AuthenticityOutputs.from_columns(tests, predict([model], mixtures))
    scores = score_authenticity(tests, outputs, scans, data.usual_scans)
    is_caught = scores.is_refused
    if is_powder:
        column = keys.index((material, "kubelka_munk"))
        is_caught = outputs.responses[:, column] > tests.filters[column].limit.at(scans, data.usual_scans)
    is_named = is_caught & scores.is_named & (scores.suspect == material)
    return is_caught.reshape(len(CURVE_PERCENTS), -1), is_named.reshape(len(CURVE_PERCENTS), -1)

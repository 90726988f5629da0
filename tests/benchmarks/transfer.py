"""`transfer` on the public two-instrument sets, beside a method trained on the second instrument.

python -m tests.benchmarks.transfer [DRAWS [SHARED_SAMPLES]]

Each draw takes its shared samples at random from the training part. Every figure is of the test part.
"""

import sys
import tempfile
import time
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from herbscan.models.method_file import load_method
from herbscan.models.predictor import Predictor
from herbscan.models.spectra import Spectra
from herbscan.training import api
from tests.support import SHARED

SETS = {
    "corn": (["moisture", "oil", "protein", "starch"], ["m5", "mp5", "mp6"]),
    "tablets_idrc2002": (["assay"], ["inst1", "inst2"]),
}
HEIGHTS_AU = 0.001 * 2 ** np.arange(0, 9, 0.5)


def answers(path, spectra):
    return Predictor(load_method(path), all_values=True).predict(spectra, np.arange(len(spectra)))


def flagged(found):
    return np.array([answer.status != "ok" for answer in found])


def score(path, test, targets):
    """Each target's RMSEP and coverage, the share flagged, and the lowest made-up band that is caught."""
    points = [column for column in test if column[0].isdigit()]
    spectra = Spectra(np.array(points, dtype=float), test[points].to_numpy())
    found, reference = answers(path, spectra), test[targets].to_numpy()
    value, low, high = np.array([list(answer.contents.values()) for answer in found]).transpose(2, 0, 1)
    inside = ((low <= reference) & (reference <= high))[~flagged(found)]
    band = np.exp(-(((spectra.axis - np.quantile(spectra.axis, 0.4)) / 20) ** 2))
    spiked = replace(spectra, values=(spectra.values[:10] + HEIGHTS_AU[:, None, None] * band).reshape(-1, len(band)))
    caught = flagged(answers(path, spiked)).reshape(len(HEIGHTS_AU), -1).mean(axis=1) >= 0.9
    coverage = inside.mean(axis=0) if len(inside) else np.full(len(targets), np.nan)
    return (
        np.sqrt(np.mean((value - reference) ** 2, axis=0)),
        coverage,
        flagged(found).mean(),
        np.r_[HEIGHTS_AU[caught], np.inf][0],
    )


def main(folder, draws=10, n_shared=20):
    for name, (targets, instruments) in SETS.items():
        parts = dict(list(pd.read_csv(SHARED / "data" / name / "data.csv.gz").groupby(["instrument", "split"])))
        primary = parts[instruments[0], "train"]
        for recipe in ("auto", "pls"):
            for instrument in instruments:
                api.fit(parts[instrument, "train"], folder / f"{instrument}.hsm", contents=targets, recipe=recipe)
            for instrument in instruments[1:]:
                old, new, test = folder / f"{instruments[0]}.hsm", folder / "new.hsm", parts[instrument, "test"]
                there, uncorrected = (score(path, test, targets) for path in (folder / f"{instrument}.hsm", old))
                scores, seconds = [], []
                for seed in range(100, 100 + draws):
                    ids = np.random.default_rng(seed).choice(primary.sample_id, n_shared, replace=False)
                    pair = [rows[rows.sample_id.isin(ids)] for rows in (primary, parts[instrument, "train"])]
                    start = time.perf_counter()
                    api.transfer(old, *pair, new)
                    seconds.append(time.perf_counter() - start)
                    scores.append(score(new, test, targets))
                rmsep, coverage, good, spiked = map(np.array, zip(*scores, strict=True))
                print(
                    f"{name}, {recipe}, to {instrument}: {np.median(seconds):.1f} s; good samples flagged "
                    f"{good.mean():.1%} (worst draw {good.max():.1%}, trained there {there[2]:.1%}); a made-up "
                    f"band is caught from {np.median(spiked):.2g} AU (trained there {there[3]:.2g})"
                )
                for column, target in enumerate(targets):
                    ratios = rmsep[:, column] / there[0][column]
                    print(
                        f"  {target:9} RMSEP {rmsep[:, column].mean():.3f}, trained there {there[0][column]:.3f}, "
                        f"uncorrected {uncorrected[0][column]:.3f}; ratio {ratios.mean():.2f} "
                        f"({ratios.min():.2f} to {ratios.max():.2f}); inside {coverage[:, column].mean():.0%}",
                        flush=True,
                    )


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))

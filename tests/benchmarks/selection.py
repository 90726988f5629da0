"""`select` beside choosing at random, on the public sets: the error of `auto` trained on what each one chose.

python -m tests.benchmarks.selection [SEEDS]

Each seed draws up to 400 samples to choose from and half as many others to test on.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from herbscan.training import api
from herbscan.training.estimators import AutoRegressor
from tests.support import SHARED

SETS = "bundleflower cassava_ikeogu cassava_tbc corn forages2 nirsoil tablets_idrc2002 tablets_nir tablets_raman"
FIRST, MORE = 25, 12
RANDOM_DRAWS = 2
WAYS = (f"first {FIRST}", f"{MORE} more, --labelled", f"{MORE} more, --method")


def read(name):
    """Each sample's mean spectrum on the first instrument, and the set's first content."""
    table = pd.read_csv(SHARED / "data" / name / "data.csv.gz")
    target = next(iter(json.loads((SHARED / "data" / name / "meta.json").read_text(encoding="utf-8"))["targets"]))
    if "instrument" in table:
        table = table[table.instrument == table.instrument.iloc[0]]
    points = [column for column in table if column[0].isdigit()]
    means = table.dropna(subset=target).groupby("sample_id")[[target, *points]].mean()
    return np.array(points, dtype=float), means[points].to_numpy(), means[target].to_numpy()


def log_ratios(axis, x, y, seed, method):
    rng = np.random.default_rng(seed)
    drawn = rng.permutation(len(x))[:600]
    pool, test = np.split(drawn, [2 * len(drawn) // 3])

    def scans(rows, **columns):
        return api.Scans(x[rows], axis, [f"S{row}" for row in rows], columns)

    def log_error(rows):
        return np.log(np.mean((AutoRegressor().fit(x[rows], y[rows]).predict(x[test]) - y[test]) ** 2)) / 2

    def chosen(among, count, **given):
        return [int(row["sample_id"][1:]) for row in api.select(scans(among), count, **given)]

    def at_random(known, among, count):
        return np.mean([log_error([*known, *rng.choice(among, count, replace=False)]) for _ in range(RANDOM_DRAWS)])

    known, rest = np.split(pool, [FIRST])
    api.fit(scans(known, y=y[known]), method, contents="y", recipe="pls")
    more_at_random = at_random(known, rest, MORE)
    return (
        log_error(chosen(pool, FIRST)) - at_random([], pool, FIRST),
        log_error([*known, *chosen(rest, MORE, labelled=scans(known))]) - more_at_random,
        log_error([*known, *chosen(rest, MORE, method=method)]) - more_at_random,
    )


def main(folder, seeds=6):
    print(f"{'RMSEP over random':18}", *(f"{way:>22}" for way in WAYS))
    found = []
    for name in SETS.split():
        data = read(name)
        found.append([log_ratios(*data, seed, folder / "method.hsm") for seed in range(100, 100 + seeds)])
        print(f"{name:18}", *(f"{ratio:22.2f}" for ratio in np.exp(np.mean(found[-1], axis=0))), flush=True)
    by_set = np.mean(found, axis=1)
    means, errors = np.exp(by_set.mean(axis=0)), by_set.std(axis=0, ddof=1) / np.sqrt(len(by_set))
    print(f"{'Geometric mean':18}", *(f"{m:15.2f} ± {m * e:.2f}" for m, e in zip(means, errors, strict=True)))
    print(f"{'Draws won':18}", *(f"{share:22.0%}" for share in np.mean(np.array(found) < 0, axis=(0, 1))))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *map(int, sys.argv[1:]))

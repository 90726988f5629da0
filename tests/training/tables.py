"""Small made-up calibration tables: two overlapping bands, one of them the content, and a third that marks origin."""

import io

import numpy as np
import pandas as pd

from tests.support import run

AXIS = np.arange(1000, 1400, 5)


def band(centre_nm):
    return np.exp(-(((AXIS - centre_nm) / 25) ** 2))


def made_up_table(samples=60, scans=1, seed=0, marks=(1050, 1300, 1350)):
    rng = np.random.default_rng(seed)
    oil, water = rng.uniform(1, 9, (2, samples))
    origins = np.arange(samples) % len(marks)
    clean = np.outer(oil, band(1150)) + np.outer(water, band(1180)) + np.array([band(mark) for mark in marks])[origins]
    spectra = 0.05 * clean.repeat(scans, axis=0) + rng.normal(0.4, 0.02, (samples * scans, 1))
    spectra += rng.normal(0, 0.002, spectra.shape)
    labels = {
        "sample_id": [f"S{seed}-{number}" for number in range(samples)],
        "site": np.array(list("NSWE"))[origins],
        "oil": oil + rng.normal(0, 0.1, samples),
        "water": water + rng.normal(0, 0.1, samples),
    }
    repeated = {name: np.repeat(values, scans) for name, values in labels.items()}
    return pd.concat([pd.DataFrame(repeated), pd.DataFrame(spectra, columns=AXIS)], axis=1)


def foreign_table(material, centre_nm, samples=6, seed=9, percent=100):
    """The product's spectra with a band that it lacks, in proportion to `percent`."""
    table = made_up_table(samples, seed=seed).drop(columns=["site", "oil", "water"])
    table[AXIS] += 0.003 * percent * band(centre_nm)
    table.insert(1, "material", material)
    return table


def pair(samples, seed, scans=(3, 2)):
    """Two instruments' tables of the same samples. Each alone confuses two of the four origins."""
    first = made_up_table(samples, scans[0], seed, marks=(1050, 1050, 1300, 1300))
    second = made_up_table(samples, scans[1], seed + 100, marks=(1050, 1300, 1050, 1300))
    second = second.assign(sample_id=first.sample_id.unique().repeat(scans[1])).drop(columns=["site", "oil", "water"])
    second[AXIS] *= 5000
    return first, second.rename(columns={nm: nm - 800 for nm in AXIS}).sample(frac=1, random_state=0)


def save(folder, tables, prefix=""):
    for name, table in zip(("nir", "uv"), tables, strict=True):
        table.to_csv(folder / f"{prefix}{name}.csv", index=False)


def starch_pair(seed, percent=100):
    """A look-alike that only the second instrument can tell from the product."""
    first, second = pair(8, seed)
    second[AXIS - 800] += 15 * percent * band(1230)
    return first.drop(columns=["site", "oil", "water"]).assign(material="starch", percent=percent), second


def fit(folder, table, *options, expect=0):
    table.to_csv(folder / "train.csv", index=False)
    return run("herbscan-train", "fit", "train.csv", *options, "-o", "method.hsm", cwd=folder, expect=expect)


def predict(folder, table, *options):
    table.to_csv(folder / "new.csv", index=False)
    done = run("herbscan", "predict", "method.hsm", "new.csv", *options, cwd=folder)
    return pd.read_csv(io.StringIO(done.stdout))

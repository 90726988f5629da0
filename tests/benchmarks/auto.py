"""`auto` on simulated spectra: the engine's speed beside scikit-learn, and `fit` as the training set grows.

python -m tests.benchmarks.auto engine
python -m tests.benchmarks.auto scale 240 2400 20000
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from timeit import repeat

import numpy as np

from herbscan.drivers.simulator.table import simulate_table
from herbscan.models.method_file import load_method
from herbscan.models.predictor import Predictor
from herbscan.training.reading.study import MAX_SCANS
from tests.support import run

NEW_SAMPLES = 2000


def train(folder, samples):
    """The method, and the whole process's seconds and peak MB."""
    table, method = folder / "table.csv", folder / "auto.hsm"
    run("herbscan", "simulate", "--samples", samples, "-o", table)
    if 3 * samples > MAX_SCANS:
        with table.open() as whole, (table := folder / "pairs.csv").open("w") as pairs:
            pairs.writelines(line for number, line in enumerate(whole) if number % 3 != 1)
    command = [Path(sys.executable).with_name("herbscan-train"), "fit", table, "--preset", "gastrodia", "-o", method]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return load_method(method), time.perf_counter() - start, usage.ru_maxrss / 1000


def engine(folder):
    from sklearn.svm import SVC, SVR

    predictor, known, new = Predictor(train(folder, 240)[0]), simulate_table(), simulate_table(NEW_SAMPLES, seed=1)
    x = known.spectra.values.reshape(240, 3, -1).mean(axis=1)
    mean, sd, contents = x.mean(axis=0), x.std(axis=0), known.contents[::3]
    targets = [*contents.T, contents[:, :2].sum(axis=1), contents.sum(axis=1)]
    peers = [
        SVC(C=100).fit((x - mean) / sd, known.origins[::3]),
        *(SVR(C=100).fit((x - mean) / sd, y) for y in targets),
    ]
    for count in (1, 240, NEW_SAMPLES):
        spectra = new.spectra.take(slice(0, 3 * count, 3))
        jobs = (
            lambda spectra=spectra: predictor.predict(spectra, np.arange(len(spectra))),
            lambda spectra=spectra: [peer.predict((spectra.values - mean) / sd) for peer in peers],
        )
        ours, theirs = (count / min(repeat(job, number=1, repeat=5)) for job in jobs)
        print(f"{count:5} at once: {ours:6.0f} spectra a second, scikit-learn {theirs:5.0f}: {ours / theirs:.1f} times")


def scale(folder, *sizes):
    new = simulate_table(NEW_SAMPLES, seed=1)
    for samples in map(int, sizes):
        method, seconds, peak_mb = train(folder, samples)
        answers = Predictor(method, all_values=True).predict(new.spectra, np.arange(3 * NEW_SAMPLES) // 3)
        found = np.array([[estimate.value for estimate in answer.contents.values()][:6] for answer in answers])
        relative = np.sqrt(np.mean((found - new.contents[::3]) ** 2, axis=0)) / new.contents.std(axis=0)
        wrong = np.mean([answer.origin != origin for answer, origin in zip(answers, new.origins[::3], strict=True)])
        flagged = np.mean([answer.status != "ok" for answer in answers])
        print(
            f"{samples:6} samples: {seconds:5.1f} s, {peak_mb:5.0f} MB, method {len(method.content) / 1e6:.1f} MB; "
            f"RMSEP over SD {relative.mean():.4f}, origin error {wrong:.2%}, flagged {flagged:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {"engine": engine, "scale": scale}[sys.argv[1]](Path(scratch), *sys.argv[2:])

"""Reading a 10,000 × 1,050 CSV beside pandas, and `predict` beside a scikit-learn script. Whole processes, best of 3.

python -m tests.benchmarks.tables [read] [predict] [--method FILE]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERBSCAN = Path(sys.executable).with_name("herbscan")
READ = """
import sys, time
{imports}
start = time.perf_counter()
{call}(sys.argv[1])
print(time.perf_counter() - start)
"""
READERS = {
    "herbscan": READ.format(imports="from herbscan.drivers.files import read_table", call="read_table"),
    "pandas": READ.format(imports="import pandas", call="pandas.read_csv"),
}
SPREAD = """
import sys, numpy as np
from herbscan.drivers.files import read_table
from herbscan.models.samples import number_in_order
table = read_table(sys.argv[1])
scans, per_sample = int(sys.argv[3]), int(sys.argv[4])
own = np.argsort(number_in_order(table.ids), kind="stable").reshape(-1, 3)
lines = [",".join(f"{value:.6f}" for value in row) for row in table.spectra.values.tolist()]
samples = -(-scans // per_sample)
with open(sys.argv[2], "w") as out:
    print("sample_id", *(f"{point:g}" for point in table.spectra.axis), sep=",", file=out)
    for row in range(scans):  # a sample's scans lie as far apart as they can
        print(f"S{row % samples}", lines[own[row % samples % len(own), row // samples]], sep=",", file=out)
"""
PEER_FIT = """
import sys, joblib, numpy as np
from sklearn.svm import SVC, SVR
from herbscan.drivers.files import read_table
table = read_table(sys.argv[1])
x = table.spectra.values.reshape(-1, 3, len(table.spectra.axis)).mean(axis=1)
x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
contents = [np.array(table.columns[name][::3], float) for name in table.numeric_columns()[:6]]
contents += [contents[0] + contents[1], sum(contents)]
joblib.dump([SVC().fit(x, table.columns["origin"][::3]), *(SVR().fit(x, y) for y in contents)], sys.argv[2])
"""
PEER_PREDICT = """
import sys, joblib, pandas as pd
means = pd.read_csv(sys.argv[2]).groupby("sample_id", sort=False).mean()
x = means.to_numpy()
x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
pd.DataFrame({n: model.predict(x) for n, model in enumerate(joblib.load(sys.argv[1]))}, means.index).to_csv(sys.argv[3])
"""


def measure(*command):
    """Seconds, peak MB and what was printed. This process stays small, since a child's peak starts at its parent's."""
    start = time.perf_counter()
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    printed = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(printed)
    return time.perf_counter() - start, usage.ru_maxrss / 1e3, printed


def python(code, *arguments):
    return sys.executable, "-c", code, *arguments


def compare(title, commands, repeats):
    runs = [[measure(*command) for command in commands.values()] for _ in range(repeats)]
    ours, peer = best = [min(own) for own in zip(*runs, strict=True)]
    figures = (
        f"{name} {seconds:.2f} s, {peak:.0f} MB" for name, (seconds, peak, _) in zip(commands, best, strict=True)
    )
    print(f"{title}: {'; '.join(figures)}; {peer[0] / ours[0]:.1f} times as fast")
    return [[printed for _, _, printed in own] for own in zip(*runs, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["read", "predict"])
    parser.add_argument("--method", default="demo")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        study, table, peer, out = (Path(name) / file for file in ("study.csv", "table.csv", "peer.joblib", "out.csv"))
        measure(HERBSCAN, "simulate", "-o", study, "--seed", 77)
        if "read" in given.parts:
            measure(*python(SPREAD, study, table, 10_000, 1))
            readers = {reader: python(code, table) for reader, code in READERS.items()}
            printed = compare("Read 10,000 × 1,050 (84 MB of numbers)", readers, given.repeats)
            ours, theirs = (min(map(float, own)) for own in printed)
            print(f"  the call alone: herbscan {ours:.3f} s, pandas {theirs:.3f} s")
        if "predict" in given.parts:
            measure(*python(PEER_FIT, study, peer))
            for scans in 3, 20_000:
                measure(*python(SPREAD, study, table, scans, 3))
                commands = {
                    "herbscan": (HERBSCAN, "predict", given.method, table, "-o", out),
                    "script": python(PEER_PREDICT, peer, table, out),
                }
                compare(f"Predict {scans:,} simulated scans", commands, given.repeats)


if __name__ == "__main__":
    main()

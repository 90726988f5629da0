"""Simulated inputs. Their values and their layout are drawn from the run's seed, so there is nothing to tune to."""

import os
from pathlib import Path

import numpy as np

from herbscan.drivers.simulator.study import CONTENTS
from herbscan.drivers.simulator.table import simulate_table

SEED_VARIABLE, SHRINK_VARIABLE = "BENCHMARK_SEED", "BENCHMARK_SHRINK"
SCANS_A_SAMPLE = 3
ID_STYLES = ("{batch}-{number}", "TM{batch}{number:07}", "天麻 {batch}/{number}", "lot {batch} bag {number:05}")


def draws(purpose):
    """Random numbers that depend on the seed and the purpose alone, and not on which suites ran before."""
    return np.random.default_rng([int(os.environ.get(SEED_VARIABLE, 0)), *purpose.encode()])


def shrunk(count, least=1):
    return max(least, count // int(os.environ.get(SHRINK_VARIABLE, 1)))


def sizes(usual, large, least=1):
    """The usual size and, in a large run, ten times that."""
    usual = shrunk(usual, least)
    return (usual, 10 * usual) if large else (usual,)


def simulated(purpose, samples):
    return simulate_table(samples, seed=int(draws(purpose).integers(2**31)))


def write_scans(path, samples, *, labelled=False, far_apart=False, like=None, gain=1.0, hplc_gain=1.0, span_nm=None):
    """A CSV of triplicates. `like` names another table, whose samples it holds, as if scanned again with `gain`.

    The layout is the same for all of a run's tables, so that two sizes can be compared.
    """
    layout, name = draws("layout"), like or Path(path).name
    id_style, line_end, decimals = layout.choice(ID_STYLES), layout.choice(["\n", "\r\n"]), layout.integers(5, 8)
    table, rng = simulated(name, samples), draws(name)
    axis_nm, values, batch = table.spectra.axis, table.spectra.values, rng.integers(10**5, 10**6)
    kept = (span_nm[0] <= axis_nm) & (axis_nm <= span_nm[1]) if span_nm else slice(None)
    labels = ["origin", *CONTENTS] if labelled else []
    cells = f",%.{decimals}f" * len(axis_nm[kept])
    with Path(path).open("w", encoding="utf-8", newline=line_end) as out:
        print("sample_id", *labels, "simulated", *(f"{nm:g}" for nm in axis_nm[kept]), sep=",", file=out)
        for row in rng.permutation(len(values)) if far_apart else range(len(values)):
            known = [table.origins[row], *(hplc_gain * table.contents[row]).round(4)] if labelled else []
            scan = cells % tuple((gain * values[row, kept]).tolist())
            print(id_style.format(batch=batch, number=row // SCANS_A_SAMPLE), *known, f"true{scan}", sep=",", file=out)

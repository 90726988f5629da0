"""Writing, reading and converting tables of spectra, reading instruments' own files, and the reader beside pandas."""

from functools import partial
from pathlib import Path

import pandas as pd

from tests.benchmarks.inputs import SCANS_A_SAMPLE, draws, shrunk, simulated, sizes, write_scans
from tests.benchmarks.timing import call, run, side_by_side
from tests.drivers.files import made_up_files

COMMANDS = (
    "herbscan simulate --samples {samples} --seed {seed} -o simulated.csv",
    "herbscan read scans.csv",
    "herbscan read scans.csv --json",
    "herbscan read scans.csv -o copy.csv",
    "herbscan read scans.csv -o scans.xlsx",
    "herbscan read scans.xlsx",
    "herbscan read scans.csv -o scans.jdx",
    "herbscan read scans.jdx",
    "herbscan read folder",
    "herbscan read scans.nir",
    "herbscan read scans.spc",
    "herbscan read asd",
    "herbscan read omnic",
    "herbscan read opus",
)
OURS = "read_table('wide.csv')", "from herbscan.drivers.files import read_table"
PANDAS = "read_csv('wide.csv')", "from pandas import read_csv"


def measure(large):
    for samples in sizes(240, large):
        write_scans("scans.csv", samples, labelled=True)
        _write_a_file_for_each_sample(Path("scans.csv"), Path("folder"))
        _write_binary_files(simulated("binary", samples).spectra.values)
        for line in COMMANDS:
            done = run(line.format(samples=samples, seed=draws("simulate").integers(2**31)))
            yield done.figure(line, f"{samples:,} samples")
    yield from _beside_pandas(shrunk(3334))


def _write_a_file_for_each_sample(table, folder):
    folder.mkdir(exist_ok=True)
    header, *rows = table.read_bytes().splitlines(keepends=True)
    for first in range(0, len(rows), SCANS_A_SAMPLE):
        (folder / f"{first}.csv").write_bytes(b"".join([header, *rows[first : first + SCANS_A_SAMPLE]]))


def _write_binary_files(scans):
    """FOSS and SPC files hold every scan. The other instruments write a file for each."""
    Path("scans.nir").write_bytes(made_up_files.isi(scans))
    Path("scans.spc").write_bytes(made_up_files.spc(scans))
    for folder, suffix, contents in (
        (Path("asd"), "asd", made_up_files.asd),
        (Path("omnic"), "spa", made_up_files.spa),
        (Path("opus"), "0", made_up_files.opus),
    ):
        folder.mkdir(exist_ok=True)
        for number, scan in enumerate(scans):
            (folder / f"S{number}.{suffix}").write_bytes(contents([scan]))


def _beside_pandas(samples):
    """Instruments write a fixed number of decimals. Spreadsheets drop the last zeros, and scripts keep all digits."""
    write_scans("wide.csv", samples)
    size, table = f"{SCANS_A_SAMPLE * samples:,} spectra", pd.read_csv("wide.csv", index_col=[0, 1])
    yield _reading("the call alone", size, lambda: call(*OURS), lambda: call(*PANDAS))
    processes = [partial(run, "python -c", f"{setup}; {statement}") for statement, setup in (OURS, PANDAS)]
    yield _reading("fixed decimals", size, *processes, times_faster=1.2)
    for form, values in ("last zeros dropped", table), ("17 digits", table / 3):
        values.to_csv("wide.csv")
        yield _reading(form, size, *processes, times_faster=1.2)


def _reading(form, size, *jobs, times_faster=None):
    ours, peer = side_by_side(*jobs)
    named, at_most = f"pandas in {peer.peak_mb:.0f} MB", times_faster and peer.seconds / times_faster
    return ours.figure(f"Reading a CSV, {form}", size, peer=named, peer_value=peer.seconds, at_most=at_most)

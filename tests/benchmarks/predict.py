"""`predict` with the demo method, beside a scikit-learn script, and with a method that fuses two tables."""

import csv
from functools import partial
from pathlib import Path

from tests.benchmarks import peer
from tests.benchmarks.figure import Figure
from tests.benchmarks.inputs import SCANS_A_SAMPLE, shrunk, write_scans
from tests.benchmarks.timing import call, run, side_by_side

COMMANDS = PREDICT, FUSED = (
    "herbscan predict demo -o answers.csv",
    "herbscan predict fused.hsm vis.csv --fuse nir.csv -o answers.csv",
)
FUSED_SPANS_NM = {"vis.csv": (400, 1098), "nir.csv": (1100, 2500)}
CALLS = ("predict('demo', 'scans.csv')", "predict('demo', frame)")
SETUPS = ("", "import pandas; frame = pandas.read_csv('scans.csv')")
ORDERS = {False: "herbscan predict", True: "herbscan predict, replicates far apart"}
FILES_AT_TEN_TIMES = 3  # one would pass the 1 GB that a file may hold
MAX_GROWTH = 1.5  # IDs and row numbers grow with the file; holding its spectra would give five or more


def measure(large):
    write_scans("known.csv", 240, labelled=True)
    peer.train("known.csv")
    write_scans("scans.csv", 1)
    yield _beside_peer(ORDERS[False], 1, times_faster=3, rounds=5)
    yield from _from_python(1)
    samples = shrunk(6667, least=10)
    for far_apart, feature in ORDERS.items():
        write_scans("scans.csv", samples // 10, far_apart=far_apart)
        yield _beside_peer(feature, samples // 10, rounds=1)
        if not far_apart:
            yield from _from_python(samples // 10)
        write_scans("scans.csv", samples, far_apart=far_apart)
        yield (usual := _beside_peer(feature, samples, times_faster=3, rounds=2))
        if large:
            yield from () if far_apart else _from_python(samples)
            yield from _at_ten_times(usual, 10 * samples // FILES_AT_TEN_TIMES, far_apart)
    yield from _fused(1, samples // 10, samples)


def _fused(*counts):
    """The two tables are the visible and the near-infrared part of the same scans."""
    for table, span_nm in FUSED_SPANS_NM.items():
        write_scans(table, shrunk(240, least=60), labelled=table == "vis.csv", like="known.csv", span_nm=span_nm)
    run("herbscan-train fit vis.csv --fuse nir.csv --preset gastrodia -o fused.hsm")
    for samples in counts:
        for table, span_nm in FUSED_SPANS_NM.items():
            write_scans(table, samples, like="scans.csv", span_nm=span_nm)
        yield _predict(samples, command=FUSED).figure("herbscan predict --fuse", _size(samples))


def _size(samples):
    return f"{SCANS_A_SAMPLE * samples:,} spectra"


def _predict(samples, *tables, command=PREDICT):
    done = run(command, *tables)
    with Path("answers.csv").open(encoding="utf-8-sig", newline="") as answers:
        averaged = [int(row["scans"]) for row in csv.DictReader(answers)]
    assert averaged == [SCANS_A_SAMPLE] * samples, "each sample must have one row, from all of its scans"
    return done


def _beside_peer(feature, samples, *, rounds, times_faster=None):
    jobs = partial(_predict, samples, "scans.csv"), partial(run, "python -c", peer.SCRIPT, "scans.csv")
    ours, theirs = side_by_side(*jobs, rounds=rounds)
    named, at_most = f"{peer.NAME} in {theirs.peak_mb:.0f} MB", times_faster and theirs.seconds / times_faster
    return ours.figure(feature, _size(samples), peer=named, peer_value=theirs.seconds, at_most=at_most)


def _from_python(samples):
    for statement, setup in zip(CALLS, SETUPS, strict=True):
        yield call(statement, f"from herbscan.appliance.api import predict\n{setup}").figure(statement, _size(samples))


def _at_ten_times(usual, samples_a_file, far_apart):
    tables, samples = [f"part{part}.csv" for part in range(FILES_AT_TEN_TIMES)], FILES_AT_TEN_TIMES * samples_a_file
    for table in tables:
        write_scans(table, samples_a_file, far_apart=far_apart)
    done = _predict(samples, *tables)
    yield done.figure(usual.feature, _size(samples))
    tenth = {"peer": "a tenth of them", "peer_value": usual.peak_mb, "at_most": MAX_GROWTH * usual.peak_mb}
    yield Figure(f"{usual.feature}: memory", "command", _size(samples), done.peak_mb, "MB", **tenth)

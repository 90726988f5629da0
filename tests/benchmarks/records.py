"""Storing a scan, and verify, backup, restore and the trail's pages, in a lab and in one ten times its size.

python -m tests.benchmarks.records [SAMPLES]
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import numpy as np

from herbscan.appliance.lab.backups import Backups
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.trail_reading import TrailFilter, read_trail
from herbscan.appliance.restoring import restore_lab
from herbscan.appliance.scanning.bench import Bench
from herbscan.appliance.typed import Sample
from herbscan.drivers.spectrometer import PACKS
from herbscan.models.method_file import load_method
from herbscan.models.spectra import Spectra

AXIS = np.arange(400.0, 2501, 2)


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def main(folder, samples):
    noise, method_file, stores_s = np.random.default_rng(0), load_method("demo"), []
    with closing(Lab(folder / "lab")) as lab, closing(Bench(lab, "sim:", method_file)) as bench:
        backups = Backups(lab.database)
        for start, size in (0, samples), (samples, 10 * samples):
            for number in range(start, size):
                result_id = lab.begin_result(Sample(f"S{number}"), method_file, "sim:", bench.identity, PACKS, ())
                for pack in range(1, PACKS + 1):
                    scan = Spectra(AXIS, noise.random((1, len(AXIS))))
                    stores_s.append(seconds(lab.add_scan, result_id, pack, scan, None))
            archive = folder / f"{size}.hsbackup"
            print(
                f"{size} simulated samples: a scan stored in {1000 * np.median(stores_s):.1f} ms (median); "
                f"verify {seconds(backups.verify):.2f} s, backup {seconds(backups.back_up, archive):.2f} s, "
                f"restore {seconds(restore_lab, archive, folder / str(size)):.2f} s; "
                f"a page of the trail {1000 * seconds(read_trail, lab.database, TrailFilter()):.0f} ms, "
                f"a sample's {1000 * seconds(read_trail, lab.database, TrailFilter('S1')):.0f} ms"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 300)

"""All that the software adds to a scan: the driver, the gates, the lab's writes to disk, and a third of the answer.

python -m tests.benchmarks.scan_overhead [NANO_METHOD.hsm]

The emulators answer at once and run in this process. docs/emulators.md shows how to train a method for the Nano.
"""

import os
import sys
import tempfile
import threading
import time
from contextlib import closing

import numpy as np

from herbscan.appliance.commands.terminal import TerminalGuide
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.scanning.bench import Bench
from herbscan.appliance.scanning.guide import Person
from herbscan.models.method_file import load_method
from tests.drivers.rigs import EMULATORS

SAMPLES = 100


def main(folder, *nano_method):
    person = Person(TerminalGuide(waits=False), threading.Event())
    for kind, method in zip(EMULATORS, ["demo", *nano_method], strict=False):
        with (
            EMULATORS[kind]() as emulator,
            closing(Lab(f"{folder}/{kind}")) as lab,
            closing(Bench(lab, emulator.url, load_method(method))) as bench,
        ):
            bench.measure("takes the reference", "", person)
            times_ms = []
            for number in range(SAMPLES):
                started = time.perf_counter()
                result = bench.measure(str(number), "", person)
                times_ms.append(1000 * (time.perf_counter() - started) / result.scans)
        print(
            f"{kind}: median {np.median(times_ms):.1f} ms a scan, 95th percentile {np.percentile(times_ms, 95):.1f} ms"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = scratch
        main(scratch, *sys.argv[1:])

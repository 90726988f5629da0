"""Triplicates against each emulator with a fault in one scan of twenty, and the time that the driver adds to a scan.

python -m tests.benchmarks.soak [TRIPLICATES] [asd|nano]

Every scan is of a different known target, so a stale, shifted or damaged spectrum counts as wrong. Time-outs are cut
to 0.2 s. The emulator runs in this process and answers at once, so its own work is part of the time.
"""

import faulthandler
import gc
import os
import sys
import tempfile
import time
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path

import numpy as np

from herbscan.drivers.emulation.faults import MISHAPS, Fault
from herbscan.drivers.spectrometer import InstrumentError
from tests.drivers.rigs import EMULATORS, connected, ignore, is_scan_of, ramp, take_reference

ONE_IN = 20
TRIES = 3
HANG_S = 30


@dataclass
class Tally:
    right: int = 0
    wrong: int = 0
    lost: int = 0
    faults: int = 0
    messages: int = 0
    clean_ms: list = field(default_factory=list)
    longest_s: float = 0.0


def soak(kind, triplicates, after_each=lambda done: None):
    tally, rng, scans_asked = Tally(), np.random.default_rng(0), 0
    faults = cycle(
        sorted(MISHAPS - ({Fault.TRIGGER} if kind == "nano" else set()) | {Fault.SATURATION, Fault.DEAD_LAMP})
    )
    with EMULATORS[kind]() as emulator, connected(emulator) as instrument:
        has_reference = False
        for done in range(1, triplicates + 1):
            for _ in range(TRIES):  # as an operator would, after a message: the tile, then the whole sample again
                verdicts = []
                try:
                    if not has_reference:
                        take_reference(instrument)
                    has_reference = True
                    for _ in range(instrument.begin_sample(str(done))):
                        scans_asked += 1
                        if is_struck := scans_asked % ONE_IN == 0:
                            emulator.faults.strike(next(faults))
                            tally.faults += 1
                        emulator.scene.in_front = target = ramp(rng.uniform(0.1, 1))
                        started = time.perf_counter()
                        try:
                            scan = instrument.scan(ignore)
                        finally:
                            tally.longest_s = max(tally.longest_s, took_s := time.perf_counter() - started)
                        tally.clean_ms += [] if is_struck else [1000 * took_s]
                        verdicts.append(is_scan_of(target, scan))
                        tally.wrong += not verdicts[-1]
                except InstrumentError:
                    tally.messages += 1
                    has_reference = False
                else:
                    break
            tally.right += sum(verdicts)
            tally.lost += 3 - len(verdicts)
            after_each(done)
    return tally


def footprint():
    gc.collect()
    if not (status := Path("/proc/self/statm")).exists():
        return f"{len(gc.get_objects()):,} objects"
    megabytes = int(status.read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
    return f"{megabytes:.1f} MB, {len(gc.get_objects()):,} objects, {len(list(status.with_name('fd').iterdir()))} files"


def main(triplicates="2000", *kinds):
    triplicates, failed = int(triplicates), False

    def after_each(done):
        faulthandler.dump_traceback_later(HANG_S, exit=True)
        if done % max(1, triplicates // 4) == 0:
            print(f"  after {done:,}: {footprint()}", flush=True)

    for kind in kinds or EMULATORS:
        print(kind, flush=True)
        tally = soak(kind, triplicates, after_each)
        median, p99 = np.percentile(tally.clean_ms, [50, 99])
        print(f"  {tally.right:,} right, {tally.wrong} wrong, {tally.lost} lost")
        print(f"  {tally.faults} faults, {tally.messages} messages; the longest scan took {tally.longest_s:.2f} s")
        print(f"  a scan without a fault: median {median:.1f} ms, 99th percentile {p99:.1f} ms", flush=True)
        failed |= bool(tally.wrong or tally.lost)
    return failed


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        sys.exit(main(*sys.argv[1:]))

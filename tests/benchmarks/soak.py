"""Triplicates against each emulator with a fault in one scan of twenty, and the time that the driver adds to a scan.

Every scan is of a different known target, so a stale, shifted or damaged spectrum counts as wrong. Time-outs are cut
to 0.2 s. The emulator runs in this process and answers at once, so its own work is part of the time.

The pair is an ASD and a Nano on USB at one bench, with a fused method and a lab on disk. Only the Nano has faults.
"""

import faulthandler
import gc
import os
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import numpy as np

from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab.store import Lab
from herbscan.drivers.emulation.faults import LINE_FAULTS, Fault
from herbscan.drivers.spectrometer import InstrumentError
from herbscan.models.method_file import load_method
from tests.appliance.made_up import FUSED_GRID, write_method
from tests.benchmarks.figure import Figure
from tests.benchmarks.inputs import draws, shrunk
from tests.drivers.rigs import EMULATORS, connected, hasty_url, ignore, is_scan_of, ramp, take_reference

ONE_IN = 20
TRIES = 3
HANG_S = 30
PAIR = "pair"


@dataclass
class Tally:
    right: int = 0
    wrong: int = 0
    lost: int = 0
    faults: int = 0
    messages: int = 0
    clean_ms: list = field(default_factory=list)
    longest_s: float = 0.0


def faults_of(kind):
    return cycle(
        sorted(
            LINE_FAULTS - ({Fault.TRIGGER} if kind.startswith("nano") else set()) | {Fault.SATURATION, Fault.DEAD_LAMP}
        )
    )


class PairGuide:
    """Puts a new target in front of an emulator for each pack, and strikes the second at every twentieth scan."""

    def __init__(self, emulators, tally):
        self.emulators, self.tally, self.targets = emulators, tally, []
        self._rng, self._faults, self._scans_asked = draws("soak"), faults_of("nano-usb"), 0

    def prepare(self, prompt):
        if prompt.item:
            return
        emulator, self._is_struck = self.emulators[prompt.position], False
        if prompt.pack == 1:
            self._level, self.targets = self._rng.uniform(0.2, 0.9), []
        if prompt.position:
            self._scans_asked += 1
            self._is_struck = self._scans_asked % ONE_IN == 0
        if self._is_struck:
            emulator.faults.strike(next(self._faults))
            self.tally.faults += 1
        emulator.scene.in_front = ramp(self._level * (1 + 0.01 * prompt.pack))  # alike enough to count as packs
        self.targets.append(emulator.scene.in_front)
        self._started = time.perf_counter()

    def progress(self, share, so_far):
        pass

    def stored(self, prompt, scan):
        self.tally.longest_s = max(self.tally.longest_s, took_s := time.perf_counter() - self._started)
        self.tally.clean_ms += [] if self._is_struck else [1000 * took_s]


def soak_pair(triplicates, after_each):
    """An answer that does not rest on three right scans from each instrument counts as wrong."""
    tally = Tally()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        emulators = [stack.enter_context(EMULATORS[kind]()) for kind in ("asd", "nano-usb")]
        lab, guide = stack.enter_context(closing(Lab(folder / "lab"))), PairGuide(emulators, tally)
        method_file = load_method(write_method(folder / "fused.hsm", grid=FUSED_GRID))
        bench = stack.enter_context(closing(Bench(lab, list(map(hasty_url, emulators)), method_file)))
        for done in range(1, triplicates + 1):
            for attempt in range(TRIES):
                try:
                    bench.measure(str(done), "", BenchOperator(guide, Event()), rescan_reason="fault" * bool(attempt))
                except InstrumentError:
                    tally.messages += 1
                if bench.last_result_id is None:
                    continue
                result, scans = lab.result(bench.last_result_id), lab.scans(bench.last_result_id)
                verdicts = list(map(is_scan_of, guide.targets, scans))
                tally.wrong += verdicts.count(False) + bool(result.answer and result.positions != (0, 0, 0, 1, 1, 1))
                tally.lost += len(guide.targets) - len(scans) - (result.answer is None)  # all but the one that failed
                if result.answer:
                    tally.right += sum(verdicts)
                    break
            else:
                tally.lost += 6
            after_each(done)
    return tally


def soak(kind, triplicates, after_each=lambda done: None):
    if kind == PAIR:
        return soak_pair(triplicates, after_each)
    tally, rng, scans_asked, faults = Tally(), draws("soak"), 0, faults_of(kind)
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
    """MB, objects and open files. Linux only."""
    gc.collect()
    megabytes = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
    return megabytes, len(gc.get_objects()), len(list(Path("/proc/self/fd").iterdir()))


def measure(large):
    for kind in (*EMULATORS, PAIR):
        yield from _figures(kind, shrunk(2000, least=4))


def _figures(kind, triplicates):
    footprints = []

    def after_each(done):
        faulthandler.dump_traceback_later(HANG_S, exit=True)
        if done in (triplicates // 4, triplicates):
            footprints.append(footprint())

    tally = soak(kind, triplicates, after_each)
    faulthandler.cancel_dump_traceback_later()
    grown_mb, objects, files = np.diff(footprints, axis=0)[0].tolist()
    for name, value, unit, at_most in (
        ("wrong scans", tally.wrong, "", 0),
        ("lost scans", tally.lost, "", 0),
        ("faults", tally.faults, "", None),
        ("messages", tally.messages, "", None),
        ("the longest scan", tally.longest_s, "s", None),
        ("a clean scan, median", np.median(tally.clean_ms), "ms", None),
        ("a clean scan, 99th percentile", np.percentile(tally.clean_ms, 99), "ms", None),
        ("growth in memory after the first quarter", grown_mb, "MB", None),
        ("growth in objects", objects, "", None),
        ("growth in open files", files, "", None),
    ):
        yield Figure(f"{kind}: {name}", "Python", f"{triplicates:,} triplicates", value, unit, at_most=at_most)

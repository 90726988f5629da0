"""Kills a scanning bench at random moments. Every scan and answer that it had shown must be in the lab, intact.

python -m tests.benchmarks.kills [KILLS [LAB]]

A kill is no power cut: what the system had not yet written to the disk survives it.
"""

import hashlib
import multiprocessing
import random
import sys
import tempfile
import threading
import time
from contextlib import closing, suppress

from herbscan.appliance.audit.verification import verify
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.scanning.bench import Bench
from herbscan.appliance.scanning.guide import Person
from herbscan.models.method_file import load_method


def fingerprint(scan):
    return hashlib.sha256(scan.values.tobytes()).hexdigest()


class Screen:
    def __init__(self, bench, show):
        self._bench, self._show = bench, show

    def prepare(self, step):
        pass

    def progress(self, share, so_far):
        pass

    def stored(self, step, scan):
        if self._bench.last_result_id:
            self._show((self._bench.last_result_id, step.pack, fingerprint(scan)))


def scan_forever(location, life, pipe):
    bench = Bench(Lab(location), "sim:", load_method("demo"))
    person = Person(Screen(bench, pipe.send), threading.Event())
    for number in range(10**6):
        result = bench.measure(f"{life}-{number}", "", person)
        pipe.send((result.id, None, result.answer))


def live_and_die(location, life, share):
    processes = multiprocessing.get_context("fork")
    heard, told = processes.Pipe(duplex=False)
    bench = processes.Process(target=scan_forever, args=(location, life, told))
    bench.start()
    told.close()
    shown, started = [heard.recv()], time.perf_counter()
    while shown[-1][1] is not None:
        shown.append(heard.recv())
    time.sleep(share * (time.perf_counter() - started))  # at this machine's pace, anywhere in the next samples
    assert bench.is_alive(), "the bench ended by itself"
    bench.kill()
    bench.join()
    with suppress(EOFError, OSError):
        while True:
            shown.append(heard.recv())
    return shown


def is_kept(lab, result_id, pack, shown):
    if pack is None:
        return lab.result(result_id).answer == shown
    return [fingerprint(scan) for scan in lab.scans(result_id)[pack - 1 : pack]] == [shown]


def main(kills, location):
    Lab(location).close()
    moments, shown, lost, unclean = random.Random(0), [], 0, 0
    for life in range(kills):
        latest = live_and_die(location, life, moments.uniform(0, 3))
        shown += latest
        with closing(Lab(location)) as lab:
            lost += sum(not is_kept(lab, *seen) for seen in (shown if life == kills - 1 else latest))
            unclean += not verify(lab.database).is_intact
    with closing(Lab(location)) as lab:
        incomplete = sum(result.answer is None for result in lab.results())
    scans = sum(pack is not None for _, pack, _ in shown)
    print(
        f"{kills} kills, {incomplete} of them inside a sample: {scans} scans and {len(shown) - scans} answers shown, "
        f"{lost} lost; verify failed {unclean} times"
    )
    return bool(lost or unclean or not scans)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 200, sys.argv[2] if sys.argv[2:] else scratch))

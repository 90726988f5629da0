"""Opening the window, searches and the queue, in a lab with a million simulated results and in an empty one.

One scanned result is copied in SQL, with no audit entries, so the lab is good for timing and would not verify.
It needs about 2 GB of disk. `python -m tests.benchmarks.million [COUNT]`
"""

import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from herbscan.appliance.commands.terminal import TerminalGuide
from herbscan.appliance.lab.search import PLACES_A_DAY, Queue, Search
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.results.outcome import Outcome
from herbscan.appliance.scanning.bench import Bench
from herbscan.appliance.scanning.guide import Person
from herbscan.models.method_file import load_method

A_DAY, A_LOT, SUPPLIERS, REPEATS = 200, 20, 12, 5
OPEN_WINDOW = """
import sys, time
started = time.perf_counter()
from PySide6.QtWidgets import QApplication
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.window import BenchWindow
application = QApplication([])
window = BenchWindow(Lab(sys.argv[1]))
window.show()
window.session.today_read.connect(lambda _results: window.session.bench and application.exit())
application.exec()
print(time.perf_counter() - started, time.process_time())
window.close()
"""


def scan(lab, sample_id):
    with closing(Bench(lab, "sim:?origin=DJ", load_method("demo"))) as bench:
        started = time.perf_counter()
        bench.measure(sample_id, "DJ", Person(TerminalGuide(waits=False), threading.Event()), lot="first")
        return time.perf_counter() - started


def fill(lab, count):
    """200 results a day up to today, 20 to a lot; one in 50 fails, and all but the last day's are off the queue."""
    scan(lab, "first")
    days_ago, sample, lot = f"(({count} - n) / {A_DAY})", "printf('tm-%07d', n)", f"printf('lot-%05d', n / {A_LOT})"
    supplier, fails = f"printf('supplier %02d', n / {A_LOT} % {SUPPLIERS})", "n % 50 = 0"
    at = f"datetime(at_utc, -{days_ago} || ' days') || '.000000'"
    copies = {
        "results": {"id": "n", "at_utc": at, "sample_id": sample},
        "details": {"result_id": "n", "lot": lot, "supplier": supplier},
        "scans": {"result_id": "n"},
        "endings": {"result_id": "n", "at_utc": at, "answer": f"iif({fails}, replace(answer, 'pass', 'fail'), answer)"},
        "standings": {
            "place": f"(place / {PLACES_A_DAY} - {days_ago}) * {PLACES_A_DAY} + n",
            "result_id": "n",
            "sample": sample,
            "lot": lot,
            "supplier": supplier,
            "outcome": f"iif({fails}, 'fail', 'pass')",
            "queue": f"iif({days_ago}, {Queue.DONE}, iif({fails}, {Queue.DRAFT_EXCEPTION}, {Queue.DRAFT_CLEAN}))",
        },
    }
    with closing(sqlite3.connect(lab.path, isolation_level=None)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA cache_size = -300000")
        for table, changed in copies.items():
            columns = [changed.get(row[1], row[1]) for row in database.execute(f"PRAGMA table_info({table})")]
            database.executescript(
                f"CREATE TEMP TABLE first AS SELECT * FROM {table};"
                f"WITH RECURSIVE numbers(n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}) "
                f"INSERT INTO {table} SELECT {', '.join(columns)} FROM numbers CROSS JOIN first; DROP TABLE first"
            )


def timed(name, call):
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        found = call()
        times.append(1000 * (time.perf_counter() - started))
    print(f"{name:52} {len(found):4} rows  median {median(times):5.0f} ms  worst {max(times):5.0f} ms")


def main(count):
    middle = date.today() - timedelta(days=count // A_DAY // 2)
    searches = {
        "newest page": Search(),
        "one sample": Search(sample=f"TM-{count // 2:07}"),
        "start of a sample ID, rare": Search(sample=f"TM-{count // 2:07}"[:-3]),
        "start of a sample ID, in the oldest tenth only": Search(sample=f"TM-{count // 20:07}"[: -len(str(count)) + 2]),
        "no such sample": Search(sample="absent"),
        "one lot": Search(lot=f"LOT-{count // A_LOT // 2:05}"),
        "one supplier": Search(supplier="Supplier 07"),
        "a supplier's fails in an old year": Search(
            supplier="Supplier 07", outcome=Outcome.FAIL, since=middle, until=middle + timedelta(days=365)
        ),
        "a supplier and a verdict that never occurs": Search(supplier="Supplier 07", outcome=Outcome.CONFIRM),
        "start of every supplier, and fail": Search(supplier="Supp", outcome=Outcome.FAIL),
        "a supplier and the start of every lot": Search(lot="LOT", supplier="Supplier 07"),
        "fails": Search(outcome=Outcome.FAIL),
        "one old day": Search(since=middle, until=middle),
    }
    with tempfile.TemporaryDirectory() as folder:
        with closing(Lab(empty := Path(folder, "empty"))), closing(Lab(full := Path(folder, "full"))) as lab:
            fill(lab, count)
            print(f"{count:,} simulated results, {lab.path.stat().st_size / 1e9:.1f} GB")
            for name, wanted in searches.items():
                timed(name, lambda wanted=wanted: lab.search(wanted))
            deep = lab.result(count // 10)
            timed("a page nine tenths back", lambda: lab.search(Search(), after=deep))
            timed("the queue", lambda: lab.queue(200).results)
            print(f"scanning and storing a sample: {1000 * min(scan(lab, f'new {n}') for n in range(3)):.0f} ms")
        opened = {empty: [], full: []}
        for place in [empty, full] * 3:
            command, offscreen = [sys.executable, "-c", OPEN_WINDOW, place], {"QT_QPA_PLATFORM": "offscreen"}
            done = subprocess.run(command, env=os.environ | offscreen, capture_output=True, check=True)
            opened[place].append([float(seconds) for seconds in done.stdout.split()])
        for place, runs in opened.items():
            wall_s, cpu_s = map(min, zip(*runs, strict=True))
            print(f"window ready, {place.name} lab, best of three: {wall_s:.2f} s, {cpu_s:.2f} s of CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)

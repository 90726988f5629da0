"""Searches, the queue and the window's launch, in a lab of 100,000 simulated results and then of a million.

Scanning them would take hours, so one result is copied in SQL, with no audit entries: the lab would not verify.
A million need about 2 GB of disk.
"""

import sqlite3
from contextlib import closing
from datetime import date, timedelta
from functools import partial
from statistics import median

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.lots import lot_status
from herbscan.appliance.lab.search import PLACES_PER_DAY, QueueSection, Search, SortKey, SortOrder
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.lot_summary import lot_exceptions
from herbscan.models.method_file import load_method
from tests.benchmarks.figure import Figure
from tests.benchmarks.inputs import sizes
from tests.benchmarks.labs import copy_first_row, later_ids, unattended
from tests.benchmarks.timing import in_process
from tests.benchmarks.window import display, launch

A_DAY, A_LOT, SUPPLIERS, PRODUCTS, REPEATS = 200, 20, 12, 100, 5


def scan(lab, sample_id):
    with closing(Bench(lab, "sim:?origin=DJ", load_method("demo"))) as bench:
        return in_process(partial(bench.measure, sample_id, "DJ", unattended(), lot="first"))


def fill(lab, count):
    """200 results a day up to today, 20 to a lot, which the index gives to 100 products in turn.

    One in 50 fails, and all but the last day's are off the queue.
    """
    scan(lab, "a")  # the simulator makes each ID its own powder, and this one passes
    days_ago, sample, lot = f"(({count} - n) / {A_DAY})", "printf('tm-%07d', n)", f"printf('lot-%05d', n / {A_LOT})"
    supplier, fails = f"printf('supplier %02d', n / {A_LOT} % {SUPPLIERS})", "n % 50 = 0"
    at = f"datetime(at_utc, -{days_ago} || ' days') || '.000000'"
    copies = {
        "results": {"id": "n", "at_utc": at, "sample_id": sample},
        "details": {"result_id": "n", "lot": lot, "supplier": supplier},
        "scans": {"result_id": "n"},
        "endings": {"result_id": "n", "at_utc": at, "answer": f"iif({fails}, replace(answer, 'pass', 'fail'), answer)"},
        "standings": {
            "place": f"(place / {PLACES_PER_DAY} - {days_ago}) * {PLACES_PER_DAY} + n",
            "result_id": "n",
            "sample": sample,
            "lot": lot,
            "supplier": supplier,
            "product": f"iif(n / {A_LOT} % {PRODUCTS}, printf('product %02d', n / {A_LOT} % {PRODUCTS}), product)",
            "outcome": f"iif({fails}, 'fail', 'pass')",
            "decision": f"iif({fails}, 'fail', 'pass')",
            "value": "n * 7919 % 10007 / 1000.0",
            "queue": f"iif({days_ago}, {QueueSection.DONE}, "
            f"iif({fails}, {QueueSection.DRAFT_EXCEPTION}, {QueueSection.DRAFT_CLEAN}))",
        },
    }
    with closing(sqlite3.connect(lab.path, isolation_level=None)) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; PRAGMA cache_size = -300000")
        for table, changed in copies.items():
            copy_first_row(database, table, later_ids(count), changed)


def _searches(count):
    middle = date.today() - timedelta(days=count // A_DAY // 2)
    return {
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
        "one product": Search(product="product 07"),
        "a product's fails": Search(product="product 05", outcome=Outcome.FAIL),
        "a product and a supplier": Search(product="product 07", supplier="Supplier 07"),
        "a product and a supplier that never meet": Search(product="product 07", supplier="Supplier 08"),
        "all, by value": Search(order=SortOrder(SortKey.VALUE)),
        "all, by supplier": Search(order=SortOrder(SortKey.SUPPLIER, descending=True)),
        "a product, by value": Search(product="product 07", order=SortOrder(SortKey.VALUE)),
        "a supplier, by value": Search(supplier="Supplier 07", order=SortOrder(SortKey.VALUE)),
        "passes, by lot": Search(outcome=Outcome.PASS, order=SortOrder(SortKey.LOT)),
        "one old day": Search(since=middle, until=middle),
    }


def measure(large):
    for count in sizes(100_000, large, least=2000):
        size = f"{count:,} results"
        with closing(Lab(folder := f"lab{count}")) as lab:
            fill(lab, count)
            jobs = {f"Search: {name}": partial(lab.search, wanted) for name, wanted in _searches(count).items()}
            jobs["A page nine tenths back"] = partial(lab.search, Search(), after=lab.result(count // 10))
            jobs["The queue"] = partial(lab.queue, 200)
            lot = register_lot(lab, f"lot-{count // A_LOT // 2:05}", "gastrodia", A_LOT)
            jobs["A lot's page"] = lambda lot=lot, lab=lab: lot_exceptions(lot_status(lab, lot))
            for name, job in jobs.items():
                yield Figure(name, "Python", size, 1000 * median(in_process(job) for _ in range(REPEATS)), "ms")
            stored_ms = 1000 * min(scan(lab, f"new {number}") for number in range(REPEATS))
            yield Figure("Scanning and storing a sample", "Python", size, stored_ms, "ms")
        with display():
            yield from launch.figures(folder, size, large)

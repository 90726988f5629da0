"""Searches, the queue and the window's launch, in a lab of 100,000 simulated results and then of a million.

Scanning them would take hours, so one result is copied in SQL, with no audit entries: the lab would not verify.
The rows are then copied to a PostgreSQL server of the suite's own, on loopback. A million need about 4 GB of disk.
"""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from functools import partial
from statistics import median

import psycopg

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.lots import lot_status, lot_statuses
from herbscan.appliance.lab.search import PLACES_PER_DAY, QueueSection, Search, SortKey, SortOrder
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.lot_summary import lot_exceptions
from herbscan.models.method_file import load_method
from tests.appliance.postgres import running_server
from tests.benchmarks.figure import Figure
from tests.benchmarks.inputs import sizes
from tests.benchmarks.labs import copy_first_row, later_ids, unattended
from tests.benchmarks.timing import in_process
from tests.benchmarks.window import display, launch

A_DAY, A_LOT, SUPPLIERS, PRODUCTS, REPEATS = 200, 20, 12, 100, 5
LISTED_LOTS = 50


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


def copy_to_server(filled, lab, url):
    """Give a new lab on a server the same results."""
    scan(lab, "a")
    with closing(sqlite3.connect(filled.path)) as source, psycopg.connect(url, autocommit=True) as server:
        server.execute("SET session_replication_role = replica")  # checking foreign keys would take minutes
        for table in "results", "details", "scans", "endings", "standings":
            rows = source.execute(f"SELECT * FROM {table} WHERE {'id' if table == 'results' else 'result_id'} > 1")
            columns = ", ".join(f'"{column[0]}"' for column in rows.description)
            with server.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        server.execute("SELECT setval('results_id_seq', max(id)) FROM results")
        server.execute("VACUUM ANALYZE")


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
        with closing(Lab(folder := f"lab{count}")) as lab, running_server() as server:
            fill(lab, count)
            with closing(Lab(url := server.new_database())) as on_server:
                copy_to_server(lab, on_server, url)
                yield from _figures(lab, count)
                for figure in _figures(on_server, count):
                    yield replace(figure, feature=f"PostgreSQL: {figure.feature}")
        with display():
            yield from launch.figures(folder, f"{count:,} results", large)


def _figures(lab, count):
    size = f"{count:,} results"
    jobs = {f"Search: {name}": partial(lab.search, wanted) for name, wanted in _searches(count).items()}
    jobs["A page nine tenths back"] = partial(lab.search, Search(), after=lab.result(count // 10))
    jobs["The queue"] = partial(lab.queue, 200)
    lots = [register_lot(lab, f"lot-{count // A_LOT // 3 + n:05}", "gastrodia", A_LOT) for n in range(LISTED_LOTS)]
    jobs["A lot's page"] = lambda: lot_exceptions(lot_status(lab, lots[0]))
    jobs[f"The decisions of {LISTED_LOTS} lots"] = lambda: [status.decision for status in lot_statuses(lab, lots)]
    for name, job in jobs.items():
        yield Figure(name, "Python", size, 1000 * median(in_process(job) for _ in range(REPEATS)), "ms")
    stored_ms = 1000 * min(scan(lab, f"new {number}") for number in range(REPEATS))
    yield Figure("Scanning and storing a sample", "Python", size, stored_ms, "ms")

"""The search index is no record, but an edit there could hide a result from QA's queue."""

from collections.abc import Callable, Iterator

from sqlalchemy import select

from herbscan.appliance.audit.verification import Fault, Problem
from herbscan.appliance.lab import search, trail
from herbscan.appliance.lab.access import Access, Right
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.reading import Reader
from herbscan.appliance.lab.schema import results, standings

BATCH = 500


def index_problems(database: Database, tick: Callable[[], object]) -> Iterator[Problem]:
    reader, last = Reader(), 0
    while True:
        tick()
        with database.transaction() as connection:
            ids = connection.scalars(
                select(results.c.id).where(results.c.id > last).order_by(results.c.id).limit(BATCH)
            )
            found = reader.by_id(connection, list(ids))
            if not found:
                return
            listed = select(standings).where(standings.c.result_id.between(last + 1, found[-1].id))
            rows = {tuple(row) for row in connection.execute(listed)}
        due = {tuple(standing[column.name] for column in standings.c) for standing in map(search.standing, found)}
        for result_id in dict.fromkeys(row[1] for row in rows ^ due):
            yield Problem(Fault.INDEX, standings.name, trail.key_text([result_id]))
        last = found[-1].id


def reindex(database: Database) -> None:
    Access(database).require(Right.READ_TRAIL)
    with database.transaction(writes=True) as connection:
        connection.execute(standings.delete())
        reader = Reader()
        while search.catch_up(connection, reader):
            pass

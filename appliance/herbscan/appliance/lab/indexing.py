"""Keeping the search index in step with the results, and checking that it is."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, func, select

from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.entities import Result, SampleKey
from herbscan.appliance.lab.reading import ResultReader, batches
from herbscan.appliance.lab.schema import method_index, results, search_index
from herbscan.appliance.lab.search import QueueSection, place_of_result
from herbscan.appliance.records.typed_text import search_key

REBUILD_BATCH_SIZE = 5000
CHECK_BATCH_SIZE = 500


def refresh(connection: Connection, reader: ResultReader, keys: Collection[SampleKey]) -> list[Result]:
    """Rewrite the index rows of these samples, and return their attempts. Call it in a change's transaction."""
    _write(connection, attempts := reader.of_samples(connection, keys))
    return attempts


def unindexed_ids(connection: Connection) -> list[int]:
    """Return the next batch of result IDs that the index lacks, as after a migration or a restore."""
    last = connection.scalar(select(func.max(search_index.c.result_id))) or 0
    return _ids_after(connection, last, REBUILD_BATCH_SIZE)


def catch_up(connection: Connection, reader: ResultReader) -> bool:
    """Index one batch of the missing results, and return whether there were any."""
    _write(connection, batch := reader.by_id(connection, unindexed_ids(connection)))
    return bool(batch)


def index_row(result: Result) -> dict[str, Any]:
    if result.held:
        queue = QueueSection.EXCEPTION
    elif result.draft:
        queue = QueueSection.DRAFT_EXCEPTION if result.flags else QueueSection.DRAFT_CLEAN
    else:
        queue = QueueSection.DONE if result.signed else QueueSection.EXCEPTION if result.flags else QueueSection.CLEAN
    return {
        "place": place_of_result(result),
        "result_id": result.id,
        "sample": search_key(result.sample_id),
        "lot": search_key(result.lot),
        "supplier": search_key(result.supplier),
        "product": search_key(result.product),
        "outcome": result.outcome.value,
        "decision": result.final.outcome.value,
        "value": result.value_of(result.main_content),
        "simulated": result.simulated,
        "counts": result.counts,
        "signed": result.signed,
        "held": result.held,
        "queue": queue.value,
        "id_scope": result.id_scope,
    }


def rebuild(database: Database) -> None:
    with database.transaction(writes=True) as connection:
        connection.execute(search_index.delete())
        connection.execute(method_index.delete())
        reader = ResultReader()
        while catch_up(connection, reader):
            pass


def misindexed(database: Database, tick: Callable[[], object]) -> Iterator[int]:
    """Yield the IDs of results whose index rows are not what the records give. `tick` may raise to stop."""
    reader, last_id = ResultReader(), 0
    while True:
        tick()
        with database.transaction() as connection:
            batch = reader.by_id(connection, _ids_after(connection, last_id, CHECK_BATCH_SIZE))
            if not batch:
                return
            query = select(search_index).where(search_index.c.result_id.between(last_id + 1, batch[-1].id))
            actual = {tuple(row) for row in connection.execute(query)}
        expected = {tuple(row[column.name] for column in search_index.c) for row in map(index_row, batch)}
        yield from dict.fromkeys(result_id for _place, result_id, *_rest in actual ^ expected)
        last_id = batch[-1].id


def _ids_after(connection: Connection, last_id: int, limit: int) -> list[int]:
    return list(
        connection.scalars(select(results.c.id).where(results.c.id > last_id).order_by(results.c.id).limit(limit))
    )


def _write(connection: Connection, changed: Sequence[Result]) -> None:
    for batch in batches(changed):
        connection.execute(search_index.delete().where(search_index.c.result_id.in_([result.id for result in batch])))
        connection.execute(search_index.insert(), [index_row(result) for result in batch])

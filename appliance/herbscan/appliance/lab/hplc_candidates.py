"""Finds the results that call for HPLC, by their outcome or by the random draw."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Text, cast, exists, literal, or_, select

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.reading import batches
from herbscan.appliance.lab.schema import assays, audit, endings, results, reviews, search_index
from herbscan.appliance.lab.search import scanned_since
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.outcome import Outcome

DRAWN_PERCENT = 5
# The hash of an answer's row covers its every digit and the microsecond at which it was stored. Nobody knows it
# before the scan, and the trail keeps it from being changed afterwards.
DRAWN_BELOW = f"{16**8 * DRAWN_PERCENT // 100:08x}"


class SamplingRule(NamedTuple):
    """Which results go to HPLC. A result is drawn if the hash of its answer's row sorts below `drawn_below`."""

    always: Sequence[Outcome]
    if_drawn: Sequence[Outcome]
    drawn_below: str


def hplc_candidates(lab: Lab, rule: SamplingRule, since: date, *, simulated: bool) -> Iterator[tuple[Result, bool]]:
    """Yield the attempts that the rule selects or HPLC left undecided, oldest first, each with whether it was drawn."""
    outcome, result_id = search_index.c.outcome, search_index.c.result_id
    # Only a first filter: the values that are yielded go by the sample ID as amended.
    has_verdict = exists().where(
        assays.c.result_id == result_id,
        assays.c.verdict.is_not(None),
        ~exists().where(reviews.c.result_id == assays.c.result_id, reviews.c.field == "sample_id"),
    )
    is_selected = or_(
        outcome.in_(rule.always),
        outcome.in_(rule.if_drawn) & _is_drawn(result_id, rule.drawn_below),
        result_id.in_(select(assays.c.result_id).where(assays.c.verdict.is_(None))),
    )
    query = select(result_id).where(scanned_since(since), search_index.c.simulated == simulated)
    with lab.database.transaction() as connection:
        result_ids = list(connection.scalars(query.where(is_selected, ~has_verdict).order_by(search_index.c.place)))
    for batch in batches(result_ids):
        with lab.database.transaction() as connection:
            attempts, drawn = lab.reader.by_id(connection, batch), read_drawn_ids(connection, batch, rule.drawn_below)
        yield from ((result, result.id in drawn) for result in attempts)


def read_drawn_ids(connection: Connection, result_ids: Sequence[int], drawn_below: str) -> set[int]:
    """Return those that were drawn. The draw ignores the outcome, so they are a fair sample, borderline or not."""
    query = select(results.c.id).where(_is_drawn(results.c.id, drawn_below))
    return {
        result_id
        for batch in batches(result_ids)
        for result_id in connection.scalars(query.where(results.c.id.in_(batch)))
    }


def _is_drawn(result_id: ColumnElement[int], drawn_below: str) -> ColumnElement[bool]:
    key = literal("[", Text) + cast(result_id, Text) + "]"
    return exists().where(audit.c.table_name == endings.name, audit.c.row_key == key, audit.c.row_sha256 < drawn_below)

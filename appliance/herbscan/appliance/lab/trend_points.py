"""Reads the samples that a trend shows: each counted attempt's day, supplier, lot, decision and value."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from pydantic_core import from_json
from sqlalchemy import exists, select

from herbscan.appliance.lab.failed_checks import IS_FINAL
from herbscan.appliance.lab.schema import assays, details, dispositions, endings, results, reviews, search_index
from herbscan.appliance.lab.search import day_of, scanned_since
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.typed_text import search_key
from herbscan.models.product import Content

READ_AT_ONCE = 5000


class TrendPoint(NamedTuple):
    """One sample. `value` is by HPLC where it was measured, and None where it was withheld or is in another unit."""

    day: date
    result_id: int
    supplier: str
    lot: str
    outcome: Outcome
    value: float | None


def trend_points(
    lab: Lab, product: str, content: Content | None, since: date, *, simulated: bool, supplier: str = ""
) -> Iterator[TrendPoint]:
    """Yield a product's samples, oldest first, except those that QA withdrew.

    Whole results take ten times as long to assemble as these columns, so only amended and assayed ones are read whole.
    """
    index, result_id = search_index.c, search_index.c.result_id
    is_changed = exists().where(reviews.c.result_id == result_id, reviews.c.field.is_not(None)) | exists().where(
        assays.c.sample_id == results.c.sample_id, assays.c.id_scope.is_not_distinct_from(results.c.id_scope)
    )
    stored = details.c.supplier, details.c.lot, results.c.method_sha256, endings.c.answer
    query = (
        select(index.place, result_id, index.decision, is_changed.label("is_changed"), *stored)
        .select_from(search_index.join(results, results.c.id == result_id).join(endings))
        .outerjoin(details, details.c.result_id == result_id)
        .where(index.product == search_key(product), index.counts, index.simulated == simulated)
        .where(~exists().where(dispositions.c.result_id == result_id, IS_FINAL))
        .where(*[index.supplier + "" == search_key(supplier)] * bool(supplier))
        .order_by(index.place)
        .limit(READ_AT_ONCE)
    )
    is_unread, wanted = scanned_since(since), content and (content.name, content.unit)
    while True:
        with lab.database.transaction() as connection:
            if not (rows := connection.execute(query.where(is_unread)).all()):
                return
            changed = {
                result.id: result
                for result in lab.reader.by_id(connection, [row.result_id for row in rows if row.is_changed])
            }
            has_content = {
                sha256: wanted
                in [(one.name, one.unit) for one in lab.reader.method(connection, sha256).product.contents]
                for sha256 in {row.method_sha256 for row in rows}
            }
        for place, number, decision, _is_changed, name, lot, sha256, answer_json in rows:
            result, value = changed.get(number), None
            if content and has_content[sha256]:
                predicted = from_json(answer_json)["contents"].get(content.name, [None])[0]
                value = result.value_of(content.name) if result else predicted
            name, lot = (result.supplier, result.lot) if result else (name or "", lot or "")
            yield TrendPoint(day_of(place), number, name, lot, Outcome(decision), value)
        is_unread = index.place > rows[-1].place

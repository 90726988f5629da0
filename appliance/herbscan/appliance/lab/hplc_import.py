"""Looks up the samples that an HPLC sheet names, and stores its values with the holds that they call for."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from herbscan.appliance.lab import indexing, reviewing
from herbscan.appliance.lab.access import User
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.failed_checks import barred_results
from herbscan.appliance.lab.hold_reasons import OVERTURNED, is_held_for
from herbscan.appliance.lab.review_records import ReviewAction
from herbscan.appliance.lab.rows import add, stamp
from herbscan.appliance.lab.schema import assays, methods, results
from herbscan.appliance.lab.search import ids_in_lots, ids_of_samples
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.assay import Amount, amounts_text
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import search_key
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.product import Content
from herbscan.models.verdict import Verdict

RECENT_IDS = 5000


class NewAssay(NamedTuple):
    """HPLC values to store. `result` is the record as the user saw it in the preview."""

    result: Result
    contents: dict[str, Amount]
    verdict: Verdict | None


def sheet_hints(lab: Lab) -> tuple[list[Content], set[str]]:
    """Return every method's contents and the recent sample IDs, by which a sheet's columns are recognised."""
    with lab.database.transaction() as connection:
        known = [lab.reader.method(connection, sha256) for sha256 in connection.scalars(select(methods.c.sha256)).all()]
        recent = set(connection.scalars(select(results.c.sample_id).order_by(results.c.id.desc()).limit(RECENT_IDS)))
    return [content for method in known for content in method.product.contents], recent


def find_attempts(lab: Lab, samples: Collection[SampleDetails]) -> list[Result]:
    """Return the attempts with these IDs in any spelling: those in the lot that a sample names, or else all."""
    with lab.database.transaction() as connection:
        attempts = lab.reader.by_id(connection, ids_in_lots(connection, samples))
        found = {(search_key(result.sample_id), search_key(result.lot)) for result in attempts}
        others = {one.sample_id for one in samples if (search_key(one.sample_id), search_key(one.lot)) not in found}
        ids = {*ids_of_samples(connection, others), *(result.representative_id for result in attempts)}
        return attempts + lab.reader.by_id(connection, sorted(ids - {result.id for result in attempts}))


def add_assays(
    lab: Lab, new_assays: Sequence[NewAssay], *, source: str, source_sha256: str, user: User | None, reason: str
) -> None:
    """Store all the values or, if any sample has changed since the preview, none."""
    by_result = {new.result.id: new for new in new_assays}
    with lab.database.transaction(writes=True) as connection:
        current = lab.reader.required(connection, by_result)
        for result in current:
            new = by_result[result.id]
            if result.assay != new.result.assay or result.sample != new.result.sample:
                raise HerbscanError(
                    _("{sample} has changed meanwhile. Open the sheet again.", sample=new.result.sample_id)
                )
            assay_id = add(
                connection,
                assays,
                result_id=result.id,
                sample_id=result.sample_id,
                id_scope=result.id_scope,
                simulated=result.simulated,
                method_sha256=result.method_sha256,
                instrument_model=result.instrument_model,
                instrument_serial=result.instrument_serial,
                contents={name: amount._asdict() for name, amount in new.contents.items()},
                basis=result.method.product.basis,
                verdict=new.verdict,
                source=source,
                source_sha256=source_sha256,
                author=user.name if user else None,
                reason=reason,
                **stamp(),
            )
            _note_on_attempts(lab, connection, result, new.contents, assay_id, user, reason)
        indexing.refresh(connection, lab.reader, {result.key for result in current})
        failed_ids = {new.result.id for new in new_assays if new.verdict == Verdict.FAIL}
        _update_holds(lab, connection, current, failed_ids, user, reason or source)


def _note_on_attempts(
    lab: Lab,
    connection: Connection,
    result: Result,
    contents: dict[str, Amount],
    assay_id: int,
    user: User | None,
    reason: str,
) -> None:
    """Put new HPLC values, and those that they replace, in the history of each attempt. That ends its signature."""
    product, before = result.method.product, result.assay.contents if result.assay else {}
    replaced = {name: amount for name, amount in before.items() if contents.get(name, amount)[:2] != amount[:2]}
    new = {name: amount for name, amount in contents.items() if name in replaced or name not in before}
    change = {
        "old": amounts_text(product, replaced, to_store=True),
        "new": amounts_text(product, new, to_store=True),
        "assay_id": assay_id,
    }
    others = [attempt.id for attempt in result.history if attempt.id != result.id]
    for attempt in [result, *lab.reader.by_id(connection, others)]:
        reviewing.add_review(connection, attempt, ReviewAction.ASSAY, user, reason, **change)


def _update_holds(
    lab: Lab, connection: Connection, assayed: list[Result], failed_ids: set[int], user: User | None, reason: str
) -> None:
    """Hold each pass that HPLC has overturned, so that it cannot go into a report. Release it after a correction."""
    overturned = [result for result in assayed if result.id in failed_ids and result.outcome == Outcome.PASS]
    reviewing.change_hold(lab, connection, overturned, ReviewAction.HOLD, user, OVERTURNED)
    corrected = [result for result in assayed if result.id not in failed_ids and is_held_for(result, OVERTURNED)]
    still_held = barred_results(connection, corrected)  # a failed check keeps these on hold, whatever HPLC says
    released = [result for result in corrected if result.id not in still_held]
    reviewing.change_hold(lab, connection, released, ReviewAction.RELEASE, user, reason)

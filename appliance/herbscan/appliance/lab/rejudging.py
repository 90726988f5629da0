"""Storing a second judgement of a result's scans, under another product. Both results stay on record."""

from dataclasses import replace

from sqlalchemy import select

from herbscan.appliance.lab import indexing, reviewing
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.reading import answer_adapter
from herbscan.appliance.lab.rescans import require_rescan_allowed
from herbscan.appliance.lab.review_records import ReviewAction
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add, stamp
from herbscan.appliance.lab.sample_identity import known_samples
from herbscan.appliance.lab.schema import endings, further_instruments, results, scans
from herbscan.appliance.lab.specifications import Specification, read_specifications
from herbscan.appliance.lab.store import Lab, add_attempt
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import checked_reason
from herbscan.models.answer import Answer
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile


def add_rejudged(
    lab: Lab,
    seen: Result,
    sample: SampleDetails,
    method_file: MethodFile,
    specification: Specification,
    answer: Answer,
    reason: str,
) -> int:
    """Store `answer` as a new result with the same scans, instrument and operator, and return its ID."""
    user, reason, product = lab.access.require(Right.AMEND), checked_reason(reason), method_file.method.product.name
    with lab.database.transaction(writes=True) as connection:
        [old] = lab.reader.required(connection, [seen.id])
        if old.state != seen.state or read_specifications(connection, product)[-1] != specification:
            raise HerbscanError(_("Result {number} has changed meanwhile. Look at it again.", number=old.id))
        if old.rejudged_as or old.product == product or answer.simulated != old.simulated:
            raise HerbscanError(
                _(
                    "Result {number} cannot be judged again under {product}. Scan the sample again.",
                    number=old.id,
                    product=product,
                )
            )
        is_routine = old.final.outcome != Outcome.FAIL and not (old.signed or old.held)
        if user and Right.REVIEW not in user.role.rights and not (is_routine and old.operator == user.name):
            raise AccessError(
                _("Only QA may judge again a result that failed, is signed or held, or is someone else's. Ask QA.")
            )
        reviewing.refuse_barred(connection, [old])
        known = known_samples(connection, lab.reader, replace(sample, product=product), simulated=old.simulated)
        require_rescan_allowed(known, reason, user)
        scanned = connection.execute(select(results).where(results.c.id == old.id)).one()._asdict()
        del scanned["id"]
        noted = {
            "operator": old.operator,
            "rescan_reason": reason if known.candidates else "",
            "bench": old.bench or None,
            "instrument_name": old.instruments[0].name or None,
            "rejudges": old.id,
        }
        result_id = add_attempt(connection, sample, method_file, known, scanned, noted)
        for table in further_instruments, scans:
            for row in connection.execute(select(table).filter_by(result_id=old.id).order_by(*table.primary_key)).all():
                add(connection, table, **row._asdict() | {"result_id": result_id})
        add(connection, endings, result_id=result_id, answer=answer_adapter().dump_json(answer).decode(), **stamp())
        reviewing.add_review(connection, old, ReviewAction.REJUDGE, user, reason, old=product, new=str(result_id))
        indexing.refresh(connection, lab.reader, {old.key, known.key})
    return result_id

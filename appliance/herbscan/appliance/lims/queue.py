"""Decides which records the LIMS has yet to be sent, and queues them. No folder is touched here."""

from functools import partial
from typing import NamedTuple

from herbscan.appliance.lab.hold_reasons import OVERTURNED, is_held_for
from herbscan.appliance.lab.lims_lot_queue import LotCandidate, queue_lot_records
from herbscan.appliance.lab.lims_queue import ExportCandidate, LimsRecord, RecordStatus, queue_records
from herbscan.appliance.lab.numbering import next_number
from herbscan.appliance.lab.review_records import ReviewAction
from herbscan.appliance.lab.reviewing import altered_text
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lims.format import (
    RecordEvent,
    final_content,
    identity_content,
    lot_content,
    lot_notice_content,
    notice_content,
    time_text,
)
from herbscan.appliance.records import clock
from herbscan.models.command import warn

UID_DIGITS = 12


class ExportState(NamedTuple):
    """A record's status and the reason for it. The fields are named as in the export."""

    status: RecordStatus
    reason_code: str | None = None
    reason: str | None = None


def queue_changes(lab: Lab, *, simulated: bool, unattended: bool = False) -> int:
    """Queue a record of each result and lot that has changed since its last one, and return how many."""
    takes_drafts = simulated and not lab.access.has_accounts
    next_record = partial(_next_record, takes_drafts=takes_drafts)
    count = queue_records(lab, next_record, simulated=simulated, takes_drafts=takes_drafts, unattended=unattended)
    next_lot_record = partial(_next_lot_record, simulated=simulated)
    return count + queue_lot_records(lab, next_lot_record, simulated=simulated, unattended=unattended)


def _next_record(candidate: ExportCandidate, *, takes_drafts: bool) -> LimsRecord | None:
    """Make a result's next record, or return None if the last one still holds."""
    state = _export_state(candidate, takes_drafts=takes_drafts)
    last = candidate.history[-1] if candidate.history else None
    if state.status == RecordStatus.FINAL:
        final = next((record for record in reversed(candidate.history) if record["status"] == RecordStatus.FINAL), {})
        content = final_content(candidate.result)
        is_same = bool(final) and all(final.get(name, value) == value for name, value in content.items())
        if last and is_same and last["status"] == RecordStatus.FINAL:
            return None
        event = RecordEvent.RELEASE if is_same else RecordEvent.AMENDMENT if last else RecordEvent.NEW
        if event == RecordEvent.AMENDMENT:
            state = _amended_state(candidate, final, content)
    elif (last and last["status"] != state.status) or (candidate.may_be_final and not candidate.result.draft):
        content = notice_content(last or identity_content(candidate.result))
        event = RecordEvent.HOLD if state.status == RecordStatus.HELD else RecordEvent.WITHDRAWAL
    else:
        return None
    uid = last["result_uid"] if last else _uid(candidate.result.simulated, candidate.result.id, candidate.trail_sha256)
    return _envelope("result_uid", uid, last, candidate.first_revision, event, state) | content


def _next_lot_record(candidate: LotCandidate, *, simulated: bool) -> LimsRecord | None:
    """Make a lot's next record: final while a signature is in force, and a hold once that has ended."""
    status, last = candidate.status, candidate.last
    was_final = last is not None and last["status"] == RecordStatus.FINAL
    if (signature := status.signature) and status.simulated == simulated and not candidate.is_altered:
        content, state = lot_content(status), ExportState(RecordStatus.FINAL, None, signature.reason or None)
        if last and was_final and last["signature_id"] == signature.id:
            return None
        event = RecordEvent.AMENDMENT if last else RecordEvent.NEW
    elif was_final or candidate.may_be_final:
        content, event = lot_notice_content(status.lot, simulated), RecordEvent.HOLD
        state = ExportState(RecordStatus.HELD, "record_changed" if candidate.is_altered else "awaiting_signature")
    else:
        return None
    uid = _uid(simulated, f"LOT-{status.lot.id}", candidate.trail_sha256)
    return _envelope("lot_uid", uid, last, candidate.first_revision, event, state) | content


def _envelope(
    uid_key: str, uid: str, last: LimsRecord | None, first_revision: int, event: RecordEvent, state: ExportState
) -> LimsRecord:
    """Return the fields that open the record after `last`, for a result or a lot."""
    revision = next_number(last["revision"] if last else 0, first_revision)
    identity = {"record_id": f"{uid}-r{revision}", uid_key: uid, "revision": revision, "event": event.value}
    return identity | state._asdict() | {"recorded_at": time_text(clock.now())}


def _export_state(candidate: ExportCandidate, *, takes_drafts: bool) -> ExportState:
    result = candidate.result
    if candidate.withdrawal:
        disposition, reason = candidate.withdrawal
        return ExportState(RecordStatus.WITHDRAWN, "retest" if disposition == "retest" else "failed_check", reason)
    if not result.counts:
        return ExportState(RecordStatus.WITHDRAWN, "superseded")
    if candidate.is_doubted:
        return ExportState(RecordStatus.HELD, "failed_check")
    if result.hold and not is_held_for(result, OVERTURNED):  # an overturned pass only awaits its signature as a fail
        return ExportState(RecordStatus.HELD, "on_hold", result.hold.reason)
    if not result.signature:
        return ExportState(RecordStatus.FINAL) if takes_drafts else ExportState(RecordStatus.HELD, "awaiting_signature")
    if candidate.is_altered:
        warn(altered_text(result.id))
        return ExportState(RecordStatus.HELD, "record_changed")
    return ExportState(RecordStatus.FINAL)


def _amended_state(candidate: ExportCandidate, final: LimsRecord, content: LimsRecord) -> ExportState:
    """Say why `content` differs from the last `final` record."""
    result, assay = candidate.result, candidate.result.assay
    if final and final["values"] != content["values"]:
        return ExportState(RecordStatus.FINAL, "hplc", (assay.reason or None) if assay else None)
    change = result.last(ReviewAction.AMEND, ReviewAction.ACCEPT, ReviewAction.REJECT)
    if change and final.get("record_sha256") != content["record_sha256"]:
        return ExportState(RecordStatus.FINAL, "amended" if change.field else "reviewed", change.reason)
    return ExportState(RecordStatus.FINAL, "updated")


def _uid(simulated: bool, number: object, sha256: str | None) -> str:
    """Make the unique ID of a result or a lot, from the hash of its entry in the trail.

    The hash tells it from the same number in another lab, or in this one after an old backup is restored.
    """
    return f"{'SIM' if simulated else 'HS'}-{number}-{sha256[:UID_DIGITS] if sha256 else 'untrailed'}"

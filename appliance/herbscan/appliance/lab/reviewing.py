"""Reviewing stored results: signing, amending, holding, releasing, and choosing the attempt that counts."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import Connection, select, true, union

from herbscan.appliance.lab import indexing, trail
from herbscan.appliance.lab.access import User, authorship
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.errors import AccessError, LabError
from herbscan.appliance.lab.failed_checks import barred_results
from herbscan.appliance.lab.hold_reasons import OVERTURNED, is_held_for
from herbscan.appliance.lab.reading import batches
from herbscan.appliance.lab.review_records import ENDS_SIGNATURE, ReviewAction
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add
from herbscan.appliance.lab.sample_identity import amended_key, is_moved
from herbscan.appliance.lab.schema import (
    assays,
    axes,
    details,
    endings,
    further_instruments,
    results,
    reviews,
    scans,
    spectra,
)
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records import clock
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import checked_reason, one_line
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _

MAX_SCAN_DURATION = timedelta(hours=2)  # a sample with no ending may be on a bench for this long
# For each table that a signature covers: the column that names the result, and which of its rows are covered.
_SIGNED_ROWS = (
    (results.c.id, true()),
    (details.c.result_id, true()),
    (further_instruments.c.result_id, true()),
    (scans.c.result_id, true()),
    (endings.c.result_id, endings.c.answer.is_not(None)),
    (reviews.c.result_id, reviews.c.action.in_([action.value for action in ENDS_SIGNATURE])),
)
_SPECTRUM_COLUMNS = scans.c.spectrum_id, scans.c.dark_id, scans.c.white_id


def sign(lab: Lab, seen: Sequence[Result], password: str, comment: str = "") -> None:
    """Sign all of these results, or none.

    `seen` are the results as the reviewer had them on the screen. Only those with no flags may be signed in a batch.
    """
    lab.access.require(Right.REVIEW)
    comment, user = one_line(_("Comment"), comment), lab.access.confirm(password)
    states = {result.id: result.state for result in seen}
    with _changing(lab, states) as (connection, current):
        _require_unchanged(current, states)
        if len(current) > 1 and (exception := next((result for result in current if result.flags), None)):
            raise HerbscanError(
                _("Result {number} is an exception, so it is no part of a batch. Sign it alone.", number=exception.id)
            )
        add_signatures(lab, connection, current, user, comment)


def decide_review(lab: Lab, seen: Result, *, accept: bool, reason: str, password: str) -> None:
    """Accept or reject a sample that needs review, and sign it.

    Accepting vouches for its identity and origin alone: its contents must still meet their limits.
    """
    lab.access.require(Right.REVIEW)
    reason, user = checked_reason(reason), lab.access.confirm(password)
    with _changing(lab, [seen.id]) as (connection, [result]):
        _require_unchanged([result], {seen.id: seen.state})
        if result.outcome != Outcome.REVIEW and not result.ruling:
            raise HerbscanError(_("Result {number} needs no review, so there is nothing to decide.", number=result.id))
        add_review(connection, result, ReviewAction.ACCEPT if accept else ReviewAction.REJECT, user, reason)
        add_signatures(lab, connection, lab.reader.required(connection, [result.id]), user, "")


def add_signatures(lab: Lab, connection: Connection, current: Sequence[Result], user: User, comment: str) -> None:
    """Sign results inside the caller's transaction, in which they were read. The caller has checked the password."""
    refuse_barred(connection, current)
    hashes = record_hashes(connection, {result.id: result.assay.id if result.assay else None for result in current})
    for result in current:
        if refusal := why_not_sign(result, user):
            raise AccessError(refusal)
        lab.access.refuse_self_approval(*trail.scanners(connection, result.id))  # the user can change between packs
        if result.held:  # as an overturned pass, which this signature makes a fail
            add_review(connection, result, ReviewAction.RELEASE, user, comment)
        covered = {"record_sha256": hashes[result.id], "assay_id": result.assay.id if result.assay else None}
        outcomes = {"old": result.outcome.value, "new": result.final.outcome.value}
        add_review(connection, result, ReviewAction.SIGN, user, comment, **covered, **outcomes)
    indexing.refresh(connection, lab.reader, {result.key for result in current})


def why_not_sign(result: Result, user: User | None) -> str:
    """Return why this user cannot sign the result, or an empty text if they can."""
    number = result.id
    if user is None:
        return _("A signature needs a personal account. Add one under Lab › Users.")
    if result.draft:
        return _("Result {number} is a draft from before the lab had accounts. Scan the sample again.", number=number)
    if result.signed:
        return _("Result {number} is signed already.", number=number)
    if result.held and not is_held_for(result, OVERTURNED):
        return _("Result {number} is on hold. Release it first.", number=number)
    last_change = max([result.ended_at or result.started_at, *(amendment.at for amendment in result.amendments)])
    if clock.now() < last_change:
        return _(
            "The clock shows {now}, but result {number} is dated {then}, and a signature cannot come before it. "
            "Set the clock right or, if the result's date is the wrong one, scan the sample again.",
            now=clock.minute_text(clock.now()),
            number=number,
            then=clock.minute_text(last_change),
        )
    if result.ended_at is None and clock.now() - result.started_at < MAX_SCAN_DURATION:
        return _("Result {number} may still be under way. Wait until it has ended.", number=number)
    if user.name in (result.operator, *(amendment.author for amendment in result.amendments)):
        return _(
            "{name} scanned or amended result {number}, and cannot also sign it. Ask another QA user.",
            name=user.name,
            number=number,
        )
    return ""


def why_barred(number: int, *, is_doubted: bool, is_withdrawn: bool) -> str:
    """Return why a failed check keeps a result from use, or an empty text if it does not."""
    if is_withdrawn:
        return _("Result {number} was withdrawn for good after a failed check. Scan the sample again.", number=number)
    if is_doubted:
        return _(
            "A failed instrument check touches result {number}. Decide on it first, under Follow-up or with "
            "`herbscan impact`.",
            number=number,
        )
    return ""


def amend(lab: Lab, result_id: int, typed: Mapping[str, str], reason: str) -> None:
    """Change a result's sample details. The old values stay on record, and a signature lapses.

    `typed` holds the new texts, by the field names of `SampleDetails`.
    """
    user, reason = lab.access.require(Right.AMEND), checked_reason(reason)
    with _changing(lab, [result_id]) as (connection, [result]):
        old = result.sample.texts()
        sample = SampleDetails.of(**old | dict(typed))
        changes = {name: text for name, text in sample.texts().items() if text != old[name]}
        if not changes:
            raise HerbscanError(_("Nothing differs from the record. Change a field, or cancel."))
        is_qa = user is None or Right.REVIEW in user.role.rights
        if user and not is_qa:
            if result.operator != user.name:
                raise AccessError(_("Result {number} is someone else's. Ask them or QA to amend it.", number=result.id))
            is_adverse = {result.outcome, result.final.outcome} & {Outcome.FAIL, Outcome.REVIEW}
            is_rewritten = any(name == "lot" or old[name] for name in changes.keys() - {"moisture_percent"})
            if is_adverse and (is_rewritten or is_moved(connection, result, sample)):
                raise AccessError(_("Only QA may amend a result that failed or needs review. Ask QA."))
        key = amended_key(connection, lab.reader, result, sample, may_split=is_qa)
        for name, text in changes.items():
            change = {"field": name, "old": old[name], "new": text, "lot": sample.lot}
            add_review(connection, result, ReviewAction.AMEND, user, reason, **change, **key._asdict())
        indexing.refresh(connection, lab.reader, {key})


def hold(lab: Lab, result_ids: Iterable[int], reason: str) -> list[int]:
    """Put results on hold, and return the IDs of those that were not on hold yet."""
    return _set_hold(lab, result_ids, reason, ReviewAction.HOLD)


def release(lab: Lab, result_ids: Iterable[int], reason: str) -> list[int]:
    """Release all of these results or none, and return the IDs of those that were on hold."""
    return _set_hold(lab, result_ids, reason, ReviewAction.RELEASE)


def choose_attempt(lab: Lab, result_id: int, reason: str, password: str) -> None:
    """Make this attempt the one that counts. It is the only way past a valid FAIL, so it is signed."""
    lab.access.require(Right.REVIEW)
    reason, user = checked_reason(reason), lab.access.confirm(password)
    with _changing(lab, [result_id]) as (connection, [result]):
        if not result.outcome.is_valid or result.rejudged_as:
            raise HerbscanError(_("Result {number} has no valid answer, so it cannot count.", number=result.id))
        if result.counts:
            raise HerbscanError(_("Result {number} counts already.", number=result.id))
        refuse_barred(connection, [result])
        amenders = (amendment.author for amendment in result.amendments)
        lab.access.refuse_self_approval(result.operator, *trail.scanners(connection, result.id), *amenders)
        set_aside = (str(other.id) for other in result.history if other.outcome.is_valid and other.id != result.id)
        add_review(connection, result, ReviewAction.COUNT, user, reason, old=" ".join(set_aside))


def record_hashes(connection: Connection, assay_ids: Mapping[int, int | None]) -> dict[int, str]:
    """Hash what a signature covers: a result's details, raw scans, references, answer, changes and HPLC values.

    `assay_ids` has each result's ID, with that of its HPLC values.
    """
    result_ids = list(assay_ids)
    digests: dict[int, set[str]] = {result_id: set() for result_id in result_ids}
    for batch in batches(result_ids):
        for id_column, condition in _SIGNED_ROWS:
            for row in connection.execute(select(id_column.table).where(id_column.in_(batch), condition)):
                digests[row._mapping[id_column]].add(trail.digest(id_column.table, row._asdict()))
        covered = select(assays).where(assays.c.id.in_([assay_ids[number] for number in batch if assay_ids[number]]))
        assay_digests = {row.id: [trail.digest(assays, row._asdict())] for row in connection.execute(covered)}
        for result_id in batch:
            digests[result_id].update(assay_digests.get(assay_ids[result_id], ()))
        used = union(
            *(select(scans.c.result_id, column).where(scans.c.result_id.in_(batch)) for column in _SPECTRUM_COLUMNS)
        ).cte()
        is_used = spectra.c.id.in_(select(used.c.spectrum_id))
        used_axes = select(axes).where(axes.c.sha256.in_(select(spectra.c.axis_sha256).where(is_used)))
        axis_digests = {row.sha256: [trail.digest(axes, row._asdict())] for row in connection.execute(used_axes)}
        spectrum_digests = {
            row.id: [trail.digest(spectra, row._asdict()), *axis_digests.get(row.axis_sha256, ())]
            for row in connection.execute(select(spectra).where(is_used))
        }
        for result_id, spectrum_id in connection.execute(select(used)):
            digests[result_id].update(spectrum_digests.get(spectrum_id, ()))
    return {
        result_id: hashlib.sha256("".join(sorted(parts)).encode()).hexdigest() for result_id, parts in digests.items()
    }


def altered(connection: Connection, candidates: Iterable[Result]) -> list[int]:
    """Return the IDs of the signed results that no longer match their signatures' hashes."""
    signed = {result.id: result.signature for result in candidates if result.signature}
    hashes = record_hashes(connection, {number: signature.assay_id for number, signature in signed.items()})
    return [number for number, sha256 in hashes.items() if sha256 != signed[number].record_sha256]


def altered_text(number: int) -> str:
    return _("Result {number} is no longer the record that was signed. Run `herbscan verify`.", number=number)


def require_intact(lab: Lab, candidates: Iterable[Result]) -> None:
    """Raise if a signed result was altered. Call it before a signature is shown or sent anywhere."""
    with lab.database.transaction() as connection:
        if numbers := altered(connection, candidates):
            raise LabError(altered_text(numbers[0]))


def change_hold(
    lab: Lab, connection: Connection, candidates: Iterable[Result], action: ReviewAction, user: User | None, reason: str
) -> list[int]:
    """Hold or release results inside the caller's transaction, and return the IDs of those that changed.

    The caller has checked the rights, and has read `candidates` in that transaction.
    """
    changed = [result for result in candidates if result.held != (action == ReviewAction.HOLD)]
    if action == ReviewAction.RELEASE:
        refuse_barred(connection, changed)
    for result in changed:
        add_review(connection, result, action, user, reason)
    indexing.refresh(connection, lab.reader, {result.key for result in changed})
    return [result.id for result in changed]


def _require_unchanged(current: Iterable[Result], states: Mapping[int, tuple[int, ...]]) -> None:
    for result in current:
        if result.state != states[result.id]:
            raise HerbscanError(_("Result {number} has changed meanwhile. Look at it again.", number=result.id))


def _set_hold(lab: Lab, result_ids: Iterable[int], reason: str, action: ReviewAction) -> list[int]:
    user, reason = lab.access.require(Right.HOLD), checked_reason(reason)
    with lab.database.transaction(writes=True) as connection:
        return change_hold(lab, connection, lab.reader.required(connection, result_ids), action, user, reason)


def refuse_barred(connection: Connection, candidates: Sequence[Result]) -> None:
    bars = barred_results(connection, candidates)
    for number in (result.id for result in candidates):
        if refusal := why_barred(number, is_doubted=number in bars.doubted, is_withdrawn=number in bars.withdrawn):
            raise HerbscanError(refusal)


@contextmanager
def _changing(lab: Lab, result_ids: Iterable[int]) -> Iterator[tuple[Connection, list[Result]]]:
    """Open a write transaction on these results, and update the search index at its end.

    The results are read under the write lock, so that no other bench changes them between check and change.
    """
    with lab.database.transaction(writes=True) as connection:
        current = lab.reader.required(connection, result_ids)
        yield connection, current
        indexing.refresh(connection, lab.reader, {result.key for result in current})


def add_review(
    connection: Connection, result: Result, action: ReviewAction, user: User | None, reason: str, **more: object
) -> None:
    row = {"result_id": result.id, "lot": result.lot, "action": action.value} | result.key._asdict()
    add(connection, reviews, **row | more | authorship(user, reason))

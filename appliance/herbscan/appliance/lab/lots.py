"""Finding a lot's samples, and releasing or rejecting the lot with one signature."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, islice, starmap
from typing import NamedTuple

from sqlalchemy import Connection, select

from herbscan.appliance.lab import reviewing, trail
from herbscan.appliance.lab.access import authorship
from herbscan.appliance.lab.deliveries import (
    Lot,
    NoLotError,
    lots_where,
    read_lots,
    registered_lot,
    registered_lots,
    several_lots,
)
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.errors import LabError
from herbscan.appliance.lab.follow_ups import read_follow_ups
from herbscan.appliance.lab.lot_status import LotDisposition, LotSignature, LotStatus
from herbscan.appliance.lab.products import product_name
from herbscan.appliance.lab.reading import batches
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add, time_of
from herbscan.appliance.lab.schema import lot_signatures
from herbscan.appliance.lab.schema import lots as lot_table
from herbscan.appliance.lab.search import Search, ids_of_samples
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.worklist import read_listed, unanswered
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import checked_reason, one_line, search_key
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _

RECENT_RESULTS = 200  # among which unregistered lots are looked for
NOTHING_TO_JUDGE = Outcome.MEASURED, Outcome.RECOGNISED


def find_lot(lab: Lab, number: str, product: str = "", supplier: str = "") -> Lot:
    """Return the one lot with this number. `product` and `supplier` are needed only where lots share it."""
    number, product = one_line(_("Lot"), number), product and product_name(lab, product)
    with lab.database.transaction() as connection:
        attempts = lab.reader.of_lot_numbers(connection, [(number, product)]) if number else []
        candidates = _lots_among(read_lots(connection, number, product), attempts)
    exact = [lot for lot in candidates if search_key(lot.supplier) == search_key(supplier)]
    if supplier:
        candidates = exact
    elif len({lot.product for lot in candidates}) == 1:
        candidates = [lot for lot in exact if lot.id] or candidates
    if not candidates:
        raise NoLotError(_("No lot {lot} is on record. Check its spelling, its product and its supplier.", lot=number))
    if candidates[1:]:
        raise several_lots(number, candidates)
    return candidates[0]


def recent_lots(lab: Lab, number: str = "") -> list[Lot]:
    """List the latest lots, registered or only named by their samples, newest first. A `number` may be its start."""
    results = [result for result in lab.search(Search(lot=number), limit=RECENT_RESULTS) if result.lot]
    registered = [] if number else registered_lots(lab)
    by_number: dict[str, list[Result]] = {search_key(number): []} if number else {}
    for result in results:
        by_number.setdefault(search_key(result.lot), []).append(result)
    dates = {lot: lot.at for lot in registered if lot.at}
    with lab.database.transaction() as connection:
        with_number = _by_number(connection, by_number)
        for key, attempts in by_number.items():
            for lot in _lots_among(with_number[key], attempts):
                dates[lot] = lot.at or attempts[0].started_at
    return sorted(dates, key=lambda lot: (dates[lot], lot.id or 0), reverse=True)


def lot_of(lab: Lab, result: Result) -> Lot:
    """Return the lot of a result that has a lot number."""
    with lab.database.transaction() as connection:
        attempts = lab.reader.of_lot_numbers(connection, [(result.lot, result.product)])
        candidates = _lots_among(read_lots(connection, result.lot, result.product), attempts)
    own = (lot for lot in candidates if not candidates[1:] or search_key(lot.supplier) == search_key(result.supplier))
    return next(own, Lot(result.product, result.supplier, result.lot))


def lot_status(lab: Lab, lot: Lot, *, simulated: bool | None = None) -> LotStatus:
    """Read a lot as it stands. By default one real result keeps all practice out."""
    with lab.database.transaction() as connection:
        return read_lot_status(lab, connection, lot, simulated=simulated)


def lot_statuses(lab: Lab, lots: Iterable[Lot]) -> list[LotStatus]:
    with lab.database.transaction() as connection:
        return _read_statuses(lab, connection, list(lots), None)


def read_lot_status(lab: Lab, connection: Connection, lot: Lot, *, simulated: bool | None = None) -> LotStatus:
    return _read_statuses(lab, connection, [lot], simulated)[0]


def _read_statuses(lab: Lab, connection: Connection, lots: Sequence[Lot], simulated: bool | None) -> list[LotStatus]:
    """Read any number of lots in the same few queries."""
    registered, attempts_of, listed = (
        _by_number(connection, (lot.number for lot in lots)),
        defaultdict(list),
        defaultdict(list),
    )
    for result in lab.reader.of_lot_numbers(connection, [(lot.number, lot.product) for lot in lots]):
        attempts_of[search_key(result.lot), result.product].append(result)
    for sample in read_listed(connection):
        listed[search_key(sample.lot)].append(sample)
    found = []
    for lot in lots:
        key = search_key(lot.number)
        namesakes = [other for other in registered[key] if other.product == lot.product]
        found.append(_members(lab, connection, lot, namesakes, attempts_of[key, lot.product], simulated))
    followed = iter(read_follow_ups(connection, [result for members in found for result in members.results]))
    signatures = _signatures(connection, [lot.id for lot in lots if lot.id])
    return [
        LotStatus(
            members.lot,
            list(islice(followed, len(members.results))),
            members.borrowed,
            _waiting(lab, connection, members, listed[search_key(members.lot.number)]),
            members.strays,
            signatures[members.lot.id or 0],
        )
        for members in found
    ]


class _Members(NamedTuple):
    """The results that represent a lot's samples. The other fields are as in `LotStatus`."""

    lot: Lot
    results: list[Result]
    borrowed: set[int]
    strays: list[Result]
    simulated: bool


def _members(
    lab: Lab, connection: Connection, lot: Lot, registered: list[Lot], attempts: list[Result], simulated: bool | None
) -> _Members:
    """Choose a lot's samples. `registered` and `attempts` are all that have its product and number."""
    lot = next((current for current in registered if current.id == lot.id), lot)
    is_shared = len(_lots_among(registered, attempts)) > 1
    has_blank_lot = any(not other.supplier for other in registered)

    def belongs(sample: SampleDetails) -> bool:
        return not is_shared or search_key(sample.supplier) == search_key(lot.supplier)

    representatives = [result for result in attempts if result.id == result.representative_id]
    own = [result for result in representatives if belongs(result.sample)]
    scanned_here = (
        result for result in attempts if belongs(result.sample) and result.outcome.is_valid and not result.rejudged_as
    )
    borrowed = {result.representative_id for result in scanned_here} - {result.id for result in own}
    own += lab.reader.by_id(connection, sorted(borrowed)) if borrowed else []
    simulated = all(result.simulated for result in own) and bool(own) if simulated is None else simulated
    strays = [
        result
        for result in representatives
        if not (belongs(result.sample) or result.supplier or has_blank_lot or result.rejudged_as)
        if result.simulated == simulated
    ]
    return _Members(lot, [result for result in own if result.simulated == simulated], borrowed, strays, simulated)


def _waiting(lab: Lab, connection: Connection, members: _Members, with_number: list[SampleDetails]) -> list[str]:
    """List a lot's IDs that wait on the worklist, among the entries with its number."""
    lot, done = members.lot, {result.sample_id for result in members.results if result.counts}
    listed = [
        sample
        for sample in with_number
        if sample.product in ("", lot.product) and sample.sample_id not in done
        if not sample.is_of_another_lot(lot.sample(""))
    ]
    return [sample.sample_id for sample in unanswered(lab, connection, listed, members.simulated)] if listed else []


def next_sample(lab: Lab, status: LotStatus) -> SampleDetails:
    """Suggest a lot's next container: the first on the worklist, or else its number with the first free suffix."""
    lot = status.lot
    if status.waiting:
        return lot.sample(status.waiting[0])
    with lab.database.transaction() as connection:

        def is_free(sample_id: str) -> bool:
            taken = lab.reader.by_id(connection, ids_of_samples(connection, [sample_id]))
            return all((result.product, result.simulated) != (lot.product, status.simulated) for result in taken)

        own = {sample.result.sample_id for sample in status.samples}
        ids = (f"{lot.number}-{number:02}" for number in count(1))
        return lot.sample(next(sample_id for sample_id in ids if sample_id not in own and is_free(sample_id)))


def sign_lot(lab: Lab, seen: LotStatus, disposition: LotDisposition, password: str, reason: str = "") -> LotStatus:
    """Release or reject a lot, and sign its unsigned results with the same signature.

    `seen` is the lot as QA had it on the screen. A rejection needs a reason, and so does the release of a lot that had
    no limits to meet.
    """
    lab.access.require(Right.REVIEW)
    is_release = disposition == LotDisposition.RELEASED
    needs_reason = not is_release or seen.decision in NOTHING_TO_JUDGE
    reason = checked_reason(reason) if needs_reason else one_line(_("Reason"), reason)
    user = lab.access.confirm(password)
    with lab.database.transaction(writes=True) as connection:
        status = read_lot_status(lab, connection, registered_lot(connection, seen.lot))
        if status.state_sha256 != seen.state_sha256:
            raise HerbscanError(_("The lot {lot} has changed meanwhile. Look at it again.", lot=status.lot.number))
        if status.signature and status.signature.disposition == disposition:
            raise HerbscanError(_("The lot {lot} is signed already.", lot=status.lot.number))
        if is_release and (refusal := why_not_release(status)):
            raise HerbscanError(refusal)
        results = [sample.result for sample in status.counted]
        if altered := reviewing.altered(connection, results):
            raise LabError(reviewing.altered_text(altered[0]))
        unsigned = [sample for sample in status.counted if not (sample.result.signed or sample.is_withdrawn)]
        if is_release:
            for result in results:
                lab.access.refuse_self_approval(result.operator, *trail.scanners(connection, result.id))
        else:  # nothing may keep QA from rejecting
            unsigned = [
                sample
                for sample in unsigned
                if not (sample.is_doubted or reviewing.why_not_sign(sample.result, user))
                if user.name not in trail.scanners(connection, sample.result.id)
            ]
        reviewing.add_signatures(lab, connection, [sample.result for sample in unsigned], user, "")
        signed = read_lot_status(lab, connection, status.lot)
        add(
            connection,
            lot_signatures,
            lot_id=signed.lot.id,
            disposition=disposition.value,
            outcome=signed.decision.value,
            simulated=signed.simulated,
            state_sha256=signed.state_sha256,
            **authorship(user, reason),
        )
    return lot_status(lab, signed.lot)


def why_not_release(status: LotStatus) -> str:
    """Return why a lot cannot be released, or an empty text if it can."""
    if status.decision == Outcome.PASS or status.decision in NOTHING_TO_JUDGE:
        return ""
    return _(
        "The lot {lot} cannot be released while its decision is: {decision}. Settle what its page lists, or reject it.",
        lot=status.lot.number,
        decision=status.decision.label,
    )


def _lots_among(registered: Sequence[Lot], attempts: Iterable[Result]) -> list[Lot]:
    """List the lots that share a number. A blank supplier makes no lot of its own, unless that one is registered.

    Where a product has one named supplier and one registration at most, they are all one lot.
    """
    named = list(starmap(Lot, dict.fromkeys((result.product, result.supplier, result.lot) for result in attempts)))
    found = []
    for product in dict.fromkeys(lot.product for lot in (*registered, *named)):
        own = [lot for lot in registered if lot.product == product]
        by_supplier = {search_key(lot.supplier): lot for lot in (*reversed(named), *own) if lot.product == product}
        with_supplier = [lot for key, lot in by_supplier.items() if key]
        if len(with_supplier) <= 1 and len(own) <= 1:
            found += own or with_supplier or list(by_supplier.values())
        else:
            found += [lot for lot in by_supplier.values() if lot.supplier or lot.id]
    return found


def _by_number(connection: Connection, numbers: Iterable[str]) -> defaultdict[str, list[Lot]]:
    """Return the registered lots with these numbers, by the numbers' search keys."""
    found = defaultdict(list)
    for batch in batches(list(set(map(search_key, numbers)))):
        for lot in lots_where(connection, lot_table.c.lot_key.in_(batch)):
            found[search_key(lot.number)].append(lot)
    return found


def _signatures(connection: Connection, lot_ids: Sequence[int]) -> defaultdict[int, list[LotSignature]]:
    found, query = defaultdict(list), select(lot_signatures).order_by(lot_signatures.c.id)
    for batch in batches(list(set(lot_ids))):
        for row in connection.execute(query.where(lot_signatures.c.lot_id.in_(batch))):
            signed = row.id, time_of(row), LotDisposition(row.disposition), Outcome(row.outcome)
            found[row.lot_id].append(LotSignature(*signed, row.author, row.author_name, row.reason, row.state_sha256))
    return found

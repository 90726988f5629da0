"""Which deliveries still have containers to scan, and which of them an entered sample belongs to."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.practice import is_practice_lot
from herbscan.appliance.bench.sample_lookup import SampleLookup, look_up_sample
from herbscan.appliance.lab.deliveries import Lot, numbered_lots, several_lots
from herbscan.appliance.lab.lot_status import LotStatus
from herbscan.appliance.lab.lots import lot_status
from herbscan.appliance.lab.worklist import listed_as
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import search_key


class TypedEntry(NamedTuple):
    """What the operator has entered. `text` is a sample ID, or the barcode of a lot."""

    text: str
    product: str
    lot: str = ""
    supplier: str = ""
    in_hand: Lot | None = None  # the delivery that the bench is leading through
    picked_for: str | None = None  # the `text` at which the operator picked the product, if they did
    is_lot_assumed: bool = False  # nobody has said that the delivery in hand uses IDs which other lots have
    is_rescan: bool = False


class ResolvedEntry(NamedTuple):
    """An entry's product and open delivery. It has no `lookup` if it named a lot and no sample."""

    product: str
    lot: Lot | None
    lookup: SampleLookup | None


def is_open(status: LotStatus) -> bool:
    return status.scanned < status.planned and not status.signature


def bench_lot_status(bench: Bench, lot: Lot) -> LotStatus:
    """Read a lot as this bench sees it: practice does not tick off real containers, nor the other way round."""
    is_practice = bench.is_practice if lot.product == bench.product else bench.station.is_simulator
    return lot_status(bench.lab, lot, simulated=is_practice)


def open_lots(bench: Bench, lots: Iterable[Lot]) -> list[LotStatus]:
    """List those of these lots that have containers left to scan."""
    wanted = (lot for lot in lots if bench.station.is_simulator or not is_practice_lot(lot.number))
    return [status for lot in wanted if is_open(status := bench_lot_status(bench, lot))]


def resolve_entry(bench: Bench, entry: TypedEntry) -> ResolvedEntry:
    """Find the product and the delivery that the worklist, an earlier attempt, the barcode or the typed lot gives."""
    in_hand, is_pinned = entry.in_hand, entry.picked_for == entry.text
    stays = is_pinned or listed_as(bench.lab, SampleDetails(entry.text, product=entry.product))
    typed = SampleDetails(entry.text, entry.lot, entry.supplier, product=entry.product if stays else "")
    lookup = look_up_sample(bench, typed, is_lot_assumed=entry.is_lot_assumed)
    if lookup.other_lots and entry.is_lot_assumed and entry.is_rescan:
        lookup = look_up_sample(bench, replace(typed, lot="", supplier=""))
    known = lookup.details
    if known is None and not lookup.attempts and (named := _open_lot(bench, entry, entry.text, "", "")):
        return ResolvedEntry(named.product, named, None)
    stated = known.product if known else ""
    product = stated or entry.product
    if in_hand and not (known and known.lot):
        return ResolvedEntry(product, in_hand if in_hand.product == product else None, lookup)
    number, supplier = ("", "") if in_hand else (entry.lot, entry.supplier)
    if known:
        number, supplier = number or known.lot, supplier or known.supplier
    lot = _open_lot(bench, entry, number, supplier, product if stated or entry.picked_for is not None else "")
    return ResolvedEntry(lot.product if lot else product, lot, lookup)


def _open_lot(bench: Bench, entry: TypedEntry, number: str, supplier: str, product: str) -> Lot | None:
    """Return the one open delivery that fits, or else the one in hand. A blank supplier or product fits any."""
    fitting = [
        lot
        for lot in (numbered_lots(bench.lab, number) if number.isprintable() and number else ())
        if product in ("", lot.product) and search_key(supplier) in ("", search_key(lot.supplier))
    ]
    if entry.in_hand and any(lot.id == entry.in_hand.id for lot in fitting):
        return entry.in_hand
    if not (candidates := [status.lot for status in open_lots(bench, fitting)]):
        return None
    if fitting[1:] and (candidates[1:] or number != entry.text):  # a sample may be from one that is complete
        raise several_lots(number, fitting)
    return candidates[0]

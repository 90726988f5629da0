"""Tells which of the lab's samples an ID and a lot name.

Each registered lot has its own IDs. Any other lot number may be a slip, so under it a known ID stays the known sample:
no rescan leaves an earlier result behind because its lot was mistyped or left out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, Protocol, TypeVar

from sqlalchemy import Connection, or_, select

from herbscan.appliance.lab.entities import Result, SampleKey
from herbscan.appliance.lab.reading import ResultReader, batches
from herbscan.appliance.lab.schema import assays, lots, search_index
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import search_key
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed

MAX_NAMESAKES = 50  # results that are read to learn whether several lots use an ID
MAX_LISTED = 4
ADVERSE = {Outcome.FAIL, Outcome.REVIEW, Outcome.CONFIRM, Outcome.UNKNOWN}


class _Supplied(Protocol):
    @property
    def supplier(self) -> str: ...


AnyLot = TypeVar("AnyLot", bound=_Supplied)


class KnownSamples(NamedTuple):
    """The samples that an ID could name, each as its attempts. With none, it is a new sample with `new_key`.

    `respelt` are the attempts that it would name if case and width were ignored.
    """

    candidates: list[list[Result]]
    respelt: list[Result]
    new_key: SampleKey

    @property
    def key(self) -> SampleKey:
        return earlier[0].key if (earlier := self.earlier()) else self.new_key

    def earlier(self) -> list[Result]:
        """Return the attempts at the one sample, oldest first, or raise if it could be one of several."""
        if self.candidates[1:]:
            raise HerbscanError(self.which_lot_text())
        return next(iter(self.candidates), [])

    def which_lot_text(self) -> str:
        return _(
            "Several lots have a sample {sample}: {lots}. Name its lot and supplier, as they are registered.",
            sample=self.new_key.sample_id,
            lots=lots_text(attempts[-1].sample for attempts in self.candidates),
        )


def known_samples(
    connection: Connection,
    reader: ResultReader,
    sample: SampleDetails,
    *,
    simulated: bool,
    is_rescan: bool = False,
    without_id: int | None = None,
) -> KnownSamples:
    """Find the samples of its product that `sample` could be. What is said to be a rescan is no new one."""
    index, [scope] = search_index.c, registered_ids(connection, [sample])
    own_keys = {SampleKey(sample.sample_id), SampleKey(sample.sample_id, scope)}
    query = select(index.result_id).where(
        index.sample == search_key(sample.sample_id), index.product + "" == search_key(sample.product)
    )

    def read(result_ids: Iterable[int]) -> list[list[Result]]:
        keys = {result.key for result in reader.by_id(connection, list(result_ids))} | own_keys
        by_key = defaultdict(list)
        for result in reader.of_samples(connection, keys):
            if (result.product, result.simulated) == (sample.product, simulated) and result.id != without_id:
                by_key[result.key].append(result)
        return list(by_key.values())

    query = query.where(index.simulated == simulated)
    is_near = or_(index.id_scope.is_(None), index.lot + "" == search_key(sample.lot))
    near = read(connection.scalars(query.where(is_near)))
    unscoped = [attempts for attempts in near if attempts[0].id_scope is None]
    found = [attempts for attempts in near if scope and attempts[0].id_scope == scope] or [
        attempts for attempts in near if any(_is_of_lot(result.sample, sample) for result in attempts)
    ]
    if not found and scope and not is_rescan:
        found = [attempts for attempts in unscoped if _may_be_mislabelled(connection, attempts)]
    elif not found and (latest := connection.scalars(query.order_by(index.place.desc()).limit(MAX_NAMESAKES)).all()):
        found = read(latest)
    if scope and not unscoped and connection.scalar(_UNSCOPED_ASSAY.filter_by(sample_id=sample.sample_id)):
        scope = None  # HPLC values were left under this ID by an amendment, and still hold for it
    candidates = [attempts for attempts in found if attempts[0].sample_id == sample.sample_id]
    respelt = [] if candidates else [result for attempts in found for result in attempts]
    return KnownSamples(candidates, respelt, SampleKey(sample.sample_id, scope))


def amended_key(
    connection: Connection, reader: ResultReader, result: Result, typed: SampleDetails, *, may_split: bool
) -> SampleKey:
    """Return the sample that a result belongs to once it has these details.

    A change of lot alone moves it only into a registered lot, never away from its HPLC values, and away from its other
    attempts only if `may_split`.
    """
    sample = replace(typed, product=result.product)
    if sample.sample_id == result.sample_id:
        is_tied = result.assay or (result.attempts > 1 and not may_split)
        is_unmoved = (sample.lot, sample.supplier) == (result.lot, result.supplier)
        if is_tied or is_unmoved or registered_ids(connection, [sample]) == [None]:
            return result.key
    return known_samples(connection, reader, sample, simulated=result.simulated, without_id=result.id).key


def is_moved(connection: Connection, result: Result, typed: SampleDetails) -> bool:
    """Return whether these details would take a result out of its registered lot."""
    before, after = registered_ids(connection, [result.sample, replace(typed, product=result.product)])
    return before not in (None, after)


def registered_ids(connection: Connection, samples: Sequence[SampleDetails]) -> list[int | None]:
    """Return the ID of each sample's registered lot, or None unless just one fits. A blank product fits any."""
    by_number = defaultdict(list)
    for batch in batches(list({search_key(sample.lot) for sample in samples if sample.lot})):
        for row in connection.execute(select(lots).where(lots.c.lot_key.in_(batch), lots.c.corrects.is_(None))):
            by_number[row.lot_key].append(row)

    def registered_id(sample: SampleDetails) -> int | None:
        named = [row for row in by_number[search_key(sample.lot)] if sample.product in ("", row.product)]
        fitting = of_supplier(named, sample.supplier)
        return fitting[0].id if len(fitting) == 1 else None

    return list(map(registered_id, samples))


def of_supplier(with_number: Sequence[AnyLot], supplier: str) -> list[AnyLot]:
    """Choose the lots that are this supplier's or, failing any, those that a blank on either side leaves possible."""
    exact = [lot for lot in with_number if search_key(lot.supplier) == search_key(supplier)]
    return exact or [lot for lot in with_number if not (supplier and lot.supplier)]


def lots_text(samples: Iterable[SampleDetails]) -> str:
    """List these samples' lots, each with its supplier."""
    names = (" / ".join(filter(None, [sample.lot or "–", sample.supplier])) for sample in samples)
    return listed(dict.fromkeys(names), MAX_LISTED)


def name_with_lot(result: Result) -> str:
    return f"{result.sample_id} ({lots_text([result.sample])})"


def distinct_names(samples: Sequence[Result]) -> dict[Result, str]:
    """Name each sample by its ID, and by its lot too where several share the ID, so that no table joins their scans."""
    uses = Counter(result.sample_id for result in samples)
    return {result: name_with_lot(result) if uses[result.sample_id] > 1 else result.sample_id for result in samples}


_UNSCOPED_ASSAY = select(assays.c.id).where(assays.c.id_scope.is_(None)).limit(1)


def _is_of_lot(one: SampleDetails, other: SampleDetails) -> bool:
    return bool(one.lot and other.lot) and not one.is_of_another_lot(other)


def _may_be_mislabelled(connection: Connection, attempts: Sequence[Result]) -> bool:
    """Return whether a sample has no lot, or else has an adverse result and no lot that is registered."""
    named = [result.sample for result in attempts if result.lot]
    is_adverse = any(result.held or {result.outcome, result.final.outcome} & ADVERSE for result in attempts)
    return not named or (is_adverse and not any(registered_ids(connection, named)))

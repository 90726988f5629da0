"""Which methods stand approved, and for which instruments."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, literal, or_, select

from herbscan.appliance.lab.access import User, authorship
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.method_index import IndexedMethod
from herbscan.appliance.lab.rows import add
from herbscan.appliance.lab.schema import further_instruments, logbook, method_instruments, method_steps, results
from herbscan.appliance.lab.store import Lab
from herbscan.models.answer import IdentityStatus
from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import table_grids
from herbscan.models.language import _, listed
from herbscan.models.method import Method

APPROVED = "approved"
RESULTS_COMPARED = 20


class Instrument(NamedTuple):
    """One unit, as it names itself."""

    model: str
    serial: str

    def __str__(self) -> str:
        return f"{self.model} {self.serial}"


class ApprovedMethods:
    """The approvals as they stand in one transaction. `hashes` lists the approved methods, the latest first."""

    def __init__(self, connection: Connection, index: Mapping[str, IndexedMethod]) -> None:
        stages: dict[str, str] = {}
        for sha256, stage in connection.execute(
            select(method_steps.c.method_sha256, method_steps.c.stage).order_by(method_steps.c.id)
        ):
            stages.pop(sha256, None)
            stages[sha256] = stage
        self.hashes = [sha256 for sha256 in reversed(stages) if stages[sha256] == APPROVED and sha256 in index]
        self.instruments, self._index = read_instruments(connection), index

    def of_same_product(self, sha256: str) -> list[str]:
        """List the other approved methods of a method's product. Practice methods stand apart from real ones."""
        kinds = {other: (self._index[other].product, self._index[other].simulated) for other in (*self.hashes, sha256)}
        return [other for other in self.hashes if other != sha256 and kinds[other] == kinds[sha256]]

    def involves_transfer(self, sha256: str) -> bool:
        """Return whether a method, or an approved one of its product, was transferred to another instrument."""
        return any(self._index[other].transferred for other in (sha256, *self.of_same_product(sha256)))

    def rivals(self, sha256: str, instruments: set[Instrument]) -> list[str]:
        """List the approved methods that this one stands in for, if it is for these instruments.

        Where either has no instrument yet, a transferred method is taken to be for another than an untransferred one.
        """

        def competes(other: str) -> bool:
            if instruments and self.instruments[other]:
                return bool(instruments & self.instruments[other])
            return self._index[other].transferred == self._index[sha256].transferred

        return list(filter(competes, self.of_same_product(sha256)))


def read_instruments(connection: Connection) -> defaultdict[str, set[Instrument]]:
    """Return the instruments that each method is approved for, by its hash."""
    instruments = defaultdict(set)
    for row in connection.execute(select(method_instruments)):
        instruments[row.method_sha256].add(Instrument(row.instrument_model, row.instrument_serial))
    return instruments


def add_instrument(connection: Connection, sha256: str, instrument: Instrument, user: User | None, reason: str) -> None:
    unit = {"instrument_model": instrument.model, "instrument_serial": instrument.serial}
    add(connection, method_instruments, method_sha256=sha256, **unit, **authorship(user, reason))


def used_instruments(connection: Connection, sha256: str, *, drafts: bool = False) -> list[Instrument]:
    """List the checked instruments on which a method has given real results or drafts, in the order of first use."""
    is_checked = select(logbook.c.serial).where(logbook.c.kind == LogbookKind.CONNECTED, ~logbook.c.simulated)
    query = select(results.c.instrument_model, results.c.instrument_serial).where(
        results.c.method_sha256 == sha256,
        ~results.c.simulated,
        results.c.draft == drafts,
        results.c.instrument_serial.in_(is_checked),
    )
    query = query.group_by(*query.selected_columns).order_by(func.min(results.c.id))
    return [Instrument(*row) for row in connection.execute(query)]


def instrument_in_use(connection: Connection, sha256: str) -> set[Instrument]:
    """Return the instrument of a method whose approval named none, as in lab format 0003, if it has met only one."""
    used = used_instruments(connection, sha256)
    return set() if used[1:] else set(used)


def can_only_be_for(method: Method, known: Sequence[Instrument], approved: ApprovedMethods, sha256: str) -> bool:
    """Return whether the lab has no more instruments than a method needs, and no transfer shows that others exist."""
    return len(known) <= len(table_grids(method.grid)) and not approved.involves_transfer(sha256)


def was_used_in_other_order(lab: Lab, sha256: str, instruments: Sequence[Instrument]) -> bool:
    """Return whether a fused method has recognised its product with one of these instruments on another table."""
    places = (results, literal(0)), (further_instruments, further_instruments.c.position)
    in_other_place = [
        (table.c.instrument_serial == unit.serial) & (table.c.instrument_model == unit.model) & (place != position)
        for position, unit in enumerate(instruments)
        for table, place in places
    ]
    query = (
        select(results.c.id).join(further_instruments).where(results.c.method_sha256 == sha256, or_(*in_other_place))
    )
    with lab.database.transaction() as connection:
        result_ids = list(connection.scalars(query.order_by(results.c.id.desc()).limit(RESULTS_COMPARED)))
        earlier = lab.reader.by_id(connection, result_ids) if result_ids else []
    return any(result.answer and result.answer.identity == IdentityStatus.MATCH for result in earlier)


def known_instruments(lab: Lab) -> list[Instrument]:
    """List the real instruments that have ever been connected."""
    query = select(logbook.c.model, logbook.c.serial).where(
        logbook.c.kind == LogbookKind.CONNECTED, ~logbook.c.simulated
    )
    with lab.database.transaction() as connection:
        return sorted(Instrument(*row) for row in connection.execute(query.distinct()))


def find_instrument(lab: Lab, serial: str) -> Instrument:
    """Return the one known instrument with this serial number, or with this model and serial number."""
    known = known_instruments(lab)
    if len(matches := [unit for unit in known if serial.strip() in (unit.serial, str(unit))]) == 1:
        return matches[0]
    raise HerbscanError(
        _(
            "No one instrument has the serial number {serial}. Connect it once, or name one of these: {known}.",
            serial=serial,
            known=listed(map(str, known), 8) or "–",
        )
    )

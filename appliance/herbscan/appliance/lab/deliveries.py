"""Registering deliveries and their suppliers. A lot is one delivery: a product, a supplier and a lot number."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from herbscan.appliance.lab.access import User, authorship
from herbscan.appliance.lab.method_index import indexed_methods
from herbscan.appliance.lab.products import find_product
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add, stamp, time_of
from herbscan.appliance.lab.sample_identity import of_supplier
from herbscan.appliance.lab.schema import lots, suppliers
from herbscan.appliance.lab.specifications import read_specifications
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.sampling_plan import MAX_CONTAINERS, SamplingPlan
from herbscan.appliance.records.typed_text import checked_reason, one_form, one_line, search_key
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed


class NoLotError(HerbscanError):
    """No one lot has that number."""


@dataclass(frozen=True)
class Lot:
    """A lot. One that only its samples name is not registered, and has no `id`, containers or plan."""

    product: str
    supplier: str
    number: str
    declared_origin: str = ""
    containers: int | None = None
    plan: SamplingPlan | None = None
    planned: int = 0  # the containers to scan
    id: int | None = None
    revision_id: int | None = None  # of the latest correction, or else `id`
    at: datetime | None = None

    def sample(self, sample_id: str) -> SampleDetails:
        """Return the details of one of its containers."""
        return SampleDetails(sample_id, self.number, self.supplier, self.declared_origin, product=self.product)


def register_lot(
    lab: Lab, number: str, product: str, containers: int, *, supplier: str = "", declared_origin: str = ""
) -> Lot:
    """Register a delivery, with the sampling plan that its product has now. A new supplier joins the list."""
    user, product = lab.access.require(Right.SCAN), one_line(_("Product"), product)
    try:
        product = find_product(lab, product).name
    except HerbscanError:
        if (
            user or not product or indexed_methods(lab)
        ):  # a new lab learns of its product from the first `scan --method`
            raise
    number, supplier = one_form(one_line(_("Lot"), number)), one_form(one_line(_("Supplier"), supplier))
    if not number:
        raise HerbscanError(_("The lot has no number. Type it, or read its barcode."))
    with lab.database.transaction(writes=True) as connection:
        if any(search_key(lot.supplier) == search_key(supplier) for lot in read_lots(connection, number, product)):
            raise HerbscanError(
                _("The lot {lot} of this product and supplier is registered already. QA can correct it.", lot=number)
            )
        plan = read_specifications(connection, product)[-1].plan
        lot = Lot(product, listed_spelling(connection, supplier), number, declared_origin, containers, plan)
        return _add(connection, lot, user, "")


def correct_lot(
    lab: Lab, lot: Lot, reason: str, *, containers: int | None = None, declared_origin: str | None = None
) -> Lot:
    """Correct a registered lot, which ends its signature. Only QA may, since fewer containers could complete it."""
    user, reason = lab.access.require(Right.REVIEW), checked_reason(reason)
    with lab.database.transaction(writes=True) as connection:
        old = registered_lot(connection, lot)
        new = replace(
            old,
            containers=old.containers if containers is None else containers,
            declared_origin=old.declared_origin if declared_origin is None else declared_origin,
        )
        if new == old:
            raise HerbscanError(_("Nothing differs from the record. Change a field, or cancel."))
        return _add(connection, new, user, reason)


def registered_lot(connection: Connection, lot: Lot) -> Lot:
    """Read a lot's registration afresh, or raise if it has none."""
    for current in read_lots(connection, lot.number, lot.product):
        if current.id == lot.id:
            return current
    raise HerbscanError(
        _(
            "The lot {lot} is not registered, so nobody knows how many containers it has. Register it first.",
            lot=lot.number,
        )
    )


def registered_lots(lab: Lab, *, product: str = "", before: Lot | None = None, limit: int | None = 50) -> list[Lot]:
    """Return a page of registered lots, newest first. `before` is the last lot of the page before."""
    conditions = [lots.c.product == product] * bool(product) + ([lots.c.id < before.id] if before else [])
    first_rows = select(lots.c.lot_key, lots.c.id).where(lots.c.corrects.is_(None), *conditions)
    with lab.database.transaction() as connection:
        page = first_rows.order_by(lots.c.id.desc()).limit(limit).subquery()
        ids = set(connection.scalars(select(page.c.id)))
        return [
            lot for lot in reversed(lots_where(connection, lots.c.lot_key.in_(select(page.c.lot_key)))) if lot.id in ids
        ]


def numbered_lots(lab: Lab, number: str) -> list[Lot]:
    """List the registered lots with this number, of any product and supplier."""
    with lab.database.transaction() as connection:
        return read_lots(connection, number)


def read_lots(connection: Connection, number: str, product: str = "") -> list[Lot]:
    """List the registered lots with this number, of one product or of all."""
    return [lot for lot in lots_where(connection, lots.c.lot_key == search_key(number)) if product in ("", lot.product)]


def lots_where(connection: Connection, condition: ColumnElement[bool]) -> list[Lot]:
    """List registered lots as last corrected, oldest first. The condition must hold for all of a lot's rows or none."""
    latest: dict[int, Lot] = {}
    for row in sorted(connection.execute(select(lots).where(condition)), key=lambda row: row.id):
        lot = _lot(row)
        latest[row.corrects or row.id] = replace(lot, at=latest[row.corrects].at) if row.corrects in latest else lot
    return list(latest.values())


def with_lot_details(lab: Lab, sample: SampleDetails) -> SampleDetails:
    """Fill a sample's blanks from the registered lot that it names, or raise if that could be one of several."""
    if not sample.lot:
        return sample
    with lab.database.transaction() as connection:
        named = read_lots(connection, sample.lot, sample.product)
    candidates = of_supplier(named, sample.supplier)
    if candidates[1:]:
        raise several_lots(sample.lot, candidates)
    return sample.filled_from(candidates[0].sample(sample.sample_id) if candidates else None)


def several_lots(number: str, candidates: list[Lot]) -> HerbscanError:
    names = listed((f"{lot.product} / {lot.supplier or '–'}" for lot in candidates), 8)
    return NoLotError(
        _("Several lots have the number {lot}: {lots}. Name the product and the supplier.", lot=number, lots=names)
    )


def _add(connection: Connection, lot: Lot, user: User | None, reason: str) -> Lot:
    assert lot.plan
    if not lot.containers or not 1 <= lot.containers <= MAX_CONTAINERS:
        raise HerbscanError(_("A lot has 1 to {most:,} containers. Count them again.", most=MAX_CONTAINERS))
    row_id = add(
        connection,
        lots,
        product=lot.product,
        supplier=lot.supplier,
        lot=lot.number,
        lot_key=search_key(lot.number),
        declared_origin=one_form(one_line(_("Declared origin"), lot.declared_origin)),
        containers=lot.containers,
        plan=lot.plan.code,
        planned=lot.plan.size(lot.containers),
        corrects=lot.id,
        **authorship(user, reason),
    )
    return registered_lot(connection, replace(lot, id=lot.id or row_id))


def _lot(row: Row[Any]) -> Lot:
    sizes = row.containers, SamplingPlan(row.plan), row.planned
    return Lot(
        row.product, row.supplier, row.lot, row.declared_origin, *sizes, row.corrects or row.id, row.id, time_of(row)
    )


def supplier_names(lab: Lab) -> list[str]:
    """List the suppliers that are offered for a new delivery."""
    with lab.database.transaction() as connection:
        return [name for _key, (name, is_active) in sorted(_listed(connection).items()) if is_active]


def set_supplier(lab: Lab, name: str, *, active: bool = True) -> None:
    """Add a supplier to the list, or take one off it. Its lots stay on record."""
    lab.access.require(Right.REVIEW)
    if not (name := one_form(one_line(_("Supplier"), name))):
        raise HerbscanError(_("The supplier has no name. Give it one."))
    with lab.database.transaction(writes=True) as connection:
        name, is_active = _listed(connection).get(search_key(name), (name, False))
        if is_active != active:
            add(connection, suppliers, name=name, active=active, **stamp())


def listed_spelling(connection: Connection, name: str) -> str:
    """Return a supplier's name as the list has it. A new one is added, and one that QA took off is refused."""
    if name and (entry := _listed(connection).get(search_key(name))):
        if not entry[1]:
            raise HerbscanError(_("QA has taken {name} off the list of suppliers. Ask QA.", name=entry[0]))
        return entry[0]
    if name:
        add(connection, suppliers, name=name, active=True, **stamp())
    return name


def _listed(connection: Connection) -> dict[str, tuple[str, bool]]:
    rows = connection.execute(select(suppliers).order_by(suppliers.c.id))
    return {search_key(row.name): (row.name, row.active) for row in rows}

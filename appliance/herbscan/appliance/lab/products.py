"""The lab's products: the method that each has on this bench, and the specification that QA sets for it."""

import hashlib
import io
import zipfile
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from math import isfinite
from typing import NamedTuple

from sqlalchemy import select

from herbscan.appliance.lab.access import authorship, signer
from herbscan.appliance.lab.approved_methods import ApprovedMethods, Instrument
from herbscan.appliance.lab.method_index import IndexedMethod, index_entry, indexed_methods
from herbscan.appliance.lab.reading import method_bytes
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add
from herbscan.appliance.lab.schema import lots, settings, specifications
from herbscan.appliance.lab.specifications import Specification, StatedLimit, read_specifications
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import setting_rows
from herbscan.appliance.records.sampling_plan import SamplingPlan
from herbscan.appliance.records.typed_text import checked_reason, search_key
from herbscan.appliance.records.used_instruments import joined
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.method_file import DEMO, DEMO_PATH, EARLIER_DEMO_SHA256S, MethodFile
from herbscan.models.product import Named

Bounds = tuple[float | None, float | None]


class LabProduct(NamedTuple):
    """A product, with the key of its method on this bench: a hash, or the word `demo`."""

    named: Named
    method_key: str
    simulated: bool

    @property
    def name(self) -> str:
        return self.named.name

    def title(self) -> str:
        return self.named.title()


def products(lab: Lab, instrument: Instrument | None = None) -> list[LabProduct]:
    """List the products that have a method, by name.

    A product's method is the one that this bench chose last. If there is none, or it has been retired, it is the latest
    that may be used, and by preference one that is approved for `instrument`.
    """
    index, chosen = indexed_methods(lab), _chosen_keys(lab)
    with lab.database.transaction() as connection:
        approved = ApprovedMethods(connection, index)
    usable = approved.hashes if lab.access.has_accounts else list(reversed(index))
    usable = [sha256 for sha256 in usable if sha256 not in _demo_keys()]

    def suits(sha256: str) -> bool:
        return instrument is None or not approved.instruments[sha256] or instrument in approved.instruments[sha256]

    def preference(sha256: str) -> tuple[int, ...]:
        is_own = instrument in approved.instruments[sha256]
        return suits(sha256), not index[sha256].simulated, is_own, not index[sha256].transferred, -usable.index(sha256)

    # Each of these outranks those before it.
    ranked = [index[key] for key in chosen if key in index and key not in _demo_keys()]
    if not usable or _demo_keys().intersection(chosen[-1:]):
        ranked.insert(0, index_entry(DEMO, 0, _loaded(lab, DEMO).method))
    ranked += [index[sha256] for sha256 in sorted(usable, key=preference)]
    ranked += [index[key] for key in chosen if key in usable and suits(key)]
    return [_product(entry) for _name, entry in sorted({entry.product: entry for entry in ranked}.items())]


def find_product(lab: Lab, typed: str, instrument: Instrument | None = None) -> LabProduct:
    """Return the product with this name or title, in any language."""
    known = products(lab, instrument)
    matches = [product for product in known if product.name == typed]
    matches = matches or [product for product in known if search_key(typed) in spellings_of(product.named)]
    if len(matches) != 1:
        names = listed((product.name for product in matches or known), 12)
        raise HerbscanError(_("No one product is called {name}. Name one of these: {names}.", name=typed, names=names))
    return matches[0]


def product_name(lab: Lab, typed: str) -> str:
    """Return the name of a product that has ever had a method or a lot here, for looking up its records."""
    names = {
        entry.product
        for entry in indexed_methods(lab).values()
        if search_key(typed) in spellings_of(_product(entry).named)
    }
    with lab.database.transaction() as connection:
        is_delivered = typed.isprintable() and connection.scalar(
            select(lots.c.id).where(lots.c.product == typed).limit(1)
        )
    return (
        typed if is_delivered or typed in names else names.pop() if len(names) == 1 else find_product(lab, typed).name
    )


def spellings_of(product: Named) -> set[str]:
    """Return the search keys by which a person may name a product."""
    return {search_key(text) for text in (product.name, product.label, product.label_zh) if text}


def method_for(lab: Lab, product: str = "", instrument: Instrument | None = None) -> MethodFile:
    """Load this bench's method for a product or, with none named, for the product that was chosen last."""
    if product:
        chosen = find_product(lab, product, instrument)
    else:
        key = lab.settings().method
        name = _loaded(lab, key).method.product.name
        in_use = (one for one in products(lab, instrument) if one.name == name and key not in _demo_keys())
        chosen = next(in_use, LabProduct(Named(name=name), key, simulated=False))
    if (method_file := _loaded(lab, chosen.method_key)).method.product.name != chosen.name:
        raise HerbscanError(_("The lab's index of methods is damaged. Run `herbscan verify --reindex`."))
    return method_file


def described_method(lab: Lab, product: LabProduct) -> Method:
    """Return the description of a product's method, without loading its models."""
    if product.method_key == DEMO:
        return _loaded(lab, DEMO).method
    with lab.database.transaction() as connection:
        return lab.reader.method(connection, product.method_key)


def product_method_file(lab: Lab, product: LabProduct) -> MethodFile:
    return _loaded(lab, product.method_key)


def method_member(lab: Lab, product: LabProduct, member: str) -> bytes:
    """Return one member of the file of a product's method, without loading its models."""
    with lab.database.transaction() as connection:
        content = DEMO_PATH.read_bytes() if product.method_key == DEMO else method_bytes(connection, product.method_key)
    return zipfile.ZipFile(io.BytesIO(content)).read(member)


def with_current_limits(lab: Lab, method_file: MethodFile) -> MethodFile:
    """Return a method with the limits that its product has now, for answers that are not stored as results."""
    specification = specifications_of(lab, method_file.method.product.name)[-1]
    return replace(method_file, method=specification.applied_to(method_file.method))


def specifications_of(lab: Lab, product: str) -> list[Specification]:
    """List the versions of a product's specification, oldest first. The last is in force."""
    with lab.database.transaction() as connection:
        return read_specifications(connection, product)


def change_specification(
    lab: Lab,
    product: str,
    reason: str,
    password: str,
    *,
    limits: Mapping[str, Bounds] | None = None,
    plan: SamplingPlan | None = None,
) -> Specification:
    """Sign a new version of a product's limits or sampling plan. It judges later scans and deliveries only.

    `limits` has the low and high bound of each content that changes. With neither bound, a content has no limit.
    """
    reason, method = checked_reason(reason), described_method(lab, find_product(lab, product))
    user, product = signer(lab.access, Right.CHANGE_LIMITS, password), method.product.name
    with lab.database.transaction(writes=True) as connection:
        old = read_specifications(connection, product)[-1]
        new = replace(old, limits=_changed_limits(old, method, limits) if limits else old.limits, plan=plan or old.plan)
        if new == old:
            raise HerbscanError(_("Nothing differs from the record. Change a field, or cancel."))
        stated = None if new.limits is None else [limit._asdict() for limit in new.limits]
        row = {"product": product, "version": old.version + 1, "limits": stated, "plan": new.plan.code}
        add(connection, specifications, **row, **authorship(user, reason))
        return read_specifications(connection, product)[-1]


def _changed_limits(old: Specification, method: Method, changes: Mapping[str, Bounds]) -> tuple[StatedLimit, ...]:
    product = method.product
    units = {content.name: content.unit for content in product.contents}
    limits = {limit.content: limit for limit in old.limits_of(method)}
    for name, (low, high) in changes.items():
        bounds = [bound for bound in (low, high) if bound is not None]
        if not bounds and name in limits:
            del limits[name]
            continue
        if name not in units:
            names = listed(units) or "–"
            raise HerbscanError(
                _("{product} has no content {name}. It has: {names}.", product=product.title(), name=name, names=names)
            )
        if not all(map(isfinite, bounds)) or bounds != sorted(bounds):
            raise HerbscanError(
                _("The limit on {name} is no range. Give two numbers, the lower first, or one.", name=name)
            )
        if bounds:
            limits[name] = StatedLimit(name, low, high, units[name], product.basis)
    return tuple(limits.values())


def _chosen_keys(lab: Lab) -> list[str]:
    return [row.value for row in setting_rows(lab.database, settings.c.name == "method")]


def _product(entry: IndexedMethod) -> LabProduct:
    return LabProduct(
        Named(name=entry.product, label=entry.label, label_zh=entry.label_zh), entry.sha256, entry.simulated
    )


def _loaded(lab: Lab, key: str) -> MethodFile:
    if key not in lab.loaded_methods:
        lab.loaded_methods[key] = lab.method_file(key)
    return lab.loaded_methods[key]


@cache
def _demo_keys() -> frozenset[str]:
    return frozenset({DEMO, hashlib.sha256(DEMO_PATH.read_bytes()).hexdigest(), *EARLIER_DEMO_SHA256S})


def other_benches(lab: Lab) -> dict[str, list[str]]:
    """Map a method's hash to the other benches that chose it last for its product, by their instruments' names."""
    index, is_wanted = indexed_methods(lab), settings.c.name.in_(["method", "instrument_name"])
    query = select(settings).where(is_wanted, settings.c.bench != lab.bench).order_by(settings.c.id)
    with lab.database.transaction() as connection:
        rows = connection.execute(query).all()
    names = {row.bench: joined(filter(None, row.value.split("\n"))) for row in rows if row.name == "instrument_name"}
    chosen = {(row.bench, index[row.value].product): row.value for row in rows if row.value in index}
    benches = defaultdict(list)
    for (bench, _product), sha256 in chosen.items():
        benches[sha256].append(names.get(bench) or bench)
    return dict(benches)

"""`herbscan products`."""

from typing import Annotated

import typer

from herbscan.appliance.bench.library import product_library
from herbscan.appliance.commands.lab_opener import LabOpener, opens_lab
from herbscan.appliance.commands.options import JsonOption, ReasonOption, group
from herbscan.appliance.commands.printing import print_json, print_table
from herbscan.appliance.lab import products as lab_products
from herbscan.appliance.lab.method_stages import SHORT_HASH
from herbscan.appliance.lab.products import Bounds, LabProduct
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.sampling_plan import SamplingPlan
from herbscan.appliance.results.summary import limit_text
from herbscan.models.common.number_parsing import normalise_text, typed_number
from herbscan.models.language import _

products = group("List the products, and set their limits and sampling plans.")


@products.command("list")
@opens_lab
def list_products(opener: LabOpener, as_json: JsonOption = False) -> None:
    """List the products, each with this bench's method, its limits and its sampling plan."""
    with opener.open_lab() as lab:
        _print_products(lab, lab_products.products(lab), as_json=as_json)


@products.command("set")
@opens_lab
def set_specification(
    opener: LabOpener,
    name: Annotated[str, typer.Argument(metavar="PRODUCT", help="As `products list` lists it.")],
    reason: ReasonOption,
    limit: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONTENT=LOW..HIGH", help="Such as GA=2.5.. or ash=..4, in the method's unit. GA= removes it."
        ),
    ] = None,
    plan: Annotated[
        str | None, typer.Option(metavar="all|sqrt|N", help="The containers to scan. sqrt is √n + 1.")
    ] = None,
) -> None:
    """Sign a new version of a product's limits or sampling plan. It needs no retraining."""
    limits, sampling = dict(map(_parse_limit, limit or ())), None if plan is None else SamplingPlan.of(plan)
    with opener.open_lab() as lab:
        lab_products.change_specification(lab, name, reason, opener.signature(lab), limits=limits, plan=sampling)
        _print_products(lab, [lab_products.find_product(lab, name)], as_json=False)


@products.command()
@opens_lab
def library(opener: LabOpener, as_json: JsonOption = False) -> None:
    """List the products and foreign materials that can pass as another product."""
    with opener.open_lab() as lab:
        confusions = product_library(lab).confusions()
    if as_json:
        print_json(
            [one._asdict() | {"product": one.product.name, "taken_for": one.taken_for.name} for one in confusions]
        )
        return
    rows = [
        (
            one.product.title(),
            one.taken_for.title(),
            f"{one.accepted} / {one.tried}",
            _("not a product") * one.is_foreign,
        )
        for one in confusions
    ]
    empty = _("No product's training spectra are accepted by another's method.")
    print_table((_("Product"), _("Can pass as"), _("Spectra accepted"), ""), rows, empty)


def _parse_limit(typed: str) -> tuple[str, Bounds]:
    name, equals, bounds = typed.rpartition("=")
    low, dots, high = normalise_text(bounds).partition("..")
    numbers = [typed_number(text) if text.strip() else None for text in (low, high)]
    is_unread = any(text.strip() and number is None for text, number in zip((low, high), numbers, strict=True))
    if not equals or (low and not dots) or high.startswith(".") or is_unread:
        raise typer.BadParameter(
            _("{text!r} is no limit. Write CONTENT=LOW..HIGH, and leave out a bound that it lacks.", text=typed)
        )
    return name.strip(), (numbers[0], numbers[1])


def _print_products(lab: Lab, listed: list[LabProduct], *, as_json: bool) -> None:
    records, rows = [], []
    for product in listed:
        specification = lab_products.specifications_of(lab, product.name)[-1]
        limits = specification.limits_of(lab_products.described_method(lab, product))
        records.append(
            {
                "product": product.name,
                "method": product.method_key,
                "simulated": product.simulated,
                "specification_version": specification.version,
                "limits": [limit._asdict() for limit in limits],
                "plan": specification.plan.code,
            }
        )
        texts = "; ".join(
            f"{limit.content} {limit_text(limit.low, limit.high)} {limit.unit}".strip() for limit in limits
        )
        rows.append(
            (
                product.name,
                product.method_key[:SHORT_HASH],
                texts or "–",
                specification.plan.label,
                _("SIMULATED") * product.simulated,
            )
        )
    if as_json:
        print_json(records)
    else:
        print_table((_("Product"), _("Method"), _("Limits"), _("Sampling plan"), ""), rows, _("No methods to list."))

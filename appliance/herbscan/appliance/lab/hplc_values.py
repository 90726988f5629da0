"""Reading samples' stored HPLC values."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Row

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.rows import time_of
from herbscan.appliance.lab.schema import assays
from herbscan.appliance.records.assay import Amount, Assay, hplc_verdict
from herbscan.models.product import Product
from herbscan.models.verdict import Verdict


def stored_assay(row: Row[Any]) -> Assay:
    contents = {name: Amount(**stored) for name, stored in row.contents.items()}
    head = row.id, time_of(row), row.result_id, row.method_sha256
    return Assay(*head, contents, row.basis, None, row.source, row.author, row.reason)


def assay_for(result: Result, of_sample: Iterable[tuple[Product, Assay]], attempts: Iterable[Result]) -> Assay | None:
    """Choose a sample's latest HPLC values that are of the result's product, and judge them by the result's limits.

    An ID may have been used again for another delivery. Values of such an attempt can fail this one, but not clear it.
    """
    judged = [
        replace(assay, verdict=hplc_verdict(assay.contents, result.limits))
        for product, assay in of_sample
        if _are_comparable(product, result.method.product)
    ]
    if judged and judged[-1].verdict != Verdict.FAIL and not result.has_earlier_signature:
        others = {attempt.id for attempt in attempts if attempt.sample.is_of_another_lot(result.sample)}
        judged = [assay for assay in judged if assay.result_id not in others]
    return judged[-1] if judged else None


def assay_filter(*, simulated: bool) -> ColumnElement[bool]:
    """Select real or simulated assays.

    Nearly all are real, so their condition avoids the index: walking back from the last row is faster than sorting.
    """
    return assays.c.simulated.is_(True) if simulated else assays.c.simulated.is_not(True)


def _are_comparable(one: Product, other: Product) -> bool:
    units = {content.name: content.unit for content in one.contents}
    has_same_units = all(units.get(content.name, content.unit) == content.unit for content in other.contents)
    return (one.name, one.basis) == (other.name, other.basis) and has_same_units

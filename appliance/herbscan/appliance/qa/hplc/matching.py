"""Matches the rows of an HPLC sheet to the lab's samples."""

from collections import defaultdict

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.hplc_import import find_attempts
from herbscan.appliance.lab.products import spellings_of
from herbscan.appliance.lab.sample_identity import lots_text
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.hplc.sheet import HplcSheet
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.typed_text import search_key
from herbscan.drivers.files.table import LOT_HEADERS
from herbscan.models.language import _, listed

HEADERS = {"lot": LOT_HEADERS, "supplier": ("supplier", "供应商"), "product": ("product", "产品", "品名")}


class Ambiguity(str):
    """Why a row cannot be told to be of one sample, although the lab has its ID."""

    __slots__ = ()


def sheet_samples(sheet: HplcSheet) -> list[SampleDetails]:
    """Return the sample that each row names, with its lot, supplier and product where the sheet has such columns."""
    rows = zip(sheet.table.ids, *map(sheet.table.cells, HEADERS.values()), strict=True)
    return [SampleDetails(sample_id, lot, supplier, product=product) for sample_id, lot, supplier, product in rows]


def match_samples(lab: Lab, sheet: HplcSheet, *, simulated: bool) -> dict[SampleDetails, Result | str]:
    """Return each of the sheet's samples with its attempt that counts, or else a hint.

    An ID matches as typed or, if that leaves one candidate, apart from case. Lots that share an ID are told apart by
    the row's lot and supplier. Products are by the row's product, or by which of them the sheet has columns for.
    """
    named = list(dict.fromkeys(sheet_samples(sheet)))
    typed_ids = [sample.sample_id for sample in named]
    padded = {
        typed: [typed.zfill(width) for width in range(len(typed) + 1, 9)] for typed in typed_ids if typed.isdigit()
    }
    longer = [SampleDetails(sample_id) for spellings in padded.values() for sample_id in spellings]
    by_key: dict[str, list[Result]] = defaultdict(list)
    attempts = find_attempts(lab, [sample for sample in named if sample.sample_id.isprintable()] + longer)
    details_of = {result.id: result.sample for result in attempts}
    for result in attempts:
        if result.id == result.representative_id and not result.rejudged_as:
            by_key[search_key(result.sample_id)].append(result)

    def may_be(row: SampleDetails, result: Result) -> bool:
        own = (details_of[attempt.id] for attempt in result.history if attempt.id in details_of)
        return any(not row.is_of_another_lot(sample) for sample in own)

    def find(row: SampleDetails) -> Result | str:
        typed, product = row.sample_id, row.product
        of_any_lot = [result for result in by_key[search_key(typed)] if result.simulated == simulated]
        candidates = [result for result in of_any_lot if may_be(row, result)]
        matches = [result for result in candidates if result.sample_id == typed] or candidates
        if matches[1:]:
            of_product = [result for result in matches if search_key(product) in spellings_of(result.method.product)]
            matches = (
                of_product or [result for result in matches if sheet.has_column_for(result.method.product)] or matches
            )
        if len(matches) == 1:
            return matches[0]
        if len(products := dict.fromkeys(result.product for result in matches)) > 1:
            return _(
                "These products have a sample with this ID: {products}. Add a column product.",
                products=listed(products),
            )
        if len(spellings := dict.fromkeys(result.sample_id for result in matches)) > 1:
            return _("It could be any of {ids}.", ids=listed(spellings))
        if of_any_lot:
            return Ambiguity(
                _(
                    "The lab has this ID in {lots}. Say which is meant, in columns lot and supplier.",
                    lots=lots_text(result.sample for result in matches or of_any_lot),
                )
            )
        if by_key[search_key(typed)]:
            return _("It is a real sample.") if simulated else _("It is a simulated sample.")
        zeros = next((key for key in padded.get(typed, ()) if by_key[key]), None)
        return _("The lab has {sample}; a spreadsheet may have dropped the zeros.", sample=zeros) if zeros else ""

    return {sample: find(sample) for sample in named}

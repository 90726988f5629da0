"""What the lab knows of a sample ID as it is typed."""

from dataclasses import replace
from typing import NamedTuple

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab.calibration_sets import members
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.sample_identity import lots_text
from herbscan.appliance.lab.worklist import listed_as
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.models.language import _


class SampleLookup(NamedTuple):
    """A sample ID's earlier attempts, with its `details` from the last of them or from the worklist.

    `other_lots` names the lots that have the ID, where the operator has yet to say whose sample this is.
    """

    sample_id: str
    details: SampleDetails | None = None
    attempts: int = 0
    last_time: str = ""
    has_answer: bool = True
    other_lots: str = ""

    def text(self) -> str:
        if self.other_lots:
            return _("Scanned before, in lot {lots}", lots=self.other_lots)
        return _("Last scanned {time}", time=self.last_time) if self.attempts else ""


def look_up_sample(
    bench: Bench, typed: SampleDetails, set_name: str = "", *, is_lot_assumed: bool = False
) -> SampleLookup:
    """Look a sample up among a product's results or, with a `set_name`, in that calibration set.

    With no product, it is the one that the worklist gives, or else the bench's. `is_lot_assumed` says that the lot is
    only that of the delivery in hand, so that an ID which is known in another lot may be a rescan from there.
    """
    lab, sample_id = bench.lab, typed.sample_id
    if not "".join(typed.texts().values()).isprintable():
        return SampleLookup(sample_id)
    lotless, entries = replace(typed, lot="", supplier=""), listed_as(lab, typed)
    may_be_elsewhere = is_lot_assumed and not any(entry.lot for entry in entries)
    entries = entries or (listed_as(lab, lotless) if may_be_elsewhere else [])
    listed = entries[0] if len(entries) == 1 else None
    if set_name:
        for last in members(lab, set_name, simulated=bench.has_simulated_scans, sample_id=sample_id):
            return SampleLookup(sample_id, last.sample, 1, minute_text(last.at))
        return SampleLookup(sample_id, listed)

    def candidates(sample: SampleDetails) -> list[list[Result]]:
        product = typed.product or (listed and listed.product) or bench.product
        return lab.known_samples(replace(sample, product=product), simulated=bench.is_practice_for(product)).candidates

    if len(found := candidates(typed)) == 1:
        latest = found[0][-1]
        time = minute_text(latest.started_at)
        return SampleLookup(sample_id, latest.sample, latest.attempts, time, latest.counted_id is not None)
    if found := found or (candidates(lotless.filled_from(listed)) if may_be_elsewhere else []):
        lots = lots_text(attempts[-1].sample for attempts in found)
        return SampleLookup(sample_id, attempts=sum(map(len, found)), other_lots=lots)
    return SampleLookup(sample_id, listed)

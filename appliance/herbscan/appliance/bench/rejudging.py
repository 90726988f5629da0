"""Judging a result's scans again, under the product that they should have been scanned as."""

from dataclasses import replace

from herbscan.appliance.bench.answering import predict_scans
from herbscan.appliance.bench.evidence import weigh_evidence
from herbscan.appliance.bench.ranges import require_usual_order
from herbscan.appliance.lab.approved_methods import Instrument, known_instruments
from herbscan.appliance.lab.deliveries import with_lot_details
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.method_use import require_approved_on
from herbscan.appliance.lab.products import method_for, specifications_of
from herbscan.appliance.lab.rejudging import add_rejudged
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.predictor import Predictor


def rejudge(lab: Lab, result_id: int, product: str, reason: str) -> Result:
    """Judge a result's scans under another product, and return the new result. The old one no longer counts."""
    lab.access.require(Right.AMEND)
    old = lab.result(result_id)
    if old.answer is None or old.scans - len(old.replaced) < old.planned_scans:
        raise HerbscanError(_("Result {number} lacks some of its scans. Scan the sample again.", number=old.id))
    known = [] if old.simulated else known_instruments(lab)
    units = [unit for used in old.instruments if (unit := Instrument(used.model, used.serial)) in known]
    method_file = method_for(lab, product, next(iter(units), None))
    specification = specifications_of(lab, method_file.method.product.name)[-1]
    predictor = Predictor(replace(method_file, method=specification.applied_to(method_file.method)))
    answer = weigh_evidence(lab, old, method_file, predict_scans(predictor, lab.counted_scans(old)))
    require_usual_order(lab, method_file, units)
    require_approved_on(lab, method_file, units)  # last, since it binds a new method to these instruments
    sample = with_lot_details(lab, replace(old.sample, product=specification.product))
    return lab.result(add_rejudged(lab, old, sample, method_file, specification, answer, reason))

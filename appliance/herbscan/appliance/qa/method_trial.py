"""Tries a new method on the stored scans of recent results, and compares its answers with the stored ones."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from statistics import fmean

from herbscan.appliance.bench.answering import predict_scans
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.products import with_current_limits
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.search import Search
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.outcome import Outcome, full_name, outcome_of
from herbscan.appliance.results.summary import limit_text
from herbscan.models.grid import GridError
from herbscan.models.language import _, listed
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.product import Product

MAX_TRIED = 100
MAX_SEARCHED = 500


@dataclass(frozen=True)
class MethodTrial:
    """How a new method's answers differ from stored ones.

    `shifts` holds each content's new minus old values, where both methods give it in the same unit.
    """

    tried: int
    changed: list[tuple[Result, Outcome]]
    shifts: dict[tuple[str, str], list[float]]
    product: Product

    def lines(self) -> list[str]:
        if not self.tried:
            return [_("The lab has no earlier results of this product to compare it on.")]
        return [
            _(
                "Tried on stored results: {tried}. The answer differs for {changed}.",
                tried=self.tried,
                changed=len(self.changed),
            ),
            *(f"•  {result.sample_id}: {result.outcome.label} → {new.label}" for result, new in self.changed),
            *(
                _(
                    "{name}: mean shift {mean:+.3g} {unit}, largest {largest:+.3g} {unit}",
                    name=self.product.short_title_of(name),
                    unit=unit,
                    mean=fmean(shifts),
                    largest=max(shifts, key=abs),
                )
                for (name, unit), shifts in self.shifts.items()
            ),
        ]


def try_method(lab: Lab, method_file: MethodFile, left_out: Collection[str] = ()) -> MethodTrial:
    """Predict recent results of the method's product again, and store nothing.

    A real method is tried on real results, and a simulated one on practice. `left_out` holds sample IDs.
    """
    lab.access.require(Right.SUBMIT_METHODS)
    method_file = with_current_limits(lab, method_file)
    product, predictor = method_file.method.product, Predictor(method_file)
    recent = lab.search(
        Search(simulated=method_file.method.simulated, counts=True, product=product.name), limit=MAX_SEARCHED
    )
    earlier = [
        result for result in recent if result.method_sha256 != method_file.sha256 and result.sample_id not in left_out
    ]
    units = {content.name: content.unit for content in product.contents}
    changed, shifts = [], defaultdict(list)
    for result in earlier[:MAX_TRIED]:
        assert result.answer
        try:
            answer = predict_scans(predictor, lab.counted_scans(result))
        except GridError:
            changed.append((result, Outcome.INVALID))
            continue
        if (outcome := outcome_of(method_file.method, answer, result.declared_origin)) != result.outcome:
            changed.append((result, outcome))
        for content in result.method.product.contents:
            old, new = result.answer.contents.get(content.name), answer.contents.get(content.name)
            if old and new and units[content.name] == content.unit:
                shifts[content.name, content.unit].append(new.value - old.value)
    return MethodTrial(len(earlier[:MAX_TRIED]), changed, dict(shifts), product)


def method_facts(method: Method) -> dict[str, list[str]]:
    """Describe a method for its approver, as lines under headings."""
    product, limits = method.product, {limit.content: limit for limit in method.product.limits}
    contents = []
    for content in product.contents:
        calibration, limit = method.contents[content.name], limits.get(content.name)
        text = _("{name}: not usable, and withheld", name=content.short_title())
        if calibration.usable:
            text = _(
                "{name}: {low:.3g} to {high:.3g} {unit}, ± {half:.2g}",
                name=content.short_title(),
                low=calibration.lowest,
                high=calibration.highest,
                unit=content.unit,
                half=calibration.half_width.usual,
            )
        parts = [text]
        if limit:
            parts += [_("limit {limit}", limit=limit_text(limit.low, limit.high)), *[_("example only")] * limit.example]
        contents.append("  ·  ".join(parts))
    origins = [listed(map(full_name, product.origins))] if product.origins else []
    if method.origin and not method.origin.usable:
        origins.append(_("The origin model is not usable, so no origin is given."))
    return {
        _("SIMULATED"): [_("Simulated spectra or method: this says nothing about a real sample.")] * method.simulated,
        _("Calibrated ranges and 95 % intervals"): contents,
        _("Origins"): origins,
        _("Calibrated against"): list(filter(None, [product.reference_procedure])),
    }

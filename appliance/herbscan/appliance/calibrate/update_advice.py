"""Notices when a method's refusals or drift build up, and chooses the samples that would update it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from herbscan.appliance.bench import drift
from herbscan.appliance.lab.drift_history import ChartSubject
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.method_stages import Stage, lab_methods
from herbscan.appliance.lab.products import LabProduct, product_method_file, products
from herbscan.appliance.lab.search import Search, days_ago
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.results.curves import mean_spectrum
from herbscan.models.answer import IdentityStatus, Status
from herbscan.models.fusion import table_grids, table_spans
from herbscan.models.language import _, listed, sentences
from herbscan.models.reasons import Cause
from herbscan.models.solvers import square_distances
from herbscan.models.spectra import Floats

RECENT_RESULTS, MAX_SEARCHED = 20, 200
MIN_REFUSED = 5  # of the recent results; at the usual 5 %, chance gives as many 3 times in 1,000
MIN_LOTS = 3  # one or two odd lots are a matter for QA, and may be frauds
FEW_TO_SEND, MANY_TO_SEND = 5, 10
MAX_CANDIDATES = 40  # the oldest, so that the list settles
TINY = 1e-12
NOT_THE_SAMPLES_FAULT = {Cause.EMPTY_CUP, Cause.NOISY, Cause.SHIFTED_AXIS}


@dataclass(frozen=True)
class UpdateAdvice:
    """Why a product's method should be updated, and which samples to send to HPLC for that."""

    product: LabProduct
    refused: int  # of the `recent` results; 0 if the cause is drift
    recent: int
    assayed: int  # of the samples that would do, those that have HPLC values already
    to_send: list[Result]

    @property
    def is_ready(self) -> bool:
        return self.assayed >= FEW_TO_SEND

    def text(self) -> str:
        cause = (
            _(
                "The method for {product} refused {refused} of the last {recent} samples. That may be a new season, "
                "but check the instrument first.",
                product=self.product.title(),
                refused=self.refused,
                recent=self.recent,
            )
            if self.refused
            else _("The method for {product} has drifted from HPLC.", product=self.product.title())
        )
        ready = _("{count} such samples have HPLC values, which is enough to update it.", count=self.assayed)
        send = _(
            "Confirm that these are the pure product, and send them to HPLC: {ids}.",
            ids=listed(result.sample_id for result in self.to_send),
        )
        return sentences(cause, ready * self.is_ready, send * bool(self.to_send))


def update_advice(lab: Lab, only: str = "") -> list[UpdateAdvice]:
    """Advise on each product, or `only` that of this name, whose method refuses many samples or has drifted.

    Once an update of it is submitted, there is no more advice.
    """
    updated = {
        ancestor.sha256
        for submitted in lab_methods(lab)
        if submitted.stage != Stage.RETIRED
        for ancestor in submitted.method.ancestors
        if ancestor.change == "update"
    }
    subjects = [subject for simulated in (False, True) for subject in drift.subjects(lab, simulated=simulated)]
    watched = [product for product in products(lab) if product.method_key not in updated and only in ("", product.name)]
    return list(filter(None, (_advice(lab, product, subjects) for product in watched)))


def _advice(lab: Lab, product: LabProduct, subjects: Sequence[ChartSubject]) -> UpdateAdvice | None:
    search = Search(product=product.name, since=days_ago(), simulated=product.simulated, counts=True, held=False)
    results = [
        result
        for result in lab.search(search, limit=MAX_SEARCHED)
        if result.method_sha256 == product.method_key and _may_be_the_product(result)
        if result.method.product.contents
    ]
    recent = results[:RECENT_RESULTS]
    own_charts = (
        one for one in subjects if (one.method_sha256, one.simulated) == (product.method_key, product.simulated)
    )
    refused = list(filter(_is_refused, recent))
    if len(refused) >= MIN_REFUSED and len({result.lot or result.id for result in refused}) >= MIN_LOTS:
        candidates = list(filter(_is_refused, reversed(results)))[:MAX_CANDIDATES]
    elif recent and any(drift.chart(lab, subject).needs_cause for subject in own_charts):
        candidates, refused = recent[::-1], []
    else:
        return None
    assayed = [row for row, result in enumerate(candidates) if result.assay]
    wanted = MANY_TO_SEND if len(candidates) > RECENT_RESULTS else FEW_TO_SEND
    chosen = most_typical(_positions(lab, product, candidates), assayed, min(wanted, len(candidates)) - len(assayed))
    to_send = [candidates[row] for row in sorted(chosen)]
    n_assayed = sum(bool(result.assay) for result in results if _is_refused(result)) if refused else len(assayed)
    return UpdateAdvice(product, len(refused), len(recent), n_assayed, to_send)


def most_typical(positions: Floats, known: Sequence[int], count: int) -> list[int]:
    """Choose further rows so that every row lies near a chosen or `known` one (greedy k-medoids).

    Unlike Kennard–Stone, this spends nothing on lone outliers, which may not be the product.
    """
    distances = np.sqrt(np.maximum(square_distances(positions, positions), 0))
    nearest, chosen = distances[list(known)].min(axis=0, initial=distances.max()), list(known)
    for _step in range(count):
        totals = np.minimum(distances, nearest).sum(axis=1)
        totals[chosen] = np.inf
        chosen.append(int(totals.argmin()))
        nearest = np.minimum(nearest, distances[chosen[-1]])
    return chosen[len(known) :]


def _may_be_the_product(result: Result) -> bool:
    answer = result.answer
    if answer is None or answer.status == Status.INVALID or answer.identity == IdentityStatus.MISMATCH:
        return False
    return not any(reason.cause in NOT_THE_SAMPLES_FAULT for reason in answer.reasons)


def _is_refused(result: Result) -> bool:
    return result.answer is not None and result.answer.status == Status.OUT_OF_DOMAIN


def _positions(lab: Lab, product: LabProduct, results: Sequence[Result]) -> Floats:
    """Place each result by each of its tables and by its contents as the method sees them, all with equal weight.

    Spectra count after SNV, and measurements after autoscaling.
    """
    method_file = product_method_file(lab, product)
    grid, scans = method_file.method.grid, [lab.counted_scans(result) for result in results]
    means = np.array([mean_spectrum(grid, tables) for tables in scans])
    contents = method_file.engine.predict(means, np.array([min(map(len, tables)) for tables in scans])).values
    parts = [_standardised(contents, axis=0)]
    for table, (start, stop) in zip(table_grids(grid), table_spans(grid), strict=True):
        parts.append(_standardised(means[:, start:stop], axis=0 if table.features else 1))
    return np.hstack([(part - part.mean(axis=0)) / np.sqrt(part.var(axis=0).sum() + TINY) for part in parts])


def _standardised(values: Floats, axis: int) -> Floats:
    scaled: Floats = (values - values.mean(axis, keepdims=True)) / (values.std(axis, keepdims=True) + TINY)
    return scaled

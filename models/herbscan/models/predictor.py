"""The one path from a sample's scans to its answer, shared by the window, `scan` and `predict`."""

from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from herbscan.models.answer import Answer, IdentityStatus, Status
from herbscan.models.common.parallel import in_parallel
from herbscan.models.diagnosis import Diagnosis
from herbscan.models.engine import Predictions
from herbscan.models.grid import Grid
from herbscan.models.method_file import MethodFile
from herbscan.models.reasons import Cause, Reason
from herbscan.models.samples import repack_rms, sample_means
from herbscan.models.scan_checks import disagreements, faulty_scans, is_number
from herbscan.models.spectra import AxisUnit, Floats, Indices, Source, Spectra, describe_range
from herbscan.models.verdict import Estimate, judge_all

BLOCK_SAMPLES = 128  # small enough for a block's views to stay in the processor's cache
CLOSE_ORIGIN_RATIO = 0.25  # of the runner-up's probability to the winner's


def find_faults(
    values: Floats, sample_of_scan: Indices, grid: Grid, repack_limit: float | None, means: Floats | None = None
) -> dict[int, Reason]:
    """Find the samples whose scans are faulty. One bad scan is enough: a replicate is never dropped silently."""
    faults = {}
    if repack_limit:
        faults = disagreements(repack_rms(values, sample_of_scan, means) / repack_limit, sample_of_scan)
    broken, flat = faulty_scans(values, are_spectra=not grid.features)
    for row in [*np.flatnonzero(flat)[::-1], *np.flatnonzero(broken)[::-1]]:
        sample = int(sample_of_scan[row])
        scan = {"scan": str(np.count_nonzero(sample_of_scan[: row + 1] == sample))}
        point = int(np.argmin(is_number(values[row])))
        faults[sample] = (
            Reason(Cause.NOT_A_NUMBER, scan | {"where": grid.describe(point, point)})
            if broken[row]
            else Reason(Cause.FLAT, scan)
        )
    return faults


class Predictor:
    """Answers for samples with one method.

    With `all_values` nothing is withheld from a finite spectrum but the verdict: for method work only.
    """

    def __init__(self, method_file: MethodFile, *, all_values: bool = False) -> None:
        self.method_file = method_file
        self._method = method = method_file.method
        self._all_values = all_values
        self._origins = [origin.name for origin in method.product.origins]
        unusable = [name for name, content in method.contents.items() if not content.usable]
        self._usable = [name for name in method.contents if name not in unusable]
        self._origin_is_usable = method.origin is not None and method.origin.usable
        unusable += ["origin"] if method.origin and not method.origin.usable else []
        self._remarks = (Reason(Cause.NOT_USABLE, {"names": ", ".join(unusable)}),) if unusable else ()

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return Diagnosis(self._method)

    def predict_sample(self, scans: Spectra) -> Answer:
        """Return the answer for one sample's scans."""
        return self.predict(scans, np.zeros(len(scans), dtype=np.intp))[0]

    def predict(self, scans: Spectra, sample_of_scan: Indices) -> list[Answer]:
        """Return an answer for each sample. Samples are numbered from 0 without gaps (`samples.number_in_order`)."""
        values = self._method.grid.project(scans)
        counts = np.bincount(sample_of_scan)
        if len(counts) <= BLOCK_SAMPLES:
            return self._answer_block(values, sample_of_scan, scans.source, counts) if len(counts) else []
        order = np.argsort(sample_of_scan, kind="stable")
        blocks = np.split(order, np.cumsum(counts)[BLOCK_SAMPLES - 1 : -1 : BLOCK_SAMPLES])

        def answer_block(rows: Indices) -> list[Answer]:
            samples = sample_of_scan[rows] % BLOCK_SAMPLES
            return self._answer_block(values[rows], samples, scans.source, np.bincount(samples))

        return list(chain.from_iterable(in_parallel(answer_block, blocks)))

    def predict_means(self, means: Floats, scans: Indices, source: Source) -> list[Answer]:
        """Return an answer for each mean of so many `scans`. The caller has checked those, and put them on the grid."""

        def answer_block(start: int) -> list[Answer]:
            rows = slice(start, start + BLOCK_SAMPLES)
            return self._answer_block(means[rows], np.arange(len(means[rows])), source, scans[rows])

        return list(chain.from_iterable(in_parallel(answer_block, range(0, len(means), BLOCK_SAMPLES))))

    def _answer_block(self, values: Floats, sample_of_scan: Indices, source: Source, counts: Indices) -> list[Answer]:
        method = self._method
        simulated = method.simulated or source == Source.SIMULATOR
        if method.simulated and source == Source.INSTRUMENT:
            refusal = (Reason(Cause.DEMO_ON_REAL_SCAN),)
            return [Answer(scans, Status.INVALID, simulated, refusal) for scans in counts.tolist()]

        means = sample_means(values, sample_of_scan)
        faults = find_faults(values, sample_of_scan, method.grid, method.domain.repack_limit, means)
        if broken := [sample for sample, fault in faults.items() if fault.cause == Cause.NOT_A_NUMBER]:
            means[broken] = method.domain.normal.mean  # keeps the block whole; their numbers are never used
        numbers = self.method_file.engine.predict(means, counts)
        flags = self._flags(means, numbers)
        if not method.domain.repack_limit:
            replicated = np.bincount(sample_of_scan) > 1
            replicated[[*faults, *flags]] = False
            rows = replicated[sample_of_scan]
            faults |= self._disagreeing_contents(values[rows], sample_of_scan[rows], numbers)
        limits = method.product.limits_for(simulated=simulated)
        remarks = self._remarks + ((Reason(Cause.NO_OWN_LIMITS),) if method.product.limits and not limits else ())

        answers = []
        names, scores = method.content_names, numbers.domain_score.tolist()
        estimates = np.stack([numbers.values, numbers.low, numbers.high], axis=2).tolist()
        origin_probabilities = numbers.origin_probabilities.tolist()
        for sample, (scans, probabilities) in enumerate(zip(counts.tolist(), origin_probabilities, strict=True)):
            contents = dict(zip(names, map(Estimate._make, estimates[sample]), strict=True))
            if sample in faults:
                answer = Answer(scans, Status.INVALID, simulated, (faults[sample],))
            elif sample in flags:
                answer = self._refusal(scans, simulated, flags[sample], numbers, sample)
            else:
                usable = {name: contents[name] for name in self._usable}
                origin, probability = self._likeliest_origin(probabilities if self._origin_is_usable else [])
                answer = Answer(
                    scans=scans,
                    status=Status.OK,
                    simulated=simulated,
                    reasons=(self._close_origins(probabilities) if origin else ()) + remarks,
                    domain_score=scores[sample],
                    origin=origin,
                    origin_probability=probability,
                    contents=usable,
                    limits=limits,
                    verdict=judge_all(usable, limits),
                    identity=IdentityStatus.MATCH,
                )
            if self._all_values and sample not in broken:
                origin, probability = self._likeliest_origin(probabilities)
                answer = replace(
                    answer,
                    domain_score=scores[sample],
                    origin=origin,
                    origin_probability=probability,
                    contents=contents,
                )
            answers.append(answer)
        return answers

    def _likeliest_origin(self, probabilities: list[float]) -> tuple[str | None, float | None]:
        if not probabilities:
            return None, None
        return self._origins[probabilities.index(highest := max(probabilities))], highest

    def _refusal(self, scans: int, simulated: bool, reason: Reason, numbers: Predictions, sample: int) -> Answer:
        """Return the answer for a sample outside the domain, which says what it is if that is known."""
        score, found = float(numbers.domain_score[sample]), numbers.authenticity
        answer = Answer(scans, Status.OUT_OF_DOMAIN, simulated, (reason,), score)
        if not found.is_named[sample]:
            is_product = reason.cause == Cause.BEYOND_RANGE
            return replace(answer, identity=IdentityStatus.MATCH if is_product else IdentityStatus.UNSURE)
        material, percent = self._method.foreign_materials[found.suspect[sample]], 100 * float(found.share[sample])
        values = {"percent": f"{percent:.0f}"}
        for key, named in ("material", material), ("product", self._method.product):
            values |= {key: named.title("en"), f"{key}_zh": named.title("zh")}
        return replace(
            answer,
            reasons=(Reason(Cause.OTHER_MATERIAL if percent == 100 else Cause.ADULTERATED, values),),
            identity=IdentityStatus.MISMATCH,
            suspect=material.name,
            suspect_percent=percent,
        )

    def _disagreeing_contents(self, values: Floats, sample_of_scan: Indices, numbers: Predictions) -> dict[int, Reason]:
        """Find the samples whose scans give different contents, for a method that has no repack limit.

        One scan in three that lies two half-widths from the mean has moved the mean by a whole one.
        """
        usable = [content.usable for content in self._method.contents.values()]
        if not (len(values) and any(usable)):
            return {}
        per_scan = self.method_file.engine.predict(values, np.ones(len(values), dtype=np.intp)).values
        ratios = abs(per_scan - numbers.values[sample_of_scan]) / (2 * (numbers.high - numbers.values)[sample_of_scan])
        return disagreements(ratios[:, usable].max(axis=1), sample_of_scan)

    def _flags(self, means: Floats, numbers: Predictions) -> dict[int, Reason]:
        """Return the reason for each sample that is outside the domain."""
        flags = {}
        unlike = ~(numbers.spectral_score <= 1)
        for sample in np.flatnonzero((numbers.domain_score > 1) & ~unlike).tolist():
            name = self._method.content_names[numbers.range_score[sample].argmax()]
            content = self._method.contents[name]
            calibrated = describe_range(content.lowest, content.highest, AxisUnit.UNSTATED)
            flags[sample] = Reason(Cause.BEYOND_RANGE, {"content": name, "range": calibrated})
        if unlike.any():
            reasons = self._diagnosis.explain(means, numbers, unlike)
            flags.update(zip(np.flatnonzero(unlike).tolist(), reasons, strict=True))
        return flags

    def _close_origins(self, probabilities: list[float]) -> tuple[Reason, ...]:
        first, second = sorted(range(len(probabilities)), key=probabilities.__getitem__, reverse=True)[:2]
        if probabilities[second] < CLOSE_ORIGIN_RATIO * probabilities[first]:
            return ()
        values = {
            "first": self._origins[first],
            "second": self._origins[second],
            "first_percent": f"{100 * probabilities[first]:.0f}",
            "second_percent": f"{100 * probabilities[second]:.0f}",
        }
        return (Reason(Cause.CLOSE_ORIGINS, values),)

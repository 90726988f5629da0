"""Tests a method on new foreign samples and real blends, and words what any record shows of its specificity."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from herbscan.drivers.files.materials import WHOLE_PERCENT, named_materials
from herbscan.models.answer import Answer, IdentityStatus, Status
from herbscan.models.method import Method
from herbscan.models.method_file import MethodFile
from herbscan.models.spectra import Floats
from herbscan.models.training_records.findings import Finding, FindingKind
from herbscan.models.training_records.fingerprints import recognise_scans
from herbscan.models.training_records.specificity import DetectionPoint, MaterialRecord
from herbscan.models.training_records.validation import Fingerprints, ValidationRecord
from herbscan.training.output.text import first_few
from herbscan.training.reading.method_scans import MethodScans

MIN_PER_MATERIAL = 3


@dataclass(frozen=True)
class ForeignRows:
    """Scans of foreign samples, with the material and its share in percent for each row of the first table."""

    scans: MethodScans
    materials: Sequence[str]
    percents: Floats


@dataclass(frozen=True)
class Challenge:
    """One foreign sample, and the method's answer for it."""

    sample_id: str
    material: str
    percent: float
    answer: Answer
    was_trained_on: bool

    @property
    def is_accepted(self) -> bool:
        return self.answer.identity == IdentityStatus.MATCH

    @property
    def is_named(self) -> bool:
        return self.answer.suspect == self.material


def challenge(method_file: MethodFile, parts: Sequence[ForeignRows], seen: Fingerprints | None) -> list[Challenge]:
    """Answer each foreign sample as the bench would. Each material and share may number its samples from 1."""
    method, challenges = method_file.method, []
    materials = iter(named_materials([name for part in parts for name in part.materials], method.foreign_materials))
    for part in parts:
        percents = np.nan_to_num(part.percents, nan=WHOLE_PERCENT).tolist()
        keys = [
            (sample_id, next(materials).name, percent)
            for sample_id, percent in zip(part.scans.first.ids, percents, strict=True)
        ]
        numbered = part.scans.numbered(keys)
        answers, (scans, sample_of_scan) = numbered.answers(method_file), numbered.joined()
        is_valid = np.array([answer.status != Status.INVALID for answer in answers])[sample_of_scan]
        copies = set()
        if seen and is_valid.any():
            copies = set(sample_of_scan[is_valid][recognise_scans(seen, scans[is_valid])])
        challenges += [
            Challenge(*key, answer, sample in copies)
            for sample, (key, answer) in enumerate(zip(dict.fromkeys(keys), answers, strict=True))
        ]
    return challenges


def material_records(challenges: Sequence[Challenge]) -> list[MaterialRecord]:
    """Count, for each material, the whole samples and the blends at each share that were refused and named."""
    records = []
    for material in dict.fromkeys(tested.material for tested in challenges):
        by_percent: dict[float, list[Challenge]] = {}
        for tested in challenges:
            if tested.material == material:
                by_percent.setdefault(tested.percent, []).append(tested)
        whole = by_percent.pop(WHOLE_PERCENT, [])
        records.append(
            MaterialRecord(
                name=material,
                samples=len(whole),
                named=sum(tested.is_named for tested in whole),
                accepted_ids=[tested.sample_id for tested in whole if tested.is_accepted],
                accepted_blend_ids=[
                    tested.sample_id for blends in by_percent.values() for tested in blends if tested.is_accepted
                ],
                curve=[
                    DetectionPoint(
                        percent=percent,
                        mixtures=len(blends),
                        caught=sum(not tested.is_accepted for tested in blends),
                        named=sum(tested.is_named for tested in blends),
                    )
                    for percent, blends in sorted(by_percent.items())
                ],
                is_computed=False,
            )
        )
    return records


def specificity_findings(method: Method, record: ValidationRecord) -> Iterator[Finding]:
    """Yield the findings about foreign materials, in cross-validation or on new samples."""
    tested = record.specificity
    if not method.foreign_materials:
        yield Finding.of(FindingKind.NOT_CHALLENGED)
    yield from undistinguished(method)
    counts = {material.name: material.samples + material.blends for material in tested}
    if few := [f"{name} ({count})" for name, count in counts.items() if count < MIN_PER_MATERIAL]:
        yield Finding.of(FindingKind.FEW_OF_MATERIAL, names=first_few(few), fewest=MIN_PER_MATERIAL)
    if untested := [material.name for material in method.foreign_materials if material.name not in counts]:
        yield Finding.of(FindingKind.MATERIAL_UNTESTED, names=first_few(untested))
    if record.folds:
        caught_whole = [material for material in tested if material.is_distinguished and material.curve]
        if missed := [material for material in caught_whole if material.detection_limit_percent is None]:
            names, largest = first_few([material.name for material in missed]), missed[0].curve[-1].percent
            yield Finding.of(FindingKind.BLENDS_MISSED, names=names, percent=f"{largest:g}")
    elif tallies := [tally for material in tested for tally in _accepted_tallies(material)]:
        ids = (name for material in tested for name in (*material.accepted_ids, *material.accepted_blend_ids))
        yield Finding.of(FindingKind.FOREIGN_ACCEPTED, names=first_few(tallies), samples=ids)


def undistinguished(method: Method) -> Iterator[Finding]:
    """Yield a finding if the method cannot tell some of its foreign materials from the product."""
    if names := [material.name for material in method.foreign_materials if not material.is_distinguished]:
        yield Finding.of(FindingKind.NOT_DISTINGUISHED, names=", ".join(names))


def _accepted_tallies(material: MaterialRecord) -> Iterator[str]:
    if material.accepted_ids:
        yield f"{material.name} ({len(material.accepted_ids)} / {material.samples})"
    for point in reversed(material.curve):
        if point.caught < point.mixtures:
            yield f"{material.name} {point.percent:g} % ({point.mixtures - point.caught} / {point.mixtures})"

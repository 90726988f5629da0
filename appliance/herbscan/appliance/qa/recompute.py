"""Recomputes a stored result from its raw scans and its stored method. Nothing is written."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import isnan
from typing import NamedTuple

from herbscan.appliance.bench.answering import predict_scans
from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.search import Search
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.evidence import with_doubts
from herbscan.models.answer import Answer, Cell, Status
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.method_file import REPLAY_TOLERANCE
from herbscan.models.predictor import Predictor


class RecomputedFigure(NamedTuple):
    """One figure of an answer, as stored and as recomputed.

    The tolerance is relative to the figure or, since that may lie near zero, to `scale` if it is larger.
    """

    name: str
    stored: Cell
    recomputed: Cell
    scale: float = 0.0

    @property
    def is_identical(self) -> bool:
        both = self.stored, self.recomputed
        return self.stored == self.recomputed or all(isinstance(value, float) and isnan(value) for value in both)

    @property
    def agrees(self) -> bool:
        if self.is_identical or not isinstance(self.stored, float) or not isinstance(self.recomputed, float):
            return self.is_identical
        return abs(self.stored - self.recomputed) <= REPLAY_TOLERANCE * max(abs(self.recomputed), self.scale)


@dataclass(frozen=True)
class Recomputation:
    """A result, with each figure of its answer compared with the recomputed one."""

    result: Result
    figures: tuple[RecomputedFigure, ...]

    @property
    def differences(self) -> list[RecomputedFigure]:
        return [figure for figure in self.figures if not figure.agrees]

    @property
    def agrees(self) -> bool:
        return not self.differences

    @property
    def is_identical(self) -> bool:
        return all(figure.is_identical for figure in self.figures)

    def text(self) -> str:
        number = self.result.id
        if self.is_identical:
            return _("Result {number} comes out the same in every digit.", number=number)
        if self.agrees:
            return _("Result {number} comes out the same, but for this processor's rounding.", number=number)
        return _("Result {number} does not come out as it was stored. Run `herbscan verify`.", number=number)

    def row(self) -> dict[str, object]:
        return {
            "result_id": self.result.id,
            "agrees": self.agrees,
            "identical": self.is_identical,
            "simulated": self.result.simulated,
            "figures": [
                {"name": figure.name, "stored": figure.stored, "recomputed": figure.recomputed, "agrees": figure.agrees}
                for figure in self.figures
            ],
        }


def answered_results(lab: Lab) -> Iterator[Result]:
    """Yield every result that has an answer, newest first. They are read a page at a time, so that no bench waits."""
    last = None
    while page := lab.search(Search(), after=last):
        yield from (result for result in page if result.answer)
        last = page[-1]


def recompute_all(lab: Lab, results: Iterable[Result]) -> Iterator[Recomputation]:
    predictors: dict[tuple[str, int | None], Predictor] = {}
    for result in results:
        if result.answer is None:
            raise HerbscanError(_("Result {number} is incomplete and has no answer to recompute.", number=result.id))
        if (key := (result.method_sha256, result.specification_version)) not in predictors:
            predictors[key] = Predictor(replace(lab.method_file(result.method_sha256), method=result.method))
        if not any(counted := lab.counted_scans(result)):
            raise HerbscanError(_("The scans of result {number} are missing. Run `herbscan verify`.", number=result.id))
        new_answer = with_doubts(predict_scans(predictors[key], counted), result.answer.reasons)
        stored, recomputed = (_figures(result, answer) for answer in (result.answer, new_answer))
        scales = {"domain_score": 1.0, "origin_probability": 1.0} | {
            name + end: content.highest - content.lowest
            for name, content in result.method.contents.items()
            for end in ("", "_low", "_high")
        }
        figures = (RecomputedFigure(name, stored[name], recomputed[name], scales.get(name, 0.0)) for name in stored)
        yield Recomputation(result, tuple(figures))


def _figures(result: Result, answer: Answer) -> dict[str, Cell]:
    """Return an answer's figures by name. Reasons are compared by code, since a release may change their wording."""
    row = answer.row(result.sample_id, result.method.content_names)
    del row["sample_id"]
    row["reason"] = " ".join(reason.cause for reason in answer.reasons)
    if result.answer and result.answer.identity is None and result.answer.status != Status.INVALID:
        del row["identity"]  # lab format 0003 stored none, and other codes for why a sample was outside the domain
        if result.answer.status == Status.OUT_OF_DOMAIN:
            del row["reason"]
    return row | {"limits": "; ".join(f"{limit.content} {limit.low}..{limit.high}" for limit in answer.limits)}

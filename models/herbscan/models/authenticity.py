"""The tests of identity and purity: what a method stores of them, and how they score a spectrum.

The novelty test is blind. It looks for a departure in directions where good samples hardly vary, which is where an
adulterant shows. The others know a foreign material: matched filters read its share, and a classifier finds it whole.
"""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
from pydantic import Field

from herbscan.models.by_scans import ByScans, Vector, VectorByScans, each_at_share, single_scan_share
from herbscan.models.common.frozen import Frozen
from herbscan.models.graph import Graph
from herbscan.models.product import Named
from herbscan.models.spectra import Floats, Indices, Mask

NO_SUSPECT = -1
TIED_STRENGTH = 0.9
ODD_HOST_MARGIN = 1.3  # an adulterant may come in a sample that would be a little unusual without it
LARGEST_SHARE = 0.3  # of the distances, the largest of which make the novelty
SCORE_PER_NOVELTY = 0.15  # so that the novelty's score grows about as the domain's distance does
WHOLE_FROM_SHARE = 0.75  # from here on a sample is the material, and does not only hold it


MixingLaw = Literal["linear", "reflectance", "kubelka_munk"]


class ForeignMaterial(Named):
    """A look-alike or adulterant that the method was challenged with, and how it fared on held-out samples."""

    is_distinguished: bool = True
    detection_limit_percent: float | None = None  # estimated from computed mixtures


class NoveltyTest(Frozen):
    """Combines Mahalanobis distances, in several pretreatments and at several shrinkages, into one figure."""

    typical: VectorByScans  # each distance, for a good sample
    log_sd: Vector
    limit: ByScans

    def novelty(self, relative_distances: Floats) -> Floats:
        """Return the mean of the largest standardised log distances. No one pretreatment shows every adulterant."""
        return _mean_of_largest(np.log(np.maximum(relative_distances, 1e-6)) / self.log_sd)


def _mean_of_largest(values: Floats) -> Floats:
    mean: Floats = np.sort(values, axis=1)[:, -max(1, round(LARGEST_SHARE * values.shape[1])) :].mean(axis=1)
    return mean


class MatchedFilter(Frozen):
    """Reads the share of one material, under one mixing law. For small shares its response is the share itself."""

    material: int = Field(ge=0)
    law: MixingLaw
    sd: ByScans  # of the response to good samples
    limit: ByScans
    naming_score: float = 1.05  # a name fails the sample, so it takes more than an alarm does
    shares: Vector
    responses: Vector  # to each of those shares, rising
    reaches: tuple[Vector, ...]  # the most that each of those shares adds to each of the novelty test's distances


class LookAlikeTest(Frozen):
    """A classifier of the product against the materials. A margin is the product's score less a material's."""

    graphs: tuple[Graph, ...]
    limits: Vector  # below its margin here, a sample is suspect
    naming_limits: Vector  # and below this one it may be called that material


class AuthenticityTests(Frozen):
    """Everything but the graphs that is needed to score a spectrum."""

    novelty: NoveltyTest
    filters: tuple[MatchedFilter, ...] = ()
    look_alikes: LookAlikeTest | None = None


class Authenticity(AuthenticityTests):
    """The columns of `graphs`, side by side, are the `AuthenticityOutputs`."""

    graph: Graph
    materials: tuple[ForeignMaterial, ...] = ()

    @property
    def graphs(self) -> tuple[Graph, ...]:
        return (self.graph, *(self.look_alikes.graphs if self.look_alikes else ()))


@dataclass(frozen=True)
class AuthenticityOutputs:
    """What the graphs measure, one row a sample."""

    distances: Floats
    responses: Floats  # of each matched filter
    margins: Floats  # of the classifier, against each material

    @classmethod
    def from_columns(cls, tests: AuthenticityTests, columns: Floats) -> Self:
        n_distances = len(tests.novelty.log_sd)
        end = n_distances + len(tests.filters)
        scores = columns[:, end:]
        return cls(columns[:, :n_distances], columns[:, n_distances:end], scores[:, :1] - scores[:, 1:])


@dataclass(frozen=True)
class AuthenticityScores:
    """One entry a sample. A score above 1 is over its limit."""

    novelty_score: Floats
    foreign_score: Floats
    suspect: Indices  # the material that raised the alarm
    is_named: Mask  # the sample is what that material would make it, and is not merely odd
    share: Floats  # of a named material; 1 if the sample is that material

    @classmethod
    def untested(cls, n_samples: int) -> Self:
        zeros = np.zeros(n_samples)
        return cls(zeros, zeros, np.full(n_samples, NO_SUSPECT), zeros > 0, zeros)

    @property
    def is_refused(self) -> Mask:
        return ~(np.maximum(self.novelty_score, self.foreign_score) <= 1)


@dataclass(frozen=True)
class _Readings:
    """What each matched filter says, as (sample, filter)."""

    scores: Floats  # the response over its limit
    strengths: Floats  # the response in SDs
    shares: Floats
    can_name: Mask
    could_be_whole: Mask  # the sample lies no further off than the pure material would


def score_authenticity(
    tests: AuthenticityTests, outputs: AuthenticityOutputs, scans: Indices, usual_scans: int
) -> AuthenticityScores:
    """Score each sample, and name the foreign material where one accounts for it."""
    test = tests.novelty
    novelty = test.novelty(outputs.distances / test.typical.at(scans, usual_scans))
    novelty_score = np.exp(SCORE_PER_NOVELTY * (novelty - test.limit.at(scans, usual_scans)))
    if not tests.filters:
        return replace(AuthenticityScores.untested(len(scans)), novelty_score=novelty_score)

    materials = np.array([matched.material for matched in tests.filters])
    readings = _read_filters(tests, outputs, scans, usual_scans)
    if tests.look_alikes and outputs.margins.size:
        readings = _with_classifier(readings, tests.look_alikes, outputs.margins, materials)
    chosen, is_named = _choose_filter(readings, materials), readings.can_name.max(axis=1)
    foreign_score, share = readings.scores.max(axis=1), readings.shares[np.arange(len(scans)), chosen] * is_named
    return AuthenticityScores(
        novelty_score=novelty_score,
        foreign_score=foreign_score,
        suspect=np.where(foreign_score > 1, materials[chosen], NO_SUSPECT),
        is_named=is_named,
        share=np.where(share >= WHOLE_FROM_SHARE, 1, share),
    )


def _read_filters(
    tests: AuthenticityTests, outputs: AuthenticityOutputs, scans: Indices, usual_scans: int
) -> _Readings:
    """Read every filter. One may name its material only if the sample lies no further off than that share puts it.

    A new season or another instrument can excite a filter too, but departs in many other ways as well.
    """
    test = tests.novelty
    furthest_good = test.typical.at(scans, usual_scans) * np.exp(
        test.limit.at(scans, usual_scans)[:, None] * test.log_sd
    )

    def is_within(reaches: Floats) -> Mask:
        return (
            _mean_of_largest(np.log(outputs.distances / np.hypot(ODD_HOST_MARGIN * furthest_good, reaches) + 1e-6)) <= 0
        )

    single_share = single_scan_share(scans, usual_scans)
    scores = outputs.responses / each_at_share((matched.limit for matched in tests.filters), single_share)
    strengths = outputs.responses / each_at_share((matched.sd for matched in tests.filters), single_share)
    shares = np.empty_like(scores)
    can_name, could_be_whole = np.zeros((2, *scores.shape), dtype=bool)
    for column, (matched, response) in enumerate(zip(tests.filters, outputs.responses.T, strict=True)):
        shares[:, column] = share = np.interp(response, matched.responses, matched.shares)
        if (is_alarm := scores[:, column] > matched.naming_score).any():
            reaches = [np.interp(share, matched.shares, by_share) for by_share in np.transpose(matched.reaches)]
            can_name[:, column] = is_alarm & is_within(np.column_stack(reaches))
        if (is_large := share > WHOLE_FROM_SHARE / 2).any():
            could_be_whole[:, column] = is_large & is_within(np.array(matched.reaches[-1]))
    return _Readings(scores, strengths, shares, can_name, could_be_whole)


def _with_classifier(readings: _Readings, test: LookAlikeTest, margins: Floats, materials: Indices) -> _Readings:
    """Add the classifier's alarms. Where it is sure, it says which material, having seen how each one varies."""
    shortfalls = (np.array(test.limits) - margins)[:, materials]
    is_sure = (margins < test.naming_limits)[:, materials] & (materials == margins.argmin(axis=1)[:, None])
    is_whole = is_sure & readings.could_be_whole
    return replace(
        readings,
        scores=np.maximum(readings.scores, np.where(shortfalls > 0, 1 + shortfalls, 0)),
        shares=np.where(is_whole & ~readings.can_name, 1, readings.shares),
        can_name=np.where(is_whole.any(axis=1, keepdims=True), is_whole, readings.can_name),
    )


def _choose_filter(readings: _Readings, materials: Indices) -> Indices:
    """Return each sample's strongest filter that can name its material or, with none, the one that scores highest."""
    strengths = np.where(readings.can_name, readings.strengths, -np.inf)
    # Laws that fit about equally well can differ threefold in the share. The first, the linear one, lies between.
    is_tied = strengths >= np.minimum(TIED_STRENGTH * (best := strengths.max(axis=1, keepdims=True)), best)
    is_tied &= materials == materials[strengths.argmax(axis=1), None]
    chosen: Indices = np.where(readings.can_name.any(axis=1), is_tied.argmax(axis=1), readings.scores.argmax(axis=1))
    return chosen

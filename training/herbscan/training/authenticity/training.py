"""Trains the authenticity tests on every sample and once for each fold, and challenges each fold's with the rest."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cached_property

import numpy as np

from herbscan.models.authenticity import (
    Authenticity,
    AuthenticityOutputs,
    AuthenticityScores,
    ForeignMaterial,
    LookAlikeTest,
    score_authenticity,
)
from herbscan.models.graph import Graph
from herbscan.models.spectra import Floats, Indices
from herbscan.models.training_records.specificity import DetectionPoint, MaterialRecord
from herbscan.training.authenticity.detection import CURVE_PERCENTS, detect_mixtures
from herbscan.training.authenticity.look_alikes import calibrate_look_alikes, classification_set, learn_classifier
from herbscan.training.authenticity.model import learn
from herbscan.training.learning.cross_validation import CrossValidation, join_folds, predict
from herbscan.training.learning.learner import Job, Model
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.foreign_set import ForeignSet

MIXTURES_PER_FOLD = 40  # of each material, at each share
CLASSIFIER_SHARE = 0.8  # of the progress


class AuthenticityRun:
    """Starts the fits in `pool` at once; the other members wait for them.

    `updates` numbers, for each sample, the update that added it; the first training's samples have 0.
    """

    def __init__(
        self, data: DataSet, updates: Indices, foreign: ForeignSet, folds: Indices, job: Job, pool: Executor
    ) -> None:
        n_folds = int(folds.max()) + 1
        self._data, self._foreign, self._folds, self._foreign_folds = data, foreign, folds, foreign.folds(n_folds)
        self._classifier = None
        if len(foreign):
            classes, all_folds = classification_set(data, foreign), np.r_[folds, self._foreign_folds]
            self._classifier = CrossValidation(learn_classifier, classes, all_folds, job.part(CLASSIFIER_SHARE), pool)
            job = job.part(1 - CLASSIFIER_SHARE)
        part = job.part(1 / (n_folds + 1))
        self._final = pool.submit(learn, data, updates, foreign, part)
        self._fits = [
            pool.submit(
                learn, data.take(folds != fold), updates[folds != fold], foreign.take(self._foreign_folds != fold), part
            )
            for fold in range(n_folds)
        ]

    def models(self) -> dict[str, Model]:
        """Return the final models, by the name of the file that each is exported to."""
        classifiers = self._classifier.models() if self._classifier else ()
        named = {f"look_alikes{number}.onnx": model for number, model in enumerate(classifiers)}
        return {"authenticity.onnx": self._final.result(), **named}

    def record(self, graphs: Sequence[Graph]) -> Authenticity:
        """Return what the method stores, given the exported graphs of `models`."""
        tests, look_alikes = self._final.result().tests, self._look_alikes
        return Authenticity(
            graph=graphs[0],
            novelty=tests.novelty,
            filters=tests.filters,
            look_alikes=look_alikes and look_alikes.model_copy(update={"graphs": tuple(graphs[1:])}),
            materials=[
                ForeignMaterial(
                    **dict(material),
                    is_distinguished=record.is_distinguished,
                    detection_limit_percent=record.detection_limit_percent,
                )
                for material, record in zip(self._foreign.materials, self.specificity, strict=True)
            ],
        )

    @cached_property
    def held_out(self) -> AuthenticityScores:
        """The scores of the product's samples, each from the fold that left it out."""
        return self._score_folds(self._data, self._folds, self._class_scores[: len(self._data)])

    @cached_property
    def specificity(self) -> list[MaterialRecord]:
        """How each material's held-out samples fared, whole and mixed into held-out samples of the product."""
        if not len(foreign := self._foreign):
            return []
        scores, records = self._score_folds(foreign, self._foreign_folds, self._class_scores[len(self._data) :]), []
        for number, material in enumerate(foreign.materials):
            is_material = foreign.material_of_sample == number
            records.append(
                MaterialRecord(
                    name=material.name,
                    samples=is_material.sum(),
                    named=np.sum(is_material & scores.is_named & (scores.suspect == number)),
                    accepted_ids=[foreign.ids[sample] for sample in np.flatnonzero(is_material & ~scores.is_refused)],
                    curve=self._detection_curve(number),
                    is_computed=True,
                )
            )
        return records

    @cached_property
    def _class_scores(self) -> Floats:
        return self._classifier.held_out().of_means if self._classifier else np.empty((len(self._data), 0))

    @cached_property
    def _look_alikes(self) -> LookAlikeTest | None:
        if not self._classifier:
            return None
        held_out = self._classifier.held_out()
        return calibrate_look_alikes(held_out.of_singles[held_out.sample_of_single < len(self._data)])

    def _score_folds(self, samples: DataSet | ForeignSet, folds: Indices, class_scores: Floats) -> AuthenticityScores:
        scans = np.bincount(samples.sample_of_scan)
        parts = []
        for fold in np.unique(folds).tolist():
            model, rows = self._fits[fold].result(), folds == fold
            tests = model.tests.model_copy(update={"look_alikes": self._look_alikes})
            columns = np.hstack([predict([model], samples.means[rows]), class_scores[rows]])
            outputs = AuthenticityOutputs.from_columns(tests, columns)
            parts.append(score_authenticity(tests, outputs, scans[rows], self._data.usual_scans))
        return join_folds(parts, folds)

    def _detection_curve(self, material: int) -> list[DetectionPoint]:
        """Mix the material into held-out samples that were accepted pure."""
        data, foreign, caught, named = self._data, self._foreign, [], []
        for fold, fit in enumerate(self._fits):
            added = foreign.means[(foreign.material_of_sample == material) & (self._foreign_folds == fold)]
            good = np.flatnonzero((self._folds == fold) & ~self.held_out.is_refused)
            if len(added) and len(good):
                good = good[:: -(-len(good) // MIXTURES_PER_FOLD)]
                is_caught, is_named = detect_mixtures(fit.result(), data, good, material, added)
                caught.append(is_caught)
                named.append(is_named)
        if not caught:
            return []
        return [
            DetectionPoint(percent=percent, mixtures=len(is_caught), caught=is_caught.sum(), named=is_named.sum())
            for percent, is_caught, is_named in zip(CURVE_PERCENTS, np.hstack(caught), np.hstack(named), strict=True)
        ]

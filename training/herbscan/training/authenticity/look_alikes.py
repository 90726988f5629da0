"""The classifier of the product against each foreign material, which finds a look-alike that overlaps the product."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from herbscan.models.authenticity import LookAlikeTest
from herbscan.models.spectra import Floats
from herbscan.training.learning.learner import Job, Learner, Model
from herbscan.training.recipes import auto
from herbscan.training.recipes.preparation import Preparation
from herbscan.training.samples.data_set import DataSet
from herbscan.training.samples.foreign_set import ForeignSet

LIMIT_SD = 3.5
HIGHEST_LIMIT = 0.5  # of the product's mean margin
MAX_REFUSED = 0.02  # of good samples, by a material that the classifier cannot tell from the product
KEPT_MEMBERS = 2  # a full blend would take as long at the bench as the contents do, and catch no more


def learn_classifier(classes: DataSet, job: Job) -> Sequence[Model]:
    """Fit a small `auto` blend to a `classification_set`."""
    learn: Learner = partial(auto.learn, n_kept=KEPT_MEMBERS)
    return (Preparation().wrap(learn) if classes.is_fused else learn)(classes, job)


def classification_set(data: DataSet, foreign: ForeignSet) -> DataSet:
    """Return the product's samples as class 0, followed by the foreign ones with a class for each material."""
    return DataSet(
        grid=data.grid,
        scans=np.vstack([data.scans, foreign.scans]),
        sample_of_scan=np.r_[data.sample_of_scan, len(data) + foreign.sample_of_scan],
        groups=np.r_[data.groups, data.groups.max() + 1 + np.arange(len(foreign))],
        contents=np.empty((len(data) + len(foreign), 0)),
        origins=np.r_[np.zeros(len(data), np.intp), 1 + foreign.material_of_sample],
        n_origins=1 + len(foreign.materials),
    )


def calibrate_look_alikes(scores: Floats) -> LookAlikeTest:
    """Set the limits of the margins from the classifier's scores for held-out scans of the product."""
    margins = scores[:, :1] - scores[:, 1:]
    centre = margins.mean(axis=0)
    limits = np.minimum(centre - LIMIT_SD * margins.std(axis=0), HIGHEST_LIMIT * centre)
    limits = np.maximum(limits, np.minimum(np.quantile(margins, MAX_REFUSED, axis=0), 0))
    # A name fails the sample, so it needs a margin that no good sample had.
    return LookAlikeTest(
        graphs=(), limits=limits.tolist(), naming_limits=np.minimum(margins.min(axis=0), np.minimum(limits, 0)).tolist()
    )

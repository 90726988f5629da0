"""RBF support vector machines: an epsilon-SVR for each content, and an SVC for origin."""

from collections.abc import Sequence

from herbscan.training.learning.learner import Job, Model
from herbscan.training.recipes.svm import plain, screened
from herbscan.training.samples.data_set import DataSet


def learn(data: DataSet, job: Job, search: str = "screened") -> Sequence[Model]:
    return screened.learn(data, job) if search == "screened" else plain.learn(data, job, search)

"""What a lab would write without herbscan: an SVC for the origin and eight SVRs, with pandas and joblib."""

import joblib
import pandas as pd
from sklearn.svm import SVC, SVR

NAME = "scikit-learn"
SCRIPT = """
import sys, joblib, pandas as pd
means = pd.read_csv(sys.argv[1]).drop(columns="simulated").groupby("sample_id", sort=False).mean()
x = means.to_numpy()
x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
answers = {number: model.predict(x) for number, model in enumerate(joblib.load("peer.joblib"))}
pd.DataFrame(answers, means.index).to_csv("peer.csv")
"""


def snv(spectra):
    return (spectra - spectra.mean(axis=1, keepdims=True)) / spectra.std(axis=1, keepdims=True)


def train(labelled_table):
    """Returns the models, and leaves them where `SCRIPT` loads them."""
    samples = pd.read_csv(labelled_table).groupby(["sample_id", "origin"]).mean()
    x, contents = snv(samples.loc[:, "400":].to_numpy()), samples.loc[:, "GA":"PA"].to_numpy()
    targets = *contents.T, contents[:, :2].sum(axis=1), contents.sum(axis=1)
    models = [SVC().fit(x, samples.index.get_level_values("origin")), *(SVR().fit(x, y) for y in targets)]
    joblib.dump(models, "peer.joblib")
    return models

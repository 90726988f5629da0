"""A new season, on the years of cassava_tbc: what an update with five samples gains, and what twenty samples cover."""

import warnings

import numpy as np
import pandas as pd

from herbscan.appliance.api import predict
from herbscan.training import api
from tests.benchmarks import public_sets
from tests.benchmarks.figure import Figure
from tests.benchmarks.inputs import shrunk
from tests.benchmarks.public_sets import percent, unlabelled

SET, CONTENT = "cassava_tbc", "tbc"
ADDED, FEW, DRAWS = 5, 20, 12


def measure(large):
    warnings.simplefilter("ignore", UserWarning)
    for own in map(public_sets.read, public_sets.present([SET])):
        table = own.table.set_index("sample_id")[[CONTENT, *own.inputs]]
        years = own.table.group.to_numpy()
        for year in np.unique(years)[1:][-shrunk(4) :]:
            earlier, new = table[years < year], table[years == year]
            yield from _update(earlier, new, own.inputs, f"{year}, after {len(earlier)}")
            covered = [
                _coverage(earlier.sample(FEW, random_state=draw), new, own.inputs) for draw in range(shrunk(DRAWS))
            ]
            for name, value in ("mean", np.mean(covered)), ("worst draw", min(covered)):
                yield Figure(f"Covered by {FEW} earlier samples: {name}", "Python", str(year), 100 * value, "%")


def _update(earlier, new, inputs, size):
    api.fit(earlier, "before.hsm", contents=CONTENT)
    chosen = [row["sample_id"] for row in api.select(new[inputs], ADDED, method="before.hsm")]
    api.update("before.hsm", new.loc[chosen], "after.hsm")
    others = new.drop(chosen)
    for when in "before", "after":
        answers = pd.DataFrame(predict(f"{when}.hsm", unlabelled(others, inputs), all_values=True))
        errors = answers[CONTENT].to_numpy() - others[CONTENT].to_numpy()
        yield percent(f"Refused {when} the update", size, answers.status != "ok")
        yield Figure(f"RMSEP {when} the update", "Python", size, float(np.sqrt(np.mean(errors**2))), "")


def _coverage(few, new, inputs):
    """Return the share of the new year's values inside their intervals, whether the sample is refused or not."""
    answers, truth = (
        public_sets.fit_and_predict(few, unlabelled(new, inputs), contents=CONTENT),
        new[CONTENT].to_numpy(),
    )
    return np.mean((answers[f"{CONTENT}_low"] <= truth) & (truth <= answers[f"{CONTENT}_high"]))

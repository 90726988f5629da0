"""`fit` as the training set grows, and how its method does on new simulated samples. That backs no accuracy claim."""

from pathlib import Path

import numpy as np
import pandas as pd

from tests.benchmarks.figure import Figure
from tests.benchmarks.inputs import SCANS_A_SAMPLE, shrunk, write_scans
from tests.benchmarks.timing import run

FIT = "herbscan-train fit known.csv --preset gastrodia -o own.hsm"
TOO_MANY_FOR_TRIPLICATES = 20_000


def measure(large):
    write_scans("new.csv", shrunk(2000), labelled=True)
    truth = pd.read_csv("new.csv").drop_duplicates("sample_id").set_index("sample_id")
    contents = truth.loc[:, "GA":"PA"]
    for planned in (240, 2400, TOO_MANY_FOR_TRIPLICATES) if large else (240, 2400):
        write_scans("known.csv", samples := shrunk(planned, least=40), labelled=True)
        size = f"{samples:,} samples"
        if planned == TOO_MANY_FOR_TRIPLICATES:
            lines = Path("known.csv").read_bytes().splitlines(keepends=True)
            del lines[1::SCANS_A_SAMPLE]
            Path("known.csv").write_bytes(b"".join(lines))
            size += ", two scans"
        yield run(FIT).figure(FIT, size)
        run("herbscan predict own.hsm new.csv --all-values -o answers.csv")
        found = pd.read_csv("answers.csv", index_col="sample_id").loc[truth.index]
        rmsep = np.sqrt(((found[contents.columns] - contents) ** 2).mean())
        for name, value, unit in (
            ("Its file", Path("own.hsm").stat().st_size / 1e6, "MB"),
            ("Its RMSEP over SD", (rmsep / contents.std()).mean(), ""),
            ("Its origin error", 100 * (found.origin != truth.origin).mean(), "%"),
            ("Samples that it flags", 100 * (found.status != "ok").mean(), "%"),
        ):
            yield Figure(name, "command", size, value, unit)

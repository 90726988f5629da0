"""The samples in files with their scans and answers, to look at. Nothing here is a bench result, or enters the lab."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from herbscan.appliance.file_answers import FileAnswers
from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.table import Table
from herbscan.models.answer import Answer
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile
from herbscan.models.spectra import Spectra

MAX_SAMPLES = 5_000
MAX_DRAWN_SCANS = 6


@dataclass(frozen=True, eq=False)
class OpenedSample:
    sample_id: str
    path: Path
    scans: Spectra
    answer: Answer
    reason: str  # as `predict` gives it, with the cell of a bad number


class OpenedFiles(FileAnswers):
    def __init__(self, method_file: MethodFile, paths: Sequence[Path]) -> None:
        super().__init__(method_file, paths, ReadOptions())
        self.method = method_file.method
        self.samples: list[OpenedSample] = []
        self._chunk: dict[str, tuple[Path, Spectra, Answer]] = {}

    def read(self, is_wanted: Callable[[], bool] = lambda: True) -> None:
        with closing(row for row in self.rows()) as rows:
            for row in rows:
                if len(self.samples) == MAX_SAMPLES:
                    self.warnings = [
                        _(
                            "Only the first {count:,} samples are shown. `herbscan predict` takes all.",
                            count=MAX_SAMPLES,
                        )
                    ]
                if len(self.samples) == MAX_SAMPLES or not is_wanted():
                    return
                sample_id = str(row["sample_id"])
                self.samples.append(OpenedSample(sample_id, *self._chunk[sample_id], str(row["reason"])))

    def _answers(self, table: Table) -> dict[str, Answer]:
        assert table.spectra is not None
        answers, rows = super()._answers(table), defaultdict(list)
        for row, sample_id in enumerate(table.ids):
            rows[sample_id].append(row)
        self._chunk = {
            sample_id: (
                table.places[own[0]].path,
                table.spectra.take(np.array(own[:MAX_DRAWN_SCANS])),
                answers[sample_id],
            )
            for sample_id, own in rows.items()
        }
        return answers

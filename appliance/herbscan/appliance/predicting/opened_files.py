"""The samples in files with their scans and answers, to look at. Nothing here is a bench result, or enters the lab."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from herbscan.appliance.predicting.file_answers import AnswerChunk, FileAnswers
from herbscan.appliance.records.outcome import outcome_of
from herbscan.drivers.files.output.rows import require_table_path, write_rows
from herbscan.drivers.read_options import AS_FOUND, ReadOptions
from herbscan.models.answer import Answer, Cell
from herbscan.models.language import _
from herbscan.models.method_file import MethodFile
from herbscan.models.spectra import Spectra

MAX_SAMPLES = 5_000
MAX_DRAWN_SCANS = 6


@dataclass(frozen=True, eq=False)
class OpenedSample:
    """A sample from a file, with its answer and its first few scans to draw."""

    sample_id: str
    path: Path
    scans: Spectra
    answer: Answer
    reason: str  # as `predict` gives it, with the cell of a bad number


class OpenedFiles:
    """The samples in the files that were opened in the window."""

    def __init__(self, method_file: MethodFile, paths: Sequence[Path], options: ReadOptions = AS_FOUND) -> None:
        self._open = partial(FileAnswers, method_file, paths, options)
        self._has_more = False
        self.method, self.sha256 = method_file.method, method_file.sha256
        self.samples: list[OpenedSample] = []
        self.refusals: list[str] = []
        self.warnings: list[str] = []

    def read(self, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """Predict up to `MAX_SAMPLES` samples, stopping early once `is_wanted` returns False."""
        answers = self._open()
        with closing(answers.chunks()) as chunks:
            for sample in (sample for chunk in chunks for sample in _samples(chunk)):
                self._has_more = len(self.samples) == MAX_SAMPLES
                if self._has_more or not is_wanted():
                    break
                self.samples.append(sample)
        if self._has_more:
            self.warnings.append(
                _("Only the first {count:,} samples are shown. An export holds all.", count=MAX_SAMPLES)
            )
        self.refusals += answers.refusals
        self.warnings += answers.warnings

    def write(self, path: Path, protected: tuple[Path, ...] = ()) -> None:
        """Write all samples as `predict` would, with each one's product, decision and file, to .xlsx or .csv."""
        require_table_path(path, inputs=(*protected, *{sample.path for sample in self.samples}))
        write_rows(map(self._row, self._read_all(path) if self._has_more else self.samples), path)

    def _read_all(self, output: Path) -> Iterator[OpenedSample]:
        """Predict the files again, keeping nothing, and raise if `output` is one of them."""
        for chunk in self._open().chunks():
            require_table_path(output, inputs=tuple({place.path for place in chunk.table.places}))
            yield from _samples(chunk)

    def _row(self, sample: OpenedSample) -> dict[str, Cell]:
        decision = outcome_of(self.method, sample.answer).decision
        leading: dict[str, Cell] = {
            "sample_id": sample.sample_id,
            "product": self.method.product.name,
            "decision": decision.value if decision else None,
        }
        row = sample.answer.row(sample.sample_id, self.method.content_names)
        return leading | row | {"file": sample.path.name, "method_sha256": self.sha256}


def _samples(chunk: AnswerChunk) -> Iterator[OpenedSample]:
    table, rows = chunk.table, defaultdict(list)
    assert table.spectra is not None
    for row, sample_id in enumerate(table.ids):
        rows[sample_id].append(row)
    for sample_id, sample_rows in rows.items():
        scans = table.spectra.take(np.array(sample_rows[:MAX_DRAWN_SCANS]))
        yield OpenedSample(
            sample_id, table.places[sample_rows[0]].path, scans, chunk.answers[sample_id], chunk.reason(sample_id)
        )

"""A method's answers for the samples in files, worked out a chunk at a time."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np

from herbscan.drivers.files.inputs import cut_off_files, open_inputs
from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.reader import JoinedFiles, fit_check
from herbscan.drivers.files.table import Table, joint_source
from herbscan.models.answer import Answer, Cell, Status
from herbscan.models.fusion import FusedGrid
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.reasons import Cause
from herbscan.models.samples import number_in_order
from herbscan.models.spectra import Source


class FileAnswers:
    """A file that cannot be used goes into `refusals` while the others are answered; if none can, that is an error."""

    def __init__(
        self, method_file: MethodFile, paths: Sequence[Path], options: ReadOptions, *, all_values: bool = False
    ) -> None:
        self._method, self._predictor = method_file.method, Predictor(method_file, all_values=all_values)
        self._paths, self._options = paths, options
        self._statuses: Counter[Status] = Counter()
        self.refusals: list[str] = []
        self.warnings: list[str] = []

    def rows(self) -> Iterator[dict[str, Cell]]:
        if isinstance(self._method.grid, FusedGrid):
            raise self._method.grid.refusal()
        names = self._method.content_names
        with ExitStack() as stack:
            inputs = open_inputs(self._paths, self._options, stack, fit_check(self._method.grid))
            self.refusals = inputs.refusals + cut_off_files(inputs)
            joined = JoinedFiles(inputs.files, self._method.grid, self._method.domain.repack_limit)
            for table in joined.chunks():
                problems = {table.ids[row]: table.problems[row] for row in sorted(table.problems, reverse=True)}
                answers = self._answers(table)
                for sample_id in dict.fromkeys(table.ids):
                    answer = answers[sample_id]
                    self._statuses[answer.status] += 1
                    row = answer.row(sample_id, names)
                    if sample_id in problems and any(reason.cause == Cause.NOT_A_NUMBER for reason in answer.reasons):
                        problem = problems[sample_id]
                        row["reason"] = f"{problem[0].upper()}{problem[1:]}. Correct it or scan again."
                    yield row
            self.warnings = joined.warnings()

    def tally(self) -> str:
        total = self._statuses.total()
        counts = (f"{count:,} {status.replace('_', ' ')}" for status, count in self._statuses.most_common())
        return f"{total:,} sample{'s' if total > 1 else ''} ({', '.join(counts)})"

    def _answers(self, table: Table) -> dict[str, Answer]:
        """Each sample is judged under its own source, so that practice rows never vouch for real ones beside them."""
        assert table.spectra is not None
        sources = defaultdict(set)
        for sample_id, source in zip(table.ids, table.sources, strict=True):
            sources[sample_id].add(source)
        source_of = {sample_id: joint_source(own) for sample_id, own in sources.items()}
        answers: dict[str, Answer] = {}
        for source in Source:
            if rows := [row for row, sample_id in enumerate(table.ids) if source_of[sample_id] == source]:
                ids = [table.ids[row] for row in rows]
                scans = table.spectra if len(rows) == len(table.ids) else table.spectra.take(np.array(rows))
                found = self._predictor.predict(replace(scans, source=source), number_in_order(ids))
                answers.update(zip(dict.fromkeys(ids), found, strict=True))
        return answers

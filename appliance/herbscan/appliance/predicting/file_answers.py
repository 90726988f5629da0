"""A method's answers for the samples in files, worked out a chunk at a time."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from herbscan.drivers.files.inputs import cut_off_files, open_inputs
from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.reader import JoinedFiles, fit_check
from herbscan.drivers.files.table import Table, joint_source
from herbscan.models.answer import Answer, Cell, Status
from herbscan.models.fusion import FusedGrid
from herbscan.models.language import N_, Language, _, current_language, english_of, in_language, listed
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.reasons import Cause
from herbscan.models.samples import number_in_order
from herbscan.models.spectra import Source

TALLIES = {
    Status.OK: N_("{count:,} ok"),
    Status.OUT_OF_DOMAIN: N_("{count:,} out of domain"),
    Status.INVALID: N_("{count:,} invalid"),
}


class Chunk(NamedTuple):
    """Some samples' scans, their answers in the files' order, and the first bad cell of any that has one."""

    table: Table
    answers: dict[str, Answer]
    problems: dict[str, str]

    def reason(self, sample_id: str, language: Language | None = None) -> str:
        answer = self.answers[sample_id]
        if sample_id not in self.problems or all(reason.cause != Cause.NOT_A_NUMBER for reason in answer.reasons):
            return answer.reason(language)
        problem = english_of(self.problems[sample_id]) if language == "en" else self.problems[sample_id]
        with in_language(language):
            sentence = _("{problem}. Correct it or scan again.", problem=problem)
        return sentence[0].upper() + sentence[1:] if (language or current_language()) == "en" else sentence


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
        names = self._method.content_names
        for chunk in self.chunks():
            for sample_id, answer in chunk.answers.items():
                row = answer.row(sample_id, names)
                if sample_id in chunk.problems:
                    row["reason"] = chunk.reason(sample_id, "en")
                yield row

    def chunks(self) -> Generator[Chunk, None, None]:
        if isinstance(self._method.grid, FusedGrid):
            raise self._method.grid.refusal()
        with ExitStack() as stack:
            inputs = open_inputs(self._paths, self._options, stack, fit_check(self._method.grid))
            self.refusals = inputs.refusals + cut_off_files(inputs)
            joined = JoinedFiles(inputs.files, self._method.grid, self._method.domain.repack_limit)
            for table in joined.chunks():
                problems = {table.ids[row]: table.problems[row] for row in sorted(table.problems, reverse=True)}
                answers = self._answers(table)
                self._statuses.update(answer.status for answer in answers.values())
                yield Chunk(table, {sample_id: answers[sample_id] for sample_id in dict.fromkeys(table.ids)}, problems)
            self.warnings = joined.warnings()

    def tally(self) -> str:
        total = self._statuses.total()
        counts = listed(_(TALLIES[status], count=count) for status, count in self._statuses.most_common())
        tally = N_("{total:,} samples ({counts})") if total > 1 else N_("{total:,} sample ({counts})")
        return _(tally, total=total, counts=counts)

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

"""A method's answers for the samples in files, worked out a chunk at a time."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from herbscan.appliance.predicting.fused_answers import fused_answers
from herbscan.drivers.files.inputs import cut_off_messages, grid_check, open_inputs
from herbscan.drivers.files.joining import JoinedFiles
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.drivers.files.table import Table, sources_of_samples
from herbscan.drivers.read_options import ReadOptions, for_further_tables
from herbscan.models.answer import Answer, Cell, Status
from herbscan.models.common.parallel import in_parallel
from herbscan.models.fusion import FusedGrid, fused_grid
from herbscan.models.grid import Grid
from herbscan.models.language import N_, Language, _, current_language, english_of, in_language, listed
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.reasons import Cause
from herbscan.models.samples import number_in_order, sample_means
from herbscan.models.spectra import Floats, Indices, Spectra
from herbscan.models.unusual_runs import explain_runs, is_in_run

STATUS_COUNTS = {
    Status.OK: N_("{count:,} ok"),
    Status.OUT_OF_DOMAIN: N_("{count:,} out of domain"),
    Status.INVALID: N_("{count:,} invalid"),
}


class AnswerChunk(NamedTuple):
    """Some samples' scans, their answers in the files' order, and the first bad cell of any that has one."""

    table: Table
    answers: dict[str, Answer]
    problems: dict[str, str]

    def reason(self, sample_id: str, language: Language | None = None) -> str:
        """Word a sample's reason, naming the bad cell if that is what made it invalid."""
        answer = self.answers[sample_id]
        if sample_id not in self.problems or all(reason.cause != Cause.NOT_A_NUMBER for reason in answer.reasons):
            return answer.reason(language)
        problem = english_of(self.problems[sample_id]) if language == "en" else self.problems[sample_id]
        with in_language(language):
            sentence = _("{problem}. Correct it or scan again.", problem=problem)
        return sentence[0].upper() + sentence[1:] if (language or current_language()) == "en" else sentence


class FileAnswers:
    """Predicts the samples in files, for `herbscan predict`, the Python API and the window.

    A file that cannot be used goes into `refusals` while the others are answered; if none can, that is an error. For a
    method that fuses tables, `paths` make up the first table and each of `fuse` is another.
    """

    def __init__(
        self,
        method_file: MethodFile,
        paths: Sequence[TableSource],
        options: ReadOptions,
        *,
        fuse: Sequence[TableSource] = (),
        all_values: bool = False,
    ) -> None:
        self._method_file, self._all_values = method_file, all_values
        self._paths, self._fuse, self._options = paths, fuse, options
        self._statuses: Counter[Status] = Counter()
        self._suspects: Counter[str] = Counter()
        self.refusals: list[str] = []
        self.warnings: list[str] = []

    def rows(self) -> Iterator[dict[str, Cell]]:
        """Yield one output row for each sample, in the files' order."""
        names = self._method_file.method.content_names
        for chunk in self.chunks():
            for sample_id, answer in chunk.answers.items():
                self._statuses[answer.status] += 1
                if answer.suspect:
                    self._suspects[answer.suspect] += 1
                row = answer.row(sample_id, names)
                if sample_id in chunk.problems:
                    row["reason"] = chunk.reason(sample_id, "en")
                yield row

    def chunks(self) -> Generator[AnswerChunk, None, None]:
        """Yield the answers, and warn at the end if any run of samples was unusual in the same way."""
        in_runs = 0
        with closing(self._predicted_chunks()) as chunks:
            for chunk in chunks:
                in_runs += sum(map(is_in_run, chunk.answers.values()))
                yield chunk
        if in_runs:
            self.warnings.append(
                _(
                    "{count:,} samples are unusual in the same way as their neighbours. It may be a new season or "
                    "another instrument, or one odd delivery. If they prove good, add such samples to the method, or "
                    "transfer it to the instrument.",
                    count=in_runs,
                )
            )

    def _predicted_chunks(self) -> Generator[AnswerChunk, None, None]:
        method = self._method_file.method
        if self._fuse or isinstance(method.grid, FusedGrid):
            yield self._fused_chunk()
            return
        predictor = Predictor(self._method_file, all_values=self._all_values)
        joined = self._open(self._paths, self._options, method.grid, method.domain.repack_limit)
        try:
            yield from in_parallel(partial(_predict_chunk, predictor), joined.chunks())
        finally:  # a caller that stops early still gets the warnings
            self.warnings += joined.warnings()

    def counts_text(self) -> str:
        """Say how many samples of each status `rows` has yielded so far."""
        total = self._statuses.total()
        counts = listed(_(STATUS_COUNTS[status], count=count) for status, count in self._statuses.most_common())
        message = N_("{total:,} samples ({counts})") if total > 1 else N_("{total:,} sample ({counts})")
        return _(message, total=total, counts=counts)

    def mismatches_text(self) -> str:
        """Say how many of those samples are, or hold, each foreign material. With none, say nothing."""
        if not self._suspects:
            return ""
        material = self._method_file.method.foreign_material
        counts = listed(f"{material(name).title()} {count:,}" for name, count in self._suspects.most_common())
        return _("Mismatches: {total:,} ({counts}).", total=self._suspects.total(), counts=counts)

    def _open(
        self, paths: Sequence[TableSource], options: ReadOptions, grid: Grid, repack_limit: float | None
    ) -> JoinedFiles:
        inputs = open_inputs(paths, options, grid_check(grid))
        self.refusals += inputs.refusals + cut_off_messages(inputs)
        return JoinedFiles(inputs.files, grid, repack_limit)

    def _fused_chunk(self) -> AnswerChunk:
        """Predict all samples as one chunk. The tables are joined by ID, so each is read whole."""
        grid = fused_grid(self._method_file.method.grid, 1 + len(self._fuse))
        inputs = [(self._paths, self._options), *(([path], for_further_tables(self._options)) for path in self._fuse)]
        tables = []
        for (paths, options), trained in zip(inputs, grid.tables, strict=True):
            joined = self._open(paths, options, trained.grid, trained.repack_limit)
            tables.append((str(paths[0]), joined.whole()))
            self.warnings += joined.warnings()
        answers = fused_answers(self._method_file, tables, self.warnings, all_values=self._all_values)
        return AnswerChunk(tables[0][1], answers, {})


def _predict_chunk(predictor: Predictor, table: Table) -> AnswerChunk:
    """Predict a table's samples, each under its own source, so that simulated rows never pass as real ones."""
    assert table.spectra is not None
    method, source_of = predictor.method_file.method, sources_of_samples(table.ids, table.sources)
    answers: dict[str, Answer] = {}
    for source in set(source_of.values()):
        rows = [row for row, sample_id in enumerate(table.ids) if source_of[sample_id] == source]
        ids = [table.ids[row] for row in rows]
        scans = table.spectra if len(rows) == len(table.ids) else table.spectra.take(rows)
        sample_of_scan = number_in_order(ids)
        predicted = predictor.predict(replace(scans, source=source), sample_of_scan)
        explained = explain_runs(method, predicted, partial(_means, method.grid, scans, sample_of_scan))
        answers.update(zip(dict.fromkeys(ids), explained, strict=True))
    return AnswerChunk(table, {sample_id: answers[sample_id] for sample_id in source_of}, _first_problems(table))


def _means(grid: Grid, scans: Spectra, sample_of_scan: Indices, samples: Indices) -> Floats:
    rows = np.flatnonzero(np.isin(sample_of_scan, samples))
    return sample_means(grid.project(scans.take(rows)), np.searchsorted(samples, sample_of_scan[rows]))


def _first_problems(table: Table) -> dict[str, str]:
    return {table.ids[row]: table.problems[row] for row in sorted(table.problems, reverse=True)}

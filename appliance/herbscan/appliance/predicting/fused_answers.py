"""A fused method's answers for the samples in its tables, joined by ID."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import compress
from pathlib import Path

from herbscan.appliance.predicting.file_answers import FileAnswers
from herbscan.drivers.files.fused import for_further_tables, owners_of_rows
from herbscan.drivers.files.inputs import cut_off_files, open_inputs
from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.reader import JoinedFiles, fit_check
from herbscan.drivers.files.table import Table, joint_source
from herbscan.models.answer import Cell
from herbscan.models.fused_predictor import TableScans, fused_grid, predict_fused
from herbscan.models.fusion import FusedTable
from herbscan.models.method_file import MethodFile
from herbscan.models.samples import number_in_order
from herbscan.models.spectra import Source


class FusedAnswers(FileAnswers):
    """`paths` make up the first table, and each of `further` is another. A sample that one lacks is invalid."""

    def __init__(
        self,
        method_file: MethodFile,
        paths: Sequence[Path],
        further: Sequence[Path],
        options: ReadOptions,
        *,
        all_values: bool = False,
    ) -> None:
        super().__init__(method_file, paths, options, all_values=all_values)
        self._method_file, self._further, self._all_values = method_file, further, all_values

    def rows(self) -> Iterator[dict[str, Cell]]:
        first, *others = fused_grid(self._method_file, 1 + len(self._further)).tables
        tables = [self._read(self._paths, self._options, first)]
        ids, owners = list(dict.fromkeys(tables[0].ids)), [number_in_order(tables[0].ids)]
        for path, trained in zip(self._further, others, strict=True):
            table = self._read([path], for_further_tables(self._options), trained)
            own = owners_of_rows(table, ids, self.warnings)
            spare = list(compress(table.ids, own < 0))
            own[own < 0] = len(ids) + number_in_order(spare)
            ids += dict.fromkeys(spare)
            tables.append(table)
            owners.append(own)

        sources: list[set[Source]] = [set() for _sample in ids]
        scans = []
        for path, table, own in zip([self._paths[0], *self._further], tables, owners, strict=True):
            assert table.spectra is not None
            scans.append(TableScans(str(path), table.spectra.values, own))
            for sample, source in zip(own.tolist(), table.sources, strict=True):
                sources[sample].add(source)
        answers = predict_fused(self._method_file, scans, list(map(_source, sources)), all_values=self._all_values)
        for sample_id, answer in zip(ids, answers, strict=True):
            self._statuses[answer.status] += 1
            yield answer.row(sample_id, self._method.content_names)

    def _read(self, paths: Sequence[Path], options: ReadOptions, trained: FusedTable) -> Table:
        with ExitStack() as stack:
            inputs = open_inputs(paths, options, stack, fit_check(trained.grid))
            joined = JoinedFiles(inputs.files, trained.grid, trained.repack_limit)
            table = joined.whole()
            self.refusals += inputs.refusals + cut_off_files(inputs)
            self.warnings += joined.warnings()
        return table


def _source(sources: set[Source]) -> Source:
    """A table that says nothing of its source must not hide that another came from a real instrument."""
    return joint_source(sources - {Source.UNSTATED})

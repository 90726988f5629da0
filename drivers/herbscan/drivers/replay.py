"""The `replay:` instrument."""

from pathlib import Path

import numpy as np

from herbscan.drivers.file_source import READ_OPTIONS, FileSource, split_address
from herbscan.drivers.files.table import LOT_HEADERS
from herbscan.drivers.spectrometer import Identity, InstrumentError, Progress
from herbscan.drivers.url_options import UrlOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed
from herbscan.models.spectra import AxisUnit, Spectra

IDS_SHOWN = 5


class Replay(FileSource):
    """Returns the rows of a table as if they were being scanned."""

    def __init__(self, address: str) -> None:
        file, query = split_address(address)
        super().__init__(UrlOptions(_("The replay driver"), query, READ_OPTIONS))
        if not file:
            raise HerbscanError(_("replay: names no file. Give one, as in replay:scans.csv."))
        self._path = Path(file).expanduser()
        self._table = table = self._read(self._path)
        self._lots = table.cells(LOT_HEADERS)
        self._rows_by_id: dict[str, list[int]] = {}
        for row, sample_id in enumerate(table.ids):
            self._rows_by_id.setdefault(sample_id, []).append(row)
        self._pending: list[Spectra] = []

    def identify(self) -> Identity:
        known = self._pending[0] if self._pending else self._table.spectra  # features are known once asked for
        return Identity(
            model="Replay",
            serial=self._path.name,
            axis=np.empty(0) if known is None else known.axis,
            unit=AxisUnit.UNSTATED if known is None else known.unit,
            source=self._table.source,
            takes_reference=False,
            needs_person=False,
            gates_apply=False,
            features=() if known is None else known.features,
        )

    def dark(self) -> Spectra:
        raise InstrumentError(_("A replayed table takes no dark or white reference. Scan the sample without one."))

    def white_reference(self) -> Spectra:
        return self.dark()

    def begin_sample(self, sample_id: str) -> int:
        self._warn_once(*self._table.warnings)
        self._pending = []
        if sample_id not in self._rows_by_id:
            raise InstrumentError(
                _(
                    "{path} has no sample {sample_id!r}. Give one of its IDs: {ids}.",
                    path=self._path,
                    sample_id=sample_id,
                    ids=listed(self._rows_by_id, IDS_SHOWN),
                )
            )
        lots = {row: self._lots[row] for row in self._rows_by_id[sample_id]}
        if not (own := {row: lot for row, lot in lots.items() if not self._is_of_another_lot(lot)}):
            raise InstrumentError(self._other_lots_text(self._path, sample_id, lots.values()))
        self._require_one_lot(self._path, sample_id, own.values())
        self._pending = self._scans(self._table, list(own))
        return len(self._pending)

    def scan(self, progress: Progress) -> Spectra:
        self._aborted.clear()
        if not self._pending:
            raise InstrumentError(
                _("{path} has no further scan of this sample. Start the sample again.", path=self._path)
            )
        progress(1.0, self._pending[0])
        self._pause(0)
        return self._pending.pop(0)

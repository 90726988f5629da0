"""The `folder:` instrument.

A scan belongs to the sample that it is named after. It counts as collected once a result with an answer holds it. Only
the lab's records say so: there is no second list that a crash could leave out of step with them.
"""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from herbscan.drivers.file_source import READ_OPTIONS, FileSource, split_address
from herbscan.drivers.files import Table
from herbscan.drivers.files.scan_file import Place
from herbscan.drivers.files.table import LOT_HEADERS
from herbscan.drivers.folder.known_scans import KnownScans
from herbscan.drivers.folder.watcher import FolderWatcher
from herbscan.drivers.spectrometer import PACKS, Identity, InstrumentError, Progress
from herbscan.drivers.url_options import UrlOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed, sentences
from herbscan.models.spectra import AxisUnit, Source, Spectra

OPTIONS = ("scans", "names", "wait_s", "settle_s", "max_age_h", *READ_OPTIONS)
POLL_S = 0.25
PACK_NUMBER = re.compile(r"[ _.#-]\d{1,2}$| ?\(\d{1,2}\)$")


class PendingScan(NamedTuple):
    """A scan waiting in the folder, where in which file it is, and the lot that the file gives it."""

    scan: Spectra
    place: Place
    lot: str


class Folder(FileSource):
    """Collects the scans that another program exports into a folder."""

    def __init__(self, address: str) -> None:
        path, query = split_address(address)
        if not path.strip():
            raise HerbscanError(
                _("folder: names no folder. Give the one that scans are exported to, as in folder:exports.")
            )
        options = UrlOptions(_("The folder driver"), query, OPTIONS)
        super().__init__(options)
        self._folder = Path(path).expanduser().absolute()
        self._scans_per_sample = options.number("scans", PACKS, 1, 100)
        self._is_count_stated = "scans" in options.values
        self._names_are_numbered = options.choice("names", ("exact", "numbered"), "exact") == "numbered"
        self._wait_s = options.number("wait_s", 300.0, 0, 86_400)
        self._max_age_h = options.number("max_age_h", 72.0, 0, 1_000_000)
        self._settle_s = options.number("settle_s", 2.0, 0.01, 600)
        self._watcher = FolderWatcher(self._folder, self._read, self._settle_s, 3600 * self._max_age_h)
        self._collected_by_id: dict[str, list[Spectra]] = {}  # stands in for the records where there is no lab
        self._answered_scans: Callable[[str], Iterable[Spectra]] | None = None
        self._sample_id = ""
        self._collected: list[Spectra] = []
        self._first: PendingScan | None = None
        self._planned = self._scans_left = 0
        self._watcher.poll()

    def use_records(self, answered_scans: Callable[[str], Iterable[Spectra]]) -> None:
        self._answered_scans = answered_scans

    def identify(self) -> Identity:
        """Describe the folder, with the axis and source of the current sample's first scan."""
        first = self._first.scan if self._first else None
        return Identity(
            model="Watched folder",
            serial=str(self._folder),  # in full, so that two folders called exports do not share their checks
            axis=np.empty(0) if first is None else first.axis,
            unit=AxisUnit.UNSTATED if first is None else first.unit,
            source=Source.INSTRUMENT if first is None else first.source,
            takes_reference=False,
            needs_person=False,
            features=first.features if first else (),
        )

    def dark(self) -> Spectra:
        raise InstrumentError(_("A watched folder takes no dark or white reference. Take it in the maker's software."))

    def white_reference(self) -> Spectra:
        return self.dark()

    def begin_sample(self, sample_id: str) -> int:
        """Wait for the sample's first scan, so that a result knows from its start whether it is simulated."""
        self._aborted.clear()
        self._warned.clear()
        self._sample_id, self._first, self._scans_left = sample_id, None, 0
        answered = self._answered_scans(sample_id) if self._answered_scans else self._collected_by_id.get(sample_id, [])
        self._collected = list(answered)
        waiting = self._wait_for_scans(lambda share, so_far: None)
        # An analyser's table holds a sample once, or as often as it was injected: there are no packs to wait for.
        is_whole = self._features and not self._is_count_stated
        in_oldest_file = sum(pending.place.path == waiting[0].place.path for pending in waiting)
        self._planned = in_oldest_file if is_whole else self._scans_per_sample
        if len(waiting) > self._planned:
            self._warn_once(
                _(
                    "{count} scans of {sample_id} are waiting. The oldest {scans} are taken, from {place} "
                    "on; the others stay for its next result.",
                    count=len(waiting),
                    sample_id=sample_id,
                    scans=self._planned,
                    place=waiting[0].place,
                )
            )
        self._first, self._scans_left = waiting[0], self._planned
        return self._planned

    def scan(self, progress: Progress) -> Spectra:
        self._aborted.clear()
        if self._first is None or not self._scans_left:
            raise InstrumentError(_("No sample is waiting for a further scan. Start the sample again."))
        pending = self._first if self._scans_left == self._planned else self._wait_for_scans(progress)[0]
        if _signature(pending.scan) != _signature(self._first.scan):
            raise InstrumentError(
                _(
                    "The scans of {sample_id} in {place} and {other} differ in range, signal or in being "
                    "simulated. Move the wrong file out of the folder, then scan the sample again.",
                    sample_id=self._sample_id,
                    place=self._first.place,
                    other=pending.place,
                )
            )
        progress(1.0, pending.scan)
        self._pause(0)
        self._collected.append(pending.scan)
        self._scans_left -= 1
        if not self._scans_left and not self._answered_scans:
            self._collected_by_id[self._sample_id] = self._collected
        return pending.scan

    def _wait_for_scans(self, progress: Progress) -> list[PendingScan]:
        deadline = time.monotonic() + self._settle_s + self._wait_s
        while True:
            is_last_poll = time.monotonic() >= deadline
            tables = self._watcher.poll()
            faults = dict(self._watcher.unreadable)
            if waiting := self._uncollected(tables, faults):
                return waiting
            for path, fault in faults.items():
                if self._names_sample(path.stem):
                    raise InstrumentError(fault)
                self._warn_once(fault)
            if is_last_poll:
                raise InstrumentError(self._timeout_message(tables, faults))
            if time.monotonic() > deadline - self._wait_s + 1:
                self._warn_once(
                    sentences(
                        _(
                            "Waiting for a scan named {sample_id} in {folder}.",
                            sample_id=self._sample_id,
                            folder=self._folder,
                        ),
                        self._other_names_note(tables),
                    )
                )
            progress(0.0, None)
            self._pause(min(POLL_S, self._settle_s / 2))

    def _uncollected(self, tables: list[Table], faults: dict[Path, str]) -> list[PendingScan]:
        """List the sample's scans that no result holds. A file that lacks what is to be read is added to `faults`."""
        waiting, known = [], KnownScans(self._collected)
        for table in tables:
            rows = [row for row, name in enumerate(table.ids) if self._names_sample(name)]
            lacks_spectra = table.spectra is None and not self._features
            try:
                scans = self._scans(table, rows) if rows or (lacks_spectra and table.ids) else []
            except HerbscanError as error:
                faults[table.places[0].path] = str(error)
                continue
            for row, scan, lot in zip(rows, scans, table.take(rows).cells(LOT_HEADERS) if rows else (), strict=True):
                source = Source.SIMULATOR if scan.source == Source.SIMULATOR else Source.INSTRUMENT
                if not known.add_if_new(scan):
                    continue
                if self._is_of_another_lot(lot):
                    self._warn_once(self._other_lots_text(table.places[row].path, self._sample_id, [lot]))
                else:
                    waiting.append(PendingScan(replace(scan, source=source), table.places[row], lot))
                    self._warn_once(*table.warnings)
        self._require_one_lot(self._folder, self._sample_id, (pending.lot for pending in waiting))
        return waiting

    def _names_sample(self, name: str) -> bool:
        return (PACK_NUMBER.sub("", name) if self._names_are_numbered else name) == self._sample_id

    def _timeout_message(self, tables: list[Table], faults: dict[Path, str]) -> str:
        watcher = self._watcher
        notes = [
            _(
                "No new scan named {sample_id} came to {folder} within {wait_s:g} s.",
                sample_id=self._sample_id,
                folder=self._folder,
                wait_s=self._wait_s,
            ),
            self._other_names_note(tables),
            _("Still being written: {files}.", files=listed(watcher.unsettled, 3)) if watcher.unsettled else "",
            *list(faults.values())[-3:],
            _(
                "Files older than max_age_h={max_age_h:g} are passed over: {count:,}.",
                max_age_h=self._max_age_h,
                count=watcher.too_old,
            )
            * (watcher.too_old > 0),
            _(
                "Export {scans} under exactly that name, then scan the sample again; those already there are kept.",
                scans=self._scans_per_sample,
            ),
        ]
        return sentences(*notes)

    def _other_names_note(self, tables: list[Table]) -> str:
        newest = dict.fromkeys(
            name for table in tables[::-1] for name in table.ids[::-1] if not self._names_sample(name)
        )
        return _("The newest other names there: {names}.", names=listed(newest, 3)) if newest else ""


def _signature(scan: Spectra) -> tuple[object, ...]:
    """Return what all the scans of one sample must have in common."""
    return scan.axis.tobytes(), scan.unit, scan.signal, scan.source

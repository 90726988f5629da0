"""Finds the completely written exports in a folder and reads them. Files are only ever opened for reading."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from herbscan.drivers.files import Table
from herbscan.drivers.spectrometer import InstrumentError
from herbscan.models.common.errors import HerbscanError, system_fault
from herbscan.models.language import _

SUSPECT_SETTLE_FACTOR = 8  # how many times longer a file that may be truncated has to stay unchanged
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".prn", ".asc", ".dpt")
TEMPORARY_PREFIXES = (".", "~")
TEMPORARY_SUFFIXES = (".tmp", ".part", ".partial", ".filepart", ".crdownload", ".lock", ".ini", ".db", ".log")


@dataclass
class WatchedFile:
    """What is known of one file in the folder, for as long as its size and modification time stay the same."""

    path: Path
    stamp: tuple[int, int]  # modification time and size
    unchanged_since: float
    next_try: float = 0.0
    table: Table | None = None
    fault: str = ""
    may_be_truncated: bool = False


class FolderWatcher:
    """Polls a folder, and reads each file once it has stopped changing for `settle_s`.

    It polls because a network share loses events, and uses the local clock because a share's differs.
    """

    def __init__(self, folder: Path, read: Callable[[Path], Table], settle_s: float, max_age_s: float) -> None:
        self._folder, self._read, self._settle_s, self._max_age_s = folder, read, settle_s, max_age_s
        self._files: dict[str, WatchedFile] = {}
        self.too_old = 0
        self.unsettled: list[str] = []
        self.unreadable: dict[Path, str] = {}

    def poll(self) -> list[Table]:
        """Return the tables of the complete files, oldest first."""
        now, stamps = time.monotonic(), self._stamps()
        self._files = {
            name: known
            if (known := self._files.get(name)) and known.stamp == stamp
            else WatchedFile(self._folder / name, stamp, now)
            for name, stamp in sorted(stamps.items(), key=lambda pair: (pair[1][0], pair[0]))
        }
        tables, self.unsettled, self.unreadable = [], [], {}
        for file in self._files.values():
            unchanged_s = now - file.unchanged_since
            if unchanged_s >= self._settle_s and file.table is None and now >= file.next_try:
                # Retry an unreadable file: releasing a lock on it changes neither its size nor its time.
                file.next_try = now + max(self._settle_s, unchanged_s / 2)
                _load(file, self._read)
            if unchanged_s < self._settle_s * (SUSPECT_SETTLE_FACTOR if file.may_be_truncated else 1):
                self.unsettled.append(file.path.name)
            elif file.table is not None:
                tables.append(file.table)
            elif file.fault:
                self.unreadable[file.path] = file.fault
        return tables

    def _stamps(self) -> dict[str, tuple[int, int]]:
        stamps, self.too_old = {}, 0
        try:
            with os.scandir(self._folder) as entries:
                names = [entry.name for entry in entries if entry.is_file() and not _is_temporary(entry.name)]
        except OSError as error:
            raise InstrumentError(
                _(
                    "Cannot look into the folder {folder}: {fault}. Check its name, that you may read it "
                    "and, on a network share, that the share is connected.",
                    folder=self._folder,
                    fault=system_fault(error),
                )
            ) from error
        for name in names:
            try:
                status = (self._folder / name).stat()  # Windows lists an open file with its old size
            except OSError:
                continue  # renamed since the listing
            if time.time() - max(status.st_mtime, status.st_ctime) > self._max_age_s:
                self.too_old += 1
            else:
                stamps[name] = status.st_mtime_ns, status.st_size
        return stamps


def _is_temporary(name: str) -> bool:
    return name.startswith(TEMPORARY_PREFIXES) or name.lower().endswith(TEMPORARY_SUFFIXES)


def _load(file: WatchedFile, read: Callable[[Path], Table]) -> None:
    path = file.path
    try:
        table = read(path)
        # Text has no size to check. A last number that is cut short shows only by the missing line end.
        file.may_be_truncated = bool(table.problems) or (
            path.suffix.lower() in TEXT_SUFFIXES and not _ends_with_newline(path)
        )
        status = path.stat()
    except (HerbscanError, OSError) as error:
        file.fault, file.may_be_truncated = str(error), True
        return
    if (status.st_mtime_ns, status.st_size) == file.stamp:
        file.table = table


def _ends_with_newline(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 4))
        return stream.read().rstrip(b"\0\x1a").endswith((b"\n", b"\r"))

"""Where spectra wait between a file's opening and their loading, so that an open file holds no memory or handle."""

import io
import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from herbscan.drivers.files.scan_file import FileError, unreadable
from herbscan.models.language import _
from herbscan.models.spectra import Floats

BLOCK_BYTES = 1 << 20

Spans = Iterable[tuple[int, int]]
Fetch = Callable[[Spans], Iterator[bytes]]
"""Gives the bytes at each offset and length."""


def spool() -> IO[bytes]:
    """A file with no name, which stays in memory while it is small."""
    return SpooledTemporaryFile(8 * BLOCK_BYTES)


def blocks_of(stream: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(partial(stream.read, BLOCK_BYTES), b"")


class Shelf:
    """One serves all the files of a command, and goes with the last of them."""

    def __init__(self) -> None:
        self._spool = spool()
        self._axes: dict[bytes, Floats] = {}
        self._headers: dict[tuple[str, ...], tuple[str, ...]] = {}
        weakref.finalize(self, self._spool.close)

    def put(self, blocks: Iterable[bytes]) -> Fetch:
        start = self._spool.seek(0, io.SEEK_END)
        for block in blocks:
            self._spool.write(block)
        return lambda spans: _pieces(self._spool, spans, start)

    def keep(self, path: Path, stream: IO[bytes]) -> Fetch:
        """A spool is copied. Any other stream is the file at `path` itself, which is opened again when needed."""
        if not isinstance(stream, SpooledTemporaryFile):
            return partial(_from_file, path.absolute(), _stamp(stream))
        stream.seek(0)
        return self.put(blocks_of(stream))

    def axis(self, axis: Floats) -> Floats:
        """The first one like it, since a folder may hold thousands of files with one axis."""
        return self._axes.setdefault(axis.tobytes(), axis)

    def headers(self, headers: tuple[str, ...]) -> tuple[str, ...]:
        return self._headers.setdefault(headers, headers)


def _pieces(stream: IO[bytes], spans: Spans, start: int = 0) -> Iterator[bytes]:
    for offset, length in spans:
        stream.seek(start + offset)
        yield stream.read(length)


def _from_file(path: Path, stamp: tuple[int, int], spans: Spans) -> Iterator[bytes]:
    """The file is checked after the last piece, so a caller must take them all before it trusts any."""
    try:
        with path.open("rb", buffering=0) as stream:
            yield from _pieces(stream, spans)
            if _stamp(stream) != stamp:
                raise FileError(path, _("it changed while it was being read. Try again once it is complete."))
    except OSError as error:
        raise unreadable(path, error) from error


def _stamp(stream: IO[bytes]) -> tuple[int, int]:
    status = os.fstat(stream.fileno())
    return status.st_size, status.st_mtime_ns

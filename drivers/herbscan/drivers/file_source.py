"""The base class of the instruments that read files (`replay:` and `folder:`)."""

import threading
from collections.abc import Iterable
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

from herbscan.drivers.files import ReadOptions, Table, read_table
from herbscan.drivers.read_options import DecimalMark, LayoutName, SignalName, UnitName
from herbscan.drivers.spectrometer import AbortedError, InstrumentError
from herbscan.drivers.url_options import UrlOptions
from herbscan.models.command import warn
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import normalise_text
from herbscan.models.language import _, listed, sentences
from herbscan.models.spectra import Spectra

READ_OPTIONS = tuple(
    field.name for field in fields(ReadOptions) if field.name not in ("reference_roles", "roles_by_shape")
)
LOTS_SHOWN = 4
_CHOICES = {"unit": UnitName, "signal": SignalName, "decimal": DecimalMark, "layout": LayoutName}


def split_address(address: str) -> tuple[str, str]:
    """Split an address into its path and its query.

    A question mark in the name of a file or folder that exists is part of that name.
    """
    path, separator, query = address.rpartition("?")
    return (path, query) if separator and not Path(address).expanduser().exists() else (address, "")


class FileSource:
    """Reads tables with the read options of an instrument's URL, shows each warning once, and can be aborted."""

    def __init__(self, options: UrlOptions) -> None:
        read_options: dict[str, Any] = {
            name: options.choice(name, get_args(_CHOICES[name]), value) if name in _CHOICES else value
            for name, value in options.values.items()
            if name in READ_OPTIONS
        }
        self._read_options = ReadOptions(**read_options)
        self._warned: set[str] = set()
        self._features: tuple[str, ...] = ()
        self._lot = ""
        self._aborted = threading.Event()

    def use_features(self, names: tuple[str, ...]) -> None:
        self._features = names

    def use_lot(self, lot: str) -> None:
        self._lot = lot

    def abort(self) -> None:
        self._aborted.set()

    def close(self) -> None:
        self.abort()

    def _pause(self, seconds: float) -> None:
        if self._aborted.wait(seconds):
            raise AbortedError

    def _is_of_another_lot(self, lot: str) -> bool:
        return bool(lot and self._lot) and _lot_key(lot) != _lot_key(self._lot)

    def _other_lots_text(self, path: Path, sample_id: str, lots: Iterable[str]) -> str:
        return _(
            "{path} has {sample_id} in {lots}, not in the lot {lot}. Correct the lot, or export this lot's sample.",
            path=path,
            sample_id=sample_id,
            lots=listed(dict.fromkeys(lots), LOTS_SHOWN),
            lot=self._lot,
        )

    def _require_one_lot(self, path: Path, sample_id: str, lots: Iterable[str]) -> None:
        """Refuse to take the scans of several lots for one sample's."""
        if len(named := {_lot_key(lot): lot for lot in lots if lot}) > 1:
            raise InstrumentError(
                _(
                    "{path} has {sample_id} in several lots: {lots}. Name its lot.",
                    path=path,
                    sample_id=sample_id,
                    lots=listed(named.values(), LOTS_SHOWN),
                )
            )

    def _scans(self, table: Table, rows: list[int]) -> list[Spectra]:
        """Return these rows of a table, each as a scan: its spectrum, or the features that were asked for."""
        if self._features:
            spectra = table.take(rows).features(self._features)
        elif table.spectra is None:
            raise HerbscanError(
                _("{path} has no spectra. Export them with their wavelengths.", path=table.places[0].path)
            )
        else:
            spectra = table.spectra.take(rows)
        return [replace(spectra.take([index]), source=table.sources[row]) for index, row in enumerate(rows)]

    def _read(self, path: Path) -> Table:
        try:
            return read_table(path, self._read_options)
        except HerbscanError as error:
            raise HerbscanError(_with_url_hint(str(error))) from error

    def _warn_once(self, *messages: str) -> None:
        for message in messages:
            if message not in self._warned:
                self._warned.add(message)
                warn(_with_url_hint(message))


def _lot_key(lot: str) -> str:
    return normalise_text(lot).casefold()


def _with_url_hint(message: str) -> str:
    """Say how to write in a URL any flag of `herbscan read` that the reader's message names."""
    for name in READ_OPTIONS:
        if (flag := f"--{name.replace('_', '-')}") in message:
            return sentences(
                message,
                _("Here, write {flag} at the end of the instrument's URL, as ?{name}=VALUE.", flag=flag, name=name),
            )
    return message

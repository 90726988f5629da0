"""The one path of a sample from the instrument to its record, for the window and for `scan`."""

import threading
import time
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from herbscan.appliance.lab.database import LabError
from herbscan.appliance.lab.records import SIMULATOR_URL, Result, StoredReference
from herbscan.appliance.lab.store import Lab
from herbscan.drivers.files.table import joint_source
from herbscan.drivers.registry import open_instrument
from herbscan.drivers.spectrometer import AbortedError, InstrumentError
from herbscan.models.errors import HerbscanError
from herbscan.models.grid import GridError
from herbscan.models.method_file import MethodFile
from herbscan.models.predictor import Predictor
from herbscan.models.scan_checks import faulty_scans
from herbscan.models.spectra import Spectra

REFERENCE_LIFE_S = 30 * 60
MAX_TEXT_CHARACTERS = 200


@dataclass(frozen=True)
class Step:
    """Pack 0 is the white tile."""

    pack: int
    packs: int

    @property
    def instruction(self) -> str:
        if self.pack == 0:
            return "Place the white tile on the window"
        return (
            f"{'Fill the cup' if self.pack == 1 else 'Empty, mix and refill the cup'}: pack {self.pack} of {self.packs}"
        )


TILE = Step(0, 0)


class Guide(Protocol):
    """Leads a person through a sample. It is called on the thread that measures."""

    def prepare(self, step: Step) -> None:
        """Return once the tile or the pack is in place, or the sample is cancelled."""

    def progress(self, share: float, so_far: Spectra | None) -> None: ...

    def stored(self, step: Step, scan: Spectra) -> None: ...


def is_simulator(url: str) -> bool:
    return url.strip().lower().partition(":")[0] == SIMULATOR_URL.rstrip(":")


def one_line(what: str, typed: str) -> str:
    text = typed.strip()
    if len(text) > MAX_TEXT_CHARACTERS:
        raise HerbscanError(f"The {what} has {len(text):,} characters; the limit is {MAX_TEXT_CHARACTERS}. Shorten it.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise HerbscanError(f"The {what} {text!r} holds a line break or another unprintable character. Type it again.")
    return text


def checked_sample_id(typed: str) -> str:
    if not typed.strip():
        raise HerbscanError("The sample ID is empty. Type it, or read its barcode.")
    return one_line("sample ID", typed)


class Bench:
    """An open instrument and a method that fits it. One thread makes every call but `abort`."""

    def __init__(self, lab: Lab, url: str, method_file: MethodFile) -> None:
        self.lab, self.url, self.method_file = lab, url, method_file
        self.is_simulator = is_simulator(url)
        self.last_result_id: int | None = None
        self._predictor = Predictor(method_file)
        self._reference: StoredReference | None = None
        self._reference_time = 0.0
        self._instrument = open_instrument(url)
        try:
            self.identity = self._instrument.identify()
            self._require_range()
        except BaseException:
            self._instrument.close()
            raise

    @property
    def has_cup(self) -> bool:
        """Whether packs are filled one by one, in earnest or as practice, rather than read from a file."""
        return self.identity.needs_person or self.is_simulator

    @property
    def needs_reference(self) -> bool:
        # Wall time, since the monotonic clock stops while the computer sleeps; a clock set back expires it too.
        is_fresh = self._reference is not None and 0 <= time.time() - self._reference_time <= REFERENCE_LIFE_S
        return self.identity.takes_reference and not is_fresh

    def expire_reference(self) -> None:
        self._reference = None

    def measure(self, sample_id: str, declared_origin: str, guide: Guide, cancelled: threading.Event) -> Result:
        """To cancel, set `cancelled` and call `abort`. A sample that has begun stays on record whatever happens."""
        self.last_result_id = None
        sample_id, declared_origin = checked_sample_id(sample_id), one_line("declared origin", declared_origin)
        if self.needs_reference:
            self._take_reference(guide, cancelled)
        packs = self._instrument.begin_sample(sample_id)
        self.last_result_id = result_id = self.lab.begin_result(
            sample_id, declared_origin, self.method_file, self.url, self.identity, packs
        )
        try:
            answer = self._predictor.predict_sample(self._scan_packs(result_id, packs, guide, cancelled))
        except BaseException as error:
            if isinstance(error, InstrumentError) and not isinstance(error, AbortedError):
                self.expire_reference()  # whatever cures the fault may change the light
            why = error if isinstance(error, Exception) else AbortedError()
            with suppress(LabError):  # the first fault is the one to tell; with no ending it is incomplete anyway
                self.lab.add_interruption(result_id, str(why))
            raise
        self.lab.add_answer(result_id, answer)
        return self.lab.result(result_id)

    def abort(self) -> None:
        self._instrument.abort()

    def close(self) -> None:
        self._instrument.close()

    def _require_range(self) -> None:
        identity, grid = self.identity, self.method_file.method.grid
        if grid.features and not self.has_cup:
            return  # a file's columns show with its first row
        try:
            grid.project(Spectra(identity.axis, np.ones((1, len(identity.axis))), identity.unit))
        except GridError as error:
            raise GridError(f"The instrument ({identity.model}) does not fit this method. {error}") from error

    def _take_reference(self, guide: Guide, cancelled: threading.Event) -> None:
        self._reference = None
        guide.prepare(TILE)
        _go_on(cancelled)
        dark = self._instrument.dark()
        _go_on(cancelled)
        self._reference = self.lab.add_reference(dark, self._instrument.white_reference())
        self._reference_time = time.time()
        _go_on(cancelled)

    def _scan_packs(self, result_id: int, packs: int, guide: Guide, cancelled: threading.Event) -> Spectra:
        def progress(share: float, so_far: Spectra | None) -> None:
            if cancelled.is_set():  # the first abort may have come just before the scan began
                self._instrument.abort()
            guide.progress(share, so_far)

        grid = self.method_file.method.grid
        scans = []
        for step in (Step(pack, packs) for pack in range(1, packs + 1)):
            guide.prepare(step)
            _go_on(cancelled)
            scan = self._instrument.scan(progress)
            self.lab.add_scan(result_id, step.pack, scan, self._reference)
            guide.stored(step, scan)
            scans.append(scan)
            if np.any(faulty_scans(grid.project(scan), are_spectra=not grid.features)) and self.has_cup:
                break  # the answer will name the fault; nobody should refill a cup for it
        source = joint_source(scan.source for scan in scans)
        return replace(scans[0], values=np.vstack([scan.values for scan in scans]), source=source)


def _go_on(cancelled: threading.Event) -> None:
    if cancelled.is_set():
        raise AbortedError

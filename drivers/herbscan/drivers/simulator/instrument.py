"""The `sim:` instrument: the optics, an operator who fills the cup, and the checks that firmware makes."""

import hashlib
import threading
import time
from collections import Counter

import numpy as np

from herbscan.drivers.simulator import targets
from herbscan.drivers.simulator.optics import FULL_SCALE_COUNTS, Condition, Optics, absorbance
from herbscan.drivers.simulator.options import Fault, Options, Sample
from herbscan.drivers.simulator.powder import Powders, gastrodia, potato_starch
from herbscan.drivers.simulator.study import ORIGINS, SHARES
from herbscan.drivers.simulator.targets import Target
from herbscan.drivers.spectrometer import PACKS, AbortedError, Identity, InstrumentError, Progress
from herbscan.models.spectra import AxisUnit, Floats, Signal, Source, Spectra

FRAME_S = 1 / 30
ADULTERANT_SHARE = 0.3
WET_MOISTURE = 0.2
ODD_PACK_COVERS = 0.8
DRIFT_K = 60.0
DEAD_BELOW, UNSTEADY_ABOVE, DIRTY_ABOVE = 0.05, 0.008, 0.05  # shares of the tile's usual light

_CONDITIONS: dict[Fault, dict[str, float]] = {
    Fault.SATURATION: {"light": 1.6},
    Fault.DEAD_LAMP: {"light": 0.0},
    Fault.COLD_LAMP: {"lamp_on_s": 0.0},
    Fault.NOISE: {"noise": 100.0},
    Fault.SHIFTED_AXIS: {"axis_shift_nm": 4.0},
}


def open_simulator(query: str) -> "Simulator":
    return Simulator(Options.parse(query))


def sample_of(options: Options, sample_id: str) -> tuple[str, Powders]:
    """The truth about a sample: the origin of any herb in it, and its make-up. An empty cup leaves it in the bag."""
    rng = _generator(options.seed, "sample", sample_id)
    drawn = str(rng.choice(list(ORIGINS), p=SHARES))
    origin = options.origin or drawn
    herb, starch = gastrodia([origin], rng), potato_starch(rng)
    foreign = {
        Sample.POTATO_STARCH: starch,
        Sample.ADULTERATED: herb.mixed_with(starch, ADULTERANT_SHARE),
        Sample.WET: herb.wetted(WET_MOISTURE),
    }
    return origin, foreign.get(options.sample, herb)


class Simulator:
    """Set `tile` or `in_front` to a target to put it in place of the white tile or of every pack."""

    def __init__(self, options: Options) -> None:
        self.optics = Optics(_generator(options.seed, "optics"))
        self.optics.condition = Condition(**_CONDITIONS.get(options.fault, {}))
        self.tile: Target = targets.dirty_tile if options.fault == Fault.DIRTY_TILE else targets.white_tile
        self.in_front: Target | None = targets.empty_cup if options.sample == Sample.EMPTY_CUP else None
        self._options = options
        self._aborted = threading.Event()
        self._dark: Floats | None = None
        self._white: Floats | None = None
        self._sample_id = ""
        self._visits: Counter[str] = Counter()
        self._packs_done = 0

    def identify(self) -> Identity:
        return Identity(
            model="herbscan simulator",
            serial=f"SIM-{self._options.seed}",
            axis=self.optics.axis_nm,
            unit=AxisUnit.NM,
            source=Source.SIMULATOR,
            takes_reference=True,
            needs_person=False,
        )

    def dark(self) -> Spectra:
        self._pause()
        self._dark = self.optics.read_dark()
        return self._spectra(self._dark, Signal.COUNTS)

    def white_reference(self) -> Spectra:
        self._pause()
        if self._dark is None:
            raise InstrumentError("There is no dark reading yet. Take the dark, then the white reference.")
        self._white = None  # a refused reference must not leave an older one in use
        self.optics.condition.lamp_aged_k = 0.0
        first, white = self._read(self.tile), self._read(self.tile)
        _require_sound_reference(*((counts - self._dark) / self.optics.tile_counts for counts in (first, white)))
        self._white = white
        if self._options.fault == Fault.DRIFT:
            self.optics.condition.lamp_aged_k = DRIFT_K
        return self._spectra(white, Signal.COUNTS)

    def begin_sample(self, sample_id: str) -> int:
        self._sample_id, self._packs_done = sample_id, 0
        self._visits[sample_id] += 1
        return PACKS

    def scan(self, progress: Progress) -> Spectra:
        self._aborted.clear()
        if self._dark is None or self._white is None:
            raise InstrumentError("There is no white reference yet. Take the dark and the white reference, then scan.")
        options, visit = self._options, self._visits[self._sample_id]
        # Mishaps strike a sample's second pack once, so that doing what the message says is a cure.
        mishap = options.fault if (visit, self._packs_done) == (1, 1) else Fault.NONE
        if mishap == Fault.DISCONNECT:
            self._visits[self._sample_id] += 1
            raise InstrumentError(
                "The instrument stopped answering during scan 2. Check its cable and power, then scan the sample again."
            )
        self.optics.rng = rng = _generator(options.seed, "pack", visit, self._packs_done, self._sample_id)
        covered = ODD_PACK_COVERS if mishap == Fault.ODD_PACK else 1.0
        target = self.in_front or targets.pack(sample_of(options, self._sample_id)[1], rng, covered=covered)
        counts = self._read(target)
        scan = self._spectra(absorbance(counts, self._white, self._dark), Signal.ABSORBANCE)
        self._sweep(scan, progress)
        self._packs_done += 1
        return scan

    def abort(self) -> None:
        self._aborted.set()

    def close(self) -> None:
        self.abort()

    def _read(self, target: Target) -> Floats:
        counts = self.optics.read(target)
        if (full := self.optics.axis_nm[counts[0] >= FULL_SCALE_COUNTS]).size:
            raise InstrumentError(
                f"The detector is saturated at {full.size} points between {full[0]:g} and {full[-1]:g} nm. "
                "Shut out stray light or lower the gain, then take the white reference again."
            )
        return counts

    def _pause(self) -> None:
        self._aborted.clear()
        self._wait(self._options.scan_s / 4)

    def _wait(self, seconds: float) -> None:
        if self._aborted.wait(seconds):
            raise AbortedError

    def _sweep(self, scan: Spectra, progress: Progress) -> None:
        """Show the spectrum growing from the blue end, as a scanning grating gives it."""
        duration_s, started = self._options.scan_s, time.monotonic()
        while (elapsed_s := time.monotonic() - started) < duration_s:
            points = max(2, int(len(scan.axis) * elapsed_s / duration_s))
            progress(elapsed_s / duration_s, self._spectra(scan.values[:, :points], scan.signal))
            self._wait(min(FRAME_S, duration_s - elapsed_s))
        progress(1.0, scan)
        self._wait(0)

    def _spectra(self, values: Floats, signal: Signal) -> Spectra:
        return Spectra(self.optics.axis_nm[: values.shape[1]], values, AxisUnit.NM, signal, Source.SIMULATOR)


def _require_sound_reference(first: Floats, second: Floats) -> None:
    """Judge two readings of the tile, each as a share of what the instrument gave when new."""
    if (level := second.mean()) < DEAD_BELOW:
        raise InstrumentError(
            f"The white tile gives {max(0.0, level):.0%} of its usual light, so the lamp is off or dead. "
            "Switch it on or replace it, then take the white reference again."
        )
    if (change := abs(level / first.mean() - 1)) > UNSTEADY_ABOVE:
        raise InstrumentError(
            f"The lamp's light changed by {change:.1%} between two readings; the limit is {UNSTEADY_ABOVE:.1%}. "
            "Let the lamp warm up, then take the white reference again."
        )
    if 1 - level > DIRTY_ABOVE:
        raise InstrumentError(
            f"The white tile is {1 - level:.0%} darker than when it was new; the limit is {DIRTY_ABOVE:.0%}. "
            "Clean the tile and the window, then take the white reference again."
        )


def _generator(*key: object) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(ascii(key).encode()).digest()))

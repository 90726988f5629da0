"""The `sim:` instrument: simulated optics, an operator who fills the cup, and the checks that firmware makes."""

import hashlib
import threading
import time
from collections import Counter

import numpy as np

from herbscan.drivers.reference import level_of, require_sound_white, require_unsaturated
from herbscan.drivers.simulator import targets
from herbscan.drivers.simulator.foreign import foreign_powder
from herbscan.drivers.simulator.optics import (
    FULL_SCALE_COUNTS,
    STUDY_AXIS_NM,
    STUDY_JOINS_NM,
    HardwareCondition,
    Optics,
    absorbance,
)
from herbscan.drivers.simulator.options import (
    FOREIGN_MATERIALS,
    SimulatedMaterial,
    SimulatedRange,
    SimulatorFault,
    SimulatorOptions,
)
from herbscan.drivers.simulator.powder import Powders, gastrodia
from herbscan.drivers.simulator.standards import FIXED_TARGETS
from herbscan.drivers.simulator.study import ORIGINS, SHARES
from herbscan.drivers.simulator.targets import ReflectanceTarget
from herbscan.drivers.spectrometer import PACKS, AbortedError, Identity, InstrumentError, Progress
from herbscan.models.language import _
from herbscan.models.spectra import AxisUnit, Floats, Signal, Source, Spectra

FRAME_S = 1 / 90  # enough for every frame of a 60 Hz screen
ADULTERANT_SHARE = 0.3
WET_MOISTURE = 0.2
ODD_PACK_COVERS = 0.8
DRIFT_K = 60.0
READY_AFTER_S = 900.0

_CONDITIONS: dict[SimulatorFault, dict[str, float]] = {
    SimulatorFault.SATURATION: {"light": 1.6},
    SimulatorFault.DEAD_LAMP: {"light": 0.0},
    SimulatorFault.COLD_LAMP: {"lamp_on_s": 0.0},
    SimulatorFault.NOISE: {"noise": 100.0},
    SimulatorFault.SHIFTED_AXIS: {"axis_shift_nm": 4.0},
}


def open_simulator(query: str) -> "Simulator":
    return Simulator(SimulatorOptions.parse(query))


def true_composition(options: SimulatorOptions, sample_id: str) -> tuple[str, Powders]:
    """Return a simulated sample's true origin and composition.

    The origin is that of any herb in it. The sample exists even when the options put an empty cup or a standard in
    front of the instrument.
    """
    rng = _seeded_rng(options.seed, "sample", sample_id)
    drawn = str(rng.choice(list(ORIGINS), p=SHARES))
    origin = options.origin or drawn
    herb = gastrodia([origin], rng)
    if options.sample in FOREIGN_MATERIALS:
        return origin, herb.mixed_with(foreign_powder(options.sample, rng), options.percent / 100)
    if options.sample == SimulatedMaterial.ADULTERATED:
        return origin, herb.mixed_with(foreign_powder(SimulatedMaterial.POTATO_STARCH, rng), ADULTERANT_SHARE)
    return origin, herb.wetted(WET_MOISTURE) if options.sample == SimulatedMaterial.WET else herb


class Simulator:
    """A simulated spectrometer.

    Set `tile` or `in_front` to a target to put it in place of the white tile or of every pack, or `powder` to fill the
    cup with it whatever the sample's ID.
    """

    def __init__(self, options: SimulatorOptions) -> None:
        self.optics = Optics(_seeded_rng(options.seed, "optics"), STUDY_AXIS_NM[options.range.points])
        self.optics.condition = HardwareCondition(**_CONDITIONS.get(options.fault, {}))
        self.tile: ReflectanceTarget = (
            targets.dirty_tile if options.fault == SimulatorFault.DIRTY_TILE else targets.white_tile
        )
        self.in_front: ReflectanceTarget | None = FIXED_TARGETS.get(options.sample)
        self.powder: Powders | None = None
        self._options = options
        self._aborted = threading.Event()
        self._dark: Floats | None = None
        self._white: Floats | None = None
        self._sample_id = ""
        self._visits: Counter[str] = Counter()
        self._packs_done = 0

    def identify(self) -> Identity:
        seed, half = self._options.seed, self._options.range
        is_full = half == SimulatedRange.FULL
        return Identity(
            model="herbscan simulator",
            serial=f"SIM-{seed}" if is_full else f"SIM-{seed}-{half.upper()}",
            axis=self.optics.axis_nm,
            unit=AxisUnit.NM,
            source=Source.SIMULATOR,
            takes_reference=True,
            needs_person=False,
            gates_apply=False,
            warm_up_s=READY_AFTER_S,
            lamp_on_s=self.optics.condition.lamp_on_s,
            joins_nm=STUDY_JOINS_NM if is_full else (),
        )

    def dark(self) -> Spectra:
        self._wait_for_reading()
        self._dark = self.optics.read_dark()
        return self._spectra(self._dark, Signal.COUNTS)

    def white_reference(self) -> Spectra:
        self._wait_for_reading()
        if self._dark is None:
            raise InstrumentError(_("There is no dark reading yet. Take the dark, then the white reference."))
        self._white = None  # a refused reference must not leave an older one in use
        self.optics.condition.lamp_aged_k = 0.0
        first, white = self._read(self.tile), self._read(self.tile)
        light, clean_level = (white - self._dark)[0], level_of(self.optics.tile_counts)
        require_sound_white(
            (first - self._dark)[0], light, strength=level_of(light) / clean_level, usual_level=clean_level
        )
        self._white = white
        if self._options.fault == SimulatorFault.DRIFT:
            self.optics.condition.lamp_aged_k = DRIFT_K
        return self._spectra(white, Signal.COUNTS)

    def begin_sample(self, sample_id: str) -> int:
        self._sample_id, self._packs_done = sample_id, 0
        self._visits[sample_id] += 1
        return PACKS

    def scan(self, progress: Progress) -> Spectra:
        self._aborted.clear()
        if self._dark is None or self._white is None:
            raise InstrumentError(
                _("There is no white reference yet. Take the dark and the white reference, then scan.")
            )
        options, visit = self._options, self._visits[self._sample_id]
        # A transient fault hits only a sample's second pack, once, so that scanning again cures it.
        transient_fault = options.fault if (visit, self._packs_done) == (1, 1) else SimulatorFault.NONE
        if transient_fault == SimulatorFault.DISCONNECT:
            self._visits[self._sample_id] += 1
            raise InstrumentError(
                _(
                    "The instrument stopped answering during scan 2. Check its cable and power, then scan "
                    "the sample again."
                )
            )
        self.optics.rng = rng = _seeded_rng(options.seed, "pack", visit, self._packs_done, self._sample_id)
        covered = ODD_PACK_COVERS if transient_fault == SimulatorFault.ODD_PACK else 1.0
        powder = self.powder or true_composition(options, self._sample_id)[1]
        target = self.in_front or targets.pack(powder, rng, covered=covered)
        counts = self._read(target)
        scan = self._spectra(absorbance(counts, self._white, self._dark), Signal.ABSORBANCE)
        self._sweep(scan, progress)
        self._packs_done += 1
        return scan

    def abort(self) -> None:
        self._aborted.set()

    def close(self) -> None:
        self.abort()

    def _read(self, target: ReflectanceTarget) -> Floats:
        counts = self.optics.read(target)
        require_unsaturated(self.optics.axis_nm, counts[0] >= FULL_SCALE_COUNTS)
        return counts

    def _wait_for_reading(self) -> None:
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


def _seeded_rng(*key: object) -> np.random.Generator:
    return np.random.default_rng(int.from_bytes(hashlib.sha256(ascii(key).encode()).digest()))

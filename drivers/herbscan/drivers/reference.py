"""Whether a white reference, and a scan against it, can be trusted. Every driver is judged here."""

import hashlib
from datetime import date, timedelta

import numpy as np
from platformdirs import user_state_path
from pydantic import TypeAdapter, ValidationError

from herbscan.drivers.spectrometer import InstrumentError
from herbscan.models.spectra import Floats, Mask
from herbscan.models.whole_file import whole_file

DEAD_BELOW, DIM_BELOW = 0.05, 0.25  # of what a sound instrument of the kind gives
UNSTEADY_ABOVE = 0.008
DIRTY_ABOVE = 0.05
NO_LIGHT_BELOW = 0.003  # reflectance; a cup's bare window gives twenty times as much
LEVEL_BANDS = 8
MEMORY = timedelta(days=30)  # long for a tile to get dirty in, short for a lamp to age in
AGAIN = "then take the white reference again."


def level_of(light: Floats) -> float:
    """One number for a reading's brightness, in which a dim stretch of the axis counts as much as a bright one."""
    bands = np.array([band.mean() for band in np.array_split(light, min(LEVEL_BANDS, len(light)))])
    return float(np.exp(np.log(bands.clip(np.finfo(float).tiny)).mean()))


def require_unsaturated(axis_nm: Floats, saturated: Mask) -> None:
    if (full := axis_nm[saturated]).size:
        raise InstrumentError(
            f"The detector is saturated between {full[0]:.0f} and {full[-1]:.0f} nm. "
            f"Shut out stray light or lower the gain, {AGAIN}"
        )


def require_enough_light(strength: float) -> None:
    """`strength` is the tile's signal as a share of what a sound instrument of the kind gives."""
    if not strength >= DEAD_BELOW:
        raise InstrumentError(
            f"The white tile gives {max(0.0, strength):.0%} of its usual light, so the lamp is off or dead. "
            f"Switch it on or replace it, {AGAIN}"
        )
    if strength < DIM_BELOW:
        raise InstrumentError(
            f"The white tile gives only {strength:.0%} of its usual light; {DIM_BELOW:.0%} is needed. "
            f"See that the tile covers the window and that the lamp and the fibre are sound, {AGAIN}"
        )


def require_sound_white(
    first: Floats, second: Floats, *, strength: float, usual_level: float | None, if_changed: str = ""
) -> None:
    """Judge two readings of the tile, less the dark and at one gain, against each other and earlier references."""
    require_enough_light(strength)
    level = level_of(second)
    if (change := abs(level / level_of(first) - 1)) > UNSTEADY_ABOVE:
        raise InstrumentError(
            f"The lamp's light changed by {min(change, 1):.1%} between two readings; the limit is "
            f"{UNSTEADY_ABOVE:.1%}. Let the lamp warm up and keep the tile still, {AGAIN}"
        )
    if usual_level and (loss := 1 - level / usual_level) > DIRTY_ABOVE:
        raise InstrumentError(
            f"The white tile is {loss:.0%} darker than in earlier references; the limit is {DIRTY_ABOVE:.0%}. "
            f"Clean the tile and the window, {AGAIN} {if_changed}".rstrip()
        )


def require_lit(reflectance: Floats) -> None:
    if not np.nanmedian(reflectance) >= NO_LIGHT_BELOW:
        raise InstrumentError(
            "No light came back from the sample, so the lamp has gone out or the cup is not in place. "
            f"Check both, {AGAIN}"
        )


class TileHistory:
    """The first accepted level of each day, for one instrument in one set-up. It outlives the program."""

    def __init__(self, *key: str) -> None:
        name = hashlib.sha256(ascii(key).encode()).hexdigest()[:16]
        self._path = user_state_path("herbscan", appauthor=False) / "white-references" / f"{name}.json"
        self._format = TypeAdapter(dict[date, float])
        try:
            self._levels = self._format.validate_json(self._path.read_bytes()) if self._path.exists() else {}
        except (OSError, ValidationError) as error:
            raise InstrumentError(
                f"The record of earlier white references, {self._path}, cannot be read. "
                f"Delete it and clean the tile, {AGAIN}"
            ) from error

    def usual_level(self) -> float | None:
        """The brightest of the last month in use, so that dirt cannot creep in a little each day."""
        return max(self._levels.values(), default=None)

    def add(self, level: float, day: date) -> None:
        if level <= self._levels.get(day, 0) * (1 + UNSTEADY_ABOVE):  # more than that, and the tile was cleaned
            return
        self._levels = {kept: own for kept, own in self._levels.items() if abs(day - kept) <= MEMORY} | {day: level}
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InstrumentError(
                f"Cannot keep a record of white references in {self._path.parent}: {error.strerror}. "
                f"Make that folder writable, {AGAIN}"
            ) from error
        with whole_file(self._path) as stream:
            stream.write(self._format.dump_json(self._levels))

"""The interface that the bench expects of any instrument."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.spectra import AxisUnit, Floats, Source, Spectra

PACKS = 3  # scans of one sample, each of a freshly filled cup

Progress = Callable[[float, Spectra | None], None]
"""A callback that receives the share of a scan that is done, 0 to 1, and the spectrum so far if there is one."""


class InstrumentError(HerbscanError):
    """The instrument gave no spectrum that can be trusted."""


class LineError(InstrumentError):
    """A reply was missing, damaged or stale. Asking again may cure it; the message is a clause that says which."""


class AbortedError(InstrumentError):
    def __init__(self) -> None:
        super().__init__(_("The scan was cancelled."))


class CapNeededError(InstrumentError):
    """Raised by `dark` when the instrument cannot shut the light out itself.

    Have the fibre capped, call `take_capped_dark`, and have the tile put back before `white_reference`.
    """

    def __init__(self, take_capped_dark: Callable[[], Spectra]) -> None:
        super().__init__(_("The instrument has no working shutter. Take the dark with the fibre capped."))
        self.take_capped_dark = take_capped_dark


@dataclass(frozen=True, eq=False)
class Identity:
    """An instrument's description of itself at this moment. `axis` is empty while it is not known."""

    model: str
    serial: str
    axis: Floats
    unit: AxisUnit
    source: Source
    takes_reference: bool
    needs_person: bool  # someone has to place the tile and fill the cup
    gates_apply: bool = True  # warm-up, check sample and qualification, unless the lab says otherwise
    warm_up_s: float = 0.0  # what the maker asks for after the lamp is switched on
    lamp_on_s: float | None = None  # None where the instrument does not tell
    joins_nm: tuple[float, ...] = ()  # where one detector ends and the next begins
    firmware: str = ""
    settings: tuple[tuple[str, str], ...] = ()  # whatever else shapes a scan, by name, for people to read
    features: tuple[str, ...] = ()  # the names of the points, if they are measurements and no spectrum


class Spectrometer(Protocol):
    """An instrument that scans samples. One thread makes every call but `abort`, which may come from any thread."""

    def identify(self) -> Identity: ...

    def dark(self) -> Spectra:
        """Measure with the light shut out; later scans subtract it. It may raise `CapNeededError`."""

    def white_reference(self) -> Spectra:
        """Measure the white tile; later scans are relative to it."""

    def begin_sample(self, sample_id: str) -> int:
        """Say which sample comes next. Returns the number of scans to take of it."""

    def scan(self, progress: Progress) -> Spectra:
        """Measure one spectrum of the pack in front of the instrument."""

    def abort(self) -> None:
        """End the call in progress with `AbortedError`. The instrument stays usable."""

    def close(self) -> None: ...


@runtime_checkable
class TileKeeper(Protocol):
    """An instrument that compares each white reference with earlier ones, which a new lamp or tile makes void."""

    def use_service(self, service: str) -> None:
        """Name the last service on record. Only references taken under the same name are compared."""


@runtime_checkable
class FeatureSource(Protocol):
    """An instrument whose files may hold named measurements in place of spectra."""

    def use_features(self, names: tuple[str, ...]) -> None:
        """Give these columns as the next sample's scans, in this order. With none, give spectra."""


@runtime_checkable
class LotSource(Protocol):
    """An instrument whose files may say which lot each scan is of, since lots may use the same sample IDs."""

    def use_lot(self, lot: str) -> None:
        """Give the next sample no scan that is said to be of another lot. A blank names none."""


@runtime_checkable
class Inbox(Protocol):
    """An instrument whose scans wait to be collected, so that it must know which ones have been."""

    def use_records(self, answered_scans: Callable[[str], Iterable[Spectra]]) -> None:
        """Count a scan as collected if, and only if, `answered_scans` returns it for its sample's ID."""

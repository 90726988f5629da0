"""Which instruments and method a bench uses, and opening it again when either changes."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.bench.station import Station, is_simulator
from herbscan.appliance.lab import method_use
from herbscan.appliance.lab.products import method_for, products
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import SIMULATOR_URL, BenchInstrument
from herbscan.appliance.records.instrument_models import model_label
from herbscan.appliance.records.typed_text import one_line
from herbscan.drivers.spectrometer import Identity
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.method_file import DEMO, MethodFile, load_method


class BenchSetup:
    """The window's choice of instruments and method, and the bench that is open with them.

    The thread that measures opens and closes the bench. Any thread may read the attributes.
    """

    def __init__(self, lab: Lab, urls: str | Sequence[str] | None, method_file: MethodFile | None) -> None:
        """Take the lab's own instruments or method where `urls` or `method_file` is None."""
        self._lab, self.settings = lab, lab.settings()
        self.urls = [urls] if isinstance(urls, str) else list(urls or self._saved_urls())
        self.method_file = self._given = method_file
        self.collecting = ""  # the name of the calibration set that scans go into, if any
        self._bench: Bench | None = None

    @property
    def is_simulator(self) -> bool:
        return all(map(is_simulator, self.urls))

    def title_of(self, station: Station) -> str:
        """Name an instrument as the lab does, or else by its model. One of several is told by its serial number."""
        name, identity = self.settings.name_of(station.url), station.identity
        return (
            (name or identity.serial) if station.number else f"{name or model_label(identity.model)}, {identity.serial}"
        )

    def method(self) -> MethodFile:
        self.method_file = self.method_file or self._first_method()
        return self.method_file

    def connect(self, urls: Sequence[str] = ()) -> Bench:
        """Open the bench anew. Other `urls` are used for this run only, and not saved."""
        self.disconnect()
        self.urls = list(urls or self.urls)
        product = self.method().method.product.name
        self._bench = bench = Bench(self._lab, self.urls, self._given, any_method=True, may_lack=not self.collecting)
        if not self.collecting:
            try:
                _select_fitting(bench, "" if self.method().is_demo and product == bench.product else product)
            except HerbscanError:
                self.disconnect()
                raise
        self.method_file = bench.method_file
        return bench

    def select_product(self, product: str) -> MethodFile:
        """Change to a product's method, with no reconnecting. With no bench open, it is for the next `connect`."""
        if self._bench:
            self._bench.select_product(product)
        self.method_file = self._bench.method_file if self._bench else method_for(self._lab, product)
        return self.method_file

    def disconnect(self) -> None:
        bench, self._bench = self._bench, None
        if bench:
            bench.close()

    def identify(self, url: str, position: int = 0) -> Identity:
        """Try an instrument, and return its identity. Those in use are closed first, since one may hold the port."""
        self.disconnect()
        is_one_of_several = bool(position or self.urls[1:])  # which may serve another product
        with closing(Bench(self._lab, url, self.method(), any_method=is_one_of_several)) as bench:
            return bench.identity

    def use_instrument(self, url: str, name: str | None = None, position: int = 0) -> Bench:
        """Save an instrument as this bench's at `position`, under the lab's own `name` for it, and connect.

        It is saved even if it does not answer, so that the next start does not return to the simulator.
        """
        instruments = self._instruments()
        kept = dict(self.settings.instruments).get(url, "")
        instruments[position : position + 1] = [BenchInstrument(url, kept if name is None else name)]
        return self._use_instruments(instruments)

    def remove_instrument(self, position: int) -> Bench:
        return self._use_instruments([one for place, one in enumerate(self._instruments()) if place != position])

    def move_instrument_up(self, position: int) -> Bench:
        instruments = self._instruments()
        instruments.insert(position - 1, instruments.pop(position))
        return self._use_instruments(instruments)

    def use_method(self, sha256: str) -> Bench:
        self.method_file, self._given = method_use.use(self._lab, sha256), None
        self.settings = self._lab.settings()
        return self.connect()

    def change_settings(self, lab_name: str, lab_address: str, method: str) -> None:
        """Save all these settings or none. A `method` (a path, or `demo`) takes effect at the next `connect`."""
        changed = {"lab_name": one_line(_("Lab name"), lab_name), "lab_address": lab_address}
        method_file = load_method(method) if method else None
        if method_file:
            changed["method"] = method_use.admit(self._lab, method_file, method)
        self._remember(**changed)
        if method_file:
            self.method_file, self._given = method_file, None

    def _first_method(self) -> MethodFile:
        """Return the method that was chosen last. A new bench starts on an approved product, if there is one."""
        method_file = method_for(self._lab)
        if method_file.is_demo and self._lab.access.has_accounts:
            listed = products(self._lab)
            if all(product.method_key != DEMO for product in listed):
                return method_for(self._lab, listed[0].name)
        return method_file

    def _saved_urls(self) -> list[str]:
        return [_with_visible_pace(saved.url) for saved in self.settings.instruments]

    def _instruments(self) -> list[BenchInstrument]:
        saved = dict(zip(self._saved_urls(), self.settings.instruments, strict=True))
        return [saved.get(url, BenchInstrument(url, self.settings.name_of(url))) for url in self.urls]

    def _use_instruments(self, instruments: Sequence[BenchInstrument]) -> Bench:
        chosen = self.settings.with_instruments(instruments)
        self._remember(instrument=chosen.instrument, instrument_name=chosen.instrument_name)
        return self.connect(self._saved_urls())

    def _remember(self, **changed: str) -> None:
        settings = replace(self._lab.settings(), **changed)  # read again, or another bench's change would be undone
        self._lab.save_settings(settings)
        self.settings = settings


def _select_fitting(bench: Bench, product: str) -> None:
    """Select the product that was being scanned or, if it does not suit this instrument, the bench's default."""
    try:
        bench.select_product(product)
    except HerbscanError:
        if bench.method_file.is_demo:  # which is no stand-in for a product
            raise
        bench.select_product("")


def _with_visible_pace(url: str) -> str:
    """Slow the plain simulator down. It would answer at once, which leaves nothing to watch."""
    if url == SIMULATOR_URL or (url.startswith(f"{SIMULATOR_URL}?range=") and "&" not in url):
        return f"{url}{'&' if '?' in url else '?'}scan_s=0.6"
    return url

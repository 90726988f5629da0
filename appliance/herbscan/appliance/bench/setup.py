"""Which instrument and method a bench uses, and opening it again when either changes."""

from contextlib import closing
from dataclasses import replace

from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab import approvals
from herbscan.appliance.lab.products import method_for, products
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import SIMULATOR_URL
from herbscan.appliance.records.typed_text import one_line
from herbscan.drivers.spectrometer import Identity
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.method_file import DEMO, MethodFile, load_method


class BenchSetup:
    """The window's choice of instrument and method, and the bench that is open with them.

    The thread that measures opens and closes the bench. Any thread may read the attributes.
    """

    def __init__(self, lab: Lab, url: str | None, method_file: MethodFile | None) -> None:
        """Take the lab's own instrument or method where `url` or `method_file` is None."""
        self._lab, self.settings = lab, lab.settings()
        self.url = url or _with_visible_pace(self.settings.instrument)
        self.method_file = self._given = method_file
        self.collecting = ""  # the name of the calibration set that scans go into, if any
        self._bench: Bench | None = None

    @property
    def instrument_name(self) -> str:
        """The lab's own name for the instrument, unless another is connected for this run."""
        is_saved = self.url.partition("?")[0] == self.settings.instrument.partition("?")[0]
        return self.settings.instrument_name if is_saved else ""

    def method(self) -> MethodFile:
        self.method_file = self.method_file or self._first_method()
        return self.method_file

    def connect(self, url: str | None = None) -> Bench:
        """Open the bench anew. Another `url` is used for this run only, and not saved."""
        self.disconnect()
        self.url = url or self.url
        product = self.method().method.product.name
        self._bench = bench = Bench(self._lab, self.url, self._given, any_method=True)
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

    def identify(self, url: str) -> Identity:
        """Try an instrument, and return its identity. The one in use is closed first, since it may hold the port."""
        self.disconnect()
        with closing(Bench(self._lab, url, self.method())) as bench:
            return bench.identity

    def use_instrument(self, url: str, name: str | None = None) -> Bench:
        """Save an instrument as this bench's, under the lab's own `name` for it, and connect to it.

        It is saved even if it does not answer, so that the next start does not return to the simulator.
        """
        kept = self.settings.instrument_name * (url == self.settings.instrument)
        self._remember(instrument=url, instrument_name=kept if name is None else one_line(_("Instrument name"), name))
        return self.connect(_with_visible_pace(url))

    def use_method(self, sha256: str) -> Bench:
        self.method_file, self._given = approvals.use(self._lab, sha256), None
        self.settings = self._lab.settings()
        return self.connect()

    def change_settings(self, lab_name: str, lab_address: str, method: str) -> None:
        """Save all these settings or none. A `method` (a path, or `demo`) takes effect at the next `connect`."""
        changed = {"lab_name": one_line(_("Lab name"), lab_name), "lab_address": lab_address}
        method_file = load_method(method) if method else None
        if method_file:
            changed["method"] = approvals.admit(self._lab, method_file, method)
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
    return f"{url}?scan_s=0.6" if url == SIMULATOR_URL else url

import threading
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import datetime, timedelta

import pytest
from argon2 import PasswordHasher
from PySide6.QtCore import QCoreApplication

from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qt.shell.translator import translate_qt
from herbscan.appliance.qt.window import BenchWindow
from herbscan.drivers.simulator.instrument import Simulator
from herbscan.models.language import set_language
from herbscan.models.spectra import Source
from tests.appliance.approved import approve_method
from tests.appliance.at_window import Operator
from tests.appliance.made_up import write_method, write_table
from tests.appliance.staff import PASSWORD, add_staff


class Watcher:
    """A guide that notes each step, and does `on_stored` when it is shown a scan."""

    def __init__(self, on_stored=None):
        self.prepared, self._on_stored = [], on_stored

    def prepare(self, step):
        self.prepared.append(step.pack)

    def progress(self, share, so_far):
        pass

    def stored(self, step, scan):
        if self._on_stored:
            self._on_stored(step, scan)


@pytest.fixture
def watcher():
    return Watcher


class Clock:
    def __init__(self):
        self.time = datetime(2030, 3, 4, 8).astimezone()

    def wait(self, **duration):
        self.time += timedelta(**duration)


@pytest.fixture
def clock(monkeypatch):
    stopped = Clock()
    monkeypatch.setattr("herbscan.appliance.records.clock.now", lambda: stopped.time)
    return stopped


@pytest.fixture
def real(monkeypatch):
    """Makes `sim:` pass for hardware, which tells nothing of its lamp."""
    identify, spectra = Simulator.identify, Simulator._spectra
    as_real = {"source": Source.INSTRUMENT, "gates_apply": True, "lamp_on_s": None}
    monkeypatch.setattr(Simulator, "identify", lambda self: replace(identify(self), **as_real))
    monkeypatch.setattr(Simulator, "_spectra", lambda *given: replace(spectra(*given), source=Source.INSTRUMENT))


@pytest.fixture
def own_instrument(monkeypatch):
    """Makes the results of `replay:` count as those of a checked instrument, so that they are no exceptions."""
    begin = Lab.begin_result

    def begin_checked(lab, sample, method_file, sources, *rest):
        checked = [
            one._replace(identity=replace(one.identity, gates_apply=True)) if one.url.startswith("replay:") else one
            for one in sources
        ]
        return begin(lab, sample, method_file, checked, *rest)

    monkeypatch.setattr(Lab, "begin_result", begin_checked)


@pytest.fixture
def connect(lab, tea):
    with ExitStack() as stack:
        yield lambda url="sim:", method=tea: stack.enter_context(closing(Bench(lab, url, approve_method(lab, method))))


@pytest.fixture
def person():
    return BenchOperator(Watcher(), threading.Event())


@pytest.fixture
def lab(tmp_path):
    with closing(Lab(tmp_path / "实验室 100%?")) as opened:
        yield opened


@pytest.fixture(autouse=True)
def quick_passwords(monkeypatch):
    monkeypatch.setattr("herbscan.appliance.lab.access.hasher", lambda: PasswordHasher(1, 8, 1))


@pytest.fixture(autouse=True)
def english_again():
    """A login sets the language of the whole process."""
    yield
    set_language("en")
    if QCoreApplication.instance():
        translate_qt()


@pytest.fixture(scope="session")
def postgres():
    from tests.appliance.postgres import programs, running_server

    if not programs():
        pytest.skip("needs PostgreSQL's server programs (Debian: postgresql)")
    with running_server() as server:
        yield server


@pytest.fixture
def log_in(lab):
    """Gives the lab the accounts of `STAFF`, with nobody logged in, and logs one in by name."""
    add_staff(lab)
    return lambda name: lab.access.log_in(name, PASSWORD)


@pytest.fixture
def tea(tmp_path):
    return write_method(tmp_path / "tea.hsm")


@pytest.fixture
def replay(tmp_path):
    return f"replay:{write_table(tmp_path / 'scans.csv')}"


@pytest.fixture
def measure(lab, tea, replay):
    def measure(sample_id, declared="", *, url=replay, method=tea, guide=None, cancelled=None, **details):
        with closing(Bench(lab, url, approve_method(lab, method))) as bench:
            person = BenchOperator(guide or Watcher(), cancelled or threading.Event())
            return bench.measure(sample_id, declared, person, **details)

    return measure


@pytest.fixture
def open_window(qtbot, lab, tea):
    def open_window(url, method=tea):
        window = BenchWindow(lab, url, method and approve_method(lab, method))
        window.resize(1366, 730)
        qtbot.addWidget(window)
        with qtbot.waitActive(window):
            window.show()
        return window, Operator(qtbot, window)

    return open_window

"""Results, checks and HPLC sheets with chosen values, put into a real lab without an instrument."""

from contextlib import closing
from dataclasses import asdict
from types import SimpleNamespace

import numpy as np
import pytest

from herbscan.appliance.lab import reviewing
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.lots import find_lot, lot_status
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.hplc.preview import preview_import, store_import
from herbscan.appliance.records.checks import ChartPoint, ChartSignal
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.used_instruments import ScanSource
from herbscan.models.method_file import load_method
from herbscan.models.predictor import Predictor
from herbscan.models.spectra import AxisUnit, Source, Spectra
from tests.appliance.made_up import AXIS
from tests.appliance.staff import PASSWORD, add_staff


class Day:
    """With the made-up tea method: the limit is 2.5 mg/g, and each interval is ± 0.5."""

    def __init__(self, lab, method_path, folder):
        self.lab, self.folder, self.method_file = lab, folder, load_method(method_path)
        self.packs = 1  # with fewer than three, each result is an exception

    def scan(self, sample_id, value=4.0, *, origin="N", distance=0.2, serial="A", simulated=False, reason="", **typed):
        source, lab = Source.SIMULATOR if simulated else Source.INSTRUMENT, self.lab
        identity = SimpleNamespace(model="Bench", serial=serial, source=source, gates_apply=True)
        scores = {"N": (9, 0), "S": (0, 9), "either": (5, 4.9)}[origin]
        scan = Spectra(np.array(AXIS), np.array([[value, *scores, distance]], float), AxisUnit.NM, source=source)
        number = lab.begin_result(
            SampleDetails(sample_id, **typed), self.method_file, [ScanSource("test:", identity, self.packs, ())], reason
        )
        for pack in range(1, self.packs + 1):
            lab.add_scan(number, pack, scan, None)
        lab.add_answer(number, Predictor(self.method_file).predict_sample(scan))
        return number

    def book(self, serial="A", simulated=False):
        return self.lab.logbook(SimpleNamespace(model="Bench", serial=serial), simulated=simulated)

    def check(self, sds=0.0, signal=ChartSignal.NONE, **which):
        points = {"caffeine": asdict(ChartPoint(4 + sds / 10, 4, 0.1, 2, 3, True, signal))}
        details = {"method_sha256": self.method_file.sha256, "points": points, "in_baseline": False}
        return self.book(**which).add(LogbookKind.CHECK, **details).id

    def fail_check(self, **which):
        return self.check(4, ChartSignal.ACTION, **which)

    def sheet(self, text, name="hplc.csv"):
        (path := self.folder / name).write_text(text, encoding="utf-8")
        return path

    def preview(self, text, *, simulated=False, **stated):
        return preview_import(self.lab, self.sheet(text), simulated=simulated, **stated)

    def hplc(self, values, reason="", **stated):
        rows = "".join(f"{sample_id},{value}\n" for sample_id, value in values.items())
        return store_import(self.lab, self.preview(f"sample_id,caffeine (mg/g)\n{rows}", **stated), reason)

    def lot(self, number, *which):
        return lot_status(self.lab, find_lot(self.lab, number, *which))

    def as_user(self, name):
        self.lab.access.log_in(name, PASSWORD)
        return self

    def sign(self, *result_ids):
        for result in self.lab.results_by_id(result_ids):
            reviewing.sign(self.lab, [result], PASSWORD)

    def signed(self, sample_id, value=4.0, **more):
        """Scanned by the operator and signed by QA, who stays logged in."""
        number = self.as_user("op").scan(sample_id, value, **more)
        self.as_user("qa").sign(number)
        return number


@pytest.fixture(name="day")
def day_fixture(lab, tea, tmp_path):
    return Day(lab, tea, tmp_path)


@pytest.fixture(name="any_day", params=["folder", "server"])
def any_day_fixture(request, tea, tmp_path):
    """With accounts, in a folder and on PostgreSQL."""
    place = request.getfixturevalue("postgres").new_database() if request.param == "server" else tmp_path / "lab"
    with closing(Lab(place)) as lab:
        add_staff(lab)
        yield Day(lab, tea, tmp_path).as_user("qa")

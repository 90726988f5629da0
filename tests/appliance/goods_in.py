"""A lab with accounts, two products and a bench whose readings a test chooses."""

import threading
from contextlib import closing
from dataclasses import replace
from itertools import count

import pytest

from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.commands.terminal import TerminalGuide
from herbscan.appliance.lab import approvals, reviewing
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.lots import find_lot, lot_status
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.hplc.preview import preview_import
from herbscan.drivers.replay import Replay
from herbscan.models.method_file import load_method
from herbscan.models.product import Content, Limit, Product
from tests.appliance.made_up import TEA, write_method, write_table
from tests.appliance.staff import PASSWORD, add_staff

COCOA = Product(
    name="cocoa", contents=(Content(name="fat", unit="%", floor=0),), limits=(Limit(content="fat", high=6),)
)
ANYONE = BenchOperator(TerminalGuide(waits=False), threading.Event())


class GoodsIn:
    """Tea needs 2.5 mg/g of caffeine, cocoa at most 6 % of fat, and each interval is ± 0.5."""

    def __init__(self, lab, folder):
        self.lab, self.folder, self._numbers = lab, folder, count(1)
        self.serial = "A"  # of the instrument that replays stand for; with None, they are plain replays

    def as_user(self, name):
        self.lab.access.log_in(name, PASSWORD)
        return self.lab

    def submitted(self, product, **changes):
        method_file = load_method(write_method(self.folder / "m.hsm", product.model_copy(update=changes)))
        approvals.submit(self.as_user("admin"), method_file)
        return method_file

    def approved(self, product, instrument=None, **changes):
        method_file = self.submitted(product, **changes)
        approvals.approve(self.as_user("qa"), method_file.sha256, PASSWORD, reason="Made up", instrument=instrument)
        return method_file

    def bench(self, samples, method_file=None):
        table = write_table(self.folder / f"scans-{next(self._numbers)}.csv", samples)
        return closing(Bench(self.lab, f"replay:{table}", method_file, any_method=True))

    def scan(
        self, sample_id, value=4.0, *, product="tea", found="N", declared="", distance=0.2, method_file=None, **typed
    ):
        """Scanned by the operator. QA is logged in afterwards."""
        self.as_user("op")
        scores = {"N": (9, 0), "S": (0, 9)}[found]
        try:
            with self.bench({sample_id: (value, *scores, distance)}, method_file) as bench:
                return bench.measure(sample_id, declared, ANYONE, product=product, **typed)
        finally:
            self.as_user("qa")

    def sign(self, result):
        reviewing.sign(self.lab, [self.lab.result(result.id)], PASSWORD)

    def lot(self, *which):
        return lot_status(self.lab, find_lot(self.lab, *which))

    def sheet(self, text):
        (path := self.folder / "hplc.csv").write_text(text, encoding="utf-8")
        return preview_import(self.lab, path, simulated=False)


def _goods_in(place, tmp_path, monkeypatch):
    with closing(Lab(place)) as lab:
        goods, identify = GoodsIn(lab, tmp_path), Replay.identify

        def as_instrument(replay):
            unit = {"model": "Bench", "serial": goods.serial, "gates_apply": True}
            return replace(identify(replay), **unit) if goods.serial else identify(replay)

        monkeypatch.setattr(Replay, "identify", as_instrument)
        lab.change_limits({"qualification_days": "0", "check_valid_h": "0"})
        add_staff(lab)
        goods.tea, goods.cocoa = (goods.approved(product, Instrument("Bench", "A")) for product in (TEA, COCOA))
        yield goods


@pytest.fixture(name="goods")
def goods_fixture(tmp_path, monkeypatch):
    yield from _goods_in(tmp_path / "lab", tmp_path, monkeypatch)


@pytest.fixture(name="any_goods", params=["folder", "server"])
def any_goods_fixture(request, tmp_path, monkeypatch):
    place = request.getfixturevalue("postgres").new_database() if request.param == "server" else tmp_path / "lab"
    yield from _goods_in(place, tmp_path, monkeypatch)

"""Stores a small lab, its backup and its method in today's formats, for every later release to open.

python -m tests.stored.make

Run it when a format's number rises. The files of a released format are never made again. All data in them is made up.
"""

import json
import lzma
import tempfile
import threading
from contextlib import closing
from pathlib import Path

from herbscan.appliance.backup import archive
from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.bench.guide import BenchOperator
from herbscan.appliance.bench.measurement import Bench
from herbscan.appliance.commands.terminal import TerminalGuide
from herbscan.appliance.lab import approvals, reviewing
from herbscan.appliance.lab.approved_methods import Instrument
from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.lot_status import LotDisposition
from herbscan.appliance.lab.lots import lot_status, sign_lot
from herbscan.appliance.lab.products import change_specification
from herbscan.appliance.lab.roles import Role
from herbscan.appliance.lab.schema import REVISION
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import Settings
from herbscan.appliance.lab.users import Users
from herbscan.appliance.lab.validations import store_validation
from herbscan.appliance.lims.queue import queue_changes
from herbscan.appliance.qa.hplc.preview import enter_value
from herbscan.appliance.records.sampling_plan import SamplingPlan
from herbscan.appliance.reports import issuing
from herbscan.models.method_file import load_method
from tests.appliance.made_up import SAMPLES, validation, write_method, write_table
from tests.appliance.staff import all_results

HERE = Path(__file__).parent
PASSWORD = "kept for every release"
SAMPLE = "样品 007"


def scan(lab, sample_id, like="good", **details):
    with tempfile.TemporaryDirectory() as scratch:
        table = write_table(Path(scratch) / "scans.csv", {sample_id: SAMPLES[like]})
        with closing(Bench(lab, f"replay:{table}", lab.method_file(lab.settings().method))) as bench:
            return bench.measure(
                sample_id, "N", BenchOperator(TerminalGuide(waits=False), threading.Event()), **details
            )


def fill(lab, method_file):
    lab.store_method(method_file)
    lab.save_settings(Settings(method=method_file.sha256, lab_name="虚构实验室 Made-up lab"))
    scan(lab, "draft", "foreign")
    for name, role in ("admin", Role.ADMINISTRATOR), ("op", Role.OPERATOR), ("qa", Role.QA):
        Users(lab.database, lab.access).add(name, f"Test {name}", role, PASSWORD, temporary=False)
    approvals.submit(lab, method_file)
    lab.access.log_in("qa", PASSWORD)
    approvals.approve(lab, method_file.sha256, PASSWORD, reason="Made up")
    lab.change_limits({"warm_up_min": "45"}, "A new lamp")
    lab.access.log_in("op", PASSWORD)
    good = scan(lab, SAMPLE, lot="L1", supplier="供应商", moisture_percent=9.0)
    weak = scan(lab, "S2", "weak", lot="L2")
    reviewing.amend(lab, weak.id, {"supplier": "Another"}, "Mistyped")
    lab.access.log_in("qa", PASSWORD)
    reviewing.sign(lab, [lab.result(good.id)], PASSWORD)
    reviewing.hold(lab, [weak.id], "Sent to HPLC")
    store_validation(lab, method_file, validation(method_file, 30))
    approvals.approve(lab, method_file.sha256, PASSWORD, reason="Made up", instrument=Instrument("Made up", "1"))
    change_specification(lab, "tea", "New edition", PASSWORD, limits={"caffeine": (3, 9)}, plan=SamplingPlan.of("sqrt"))
    lab.access.log_in("op", PASSWORD)
    lot = register_lot(lab, "L3", "tea", 1, supplier="供应商", declared_origin="N")
    unlike = scan(lab, "S3", "foreign", lot="L3")
    lab.access.log_in("qa", PASSWORD)
    reviewing.decide_review(lab, unlike, accept=True, reason="By TLC", password=PASSWORD)
    enter_value(lab, unlike.id, "caffeine", "4.2")
    sign_lot(lab, lot_status(lab, lot), LotDisposition.RELEASED, PASSWORD)
    queue_changes(lab, simulated=False)
    issuing.issue(lab, issuing.lot_subject(lab, "L1"), "en")


def main(scratch):
    method_file = load_method(write_method(scratch / "tea.hsm"))
    with closing(Lab(scratch / "lab")) as lab:
        fill(lab, method_file)
        manifest = Backups(lab.database).back_up(scratch / "backup")
        expected = {
            "head": str(manifest.head),
            "rows": manifest.rows,
            "results": [each.row() for each in all_results(lab)],
        }
    (HERE / f"backup-{archive.FORMAT}-{REVISION}.hsbackup").write_bytes((scratch / "backup").read_bytes())
    (HERE / f"lab-{REVISION}.sqlite.xz").write_bytes(lzma.compress(lab.path.read_bytes()))
    (HERE / f"lab-{REVISION}.json").write_text(json.dumps(expected, indent=1, ensure_ascii=False) + "\n", "utf-8")
    (HERE / f"method-{method_file.method.format_version}.hsm").write_bytes(method_file.content)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))

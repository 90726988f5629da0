"""Kills, full disks, read-only folders, wrong clocks and a second bench lose nothing."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from sqlalchemy import event

from herbscan.appliance.audit.verification import verify
from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.lab.errors import LabError
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import Settings
from tests.appliance.benches import scan_side_by_side
from tests.appliance.staff import PASSWORD, all_results, sql

NOBODY = 65534


def test_kills_lose_nothing_that_was_shown(tmp_path):
    missed = "print([figure for figure in kill_often(10, sys.argv[1]) if figure.misses_target])"
    command = [sys.executable, "-c", f"import sys; from tests.benchmarks.kills import kill_often; {missed}", tmp_path]
    assert subprocess.check_output(command, text=True, cwd=Path(__file__).parents[2]) == "[]\n"


def test_a_nearly_full_disk_refuses_the_sample_before_its_first_scan(lab, measure, watcher, monkeypatch):
    usage, guide = shutil.disk_usage(lab.folder), watcher()
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _: usage._replace(free=5 * 10**6))
        with pytest.raises(LabError, match="has 5 MB free"):
            measure("good", guide=guide)
    assert (guide.prepared, all_results(lab)) == ([], [])
    assert measure("good").answer


def test_a_disk_that_fills_inside_a_sample_keeps_each_scan_that_was_shown(lab, measure, watcher):
    shown, engine = [], lab.database.backend.engine

    def allow_no_growth(connection):
        connection.exec_driver_sql("PRAGMA max_page_count = 1")  # SQLite then reports what it does on a full disk

    def fill(step, scan):
        if step.pack:
            shown.append(scan)
            event.listen(engine, "begin", allow_no_growth)

    with pytest.raises(LabError, match="disk is full"):
        measure("S1", url="sim:", method="demo", guide=watcher(fill))
    with closing(Lab(lab.folder)) as again:
        assert [scan.values.tobytes() for scan in again.scans(1)] == [scan.values.tobytes() for scan in shown] != []
        assert (again.result(1).answer, verify(again.database).is_intact) == (None, True)


@contextmanager
def without_root():
    is_root = os.geteuid() == 0  # whom no permission stops
    if is_root:
        os.seteuid(NOBODY)
    try:
        yield
    finally:
        if is_root:
            os.seteuid(0)


def test_a_read_only_lab_refuses_work_but_is_read_verified_and_backed_up(lab, measure, request, tmp_path):
    first = measure("good")
    request.getfixturevalue("log_in")("qa")
    Backups(lab.database).back_up(tmp_path / "so that every module is loaded")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o777)
        folder = shutil.copytree(lab.folder, Path(scratch) / "lab")
        for path in *folder.iterdir(), folder:
            path.chmod(0o555)
            if os.geteuid() == 0:
                os.chown(path, NOBODY, -1)  # a lab is private to its owner
        before = {path: path.read_bytes() for path in folder.iterdir()}
        with closing(Lab(folder)) as fixed:
            fixed.close()
            with without_root():
                fixed.access.log_in("qa", PASSWORD)
                assert fixed.result(1).answer == first.answer
                with pytest.raises(LabError, match=r"Cannot write.*readonly"):
                    fixed.save_settings(Settings(lab_name="QC"))
                assert Backups(fixed.database).back_up(Path(scratch) / "copy").rows["results"] == 1
        assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_clock_set_back_keeps_the_order_and_is_told(clock, lab, measure):
    measure("good")
    last = verify(lab.database).head.number
    clock.wait(days=-400)
    measure("weak")
    found = verify(lab.database)
    assert (found.is_intact, found.clock_set_back) == (True, [last + 1])
    assert "clock was set back" in found.details()[0]
    assert [result.sample_id for result in all_results(lab)] == ["good", "weak"]


def test_two_benches_that_start_one_new_lab_together_lose_nothing(tmp_path, tea, replay):
    scan_side_by_side(tmp_path / "shared", tea, replay)
    with closing(Lab(tmp_path / "shared")) as shared:
        assert sql(shared, "SELECT count(*) FROM methods") == [(1,)]

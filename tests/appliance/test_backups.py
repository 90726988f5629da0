import json
import math
import subprocess
import sys
import zipfile
from contextlib import closing

import pytest

from herbscan.appliance.audit.verification import DiscrepancyKind, verify
from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.backup.restoring import restore_lab
from herbscan.appliance.lab.events import LabEvent, add_event, last_event
from herbscan.appliance.lab.policy import set_backup_folder
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import Settings
from herbscan.models.common.atomic_write import whole_file
from herbscan.models.common.errors import HerbscanError
from tests.appliance.staff import PASSWORD, all_results, sql, tamper
from tests.support import run


@pytest.fixture
def backups(lab):
    return Backups(lab.database)


@pytest.fixture
def archive(backups, measure, tmp_path):
    measure("good")
    measure("weak")
    backups.back_up(tmp_path / "备份.hsbackup")
    return tmp_path / "备份.hsbackup"


@pytest.fixture
def folder(lab, tmp_path):
    (chosen := tmp_path / "U 盘 [1]").mkdir()
    set_backup_folder(lab.database, lab.access, chosen)
    return chosen


def rewrite(archive, member, change):
    with zipfile.ZipFile(archive) as old:
        members = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(archive, "w") as new:
        for name, content in members.items():
            new.writestr(name, change(content) if name == member else content)


def test_a_restored_lab_has_the_results_and_accounts_and_goes_on(lab, archive, backups, log_in, tmp_path):
    log_in("qa")
    backups.back_up(archive)
    restored = restore_lab(archive, tmp_path / "new")
    assert (restored.recomputed.result.id, restored.recomputed.is_identical) == (2, True)
    with closing(Lab(tmp_path / "new")) as new:
        new.access.log_in("qa", PASSWORD)
        assert [result.row() for result in all_results(new)] == [result.row() for result in all_results(lab)]
        assert verify(new.database, {"backup": restored.manifest.head}).is_intact


def test_numbers_that_json_lacks_survive(lab, backups, tmp_path):
    with lab.database.transaction(writes=True) as connection:
        add_event(connection, LabEvent.LOGOUT, odd=[math.inf, -math.inf, math.nan, 'a "NaN" text', -0.0])
    backups.back_up(tmp_path / "a")
    restore_lab(tmp_path / "a", tmp_path / "new")
    with closing(Lab(tmp_path / "new")) as new, new.database.transaction() as connection:
        assert (
            str(last_event(connection, LabEvent.LOGOUT).details["odd"]) == """[inf, -inf, nan, 'a "NaN" text', -0.0]"""
        )


def test_a_restore_fills_an_empty_lab_only(lab, archive):
    before = lab.path.read_bytes()
    with pytest.raises(HerbscanError, match="empty lab only"):
        restore_lab(archive, lab.folder)
    assert lab.path.read_bytes() == before


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("tables/endings.jsonl", lambda old: old.replace(b"fail", b"pass"), r"Changed: endings 2 \(sample weak\)"),
        ("tables/scans.jsonl", lambda old: old.partition(b"\n")[2], "damaged"),
        ("tables/results.jsonl", lambda old: old[:-9], "damaged"),
        ("manifest.json", lambda old: b"[]", "not a herbscan backup"),
        ("manifest.json", lambda old: json.dumps(json.loads(old) | {"backup_format": 2}), "newer herbscan"),
    ],
)
def test_a_bad_backup_leaves_the_lab_empty_for_a_good_one(archive, tmp_path, member, change, cause):
    (good := tmp_path / "good").write_bytes(archive.read_bytes())
    rewrite(archive, member, change)
    with pytest.raises(HerbscanError, match=cause):
        restore_lab(archive, tmp_path / "new")
    assert restore_lab(good, tmp_path / "new").verification.is_intact


def test_a_cut_or_missing_file_is_named(archive, tmp_path):
    archive.write_bytes(archive.read_bytes()[:-100])
    for path, cause in (archive, "damaged"), (tmp_path / "none", "Cannot read"), (tmp_path, "Cannot read"):
        with pytest.raises(HerbscanError, match=cause):
            restore_lab(path, tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_restore_fails_if_the_result_does_not_come_out_again(lab, archive, backups, tmp_path, monkeypatch):
    scans = Lab.scans
    monkeypatch.setattr(Lab, "scans", lambda self, result_id: scans(self, 1))
    with pytest.raises(HerbscanError, match=r"proof failed.*does not come out"):
        restore_lab(archive, tmp_path / "new")


def test_a_tampered_lab_is_copied_but_is_no_good_backup_and_overwrites_none(lab, archive, backups, tmp_path):
    good = archive.read_bytes()
    tamper(lab, "UPDATE results SET sample_id = 'x' WHERE id = 1")
    for path in archive, tmp_path / "later":
        with pytest.raises(HerbscanError, match="fails `herbscan verify`"):
            backups.back_up(path)
    assert (archive.read_bytes(), backups.status().last_good.path) == (good, str(archive))
    kept = restore_lab(tmp_path / "later", tmp_path / "new", keep_damaged=True)
    assert [problem.fault for problem in kept.verification.problems] == [DiscrepancyKind.CHANGED]


def test_a_backup_never_overwrites_the_lab(lab, archive, backups):
    with pytest.raises(HerbscanError, match="would be overwritten"):
        backups.back_up(lab.path)
    with pytest.raises(HerbscanError, match="lab's own folder"):
        set_backup_folder(lab.database, lab.access, lab.folder)


def test_a_backup_is_of_one_moment_while_a_bench_scans(lab, backups, measure, tmp_path):
    measure("good")
    ticks = iter(range(10**6))
    backups.back_up(tmp_path / "a", tick=lambda: next(ticks) in (3, 28, 32) and measure("near"))
    restored = restore_lab(tmp_path / "a", tmp_path / "new")
    assert (restored.recomputed.result.id, len(all_results(lab))) == (1, 4)


def test_one_backup_a_day_needs_no_login_and_shows_its_age(clock, lab, backups, folder, log_in):
    assert backups.status().age_text() == "This lab has never been backed up."
    assert backups.daily().parent == folder
    clock.wait(hours=5)
    assert (backups.daily(), backups.status().age_text()) == (None, "The last good backup is 5 h old.")
    folder.rename(folder.with_name("unplugged"))
    clock.wait(days=3)
    with pytest.raises(HerbscanError, match="Plug in its drive"):
        backups.daily()
    status = backups.status()
    assert (status.is_overdue, status.age_text()) == (True, "The last good backup is 3 days old.")
    assert (folder.exists(), backups.is_daily_wanted()) == (False, False)


def test_the_last_seven_and_each_months_first_stay_and_no_other_file_is_touched(clock, backups, folder):
    (other := folder / "herbscan-00000000-20200101-080000.hsbackup").write_text("another lab's")
    for _ in range(12):
        backups.daily()
        clock.wait(days=7)
    days = [path.name.split("-")[2][4:] for path in sorted(set(folder.iterdir()) - {other})]
    assert days == ["0304", "0401", "0408", "0415", "0422", "0429", "0506", "0513", "0520"]
    assert other.exists()


def test_the_daily_backup_witnesses_a_cut_that_the_lab_folder_hides(lab, backups, folder):
    lab.save_settings(Settings(lab_name="QC"))
    backups.daily()
    tamper(lab, "DELETE FROM events", "DELETE FROM settings WHERE id = 2", "DELETE FROM audit WHERE number > 1")
    lab.database.head_copy.write(verify(lab.database, {}).head)
    assert sql(lab, "SELECT count(*) FROM audit") == [(1,)]
    assert [problem.fault for problem in backups.verify().problems] == [DiscrepancyKind.CUT]


def test_the_newest_seven_stay_after_the_clock_was_a_year_ahead(clock, backups, folder):
    made = []
    for days in [1, 365, *[1] * 8, -365, *[1] * 10]:
        clock.wait(days=days)
        made.append(backups.daily())
    assert set(folder.iterdir()) == {made[0], made[1], *made[-7:]}


def test_a_damaged_lab_keeps_two_marked_copies_and_every_good_one(clock, lab, backups, folder, measure):
    measure("good")
    good = backups.daily()
    tamper(lab, "UPDATE results SET sample_id = 'x'")
    for _ in range(10):
        clock.wait(days=1)
        with pytest.raises(HerbscanError, match=r"DAMAGED\.hsbackup was written, but is no good copy"):
            backups.daily()
    names = sorted(path.name[22:] for path in folder.iterdir())
    assert names == [good.name[22:], "0305-080000-DAMAGED.hsbackup", "0314-080000-DAMAGED.hsbackup"]


def test_what_a_killed_run_left_goes_and_a_running_one_is_left_alone(backups, folder):
    killed = (
        "import os, sys, pathlib; from herbscan.models.common.atomic_write import whole_file\n"
        "with whole_file(pathlib.Path(sys.argv[1])) as stream: stream.write(b'half'); stream.flush(); os._exit(9)"
    )
    with whole_file(folder / "running") as stream:
        stream.write(b"all of it")
        stream.flush()
        subprocess.run([sys.executable, "-c", killed, folder / "killed"], check=False)
        assert len(list(folder.glob(".*.partial"))) == 2
        made = backups.daily()
    assert set(folder.iterdir()) == {made, folder / "running"}


def test_verify_says_which_daily_backups_it_could_not_read(backups, folder):
    (made := backups.daily()).write_text("cut short")
    assert f"cannot be read from here: {made}" in "\n".join(backups.verify().lines())
    folder.rename(folder.with_name("unplugged"))
    assert backups.verify().unread_backups == [str(folder)]


def test_a_dropped_or_emptied_trigger_fails_verify_until_it_is_restored_on_record(lab, backups):
    sql(lab, "DROP TRIGGER results_no_delete")
    sql(lab, "DROP TRIGGER audit_no_update")
    sql(lab, "CREATE TRIGGER audit_no_update BEFORE update ON audit BEGIN SELECT 1; END")
    assert "the records in audit, results from" in run("herbscan", "verify", "--lab", lab.folder, expect=1).stdout
    run("herbscan", "verify", "--restore-triggers", "--lab", lab.folder)
    assert "audit, results" in run("herbscan", "trail", "--lab", lab.folder).stdout

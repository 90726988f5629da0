import subprocess
from contextlib import closing
from datetime import date

import pytest

from herbscan.appliance.audit.listing import newest_first, read_trail
from herbscan.appliance.audit.printout import trail_report
from herbscan.appliance.audit.verification import DiscrepancyKind, verify
from herbscan.appliance.lab import stored_rows, trail
from herbscan.appliance.lab.schema import RECORD_TABLES, audit, results
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import Settings
from herbscan.appliance.lab.trail_query import TrailFilter
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import in_language
from tests.appliance.staff import sql, tamper


@pytest.fixture
def used(lab, measure, monkeypatch):
    monkeypatch.setattr(stored_rows, "BATCH_ROWS", 4)  # so that even this lab is read in many batches
    monkeypatch.setattr(stored_rows, "BATCH_ROWS_WITH_BYTES", 3)
    measure("good")
    measure("weak")
    lab.save_settings(Settings(lab_name="QC"))
    return lab


def faults(lab, heads=None):
    return [(problem.fault, problem.table, problem.key) for problem in verify(lab.database, heads).problems]


def test_every_row_has_one_entry_and_an_untouched_lab_is_intact(used):
    rows = sum(sql(used, f"SELECT count(*) FROM {name}")[0][0] for name in RECORD_TABLES)
    found = verify(used.database)
    assert (found.is_intact, found.records, found.head.number) == (True, rows, rows)
    assert used.database.head_copy.read() == found.head


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        ("UPDATE results SET sample_id = 'other' WHERE id = 2", (DiscrepancyKind.CHANGED, "results", "[2]")),
        ("UPDATE results SET at_utc = 'never' WHERE id = 2", (DiscrepancyKind.CHANGED, "results", "[2]")),
        ("UPDATE results SET gates = '{' WHERE id = 1", (DiscrepancyKind.CHANGED, "results", "[1]")),
        ("UPDATE endings SET answer = replace(answer, 'fail', 'pass')", (DiscrepancyKind.CHANGED, "endings", "[2]")),
        ("UPDATE spectra SET readings = zeroblob(32) WHERE id = 5", (DiscrepancyKind.CHANGED, "spectra", "[5]")),
        ("UPDATE spectra SET readings = 'text' WHERE id = 5", (DiscrepancyKind.CHANGED, "spectra", "[5]")),
        (
            "UPDATE scans SET replaces = 1 WHERE result_id = 1 AND number = 3",
            (DiscrepancyKind.CHANGED, "scans", "[1,3]"),
        ),
        ("DELETE FROM scans WHERE result_id = 2 AND number = 1", (DiscrepancyKind.REMOVED, "scans", "[2,1]")),
        ("DROP TABLE settings", (DiscrepancyKind.REMOVED, "settings", "[1]")),
        (
            "INSERT INTO scans (result_id, number, spectrum_id) VALUES (1, 4, 1)",
            (DiscrepancyKind.INSERTED, "scans", "[1,4]"),
        ),
        ("UPDATE audit SET author = 'qa' WHERE number = 7", (DiscrepancyKind.ENTRY_CHANGED, "audit", "")),
    ],
)
def test_verify_names_the_one_record(used, statement, expected):
    tamper(used, statement)
    assert faults(used) == [expected]


def test_a_problem_names_its_sample(used):
    tamper(used, "DELETE FROM endings WHERE result_id = 2")
    assert verify(used.database).problems[0].text().startswith("Removed: endings 2 (sample weak)")


def test_a_record_removed_with_its_entry_leaves_a_gap(used):
    [(number,)] = sql(used, "SELECT number FROM audit WHERE table_name = 'endings' AND result_id = 1")
    tamper(used, "DELETE FROM endings WHERE result_id = 1", f"DELETE FROM audit WHERE number = {number}")
    [problem] = verify(used.database).problems
    assert (problem.fault, problem.entry, problem.last) == (DiscrepancyKind.ENTRIES_REMOVED, number, number)


def cut_the_last_record(lab):
    tamper(lab, "DELETE FROM settings", "DELETE FROM audit WHERE table_name = 'settings'")


def test_a_cut_off_end_shows_and_later_work_does_not_hide_it(used, measure):
    cut_the_last_record(used)
    assert faults(used) == [(DiscrepancyKind.CUT, "audit", "")]
    measure("near")
    assert faults(used) == [(DiscrepancyKind.CUT, "audit", "")]


def test_without_the_copy_of_its_head_a_cut_shows_only_against_another(used):
    head = verify(used.database).head
    cut_the_last_record(used)
    used.database.head_copy.path.unlink()
    assert "would not show" in verify(used.database).details()[0]
    assert faults(used, {"a note": head}) == [(DiscrepancyKind.CUT, "audit", "")]


def test_a_forger_who_rehashes_the_whole_chain_misses_the_head(used):
    tamper(used, "UPDATE results SET sample_id = 'other' WHERE id = 1")
    with used.database.transaction() as connection:
        forged = trail.digest(results, connection.execute(results.select().where(results.c.id == 1)).one()._asdict())
        entries = [row._asdict() for row in connection.execute(audit.select().order_by(audit.c.number))]
    previous, statements = "", []
    for entry in entries:
        entry["row_sha256"] = (
            forged if (entry["table_name"], entry["row_key"]) == ("results", "[1]") else entry["row_sha256"]
        )
        previous = trail.link(previous, entry)
        statements.append(
            "UPDATE audit SET row_sha256='{row_sha256}', sha256='{0}' WHERE number={number}".format(previous, **entry)
        )
    tamper(used, *statements)
    assert faults(used) == [(DiscrepancyKind.CUT, "audit", "")]


def test_a_copy_of_the_head_that_lags_is_no_fault(used, measure):
    earlier = used.database.head_copy.read()
    measure("near")
    used.database.head_copy.write(earlier)
    measure("foreign")
    assert faults(used) == []


def test_work_at_another_bench_meanwhile_is_no_fault(used):
    names = iter(range(8))
    with closing(Lab(used.folder)) as other:
        found = verify(used.database, tick=lambda: other.save_settings(Settings(lab_name=str(next(names, "")))))
    assert (found.is_intact, found.records) == (True, found.head.number)


def test_the_trail_is_filtered_by_sample_user_table_and_day(clock, lab, measure, log_in):
    log_in("qa")
    clock.wait(days=1)
    lab.change_limits({"warm_up_min": "40"}, "New lamp")
    lab.change_limits({"warm_up_min": "45"}, "Winter")
    clock.wait(days=1)
    log_in("op")
    measure("007", url="sim:", method="demo")
    measure("008", url="sim:", method="demo")
    own = read_trail(lab.database, TrailFilter(sample_id="007"))
    assert [line.table for line in own if line.table != "details"] == ["results", "scans", "scans", "scans", "endings"]
    assert {(line.author, line.sample_id) for line in own} == {("op", "007")}
    for everything in TrailFilter(), TrailFilter(sample_id=" "):
        with pytest.raises(HerbscanError, match="not open to op"):
            read_trail(lab.database, everything)
    log_in("admin")
    changes = read_trail(lab.database, TrailFilter(author="QA", table="settings"))
    assert changes[-1].details == "Warm-up from lamp-on, min: 40 → 45  ·  reason: Winter"
    assert read_trail(lab.database, TrailFilter(since=date(2030, 3, 5), until=date(2030, 3, 5))) == changes
    everything = list(newest_first(lab.database, TrailFilter()))
    assert [line.number for line in everything] == list(range(len(everything), 0, -1))
    assert not [line for line in everything if "argon2" in line.details]
    with in_language("zh"):
        assert read_trail(lab.database, TrailFilter(), limit=1)[0].what == "已登录"


def test_the_trail_does_not_show_a_changed_record_as_the_truth(used):
    tamper(used, "UPDATE settings SET value = 'Forged'")
    [line] = read_trail(used.database, TrailFilter(table="settings"))
    assert (line.is_intact, "Forged" in line.details, "CHANGED" in line.details) == (False, False, True)


def test_the_printed_trail_keeps_markup_as_text(lab, tmp_path):
    lab.change_limits({"warm_up_min": "40"}, "#panic() *x* <b>灯</b>")
    (tmp_path / "t.pdf").write_bytes(trail_report(lab, TrailFilter(), "zh").pdf())
    text = "".join(subprocess.check_output(["pdftotext", tmp_path / "t.pdf", "-"], encoding="utf-8").split())
    assert "#panic()*x*<b>灯</b>" in text
    assert "审计追踪" in text
    assert str(verify(lab.database).head) in text

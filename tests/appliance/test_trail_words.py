"""The trail tells every kind of record in words, in the reader's language."""

import re

import pytest

from herbscan.appliance.audit.listing import newest_first, read_trail
from herbscan.appliance.backup.backups import Backups
from herbscan.appliance.bench import drift
from herbscan.appliance.bench.qualification_run import run_qualification
from herbscan.appliance.lab import calibration_sets, reviewing, worklist
from herbscan.appliance.lab.approved_methods import Instrument, add_instrument
from herbscan.appliance.lab.deliveries import register_lot
from herbscan.appliance.lab.logbook import LogbookKind
from herbscan.appliance.lab.lot_status import LotDisposition
from herbscan.appliance.lab.lots import sign_lot
from herbscan.appliance.lab.products import change_specification
from herbscan.appliance.lab.rows import add, stamp
from herbscan.appliance.lab.schema import RECORD_TABLES, drift_notes
from herbscan.appliance.lab.trail_query import TrailFilter
from herbscan.appliance.lab.validations import store_validation
from herbscan.appliance.lims import delivery
from herbscan.appliance.qa import impact
from herbscan.appliance.records.checks import ChartSignal
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.appliance.records.used_instruments import ScanSource
from herbscan.appliance.reports import issuing
from herbscan.models.language import in_language
from tests.appliance.loop_lab import day_fixture  # noqa: F401
from tests.appliance.made_up import FUSED_GRID, MINT, validation, write_method
from tests.appliance.staff import PASSWORD, tamper


@pytest.fixture
def busy(day, log_in, connect, person, tmp_path):
    lab = day.lab
    log_in("qa")
    lab.change_limits({"warm_up_min": "45"}, "新灯")
    connect()  # which has the tea method approved
    run_qualification((bench := connect(method="demo")).station, person)
    day.check()
    day.book().add(LogbookKind.LAMP_ON, since="2030-03-04T07:30:00+08:00", by="person")
    day.book().add(
        LogbookKind.OVERRIDE, code="check_due", values={}, by="", note="急", until="2030-03-04T16:00:00+08:00"
    )
    first, second = day.signed("甲", 1.0, lot="一"), day.signed("甲", reason="The cup was badly filled")
    reviewing.choose_attempt(lab, second, "装样不当", PASSWORD)
    reviewing.amend(lab, first, {"supplier": "云岭"}, "漏填")
    day.hplc({"甲": 2.1})
    [subject] = drift.subjects(lab, simulated=False)
    with lab.database.transaction(writes=True) as connection:
        add(connection, drift_notes, **subject._asdict(), last_assay_id=1, note="换柱", **stamp())
    issuing.issue(lab, issuing.lot_subject(lab, "一"), "zh")
    change_specification(lab, "tea", "新版", PASSWORD, limits={"caffeine": (3, None)})
    store_validation(lab, day.method_file, validation(day.method_file, 30))
    with lab.database.transaction(writes=True) as connection:
        add_instrument(connection, day.method_file.sha256, Instrument("Bench", "A"), None, "")
    register_lot(lab, "一", "tea", 1, supplier="云岭")
    sign_lot(lab, day.lot("一"), LotDisposition.REJECTED, PASSWORD, "含量低")
    delivery.set_destination(lab, tmp_path, "csv", simulated=False)
    delivery.send(lab, simulated=False)
    failure = impact.find_failure(lab, day.check(4, ChartSignal.ACTION))
    impact.decide(lab, failure, [first], impact.Disposition.RETEST, "灯坏")
    worklist.add_samples(lab, [SampleDetails("乙"), SampleDetails("丙")], "周一")
    collected = calibration_sets.begin_sample(
        lab, "春", SampleDetails("丁"), "", [ScanSource("sim:", bench.identity, 1, ())]
    )
    calibration_sets.add_scan(lab, collected, 1, lab.scans(first)[0], None, completes=True)
    fused = write_method(tmp_path / "fused.hsm", MINT, FUSED_GRID)
    connect(["sim:?range=vis", "sim:?range=nir"], fused).measure("戊", "", person)
    lab.store_logo(b"")
    Backups(lab.database).back_up(tmp_path / "b.hsbackup")
    return lab


def told(lab):
    return [f"{line.what} | {line.details}" for line in read_trail(lab.database, TrailFilter(), limit=1000)]


def test_no_record_shows_a_stored_key_or_json(busy, tmp_path):
    with in_language("zh"):
        lines = list(newest_first(busy.database, TrailFilter()))
    assert {line.table for line in lines if line.is_intact} == RECORD_TABLES.keys()
    assert all(line.is_intact for line in lines)
    text = " ".join(f"{line.what} {line.details}" for line in lines).replace(str(tmp_path), "")
    words = set(re.findall(r"[a-z_]{4,}|[{}\[\]]", re.sub(r"[0-9a-f]{8,}", "", text)))
    typed = {"admin", "caffeine", "ench", "hsbackup", "lots", "pulegone", "range", "test"}
    assert words <= typed | {"herbscan", "hplc", "simulator"}


def test_what_qa_reads(busy):
    text = "\n".join(told(busy))
    for expected in (
        "Setting | Warm-up from lamp-on, min: default → 45  ·  reason: 新灯",
        "Sample ended | Fail  ·  origin: N  ·  contents: caffeine 1 mg/g",
        "Chosen as the attempt that counts | Results set aside: 1  ·  reason: 装样不当",
        "Result amended | Supplier: (none) → 云岭  ·  reason: 漏填",
        "HPLC values | caffeine 2.1 mg/g  ·  basis not stated  ·  verdict: Fail",
        "Check sample measured | caffeine 4.4 (beyond an action line)",
        "Lamp switched on | stated by the user  ·  since: 2030-03-04 07:30",
        "Report | R1-1  ·  Lot 一",
    ):
        assert expected in text


def test_a_damaged_method_or_key_does_not_close_the_trail(day):
    day.scan("S")
    tamper(day.lab, "UPDATE methods SET content = x'00'", "UPDATE audit SET row_key = '5' WHERE table_name = 'scans'")
    lines = {line.table: line for line in read_trail(day.lab.database, TrailFilter())}
    assert {table for table, line in lines.items() if not line.is_intact} == {"methods", "scans"}
    assert lines["endings"].details.endswith("caffeine 4")

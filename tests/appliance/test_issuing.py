import pypdfium2
import pytest
from PySide6.QtGui import QImage

from herbscan.appliance.bench.overrides import overridable, override
from herbscan.appliance.lab import reviewing
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.lab.issued import issued_reports, named_report, reports_of, stored_pdf
from herbscan.appliance.lab.stored_settings import Settings
from herbscan.appliance.records.gate_findings import GateError
from herbscan.appliance.reports import issuing
from herbscan.appliance.reports.documents import set_logo
from herbscan.models.common.errors import HerbscanError
from tests.appliance.staff import PASSWORD, all_results


def text(pdf):
    return " ".join(
        word for page in pypdfium2.PdfDocument(pdf) for word in page.get_textpage().get_text_range().split()
    )


def issue_lot(lab, language="en", reason=""):
    report = issuing.issue(lab, issuing.lot_subject(lab, "L1", sample_pages=True), language, reason)
    return report, text(stored_pdf(lab, report))


def test_a_reprint_is_stored_and_a_correction_is_a_new_version(lab, measure, log_in, clock):
    log_in("op")
    measure("good", lot="L1", supplier="Acme")
    with pytest.raises(AccessError):
        issue_lot(lab)
    log_in("qa")
    unsigned, printed = issue_lot(lab)
    assert "UNSIGNED" in printed
    reviewing.sign(lab, all_results(lab), PASSWORD)
    signed, printed = issue_lot(lab)
    assert "UNSIGNED" not in printed
    assert "signed electronically by Test QA" in printed
    assert lab.result(1).signature.record_sha256 in printed

    clock.wait(days=1)
    lab.save_settings(Settings(lab_name="Renamed"))
    assert (issue_lot(lab, "zh")[0].name, issuing.is_outdated(lab, signed)) == ("R1-2", False)
    log_in("op")
    assert issue_lot(lab)[0] == signed
    reviewing.amend(lab, 1, {"supplier": "Apex"}, "misread label")
    assert issuing.is_outdated(lab, signed)
    log_in("qa")
    corrected, printed = issue_lot(lab)
    assert [report.name for report in (unsigned, signed, corrected)] == ["R1-1", "R1-2", "R1-3"]
    assert "replaces version 2" in printed
    assert "Supplier amended from “Acme” to “Apex”: misread label" in printed
    assert "Apex" not in text(stored_pdf(lab, named_report(lab, "r1-2", "en")))
    assert "Reason: new address" in issue_lot(lab, reason="new address")[1]
    assert len(reports_of(lab, [1])[1]) == 5


def test_a_lot_has_each_samples_counted_attempt_and_no_practice(lab, measure):
    measure("practice", url="sim:", lot="L1")
    assert "SIMULATED" in issue_lot(lab)[1]
    measure("good", lot="L1"), measure("weak", lot="l1"), measure("weak", lot="L9"), measure("near", lot="L10")
    report, printed = issue_lot(lab, "both")
    assert [result.id for result in issuing.lot_subject(lab, "L1").results] == [2, 3]
    assert [result.id for result in issuing.lot_subject(lab, "L9").results] == [3]
    assert (report.name, "practice" in printed, "SIMULATED" in printed) == ("R2-1", False, False)
    assert "批次证书" in printed
    assert "Lot certificate" in printed
    with pytest.raises(HerbscanError, match="cannot share"):
        issuing.results_subject(lab, [1, 2])


def test_a_samples_report_keeps_its_number_when_the_id_is_amended(lab, measure):
    measure("good")
    issuing.issue(lab, issuing.sample_subject(lab, "good"), "en")
    reviewing.amend(lab, 1, {"sample_id": "better"}, "typo")
    assert issuing.issue(lab, issuing.sample_subject(lab, "better"), "en").name == "R1-2"


def test_a_preview_is_marked_and_a_stale_one_is_not_issued(lab, measure):
    subject = issuing.results_subject(lab, [measure("good").id])
    assert "PREVIEW, not issued" in text(issuing.preview(lab, subject, "en").pdf())
    reviewing.hold(lab, [1], "complaint")
    with pytest.raises(HerbscanError, match="changed"):
        issuing.issue(lab, subject, "en")
    assert issued_reports(lab) == []


@pytest.mark.parametrize("typed", ['#panic("x") *b* $x$ <i>', "=1+1'); DROP TABLE reports; --", "{name} {0} \\u{41}"])
def test_whatever_is_typed_is_printed_as_typed(lab, measure, typed):
    measure("good")
    measure("good", rescan_reason=typed)
    reviewing.amend(lab, 1, {"lot": typed, "supplier": typed}, typed)
    reviewing.hold(lab, [1], typed)
    printed = text(stored_pdf(lab, issuing.issue(lab, issuing.lot_subject(lab, typed, sample_pages=True), "en")))
    assert "".join(printed.split()).count("".join(typed.split())) == 17


def test_the_logo_is_printed_and_a_damaged_one_is_refused(lab, measure, tmp_path):
    picture, path = QImage(300, 20, QImage.Format.Format_RGB32), tmp_path / "徽标.png"
    picture.fill(0)
    picture.save(str(path))
    measure("good", lot="L1")
    assert b"/Subtype/Image" not in stored_pdf(lab, issue_lot(lab)[0]).replace(b" ", b"")
    set_logo(lab, path)
    assert b"/Subtype/Image" in stored_pdf(lab, issue_lot(lab)[0]).replace(b" ", b"")
    for content in path.read_bytes()[:60], b"<svg/>":
        path.write_bytes(content)
        with pytest.raises(HerbscanError, match="PNG or JPEG"):
            set_logo(lab, path)


def test_an_override_is_qas_is_printed_and_ends(lab, connect, person, log_in, clock):
    log_in("qa")
    lab.change_limits({"practice_gates": "on", "set_up_days": "0", "warm_up_min": "0"})
    bench = connect()

    def override_next():
        finding = overridable(bench.station.gates.findings(lab.limits()))
        override(lab.access, bench.station.logbook, finding, "Standards are at the supplier", PASSWORD)

    log_in("op")
    with pytest.raises(AccessError):
        override_next()
    log_in("qa")
    for _ in "qualification", "check sample":
        with pytest.raises(GateError):
            bench.measure("S1", "", person)
        override_next()
    with pytest.raises(HerbscanError, match="Nothing was overridden"):
        override_next()
    result = bench.measure("S1", "", person, lot="L1")
    assert ("override" in result.flags, result.row()["gates"]) == (True, "overridden")
    assert "Overridden by Test QA: “Standards are at the supplier”" in issue_lot(lab)[1]
    clock.wait(hours=8)
    with pytest.raises(GateError):
        bench.measure("S2", "", person)

"""Measurements that are not spectra, through `folder:` and `replay:`."""

import pytest

from herbscan.appliance.bench.check_sample import run_check
from herbscan.appliance.qa.recompute import recompute_all
from herbscan.appliance.qa.result_status import result_statuses
from herbscan.appliance.qt.widgets.feature_plot import FeaturePlot
from herbscan.appliance.reports.sheets import result_sheet
from herbscan.models.common.errors import HerbscanError
from herbscan.models.grid import Grid
from tests.appliance.made_up import MINT, write_method
from tests.appliance.staff import all_results

FEATURES = Grid(axis=(0, 1, 2, 3), features=("oleic", "stearic", "palmitic", "linoleic"))
TABLE = "sample_id,linoleic,oleic,extra,stearic,palmitic\nA,0.2,4,7,9.5,0\nB,0.3,1,7,0,9\n"


@pytest.fixture
def assay(tmp_path):
    return write_method(tmp_path / "assay.hsm", grid=FEATURES)


@pytest.fixture
def exports(tmp_path):
    (folder := tmp_path / "exports").mkdir()
    return folder


@pytest.fixture(params=["folder:{}?settle_s=0.01&wait_s=0", "replay:{}/A.csv"], ids=["folder", "replay"])
def url(request, exports):
    return request.param.format(exports)


def test_a_row_is_read_by_its_columns_names_and_asks_for_no_wavelength_checks(url, exports, measure, assay, lab):
    (exports / "A.csv").write_text(TABLE)
    results = [measure(name, url=url, method=assay) for name in "AB"]
    assert [(result.outcome, result.scans) for result in results] == [("pass", 1), ("fail", 1)]
    assert {finding.gate for finding in results[0].gates if finding.state != "not_applied"} <= {"check_sample"}
    assert all(again.is_identical for again in recompute_all(lab, results))
    [picture] = result_sheet(lab, result_statuses(lab, results)[0])["pictures"]
    shown = [(line["name"], line["value"], line["is_outside"]) for line in picture["features"]]
    assert shown[:2] == [("oleic", "4", False), ("stearic", "9.5", True)]


def test_a_file_named_after_one_sample_does_not_give_it_the_row_of_another(url, exports, measure, assay, lab):
    (exports / "A.csv").write_text("sample_id,linoleic,oleic,stearic,palmitic\nB,0.2,4,9,0\n")
    with pytest.raises(HerbscanError, match="B"):
        measure("A", url=url, method=assay)
    assert all_results(lab) == []


def test_a_missing_column_is_refused_before_anything_is_stored(url, exports, measure, assay, lab):
    (exports / "A.csv").write_text(TABLE.replace("stearic", "other"))
    with pytest.raises(HerbscanError, match="lacks the columns stearic"):
        measure("A", url=url, method=assay)
    assert all_results(lab) == []


def test_the_rows_of_two_exports_are_not_mixed_and_a_row_counts_once(exports, measure, assay):
    url = f"folder:{exports}?settle_s=0.01&wait_s=0"
    (exports / "1.csv").write_text("sample_id,linoleic,oleic,stearic,palmitic\nA,0.2,4,9,0\nA,0.2,4.2,9,0\n")
    (exports / "2.csv").write_text("sample_id,Oleic,linoleic,palmitic,stearic\nA,1,0.2,0,9\nA,4,0.2,0,9\n")
    results = [measure("A", url=url, method=assay, rescan_reason=reason) for reason in ("", "again")]
    found = [(result.scans, result.answer.contents["caffeine"].value) for result in results]
    assert found == [(2, pytest.approx(4.1)), (1, pytest.approx(1))]


def test_the_window_shows_each_feature_by_name(url, exports, open_window, assay):
    (exports / "A.csv").write_text(TABLE)
    window, operator = open_window(url, assay)
    assert operator.scan("A") == []
    operator.settle()
    plot = window.bench.spectrum.findChild(FeaturePlot)
    assert (plot.isVisible(), window.bench.answer.headline.text()) == (True, "PASS")
    assert [(line.name, line.value) for line in plot.lines()][:2] == [("oleic", "4"), ("stearic", "9.5")]


LOTS = "sample_id,Lot,linoleic,oleic,stearic,palmitic\nA,L,0.2,1,9,0\nA,M,0.2,7,9,0\n"


def test_two_lots_rows_of_one_id_are_not_averaged(url, exports, measure, assay, lab):
    (exports / "A.csv").write_text(LOTS)
    with pytest.raises(HerbscanError, match=r"has A in several lots: L, M\. Name its lot"):
        measure("A", url=url, method=assay)
    with pytest.raises(HerbscanError, match=r"has A in L, M, not in the lot N|No new scan named A"):
        measure("A", url=url, method=assay, lot="N")
    assert all_results(lab) == []
    result = measure("A", url=url, method=assay, lot="l")
    assert (result.scans, result.outcome) == (1, "fail")


def test_a_spectrum_left_over_from_another_lot_is_passed_over(exports, measure, tmp_path):
    for name, lot, value in ("1.csv", "L", 4), ("2.csv", "M", 1):
        (exports / name).write_text(f"sample_id,批号,1000,1100,1200,1300\nA,{lot},{value},9,0,0.2\n", encoding="utf-8")
    url = f"folder:{exports}?settle_s=0.01&wait_s=0&scans=1"
    result = measure("A", url=url, method=write_method(tmp_path / "tea.hsm"), lot="M")
    assert result.answer.contents["caffeine"].value == pytest.approx(1)


@pytest.mark.parametrize("twins", ["oleic,oleic", "Oleic,OLEIC"])
def test_a_measurement_in_two_columns_is_refused(url, exports, measure, assay, lab, twins):
    (exports / "A.csv").write_text(f"sample_id,linoleic,{twins},stearic,palmitic\nA,0.2,4,1,9,0\n")
    with pytest.raises(HerbscanError, match=r"(?i)oleic"):
        measure("A", url=url, method=assay)
    assert all_results(lab) == []


def test_one_column_does_not_serve_two_measurements_that_are_spelt_alike(url, exports, measure, tmp_path):
    method = write_method(tmp_path / "gases.hsm", grid=Grid(axis=(0, 1, 2, 3), features=("Co", "CO", "Fe", "Zn")))
    (exports / "A.csv").write_text("sample_id,Co,Fe,Zn\nA,4,0,0.2\n")
    with pytest.raises(HerbscanError, match="lacks the columns CO"):
        measure("A", url=url, method=method)


def test_one_daily_check_serves_products_that_read_different_columns(exports, connect, person, assay, tmp_path):
    other = write_method(tmp_path / "other.hsm", MINT, Grid(axis=(0, 1, 2, 3), features=("a", "b", "c", "d")))
    checks = []
    for oleic, method in (4, assay), (4.1, other):
        (exports / f"{oleic}.csv").write_text(f"sample_id,linoleic,oleic,stearic,palmitic\nCHECK,0.2,{oleic},9,0\n")
        checks.append(run_check(connect(f"folder:{exports}?settle_s=0.01&wait_s=0", method).station, person))
    assert [check.points["caffeine"].value for check in checks] == pytest.approx([4, 4.1])


def test_a_column_lot_that_holds_the_ids_names_no_lot(url, exports, measure, assay):
    (exports / "A.csv").write_text(TABLE.replace("sample_id", "Lot"))
    assert measure("A", url=url + ("&" if "?" in url else "?") + "id_column=Lot", method=assay, lot="L").scans == 1

import shutil
import subprocess

import numpy as np
import pytest

from herbscan.appliance.lab.stored_settings import Settings
from herbscan.appliance.reports.documents import save_document
from herbscan.appliance.reports.issuing import StoredReport, issue, results_subject
from herbscan.models.common import pdf
from herbscan.models.common.errors import HerbscanError
from herbscan.models.grid import Grid
from herbscan.models.product import Content, Product
from tests.appliance.made_up import AXIS, SAMPLES, write_method, write_table


def save_report(lab, result_ids, language, path):
    save_document(lab, StoredReport(lab, issue(lab, results_subject(lab, result_ids), language)), path)


def pages(lab, results, language="en"):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext, from poppler-utils")
    content = StoredReport(lab, issue(lab, results_subject(lab, [result.id for result in results]), language)).pdf()
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=content).decode()
    return [" ".join(page.split()) for page in text.split("\f")[:-1]]


def test_each_result_has_a_page_with_its_numbers_or_its_reason(lab, measure):
    results = [measure(sample_id, "S") for sample_id in SAMPLES]
    good, near, weak, foreign, flat = pages(lab, results)
    for expected in (
        "NEEDS REVIEW",
        "4.0 mg/g 3.5 – 4.5 ≥ 2.5",
        "North (N)",
        "not consistent",
        "Decision rule",
        "Page 1 of 5",
    ):
        assert expected in good
    assert results[0].method_sha256 in good
    assert "DRAFT" in good
    assert "SIMULATED" not in good
    assert "crosses the limit" in near
    assert "FAIL" in weak
    assert "NEEDS REVIEW" in foreign
    assert "mg/g" not in foreign
    assert "flat line" in flat
    assert ["Departure from the product" in page for page in (good, foreign)] == [False, True]
    assert all("never challenged" in page for page in (good, near, weak, foreign, flat))


def test_the_demo_fits_one_page_in_each_language(lab, measure):
    lab.save_settings(Settings(lab_name="QC", lab_address="Street\nTown"))
    result = measure("S1", "DJ", url="sim:", method="demo")
    (english,), (chinese,) = pages(lab, [result]), pages(lab, [result], "zh")
    assert "SIMULATED" in english
    assert "检测报告" in chinese
    assert "模拟" in chinese


def test_typed_markup_is_printed_as_typed(lab, measure):
    typed = '#panic("x") *b* $x$ <i>'
    lab.save_settings(Settings(lab_name=typed))
    assert pages(lab, [measure(typed, typed, url="sim:")])[0].count(typed) == 3


def test_sixty_four_contents_run_on_to_further_pages(lab, measure, tmp_path):
    product = Product(name="p", contents=tuple(Content(name=f"acid{number:02}") for number in range(64)))
    printed = pages(lab, [measure("good", method=write_method(tmp_path / "many.hsm", product))])
    assert " ".join(printed).count("3.5 – 4.5") == 64
    assert all("DRAFT" in page for page in printed)


def test_an_identity_method_with_no_stated_unit(lab, measure, tmp_path):
    method = write_method(tmp_path / "identity.hsm", Product(name="p"), Grid(axis=AXIS))
    (page,) = pages(lab, [measure("good", method=method)])
    assert "RECOGNISED" in page
    assert "unit not stated" in page


def test_a_method_in_wavenumbers_is_drawn_in_wavenumbers(lab, measure, tmp_path):
    method = write_method(tmp_path / "ft.hsm", grid=Grid(axis=(5000, 6000, 7000, 8000), unit="cm-1"))
    assert "Wavenumber" in pages(lab, [measure("S1", url="sim:", method=method)])[0]


def test_a_method_on_features(lab, measure, tmp_path):
    features = "mass", "hue", "size", "ash"
    method = write_method(tmp_path / "features.hsm", grid=Grid(axis=range(4), features=features))
    with pytest.raises(HerbscanError, match="needs the columns mass"):
        measure("S1", url="sim:", method=method)
    table = write_table(tmp_path / "features.csv", header=features)
    (page,) = pages(lab, [measure("good", url=f"replay:{table}", method=method)])
    assert [text for text in ("PASS", "Normal range", *features) if text not in page] == []


def test_a_missing_font_is_named_and_nothing_is_written(lab, measure, tmp_path, monkeypatch):
    (tmp_path / "fonts.conf").write_text(f"<fontconfig><dir>{tmp_path}</dir></fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "fonts.conf"))
    result, path = measure("good", supplier="供应商"), tmp_path / "report.pdf"
    with pytest.raises(HerbscanError, match="fonts-wqy-microhei"):
        save_report(lab, [result.id], "zh", path)
    assert not path.exists()
    save_report(lab, [result.id], "en", path)
    assert path.read_bytes().startswith(b"%PDF")


def test_a_report_never_overwrites_the_lab(lab, measure):
    with pytest.raises(HerbscanError, match="overwritten"):
        save_report(lab, [measure("good").id], "en", lab.path)


def test_a_thinned_line_keeps_its_shape_its_spikes_and_its_gaps():
    x = np.arange(4000.0)
    y = np.sin(x / 300)
    y[1001], y[1003], y[2500:2600] = 3, -3, np.nan
    before, after = map(np.array, pdf.plot_data("x", "y", lines=[(x, y)])["lines"][0])
    low, high = before[:, 1].min(), before[:, 1].max()
    drawn = np.interp(x[2600:] / 3999, *after.T)
    assert (len(before) + len(after) < 300, round(high - low, 2)) == (True, 0.93)
    assert (before[-1, 0], after[0, 0]) == pytest.approx((2499 / 3999, 2600 / 3999), abs=1e-4)
    assert (drawn - low) / (high - low) * 6 - 3 == pytest.approx(y[2600:], abs=0.01)

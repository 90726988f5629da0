import json

import numpy as np
import pytest
from pypdfium2 import PdfDocument

from herbscan.appliance.bench.performance import band_position, linearity_figures, noise_figures
from herbscan.appliance.bench.qualification_run import record_outside_qualification, run_qualification
from herbscan.appliance.lab.stored_settings import Settings
from herbscan.appliance.records.gate_findings import GateError
from herbscan.appliance.records.instrument_limits import Tolerances
from herbscan.appliance.records.peak_definition import MINIMUM, TOP_HALF, TOP_TENTH
from herbscan.appliance.reports.qualification_record import qualification_document
from herbscan.models.common.errors import HerbscanError
from tests.support import run

AXIS = np.arange(900.0, 2300, 2)
CERTIFICATES = {
    "wavelength_serial": "W-1",
    "wavelength_expiry": "2031-01-01",
    "wavelength_bands": "1261, 1681, 2600",
    "grey_serial": "G-1",
    "grey_expiry": "2031-01-01",
    "grey_percent": "10; 80/80/80; 20; 40",
}


def spectra_of(centre_nm=1261.0, greys=(80, 40, 20, 10)):
    band = sum(0.3 * np.exp(-0.5 * ((AXIS - nm) / 9) ** 2) for nm in (centre_nm, 1681))
    flat = {f"GREY{number}": np.full(len(AXIS), -np.log10(grey / 100)) for number, grey in enumerate(greys, 1)}
    return {"TILE": np.zeros(len(AXIS)), "WAVELENGTH": band} | flat


@pytest.mark.parametrize("centre_nm", [1261.0, 1260.3, 1267.7])
def test_a_band_is_found_between_pixels_and_on_a_slope(centre_nm):
    assert band_position(AXIS, spectra_of(centre_nm)["WAVELENGTH"] + AXIS / 2000, 1261, TOP_HALF) == pytest.approx(
        centre_nm, abs=0.05
    )


def skewed_band(axis_nm, top_nm=1261.3):
    """Half Gaussians of 6 and 11 nm."""
    return 0.3 * np.exp(-0.5 * ((axis_nm - top_nm) / np.where(axis_nm < top_nm, 6, 11)) ** 2)


@pytest.mark.parametrize("peak", [MINIMUM, TOP_TENTH, TOP_HALF])
@pytest.mark.parametrize(("step_nm", "tolerance_nm"), [(0.5, 0.1), (2, 0.3)])
def test_each_definition_finds_its_own_position_of_a_skewed_band(peak, step_nm, tolerance_nm):
    fine_nm, axis_nm = np.arange(1200, 1320, 0.001), np.arange(900, 2300, step_nm)
    weights = (skewed_band(fine_nm) - 0.3 * (1 - peak.band_percent / 100)).clip(0)
    true_nm = 1261.3 if peak == MINIMUM else np.average(fine_nm, weights=weights)
    assert band_position(axis_nm, skewed_band(axis_nm), 1261, peak) == pytest.approx(true_nm, abs=tolerance_nm)


@pytest.mark.parametrize(
    ("typed", "code", "passed"), [("Minimum", "minimum", True), ("centroid 50 %", "centroid_50", False), ("", "", None)]
)
def test_the_certificates_definition_decides_and_is_never_guessed(
    lab, clock, connect, person, tmp_path, typed, code, passed
):
    spectra, rng = spectra_of() | {"WAVELENGTH": skewed_band(AXIS)}, np.random.default_rng(0)
    rows = [[name, *values + rng.normal(0, 1e-5, len(AXIS))] for name, values in spectra.items() for _ in "123"]
    (exports := tmp_path / "exports").mkdir()
    (exports / "q.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in [["sample_id", *AXIS], *rows]))
    lab.change_limits(CERTIFICATES | {"wavelength_bands": "1261.3", "wavelength_peak": typed})
    station = connect(f"folder:{exports}?settle_s=0.01&wait_s=0").station
    if passed is None:
        with pytest.raises(HerbscanError, match="passes by one definition"):
            run_qualification(station, person)
        return
    done = run_qualification(station, person)
    lab.change_limits({"wavelength_peak": "centroid_10"})
    assert (done.passed, done.row()["wavelength_peak"]) == (passed, code)
    assert done.standards.peak().label in str(qualification_document(lab, done).data)


@pytest.mark.parametrize("typed", ["centroid", "centroid_0", "centroid_101", "maximum"])
def test_an_unknown_definition_of_a_peak_is_refused(lab, typed):
    with pytest.raises(HerbscanError, match="Give minimum, or centroid_10"):
        lab.change_limits({"wavelength_peak": typed})


def test_no_band_is_found_where_there_is_none():
    assert (
        band_position(AXIS, AXIS / 2000 + np.random.default_rng(0).normal(0, 1e-4, len(AXIS)), 1261, TOP_HALF) is None
    )


def test_linearity_is_the_line_of_observed_on_certified():
    percent = np.array([80, 40, 20, 10.0])
    observed = np.outer(0.9 * -np.log10(percent / 100) + 0.02, np.ones(len(AXIS)))
    slope, intercept = linearity_figures(AXIS, observed, np.outer(percent, [1, 1, 1]), Tolerances())[:2]
    assert (slope.found, intercept.found) == pytest.approx((0.9, 0.02))
    assert (slope.passed, intercept.passed) == (False, True)


def test_noise_is_the_rms_of_each_segment_whatever_its_level():
    wobble = np.resize([1e-3, -1e-3], len(AXIS)) * ((AXIS >= 1500) & (AXIS < 1600))
    mean, worst = noise_figures("bright_noise", AXIS, np.array([0 * AXIS, 0.5 + wobble]), 0.3, 0.8)
    assert (mean.found, worst.found) == pytest.approx((0.1, 1))
    assert (mean.passed, worst.passed, worst.where) == (True, False, "1500–1600 nm")


@pytest.mark.parametrize(("fault", "failing"), [("none", set()), ("shifted_axis", {"band"}), ("noise", {"noise"})])
def test_each_fault_fails_its_own_test_and_blocks_results(lab, connect, person, fault, failing):
    lab.change_limits({"practice_gates": "on"})
    bench = connect(f"sim:?fault={fault}")
    done = run_qualification(bench.station, person)
    failed = [figure.test for figure in done.figures if not figure.passed]
    assert {"noise" if "noise" in test else test for test in failed} == failing
    assert done.entry.simulated
    if failing:
        with pytest.raises(GateError, match="qualify again"):
            bench.measure("S", "", person)


def test_practice_qualifies_no_real_instrument(connect, person, lab, request):
    run_qualification(connect().station, person)
    request.getfixturevalue("real")
    assert "never_qualified" in [finding.code for finding in connect().station.gates.findings(lab.limits())]


def test_a_folder_is_qualified_from_exports_against_the_labs_certificates(lab, clock, connect, person, tmp_path):
    (exports := tmp_path / "exports").mkdir()
    rng = np.random.default_rng(0)
    rows = [[name, *values + rng.normal(0, 1e-5, len(AXIS))] for name, values in spectra_of().items() for _ in "123"]
    (exports / "q.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in [["sample_id", *AXIS], *rows]))
    station = connect(f"folder:{exports}?settle_s=0.01&wait_s=0").station
    with pytest.raises(HerbscanError, match="not on record: wavelength_serial"):
        run_qualification(station, person)
    lab.change_limits(CERTIFICATES | {"grey_expiry": "2030-01-01"})
    with pytest.raises(HerbscanError, match="ran out on 2030-01-01"):
        run_qualification(station, person)
    lab.change_limits(CERTIFICATES)
    done = run_qualification(station, person)
    assert (done.passed, done.entry.simulated) == (True, False)
    assert "not tested: 2600 nm" in str(qualification_document(lab, done).data)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_record_fills_one_page(lab, connect, person, language):
    lab.save_settings(Settings(lab_name="QC", lab_address="1 Road\nTown"))
    station = connect().station
    for done in run_qualification(station, person), record_outside_qualification(station, "#panic() *7*"):
        assert len(PdfDocument(qualification_document(lab, done, language).pdf())) == 1


def test_a_first_day_from_the_command_line(lab, tea, tmp_path):
    def herbscan(*arguments, expect=0):
        return run("herbscan", "--lab", lab.folder, "--method", tea, *arguments, expect=expect)

    herbscan("limits", "practice_gates=on", "set_up_days=0")
    assert "Run `herbscan qualify`" in herbscan("scan", "S", "--yes", expect=1).stderr
    assert json.loads(herbscan("qualify", "--json", "-o", tmp_path / "q.pdf").stdout)["passed"]
    assert (tmp_path / "q.pdf").read_bytes().startswith(b"%PDF")
    assert json.loads(herbscan("instrument", "--json").stdout)["next_action"] == "Scan the check sample."
    assert json.loads(herbscan("check", "--json").stdout)["state"] == "in_control"
    assert json.loads(herbscan("scan", "S", "--json").stdout)["gates"] == "passed"


def test_a_visible_unit_is_qualified_within_its_own_range(tmp_path):
    row = json.loads(run("herbscan", "qualify", "--lab", tmp_path, "--instrument", "sim:?range=vis", "--json").stdout)
    places = {figure["test"]: figure["where"] for figure in row["figures"]}
    assert row["passed"]
    assert (places["slope"], places["bright_noise_mean"]) == ("1000 nm", "500–1000 nm")
    axis_nm, greys = np.arange(400.0, 1100, 2), [(percent,) * 3 for percent in (80, 40, 20, 10)]
    compressed = -0.9 * np.log10(np.array(greys)[:, :1] / 100) * np.ones(len(axis_nm))
    slopes = [
        figure for figure in linearity_figures(axis_nm, compressed, greys, Tolerances()) if figure.test == "slope"
    ]
    assert [(figure.found, figure.passed) for figure in slopes] == [(pytest.approx(0.9), False)] * 3

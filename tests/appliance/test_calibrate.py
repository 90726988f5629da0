"""Calibration with no window: joining, choices, and the real `herbscan-train` as a process."""

import json
import sys
import tomllib
from dataclasses import replace

import pytest

from herbscan.appliance.calibrate import jobs, summaries
from herbscan.appliance.calibrate.comparison import compare
from herbscan.appliance.calibrate.config_editor import ConfigEditor
from herbscan.appliance.calibrate.data import DataSources, read_calibration_data
from herbscan.appliance.calibrate.lab_scans import LabScans, available_scans
from herbscan.appliance.calibrate.state import CalibrationState
from herbscan.appliance.calibrate.trainer import JobControl, request_record, run_trainer
from herbscan.appliance.lab import approvals, method_stages, reviewing
from herbscan.appliance.lab.errors import AccessError
from herbscan.appliance.qa.hplc.preview import preview_import, store_import
from herbscan.drivers.files import read_table
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.progress import progress_bar
from herbscan.models.language import in_language
from herbscan.models.product import Content, Limit
from herbscan.models.training_records import usability
from herbscan.models.training_records.config import TrainingConfig, preset_path, read_config
from herbscan.models.training_records.events import parse_event
from herbscan.models.training_records.validation import ValidationRecord, stored_validation
from tests.appliance.at_calibration import write_csv, write_tea
from tests.appliance.made_up import AXIS, TEA, write_table
from tests.support import run

ODD_IDS = ("007", "=A1", "茶, 一", *(f"T{number}" for number in range(24)))


def state_with(lab, sources, editor=None):
    return CalibrationState(
        sources, editor or ConfigEditor(name="tea"), recipe="pls", last_data=read_calibration_data(lab, sources)
    )


@pytest.fixture
def state(lab, tmp_path):
    scans, sheet = write_tea(tmp_path, ODD_IDS)
    return state_with(lab, DataSources(files=(scans,), sheet=sheet, unit="nm"))


def test_a_method_is_trained_as_chosen_in_the_readers_language(state, lab):
    state.editor = ConfigEditor(TrainingConfig(name='茶 "绿"', contents=[Content(name="caffeine", unit="mg/g")]))
    state.editor.limits["caffeine"] = ("２．５", "")
    reasons = {"007": 'spilt, "twice"', "=A1": "=发霉", "茶, 一": "wet"}
    for name, reason in reasons.items():
        state.exclude(name, reason)
    shares = []
    with in_language("zh"):
        state.last_draft = draft = jobs.train(state.training_request(), JobControl(shares.append))
        assert {finding.text().isascii() for finding in draft.validation.findings} == {False}
    assert draft.validation == stored_validation(draft.method_file)
    method = draft.method_file.method
    assert (shares[0], 0.5 < shares[-1] <= 1, shares) == (0, True, sorted(set(shares)))
    assert (draft.validation.excluded, draft.validation.groups, draft.validation.samples) == (reasons, 7, 24)
    assert (method.product.name, method.simulated, method.grid.unit) == ('茶 "绿"', False, "nm")
    assert method.product.limits == (Limit(content="caffeine", low=2.5),)
    assert 1 < method.contents["caffeine"].lowest < method.contents["caffeine"].highest < 6  # the sheet gave %
    assert draft.validation.contents["caffeine"].rmse_cv < 0.1  # joined by ID: the sheet runs backwards
    placed = usability.titles_by_usability(method, stored_validation(draft.method_file))
    printed = [grade.title for name in ("caffeine", "Origin") for grade in placed if name in placed[grade]]
    assert [line.cells[-1] for line in summaries.target_lines(draft)] == [*printed, "Not tested"]

    state.editor.limits["caffeine"] = ("3", "")
    assert state.draft is None
    state.editor.limits["caffeine"] = ("2.5", "")
    approvals.submit(lab, draft.method_file)
    state.methods = method_stages.lab_methods(lab)
    assert (state.draft, state.submitted.sha256, state.next_version) == (draft, draft.method_file.sha256, "2")
    state.editor.version = "1"
    with pytest.raises(HerbscanError, match="version 1 of this product already"):
        state.training_request()

    assert compare(lab, draft).in_use is None
    assert summaries.validation_banner(draft)[1] == "Never challenged"


def test_a_faulty_scan_is_named_and_has_to_be_excluded(state, lab):
    (scans,) = state.sources.files
    lines = scans.read_text("utf-8-sig").splitlines()
    lines[1] = lines[1].rpartition(",")[0] + ",overflow"
    scans.write_text("\n".join(lines) + "\n", "utf-8")
    with pytest.raises(HerbscanError, match="has changed since it was read"):
        jobs.explore(state.request(), JobControl())
    state.last_data = read_calibration_data(lab, state.sources)
    state.last_exploration = jobs.explore(state.request().for_exploring(), JobControl())
    first = summaries.sample_lines(state.exploration, {})[0]
    assert (first.sample_id, first.remark.startswith("Faulty scan")) == ("007", True)
    with pytest.raises(HerbscanError, match="faulty scan: 007"):
        state.training_request()
    with pytest.raises(HerbscanError, match="reason is empty"):
        state.exclude("007", " ")
    state.exclude("007", "detector overflow")
    assert state.training_request().excluded == {"007": "detector overflow"}


def test_simulated_scans_never_join_real_ones(lab, tmp_path):
    real, practice = (write_tea(tmp_path, [kind], simulated=kind)[0] for kind in ("false", "true"))
    with pytest.raises(HerbscanError, match=r"never enter a real method, and some are in 扫描 true\.csv\."):
        read_calibration_data(lab, DataSources(files=(real, practice)))
    assert [read_calibration_data(lab, DataSources(files=(own,))).simulated for own in (real, practice)] == [
        False,
        True,
    ]


def test_a_sheet_is_no_spectra_and_an_operator_builds_no_method(state, lab, request):
    with pytest.raises(HerbscanError, match="hold no spectra"):
        read_calibration_data(lab, DataSources(files=(state.sources.sheet,)))
    request.getfixturevalue("log_in")("op")
    with pytest.raises(AccessError):
        read_calibration_data(lab, state.sources)


@pytest.mark.parametrize(("typed", "low"), [("2,5", 2.5), (" 0,250 ", 0.25), ("2。5", 2.5), ("0", 0), ("1e2", 100)])
def test_a_limit_is_read_as_people_type_it(state, typed, low):
    state.editor.limits["caffeine"] = (typed, "")
    assert state.request().config.limits == (Limit(content="caffeine", low=low),)


@pytest.mark.parametrize("limits", [("1,250", ""), ("nan", ""), ("", "inf"), ("≥2", ""), ("1_0", ""), ("3", "2")])
def test_a_doubtful_limit_is_refused(state, limits):
    state.editor.limits["caffeine"] = limits
    with pytest.raises(HerbscanError, match="of caffeine"):
        state.request()


def test_no_limit_is_dropped_and_no_unit_is_guessed(state, lab, tmp_path):
    sheet = write_csv(tmp_path / "bare.csv", [["sample_id", "GA", "HA (%)"], ["007", 1, 2], ["T1", 3, 4]])
    start = read_config(preset_path("gastrodia"))
    state = state_with(lab, replace(state.sources, sheet=sheet), ConfigEditor(start))
    with pytest.raises(HerbscanError, match=r"state no unit: GA\."):
        state.request()
    state.editor.confirmed_units = state.editor.assumed_units(state.data)
    assert state.request().config.limits == (Limit(content="GA+HA", low=2.5, example=True),)
    state.editor.limits["GA+HA"], state.editor.used["HA"] = ("2.5", ""), False
    with pytest.raises(HerbscanError, match=r"GA\+HA has a limit but is not trained"):
        state.request()

    state.editor = ConfigEditor(name="mine", used={"GA": True}, units={"GA": "%"}, limits={"both": ("", "9")})
    state.editor.add_sum(state.data, "both", ["GA", "HA"])
    read = TrainingConfig.model_validate(tomllib.loads(state.request().config.toml()))
    assert [(own.name, own.unit, own.parts) for own in read.contents] == [
        ("GA", "%", ()),
        ("HA", "%", ()),
        ("both", "", ("GA", "HA")),
    ]
    assert read.limits == (Limit(content="both", high=9),)


@pytest.mark.parametrize("content", [b"name = ", b"colour = 1", "name = '茶'".encode("gbk")])
def test_a_bad_configuration_is_named(content, tmp_path):
    (path := tmp_path / "mine.toml").write_bytes(content)
    with pytest.raises(HerbscanError, match=r"mine\.toml (is not valid TOML|has a mistake: colour|is not UTF-8)"):
        read_config(path)


def test_the_labs_hplc_values_fill_the_gaps_of_a_sheet(lab, measure, tmp_path):
    results = [measure(name) for name in ("good", "near", "weak")]
    values = write_csv(
        tmp_path / "loop.csv", [["sample_id", "caffeine (mg/g)"], ["good", 4.1], ["near", 2.6], ["weak", 1]]
    )
    store_import(lab, preview_import(lab, values, simulated=results[0].simulated))
    reviewing.hold(lab, [results[2].id], "wet")
    available = LabScans("tea", results[0].simulated, "unstated")
    assert available_scans(lab) == {available: 2}
    older = write_table(tmp_path / "older.csv", {"old": (3, 9, 0, 0.2)}, AXIS)
    sheet = write_csv(tmp_path / "sheet.csv", [["sample_id", "caffeine (%)"], ["old", 0.3], ["near", 0.28]])
    state = state_with(lab, DataSources((available,), (older,), sheet), ConfigEditor(TrainingConfig(**dict(TEA))))
    arguments = jobs._arguments(state.request(), tmp_path)
    joined = read_table(arguments[arguments.index("--reference") + 1])
    found = dict(zip(joined.ids, map(float, joined.columns["caffeine (mg/g)"]), strict=True))
    assert found == pytest.approx({"good": 4.1, "near": 2.8, "old": 3})


def test_the_trainers_refusal_is_passed_on_and_a_crash_is_named(tmp_path, monkeypatch):
    with in_language("zh"), pytest.raises(HerbscanError, match=r"^(?!错误|Error)[^\n]*[一-鿿]"):
        run_trainer(["preset", "nothing"], tmp_path, JobControl())
    monkeypatch.setattr("herbscan.appliance.calibrate.trainer.find_trainer", lambda: sys.executable)
    with pytest.raises(HerbscanError, match=r"stopped unexpectedly \(3\)"):
        run_trainer(["-c", "raise SystemExit(3)"], tmp_path, JobControl())
    with pytest.raises(HerbscanError, match="no result that this herbscan can read"):
        request_record(ValidationRecord, ["-c", "print('{}')"], tmp_path, JobControl())


def test_the_trainer_sends_only_events_to_the_window_and_none_to_a_users_program(tmp_path, monkeypatch):
    scans, sheet = write_tea(tmp_path)
    fit = ["herbscan-train", "fit", scans, "--reference", sheet, "--recipe", "plsda", "-o", "m.hsm", "--json"]
    monkeypatch.setenv("HERBSCAN_PROGRESS", "json")
    plain = run(*fit, "--content", "caffeine", cwd=tmp_path)
    assert {tuple(json.loads(line)) for line in plain.stderr.splitlines() if line.startswith("{")} == {("progress",)}

    monkeypatch.setenv("HERBSCAN_EVENTS", "json")
    events = list(map(parse_event, run(*fit, "--content", "caffeine", cwd=tmp_path).stdout.splitlines()))
    assert {event.event for event in events} == {"warning", "progress", "result"}
    (result,) = (event for event in events if event.event == "result")
    assert result.record.model_dump(mode="json", exclude={"fingerprints"}) == json.loads(plain.stdout)
    error = parse_event(run(*fit, "--content", "theine", cwd=tmp_path, expect=1).stdout)
    assert (error.event, error.message.startswith("There is no column theine")) == ("error", True)


@pytest.mark.parametrize(("setting", "shares"), [("json", [0, 0.5, 1]), ("", [])])
def test_progress_is_written_only_for_a_program_that_asks(monkeypatch, capsys, setting, shares):
    monkeypatch.setenv("HERBSCAN_PROGRESS", setting)
    with progress_bar("Training") as advance:
        for share in 0.5, 0.001, 0.6:
            advance(share)
    assert [json.loads(line)["progress"] for line in capsys.readouterr().err.splitlines()] == shares

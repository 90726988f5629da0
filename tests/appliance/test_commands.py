import csv
import io
import json
import os

import pytest

from herbscan.appliance.commands.terminal import TerminalGuide
from herbscan.appliance.lab.records import Settings
from herbscan.appliance.scanning.guide import TILE
from herbscan.models.errors import HerbscanError
from tests.support import run


def test_scan_results_and_predict_give_one_row(lab, tea, replay):
    options = "--instrument", replay, "--method", tea, "--lab", lab.folder
    scanned = json.loads(run("herbscan", "scan", "good", *options, "--json").stdout)
    assert json.loads(run("herbscan", "--lab", lab.folder, "results", "--json").stdout) == [scanned]
    predicted = next(csv.DictReader(io.StringIO(run("herbscan", "predict", tea, replay.partition(":")[2]).stdout)))
    assert list(scanned)[: len(predicted) + 1] == [*predicted, "result_id"]
    assert scanned["caffeine_low"] == pytest.approx(float(predicted["caffeine_low"]))
    assert scanned["verdict"] == predicted["verdict"] == "pass"


def test_a_new_lab_scans_on_the_simulator_and_prints(tmp_path):
    assert "Result 1: sample 007  SIMULATED DRAFT" in run("herbscan", "scan", "007").stdout
    run("herbscan", "report", 1, "-o", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_nothing_falls_back_to_the_simulator(lab, tmp_path):
    lab.remember(Settings(instrument=f"replay:{tmp_path / 'gone.csv'}"))
    assert "gone.csv" in run("herbscan", "scan", "S1", "--lab", lab.folder, expect=1).stderr
    assert lab.results() == []


def test_an_unknown_result_writes_no_report(lab, measure, tmp_path):
    arguments = measure("good").id, 99, "-o", tmp_path / "report.pdf", "--lab", lab.folder
    assert "no result 99" in run("herbscan", "report", *arguments, expect=1).stderr
    assert not (tmp_path / "report.pdf").exists()


@pytest.mark.parametrize(("display", "cause"), [({}, "no display"), ({"QT_QPA_PLATFORM": "absent"}, "cannot open")])
def test_without_a_display_the_window_names_the_cure(display, cause):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and "QT_" not in name}
    message = run("herbscan", expect=1, env=environment | display).stderr
    assert cause in message
    assert "herbscan scan" in message


def test_a_prompt_is_not_answered_by_the_end_of_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("\n"))
    guide = TerminalGuide(waits=True)
    guide.prepare(TILE)
    with pytest.raises(HerbscanError, match="--yes"):
        guide.prepare(TILE)

import csv
import io
import json
import os
import re
import subprocess
import sys
from importlib.metadata import version

import pytest
import typer
from typer.main import get_command
from typer.testing import CliRunner

from herbscan.appliance.bench.guide import TILE
from herbscan.appliance.cli import SECTIONS, app
from herbscan.appliance.commands.printing import print_columns
from herbscan.appliance.commands.terminal import TerminalGuide
from herbscan.appliance.lab.stored_settings import Settings
from herbscan.models.common.errors import HerbscanError
from tests.appliance.staff import PASSWORD, all_results
from tests.support import run

NOT_FOR_PREDICTING = {"sqlalchemy", "PySide6", "typst", "sklearn"}


def top_commands():
    root = get_command(app)
    return {name: root.get_command(None, name) for name in root.list_commands(None)}


def all_commands():
    commands = list(top_commands().values())
    return commands + [inner for command in commands for inner in getattr(command, "commands", {}).values()]


def modules_loaded_by(*arguments, status=0):
    script = (
        "import atexit, sys; from herbscan.appliance.cli import main; "
        "atexit.register(lambda: print(*sys.modules)); main()"
    )
    done = subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, encoding="utf-8")
    assert done.returncode == status, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_the_window_scan_results_and_predict_give_one_row(lab, tea, replay, open_window, tmp_path):
    options = "--instrument", replay, "--method", tea, "--lab", tmp_path / "other"
    scanned = json.loads(run("herbscan", "scan", "good", *options, "--json").stdout)
    assert json.loads(run("herbscan", "--lab", tmp_path / "other", "results", "--json").stdout) == [scanned]
    predicted = next(csv.DictReader(io.StringIO(run("herbscan", "predict", tea, replay.partition(":")[2]).stdout)))
    assert list(scanned)[: len(predicted) + 1] == [*predicted, "result_id"]
    assert scanned["caffeine_low"] == pytest.approx(float(predicted["caffeine_low"]))
    assert scanned["verdict"] == predicted["verdict"] == "pass"
    open_window(replay)[1].scan("good")
    at_window = lab.result(1).row()
    assert {name: at_window[name] for name in predicted} == {name: scanned[name] for name in predicted}


def test_help_lists_every_command_under_a_job_and_each_explains_its_parameters():
    listed = CliRunner().invoke(app, ["--help"]).stdout
    assert listed.index("Scan samples:") < listed.index("\n  scan ") < listed.index("Review and report:")
    assert all(f"\n  {name} " in listed for name in top_commands())
    unexplained = {
        (command.name, parameter.name)
        for command in all_commands()
        for parameter in command.params
        if not (parameter.help or parameter.hidden or "|" in (parameter.metavar or ""))
    }
    assert unexplained == set()


def test_each_listed_summary_is_the_first_sentence_of_the_commands_help():
    listed = {key.partition(":")[2]: summary for section in SECTIONS.values() for key, summary in section.items()}
    assert listed == {name: re.split(r"(?<=\.)\s", command.help)[0] for name, command in top_commands().items()}


@pytest.mark.parametrize(("argument", "status"), [("--help", 0), ("scna", 2)])
def test_help_and_a_misspelt_command_import_no_command(argument, status):
    modules = modules_loaded_by(argument, status=status)
    assert {name for name in modules if ".commands." in name} == {"herbscan.appliance.commands.options"}
    assert not modules & (NOT_FOR_PREDICTING | {"numpy"})


def test_predict_loads_no_database_window_or_typesetter(tea, replay):
    modules = modules_loaded_by("predict", tea, replay.partition(":")[2])
    assert "onnxruntime" in modules
    assert not modules & NOT_FOR_PREDICTING


def test_every_numeric_parameter_refuses_an_underscore():
    def read(command, parameter, text):
        is_list = parameter.nargs != 1 or parameter.multiple
        try:
            value = parameter.process_value(typer.Context(command), [text] if is_list else text)
        except typer.BadParameter:
            return None
        return value[0] if is_list else value

    parameters = [(command, parameter) for command in all_commands() for parameter in command.params]
    numeric = {(pair[0].name, pair[1].name): pair for pair in parameters if read(*pair, "10") == 10}
    assert {("sign", "result_ids"), ("instrument", "lamp_on")} <= numeric.keys()
    assert [name for name, pair in numeric.items() if read(*pair, "1_0") is not None] == []
    assert read(*numeric["emulate", "pace"], "2,5") == 2.5
    assert read(*numeric["simulate", "seed"], str(2**60 + 1)) == 2**60 + 1


@pytest.mark.parametrize(
    ("typed", "cure"),
    [("1_0", "digits only"), ("2,5", "digits only"), ("0", "1 or more"), ("100001", "100000 or less")],
)
def test_an_unusable_number_names_its_option_and_the_cure(typed, cure):
    done = CliRunner().invoke(app, ["queue", "--limit", typed])
    assert done.exit_code == 2
    assert "--limit" in done.stderr
    assert cure in done.stderr


def test_limits_reads_a_decimal_comma_and_refuses_an_underscore(lab):
    def change(typed):
        return CliRunner().invoke(app, ["limits", f"warm_up_min={typed}", "--lab", str(lab.folder), "--json"])

    assert "warm_up_min holds '1_0'" in str(change("1_0").exception)
    assert lab.limit_changes() == []
    assert json.loads(change("2,5").stdout)["warm_up_min"] == 2.5
    assert [change.new for change in lab.limit_changes()] == ["2.5"]


def test_a_misspelt_command_gets_a_suggestion_and_the_version_is_told():
    assert "Did you mean 'scan'" in CliRunner().invoke(app, ["scna"]).stderr
    assert CliRunner().invoke(app, ["--version"]).stdout == f"herbscan {version('herbscan')}\n"


def test_an_unapproved_method_cannot_be_made_the_labs(lab, log_in, tea, replay):
    arguments = ["instrument", "--use", "--instrument", replay, "--method", str(tea), "--user", "admin"]
    done = CliRunner().invoke(app, [*arguments, "--lab", str(lab.folder)], env={"HERBSCAN_PASSWORD": PASSWORD})
    assert "not approved" in str(done.exception)
    assert lab.settings().method == "demo"


def test_a_mistyped_lab_is_not_made_for_a_named_user(tmp_path):
    done = CliRunner().invoke(app, ["scan", "S1", "--lab", str(tmp_path / "typo"), "--user", "manager"])
    assert "There is no lab" in str(done.exception)
    assert not (tmp_path / "typo").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="needs a file name that is not UTF-8")
def test_a_file_name_in_another_encoding_is_no_fault(lab, tmp_path):
    archive = tmp_path / os.fsdecode("备份.hsbackup".encode("gbk"))
    assert "Wrote" in run("herbscan", "backup", archive, "--lab", lab.folder).stdout


def test_a_new_lab_scans_on_the_simulator_and_prints(tmp_path):
    assert "Result 1: sample 007  SIMULATED DRAFT" in run("herbscan", "scan", "007").stdout
    run("herbscan", "report", 1, "-o", tmp_path / "report.pdf")
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")


def test_nothing_falls_back_to_the_simulator(lab, tmp_path):
    lab.save_settings(Settings(instrument=f"replay:{tmp_path / 'gone.csv'}"))
    assert "gone.csv" in run("herbscan", "scan", "S1", "--lab", lab.folder, expect=1).stderr
    assert all_results(lab) == []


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


def test_a_cell_cannot_steer_the_terminal(capsys):
    print_columns([["\x1b[2JTM-1\nTM-2", "天麻"]])
    assert capsys.readouterr().out == "\\x1b[2JTM-1\\nTM-2  天麻\n"

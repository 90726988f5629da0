"""The benchmarks cover the product. Nothing is timed here."""

import re
from importlib import import_module

import pytest
from typer.main import get_command

from herbscan.appliance.cli import app as herbscan
from herbscan.training.cli import app as herbscan_train
from tests.benchmarks.suites import ROOT, USUAL
from tests.benchmarks.timing import run


def listed(name):
    return [line for suite in USUAL for line in getattr(import_module(f"tests.benchmarks.{suite}"), name, ())]


def commands_under(name, command):
    if not hasattr(command, "commands"):
        return [name]
    words = command.list_commands(None)
    return [leaf for word in words for leaf in commands_under(f"{name} {word}", command.get_command(None, word))]


@pytest.mark.parametrize(("program", "app"), [("herbscan", herbscan), ("herbscan-train", herbscan_train)])
def test_every_command_is_in_a_suite(program, app):
    lines, commands = listed("COMMANDS"), commands_under(program, get_command(app))
    assert len(commands) >= 10
    assert [own for own in commands if not any(f"{line} ".startswith(f"{own} ") for line in lines)] == []


def test_every_documented_function_is_in_a_suite():
    documented = re.findall(r"^\| `(\w+)\((?:method|data)", (ROOT / "docs/python.md").read_text("utf-8"), re.MULTILINE)
    assert "predict" in documented
    assert set(documented) <= {statement.partition("(")[0] for statement in listed("CALLS")}


@pytest.mark.parametrize("line", ["python -c 'raise SystemExit(3)'", "python -c pass -o absent.csv"])
def test_a_command_that_fails_or_writes_nothing_gives_no_figure(line, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RuntimeError, match="failed or wrote nothing"):
        run(line)

import json

import pytest

from tests.support import run
from tests.training.tables import AXIS, fit, made_up_table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validate")
    fit(folder, made_up_table(), "--origin", "site", "--content", "oil", "--content", "water", "--recipe", "pls")
    return folder


def validate(folder, table, *options, expect=0):
    table.to_csv(folder / "new.csv", index=False)
    return run("herbscan-train", "validate", "method.hsm", "new.csv", "--json", *options, cwd=folder, expect=expect)


def test_new_samples_with_faults_are_counted_named_and_printed(folder):
    table = made_up_table(seed=1).drop(columns="water")
    table.loc[0, AXIS[5]], table.loc[1, "site"] = None, "Elsewhere"
    table.loc[30:, "oil"] += 1
    record = json.loads(validate(folder, table, "--report", "new.pdf", "--language", "zh").stdout)
    assert (record["samples"], list(record["invalid"]), record["unknown_origins"]) == (59, ["S1-0"], {"Elsewhere": 1})
    kinds = {finding["kind"] for finding in record["findings"]}
    assert {"sep_exceeded", "biased", "untested"} <= kinds
    assert not {"training_samples", "training_ids"} & kinds
    assert (folder / "new.pdf").read_bytes().startswith(b"%PDF")


def test_training_samples_are_known_when_renamed_and_rounded(folder):
    table = made_up_table().round(4).assign(sample_id=[f"N{row}" for row in range(60)])
    first = json.loads(validate(folder, table).stdout)["findings"][0]
    assert (first["kind"], len(first["samples"])) == ("training_samples", 60)


@pytest.mark.parametrize(("options", "start"), [([], "错误"), (["--language", "en"], "Error")])
def test_the_environment_chooses_the_language_unless_the_option_does(folder, monkeypatch, options, start):
    monkeypatch.setenv("HERBSCAN_LANGUAGE", "zh")
    assert validate(folder, made_up_table().assign(simulated=True), *options, expect=1).stderr.startswith(start)


def test_simulated_samples_cannot_validate_a_real_method(folder):
    assert "is simulated" in validate(folder, made_up_table(seed=1).assign(simulated=True), expect=1).stderr


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({"water": lambda table: table.water + 2}, "Validation FAILED for: water."),
        ({"oil": None, "water": None, "site": None}, "NOTHING was validated"),
    ],
)
def test_the_terminal_ends_with_the_outcome(folder, changes, outcome):
    made_up_table(seed=1).assign(**changes).to_csv(folder / "new.csv", index=False)
    done = run("herbscan-train", "validate", "method.hsm", "new.csv", cwd=folder)
    assert done.stdout.splitlines()[-1].startswith(outcome)

import inspect
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from typer.main import get_command

from herbscan.appliance.api import predict
from herbscan.drivers.files import read_tables
from herbscan.drivers.files.in_memory import sources_of
from herbscan.training import api
from herbscan.training.cli import app
from tests.support import run
from tests.training import tables
from tests.training.tables import AXIS, made_up_table

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")
TABLE = made_up_table(30, scans=2)


@pytest.fixture(scope="module")
def by_command(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    done = tables.fit(folder, TABLE, "--content", "oil", "--origin", "site", "--recipe", "pls", "--json")
    return folder, json.loads(done.stdout)


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL):
        exec(example, names)
    assert names["record"]["contents"]["oil"]["statistics"]["r2"] > 0.9
    assert names["checked"]["contents"]["oil"]["line"]["intercept"] == pytest.approx(0.5, abs=0.1)
    assert names["scores"].mean() > 0.9


def test_the_manual_names_every_public_name_and_argument():
    for name in api.__all__:
        assert f"`{name}" in PAGE
    for function in (predict, *filter(inspect.isfunction, (getattr(api, name) for name in api.__all__))):
        row = next(line for line in PAGE.splitlines() if line.startswith(f"| `{function.__name__}("))
        assert set(inspect.signature(function).parameters) - {"options"} <= set(re.findall(r"\w+", row)) | (
            {"reference", "origin", "contents", "group", "preset", "config", "seed"} if "…" in row else set()
        )


def test_fit_gives_the_commands_file_and_record(by_command, tmp_path):
    folder, record = by_command
    assert api.fit(folder / "train.csv", tmp_path / "a.hsm", contents="oil", origin="site", recipe="pls") == record
    assert (tmp_path / "a.hsm").read_bytes() == (folder / "method.hsm").read_bytes()


def test_predict_answers_with_the_method_that_is_in_the_file_now(by_command, tmp_path):
    table, method = by_command[0] / "train.csv", tmp_path / "a.hsm"
    method.write_bytes((by_command[0] / "method.hsm").read_bytes())
    assert predict(method, table, all_values=True)[0]["origin"]
    api.fit(table, method, contents="oil", recipe="pls")
    assert predict(method, table, all_values=True)[0]["origin"] is None


def test_fit_warns_of_a_stand_in_as_the_command_does(tmp_path):
    with pytest.warns(UserWarning, match="pls learns the contents") as caught:
        api.fit(TABLE, tmp_path / "a.hsm", contents="oil", recipe="plsda")
    assert caught[0].filename == __file__


def test_the_help_sums_up_each_command_in_its_own_words_without_loading_it(tmp_path):
    group = get_command(app)
    for entry, summary in group.sections["Commands"].items():
        assert group.get_command(None, entry.partition(":")[2]).help.startswith(summary)
    script = (
        "import sys; from herbscan.training.cli import app; app(['--help'], standalone_mode=False);"
        "print({'numpy', 'pydantic'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).endswith("set()\n")
    assert "'explore'" in run("herbscan-train", "explor", cwd=tmp_path, expect=2).stderr


def test_explore_takes_every_fixed_chain(by_command):
    explore = "herbscan-train", "explore", "train.csv", "--map", "pca", "--json", "--chain", "joined"
    assert json.loads(run(*explore, cwd=by_command[0]).stdout)["chain"] == "joined"


def test_arrays_frames_and_paths_give_the_same_answers(by_command):
    method, path = by_command[0] / "method.hsm", by_command[0] / "train.csv"
    expected = predict(method, path)
    assert [row["oil"] for row in expected] == pytest.approx(tables.predict(by_command[0], TABLE).oil.tolist())
    indexed = TABLE.set_index("sample_id")
    for data in [str(path)], TABLE, indexed, indexed.rename_axis(None), api.Scans(TABLE[AXIS], AXIS, TABLE.sample_id):
        assert predict(method, data) == expected
    assert predict(method, api.Scans(TABLE[AXIS].to_numpy()[0], AXIS))[0]["scans"] == 1


LAYOUTS = {
    "plain": TABLE,
    "gaps": TABLE.assign(**{"oil": TABLE.oil.where(TABLE.index > 3)}).replace({TABLE[AXIS[3]][5]: np.nan}),
    "a row of means": pd.concat([TABLE, TABLE[AXIS].mean().to_frame().T.assign(sample_id="mean")]),
    "a blank row": TABLE.reindex([*range(9), -1, *range(9, 60)]),
    "no IDs": TABLE[AXIS],
    "missing IDs": TABLE.assign(sample_id=TABLE.sample_id.where(TABLE.index > 1)),
    "dates and flags": TABLE.assign(day=pd.Timestamp("2030-01-02"), simulated=True, lot=pd.array([7, None] * 30)),
    "a unit in the headers": TABLE.rename(columns={point: f"{point} nm" for point in AXIS}),
    "text in a spectrum": TABLE.astype({AXIS[2]: object}).replace({TABLE[AXIS[2]][5]: "overflow"}),
    "down the columns": TABLE[::2].set_index("sample_id")[AXIS].T.rename_axis("wavelength").reset_index(),
    "features": TABLE[["sample_id", "site", "oil"]],
    "longer than the head": pd.concat([TABLE] * 6),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_frame_is_read_as_its_file_is(layout, tmp_path):
    def contents(table):
        spectra = table.spectra and (table.spectra.axis, table.spectra.values, table.spectra.unit)
        messages = [re.sub(r"line (?=\d)", "row ", text) for text in (*table.problems.values(), *table.warnings)]
        return table.ids, table.columns, table.sources, spectra, list(table.problems), messages

    LAYOUTS[layout].to_csv(tmp_path / "data", index=False)
    from_memory = read_tables(sources_of(LAYOUTS[layout], "data"))
    np.testing.assert_equal(contents(from_memory), contents(read_tables([tmp_path / "data"])))


def test_a_frame_trains_the_method_that_its_file_does(by_command, tmp_path):
    spectra, sheet = TABLE.drop(columns="oil"), TABLE[["sample_id", "oil"]].drop_duplicates()
    record = api.fit(spectra, tmp_path / "a.hsm", reference=sheet, contents="oil", origin="site", recipe="pls")
    assert (record["contents"], record["origin"]) == (by_command[1]["contents"], by_command[1]["origin"])


def test_large_arrays_need_no_temporary_folder_and_are_left_unchanged(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    values = np.random.default_rng(0).random((2000, 500))
    values[7, 7] = np.inf
    table = read_tables(sources_of(api.Scans(values, np.arange(1000, 1500)), "data"))
    assert (list(table.problems), values[7, 7]) == ([7], np.inf)
    assert np.array_equal(table.spectra.values[8:], values[8:])


def test_gaps_in_arrays_are_gaps(by_command):
    oil, values = TABLE.oil.to_numpy().copy(), TABLE[AXIS].to_numpy().copy()
    oil[:4], values[-1, 3] = np.nan, np.nan
    with pytest.warns(UserWarning, match="."):
        record = api.validate(by_command[0] / "method.hsm", api.Scans(values, AXIS, TABLE.sample_id, {"oil": oil}))
    assert (list(record["invalid"]), record["contents"]["oil"]["statistics"]["samples"]) == (["S0-29"], 27)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.zeros((3, 80)), "Scans"),
        ([], "Scans"),
        (api.Scans(np.zeros((80, 3)), AXIS), "shape"),
        (api.Scans(np.zeros((3, 80)), AXIS, ids=["a"]), "sample_id has"),
        (pd.DataFrame({"sample_id": ["a"], "colour": [1]}), "wavelength"),
        ("absent.csv", "absent.csv"),
    ],
)
def test_bad_data_gets_a_clear_error(by_command, data, message):
    with pytest.raises(api.HerbscanError, match=message):
        predict(by_command[0] / "method.hsm", data)


def test_compare_and_explore_give_the_commands_records(by_command, tmp_path):
    path = by_command[0] / "train.csv"
    compared = run("herbscan-train", "compare", path, "--content", "oil", "--recipe", "pls", "--json", cwd=tmp_path)
    assert api.compare(path, contents="oil", recipes="pls").keys() == json.loads(compared.stdout).keys()
    explored = run("herbscan-train", "explore", path, "--origin", "site", "--map", "pca", "--json", cwd=tmp_path)
    assert api.explore(path, origin="site", maps="pca", output=tmp_path / "a.pdf") == json.loads(explored.stdout)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_prediction_imports_no_training_library_and_no_qt(by_command):
    script = (
        "import sys; from herbscan.appliance.api import predict; predict('method.hsm', 'train.csv');"
        "print({'herbscan.training', 'sklearn', 'scipy', 'onnx', 'pandas', 'PySide6'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=by_command[0], text=True) == "set()\n"

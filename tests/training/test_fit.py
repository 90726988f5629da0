"""`herbscan-train fit`, and `herbscan predict` with what it makes."""

import json
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from herbscan.models.method_file import load_method
from herbscan.training import fit as fitting
from herbscan.training.recipes import find_recipe
from tests.support import run
from tests.training.studies import study_of
from tests.training.tables import AXIS, fit, made_up_table, predict

PLS = ("--recipe", "pls")
NEW = made_up_table(150, seed=1)


@pytest.mark.parametrize("recipe", [*run("herbscan-train", "recipes").stdout.split(), "lssvm:strategy=ensemble"])
def test_each_recipe_learns_origin_and_contents_with_gaps(tmp_path, recipe):
    table = made_up_table()
    table.loc[::3, "water"] = np.nan
    options = ("--origin", "site", "--content", "oil", "--content", "water", "--recipe", recipe, "--json")
    record = json.loads(fit(tmp_path, table, *options).stdout)
    assert record["contents"]["water"]["usable"]
    # knn averages a few training samples, and 48 lie far apart in two contents and three origins.
    least_r2, least_right, widest = (0.87, 0.95, 3.3) if recipe == "knn" else (0.9, 0.97, 3)
    assert record["contents"]["oil"]["r2_cv"] > least_r2
    assert record["origin"]["accuracy_cv"] > 0.9

    found = predict(tmp_path, NEW).dropna(subset="oil")
    truth = NEW.loc[found.index]
    assert len(found) > 120
    assert (found.origin == truth.site).mean() > least_right
    assert truth.oil.between(found.oil_low, found.oil_high).mean() > 0.88
    assert (found.oil_high - found.oil_low).median() < widest
    assert not found.simulated.any()


def test_a_classifier_says_what_stood_in_for_it_on_contents(tmp_path):
    options = ("--origin", "site", "--content", "oil", "--recipe", "plsda:strategy=ensemble,chain=d1")
    assert "pls:chain=d1 learns the contents" in fit(tmp_path, made_up_table(30), *options).stderr
    method = load_method(tmp_path / "method.hsm").method
    assert (method.content_recipe, method.origin_recipe) == ("pls:chain=d1", "plsda:chain=d1,strategy=ensemble")


@pytest.mark.parametrize(("recipe", "contents"), [("pls", ["oil"]), ("knn", ["oil"]), ("auto", [])])
def test_progress_ends_at_the_whole(tmp_path, recipe, contents):
    shares = []
    fitting.fit(study_of(tmp_path, made_up_table(20), contents=contents), find_recipe(recipe), advance=shares.append)
    assert sum(shares) == pytest.approx(1)


def test_a_mistake_in_a_recipe_is_wrong_usage(tmp_path):
    assert "search" in fit(tmp_path, made_up_table(30), "--recipe", "svm:search=luck", expect=2).stderr


@pytest.mark.parametrize("recipe", ["auto", "svm"])
def test_the_same_data_and_seed_give_the_same_file(tmp_path, recipe):
    contents = []
    for seed in (1, 1, 2):
        fit(tmp_path, made_up_table(30), "--origin", "site", "--content", "oil", "--recipe", recipe, "--seed", seed)
        contents.append((tmp_path / "method.hsm").read_bytes())
    assert contents[0] == contents[1] != contents[2]


def test_references_are_joined_by_id_not_by_order(tmp_path):
    table = made_up_table(scans=2)
    table[["sample_id", "oil"]].drop_duplicates().sample(frac=1, random_state=0).to_csv(
        tmp_path / "hplc.csv", index=False
    )
    joined = fit(tmp_path, table.drop(columns="oil"), "--reference", "hplc.csv", "--content", "oil", *PLS, "--json")
    inline = fit(tmp_path, table, "--content", "oil", *PLS, "--json")
    assert json.loads(joined.stdout)["contents"] == json.loads(inline.stdout)["contents"]


def test_a_group_never_vouches_for_itself(tmp_path):
    """Portions of one batch share a spectrum and a random value, which only a leak could predict."""
    table = made_up_table(20, scans=5).assign(luck=np.random.default_rng(3).normal(size=20).repeat(5))
    table = table.assign(batch=table.sample_id, sample_id=range(100))
    table[AXIS] += np.random.default_rng(4).normal(0, 0.02, (20, len(AXIS))).repeat(5, axis=0)
    unstated, grouped = (
        json.loads(fit(tmp_path, table, "--content", "luck", *group, "--json").stdout)["contents"]["luck"]
        for group in ((), ("--group", "batch"))
    )
    assert unstated["r2_cv"] < 0.2  # the column is found by its name; held out by row, R² would be over 0.9
    assert grouped["r2_cv"] < 0.2
    assert not grouped["usable"]


def test_an_unknown_origin_is_flagged(tmp_path):
    fit(tmp_path, made_up_table(90), "--origin", "site")
    found = predict(tmp_path, made_up_table(20, seed=2, marks=(1250,)))
    assert (found.status == "out_of_domain").all()
    assert found.origin.isna().all()


def test_two_origins_that_cannot_be_told_apart_are_reported_as_close(tmp_path):
    marks = (1050, 1300, 1300)
    fit(tmp_path, made_up_table(120, marks=marks), "--origin", "site")
    new = made_up_table(60, seed=1, marks=marks)
    found = predict(tmp_path, new).dropna(subset="origin")
    twins = found[new.site[found.index] != "N"]
    assert twins.reason.str.contains("Two origins are close").mean() > 0.8
    assert twins.origin_probability.mean() < 0.7
    assert found.drop(twins.index).origin_probability.median() > 0.95


def test_a_content_beyond_the_calibrated_range_is_withheld(tmp_path):
    table = made_up_table(200)
    fit(tmp_path, table[table.oil < 5], "--content", "oil", *PLS)
    found = predict(tmp_path, NEW[NEW.oil.between(5.9, 6.2)])
    assert found.oil.isna().all()
    assert (found.domain_score > 1).all()
    assert found.reason.str.contains("oil lies beyond the calibrated range").any()


def test_noise_that_a_part_of_the_training_set_has_is_not_flagged(tmp_path):
    def partly_noisy(seed):
        table = made_up_table(150, seed=seed)
        table.loc[::7, AXIS] += np.random.default_rng(seed).normal(0, 0.01, (22, len(AXIS)))
        return table

    fit(tmp_path, partly_noisy(0), "--content", "oil", *PLS)
    assert (predict(tmp_path, partly_noisy(1)).status[::7] == "ok").mean() > 0.5


def test_a_wrong_pack_is_caught_by_a_method_that_saw_no_replicates(tmp_path):
    fit(tmp_path, made_up_table(), "--content", "oil", *PLS)
    assert (predict(tmp_path, made_up_table(100, scans=3, seed=1)).status != "invalid").all()
    north = NEW[NEW.site == "N"]
    mixed_up = north.loc[[north.oil.idxmin(), north.oil.idxmax(), north.oil.idxmin()]].assign(sample_id="A")
    mixed_up.iloc[2, 4:] += 0.001
    found = predict(tmp_path, mixed_up)
    assert found.oil.isna().all()
    assert found.reason[0].startswith("Scan 2 differs from the others")


def test_no_target_makes_an_identity_method(tmp_path):
    fit(tmp_path, made_up_table(marks=(1050,)))
    assert (predict(tmp_path, made_up_table(seed=1, marks=(1050,))).status == "ok").mean() > 0.85
    assert (predict(tmp_path, made_up_table(seed=1, marks=(1300,))).status == "out_of_domain").all()


def test_a_feature_table_trains_and_is_matched_by_column_name(tmp_path):
    def features(table):
        return table[["sample_id", "oil"]].assign(zinc=table[1150], iron=1000 * table[1180], lead=table[1000])

    fit(tmp_path, features(made_up_table()), "--content", "oil")
    found = predict(tmp_path, features(NEW)[["lead", "iron", "sample_id", "zinc"]], "--all-values")
    assert np.corrcoef(found.oil, NEW.oil)[0, 1] > 0.98


CONFIG = """
name = "seed"
version = "3b"
contents = [{ name = "oil", unit = "%" }, { name = "water", unit = "%" }, { name = "both", parts = ["oil", "water"] }]
limits = [{ content = "both", high = 10, example = EXAMPLE }]
"""


@pytest.mark.parametrize(("example", "verdicts"), [("false", {"pass", "confirm", "fail"}), ("true", set())])
def test_real_samples_get_verdicts_from_the_labs_own_limits_only(tmp_path, example, verdicts):
    (tmp_path / "seed.toml").write_text(CONFIG.replace("EXAMPLE", example), encoding="utf-8-sig")
    fit(tmp_path, made_up_table(), "--config", "seed.toml", *PLS)
    found = predict(tmp_path, NEW)
    assert set(found.verdict.dropna()) == verdicts
    np.testing.assert_allclose(found.both, found.oil + found.water)
    assert load_method(tmp_path / "method.hsm").method.version == "3b"


def test_the_printed_preset_trains_as_a_config_and_a_simulated_table_marks_its_method(tmp_path):
    (tmp_path / "own.toml").write_text(run("herbscan-train", "preset", "gastrodia").stdout, encoding="utf-8")
    run("herbscan", "simulate", "--samples", 48, "-o", "sim.csv", cwd=tmp_path)
    run("herbscan-train", "fit", "sim.csv", "--config", "own.toml", *PLS, "-o", "own.hsm", cwd=tmp_path)
    method = load_method(tmp_path / "own.hsm").method
    assert method.simulated
    assert method.content_names == ["GA", "HA", "PE", "PB", "PC", "PA", "GA+HA", "total", "parishins"]
    assert method.product.origins[0].label_zh == "德江"


def with_cell(value, columns=1100):
    table = made_up_table().astype({1100: object})
    table.loc[7, columns] = value
    return table


@pytest.mark.parametrize(
    ("table", "options", "said"),
    [
        (made_up_table(), ("--content", "fat"), "no column fat"),
        (with_cell("oops"), ("--content", "oil"), "oops"),
        (with_cell(np.nan), ("--content", "oil"), "S0-7"),
        (with_cell(0.5, AXIS), ("--content", "oil"), "flat line"),
        (made_up_table(3, scans=9), ("--content", "oil"), "only 3 samples"),
        (made_up_table().assign(oil=2), ("--content", "oil"), "nothing to learn"),
        (made_up_table(marks=(1050,)), ("--origin", "site"), "fewer than two origins"),
        (made_up_table(marks=(1050, 1300)), ("--content", "oil", "--group", "site"), "2 groups"),
        (made_up_table().rename(columns={"oil": "status"}), ("--content", "status"), "second column called status"),
    ],
)
def test_bad_input_gets_one_message_and_keeps_the_earlier_method(tmp_path, table, options, said):
    (tmp_path / "method.hsm").write_text("earlier")
    assert said in fit(tmp_path, table, *options, expect=1).stderr
    assert (tmp_path / "method.hsm").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_mistake_in_the_config_is_named(tmp_path):
    (tmp_path / "seed.toml").write_text('contents = [{ name = "oil", units = "%" }]')
    assert "contents 1 units: no such setting" in fit(tmp_path, NEW, "--config", "seed.toml", expect=1).stderr


def test_without_the_training_libraries_the_extra_is_named(tmp_path):
    script = "import sys; sys.modules['onnx'] = None; from herbscan.training.cli import main; main()"
    command = [sys.executable, "-c", script, "fit", "train.csv", "-o", "m.hsm"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1
    assert "[train]" in done.stderr


def test_ctrl_c_leaves_nothing_behind(tmp_path):
    table = made_up_table(900)
    table.iloc[[*range(900), 0]].to_csv(tmp_path / "train.csv", index=False)
    command = [Path(sys.executable).with_name("herbscan-train"), "fit", "train.csv", "--content", "oil", "-o", "m.hsm"]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job is born ignoring it
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, preexec_fn=heed_ctrl_c) as process:
        assert "Warning" in process.stderr.readline()  # about the copied row, just before training starts
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["train.csv"]

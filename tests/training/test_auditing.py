"""What a chemometrician needs: a stated PLS model, its diagnostics, its description, and a saved test split."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression

from herbscan.appliance.api import predict
from herbscan.models.common.errors import HerbscanError
from herbscan.models.method_file import load_method
from herbscan.models.training_records.validation import stored_validation
from herbscan.training import api
from herbscan.training.validation.report.document import validation_report
from tests.support import run
from tests.training.tables import AXIS, fit, made_up_table

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TABLE, NEW = made_up_table(130, scans=3).assign(instrument="SN-7"), made_up_table(20, seed=1)
IN_RANGES = ((AXIS >= 1060) & (AXIS <= 1220)) | ((AXIS >= 1280) & (AXIS <= 1340))
STATED = "pls:chain=sg11p3d1+cut+snv,ranges=1060-1220+1340-1280,factors=6"


def pretreated(table):
    slopes = savgol_filter(table[AXIS].to_numpy(), 11, 3, deriv=1)[:, IN_RANGES]
    return (slopes - slopes.mean(axis=1, keepdims=True)) / slopes.std(axis=1, keepdims=True)


@pytest.fixture(scope="module")
def stated(tmp_path_factory):
    path = tmp_path_factory.mktemp("stated") / "m.hsm"
    api.fit(TABLE, path, contents="oil", recipe=STATED)
    return path, PLSRegression(6, scale=False).fit(pretreated(TABLE), TABLE.oil)


def printed(path):
    method_file = load_method(path)
    document = validation_report(method_file.method, "", stored_validation(method_file), "en")
    assert document.pdf().startswith(b"%PDF")
    return {part["title"]: part for part in document.data["sections"]}


def test_a_stated_pls_method_gives_scikit_learns_answers(stated):
    path, peer = stated
    found = [row["oil"] for row in predict(path, NEW, all_values=True)]
    assert found == pytest.approx(peer.predict(pretreated(NEW)), rel=1e-5)


def test_its_diagnostics_are_scikit_learns(stated):
    path, peer = stated
    pls = stored_validation(load_method(path)).contents["oil"].pls
    explained = np.sum(peer.x_scores_**2, axis=0) * peer.y_loadings_[0] ** 2
    vip = np.sqrt(IN_RANGES.sum() * (peer.x_weights_**2 @ explained) / explained.sum())
    assert (pls.factors, list(pls.positions)) == (6, AXIS[IN_RANGES].tolist())
    assert pls.regression_vector == pytest.approx(peer.coef_[0], rel=1e-3)
    assert pls.vip == pytest.approx(vip, rel=1e-3)
    assert np.abs(pls.loadings[1]) == pytest.approx(
        abs(peer.x_loadings_[:, 1]) / np.linalg.norm(peer.x_loadings_[:, 1]), rel=1e-3
    )
    means = pretreated(TABLE.groupby("sample_id", sort=False)[list(AXIS)].mean())
    q = np.sum((means - peer.inverse_transform(peer.transform(means))) ** 2, axis=1)
    assert np.corrcoef(q, pls.q)[0, 1] > 0.9999
    assert 0.85 < np.mean(np.array(pls.q) < 1) < 1


def test_the_report_describes_the_model(stated):
    sections = printed(stated[0])
    assert dict(sections["The model"]["rows"])["Instrument"] == "SN-7"
    assert sections["Pretreatments"]["rows"] == [("oil", "1st derivative (11 points) → 1060–1220 + 1280–1340 → SNV")]
    assert sections["Calibration"]["headings"][1:] == [
        "Calibrated range",
        "Training samples",
        "PLS factors",
        "Repeatability SD",
    ]
    assert (len(sections["PLS: oil"]["panels"]), len(sections["Predicted against measured"]["panels"])) == (5, 2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("chain=snv+wash", "no step called 'wash'"),
        ("chain=sg10d1", "odd window"),
        ("chain=sg99d1", "needs 101 points"),
        ("chain=snv+cut", "needs ranges"),
        ("ranges=1100", "Cannot read the range"),
        ("ranges=7000-9000", "reaches beyond"),
        ("factors=0", "from 1 to 50"),
        ("factors=30", "too many"),
    ],
)
def test_a_model_that_cannot_be_made_as_stated_is_refused(tmp_path, options, cause):
    with pytest.raises(HerbscanError, match=cause):
        api.fit(NEW, tmp_path / "m.hsm", contents="oil", recipe=f"pls:{options}")


def test_the_model_that_compare_tested_on_a_split_is_the_one_that_fit_saves(tmp_path):
    options = "--content", "oil", "--origin", "site", "--recipe", "pls:ranges=1020-1380", "--split", "spxy", "--json"
    record = json.loads(fit(tmp_path, made_up_table(), *options).stdout)
    compared = json.loads(
        run("herbscan-train", "compare", "train.csv", *options, "--without", "auto", cwd=tmp_path).stdout
    )
    assert (record["samples"], record["test_ids"]) == (45, compared["test_ids"])
    (oil,) = (target for target in compared["targets"] if target["name"] == "oil")
    assert record["test_set"]["contents"]["oil"]["statistics"]["rmsep"] == pytest.approx(
        oil["results"][0]["figures"]["rmse"], rel=1e-4
    )
    assert {"Test set: Errors", "PLS: Origin"} <= printed(tmp_path / "method.hsm").keys()


def test_a_failure_on_the_test_set_counts_against_the_method(tmp_path):
    table = made_up_table().assign(part=["train"] * 40 + ["test"] * 20)
    table.loc[40:, "oil"] += 1
    record = api.fit(table, tmp_path / "m.hsm", contents="oil", recipe="pls", test_column="part")
    assert record["test_set"]["outcome"] == "failed"
    assert ("bad", "Not confirmed", "oil") in printed(tmp_path / "m.hsm")["Conclusion"]["rows"]


def test_a_transferred_methods_report_does_not_show_the_first_instruments_bias(stated, tmp_path):
    second = NEW.copy()
    second[AXIS] = 1.05 * second[AXIS] + 0.02
    api.transfer(stated[0], NEW, second, tmp_path / "second.hsm", instrument="SN-8")
    sections = printed(tmp_path / "second.hsm")
    assert sections["Estimated errors"]["headings"] == ["Content", "RMSECV", "SECV", "R²", "RPD"]
    assert dict(sections["The model"]["rows"])["Instrument"] == "SN-8"


def test_fused_tables_can_be_split_and_described(tmp_path):
    table = made_up_table(40)
    first, second = table.drop(columns=AXIS[40:]), table[["sample_id", *AXIS[40:]]]
    record = api.fit(first, tmp_path / "m.hsm", contents="oil", fuse=[second], recipe="pls", split="duplex")
    assert record["test_set"]["contents"]["oil"]["statistics"]["r2"] > 0.9
    assert "] + [" in printed(tmp_path / "m.hsm")["Pretreatments"]["rows"][0][1]


@pytest.mark.parametrize(
    "wrong",
    [{"recipe": PLSRegression()}, {"recipe": None}, {"config": {"name": "x"}}, {"contents": 3}, {"split": "folds"}],
)
def test_a_wrong_argument_gets_a_message(tmp_path, wrong):
    with pytest.raises(HerbscanError, match=next(iter(wrong)) if "split" not in wrong else "Cannot draw"):
        api.fit(NEW, tmp_path / "m.hsm", **wrong)


def test_a_data_frames_integer_index_is_its_ids(stated):
    def ids(frame):
        return [row["sample_id"] for row in predict(stated[0], frame)]

    spectra = NEW[AXIS].head(4)
    assert ids(spectra.set_axis([412, 7, 93, 5])) == ["412", "7", "93", "5"]
    assert ids(spectra.set_axis([412, 412, 93, 93])) == ["412", "93"]
    assert len(ids(pd.concat([spectra, NEW[AXIS][4:8].reset_index(drop=True)]))) == 8
    assert ids(NEW[2:4]) == ["S1-2", "S1-3"]

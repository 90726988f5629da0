"""Fused methods. Each table alone confuses two origins, and only together do they know all four."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from herbscan.models.common.errors import HerbscanError
from herbscan.models.fusion import FusedGrid, FusedTable
from herbscan.models.grid import Grid
from herbscan.models.kept_samples import kept_samples
from herbscan.models.method_file import load_method
from herbscan.training import api
from herbscan.training.authenticity.mixing import mix, mixing_laws
from tests.support import run
from tests.training.tables import AXIS, band, made_up_table, pair, save, starch_pair

RECIPE = ("--recipe", "knn:select=forest-weighted")


def fit(folder, *options, expect=0):
    arguments = ("fit", "nir.csv", "--fuse", "uv.csv", *options, "-o", "m.hsm", "--json")
    return run("herbscan-train", *arguments, cwd=folder, expect=expect)


def predict(folder, tables, *options):
    save(folder, tables, "new-")
    done = run("herbscan", "predict", "m.hsm", "new-nir.csv", "--fuse", "new-uv.csv", *options, cwd=folder)
    return pd.read_csv(io.StringIO(done.stdout), index_col="sample_id")


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder, (first, second) = tmp_path_factory.mktemp("fused"), pair(64, 0)
    save(folder, (first, second[second.sample_id != "S0-5"]))
    return folder, fit(folder, "--origin", "site", "--content", "oil", *RECIPE)


def test_samples_in_both_tables_are_trained_on_and_the_rest_are_named(trained):
    record = json.loads(trained[1].stdout)
    assert record["samples"] == 63
    assert record["origin"]["accuracy_cv"] > 0.95
    assert "Not in uv.csv: S0-5." in trained[1].stderr
    assert load_method(trained[0] / "m.hsm").method.origin_recipe == RECIPE[1]


def test_new_samples_are_joined_by_id_whatever_their_order_and_case(trained):
    first, second = pair(40, 1)
    found = predict(trained[0], (first, second.assign(sample_id=second.sample_id.str.lower()))).dropna(subset="oil")
    truth = first.groupby("sample_id").first().loc[found.index]
    assert len(found) > 30
    assert (found.origin == truth.site).all()
    assert truth.oil.between(found.oil_low, found.oil_high).mean() > 0.85


def test_a_sample_with_a_fault_in_either_table_gets_no_numbers_and_the_table_is_named(trained):
    first, second = pair(8, 1)
    first, second = first[first.sample_id != "S1-0"], second[second.sample_id != "S1-1"]
    second.loc[second.index[second.sample_id == "S1-2"][1], 300] = np.nan
    second.loc[second.index[second.sample_id == "S1-3"][0], AXIS - 800] += 3000
    second.loc[second.sample_id == "S1-4", 400] += 3000
    found = predict(trained[0], (first, second))
    assert "not in new-nir.csv" in found.reason["S1-0"]
    assert "not in new-uv.csv" in found.reason["S1-1"]
    assert found.reason["S1-2"].startswith("Scan 2 has a gap or a value that is not a usable number at 300")
    assert found.reason["S1-3"].startswith("The scans differ")
    assert found.reason[["S1-2", "S1-3"]].str.endswith("This is in new-uv.csv.").all()
    assert "(uv.csv)" in found.reason["S1-4"]
    faulty = found.loc[[f"S1-{number}" for number in range(5)]]
    assert faulty.status.tolist() == ["invalid"] * 4 + ["out_of_domain"]
    assert faulty[["oil", "origin"]].isna().all(axis=None)
    assert found.drop(faulty.index).oil.notna().any()
    shown = predict(trained[0], (first, second), "--all-values").loc[faulty.index]
    assert shown.oil.notna().tolist() == [False, False, False, True, True]
    assert shown.status.tolist() == faulty.status.tolist()


def test_one_table_short_of_its_usual_scans_is_judged_as_a_single_scan(trained):
    first, second = pair(8, 1)
    means = [table.groupby("sample_id", sort=False).mean(numeric_only=True).reset_index() for table in (first, second)]
    full, short, single = (
        predict(trained[0], tables, "--all-values") for tables in ((first, second), (first, means[1]), means)
    )
    np.testing.assert_allclose(short.oil, full.oil)
    np.testing.assert_allclose(short.domain_score, single.domain_score)
    assert (short.domain_score < 0.99 * full.domain_score).all()  # the limits for single scans are wider
    assert (short.scans == 1).all()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("predict", "m.hsm", "nir.csv"), "fuses 2 tables"),
        (("predict", "m.hsm", "nir.csv", "--fuse", "uv.csv", "--fuse", "uv.csv"), "fuses 2 tables"),
        (("predict", "m.hsm", "uv.csv", "--fuse", "nir.csv"), "uv.csv: The spectra cover"),
        (("predict", "demo", "nir.csv", "--fuse", "uv.csv"), "trained on one table"),
    ],
)
def test_the_wrong_tables_are_refused(trained, arguments, said):
    assert said in run("herbscan", *arguments, cwd=trained[0], expect=1).stderr


def test_a_feature_table_is_fused_without_its_copy_of_the_reference_values(tmp_path):
    first = made_up_table(40)
    second = first[["sample_id", "oil"]].assign(zinc=first.water, iron=np.arange(40) % 7)
    save(tmp_path, (first, second))
    fit(tmp_path, "--content", "oil")
    assert load_method(tmp_path / "m.hsm").method.grid.tables[1].grid.features == ("zinc", "iron")
    found = predict(tmp_path, (first, second[["iron", "sample_id", "zinc"]]), "--all-values")
    assert np.corrcoef(found.oil, first.oil)[0, 1] > 0.98


def test_an_origin_that_the_second_table_lacks_is_not_part_of_the_method(tmp_path):
    first, second = pair(32, 0, scans=(1, 1))
    save(tmp_path, (first, second[~second.sample_id.isin(first.sample_id[first.site == "N"])]))
    assert json.loads(fit(tmp_path, "--origin", "site", "--recipe", "pls").stdout)["origin"]["accuracy_cv"] > 0.95
    assert [origin.name for origin in load_method(tmp_path / "m.hsm").method.product.origins] == ["E", "S", "W"]


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda table: table.assign(sample_id="other-" + table.sample_id), "No ID in uv.csv"),
        (lambda table: table[:6], "only 6 samples"),
        (lambda table: table.replace(table[300].iloc[3], np.nan), "cannot be trained on"),
    ],
)
def test_a_second_table_that_cannot_be_used_is_explained(tmp_path, change, said):
    first, second = pair(20, 0, scans=(1, 1))
    save(tmp_path, (first, change(second)))
    assert said in fit(tmp_path, "--origin", "site", expect=1).stderr


@pytest.fixture(scope="module")
def challenged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("challenged")
    save(folder, pair(48, 0))
    save(folder, starch_pair(9), "starch-")
    fit(folder, "--content", "oil", "--recipe", "pls", "--against", "starch-nir.csv", "--against", "starch-uv.csv")
    return folder


def test_a_material_that_only_the_second_table_shows_is_named_whole_and_in_a_blend(challenged):
    assert (predict(challenged, starch_pair(10)).suspect == "starch").all()
    blends = predict(challenged, starch_pair(11, percent=30))
    assert (blends.suspect == "starch").all()
    assert blends.suspect_percent.between(20, 40).all()


def test_validate_gives_each_sample_the_answer_of_predict_and_counts_foreign_ones(challenged):
    first, second = pair(24, 1)
    second.loc[second.index[second.sample_id == "S1-2"][1], 300] = np.nan
    tables = first, second[second.sample_id != "S1-5"]
    predicted = predict(challenged, tables, "--all-values")
    save(challenged, starch_pair(11, percent=30), "blend-")
    arguments = "new-nir.csv", "--fuse", "new-uv.csv", "--against", "blend-nir.csv", "--against", "blend-uv.csv"
    done = run("herbscan-train", "validate", "m.hsm", *arguments, "--json", cwd=challenged)
    record = json.loads(done.stdout)
    points = record["contents"]["oil"]["points"]
    assert (record["samples"], list(record["invalid"])) == (22, ["S1-2"])
    assert "Not in new-uv.csv: S1-5." in done.stderr
    np.testing.assert_allclose(points["predicted"], predicted.oil[points["ids"]], rtol=1e-3)
    assert [(point["mixtures"], point["named"]) for point in record["specificity"][0]["curve"]] == [(8, 8)]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_update_keeps_both_tables_and_the_foreign_materials(challenged, tmp_path):
    def new_season(samples, seed):
        first, second = pair(samples, seed)
        second[AXIS - 800] += 400 * band(1090)
        return first, second

    old, (first, second), (later, later_second) = challenged / "m.hsm", new_season(10, 2), new_season(20, 3)
    record = api.update(old, first, new := tmp_path / "new.hsm", fuse=[second])
    assert (record["samples"], record["comparison"]["refused_by_old"]) == (58, 10)
    assert load_method(new).method.grid == load_method(old).method.grid
    assert len(kept_samples(load_method(new)).listing.foreign) == 8
    assert api.validate(old, later, fuse=later_second)["flagged_share"] == 1
    tested = api.validate(new, later, fuse=[later_second], against={"starch": list(starch_pair(13))})
    assert tested["specificity"][0]["named"] == 8
    assert not any(finding["kind"] == "taken_for_foreign" for finding in tested["findings"])

    both = [pd.concat(tables) for tables in zip(pair(48, 0), (first, second), strict=True)]
    api.fit(
        both[0], afresh := tmp_path / "afresh.hsm", fuse=both[1:], against=starch_pair(9), contents="oil", recipe="pls"
    )
    expected = api.validate(afresh, later, fuse=[later_second])
    assert tested["flagged_share"] == expected["flagged_share"] < 1
    assert tested["contents"]["oil"]["points"]["predicted"] == pytest.approx(
        expected["contents"]["oil"]["points"]["predicted"], abs=1e-3
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_tables_that_do_not_fit_a_fused_method_are_explained(challenged, tmp_path):
    method, (first, second), (foreign, foreign_second) = challenged / "m.hsm", pair(10, 4), starch_pair(14)
    flat = second.copy()
    flat.loc[flat.index[0], AXIS - 800] = 1.0
    two_materials = foreign.assign(material=["starch", "talc", "talc"] * 8)
    for call, said in [
        (lambda: api.validate(method, first), "fuses 2 tables"),
        (lambda: api.select(first, 3, method=method), "Leave out --method"),
        (lambda: api.validate(method, second, fuse=[first]), "data: The spectra cover"),
        (lambda: api.validate(method, against=foreign), "a file for each"),
        (lambda: api.validate(method, against=[two_materials, foreign_second]), "more than one material"),
        (lambda: api.update(method, first, tmp_path / "new.hsm", fuse=[flat]), "flat line"),
        (lambda: api.update(method, foreign.assign(oil=5), tmp_path / "new.hsm", fuse=[foreign_second]), "foreign"),
    ]:
        with pytest.raises(HerbscanError, match=said):
            call()


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_fused_method_is_adjusted_for_a_bias(challenged, tmp_path):
    (first, second), (later, later_second) = pair(30, 5), pair(30, 6)
    api.adjust(challenged / "m.hsm", first.assign(oil=first.oil + 1), new := tmp_path / "new.hsm", fuse=second)
    tested = api.validate(new, later.assign(oil=later.oil + 1), fuse=later_second)
    assert abs(tested["contents"]["oil"]["statistics"]["bias"]) < 0.15


def test_each_table_of_a_mixture_follows_a_law_that_can_apply_to_it():
    tables = [FusedTable(name=name, grid=Grid(axis=tuple(range(40))), usual_scans=1) for name in ("nir", "raman")]
    grid, product, material = FusedGrid.joining(tables), np.repeat([[0.2, 100]], 40, 1), np.repeat([[1, 300]], 40, 1)
    assert mixing_laws(grid, product, material) == ["linear", "reflectance", "kubelka_munk"]
    mixed = mix("reflectance", grid, product, material, 0.5)
    np.testing.assert_allclose(mixed[0, [0, -1]], [-np.log10((10**-0.2 + 0.1) / 2), 200])

import json
from importlib.util import find_spec

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors

from herbscan.training.explore.clusters import cluster
from herbscan.training.explore.exploration import explore
from herbscan.training.explore.report import exploration_report
from tests.support import run
from tests.training.studies import feature_table, study_of
from tests.training.tables import AXIS, made_up_table


def test_with_no_option_it_writes_a_pdf_and_says_whether_umap_is_there(tmp_path):
    made_up_table(30).to_csv(tmp_path / "herb.csv", index=False)
    done = run("herbscan-train", "explore", "herb.csv", cwd=tmp_path)
    assert ("no UMAP map" in done.stderr) == (find_spec("umap") is None)
    assert (tmp_path / "exploration.pdf").read_bytes().startswith(b"%PDF")


def test_json_says_what_matched_and_sets_a_faulty_scan_aside(tmp_path):
    table = made_up_table(30, scans=2)
    sheet = table[["sample_id", "site", "oil"]].drop_duplicates().replace({"S0-1": "S0-111"})
    table.loc[4, AXIS[3]] = None
    table.drop(columns=["site", "oil", "water"]).to_csv(tmp_path / "herb.csv", index=False)
    sheet.to_csv(tmp_path / "hplc.csv", index=False)
    (tmp_path / "out.csv").write_text("sample_id,reason\nS0-5,mouldy\n")
    options = "--reference hplc.csv --exclude out.csv --map pca --json"
    record = json.loads(run("herbscan-train", "explore", "herb.csv", *options.split(), cwd=tmp_path).stdout)
    matching = record["matching"]
    assert list(matching.pop("faulty")) == ["S0-2"]
    assert matching == {
        "samples": 28,
        "scans": 56,
        "with_value": {"origin": 27, "oil": 27},
        "without_any_value": ["S0-1"],
        "not_in_sheet": ["S0-1"],
        "only_in_sheet": ["S0-111"],
        "excluded": {"S0-5": "mouldy"},
    }
    assert list(record["maps"]) == ["pca"]
    assert [one["origin"] for one in record["mean_spectra"]] == ["N", "S", "W", None]


def test_means_pca_and_heat_map_agree_with_pandas_and_scikit_learn(tmp_path):
    table = made_up_table(45)
    table.loc[3, "oil"] = None
    record = explore(study_of(tmp_path, table, "site", ["oil", "water"]), chain="raw", wanted_maps=())
    means, heat, pca = (
        table.drop(columns="sample_id").groupby("site").mean(),
        record.heat_map,
        PCA(2).fit(table[AXIS].to_numpy()),
    )
    assert np.array([one.mean for one in record.mean_spectra]) == pytest.approx(means[AXIS].to_numpy())
    assert np.array(heat.means) == pytest.approx(
        means.loc[list(heat.rows.labels), list(heat.columns.labels)].to_numpy()
    )
    drawn = record.maps["pca"]
    assert drawn.explained == pytest.approx(pca.explained_variance_ratio_)
    assert abs(np.array([drawn.x, drawn.y]).T) == pytest.approx(abs(pca.transform(table[AXIS].to_numpy())), abs=1e-6)


def test_tsne_keeps_neighbours_together(tmp_path):
    table = made_up_table(45)
    table[AXIS[:10]] += 0.5 * (table[["site"]].to_numpy() == "N")
    drawn = explore(study_of(tmp_path, table, "site"), wanted_maps=["tsne"]).maps["tsne"]
    nearest = NearestNeighbors(n_neighbors=1).fit(np.array([drawn.x, drawn.y]).T).kneighbors()[1][:, 0]
    is_north = (table.site == "N").to_numpy()
    assert (is_north[nearest] == is_north).all()


def test_the_leaves_of_a_cut_tree_are_wards_clusters():
    rows = np.random.default_rng(0).normal(size=(50, 3))
    leaves, links = cluster(rows, 7)
    labels = AgglomerativeClustering(7).fit_predict(rows)
    assert {frozenset(leaf) for leaf in leaves} == {frozenset(np.flatnonzero(labels == own)) for own in range(7)}
    assert len(links) == 6


def test_a_spike_a_wrong_label_and_a_bad_repack_are_named(tmp_path):
    table = made_up_table(90, scans=3)
    assert len(explore(study_of(tmp_path, table, "site"), chain="raw", wanted_maps=()).outliers) <= 0.03 * 90
    table.loc[table.sample_id == "S0-7", AXIS[50]] += 0.05
    table.loc[table.sample_id == "S0-9", "site"] = "W"
    table.loc[60, AXIS] += 0.4
    study = study_of(tmp_path, table, "site")
    record = explore(study, chain="raw", wanted_maps=())
    assert {one.id for one in record.outliers[:3]} >= {"S0-7", "S0-9"}
    assert record.scans_disagree == ("S0-20",)
    assert exploration_report(study.product, record, "zh").pdf().startswith(b"%PDF")


@pytest.mark.parametrize(
    "table",
    [
        made_up_table(10).drop(columns=["site", "oil", "water"]),
        made_up_table(50).drop(columns="site"),
        feature_table(10)[["sample_id", "age"]],
        feature_table(30).assign(ash=1.0, origin=pd.Series(["#a *b*", "$x$ <y>"] * 15)),
    ],
    ids=["spectra alone", "contents alone", "one feature", "markup and a constant"],
)
def test_sparse_and_odd_tables_are_drawn(tmp_path, table):
    study = study_of(tmp_path, table, guess_columns=True)
    record = explore(study, wanted_maps=["tsne"])
    assert len(record.maps["tsne"].x) == len(table)
    assert exploration_report(study.product, record).pdf().startswith(b"%PDF")

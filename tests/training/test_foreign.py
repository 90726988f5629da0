"""Reading the foreign materials of `fit --against`."""

import json

import numpy as np
import pandas as pd
import pytest

from herbscan.drivers.files import ReadOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.method_file import load_method
from herbscan.training.reading.foreign import add_foreign
from tests.training.studies import study_of
from tests.training.tables import AXIS, fit, foreign_table, made_up_table, predict

STARCH = foreign_table("starch", 1240)


def read(folder, *tables, product=None):
    paths = [folder / f"foreign{number}.csv" for number in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    return add_foreign(study_of(folder, made_up_table() if product is None else product), paths, ReadOptions())


def test_materials_are_named_by_column_or_file_and_labelled_by_the_configuration(tmp_path):
    STARCH.to_csv(tmp_path / "fillers.csv", index=False)
    foreign_table("", 1100, samples=1, seed=8).drop(columns="material").to_csv(tmp_path / "chalk.csv", index=False)
    (tmp_path / "herb.toml").write_text('materials = [{ name = "Starch", label_zh = "淀粉" }]', encoding="utf-8")
    options = "--against", "fillers.csv", "--against", "chalk.csv", "--config", "herb.toml", "--json"
    record = json.loads(fit(tmp_path, made_up_table(40), *options).stdout)
    assert [(tested["name"], tested["rejected"]) for tested in record["specificity"]] == [("Starch", 6), ("chalk", 1)]
    findings = {finding["kind"]: finding["values"] for finding in record["findings"]}
    assert findings["few_of_material"]["names"] == "chalk (1)"
    assert load_method(tmp_path / "method.hsm").method.foreign_material("Starch").title("zh") == "淀粉"
    found = predict(tmp_path, foreign_table("starch", 1240, seed=3, percent=20))
    assert (found.suspect == "Starch").all()


def test_materials_may_share_ids_and_copies_count_once(tmp_path):
    copies = STARCH.assign(sample_id=list("abcdef"), material="STARCH")
    study = read(tmp_path, STARCH, copies, foreign_table("chalk", 1100))
    assert np.bincount(study.foreign.material_of_sample).tolist() == [6, 6]
    assert "6 foreign samples repeat" in study.notes[-1]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (STARCH.drop(columns=AXIS[:20]), "covers 1100–1395, which does not hold"),
        (STARCH.drop(columns=AXIS), "no wavelength columns"),
        (STARCH.assign(simulated=True), "only one side is simulated"),
        (STARCH.assign(percent=10), "holds blends"),
        (STARCH.assign(percent="much"), "not a number"),
        (STARCH.assign(material=["starch"] * 5 + [""]), "S9-5 in foreign0.csv has no material"),
        (STARCH.assign(material="Herb"), "the product's own name"),
        (STARCH.mask(STARCH.loc[2, AXIS[7]] == STARCH), "S9-2 in foreign0.csv cannot be trained on"),
        (made_up_table().head(3).round(4).assign(material="thyme"), "copies of the product's own spectra: S0-0"),
        (foreign_table([f"m{number}" for number in range(60)], 1240, samples=60), "60 foreign materials"),
        (pd.concat([STARCH.sample_id, 100 * 10 ** -STARCH[AXIS]], axis=1), "another signal"),
        (pd.concat([STARCH.sample_id, 10 ** -made_up_table(6, seed=2)[AXIS]], axis=1), "another signal"),
    ],
)
def test_what_cannot_be_a_foreign_material_is_refused(tmp_path, table, cause):
    with pytest.raises(HerbscanError, match=cause):
        read(tmp_path, table)

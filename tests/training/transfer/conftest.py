import pytest

from herbscan.training import api
from tests.training.tables import made_up_table

CONFIG = """
origin_column = "site"
contents = [{ name = "oil" }, { name = "water" }, { name = "both", parts = ["oil", "water"] }]
"""


@pytest.fixture(scope="session")
def first_method(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    (folder / "seed.toml").write_text(CONFIG)
    api.fit(made_up_table(90, scans=2), folder / "first.hsm", config=folder / "seed.toml", recipe="pls")
    return folder / "first.hsm"

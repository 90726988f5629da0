import os

import pytest
from hypothesis import settings

from herbscan.models.language import set_language
from tests.support import SHARED

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ["HERBSCAN_LANGUAGE"] = "en"  # for the commands that tests start, whatever the developer's locale
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the public data sets in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def english_reader():
    """A login or a command sets the language for the whole process."""
    set_language("en")


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test may touch the developer's own default lab."""
    home = tmp_path_factory.mktemp("home")
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(variable, str(home / variable))

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.location import locate
from herbscan.appliance.lab.schema import REVISION
from herbscan.appliance.lab.schema.columns import metadata
from herbscan.appliance.lab.schema.review import index_metadata
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.stored_settings import Settings
from herbscan.models.common.errors import HerbscanError
from herbscan.models.method_file import load_method
from herbscan.models.predictor import Predictor
from herbscan.models.spectra import Spectra
from tests.appliance.staff import sql


def test_the_migrations_build_the_schema_that_a_new_lab_has(lab, tmp_path):
    Database(tmp_path / "old", revision="0001").close()
    names = []
    for folder in lab.folder, tmp_path / "old":
        with closing(Database(folder)) as database, database.transaction() as connection:
            context = MigrationContext.configure(connection)
            assert context.get_current_revision() == REVISION
            assert compare_metadata(context, [metadata, index_metadata]) == []
            names.append(set(connection.exec_driver_sql("SELECT type, name FROM sqlite_master")))
    assert names[0] == names[1]


def test_a_lab_is_made_and_opened_without_alembic(tmp_path):
    script = "import sys; from herbscan.appliance.lab.store import Lab; Lab('new'); Lab('new'); print(*sys.modules)"
    assert "alembic" not in subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()


def test_a_result_outlives_its_method_file_and_can_be_recomputed(lab, measure, tea):
    method_file, first = load_method(tea), measure("good")
    tea.unlink()
    with closing(Lab(lab.folder)) as again:
        stored, scans = again.result(first.id), again.scans(first.id)
        recomputed = Predictor(again.method_file(stored.method_sha256)).predict_sample(
            Spectra(scans[0].axis, np.vstack([scan.values for scan in scans]))
        )
    assert stored.answer == recomputed
    assert (stored.method, stored.method_sha256) == (method_file.method, method_file.sha256)
    assert (stored.draft, stored.simulated) == (True, False)


def test_no_table_lets_a_row_change_or_go(lab, measure):
    measure("S1", url="sim:")
    triggers = {name for (name,) in sql(lab, "SELECT name FROM sqlite_master WHERE type = 'trigger'")}
    assert triggers == {
        f"{table.name}_no_{change}" for table in metadata.sorted_tables for change in ("update", "delete")
    }
    for statement in "DELETE FROM results", "UPDATE audit SET author = 'x'":
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            sql(lab, statement)


def test_each_scan_names_its_dark_and_white(lab, measure):
    assert measure("S1", url="sim:").simulated
    roles = sql(
        lab, "SELECT d.role, w.role FROM scans JOIN spectra d ON d.id = dark_id JOIN spectra w ON w.id = white_id"
    )
    assert roles == [("dark", "white")] * 3


def test_a_result_keeps_the_offset_of_the_place_where_it_was_made(lab, measure, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("TZ", "CST-8")
        time.tzset()
        measure("good")
    time.tzset()
    started, now = lab.result(1).started_at, datetime.now(UTC)
    assert started.utcoffset() == timedelta(hours=8)
    assert abs(now - started) < timedelta(minutes=5)


def test_the_latest_setting_counts_and_earlier_ones_stay(lab):
    for name in "A", "B":
        lab.save_settings(Settings(lab_name=name))
    assert lab.settings() == Settings(lab_name="B")
    assert sql(lab, "SELECT value FROM settings") == [("A",), ("B",)]


def test_a_lab_from_a_newer_herbscan_is_refused(lab):
    sql(lab, "UPDATE alembic_version SET version_num = '0999'")
    with pytest.raises(HerbscanError, match=r"newer herbscan.*0999"):
        Lab(lab.folder)


def test_what_is_no_lab_is_refused_and_left_alone(tmp_path):
    damaged = tmp_path / "lab.sqlite"
    damaged.write_text("not a database" * 20)
    for location, cause in (
        (tmp_path, "not a database"),
        (damaged, "Cannot make a lab"),
    ):
        with pytest.raises(HerbscanError, match=cause):
            Lab(location)
    assert damaged.read_text() == "not a database" * 20


@pytest.mark.parametrize(
    "address",
    ["postgresql:///lab", "postgresql://u:secret@", "postgresql://u:secret/lab", "postgres:/u:secret@h/lab",
     "postgresql://u:a@secret@h/lab", "mysql://u:secret@h/lab", "postgresql://u:secret@h"],
)  # fmt: skip
def test_an_unusable_address_is_refused_without_being_repeated(address):
    with pytest.raises(HerbscanError, match="address is not usable") as refusal:
        locate(address)
    assert "secret" not in str(refusal.value)

"""Opening a lab's database, keeping its schema current, and durable transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_data_path
from sqlalchemy import URL, Connection, create_engine, event, inspect, select, text
from sqlalchemy.exc import DBAPIError

from herbscan.appliance.lab import trail
from herbscan.appliance.lab.errors import AccessError, LabError
from herbscan.appliance.lab.schema import REVISION, accounts

FILE_NAME = "lab.sqlite"
BUSY_TIMEOUT_S = 15


__all__ = ["Database", "LabError", "has_lab", "lab_folder"]


def lab_folder(location: str | Path | None) -> Path:
    if "://" in str(location):  # the URL is not echoed, since it may hold a password
        raise LabError("This herbscan keeps a lab in a folder, not on a database server. Give --lab a folder.")
    return Path(location).expanduser() if location else user_data_path("herbscan", appauthor=False) / "lab"


def has_lab(folder: Path) -> bool:
    try:
        return (folder / FILE_NAME).exists()
    except OSError as error:
        raise LabError(
            f"Cannot look into {folder}: {error.strerror}. Give --lab a folder that you may read."
        ) from error


class Database:
    def __init__(self, location: str | Path | None) -> None:
        self.folder = folder = lab_folder(location)
        self.place = str(folder)
        self.author: str | None = None
        self.path = folder / FILE_NAME
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise LabError(
                f"Cannot make a lab in {folder}: {error.strerror}. Give --lab a folder that you may write to."
            ) from error
        url = URL.create("sqlite", database=str(self.path.absolute()))
        self._engine = create_engine(url, connect_args={"timeout": BUSY_TIMEOUT_S, "isolation_level": None})
        event.listen(self._engine, "connect", _make_durable)
        with self.transaction() as connection:
            is_current = self._revision(connection) == REVISION
        if not is_current:
            self._migrate()

    @contextmanager
    def transaction(
        self, *, writes: bool = False, unattended: bool = False, on_behalf_of: str | None = None
    ) -> Iterator[Connection]:
        if writes and not (unattended or on_behalf_of or self.author) and self.has_accounts():
            raise AccessError("This lab has accounts. Log in first; a command takes --user NAME.")
        try:
            with self._engine.begin() as connection:
                # A writer takes the lock first, so that two of them queue instead of deadlocking.
                connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                connection.info[trail.PENDING] = trail.Pending(on_behalf_of or self.author)
                yield connection
                trail.seal(connection)
        except DBAPIError as error:
            raise LabError(
                f"Cannot {'write to' if writes else 'read'} the lab in {self.folder}: {error.orig}. Check that the "
                f"disk has room and that you may write to the folder; if {FILE_NAME} is damaged, restore a copy."
            ) from error

    def has_accounts(self) -> bool:
        with self.transaction() as connection:
            return connection.scalar(select(accounts.c.id).limit(1)) is not None

    def close(self) -> None:
        self._engine.dispose()

    def _revision(self, connection: Connection) -> str | None:
        tables = inspect(connection).get_table_names()
        if not tables:
            return None
        if "alembic_version" not in tables:
            raise LabError(f"{self.path} is not a herbscan lab. Give --lab another folder.")
        revision = str(connection.scalar(text("SELECT version_num FROM alembic_version")))
        if revision > REVISION:  # revisions are zero-padded numbers
            raise LabError(
                f"The lab in {self.folder} was written by a newer herbscan: it has format {revision}, and this one "
                f"reads up to {REVISION}. Upgrade herbscan."
            )
        return revision

    def _migrate(self) -> None:
        from alembic import command  # slow to import, and needed once in a release
        from alembic.config import Config

        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with self.transaction(writes=True, unattended=True) as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _make_durable(connection: sqlite3.Connection, _record: object) -> None:
    # The rollback journal, unlike WAL, leaves every committed record in the one file that people will copy.
    connection.execute("PRAGMA synchronous = EXTRA")
    connection.execute("PRAGMA foreign_keys = ON")

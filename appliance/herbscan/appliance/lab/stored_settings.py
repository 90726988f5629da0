"""The settings as stored. Each change is a new row, and the latest row of a name is in force.

A row that names a bench holds for that bench alone, and outranks those that name none.
"""

import hashlib
import os
import platform
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import chain, repeat
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, or_, select

from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.location import data_folder
from herbscan.appliance.lab.rows import add, stamp
from herbscan.appliance.lab.schema import settings
from herbscan.appliance.records.typed_text import one_line
from herbscan.models.language import _
from herbscan.models.method_file import DEMO

LIMIT_PREFIX = "limit."  # begins the names of the instrument limits
OF_A_BENCH = "instrument", "instrument_name", "method", "worklist_folder"  # and the instrument limits
BENCH_VARIABLE = "HERBSCAN_BENCH"
SIMULATOR_URL = "sim:"


class BenchInstrument(NamedTuple):
    """An instrument's URL, and the lab's own name for it."""

    url: str
    name: str = ""


@dataclass(frozen=True)
class Settings:
    """This bench's instruments and method, and the lab's letterhead.

    `instrument` and `instrument_name` have one line for each instrument.
    `method` is the one that was chosen last, as the word `demo` or a hash. Its product is the bench's default.
    """

    instrument: str = SIMULATOR_URL
    method: str = DEMO
    lab_name: str = ""
    lab_address: str = ""
    instrument_name: str = ""

    @property
    def instruments(self) -> list[BenchInstrument]:
        urls = self.instrument.split("\n")
        return list(map(BenchInstrument, urls, chain(self.instrument_name.split("\n"), repeat(""))))

    def with_instruments(self, instruments: Sequence[BenchInstrument]) -> "Settings":
        urls = "\n".join(one_line(_("Instrument"), url) if "\n" in url else url for url, _name in instruments)
        names = "\n".join(one_line(_("Instrument name"), name) for _url, name in instruments)
        return replace(self, instrument=urls, instrument_name=names.rstrip("\n"))

    def name_of(self, url: str) -> str:
        """Return the lab's name for an instrument. It keeps it when only the options of its URL differ."""
        alike = [saved for saved in self.instruments if saved.url.partition("?")[0] == url.partition("?")[0]]
        options = set(re.split(r"[?&]", url))
        best = max(alike, key=lambda saved: len(options.intersection(re.split(r"[?&]", saved.url))), default=None)
        return best.name if best else ""


class LimitChange(NamedTuple):
    """One recorded change of an instrument limit."""

    at: datetime
    name: str
    old: str
    new: str
    reason: str


def bench_name(database: Database) -> str:
    """Return this bench's name. A lab in a folder has one bench, which needs none, unless `HERBSCAN_BENCH` gives it."""
    if (named := one_line(BENCH_VARIABLE, os.environ.get(BENCH_VARIABLE, ""))) or not database.is_on_server:
        return named
    return f"{platform.node()}-{hashlib.sha256(os.fsencode(data_folder())).hexdigest()[:4]}"


def setting_rows(database: Database, *conditions: ColumnElement[bool]) -> list[Row[Any]]:
    """List the rows that apply to this bench, in the order in which they outrank each other: the last is in force."""
    applies = or_(settings.c.bench.is_(None), settings.c.bench == bench_name(database))
    query = select(settings).where(applies, *conditions).order_by(settings.c.bench.is_not(None), settings.c.id)
    with database.transaction() as connection:
        return list(connection.execute(query))


def latest_settings(database: Database) -> dict[str, str]:
    """Return the current text of each setting that has ever been changed."""
    return {row.name: row.value for row in setting_rows(database)}


def add_setting(connection: Connection, database: Database, name: str, value: str, reason: str | None = None) -> None:
    """Store a setting, for this bench if it is one that belongs to a bench."""
    bench = bench_name(database) if name in OF_A_BENCH or name.startswith(LIMIT_PREFIX) else ""
    add(connection, settings, name=name, value=value, reason=reason, bench=bench or None, **stamp())

"""The lab's tables. Rows are only ever added; a change here needs a migration."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

from herbscan.models.language import N_

MIGRATIONS = Path(__file__).with_name("migrations")
# Alembic would tell us too, but importing it takes longer than opening the lab.
REVISION: str = max(
    revision
    for path in MIGRATIONS.glob("versions/*.py")
    for revision in re.findall(r'^revision = "(\d{4})"', path.read_text(encoding="utf-8"), re.MULTILINE)
)

metadata = MetaData()
RowId = BigInteger().with_variant(Integer, "sqlite")  # SQLite numbers only an INTEGER key by itself


def stamp_columns() -> tuple[Column[Any], ...]:
    """When a row was added, as `rows.stamp` fills it in."""
    return Column("at_utc", DateTime, nullable=False), Column("utc_offset_min", Integer, nullable=False)


settings = Table(
    "settings",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("name", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("reason", Text),
    info={"title": N_("Setting")},
)

methods = Table(
    "methods",
    metadata,
    Column("sha256", String(64), primary_key=True),
    Column("content", LargeBinary, nullable=False),
    info={"title": N_("Method file")},
)

axes = Table(
    "axes",
    metadata,
    Column("sha256", String(64), primary_key=True),
    Column("unit", Text, nullable=False),
    Column("features", JSON, nullable=False),
    Column("points", LargeBinary, nullable=False),
    info={"title": N_("Axis")},
)

spectra = Table(
    "spectra",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("role", Text, nullable=False),
    Column("axis_sha256", ForeignKey("axes.sha256"), nullable=False),
    Column("signal", Text, nullable=False),
    Column("source", Text, nullable=False),
    Column("readings", LargeBinary, nullable=False),
    info={"title": N_("Spectrum")},
)

results = Table(
    "results",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("at_utc", DateTime, nullable=False, index=True),
    Column("utc_offset_min", Integer, nullable=False),
    Column("sample_id", Text, nullable=False, index=True),
    Column("declared_origin", Text, nullable=False),
    Column("method_sha256", ForeignKey("methods.sha256"), nullable=False),
    Column("instrument_url", Text, nullable=False),
    Column("instrument_model", Text, nullable=False),
    Column("instrument_serial", Text, nullable=False, index=True),
    Column("planned_scans", Integer, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("draft", Boolean, nullable=False),
    Column("software_version", Text, nullable=False),
    Column("gates", JSON, nullable=False),
    info={"title": N_("Sample begun")},
)

scans = Table(
    "scans",
    metadata,
    Column("result_id", ForeignKey("results.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("spectrum_id", ForeignKey("spectra.id"), nullable=False),
    Column("dark_id", ForeignKey("spectra.id")),
    Column("white_id", ForeignKey("spectra.id")),
    Column("replaces", Integer),
    info={"title": N_("Scan")},
)

endings = Table(
    "endings",
    metadata,
    Column("result_id", ForeignKey("results.id"), primary_key=True),
    *stamp_columns(),
    Column("answer", Text),
    Column("interruption", Text),
    info={"title": N_("Sample ended")},
)

logbook = Table(
    "logbook",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("model", Text, nullable=False),
    Column("serial", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("kind", Text, nullable=False),
    Column("details", JSON, nullable=False),
    Column("spectrum_id", ForeignKey("spectra.id")),
    Column("dark_id", ForeignKey("spectra.id")),
    Column("white_id", ForeignKey("spectra.id")),
    Index("ix_logbook_kind", "kind", "serial", "id"),
    info={"title": N_("Instrument")},
)

audit = Table(
    "audit",
    metadata,
    Column("number", RowId, primary_key=True, autoincrement=False),
    Column("at_utc", DateTime, nullable=False, index=True),
    Column("utc_offset_min", Integer, nullable=False),
    Column("author", Text, index=True),
    Column("table_name", Text, nullable=False, index=True),
    Column("row_key", Text, nullable=False),
    Column("row_sha256", String(64), nullable=False),
    Column("result_id", RowId, index=True),
    Column("sample_id", Text, index=True),
    Column("sha256", String(64), nullable=False),
    Index("ix_audit_row", "table_name", "row_key"),
)

accounts = Table(
    "accounts",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("name", Text, nullable=False, index=True),
    Column("change", Text, nullable=False),
    Column("full_name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("language", Text, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("password_hash", Text, nullable=False),
    Column("must_change_password", Boolean, nullable=False),
    Column("reason", Text),
    info={"title": N_("Account")},
)

events = Table(
    "events",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("kind", Text, nullable=False),
    Column("subject", Text, nullable=False),
    Column("details", JSON, nullable=False),
    Index("ix_events_kind", "kind", "subject", "id"),
    info={"title": N_("Event")},
)


def all_tables() -> list[Table]:
    """Those above and those of every `*_tables.py` beside this file, each after the tables that it refers to."""
    for path in sorted(Path(__file__).parent.glob("*_tables.py")):
        import_module(f"{__package__}.{path.stem}")
    return metadata.sorted_tables


def record_tables() -> list[Table]:
    """Those whose every row has an entry in the trail."""
    return [table for table in all_tables() if table is not audit]

"""The first lab format."""

from alembic import op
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
    String,
    Text,
)

revision = "0001"
down_revision = None

RowId = BigInteger().with_variant(Integer, "sqlite")


def upgrade() -> None:
    op.create_table(
        "settings",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("name", Text, nullable=False),
        Column("value", Text, nullable=False),
        Column("reason", Text),
    )
    op.create_table(
        "methods",
        Column("sha256", String(64), primary_key=True),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "axes",
        Column("sha256", String(64), primary_key=True),
        Column("unit", Text, nullable=False),
        Column("features", JSON, nullable=False),
        Column("points", LargeBinary, nullable=False),
    )
    op.create_table(
        "spectra",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("role", Text, nullable=False),
        Column("axis_sha256", String(64), ForeignKey("axes.sha256"), nullable=False),
        Column("signal", Text, nullable=False),
        Column("source", Text, nullable=False),
        Column("readings", LargeBinary, nullable=False),
    )
    op.create_table(
        "results",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False, index=True),
        Column("utc_offset_min", Integer, nullable=False),
        Column("sample_id", Text, nullable=False, index=True),
        Column("declared_origin", Text, nullable=False),
        Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False),
        Column("instrument_url", Text, nullable=False),
        Column("instrument_model", Text, nullable=False),
        Column("instrument_serial", Text, nullable=False, index=True),
        Column("planned_scans", Integer, nullable=False),
        Column("simulated", Boolean, nullable=False),
        Column("draft", Boolean, nullable=False),
        Column("software_version", Text, nullable=False),
        Column("gates", JSON, nullable=False),
    )
    op.create_table(
        "scans",
        Column("result_id", RowId, ForeignKey("results.id"), primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("spectrum_id", RowId, ForeignKey("spectra.id"), nullable=False),
        Column("dark_id", RowId, ForeignKey("spectra.id")),
        Column("white_id", RowId, ForeignKey("spectra.id")),
        Column("replaces", Integer),
    )
    op.create_table(
        "endings",
        Column("result_id", RowId, ForeignKey("results.id"), primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("answer", Text),
        Column("interruption", Text),
    )
    op.create_table(
        "logbook",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("model", Text, nullable=False),
        Column("serial", Text, nullable=False),
        Column("simulated", Boolean, nullable=False),
        Column("kind", Text, nullable=False),
        Column("details", JSON, nullable=False),
        Column("spectrum_id", RowId, ForeignKey("spectra.id")),
        Column("dark_id", RowId, ForeignKey("spectra.id")),
        Column("white_id", RowId, ForeignKey("spectra.id")),
        Index("ix_logbook_kind", "kind", "serial", "id"),
    )
    op.create_table(
        "audit",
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
    op.create_table(
        "accounts",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("name", Text, nullable=False, index=True),
        Column("change", Text, nullable=False),
        Column("full_name", Text, nullable=False),
        Column("role", Text, nullable=False),
        Column("language", Text, nullable=False),
        Column("active", Boolean, nullable=False),
        Column("password_hash", Text, nullable=False),
        Column("must_change_password", Boolean, nullable=False),
        Column("reason", Text),
    )
    op.create_table(
        "events",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("kind", Text, nullable=False),
        Column("subject", Text, nullable=False),
        Column("details", JSON, nullable=False),
        Index("ix_events_kind", "kind", "subject", "id"),
    )

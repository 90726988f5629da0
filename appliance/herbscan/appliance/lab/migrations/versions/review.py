"""Samples' details, reviews, reports, method approvals, worklists, calibration sets and the search index."""

from alembic import op
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    String,
    Text,
)

revision = "0002"
down_revision = "0001"

RowId = BigInteger().with_variant(Integer, "sqlite")
Key = Text().with_variant(Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "details",
        Column("result_id", RowId, ForeignKey("results.id"), primary_key=True),
        Column("lot", Text, nullable=False, index=True),
        Column("supplier", Text, nullable=False),
        Column("moisture_percent", Double),
        Column("operator", Text),
        Column("rescan_of", RowId, ForeignKey("results.id")),
        Column("rescan_reason", Text, nullable=False),
    )
    op.create_table(
        "reviews",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("result_id", RowId, ForeignKey("results.id"), nullable=False, index=True),
        Column("sample_id", Text, nullable=False, index=True),
        Column("lot", Text, nullable=False, index=True),
        Column("action", Text, nullable=False),
        Column("author", Text),
        Column("author_name", Text, nullable=False),
        Column("reason", Text, nullable=False),
        Column("field", Text),
        Column("old", Text),
        Column("new", Text),
        Column("record_sha256", String(64)),
    )
    op.create_table(
        "reports",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("number", Integer, nullable=False),
        Column("version", Integer, nullable=False),
        Column("language", Text, nullable=False),
        Column("kind", Text, nullable=False),
        Column("subject", Text, nullable=False),
        Column("state_sha256", String(64), nullable=False),
        Column("signed", Boolean, nullable=False),
        Column("simulated", Boolean, nullable=False),
        Column("author", Text),
        Column("reason", Text, nullable=False),
        Column("sha256", String(64), nullable=False),
        Column("content", LargeBinary, nullable=False),
        Index("ix_reports_number", "number", "version", "language", unique=True),
        Index("ix_reports_subject", "kind", "subject"),
    )
    op.create_table(
        "report_results",
        Column("report_id", RowId, ForeignKey("reports.id"), primary_key=True),
        Column("result_id", RowId, ForeignKey("results.id"), primary_key=True, index=True),
    )
    op.create_table(
        "method_steps",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False, index=True),
        Column("stage", Text, nullable=False),
        Column("author", Text),
        Column("author_name", Text, nullable=False),
        Column("reason", Text, nullable=False),
    )
    op.create_table(
        "worklists",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("source", Text, nullable=False),
        Column("entries", JSON, nullable=False),
    )
    op.create_table(
        "logos",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "collected",
        Column("id", RowId, primary_key=True),
        Column("at_utc", DateTime, nullable=False),
        Column("utc_offset_min", Integer, nullable=False),
        Column("set_name", Text, nullable=False),
        Column("sample_id", Text, nullable=False),
        Column("lot", Text, nullable=False),
        Column("supplier", Text, nullable=False),
        Column("declared_origin", Text, nullable=False),
        Column("moisture_percent", Double),
        Column("rescan_reason", Text, nullable=False),
        Column("instrument_model", Text, nullable=False),
        Column("instrument_serial", Text, nullable=False),
        Column("simulated", Boolean, nullable=False),
        Column("gates", JSON, nullable=False),
        Index("ix_collected_set", "set_name", "sample_id"),
    )
    op.create_table(
        "collected_scans",
        Column("collected_id", RowId, ForeignKey("collected.id"), primary_key=True),
        Column("number", Integer, primary_key=True),
        Column("spectrum_id", RowId, ForeignKey("spectra.id"), nullable=False),
        Column("dark_id", RowId, ForeignKey("spectra.id")),
        Column("white_id", RowId, ForeignKey("spectra.id")),
        Column("completes", Boolean, nullable=False),
    )
    op.create_table(
        "standings",
        Column("place", RowId, primary_key=True, autoincrement=False),
        Column("result_id", RowId, nullable=False, index=True),
        Column("sample", Key, nullable=False),
        Column("lot", Key, nullable=False),
        Column("supplier", Key, nullable=False),
        Column("outcome", Text, nullable=False),
        Column("simulated", Boolean, nullable=False),
        Column("counts", Boolean, nullable=False),
        Column("signed", Boolean, nullable=False),
        Column("held", Boolean, nullable=False),
        Column("queue", Integer, nullable=False),
        Index("ix_standings_sample", "sample", "place"),
        Index("ix_standings_lot", "lot", "place"),
        Index("ix_standings_supplier", "supplier", "place"),
        Index("ix_standings_supplier_outcome", "supplier", "outcome", "place"),
        Index("ix_standings_outcome", "outcome", "place"),
        Index("ix_standings_queue", "queue", "place"),
    )

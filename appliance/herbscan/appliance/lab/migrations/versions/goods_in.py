"""Benches, specifications, a method's instruments and validations, suppliers, lots, and a wider search index."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Double, ForeignKey, Index, Integer, String, Text

revision = "0004"
down_revision = "0003"

RowId = BigInteger().with_variant(Integer, "sqlite")
Key = Text().with_variant(Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.add_column("settings", Column("bench", Text))
    op.add_column("results", Column("ungated", Boolean))
    op.add_column("details", Column("bench", Text))
    op.add_column("details", Column("instrument_name", Text))
    op.add_column("details", Column("specification_id", RowId))
    op.add_column("details", Column("rejudges", RowId))
    op.add_column("scans", Column("position", Integer))
    op.add_column("collected_scans", Column("position", Integer))
    op.add_column("reviews", Column("assay_id", RowId))
    op.add_column("reports", Column("product", Text))
    op.add_column("reports", Column("supplier", Text))
    for table in "results", "reviews", "assays":
        op.add_column(table, Column("id_scope", RowId))
        op.drop_index(f"ix_{table}_sample_id", table)
        op.create_index(f"ix_{table}_sample", table, ["sample_id", "id_scope"])
    op.drop_table("standings")  # the lab fills the new one when it opens
    op.create_table(
        "further_instruments",
        Column("result_id", RowId, ForeignKey("results.id"), primary_key=True),
        Column("position", Integer, primary_key=True),
        Column("instrument_url", Text, nullable=False),
        Column("instrument_model", Text, nullable=False),
        Column("instrument_serial", Text, nullable=False, index=True),
        Column("instrument_name", Text),
        Column("gates", JSON, nullable=False),
    )
    op.create_table(
        "specifications",
        Column("id", RowId, primary_key=True),
        *_stamp(),
        Column("product", Text, nullable=False, index=True),
        Column("version", Integer, nullable=False),
        Column("limits", JSON(none_as_null=True)),
        Column("plan", Text, nullable=False),
        *_author(),
    )
    op.create_table(
        "method_instruments",
        Column("id", RowId, primary_key=True),
        *_stamp(),
        Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False),
        Column("instrument_model", Text, nullable=False),
        Column("instrument_serial", Text, nullable=False),
        *_author(),
    )
    op.create_table(
        "validations",
        Column("id", RowId, primary_key=True),
        *_stamp(),
        Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False, index=True),
        Column("grade", Text, nullable=False),
        Column("content_grades", JSON, nullable=False),
        Column("record", Text, nullable=False),
        *_author(),
    )
    op.create_table(
        "suppliers",
        Column("id", RowId, primary_key=True),
        *_stamp(),
        Column("name", Text, nullable=False),
        Column("active", Boolean, nullable=False),
    )
    op.create_table(
        "lots",
        Column("id", RowId, primary_key=True),
        *_stamp(),
        Column("product", Text, nullable=False, index=True),
        Column("supplier", Text, nullable=False),
        Column("lot", Text, nullable=False),
        Column("lot_key", Text, nullable=False, index=True),
        Column("declared_origin", Text, nullable=False),
        Column("containers", Integer, nullable=False),
        Column("plan", Text, nullable=False),
        Column("planned", Integer, nullable=False),
        Column("corrects", RowId, ForeignKey("lots.id")),
        *_author(),
    )
    op.create_table(
        "lot_signatures",
        Column("id", RowId, primary_key=True),
        *_stamp(),
        Column("lot_id", RowId, ForeignKey("lots.id"), nullable=False, index=True),
        Column("disposition", Text, nullable=False),
        Column("outcome", Text, nullable=False),
        Column("simulated", Boolean, nullable=False),
        Column("state_sha256", String(64), nullable=False),
        *_author(),
    )
    op.create_table(
        "lims_lots",
        Column("id", RowId, primary_key=True),
        Column("file_id", RowId, ForeignKey("lims_files.id"), nullable=False, index=True),
        Column("lot_id", RowId, ForeignKey("lots.id"), nullable=False, index=True),
        Column("revision", Integer, nullable=False),
        Column("status", Text, nullable=False),
        Column("record", JSON, nullable=False),
    )
    op.create_table(
        "standings",
        Column("place", RowId, primary_key=True, autoincrement=False),
        Column("result_id", RowId, nullable=False, index=True),
        Column("sample", Key, nullable=False),
        Column("lot", Key, nullable=False),
        Column("supplier", Key, nullable=False),
        Column("product", Key, nullable=False),
        Column("outcome", Text, nullable=False),
        Column("decision", Text, nullable=False),
        Column("value", Double),
        Column("simulated", Boolean, nullable=False),
        Column("counts", Boolean, nullable=False),
        Column("signed", Boolean, nullable=False),
        Column("held", Boolean, nullable=False),
        Column("queue", Integer, nullable=False),
        Column("id_scope", RowId),
        Index("ix_standings_sample", "sample", "place"),
        Index("ix_standings_lot", "lot", "place"),
        Index("ix_standings_supplier", "supplier", "place"),
        Index("ix_standings_supplier_decision", "supplier", "decision", "place"),
        Index("ix_standings_product", "product", "place"),
        Index("ix_standings_product_decision", "product", "decision", "place"),
        Index("ix_standings_decision", "decision", "place"),
        Index("ix_standings_value", "value", "place"),
        Index("ix_standings_queue", "queue", "place"),
    )
    op.create_table(
        "method_index",
        Column("sha256", String(64), primary_key=True),
        Column("position", RowId, nullable=False),
        Column("product", Text, nullable=False),
        Column("label", Text, nullable=False),
        Column("label_zh", Text, nullable=False),
        Column("simulated", Boolean, nullable=False),
        Column("transferred", Boolean, nullable=False),
    )


def _stamp() -> tuple[Column[Any], ...]:
    return Column("at_utc", DateTime, nullable=False), Column("utc_offset_min", Integer, nullable=False)


def _author() -> tuple[Column[Any], ...]:
    return Column("author", Text), Column("author_name", Text, nullable=False), Column("reason", Text, nullable=False)

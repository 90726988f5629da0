"""The tables of HPLC values, decisions after a failed check, and what was sent to the LIMS."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Index, Integer, String, Table, Text

from herbscan.appliance.lab.schema.columns import RowId, metadata, stamp_columns
from herbscan.models.language import N_

assays = Table(
    "assays",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("result_id", RowId, ForeignKey("results.id"), nullable=False, index=True),
    Column("sample_id", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False),
    Column("instrument_model", Text, nullable=False),
    Column("instrument_serial", Text, nullable=False),
    Column("contents", JSON, nullable=False),
    Column("basis", Text, nullable=False),
    Column("verdict", Text),
    Column("source", Text, nullable=False),
    Column("source_sha256", String(64), nullable=False),
    Column("author", Text),
    Column("reason", Text, nullable=False),
    Column("id_scope", RowId),
    Index("ix_assays_sample", "sample_id", "id_scope"),
    Index("ix_assays_chart", "simulated", "method_sha256", "instrument_model", "instrument_serial", "result_id"),
    info={"title": N_("HPLC values")},
)

drift_notes = Table(
    "drift_notes",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("simulated", Boolean, nullable=False),
    Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False),
    Column("instrument_model", Text, nullable=False),
    Column("instrument_serial", Text, nullable=False),
    Column("last_assay_id", RowId, ForeignKey("assays.id"), nullable=False),
    Column("author", Text),
    Column("note", Text, nullable=False),
    info={"title": N_("Cause of a drift alarm")},
)

dispositions = Table(
    "dispositions",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("failure_id", RowId, ForeignKey("logbook.id"), nullable=False, index=True),
    Column("result_id", RowId, ForeignKey("results.id"), nullable=False, index=True),
    Column("sample_id", Text, nullable=False),
    Column("decision", Text, nullable=False),
    Column("author", Text),
    Column("reason", Text, nullable=False),
    info={"title": N_("Decision after a failed check")},
)

lims_files = Table(
    "lims_files",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("simulated", Boolean, nullable=False),
    Column("number", Integer, nullable=False),
    Column("trail_number", RowId, nullable=False),  # how far the audit trail had been read
    Index("ix_lims_files_number", "simulated", "number", unique=True),
    info={"title": N_("LIMS file")},
)

lims_records = Table(
    "lims_records",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("file_id", RowId, ForeignKey("lims_files.id"), nullable=False, index=True),
    Column("result_id", RowId, ForeignKey("results.id"), nullable=False),
    Column("revision", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("record", JSON, nullable=False),
    Index("ix_lims_records_revision", "result_id", "revision", unique=True),
    info={"title": N_("LIMS record")},
)

lims_deliveries = Table(
    "lims_deliveries",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("file_id", RowId, ForeignKey("lims_files.id"), nullable=False, index=True),
    Column("path", Text, nullable=False),
    Column("sha256", String(64), nullable=False),
    info={"title": N_("Delivery to the LIMS")},
)

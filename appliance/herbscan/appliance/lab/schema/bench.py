"""The tables of settings, methods, spectra, results, the logbook, the audit trail, accounts and events."""

from sqlalchemy import JSON, Boolean, Column, DateTime, ForeignKey, Index, Integer, LargeBinary, String, Table, Text

from herbscan.appliance.lab.schema.columns import RowId, metadata, stamp_columns
from herbscan.models.language import N_

settings = Table(
    "settings",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("name", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("reason", Text),
    Column("bench", Text),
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
    Column("sample_id", Text, nullable=False),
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
    Column("ungated", Boolean),  # real, but from a source that passes no instrument checks
    Column("id_scope", RowId),
    Index("ix_results_sample", "sample_id", "id_scope"),
    info={"title": N_("Sample begun")},
)

# The instruments after the first, which `results` names. `position` counts all of a result's from 0.
further_instruments = Table(
    "further_instruments",
    metadata,
    Column("result_id", RowId, ForeignKey("results.id"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("instrument_url", Text, nullable=False),
    Column("instrument_model", Text, nullable=False),
    Column("instrument_serial", Text, nullable=False, index=True),
    Column("instrument_name", Text),
    Column("gates", JSON, nullable=False),
    info={"title": N_("Further instrument")},
)

scans = Table(
    "scans",
    metadata,
    Column("result_id", ForeignKey("results.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("spectrum_id", ForeignKey("spectra.id"), nullable=False),
    Column("dark_id", ForeignKey("spectra.id")),
    Column("white_id", ForeignKey("spectra.id")),
    Column("replaces", Integer),  # the number of the odd scan that it stands in for
    Column("position", Integer),  # of its instrument; null for the first
    info={"title": N_("Scan")},
)

endings = Table(
    "endings",
    metadata,
    Column("result_id", ForeignKey("results.id"), primary_key=True),
    *stamp_columns(),
    Column("answer", Text),
    Column("interruption", Text),  # what stopped it: JSON with a `code` and its `values`, or plain text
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

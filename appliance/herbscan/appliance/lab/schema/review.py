"""The tables of samples' details, reviews, reports, method approvals, worklists and calibration sets."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

from herbscan.appliance.lab.schema.columns import RowId, metadata, stamp_columns
from herbscan.models.language import N_

details = Table(
    "details",
    metadata,
    Column("result_id", RowId, ForeignKey("results.id"), primary_key=True),
    Column("lot", Text, nullable=False, index=True),
    Column("supplier", Text, nullable=False),
    Column("moisture_percent", Double),
    Column("operator", Text),
    Column("rescan_of", RowId, ForeignKey("results.id")),
    Column("rescan_reason", Text, nullable=False),
    Column("bench", Text),
    Column("instrument_name", Text),
    Column("specification_id", RowId),
    Column("rejudges", RowId),  # the result whose scans it judges again
    info={"title": N_("Sample details")},
)

# `sample_id`, `id_scope` and `lot` are the result's after the step. What `old` and `new` hold depends on the action:
#   amend, assay   the values before and after
#   sign           the scans' outcome, and the decision. Format 0003 has no `old`, and its hash covers no HPLC values
#   count          the results that are set aside, in `old`
#   rejudge        the product, and the new result
reviews = Table(
    "reviews",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("result_id", RowId, ForeignKey("results.id"), nullable=False, index=True),
    Column("sample_id", Text, nullable=False),
    Column("lot", Text, nullable=False, index=True),
    Column("action", Text, nullable=False),
    Column("author", Text),
    Column("author_name", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("field", Text),
    Column("old", Text),
    Column("new", Text),
    Column("record_sha256", String(64)),
    Column("assay_id", RowId),
    Column("id_scope", RowId),
    Index("ix_reviews_sample", "sample_id", "id_scope"),
    info={"title": N_("Review of a result")},
)

reports = Table(
    "reports",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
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
    Column("product", Text),
    Column("supplier", Text),
    Index("ix_reports_number", "number", "version", "language", unique=True),
    Index("ix_reports_subject", "kind", "subject"),
    info={"title": N_("Report")},
)

report_results = Table(
    "report_results",
    metadata,
    Column("report_id", RowId, ForeignKey("reports.id"), primary_key=True),
    Column("result_id", RowId, ForeignKey("results.id"), primary_key=True, index=True),
    info={"title": N_("Result in a report")},
)

method_steps = Table(
    "method_steps",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False, index=True),
    Column("stage", Text, nullable=False),
    Column("author", Text),
    Column("author_name", Text, nullable=False),
    Column("reason", Text, nullable=False),
    info={"title": N_("Method status")},
)

worklists = Table(
    "worklists",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("source", Text, nullable=False),
    Column("entries", JSON, nullable=False),
    info={"title": N_("Worklist")},
)

logos = Table(
    "logos",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("content", LargeBinary, nullable=False),
    info={"title": N_("Lab logo")},
)

collected = Table(
    "collected",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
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
    info={"title": N_("Calibration sample")},
)

collected_scans = Table(
    "collected_scans",
    metadata,
    Column("collected_id", RowId, ForeignKey("collected.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("spectrum_id", RowId, ForeignKey("spectra.id"), nullable=False),
    Column("dark_id", RowId, ForeignKey("spectra.id")),
    Column("white_id", RowId, ForeignKey("spectra.id")),
    Column("completes", Boolean, nullable=False),
    Column("position", Integer),  # of its instrument; null for the first
    info={"title": N_("Calibration scan")},
)

# The indexes of results and of methods are no records: they are rewritten as those change, and rebuilt if empty.
index_metadata = MetaData()
Key = Text().with_variant(Text(collation="C"), "postgresql")  # so that a prefix is a range
search_index = Table(
    "standings",
    index_metadata,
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

method_index = Table(
    "method_index",
    index_metadata,
    Column("sha256", String(64), primary_key=True),
    Column("position", RowId, nullable=False),
    Column("product", Text, nullable=False),
    Column("label", Text, nullable=False),
    Column("label_zh", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("transferred", Boolean, nullable=False),
)

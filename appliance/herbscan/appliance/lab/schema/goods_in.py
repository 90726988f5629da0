"""The tables of specifications, a method's instruments and validations, suppliers and lots."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, String, Table, Text

from herbscan.appliance.lab.schema.columns import RowId, author_columns, metadata, stamp_columns
from herbscan.models.language import N_

specifications = Table(
    "specifications",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("product", Text, nullable=False, index=True),
    Column("version", Integer, nullable=False),
    Column("limits", JSON(none_as_null=True)),  # each `content`, `low`, `high`, `unit`, `basis`; null for the method's
    Column("plan", Text, nullable=False),
    *author_columns(),
    info={"title": N_("Specification")},
)

method_instruments = Table(
    "method_instruments",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False),
    Column("instrument_model", Text, nullable=False),
    Column("instrument_serial", Text, nullable=False),
    *author_columns(),
    info={"title": N_("Instrument of a method")},
)

validations = Table(
    "validations",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("method_sha256", String(64), ForeignKey("methods.sha256"), nullable=False, index=True),
    Column("grade", Text, nullable=False),
    Column("content_grades", JSON, nullable=False),
    Column("record", Text, nullable=False),
    *author_columns(),
    info={"title": N_("Validation on new samples")},
)

suppliers = Table(
    "suppliers",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("name", Text, nullable=False),
    Column("active", Boolean, nullable=False),
    info={"title": N_("Supplier")},
)

lots = Table(
    "lots",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("product", Text, nullable=False, index=True),
    Column("supplier", Text, nullable=False),
    Column("lot", Text, nullable=False),
    Column("lot_key", Text, nullable=False, index=True),  # with case and width folded
    Column("declared_origin", Text, nullable=False),
    Column("containers", Integer, nullable=False),
    Column("plan", Text, nullable=False),
    Column("planned", Integer, nullable=False),
    Column("corrects", RowId, ForeignKey("lots.id")),
    *author_columns(),
    info={"title": N_("Delivery")},
)

lot_signatures = Table(
    "lot_signatures",
    metadata,
    Column("id", RowId, primary_key=True),
    *stamp_columns(),
    Column("lot_id", RowId, ForeignKey("lots.id"), nullable=False, index=True),
    Column("disposition", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("simulated", Boolean, nullable=False),
    Column("state_sha256", String(64), nullable=False),
    *author_columns(),
    info={"title": N_("Lot signed")},
)

lims_lots = Table(
    "lims_lots",
    metadata,
    Column("id", RowId, primary_key=True),
    Column("file_id", RowId, ForeignKey("lims_files.id"), nullable=False, index=True),
    Column("lot_id", RowId, ForeignKey("lots.id"), nullable=False, index=True),
    Column("revision", Integer, nullable=False),
    Column("status", Text, nullable=False),
    Column("record", JSON, nullable=False),
    info={"title": N_("LIMS record of a lot")},
)

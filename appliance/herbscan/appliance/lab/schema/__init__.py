"""The lab's tables. Rows are only ever added; a change here needs a migration."""

from herbscan.appliance.lab.schema.bench import (
    accounts,
    audit,
    axes,
    endings,
    events,
    further_instruments,
    logbook,
    methods,
    results,
    scans,
    settings,
    spectra,
)
from herbscan.appliance.lab.schema.columns import metadata
from herbscan.appliance.lab.schema.follow_up import (
    assays,
    dispositions,
    drift_notes,
    lims_deliveries,
    lims_files,
    lims_records,
)
from herbscan.appliance.lab.schema.goods_in import (
    lims_lots,
    lot_signatures,
    lots,
    method_instruments,
    specifications,
    suppliers,
    validations,
)
from herbscan.appliance.lab.schema.review import (
    collected,
    collected_scans,
    details,
    logos,
    method_index,
    method_steps,
    report_results,
    reports,
    reviews,
    search_index,
    worklists,
)

__all__ = [
    "RECORD_TABLES",
    "RECORD_TITLES",
    "REVISION",
    "TABLES",
    "accounts",
    "assays",
    "audit",
    "axes",
    "collected",
    "collected_scans",
    "details",
    "dispositions",
    "drift_notes",
    "endings",
    "events",
    "further_instruments",
    "lims_deliveries",
    "lims_files",
    "lims_lots",
    "lims_records",
    "logbook",
    "logos",
    "lot_signatures",
    "lots",
    "method_index",
    "method_instruments",
    "method_steps",
    "methods",
    "report_results",
    "reports",
    "results",
    "reviews",
    "scans",
    "search_index",
    "settings",
    "specifications",
    "spectra",
    "suppliers",
    "validations",
    "worklists",
]  # fmt: skip

REVISION = "0004"  # the newest migration's: asking Alembic would take longer than opening the lab

# Every row of these has an entry in the trail. Each comes after the tables that it refers to.
RECORD_TABLES = {table.name: table for table in metadata.sorted_tables if table is not audit}
RECORD_TITLES: dict[str, str] = {name: table.info["title"] for name, table in RECORD_TABLES.items()}  # untranslated
TABLES = RECORD_TABLES | {audit.name: audit}

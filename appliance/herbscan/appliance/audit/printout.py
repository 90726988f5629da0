"""The audit trail on paper."""

from pathlib import Path

from herbscan.appliance import clock
from herbscan.appliance.audit.lines import TrailFilter, column_titles, read_trail
from herbscan.appliance.lab import trail
from herbscan.appliance.lab.store import Lab
from herbscan.models.errors import HerbscanError
from herbscan.models.language import Language, _, in_language
from herbscan.models.pdf import Document

TEMPLATE = Path(__file__).with_name("printout.typ")
MAX_ENTRIES = 1000


def trail_report(lab: Lab, wanted: TrailFilter, language: Language) -> Document:
    with in_language(language):
        lines = read_trail(lab.database, wanted, limit=MAX_ENTRIES + 1)
    if len(lines) > MAX_ENTRIES:  # a printout that left some out would look complete
        raise HerbscanError(
            _("More than {most:,} entries match, too many to print. Narrow the filter.", most=MAX_ENTRIES)
        )
    with lab.database.transaction() as connection:
        head = trail.head(connection)
    with in_language(language):
        filters = {
            _("Sample"): wanted.sample_id,
            _("Result"): wanted.result_id,
            _("User"): wanted.author,
            _("What"): wanted.table,
            _("From"): wanted.since,
            _("To"): wanted.until,
        }
        facts = {
            _("Filter"): "  ·  ".join(f"{name}: {value}" for name, value in filters.items() if value) or "–",
            _("Entries"): str(len(lines)),
            _("Printed"): f"{clock.now():%Y-%m-%d %H:%M %z}  {lab.access.user.name if lab.access.user else ''}",
            _("Head of the trail"): str(head),
        }
        data = {
            "language": language,
            "title": _("Audit trail"),
            "lab_name": lab.settings().lab_name,
            "facts": list(facts.items()),
            "columns": column_titles(),
            "lines": [{"cells": line.cells(), "intact": line.is_intact} for line in lines],
        }
    return Document(TEMPLATE, data)

"""The audit trail as a PDF."""

from pathlib import Path

from herbscan.appliance.audit.descriptions import record_title
from herbscan.appliance.audit.listing import column_titles, read_trail
from herbscan.appliance.lab.integrity import read_trail_state
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.trail_query import TrailFilter
from herbscan.appliance.records import clock
from herbscan.appliance.reports.documents import time_text
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.pdf import Document
from herbscan.models.language import Language, _, in_language

TEMPLATE = Path(__file__).with_name("printout.typ")
MAX_ENTRIES = 1000


def trail_report(lab: Lab, wanted: TrailFilter, language: Language) -> Document:
    """Build the document of the matching entries, or raise if they are too many to print."""
    with in_language(language):
        lines = read_trail(lab.database, wanted, limit=MAX_ENTRIES + 1)
    if len(lines) > MAX_ENTRIES:  # a printout that left some out would look complete
        raise HerbscanError(
            _("More than {most:,} entries match, too many to print. Narrow the filter.", most=MAX_ENTRIES)
        )
    head = read_trail_state(lab.database, {}).head
    with in_language(language):
        facts = {
            _("Filter"): _filter_text(wanted),
            _("Entries"): str(len(lines)),
            _("Printed"): "  ·  ".join(
                [time_text(clock.now()), *([user.full_name] if (user := lab.access.user) else [])]
            ),
            _("Head of the trail"): str(head),
        }
        data = {
            "language": language,
            "title": _("Audit trail"),
            "lab_name": lab.settings().lab_name or _("Laboratory not named"),
            "facts": list(facts.items()),
            "columns": column_titles(),
            "lines": [{"cells": line.cells(), "intact": line.is_intact} for line in lines],
            "end": _("End of this record") if lines else _("No entry matches."),
        }
    return Document(TEMPLATE, data)


def _filter_text(wanted: TrailFilter) -> str:
    filters = {
        _("Sample"): wanted.sample_id,
        _("Result"): wanted.result_id,
        _("User"): wanted.author,
        _("What"): wanted.table and record_title(wanted.table),
        _("From"): wanted.since,
        _("To"): wanted.until,
        _("Changes only"): wanted.changes_only and _("yes"),
    }
    chosen = (_("{name}: {value}", name=name, value=value) for name, value in filters.items() if value)
    return "  ·  ".join(chosen) or _("None: this is the whole trail")

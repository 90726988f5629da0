"""Builds the printed record of an instrument qualification."""

from herbscan.appliance.bench.qualification import Qualification
from herbscan.appliance.bench.qualification_run import absorbance_by_wavelength
from herbscan.appliance.bench.standards import WHITE_TILE
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.instrument_models import model_label
from herbscan.appliance.reports.documents import on_letterhead, time_text
from herbscan.models.common.pdf import Document, plot_data
from herbscan.models.language import Language, _, in_language, listed

VISIBLE_BELOW_NM = 700


def qualification_document(lab: Lab, qualification: Qualification, language: Language = "en") -> Document:
    with in_language(language):
        return on_letterhead(lab, language, "qualification_title", qualifications=[_page(lab, qualification)])


def _page(lab: Lab, qualification: Qualification) -> dict[str, object]:
    entry = qualification.entry
    page: dict[str, object] = {
        "id": str(entry.id),
        "tested": time_text(entry.at),
        "instrument": f"{model_label(entry.model)}, {entry.serial}",
        "simulated": entry.simulated,
        "outcome": qualification.outcome,
        "explanation": qualification.explanation(),
        "software": f"herbscan {entry.details['software_version']}",
        "lines": [
            {"cells": line[:-1], "passed": figure.passed}
            for line, figure in zip(qualification.lines(), qualification.figures, strict=True)
        ],
    }
    return page | (_measurements(lab, qualification) if qualification.figures else {})


def _measurements(lab: Lab, qualification: Qualification) -> dict[str, object]:
    details, standards = qualification.entry.details, qualification.standards
    low_nm, high_nm = details["range_nm"]
    tested_nm = [figure.target for figure in qualification.figures if figure.test == "band"]
    notes = [_("No band below 700 nm was tested.")] * (low_nm < VISIBLE_BELOW_NM <= min(tested_nm))
    if untested := details["untested_nm"]:
        notes.append(
            _("Outside the instrument's range, and not tested: {bands} nm.", bands=listed(f"{nm:g}" for nm in untested))
        )

    def certified(serial: str, expiry: str) -> str:
        return _("{serial}, valid until {day}", serial=serial, day=expiry) if expiry else serial

    plotted_ids = [entry_ids[0] for name, entry_ids in details["scans"].items() if name != WHITE_TILE.name]
    scans = [absorbance_by_wavelength(scan) for scan in lab.logged_scans(plotted_ids)]
    return {
        "range": f"{low_nm:.0f}–{high_nm:.0f} nm",
        "wavelength_standard": certified(standards.wavelength_serial, standards.wavelength_expiry),
        "grey_standards": certified(standards.grey_serial, standards.grey_expiry),
        "notes": notes,
        "line_names": [
            _("Wavelength standard"),
            *(f"{grey[0]:.3g} %" for grey in standards.greys_percent()),
        ],
        "plot": plot_data(
            _("Wavelength (nm)"),
            _("Absorbance"),
            lines=[(axis_nm, absorbance[0]) for axis_nm, absorbance in scans],
        ),
    }

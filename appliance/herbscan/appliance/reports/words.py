"""The fixed words that report.typ prints, by the keys that it uses."""

from herbscan.models.language import N_

WORDS = {
    "title": N_("Test report"),
    "lot_title": N_("Lot certificate"),
    "library_title": N_("Library report"),
    "qualification_title": N_("Qualification record"),
    "no_lab_name": N_("Laboratory not named"),
    "result": N_("Result"),
    "result_number": N_("Result no."),
    "record_number": N_("Record no."),
    "sample": N_("Sample"),
    "decision": N_("Decision"),
    "remarks": N_("Remarks"),
    "containers": N_("Each container"),
    "lot_contents": N_("Limits and contents"),
    "tested": N_("Tested"),
    "issued": N_("Issued"),
    "instrument": N_("Instrument"),
    "method_hash": N_("Method SHA-256"),
    "record_hash": N_("Signed record SHA-256"),
    "found_origin": N_("Origin found"),
    "contents": N_("Predicted contents"),
    "content": N_("Content"),
    "unit": N_("Unit"),
    "interval": N_("95 % interval"),
    "limit": N_("Limit"),
    "verdict": N_("Verdict"),
    "measurements": N_("Measurements"),
    "normal": N_("Normal"),
    "feature": N_("Feature"),
    "value": N_("Value"),
    "normal_range": N_("Normal range"),
    "spectrum": N_("Spectrum"),
    "departure": N_("Departure from the product"),
    "departure_line": N_("Mean of the scans"),
    "departure_marked": N_("Departs most"),
    "normal_band": N_("Normal for the method"),
    "gates": N_("Instrument checks"),
    "history": N_("Attempts and changes"),
    "review": N_("Review"),
    "simulated": N_("SIMULATED"),
    "practice_note": N_("Practice only: this qualifies no real instrument."),
    "decision_rule": N_(
        "Decision rule: fail if a foreign material is found, or a 95 % interval lies wholly outside its limit; review "
        "if the sample is unlike the product or its declared origin; confirm by HPLC if an interval crosses its limit; "
        "otherwise pass. Unrounded values decide."
    ),
    "scope": N_(
        "Results are predicted, not measured, unless they are marked HPLC. They relate only "
        "to the sample as received, and are no statement that a lot meets a pharmacopoeia or standard."
    ),
    "declared_note": N_(
        "Lot, supplier, declared origin and moisture are as supplied, and take no part in the prediction."
    ),
    "tested_by": N_("Tested by, date"),
    "reviewed_by": N_("Reviewed by, date"),
    "end": N_("End of this result"),
    "end_of_report": N_("End of the report"),
    "end_of_certificate": N_("End of the certificate; the sample pages follow"),
    "end_of_record": N_("End of this record"),
    "passed": N_("Passed"),
    "failed": N_("Failed"),
    "test": N_("Test"),
    "where": N_("At"),
    "found": N_("Found"),
    "tolerance": N_("Tolerance"),
    "range": N_("Range"),
    "wavelength_standard": N_("Wavelength standard"),
    "grey_standards": N_("Grey standards"),
    "qualification_how": N_(
        "Linearity is the line of observed against certified absorbance. "
        "Noise is the RMS, in each 100 nm, of one scan against another of the white tile (high "
        "flux) or of the darkest grey (low flux). The tolerances are the lab's own settings; this record is no "
        "statement of compliance with a pharmacopoeia or standard."
    ),
}

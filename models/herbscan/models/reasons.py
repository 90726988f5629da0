"""Why an answer is withheld or needs care. Records keep the code and values, so any language can be printed later."""

from dataclasses import dataclass, field
from enum import StrEnum

from herbscan.models.language import N_, Language, _, current_language, in_language


class Cause(StrEnum):
    NOT_A_NUMBER = "not_a_number"
    FLAT = "flat"
    PACKS_DISAGREE = "packs_disagree"
    ODD_PACK = "odd_pack"
    DEMO_ON_REAL_SCAN = "demo_on_real_scan"
    EMPTY_CUP = "empty_cup"
    REFLECTANCE = "reflectance"
    ABSORBANCE = "absorbance"
    OTHER_SCALE = "other_scale"
    SHIFTED_AXIS = "shifted_axis"
    NOISY = "noisy"
    TOO_WET = "too_wet"
    NO_KNOWN_ORIGIN = "no_known_origin"
    UNLIKE_PRODUCT = "unlike_product"
    NOVEL = "novel"
    UNUSUAL_RUN = "unusual_run"
    WET_RUN = "wet_run"
    OTHER_MATERIAL = "other_material"
    ADULTERATED = "adulterated"
    BEYOND_RANGE = "beyond_range"
    CLOSE_ORIGINS = "close_origins"
    NOT_IN_TABLE = "not_in_table"
    FAULT_IN_TABLE = "fault_in_table"
    FAULT_ON_INSTRUMENT = "fault_on_instrument"
    NOT_USABLE = "not_usable"
    NO_OWN_LIMITS = "no_own_limits"
    VALIDATION_FAILED = "validation_failed"
    DRIFT_ALARM = "drift_alarm"
    IDENTITY_REFUTED = "identity_refuted"
    ORIGIN_REFUTED = "origin_refuted"
    # Only in results that lab format 0003 stored, which keep the advice that they were given.
    UNKNOWN_ORIGIN = "unknown_origin"
    UNLIKE = "unlike"


TEXTS = {
    Cause.NOT_A_NUMBER: N_(
        "Scan {scan} has a gap or a value that is not a usable number at {where}. Correct it or scan again."
    ),
    Cause.FLAT: N_("Scan {scan} is a flat line, so nothing was measured. Check the lamp and the cup, then scan again."),
    Cause.PACKS_DISAGREE: N_(
        "The scans differ {times} times as much as the method allows. "
        "Check that they are of one sample, mix it and scan again."
    ),
    Cause.ODD_PACK: N_(
        "Scan {scan} differs from the others {times} times as much as the method allows. "
        "Mix the sample, refill the cup and scan again."
    ),
    Cause.DEMO_ON_REAL_SCAN: N_(
        "This method was trained on simulated spectra and cannot judge a real instrument's scan. "
        "Train a method on your own samples."
    ),
    Cause.EMPTY_CUP: N_(
        "The cup looks empty: the product's bands are missing, most of all at {where}. Fill it and scan again."
    ),
    Cause.REFLECTANCE: N_(
        "The values look like reflectance, but the method expects absorbance, log(1/R). "
        "Export absorbance, or state the signal with --signal."
    ),
    Cause.ABSORBANCE: N_(
        "The values look like absorbance, but the method was trained on reflectance. Export reflectance."
    ),
    Cause.OTHER_SCALE: N_(
        "The spectrum has the right shape but is {times} times the usual size. Check its unit and the white reference."
    ),
    Cause.SHIFTED_AXIS: N_(
        "The wavelength axis looks shifted by about {shift}, clearest at {where}. "
        "Check the instrument's wavelength calibration."
    ),
    Cause.NOISY: N_(
        "The scan has {times} times the noise that the method allows, worst at {where}. "
        "Check the lamp and the window, take a new reference and scan again."
    ),
    Cause.TOO_WET: N_(
        "The sample looks too wet: its water band at {where} is stronger than the method knows. Dry it and scan again."
    ),
    Cause.NO_KNOWN_ORIGIN: N_(
        "The sample resembles the product but matches no origin that the method knows; it differs most at {where}. "
        "It may be of an unknown origin or mixed with something else. Tell QA."
    ),
    Cause.UNLIKE_PRODUCT: N_(
        "The sample is unlike those that the method was trained on; it differs most at {where}. "
        "Check that it is the right product, then tell QA."
    ),
    Cause.NOVEL: N_(
        "The sample resembles the product, but departs from it as no training sample did, most at {where}. "
        "Something may be mixed in. Tell QA."
    ),
    Cause.UNUSUAL_RUN: N_(
        "A run of samples is unusual in the same way; this one differs most at {where}. It may be a new season or "
        "another instrument, or one odd delivery. Tell QA."
    ),
    Cause.WET_RUN: N_(
        "A run of samples is unusual in the same way, with a strong water band at {where}. It may be a new season or "
        "another instrument, or one delivery that is too wet. Tell QA."
    ),
    Cause.OTHER_MATERIAL: N_("This is {material}, not {product}. Set it aside and tell QA."),
    Cause.ADULTERATED: N_("The sample holds about {percent} % {material}. Set it aside and tell QA."),
    Cause.BEYOND_RANGE: N_("{content} lies beyond the calibrated range, {range}. Send the sample to HPLC."),
    Cause.VALIDATION_FAILED: N_("{content} failed its last validation on new samples, so HPLC must confirm a pass."),
    Cause.DRIFT_ALARM: N_("{content} has an open drift alarm, so HPLC must confirm a pass."),
    Cause.IDENTITY_REFUTED: N_(
        "The method accepted {materials} in a validation, so QA must decide on identity and purity."
    ),
    Cause.ORIGIN_REFUTED: N_(
        "The method failed its last validation of origins, so QA must decide on a declared origin."
    ),
    Cause.CLOSE_ORIGINS: N_("Two origins are close: {first} ({first_percent} %) and {second} ({second_percent} %)."),
    Cause.NOT_IN_TABLE: N_(
        "The sample is not in {table}, and the method needs every table. Add it, or correct its ID."
    ),
    Cause.FAULT_IN_TABLE: N_("This is in {table}."),
    Cause.FAULT_ON_INSTRUMENT: N_("This is on instrument {number}."),
    Cause.NOT_USABLE: N_("Withheld, because validation found the model no better than guessing: {names}."),
    Cause.NO_OWN_LIMITS: N_(
        "No verdict: the method has example limits only. State the lab's own limits in the method's configuration."
    ),
    Cause.UNKNOWN_ORIGIN: N_(
        "The sample resembles the product but matches no origin that the method knows; it differs most at {where}. "
        "It may be of an unknown origin or mixed with something else. Send it to HPLC."
    ),
    Cause.UNLIKE: N_(
        "The sample is unlike those that the method was trained on; it differs most at {where}. "
        "Check that it is the right product, then send it to HPLC."
    ),
}


@dataclass(frozen=True, slots=True)
class Reason:
    cause: Cause
    values: dict[str, str] = field(default_factory=dict)

    def text(self, language: Language | None = None) -> str:
        with in_language(language):
            # A value may stand again under its key and a language, as `material_zh` does.
            values = {key: self.values.get(f"{key}_{current_language()}", value) for key, value in self.values.items()}
            return _(TEXTS[self.cause], **values)

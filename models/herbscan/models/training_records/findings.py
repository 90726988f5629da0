"""Validation findings: what a person should look at before trusting a method."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Self

from pydantic import Field

from herbscan.models.common.frozen import Frozen
from herbscan.models.language import N_, _
from herbscan.models.product import Product


class FindingKind(StrEnum):
    """The kinds of finding, in the order in which they are reported: gravest first."""

    TRANSFERRED = "transferred"
    TRANSFER_ERROR = "transfer_error"
    TRANSFER_NOT_USABLE = "transfer_not_usable"
    TRANSFER_ORIGIN = "transfer_origin"
    TRANSFER_ORIGINS_MISSING = "transfer_origins_missing"
    TRANSFER_RANGE = "transfer_range"
    TRANSFER_DOMAIN = "transfer_domain"
    TRANSFER_SPECIFICITY = "transfer_specificity"
    TRANSFER_FEW = "transfer_few"
    ADJUSTED = "adjusted"
    ADJUSTED_WITHOUT = "adjusted_without"
    TRAINING_SAMPLES = "training_samples"
    FOREIGN_ACCEPTED = "foreign_accepted"
    NOT_DISTINGUISHED = "not_distinguished"
    FOREIGN_FROM_TRAINING = "foreign_from_training"
    NOT_USABLE = "not_usable"
    ORIGIN_NOT_USABLE = "origin_not_usable"
    SEP_EXCEEDED = "sep_exceeded"
    BIASED = "biased"
    ORIGIN_WORSE = "origin_worse"
    FALSE_PASSES = "false_passes"
    COVERAGE = "coverage"
    MANY_FLAGGED = "many_flagged"
    TAKEN_FOR_FOREIGN = "taken_for_foreign"
    TRAINING_IDS = "training_ids"
    CONFOUNDED = "confounded"
    CONFOUNDED_UNGROUPED = "confounded_ungrouped"
    MISTYPED = "mistyped"
    SWAPPED = "swapped"
    SAME_SPECTRUM = "same_spectrum"
    SAME_REFERENCES = "same_references"
    ORIGIN_MEAN = "origin_mean"
    POOR_RECALL = "poor_recall"
    SKEWED = "skewed"
    WEAK = "weak"
    BLENDS_MISSED = "blends_missed"
    EXCLUDED = "excluded"
    INVALID = "invalid"
    UNKNOWN_ORIGINS = "unknown_origins"
    UNTESTED = "untested"
    ORIGIN_UNTESTED = "origin_untested"
    SMALL_SET = "small_set"
    FEW_SAMPLES = "few_samples"
    FEW_OF_ORIGIN = "few_of_origin"
    FEW_OF_MATERIAL = "few_of_material"
    LIMIT_UNTESTED = "limit_untested"
    NO_LOTS = "no_lots"
    MATERIAL_UNTESTED = "material_untested"
    NOT_CHALLENGED = "not_challenged"


MESSAGES: dict[str, str] = {
    FindingKind.TRANSFERRED: N_(
        "NOT validated against reference values on this instrument. The method is version {version} ({sha256}), "
        "transferred with {count} shared samples. The errors in its record are estimates: the first instrument's "
        "with the transfer's added. Its other figures are the first instrument's. Test it with `herbscan-train "
        "validate` on new samples scanned on this one."
    ),
    FindingKind.TRANSFER_ERROR: N_(
        "With each shared sample left out in turn, the two instruments' results differ by (RMS): {names}. The "
        "intervals are wider by that error."
    ),
    FindingKind.TRANSFER_NOT_USABLE: N_(
        "Not usable on this instrument, the transfer's error being too large: {names}. The bench withholds them."
    ),
    FindingKind.TRANSFER_ORIGIN: N_(
        "With each shared sample left out in turn, the two instruments name the same origin for {percent} % of them."
    ),
    FindingKind.TRANSFER_ORIGINS_MISSING: N_(
        "No shared sample is of these origins, so nothing shows that they transfer: {names}. Add such samples."
    ),
    FindingKind.TRANSFER_RANGE: N_(
        "This instrument covers {covered} of the method's {whole}. The rest is guessed from that, and nothing that "
        "shows only there can be seen."
    ),
    FindingKind.TRANSFER_DOMAIN: N_(
        "The instruments differ so much that the domain's limit is {times} times as wide as before. The method will "
        "miss foreign samples that the first instrument would flag. Test it on some, or train on this instrument."
    ),
    FindingKind.TRANSFER_FEW: N_(
        "{count} shared samples are too few to size the transfer's error well. Use {fewest} or more."
    ),
    FindingKind.ADJUSTED: N_(
        "Adjusted to {count} HPLC checks, and NOT validated since: {names}. The figures in this record are those of "
        "version {version} ({sha256}), before the adjustment. Test it with `herbscan-train validate` on other samples."
    ),
    FindingKind.ADJUSTED_WITHOUT: N_("These checks had no part in the adjustment: {names}."),
    FindingKind.TRAINING_SAMPLES: N_(
        "{count} of the {total} samples have spectra that the method was trained on: {names}. These figures flatter "
        "it. Validate on samples that had no part in training."
    ),
    FindingKind.NOT_USABLE: N_(
        "Not usable, being no better than guessing the mean: {names}. The bench withholds such a content and gives no "
        "verdict on it."
    ),
    FindingKind.ORIGIN_NOT_USABLE: N_(
        "The origin model is not usable: its accuracy, {percent} %, is no better than chance. The bench withholds it."
    ),
    FindingKind.SEP_EXCEEDED: N_(
        "SEP exceeds its limit, so errors are larger than in training: {names}. Check the reference values and the "
        "instrument, or train again with such samples."
    ),
    FindingKind.BIASED: N_(
        "The bias is significant (positive reads high): {names}. Look for a change in the instrument, the samples or "
        "the reference procedure."
    ),
    FindingKind.ORIGIN_WORSE: N_(
        "Origin is right for {percent} % of these samples, against {trained} % in cross-validation. Check their "
        "labels, or train again with such samples."
    ),
    FindingKind.FALSE_PASSES: N_(
        "Samples beyond a limit were passed: {names}. Confirm passes near that limit by the reference procedure."
    ),
    FindingKind.COVERAGE: N_(
        "Too few reference values lie inside the 95 % interval: {names}. Verdicts are less sure than they look."
    ),
    FindingKind.MANY_FLAGGED: N_(
        "{percent} % of the samples are unlike those that the method learnt from, and would go to review with no "
        "answer. If they are good samples, it has seen too few lots: each new lot or season will need review until "
        "the method is updated with a few of its samples."
    ),
    FindingKind.TAKEN_FOR_FOREIGN: N_(
        "{count} of the {total} samples of the product would fail as a foreign material, or as holding one: {names}. "
        "Check what they are. If they are good, train with more like them."
    ),
    FindingKind.FOREIGN_ACCEPTED: N_(
        "Foreign samples were ACCEPTED as the product (accepted / tested): {names}. Such a delivery could pass. Train "
        "with pure scans of these materials (--against), or test for them in another way."
    ),
    FindingKind.NOT_DISTINGUISHED: N_(
        "These foreign materials CANNOT be told from the product: {names}. Such a delivery could pass. Check that "
        "their scans are not of the product itself. If they are truly foreign, add samples of both, or test for them "
        "in another way."
    ),
    FindingKind.FOREIGN_FROM_TRAINING: N_(
        "These foreign samples have spectra that the method was trained on, so they prove nothing: {names}. Validate "
        "on other samples of the materials."
    ),
    FindingKind.BLENDS_MISSED: N_(
        "Caught whole, but not reliably in mixtures with up to {percent} %: {names}. If they may be mixed in, test "
        "for them in another way."
    ),
    FindingKind.NO_LOTS: N_(
        "No lots were given, so these figures assume that each sample is from a lot of its own. If samples share "
        "lots, new lots will do worse than this: give three or more in a column called lot."
    ),
    FindingKind.MATERIAL_UNTESTED: N_(
        "No new sample of these foreign materials was tested: {names}. Give some, whole or blended (--against)."
    ),
    FindingKind.NOT_CHALLENGED: N_(
        "The method was never challenged with foreign materials in training, so it can name no look-alike or "
        "adulterant, and one may pass. Scan a few samples of each, and train with them (--against)."
    ),
    FindingKind.TRANSFER_SPECIFICITY: N_(
        "The figures on foreign materials are the first instrument's. This one has wider limits and no known "
        "detection limit. Scan the materials on it, and test them with `herbscan-train validate --against`."
    ),
    FindingKind.TRAINING_IDS: N_(
        "{count} of the {total} samples have the ID of a training sample: {names}. If they are the same material "
        "scanned again, these figures flatter the method."
    ),
    FindingKind.CONFOUNDED: N_(
        "Origin is confounded with {column}: that column alone gives away the origin of {percent} % of the samples, "
        "so the model may recognise the batch or date and not the origin. Scan each origin across several of them."
    ),
    FindingKind.CONFOUNDED_UNGROUPED: N_(
        "Origin is confounded with {column}: that column alone gives away the origin of {percent} % of the samples, "
        "so the model may recognise the batch or date and not the origin. Scan each origin across several of them, "
        "and keep each whole in validation with --group."
    ),
    FindingKind.MISTYPED: N_(
        "{content} has reference values that look mistyped or misplaced (as typed → as predicted): {names}. They "
        "count in every figure here. Check them against the lab's records."
    ),
    FindingKind.SWAPPED: N_(
        "The reference values of {content} look swapped between samples: {names}. Check them against the lab's records."
    ),
    FindingKind.SAME_SPECTRUM: N_(
        "The same spectrum stands under several IDs: {names}. No copy was used to predict another, but each counts as "
        "a sample. Check which ID is right."
    ),
    FindingKind.SAME_REFERENCES: N_(
        "{count} samples share all their reference values with another sample. If they are portions of one batch, "
        "these figures flatter the method: name the batch column with --group."
    ),
    FindingKind.ORIGIN_MEAN: N_(
        "Predicted no better than by guessing its origin's mean (the model's RMSE / that guess's): {names}. The model "
        "may only recognise the origin, and miss a poor lot."
    ),
    FindingKind.POOR_RECALL: N_(
        "These origins are more often missed than found (right / samples): {names}. Do not rely on the model for them."
    ),
    FindingKind.SKEWED: N_(
        "The slope differs from 1, so the error depends on the level: {names}. Take care at the ends of the range."
    ),
    FindingKind.WEAK: N_(
        "Too weak even for rough screening, with RPD under 2: {names}. Expect wide intervals and many samples to "
        "confirm."
    ),
    FindingKind.INVALID: N_(
        "Left out of every figure, because the bench refuses their scans ({count} of {total} samples): {names}."
    ),
    FindingKind.UNKNOWN_ORIGINS: N_(
        "Origins that the method does not know: {names}. It flagged {flagged} of these {count} samples and would give "
        "the rest a wrong origin. They are left out of the origin figures."
    ),
    FindingKind.UNTESTED: N_(
        "Not tested, for lack of reference values: {names}. Add their columns, or give a sheet with --reference."
    ),
    FindingKind.ORIGIN_UNTESTED: N_(
        "Origin was not tested: no sample is labelled with one that the method knows. Name the column with --origin."
    ),
    FindingKind.SMALL_SET: N_(
        "There are too few samples ({count}) to tell how often good ones are flagged. Use at least {fewest}."
    ),
    FindingKind.FEW_SAMPLES: N_(
        "There are too few samples for reliable figures: {names}. SEP needs at least {fewest}."
    ),
    FindingKind.FEW_OF_ORIGIN: N_(
        "There are too few samples to judge these origins: {names}. Collect at least {fewest} of each."
    ),
    FindingKind.FEW_OF_MATERIAL: N_(
        "There are too few samples of these foreign materials to validate that others like them are caught: {names}. "
        "Scan at least {fewest} of each, from different sources."
    ),
    FindingKind.LIMIT_UNTESTED: N_(
        "Not validated at its limit, since no answered sample lay beyond it: {names}. Add samples that should fail."
    ),
    FindingKind.EXCLUDED: N_(
        "{count} of the {total} samples were excluded by hand and count in no figure: {names}. Excluding samples "
        "because they were predicted badly flatters the method."
    ),
}


class Finding(Frozen):
    """One finding. It keeps its kind and values, so that it can be worded in any language."""

    kind: str
    message: str  # in English
    values: dict[str, str] = Field(default_factory=dict)
    contents: tuple[str, ...] = ()
    samples: tuple[str, ...] = ()

    @classmethod
    def of(
        cls, kind: FindingKind, *, contents: Iterable[str] = (), samples: Iterable[str] = (), **values: object
    ) -> Self:
        texts = {name: str(value) for name, value in values.items()}
        message = MESSAGES[kind].format_map(texts)
        return cls(kind=kind.value, message=message, values=texts, contents=tuple(contents), samples=tuple(samples))

    def text(self, product: Product | None = None) -> str:
        """Word the finding in the reader's language, and with a `product`, its contents' names too."""
        values = dict(self.values)
        if product and self.contents and "names" in values:
            name = rf"(?:^|(?<=, ))(?:{'|'.join(map(re.escape, self.contents))})(?=$|, | [(…])"
            values["names"] = re.sub(name, lambda found: product.short_title_of(found[0]), values["names"])
        try:
            return _(MESSAGES[self.kind], **values)
        except KeyError:  # worded by another release: in English rather than not at all
            return self.message


def gravest_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: list(FindingKind).index(FindingKind(finding.kind))))

"""What a record's findings mean for the origin and for each content."""

from herbscan.models.language import N_, _, current_language
from herbscan.models.method import Method
from herbscan.training.validation.findings import Kind
from herbscan.training.validation.record import Validation

STANDINGS = {
    "unusable": ("bad", N_("Not usable")),
    "unconfirmed": ("bad", N_("Not confirmed")),
    "untested": ("muted", N_("Not tested")),
    "care": ("caution", N_("Usable with care")),
    "usable": ("good", N_("Usable")),
}
"""Worst first, each with its tone and its words."""

REFUTING = {Kind.TRAINING_SAMPLES, Kind.SEP_EXCEEDED, Kind.BIASED, Kind.ORIGIN_WORSE, Kind.COVERAGE}
GRAVE = REFUTING | {Kind.NOT_USABLE, Kind.ORIGIN_NOT_USABLE, Kind.FALSE_PASSES}
OF_EVERYTHING = {Kind.TRAINING_SAMPLES, Kind.TRAINING_IDS, Kind.SAME_REFERENCES, Kind.MANY_FLAGGED, Kind.SMALL_SET}
OF_ORIGIN = {
    Kind.ORIGIN_WORSE,
    Kind.CONFOUNDED,
    Kind.CONFOUNDED_UNGROUPED,
    Kind.FEW_OF_ORIGIN,
    Kind.UNKNOWN_ORIGINS,
    Kind.POOR_RECALL,
}


def standings(method: Method, record: Validation) -> dict[str, list[str]]:
    placed: dict[str, list[str]] = {key: [] for key in STANDINGS}
    found = {finding.kind for finding in record.findings}

    def place(title: str, usable: bool, tested: object, own_kinds: set[str]) -> None:
        kinds = own_kinds | (found & OF_EVERYTHING)
        tested = tested and Kind.TRANSFERRED not in found and Kind.ADJUSTED not in own_kinds
        applies = (not usable, tested and kinds & REFUTING, not tested, kinds, True)
        placed[next(key for key, holds in zip(STANDINGS, applies, strict=True) if holds)].append(title)

    if record.origin:
        place(_("Origin"), record.origin.usable, record.origin.samples, found & OF_ORIGIN)
    for named in method.product.contents:
        content, title = record.contents[named.name], named.title(current_language())
        kinds = {finding.kind for finding in record.findings if named.name in finding.contents}
        title += "" if named.name in title else f" [{named.name}]"  # findings go by the name
        place(title, content.usable, content.statistics, kinds)
    if not (record.origin or record.contents):
        place(
            _("Identity check (only its false alarms are tested, not its power to catch other products)"),
            True,
            True,
            set(),
        )
    return placed


def outcome_text(method: Method, record: Validation) -> str:
    """Whether new samples bore the method out, in one plain sentence."""
    placed = standings(method, record)
    if failed := [*placed["unusable"], *placed["unconfirmed"]]:
        return _(
            "Validation FAILED for: {names}. Do not rely on the method for these until the findings are resolved.",
            names=", ".join(failed),
        )
    passed = ", ".join([*placed["care"], *placed["usable"]])
    if not passed:
        return _("NOTHING was validated: these samples have too few reference values.")
    if record.findings:
        return _("No test failed for: {names}. Read the findings before you rely on the method.", names=passed)
    return _("Validation passed for: {names}.", names=passed)

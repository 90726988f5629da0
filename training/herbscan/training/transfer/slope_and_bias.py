"""Adjusts a method's slope and bias from HPLC checks, only where a test in the manner of ISO 12099 is significant."""

from collections.abc import Collection, Sequence
from itertools import compress
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from herbscan.drivers.files import ReadOptions, read_tables
from herbscan.drivers.files.sheets.memory_table import TableSource, on_disk
from herbscan.models.by_scans import ByScans
from herbscan.models.common.atomic_write import require_writable
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.frozen import Frozen
from herbscan.models.derivation import Ancestor, SlopeAndBias
from herbscan.models.language import _
from herbscan.models.method import ContentCalibration, Method
from herbscan.models.method_file import MethodFile, load_method
from herbscan.models.spectra import Mask
from herbscan.models.training_records.findings import Finding, FindingKind
from herbscan.models.training_records.validation import ContentPoints, PredictionStatistics, stored_validation
from herbscan.training.learning.intervals import COVERAGE
from herbscan.training.output.text import figure_text, first_few
from herbscan.training.statistics import MIN_FOR_SEP, prediction_statistics
from herbscan.training.transfer.shared_samples import require_same_kind
from herbscan.training.transfer.versions import SHORT_HASH, version_label, with_training_ids, write_version
from herbscan.training.validation.external import validate_new_samples

MIN_FOR_BIAS = 10
MIN_SPAN = 0.5  # of the calibrated range: a slope from checks closer together would be carried far beyond them
MAX_SLOPE = 2
DISQUALIFYING = {FindingKind.TRAINING_SAMPLES, FindingKind.MISTYPED, FindingKind.SWAPPED}


class CheckedContent(Frozen):
    """The test of one content's slope and bias, and the adjustment that follows from it."""

    checks: int
    statistics: PredictionStatistics | None  # before the adjustment
    change: Literal["too few checks", "none", "slope untested", "bias", "slope and bias"]
    line: SlopeAndBias | None = None


class AdjustmentRecord(Frozen):
    """What an adjustment showed. Field names are the keys that `--json` prints."""

    version: str | None  # None where nothing was significant, and no method was made
    from_version: str
    from_sha256: str
    simulated: bool
    contents: dict[str, CheckedContent]
    left_out: tuple[str, ...]
    findings: tuple[Finding, ...]
    notes: tuple[str, ...]


def adjust_method(
    method: str | Path,
    files: Sequence[TableSource],
    reference: TableSource | None,
    output: Path,
    options: ReadOptions,
    *,
    fuse: Sequence[TableSource] = (),
    contents: Collection[str] = (),
    version: str | None = None,
) -> AdjustmentRecord:
    """Test the method on the checks and, if anything is significant, write an adjusted version to `output`."""
    require_writable(output, inputs=on_disk(Path(method), *files, *fuse, reference))
    parent = load_method(method)
    old, label = parent.method, version_label(parent.method, version, "adjusted")
    names = _adjustable(old, contents)
    if old.simulated:  # `validate` takes unmarked scans for such a method, but they must not become part of it
        require_same_kind(old, read_tables(files, options))
    tested = validate_new_samples(parent, files, reference, None, options, fuse=fuse)
    checked, used, left_out = {}, set(), set(tested.invalid)
    for name in names:
        points = tested.contents[name].points
        disqualified = {
            sample
            for finding in tested.findings
            if finding.kind in DISQUALIFYING and (name in finding.contents or not finding.contents)
            for sample in finding.samples
        }
        is_usable = ~np.array(points.flagged, dtype=bool) & ~np.isin(points.ids, list(disqualified))
        checked[name] = _check(name, old.contents[name], points, is_usable)
        left_out |= set(compress(points.ids, ~is_usable))
        used |= set(compress(points.ids, is_usable)) if checked[name].line else set()
    if all(content.statistics is None for content in checked.values()):
        raise HerbscanError(
            _(
                "No content has the {fewest} checks that a test of bias needs. Samples that are invalid, outside the "
                "domain or from training do not count ({count} here). Add checks, with their values in the table or "
                "in --reference. For scans from another instrument, use `transfer` first.",
                fewest=MIN_FOR_BIAS,
                count=len(left_out),
            )
        )
    lines = {name: content.line for name, content in checked.items() if content.line}
    findings = _findings(parent, lines, len(used), sorted(left_out)) if lines else ()
    record = AdjustmentRecord(
        version=label if lines else None,
        from_version=old.version,
        from_sha256=parent.sha256,
        simulated=old.simulated,
        contents=checked,
        left_out=sorted(left_out),
        findings=findings,
        notes=tested.notes,
    )
    if not lines:
        return record
    composed = old.lines | {name: line.after(old.lines.get(name, SlopeAndBias())) for name, line in lines.items()}
    new = old.model_copy(update={"version": label, "lines": composed, "contents": _widened(old, checked)})
    ancestor = Ancestor(sha256=parent.sha256, version=old.version, change="slope and bias", sample_ids=sorted(used))
    trained = stored_validation(parent)
    validation = with_training_ids(
        trained.model_copy(update={"findings": (*findings, *trained.findings)}), sorted(used)
    )
    known = np.array([answer.spectrum for answer in old.known_answers])
    write_version(output, parent, new, ancestor, validation, known)
    return record


def _adjustable(method: Method, requested: Collection[str]) -> list[str]:
    names = [content.name for content in method.product.measured if method.contents[content.name].usable]
    if not names:
        raise HerbscanError(_("The method has no usable content, so there is nothing to adjust."))
    if unknown := [name for name in requested if name not in names]:
        raise HerbscanError(
            _(
                "{name} cannot be adjusted. Choose among {names}; a sum follows its parts.",
                name=unknown[0],
                names=", ".join(names),
            )
        )
    return [name for name in names if name in requested or not requested]


def _check(name: str, calibration: ContentCalibration, points: ContentPoints, is_usable: Mask) -> CheckedContent:
    """Test one content's bias and slope on the usable checks, and choose its adjustment."""
    predicted, reference = np.array(points.predicted)[is_usable], np.array(points.reference)[is_usable]
    if len(reference) < MIN_FOR_BIAS:
        return CheckedContent(checks=len(reference), statistics=None, change="too few checks")
    figures, span = prediction_statistics(predicted, reference), calibration.highest - calibration.lowest
    tested = CheckedContent(checks=len(reference), statistics=figures, change="none")
    slope = figures.slope if figures.is_skewed and figures.slope is not None else 1
    is_wide = np.ptp(predicted) >= MIN_SPAN * span
    if abs(figures.bias) > span or (is_wide and not 1 / MAX_SLOPE <= slope <= MAX_SLOPE):
        raise HerbscanError(
            _(
                "The checks of {name} give a bias of {bias} and a slope of {slope}, which no drift explains. Check "
                "their unit, basis and IDs, or train the method anew.",
                name=name,
                bias=figure_text(figures.bias, signed=True),
                slope=figure_text(figures.slope),
            )
        )
    if slope != 1 and is_wide and len(reference) >= MIN_FOR_SEP:
        line = SlopeAndBias(slope=slope, intercept=figures.intercept)
        return tested.model_copy(update={"change": "slope and bias", "line": line})
    if figures.is_biased:
        return tested.model_copy(update={"change": "bias", "line": SlopeAndBias(intercept=-figures.bias)})
    return tested if slope == 1 else tested.model_copy(update={"change": "slope untested"})


def _widened(method: Method, checked: dict[str, CheckedContent]) -> dict[str, ContentCalibration]:
    """Widen each interval to hold the checks' own scatter and the fitted line's uncertainty. None narrows."""
    added = dict.fromkeys(method.contents, 0.0)
    for name, content in checked.items():
        if content.line and (figures := content.statistics):
            n_parameters = 1 if content.change == "bias" else 2
            scatter = figures.sep if n_parameters == 1 else figures.residual_sd or 0
            observed_width = stdtrit(content.checks - n_parameters, (1 + COVERAGE) / 2) * scatter
            before = method.contents[name].half_width.usual
            needed = max(before, before * content.line.slope, observed_width)
            added[name] = float(np.hypot(needed, observed_width * np.sqrt(n_parameters / content.checks))) - before
    widened = {}
    for definition in method.product.contents:
        calibration = method.contents[definition.name]
        extra_width, widths = sum(added[part] for part in definition.parts or [definition.name]), calibration.half_width
        half_width = ByScans(single=widths.single + extra_width, usual=widths.usual + extra_width)
        widened[definition.name] = calibration.model_copy(update={"half_width": half_width})
    return widened


def _findings(
    parent: MethodFile, lines: dict[str, SlopeAndBias], count: int, left_out: list[str]
) -> tuple[Finding, ...]:
    product = parent.method.product
    adjusted = Finding.of(
        FindingKind.ADJUSTED,
        contents=[content.name for content in product.contents if lines.keys() & (content.parts or {content.name})],
        count=count,
        names=", ".join(
            f"{name} (× {line.slope:.4g}, {figure_text(line.intercept, signed=True)})" for name, line in lines.items()
        ),
        version=parent.method.version,
        sha256=parent.sha256[:SHORT_HASH],
    )
    return (adjusted, Finding.of(FindingKind.ADJUSTED_WITHOUT, names=first_few(left_out))) if left_out else (adjusted,)

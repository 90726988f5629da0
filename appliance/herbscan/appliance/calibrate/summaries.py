"""Words an exploration and a validation for the Calibrate page."""

from collections import Counter, defaultdict
from statistics import pstdev
from typing import NamedTuple

from herbscan.appliance.calibrate.base_method import BaseMethod
from herbscan.appliance.calibrate.foreign import ForeignData
from herbscan.appliance.calibrate.jobs import DataExploration, DraftMethod, TrainingRequest
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.results.summary import limit_text
from herbscan.drivers.files.materials import named_materials
from herbscan.models.language import _, listed, sentences
from herbscan.models.product import Content, Product
from herbscan.models.training_records.config import TrainingConfig
from herbscan.models.training_records.findings import Finding, FindingKind
from herbscan.models.training_records.specificity import MaterialRecord
from herbscan.models.training_records.usability import (
    Usability,
    content_usability,
    identity_usability,
    origin_usability,
)
from herbscan.models.training_records.validation import LimitCheck

FEW_SAMPLES = 100
FEW_OF_AN_ORIGIN = 10
NO_FIGURE = "–"
MARKS = {Usability.USABLE: Outcome.PASS, Usability.UNUSABLE: Outcome.FAIL}  # every other grade is a caution


class SampleLine(NamedTuple):
    """A row of the table of samples."""

    sample_id: str
    origin: str
    remark: str
    mark: Outcome | None


class TargetLine(NamedTuple):
    """A row of the table of validation figures. `content` is None for the origin, and for identity and purity."""

    content: Content | None
    cells: tuple[str, ...]
    mark: Outcome
    is_identity: bool = False


def figure_text(value: float | None) -> str:
    return NO_FIGURE if value is None else f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}"


def percent_text(value: float | None) -> str:
    return NO_FIGURE if value is None else f"{value:.0%}"


def content_title(content: Content) -> str:
    return content.with_unit(content.title())


def origin_title(product: Product, name: str | None) -> str:
    return next((origin.title() for origin in product.origins if origin.name == name), name or "")


def sample_lines(exploration: DataExploration | None, excluded: dict[str, str]) -> list[SampleLine]:
    """List the samples, with those that need a decision first."""
    left_out = {
        name: SampleLine(name, "", _("Excluded: {reason}", reason=reason), Outcome.INVALID)
        for name, reason in excluded.items()
    }
    if exploration is None:
        return list(left_out.values())
    record, remarks = exploration.record, defaultdict(list)
    twins = [
        name for finding in record.findings if finding.kind == FindingKind.SAME_SPECTRUM for name in finding.samples
    ]
    for name, fault in record.matching.faulty.items():
        remarks[name].append(_("Faulty scan: {fault}", fault=fault))
    for names, remark in (
        ([outlier.id for outlier in record.outliers], _("Unlike the others")),
        (record.scans_disagree, _("Its scans disagree")),
        (twins, _("Same spectrum as another ID")),
        (record.matching.without_any_value, _("No reference value")),
    ):
        for name in names:
            remarks[name].append(remark)
    origins = {sample.id: origin_title(exploration.request.config, sample.origin) for sample in record.samples}
    lines = []
    for name in dict.fromkeys([*remarks, *excluded, *exploration.request.data.rows]):
        if name in excluded:
            lines.append(left_out[name])
        else:
            mark = Outcome.FAIL if name in record.matching.faulty else Outcome.CONFIRM if name in remarks else None
            lines.append(SampleLine(name, origins.get(name, ""), listed(remarks.get(name, ())), mark))
    return [line for line in lines if line.sample_id in exploration.request.data.rows]


def overview(exploration: DataExploration) -> dict[str, list[str]]:
    """Sum up an exploration as headings, each with its lines."""
    record, config = exploration.record, exploration.request.config
    origins = Counter(sample.origin for sample in record.samples if sample.origin and config.origin_column)
    cautions = list(filter(None, map(_data_finding, record.findings)))
    if record.matching.faulty:
        cautions.insert(0, _("Samples with a faulty scan have to be excluded before training."))
    if len(record.samples) < FEW_SAMPLES:
        cautions.append(_("There are {count} samples. A good method needs 100 or more.", count=len(record.samples)))
    if few := [origin_title(config, name) for name, count in origins.items() if count < FEW_OF_AN_ORIGIN]:
        cautions.append(_("These origins have fewer than 10 samples: {names}.", names=listed(few)))
    ranges = []
    for content in config.contents:
        if values := [value for sample in record.samples if (value := sample.contents.get(content.name)) is not None]:
            span = {"low": figure_text(min(values)), "high": figure_text(max(values))}
            ranges.append(
                _("{name}: {count} samples, {low} to {high}", name=content_title(content), count=len(values), **span)
            )
    counts = listed(f"{origin_title(config, name)} {count}" for name, count in origins.most_common())
    is_guessed = not (config.origin_column or config.contents)
    return {
        _("Take care"): cautions,
        _("Reference values"): ranges,
        _("Measurements that the method reads"): [listed(record.features)] if record.features else [],
        _("Samples of each origin"): [counts] if counts else [],
        _("How the files were read"): [] if is_guessed else list(record.notes),
    }


def _data_finding(finding: Finding) -> str:
    """Word a finding for the window, where the trainer's own text would name a command-line option."""
    if finding.kind in (FindingKind.CONFOUNDED, FindingKind.CONFOUNDED_UNGROUPED):
        return _(
            "The column {column} gives the origin away, so the method may learn that instead. Scan each origin across "
            "several lots and days.",
            column=finding.values["column"],
        )
    if finding.kind == FindingKind.SAME_REFERENCES:
        return _("Many samples share all their values. If they come from one lot, keep lots together in step 2.")
    is_shown_by_sample = finding.kind in (FindingKind.EXCLUDED, FindingKind.SAME_SPECTRUM)
    return "" if is_shown_by_sample else finding.text()


def material_samples(config: TrainingConfig, base: BaseMethod | None, foreign: ForeignData) -> dict[str, int]:
    """Count the samples of each foreign material, the updated method's own among them, by its title."""
    kept = [sample.material for sample in base.kept.foreign] if base and base.kept else []
    names = [*kept, *Counter(foreign.samples).elements()]
    known = (*config.materials, *(material.named for material in foreign.sources.in_lab))
    return Counter(material.title() for material in named_materials(names, known))


def material_lines(draft: DraftMethod) -> list[tuple[tuple[str, ...], Outcome]]:
    """Give each foreign material its rejected samples and its estimated detection limit, with a mark."""

    def line(record: MaterialRecord) -> tuple[tuple[str, ...], Outcome]:
        title, limit = draft.method_file.method.foreign_material(record.name).title(), record.detection_limit_percent
        cells = title, f"{record.rejected} / {record.samples}", NO_FIGURE if limit is None else f"{limit:g} %"
        return cells, Outcome.FAIL if not record.is_distinguished else Outcome.PASS if limit else Outcome.CONFIRM

    return list(map(line, draft.validation.specificity))


def finding_lines(draft: DraftMethod) -> list[str]:
    return [
        never_challenged()
        if finding.kind == FindingKind.NOT_CHALLENGED
        else finding.text(draft.method_file.method.product)
        for finding in draft.validation.findings
    ]


def never_challenged() -> str:
    return _("Never challenged: a look-alike or an adulterated sample may pass. Add foreign materials in step 4.")


def request_facts(request: TrainingRequest) -> dict[str, list[str]]:
    """Say what is about to be trained, as headings with their lines."""
    config, data = request.config, request.data
    titles = {content.name: content_title(content) for content in config.contents}
    limits = [
        "  ·  ".join([titles[limit.content], limit_text(limit.low, limit.high), *[_("example only")] * limit.example])
        for limit in config.limits
    ]
    samples, materials = (
        str(len(data.rows) - len(request.excluded)),
        material_samples(config, data.added_to, request.foreign),
    )
    if base := data.added_to:
        samples = _("The method's own {kept}, and new ones: {count}", kept=len(base.trained_ids), count=samples)
    return {
        _("Product"): [_("{name}, version {version}", name=config.title(), version=config.version)],
        _("Samples"): [samples, *[_("Each is measured in {count} tables.", count=data.n_tables)] * (data.n_tables > 1)],
        _("Foreign materials"): [listed(materials) or _("None, so a look-alike or an adulterated sample may pass.")],
        _("Contents and origin"): [
            listed([*titles.values(), *[_("Origin")] * bool(config.origin_column)]) or _("Identity only")
        ],
        _("Limits"): limits or [_("None, so there will be no pass or fail.")],
        _("Keep together"): [config.group_column or _("No column")],
        _("Excluded samples"): [f"{name}: {reason}" for name, reason in request.excluded.items()],
    }


def target_lines(draft: DraftMethod) -> list[TargetLine]:
    """Give each target its samples, the method's figure, plain PLS's, guessing's, R² and its usability."""
    record, lines = draft.validation, []

    def line(content: Content | None, title: str, usability: Usability, *cells: str) -> None:
        lines.append(TargetLine(content, (title, *cells, usability.title), MARKS.get(usability, Outcome.CONFIRM)))

    for content in draft.method_file.method.product.contents:
        figures = record.contents[content.name]
        errors = map(figure_text, (figures.rmse_cv, figures.pls_rmse_cv, pstdev(figures.points.reference)))
        line(
            content,
            content_title(content),
            content_usability(record, content.name),
            str(len(figures.points.ids)),
            *errors,
            f"{figures.r2_cv:.2f}",
        )
    if origin := record.origin:
        shares = map(percent_text, (origin.accuracy_cv, origin.pls_accuracy_cv, origin.commonest_share))
        line(None, _("Origin (share right)"), origin_usability(record), str(origin.samples), *shares, NO_FIGURE)
    foreign = sum(material.samples for material in record.specificity)
    line(None, _("Identity and purity"), identity_usability(record), str(foreign or NO_FIGURE), *[NO_FIGURE] * 4)
    return [*lines[:-1], lines[-1]._replace(is_identity=True)]


def validation_banner(draft: DraftMethod) -> tuple[Outcome, str, str]:
    """Sum up a draft's validation as a mark, a headline and an explanation."""
    record, method = draft.validation, draft.method_file.method
    basis = (
        _("{count} samples, each predicted without its own lot.", count=record.samples)
        if record.groups
        else _("{count} samples, each predicted by a model that had not seen it.", count=record.samples)
    )
    flagged = _(
        "{share} would get no answer, as outside the method's domain.", share=percent_text(record.flagged_share)
    )
    unusable = [line.cells[0] for line in target_lines(draft) if line.mark == Outcome.FAIL]
    explanation = sentences(
        _("SIMULATED scans: this method is for practice, and answers no real sample.") * method.simulated,
        basis,
        flagged,
        _("A good method needs 100 samples or more.") * (record.samples < FEW_SAMPLES),
    )
    if unusable:
        withheld = _("The bench will withhold: {names}.", names=listed(unusable))
        is_all_unusable = len(unusable) == len(target_lines(draft)) - 1
        return (
            Outcome.FAIL,
            _("Not usable") if is_all_unusable else _("Partly usable"),
            sentences(withheld, explanation),
        )
    if not record.specificity:
        return Outcome.CONFIRM, _("Never challenged"), sentences(_("A look-alike may pass."), explanation)
    if missed := [material.title() for material in method.foreign_materials if not material.is_distinguished]:
        cannot = _("It cannot tell these from the product: {names}.", names=listed(missed))
        return Outcome.FAIL, _("Not specific"), sentences(cannot, explanation)
    explanation = sentences(_("It tells every foreign material from the product."), explanation)
    if record.findings:
        return Outcome.CONFIRM, _("Read the findings"), explanation
    return Outcome.PASS, _("Usable"), explanation


def at_limit_text(check: LimitCheck) -> str:
    return _(
        "At its limit: {passed} pass, {confirm} go to HPLC, {failed} fail. Wrongly passed: {false_passes}; wrongly "
        "failed: {false_fails}.",
        passed=check.passed,
        confirm=check.to_confirm,
        failed=check.failed,
        false_passes=check.false_passes,
        false_fails=check.false_fails,
    )

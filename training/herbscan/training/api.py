"""The `herbscan-train` commands for notebooks and scripts. See docs/python.md.

Each function calls what its command calls, and returns what that prints with `--json`. Warnings become Python's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import fspath
from pathlib import Path
from typing import Any

from herbscan.drivers.files.in_memory import (
    Data,
    FilePath,
    Frame,
    Scans,
    fused_sources,
    source_of,
    sources_of,
    warn_caller,
)
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.drivers.read_options import AS_FOUND, ReadOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import Language, _
from herbscan.models.method_file import load_method
from herbscan.training.compare.plan import ComparisonPlan, HoldoutMethod, holdout_plan
from herbscan.training.explore.options import MapName
from herbscan.training.reading.study_inputs import StudyInputs
from herbscan.training.reading.update_inputs import UpdateInputs
from herbscan.training.recipes import find_recipe
from herbscan.training.select.shortlist import shortlist
from herbscan.training.transfer.instrument import transfer_method
from herbscan.training.transfer.slope_and_bias import adjust_method
from herbscan.training.validation.external import validate_new_samples
from herbscan.training.workflows.arguments import checks_arguments
from herbscan.training.workflows.compare import compare_recipes
from herbscan.training.workflows.explore import explore_samples
from herbscan.training.workflows.feedback import Feedback
from herbscan.training.workflows.fit import train_method
from herbscan.training.workflows.report import write_stored_report
from herbscan.training.workflows.update import strip_method, update_method

__all__ = [
    "HerbscanError",
    "ReadOptions",
    "Scans",
    "adjust",
    "compare",
    "explore",
    "fit",
    "report",
    "select",
    "strip",
    "transfer",
    "update",
    "validate",
]

JsonRecord = dict[str, Any]
Names = str | Sequence[str]
Sheet = FilePath | Frame | None
Foreign = Data | Sequence[Data] | Mapping[str, Data | Sequence[Data]]


@checks_arguments
def fit(
    data: Data,
    output: FilePath,
    *,
    reference: Sheet = None,
    origin: str | None = None,
    contents: Names = (),
    group: str | None = None,
    preset: str | None = None,
    config: FilePath | None = None,
    exclude: Sheet = None,
    fuse: Sequence[Data] = (),
    against: Foreign = (),
    recipe: str = "auto",
    origin_recipe: str | None = None,
    split: HoldoutMethod | None = None,
    test_column: str | None = None,
    test_groups: Names = (),
    test_share: float | None = None,
    seed: int = 0,
    options: ReadOptions = AS_FOUND,
) -> JsonRecord:
    """Train a method, write it to `output`, and return its validation record."""
    sources = _study_inputs(data, options, reference, origin, contents, group, preset, config)
    sources = replace(
        sources, exclude=source_of(exclude, "exclude"), fuse=fused_sources(fuse), against=_foreign_sources(against)
    )
    record = train_method(
        sources,
        Path(output),
        Feedback(warn_caller),
        recipe=find_recipe(recipe),
        origin_recipe=find_recipe(origin_recipe or recipe),
        seed=seed,
        split=holdout_plan(split, test_column, _names(test_groups), test_share, seed),
    )
    return record.model_dump(mode="json", exclude={"fingerprints"})


@checks_arguments
def update(
    method: FilePath,
    data: Data | None,
    output: FilePath,
    *,
    reference: Sheet = None,
    fuse: Sequence[Data] = (),
    against: Foreign = (),
    exclude: Sheet = None,
    config: FilePath | None = None,
    recipe: str | None = None,
    version: str | None = None,
    options: ReadOptions = AS_FOUND,
) -> JsonRecord:
    """Train a method again on its own samples and `data`. Return its validation record, with a `comparison`."""
    sources = UpdateInputs(
        sources_of(data, "data"),
        options,
        source_of(reference, "reference"),
        config=_path(config),
        exclude=source_of(exclude, "exclude"),
        fuse=fused_sources(fuse),
        against=_foreign_sources(against),
        method_file=load_method(fspath(method)),
    )
    chosen = find_recipe(recipe) if recipe else None
    record = update_method(sources, Path(method), Path(output), Feedback(warn_caller), recipe=chosen, version=version)
    warn_caller(record.comparison.remarks() if record.comparison else ())
    return record.model_dump(mode="json", exclude={"fingerprints"})


@checks_arguments
def strip(method: FilePath, output: FilePath) -> None:
    """Copy a method without its training samples, to hand it over."""
    strip_method(fspath(method), Path(output))


@checks_arguments
def validate(
    method: FilePath,
    data: Data | None = None,
    *,
    fuse: Sequence[Data] = (),
    against: Foreign = (),
    reference: Sheet = None,
    origin: str | None = None,
    options: ReadOptions = AS_FOUND,
) -> JsonRecord:
    """Test a method on new samples with reference values, and on foreign ones that it must refuse."""
    paths, sheet = sources_of(data, "data"), source_of(reference, "reference")
    foreign, further = _foreign_sources(against), fused_sources(fuse)
    record = validate_new_samples(load_method(fspath(method)), paths, sheet, origin, options, foreign, further)
    warn_caller(record.notes)
    return record.model_dump(mode="json", exclude={"fingerprints"})


@checks_arguments
def report(method: FilePath, output: FilePath, *, language: Language = "en") -> None:
    """Write the validation stored in a method as a PDF."""
    write_stored_report(fspath(method), Path(output), language)


@checks_arguments
def compare(
    data: Data,
    *,
    recipes: Names = ComparisonPlan.recipes,
    split: HoldoutMethod | None = None,
    test_column: str | None = None,
    test_groups: Names = (),
    test_share: float | None = None,
    reference: Sheet = None,
    origin: str | None = None,
    contents: Names = (),
    group: str | None = None,
    preset: str | None = None,
    config: FilePath | None = None,
    seed: int = 0,
    output: FilePath | None = None,
    language: Language = "en",
    options: ReadOptions = AS_FOUND,
) -> JsonRecord:
    """Run `auto` and `recipes` on the same folds, or on one split. With `output`, also write the PDF."""
    plan = holdout_plan(split, test_column, _names(test_groups), test_share, seed) or ComparisonPlan(seed=seed)
    plan = replace(plan, recipes=tuple(find_recipe(spec).name for spec in _names(recipes)))
    sources = _study_inputs(data, options, reference, origin, contents, group, preset, config)
    record = compare_recipes(sources, plan, _path(output), language, Feedback(warn_caller))
    return record.model_dump(mode="json")


@checks_arguments
def explore(
    data: Data,
    *,
    maps: Names = ("pca", "tsne"),
    reference: Sheet = None,
    origin: str | None = None,
    contents: Names = (),
    group: str | None = None,
    preset: str | None = None,
    config: FilePath | None = None,
    seed: int = 0,
    output: FilePath | None = None,
    language: Language = "en",
    options: ReadOptions = AS_FOUND,
) -> JsonRecord:
    """Find mean spectra, maps, clusters and outliers. With `output`, also write the PDF."""
    if unknown := set(_names(maps)) - set(MapName):
        raise HerbscanError(
            _("There is no map called {name}. Choose among {names}.", name=min(unknown), names=", ".join(MapName))
        )
    sources = _study_inputs(data, options, reference, origin, contents, group, preset, config)
    record = explore_samples(sources, _path(output), language, Feedback(warn_caller), maps=_names(maps), seed=seed)
    return record.model_dump(mode="json")


@checks_arguments
def transfer(
    method: FilePath,
    primary: Data,
    secondary: Data,
    output: FilePath,
    *,
    instrument: str = "",
    version: str | None = None,
    options: ReadOptions = AS_FOUND,
    secondary_options: ReadOptions | None = None,
) -> JsonRecord:
    """Move a method to a second instrument, from samples scanned on both."""
    paths = sources_of(primary, "primary"), sources_of(secondary, "secondary")
    both = options, secondary_options or options
    record = transfer_method(fspath(method), *paths, Path(output), *both, instrument=instrument, version=version)
    warn_caller(record.notes)
    return record.model_dump(mode="json")


@checks_arguments
def adjust(
    method: FilePath,
    data: Data,
    output: FilePath,
    *,
    reference: Sheet = None,
    fuse: Sequence[Data] = (),
    contents: Names = (),
    version: str | None = None,
    options: ReadOptions = AS_FOUND,
) -> JsonRecord:
    """Correct slope and bias from HPLC checks. If nothing is significant, nothing is written and `version` is None."""
    paths, sheet = sources_of(data, "data"), source_of(reference, "reference")
    further = fused_sources(fuse)
    record = adjust_method(
        fspath(method), paths, sheet, Path(output), options, fuse=further, contents=_names(contents), version=version
    )
    warn_caller(record.notes)
    return record.model_dump(mode="json")


@checks_arguments
def select(
    data: Data,
    count: int,
    *,
    labelled: Data | None = None,
    method: FilePath | None = None,
    options: ReadOptions = AS_FOUND,
) -> list[JsonRecord]:
    """List the samples most worth sending to HPLC, best first."""
    paths, known = sources_of(data, "data"), sources_of(labelled, "labelled")
    chosen = shortlist(paths, count, known, None if method is None else fspath(method), options)
    warn_caller(chosen.notes)
    return chosen.rows


def _study_inputs(
    data: Data,
    options: ReadOptions,
    reference: Sheet,
    origin: str | None,
    contents: Names,
    group: str | None,
    preset: str | None,
    config: FilePath | None,
) -> StudyInputs:
    if preset and config:
        raise HerbscanError(_("Give a preset or a configuration, not both."))
    paths, sheet = sources_of(data, "data"), source_of(reference, "reference")
    return StudyInputs(paths, options, sheet, origin, _names(contents), group, preset, _path(config))


def _foreign_sources(against: Foreign | None, name: str = "") -> list[TableSource]:
    """Return the tables of foreign scans. A mapping's keys name those in memory, as a file's name would."""
    if isinstance(against, Mapping):
        return [source for key, data in against.items() for source in _foreign_sources(data, key)]
    if isinstance(against, str) or not isinstance(against, Sequence):
        return sources_of(against, name or "against")
    return [source for number, data in enumerate(against, 1) for source in sources_of(data, name or f"against{number}")]


def _names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _path(path: FilePath | None) -> Path | None:
    return None if path is None else Path(path)

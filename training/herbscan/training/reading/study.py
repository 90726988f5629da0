"""A user's files and configuration, read and checked: what every training command starts from."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from herbscan.drivers.files import ReadOptions, Table
from herbscan.drivers.files.cells import name_key
from herbscan.drivers.files.references import References
from herbscan.drivers.files.sheets.memory_table import TableSource
from herbscan.models.answer import Answer, Status
from herbscan.models.common.errors import HerbscanError
from herbscan.models.grid import Grid
from herbscan.models.language import _, listed
from herbscan.models.method import MAX_CONTENTS
from herbscan.models.product import Product
from herbscan.models.samples import first_rows, number_in_order
from herbscan.models.spectra import Mask, Source
from herbscan.models.training_records.config import TrainingConfig
from herbscan.training.reading.exclusions import read_exclusions, without_samples
from herbscan.training.reading.guessing import describe_guess, guess_columns
from herbscan.training.reading.limit_units import limits_out_of_scale, require_stated_units
from herbscan.training.reading.lots import lot_columns
from herbscan.training.reading.references import columns_with_a_role, read_references, read_scans
from herbscan.training.reading.scans import faulty_scan_error, require_something_to_learn, scan_faults, scans_of
from herbscan.training.reading.targets import MIN_SAMPLES, checked_contents, checked_groups, checked_origins
from herbscan.training.samples.data_set import UNKNOWN_ORIGIN, DataSet
from herbscan.training.samples.foreign_set import ForeignSet
from herbscan.training.samples.replicates import find_replicates, one_of_each

MAX_SCANS = 50_000


@dataclass(frozen=True)
class Study:
    """A checked data set, with its product, its IDs and what reading it showed."""

    data: DataSet
    product: Product
    config: TrainingConfig  # with the columns that were guessed
    ids: list[str]
    simulated: bool
    group_column: str | None  # as it is headed in the file
    side_columns: dict[str, list[str]]  # each sample's batch, date and the like
    notes: list[str]
    excluded: dict[str, str] = field(default_factory=dict)  # by the user, with the reason for each
    faulty: dict[str, str] = field(default_factory=dict)  # set aside, with what is wrong with each
    labels: dict[str, list[str | None]] = field(default_factory=dict)  # of the group and split columns
    not_in_sheet: Sequence[str] = ()
    only_in_sheet: Sequence[str] = ()
    foreign: ForeignSet | None = None


@dataclass(frozen=True)
class StudyOptions:
    """What `compare` and `explore` ask beyond `fit`."""

    guess_columns: bool = False  # where neither an origin nor a content is named
    set_faulty_aside: bool = False
    split_column: str | None = None


STRICT = StudyOptions()


def read_study(
    files: Sequence[TableSource],
    reference: TableSource | None,
    options: ReadOptions,
    config: TrainingConfig,
    exclude: TableSource | None = None,
    reading: StudyOptions = STRICT,
) -> Study:
    """Read the scans, join their reference values, and refuse what cannot be trained on."""
    _require_distinct_columns(config, options.id_column or "sample_id")
    table = read_scans(files, reference, options, config)
    excluded = read_exclusions(exclude, options, set(table.ids)) if exclude else {}
    return study_of_table(table, reference, options, config, excluded, reading)


def study_of_table(
    table: Table,
    reference: TableSource | None,
    options: ReadOptions,
    config: TrainingConfig,
    excluded: dict[str, str],
    reading: StudyOptions,
    grid: Grid | None = None,
) -> Study:
    """Make a study of scans that have been read, on their own grid unless a `grid` is given."""
    if len(table.ids) > MAX_SCANS:
        raise HerbscanError(
            _(
                "There are {count:,} scans; the limit is {limit:,}. Train on fewer.",
                count=len(table.ids),
                limit=MAX_SCANS,
            )
        )
    table = without_samples(table, excluded)
    notes = list(table.warnings)
    if reading.guess_columns and not (config.origin_column or config.contents):
        columns = sample_columns(table, read_references(table, reference, options, config))
        columns.pop(reading.split_column or "", None)
        config = guess_columns(config, columns, are_features=table.spectra is None)
        notes += describe_guess(config)
    has_own_group = config.group_column is not None
    if not has_own_group:
        config = _with_lots(table, reference, options, config, excluded, notes)
    faulty: dict[str, str] = {}
    while True:  # a second time only without the faulty samples
        references = read_references(
            table, reference, options, config, split_column=reading.split_column, left_out=excluded | faulty
        )
        grid, scans = scans_of(table, columns_with_a_role(table, config, reading.split_column), grid)
        if not (faults := scan_faults(table, grid, scans)):
            break
        if not reading.set_faulty_aside:
            raise faulty_scan_error(faults)
        table, faulty = without_samples(table, faults), faulty | faults

    ids = list(dict.fromkeys(table.ids))
    require_something_to_learn(scans, len(ids))
    if config.group_column and not has_own_group:  # a sample with no lot is a lot of its own
        lots = references.labels[config.group_column]
        lots[:] = [lot or f"({sample_id})" for lot, sample_id in zip(lots, ids, strict=True)]
    origins, origin_codes = checked_origins(config, references, len(ids))
    measured = [references.numbers[content.name] for content in config.measured]
    data = DataSet(
        grid=grid,
        scans=scans,
        sample_of_scan=number_in_order(table.ids),
        groups=checked_groups(config, references, ids),
        contents=np.column_stack(measured) if measured else np.empty((len(ids), 0)),
        origins=origin_codes,
        n_origins=len(origins),
    )
    settings = {name: getattr(config, name) for name in Product.model_fields}
    group_column = references.columns.get(config.group_column or "")
    used = set(references.columns.values()) - {group_column}
    columns = sample_columns(table, references)
    study = Study(
        data=data,
        product=Product(**settings | {"origins": origins, "contents": checked_contents(config, references)}),
        config=config,
        ids=ids,
        simulated=table.source == Source.SIMULATOR,
        group_column=group_column,
        side_columns={name: cells for name, cells in columns.items() if name not in used},
        notes=[*notes, *references.summary],
        excluded=excluded,
        faulty=faulty,
        not_in_sheet=references.not_in_sheet,
        only_in_sheet=references.only_in_sheet,
        labels={
            references.columns[name] if name == config.group_column else name: cells
            for name, cells in references.labels.items()
        },
    )
    if doubtful := limits_out_of_scale(study.product, data.contents, simulated=study.simulated):
        unitless = tuple(content.model_copy(update={"unit": ""}) for content in config.contents)
        stated = read_references(table, reference, options, config.model_copy(update={"contents": unitless}))
        require_stated_units(doubtful, stated)
    return replace(study, notes=[*study.notes, *_replicate_notes(study)])


def _with_lots(
    table: Table,
    reference: TableSource | None,
    options: ReadOptions,
    config: TrainingConfig,
    excluded: Collection[str],
    notes: list[str],
) -> TrainingConfig:
    """Group by a column of lots, if there is one. Samples of one lot would otherwise vouch for each other."""
    bare = TrainingConfig(name=config.name)
    sheet = read_references(table, reference, options, config if reference else bare, left_out=excluded)
    for header in lot_columns(config, sample_columns(table, sheet)):
        try:
            read_references(table, reference, options, bare.with_columns(None, (), header), left_out=excluded)
        except HerbscanError as error:  # as when it numbers the runs in which each sample was scanned
            notes.append(_("The column {column} is not used for lots. {cause}", column=header, cause=error))
            continue
        notes.append(_("Each lot in the column {column} is kept whole. --group none turns that off.", column=header))
        return config.with_columns(None, (), header)
    return config


def _replicate_notes(study: Study) -> list[str]:
    """Name the IDs that look like replicates. Refuse the study if it has too few samples once they count as one."""
    data = study.data
    if not (replicates := find_replicates(data, study.ids)):
        return []
    example = listed((study.ids[sample] for sample in replicates[0]), 3)
    targets = [*~np.isnan(data.contents.T), *([data.origins != UNKNOWN_ORIGIN] if data.n_origins else [])]
    if (count := min(one_of_each(len(data), replicates, known).sum() for known in targets or [None])) < MIN_SAMPLES:
        raise HerbscanError(
            _(
                "IDs such as {ids} look like replicates of one sample, by their stem or their reference values. That "
                "leaves {count} samples to learn from; a method needs at least {fewest}. Scan more samples or, if "
                "these are different samples, give them unrelated IDs and their own values.",
                ids=example,
                count=count,
                fewest=MIN_SAMPLES,
            )
        )
    return [
        _(
            "{ids:,} IDs look like replicates of {count:,} samples, as {example} do. Each such sample stays in one "
            "fold and counts once. To have its scans averaged too, give them one ID.",
            ids=sum(map(len, replicates)),
            count=len(replicates),
            example=example,
        )
    ]


def recheck_targets(kept: Mask, study: Study) -> Study:
    """Finish a study whose data was cut to the `kept` samples. The others may have taken an origin or many values."""
    data, product, ids = study.data, study.product, list(compress(study.ids, kept))
    references = References(
        numbers={content.name: values for content, values in zip(product.measured, data.contents.T, strict=True)},
        units={content.name: content.unit for content in product.measured},
        labels={name: list(compress(cells, kept)) for name, cells in study.labels.items()},
    )
    config = study.config.model_copy(update={"contents": product.contents, "group_column": study.group_column})
    origins, codes = checked_origins(config, references, len(ids))
    return replace(
        study,
        data=replace(data, groups=checked_groups(config, references, ids), origins=codes, n_origins=len(origins)),
        product=product.model_copy(update={"origins": origins, "contents": checked_contents(config, references)}),
        ids=ids,
        side_columns={name: list(compress(cells, kept)) for name, cells in study.side_columns.items()},
        labels=references.labels,
    )


def sample_columns(table: Table, references: References) -> dict[str, list[str]]:
    """Collect every column beside the spectra and in the reference sheet, with a cell for each sample."""
    firsts = first_rows(number_in_order(table.ids)).tolist()
    return {name: [cells[row] for row in firsts] for name, cells in table.columns.items()} | references.sheet_columns


def _require_distinct_columns(config: TrainingConfig, id_column: str) -> None:
    if name_key(config.origin_column or "") == name_key(id_column):
        raise HerbscanError(
            _(
                "The column {column} holds the samples' IDs, so every sample would be its own origin. Name the column "
                "of origins with --origin.",
                column=config.origin_column,
            )
        )
    if len(config.contents) > MAX_CONTENTS:
        raise HerbscanError(
            _(
                "There are {count} contents; the limit is {limit}. Name fewer.",
                count=len(config.contents),
                limit=MAX_CONTENTS,
            )
        )
    roles = [config.origin_column, config.group_column, *(content.name for content in config.contents)]
    if doubled := [name for name, count in Counter(filter(None, roles)).items() if count > 1]:
        raise HerbscanError(
            _("The column {column} has two roles. Use it as one of origin, content and group.", column=doubled[0])
        )
    taken = set(Answer(0, Status.OK, False).row("", []))
    for content in config.contents:
        columns = {content.name + end for end in ("", "_low", "_high")}
        if clash := columns & taken:
            raise HerbscanError(
                _(
                    "The content {content} would give results a second column called {column}. Rename it.",
                    content=content.name,
                    column=min(clash),
                )
            )
        taken |= columns

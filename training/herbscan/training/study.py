"""A user's files and configuration, read and checked: what `fit` and `validate` start from."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from herbscan.drivers.files import ReadOptions, Table, read_tables
from herbscan.drivers.files.references import References, _match, _read_sheet, join_references
from herbscan.models.answer import Answer, Status
from herbscan.models.errors import HerbscanError
from herbscan.models.grid import Grid
from herbscan.models.method import MAX_CONTENTS, MAX_ORIGINS
from herbscan.models.product import Content, Named, Product
from herbscan.models.samples import first_rows, number_in_order
from herbscan.models.scan_checks import faulty_scans, is_number
from herbscan.models.spectra import Floats, Indices, Source, Spectra
from herbscan.training.config import Config
from herbscan.training.data_set import UNKNOWN_ORIGIN, DataSet

FEWEST_SAMPLES = 10
FEWEST_GROUPS = 3  # one to validate on, one to tune on and one to fit on
MAX_SCANS = 50_000


@dataclass(frozen=True)
class Study:
    data: DataSet
    product: Product
    version: str
    ids: list[str]
    simulated: bool
    group_column: str | None
    side_columns: dict[str, list[str]]  # each sample's batch, date and the like
    notes: list[str]
    origin_column: str | None = None


def read_references(
    table: Table, reference: Path | None, options: ReadOptions, config: Config, optional: Collection[str] = ()
) -> References:
    """The `optional` columns may be absent. A sum is looked for only if it is among them."""
    spellings = {spelling: origin.name for origin in config.origins for spelling in (*_spellings(origin), origin.name)}
    labels: dict[str, dict[str, str]] = {config.group_column: {}} if config.group_column else {}
    labels |= {config.origin_column: spellings} if config.origin_column else {}
    wanted = [content for content in config.contents if not content.parts or content.name in optional]
    numbers = {content.name: content.unit for content in wanted}
    aliases = {content.name: _spellings(content) for content in wanted}
    return join_references(
        table, reference, options, numbers=numbers, labels=labels, optional=optional, aliases=aliases
    )


def read_study(
    files: Sequence[Path], reference: Path | None, options: ReadOptions, config: Config, exclude: Path | None = None
) -> Study:
    if exclude:
        raise NotImplementedError("--exclude")
    _require_distinct_columns(config)
    table = read_tables(files, options)
    if len(table.ids) > MAX_SCANS:
        raise HerbscanError(f"There are {len(table.ids):,} scans; the limit is {MAX_SCANS:,}. Train on fewer.")
    references = read_references(table, reference, options, config)
    spectra = table.spectra if table.spectra is not None else _features(table, references)
    grid = Grid.of(spectra)
    scans = np.ascontiguousarray(grid.project(spectra))
    _require_sound_scans(table, grid, scans)

    sample_of_scan = number_in_order(table.ids)
    firsts = first_rows(sample_of_scan).tolist()
    ids = [table.ids[row] for row in firsts]
    if len(ids) < FEWEST_SAMPLES:
        raise HerbscanError(
            f"There are only {len(ids)} samples (rows that share an ID are one sample); a method needs at least "
            f"{FEWEST_SAMPLES}, and 100 or more to be good. Scan more samples."
        )
    origins, origin_codes = _origins(config, references, len(ids))
    measured = [references.numbers[content.name] for content in config.measured]
    data = DataSet(
        grid=grid,
        scans=scans,
        sample_of_scan=sample_of_scan,
        groups=_groups(config, references, ids),
        contents=np.column_stack(measured) if measured else np.empty((len(ids), 0)),
        origins=origin_codes,
        n_origins=len(origins),
    )
    settings = {name: getattr(config, name) for name in Product.model_fields}
    product = Product(**settings | {"origins": origins, "contents": _contents(config, references)})
    group_column = references.columns.get(config.group_column or "")
    side_columns = {name: [cells[row] for row in firsts] for name, cells in table.columns.items()}
    if reference and origins:
        side_columns |= _sheet_columns(reference, options, references, ids)
    used = set(references.columns.values()) - {group_column}
    side_columns = {name: cells for name, cells in side_columns.items() if name not in used}
    simulated = spectra.source == Source.SIMULATOR
    notes = [*table.warnings, *references.summary]
    return Study(data, product, config.version, ids, simulated, group_column, side_columns, notes, config.origin_column)


def _sheet_columns(path: Path, options: ReadOptions, references: References, ids: list[str]) -> dict[str, list[str]]:
    """Every column of the reference sheet, with a cell for each sample."""
    samples = {sample_id: number for number, sample_id in enumerate(ids)}
    sheet = _read_sheet(path, options, [[header] for header in references.columns.values()], samples)
    row_of = {sample: row for row, sample in enumerate(_match(sheet, samples, []))}
    rows = [row_of.get(sample) for sample in range(len(ids))]
    return {name: ["" if row is None else cells[row] for row in rows] for name, cells in sheet.columns.items()}


def _spellings(named: Named) -> list[str]:
    return [label for label in (named.label, named.label_zh) if label]


def _require_distinct_columns(config: Config) -> None:
    if len(config.contents) > MAX_CONTENTS:
        raise HerbscanError(f"There are {len(config.contents)} contents; the limit is {MAX_CONTENTS}. Name fewer.")
    roles = [config.origin_column, config.group_column, *(content.name for content in config.contents)]
    if doubled := [name for name, count in Counter(filter(None, roles)).items() if count > 1]:
        raise HerbscanError(f"The column {doubled[0]} has two roles. Use it as one of origin, content and group.")
    taken = set(Answer(0, Status.OK, False).row("", []))
    for content in config.contents:
        columns = {content.name + end for end in ("", "_low", "_high")}
        if clash := columns & taken:
            raise HerbscanError(
                f"The content {content.name} would give results a second column called {min(clash)}. Rename it."
            )
        taken |= columns


def _features(table: Table, references: References) -> Spectra:
    names = [name for name in table.numeric_columns() if name not in references.columns.values()]
    if not names:
        raise HerbscanError(
            "The table has no wavelength columns and no other numeric columns to learn from. "
            "Head each point of the spectrum with its wavelength, such as 400, 402, 404."
        )
    return table.features(names)


def _require_sound_scans(table: Table, grid: Grid, scans: Floats) -> None:
    broken, flat = faulty_scans(scans, are_spectra=not grid.features)
    if bad := np.flatnonzero(broken | flat).tolist():
        row, point = bad[0], int(np.argmin(is_number(scans[bad[0]])))
        gap = table.problems.get(row) or f"it has no usable number at {grid.describe(point, point)}"
        others = f" {len(bad) - 1} more rows have such faults." if len(bad) > 1 else ""
        raise HerbscanError(
            f"A scan of sample {table.ids[row]} cannot be trained on: "
            f"{gap.rstrip('.') if broken[row] else 'it is a flat line'}.{others} Correct or remove it."
        )
    if not np.ptp(scans, axis=0).any():
        raise HerbscanError("Every scan is the same, so there is nothing to learn from. Check the export.")


def _origins(config: Config, references: References, n_samples: int) -> tuple[tuple[Named, ...], Indices]:
    if not config.origin_column:
        return (), np.full(n_samples, UNKNOWN_ORIGIN)
    labels = references.labels[config.origin_column]
    present = set(filter(None, labels))
    origins = [origin for origin in config.origins if origin.name in present]
    origins += [Named(name=name) for name in sorted(present - {origin.name for origin in origins})]
    if len(origins) < 2:
        raise HerbscanError(
            f"The column {config.origin_column} holds {'one origin' if origins else 'no origins'}; telling origins "
            "apart needs two or more. Add samples of another, or train without an origin."
        )
    if len(origins) > MAX_ORIGINS:
        raise HerbscanError(
            f"The column {config.origin_column} holds {len(origins):,} origins; the limit is {MAX_ORIGINS}. "
            "If it holds measured numbers, name it with --content."
        )
    _require_enough(config.origin_column, sum(label is not None for label in labels))
    codes = {origin.name: code for code, origin in enumerate(origins)}
    return tuple(origins), np.array([codes.get(label or "", UNKNOWN_ORIGIN) for label in labels])


def _contents(config: Config, references: References) -> tuple[Content, ...]:
    """The configured contents, with the units and floors that the reference values show."""
    found = {}
    for content in config.measured:
        values = references.numbers[content.name]
        _require_enough(content.name, np.count_nonzero(~np.isnan(values)))
        lowest, highest = np.nanmin(values), np.nanmax(values)
        if lowest == highest:
            raise HerbscanError(
                f"Every reference value of {content.name} is {lowest:g}, so there is nothing to learn. "
                "Add samples with other values, or leave it out."
            )
        floor = 0.0 if content.floor is None and lowest >= 0 else content.floor
        unit = content.unit or references.units.get(content.name, "")
        found[content.name] = content.model_copy(update={"floor": floor, "unit": unit})
    for content in config.contents:
        if parts := [found[name] for name in content.parts]:
            if len(units := {part.unit for part in parts} | {content.unit or parts[0].unit}) > 1:
                raise HerbscanError(f"The sum {content.name} mixes the units {sorted(units)}. Give its parts one unit.")
            _require_enough(content.name, int(np.isfinite(sum(references.numbers[p.name] for p in parts)).sum()))
            floors = [part.floor for part in parts if part.floor is not None]
            floor = sum(floors) if len(floors) == len(parts) else None
            found[content.name] = content.model_copy(update={"floor": floor, "unit": parts[0].unit})
    return tuple(found[content.name] for content in config.contents)


def _require_enough(name: str, n_known: int | np.integer) -> None:
    if n_known < FEWEST_SAMPLES:
        raise HerbscanError(
            f"Only {n_known} samples have a reference value for {name}; it needs at least {FEWEST_SAMPLES}. "
            "Check that the IDs match, add values, or leave it out."
        )


def _groups(config: Config, references: References, ids: list[str]) -> Indices:
    if not config.group_column:
        return np.arange(len(ids))
    labels = references.labels[config.group_column]
    if None in labels:
        raise HerbscanError(
            f"Sample {ids[labels.index(None)]} has no {config.group_column}, so it cannot be kept with its group. "
            "Fill it in."
        )
    if len(set(labels)) < FEWEST_GROUPS:
        raise HerbscanError(
            f"The column {config.group_column} has {len(set(labels))} groups; validating on whole groups needs at "
            f"least {FEWEST_GROUPS}. Add groups, or train without --group."
        )
    return number_in_order(labels)

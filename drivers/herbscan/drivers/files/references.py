"""Reference values for each sample, from the spectra's own table or from a sheet that is joined by ID."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType
from typing import TypeVar

import numpy as np

from herbscan.drivers.files.cells import fold, is_number, listed, quoted, tidy, why_no_number
from herbscan.drivers.files.formats import open_file
from herbscan.drivers.files.id_column import UnsureIdError
from herbscan.drivers.files.options import ReadOptions
from herbscan.drivers.files.reader import JoinedFiles
from herbscan.drivers.files.scan_file import FileError, Place, ScanFile
from herbscan.drivers.files.table import Table, is_gap
from herbscan.drivers.files.units import factor, is_unit, split_unit
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _, sentences
from herbscan.models.spectra import Floats

Value = TypeVar("Value", float, str)
_NO_LABEL = re.compile(r"|[-–—?]+|#?n/a|nan|null|<none>", re.IGNORECASE)  # NA and ND may well be places
_CONTENT = re.compile("(含量|content|gehalt)$")
_SPREAD = re.compile(r"\s*(±|\+/-)\s*\d[\d.,]*[a-z]{0,2}")
NUMBER_WITH_UNIT = re.compile(r"(.*\d)\s*(\D.*)")


@dataclass(frozen=True)
class References:
    """One value for each sample, in order of first appearance. An optional column that is absent has no entry."""

    numbers: dict[str, Floats] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    labels: dict[str, list[str | None]] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    summary: list[str] = field(default_factory=list)
    sheet_columns: dict[str, list[str]] = field(default_factory=dict)  # all of the reference sheet's, as typed
    not_in_sheet: list[str] = field(default_factory=list)
    only_in_sheet: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ReferenceColumn:
    """The cells that belong to a sample with a spectrum, each with that sample's number."""

    header: str
    cells: list[tuple[int, str, Place]]


def join_references(
    table: Table,
    reference_path: Path | None,
    options: ReadOptions,
    *,
    numbers: Mapping[str, str],
    labels: Mapping[str, Mapping[str, str]],
    optional: Collection[str] = (),
    aliases: Mapping[str, Sequence[str]] = MappingProxyType({}),
    left_out: Collection[str] = (),
) -> References:
    """`numbers` gives each content's wanted unit, and `labels` each text column's known spellings.

    A column in the reference sheet is used in preference to one of the same name beside the spectra.
    The sheet's rows for samples that were `left_out` of the table are passed over.
    """
    found = References()
    names = {name: (name, *aliases.get(name, ())) for name in (*numbers, *labels)}
    samples = {sample_id: number for number, sample_id in enumerate(dict.fromkeys(table.ids))}
    sources: list[tuple[Table, Sequence[int | None]]] = [(table, [samples[sample_id] for sample_id in table.ids])]
    if reference_path is not None:
        sheet = read_reference_sheet(reference_path, options, names.values(), samples)
        found.summary.extend(sheet.warnings)
        owners = match_ids(sheet, samples, found.summary, left_out)
        sources.insert(0, (sheet, owners))
        _describe_sheet(found, sheet, owners, samples, left_out)
    ids = list(samples)
    for name, spellings in names.items():
        candidates = (find_column(source, owners, spellings, is_content=name in numbers) for source, owners in sources)
        columns = list(filter(None, candidates))
        if not columns:
            if name in optional:
                continue
            present = (
                _("{name} has {columns}", name=one.places[0].path.name, columns=listed(one.columns, 30) or _("none"))
                for one, __ in sources
            )
            raise HerbscanError(
                _(
                    "There is no column {name}. Besides IDs and wavelengths, {present}. Name one of these, "
                    "or give the sheet that has it with --reference.",
                    name=name,
                    present="; ".join(present),
                )
            )
        column = columns[0]
        found.columns[name] = column.header
        if columns[1:]:
            found.summary.append(
                _("{name} is taken from the reference sheet, not from the column beside the spectra.", name=name)
            )
        if name in numbers:
            found.numbers[name], found.units[name] = column_numbers(column, numbers[name], ids, found.summary)
        if name in labels:
            found.labels[name] = _labels(column, labels[name], ids, found.summary)
    return found


def _describe_sheet(
    found: References, sheet: Table, owners: Sequence[int | None], samples: Mapping[str, int], left_out: Collection[str]
) -> None:
    row_of = {sample: row for row, sample in enumerate(owners)}
    rows = [row_of.get(sample) for sample in samples.values()]
    for header, cells in sheet.columns.items():
        found.sheet_columns[header] = ["" if row is None else cells[row] for row in rows]
    found.not_in_sheet.extend(sample_id for sample_id, sample in samples.items() if sample not in row_of)
    unowned = dict.fromkeys(sample_id for sample_id, owner in zip(sheet.ids, owners, strict=True) if owner is None)
    found.only_in_sheet.extend(sample_id for sample_id in unowned if sample_id not in left_out)


def read_reference_sheet(
    path: Path, options: ReadOptions, wanted: Collection[Sequence[str]], ids: Collection[str]
) -> Table:
    def merit(file: ScanFile) -> int:
        return sum(bool(matching_headers(file.columns, spellings)) for spellings in wanted)

    def read(id_column: str | None) -> Table:
        own = ReadOptions(encoding=options.encoding, decimal=options.decimal, id_column=id_column, layout="rows")
        with ExitStack() as stack:
            joined = JoinedFiles([replace(part, blank=None) for part in open_file(path, own, stack, merit)], None)
            return replace(joined.whole(), warnings=joined.warnings())

    if options.id_column:
        with suppress(FileError):  # the option may be meant for the spectra alone
            return read(options.id_column)
    try:
        sheet = read(None)
    except UnsureIdError as error:
        sheet = read(error.candidate)  # the join itself will show whether these are IDs
    if not any(sample_id in ids for sample_id in sheet.ids):
        # Numbers could match by chance, so only a column of names is taken for the IDs.
        for header, cells in sheet.columns.items():
            if 2 * sum(cell.strip() in ids and not is_number(cell) for cell in cells) > min(len(cells), len(ids)):
                sheet = read(header)
                return replace(
                    sheet,
                    warnings=[
                        *sheet.warnings,
                        _("The IDs in {name} are those under {header}.", name=path.name, header=header),
                    ],
                )
    return sheet


def match_ids(
    sheet: Table, samples: Mapping[str, int], summary: list[str], left_out: Collection[str] = ()
) -> list[int | None]:
    """IDs match as typed or, where that leaves one candidate on each side, apart from case and spaces."""

    def loosely(sample_id: str) -> str:
        return "".join(tidy(sample_id).casefold().split())

    given = dict.fromkeys(sheet.ids)
    lonely = [sample_id for sample_id in samples if sample_id not in given]
    spare = [sample_id for sample_id in given if sample_id not in samples and sample_id not in left_out]
    uses = Counter(map(loosely, [*samples, *spare]))
    by_key = {loosely(sample_id): sample_id for sample_id in lonely}
    near = {own: by_key[loosely(own)] for own in spare if loosely(own) in by_key and uses[loosely(own)] == 2}
    owners = [samples.get(near.get(sample_id, sample_id)) for sample_id in sheet.ids]
    matched, name = set(owners) - {None}, sheet.places[0].path.name
    lonely = [sample_id for sample_id in lonely if samples[sample_id] not in matched]
    spare = [sample_id for sample_id in spare if sample_id not in near]
    unpadded = {sample_id.lstrip("0") for sample_id in lonely} & {sample_id.lstrip("0") for sample_id in spare}
    zeros = _("Some IDs differ only in leading zeros, which a spreadsheet may have dropped.") if unpadded else ""
    if not matched:
        raise HerbscanError(
            sentences(
                _(
                    "No ID in {name} ({spare}) is the ID of a spectrum ({lonely}).",
                    name=name,
                    spare=listed(spare, 3),
                    lonely=listed(lonely, 3),
                ),
                zeros,
                _("Write the IDs alike, or name their column with --id-column."),
            )
        )
    summary.append(
        sentences(
            _(
                "{count:,} of {total:,} samples have a row in {name}.",
                count=len(matched),
                total=len(samples),
                name=name,
            ),
            zeros,
        )
    )
    remarks = {
        _("Matched apart from case and spaces"): [f"{own} = {other}" for own, other in near.items()],
        _("Not in {name}", name=name): lonely,
        _("In {name} but without a spectrum", name=name): spare,
        _("More than once in {name}", name=name): [
            sample_id for sample_id, count in Counter(sheet.ids).items() if count > 1
        ],
    }
    summary.extend(_("{remark}: {ids}.", remark=remark, ids=listed(ids)) for remark, ids in remarks.items() if ids)
    return owners


def matching_headers(headers: Collection[str], spellings: Sequence[str]) -> list[str]:
    if spellings[0] in headers:
        return [spellings[0]]
    wanted = set(map(fold, spellings))
    bare = {header: re.sub(r" #\d+$", "", header) for header in headers}
    return [
        header
        for header, text in bare.items()
        if fold(text) in wanted or _CONTENT.sub("", fold(split_unit(text)[0])) in wanted
    ]


def find_column(
    table: Table, owners: Sequence[int | None], spellings: Sequence[str], *, is_content: bool
) -> ReferenceColumn | None:
    if not (headers := matching_headers(table.columns, spellings)):
        return None
    if headers[1:]:
        raise HerbscanError(
            _(
                "In {file}, {name} could be any of the columns {headers}. Rename or delete all but one.",
                file=table.places[0].path.name,
                name=spellings[0],
                headers=listed(headers),
            )
        )
    if broken := [row for row in sorted(table.misshapen) if owners[row] is not None]:
        raise HerbscanError(
            _(
                "The columns cannot be told apart: {problem}. Correct it; a decimal comma in a "
                "comma-separated file needs quotes.",
                problem=table.problems[broken[0]],
            )
        )
    cells = zip(
        owners, _with_units(table, headers[0]) if is_content else table.columns[headers[0]], table.places, strict=True
    )
    return ReferenceColumn(headers[0], [(sample, cell, place) for sample, cell, place in cells if sample is not None])


def _with_units(table: Table, header: str) -> list[str]:
    """A content's cells, with `2.5 ± 0.1` as its mean, and with the unit that a column of units gives each row."""
    cells = [_SPREAD.sub("", cell) for cell in table.columns[header]]
    units = next(
        (own for name, own in table.columns.items() if fold(name) in ("unit", "units", "单位", "einheit")), None
    )
    if units is None or is_unit(split_unit(header)[1]):
        return cells
    return [
        f"{cell} {unit}" if is_number(cell) and is_unit(unit) else cell for cell, unit in zip(cells, units, strict=True)
    ]


def column_numbers(column: ReferenceColumn, wanted_unit: str, ids: list[str], summary: list[str]) -> tuple[Floats, str]:
    own_unit = split_unit(column.header)[1]
    if not is_unit(own_unit) and not re.search("[/%°]|^[mμunk]?[glm]$", own_unit, re.IGNORECASE):
        own_unit = ""  # a remark, as in `GA (HPLC)`
    in_cells = (match[2] for _sample, cell, _place in column.cells if (match := NUMBER_WITH_UNIT.fullmatch(tidy(cell))))
    unit = wanted_unit or own_unit or next(filter(is_unit, in_cells), "")
    if (scale := factor(own_unit or unit, unit)) is None:
        raise HerbscanError(
            _(
                "The column {header} cannot be turned into {unit}. Give it in {unit} or %.",
                header=column.header,
                unit=unit,
            )
        )
    if scale != 1:
        summary.append(_("{header} was converted to {unit}.", header=column.header, unit=unit))

    def number(cell: str, place: Place) -> float | None:
        if is_gap(cell):
            return None
        if (value := place.notation.number(cell)) is not None:
            return value * scale
        if (match := NUMBER_WITH_UNIT.fullmatch(tidy(cell))) and unit:
            value, own_scale = place.notation.number(match[1]), factor(match[2], unit)
            if value is not None and own_scale is not None:
                return value * own_scale
        problem = why_no_number(_("{header} in {place}", header=column.header, place=place), cell)
        raise HerbscanError(_("{problem}. Write a number, or leave it empty.", problem=problem))

    values = _one_each(column, number, ids, lambda a, b: math.isclose(a, b, rel_tol=1e-9))
    if gaps := Counter(cell.strip() for _sample, cell, _place in column.cells if cell.strip() and is_gap(cell)):
        marks = listed(f"{mark} ({count:,}×)" for mark, count in gaps.items())
        summary.append(_("In {header}, taken as gaps and not as zero: {marks}.", header=column.header, marks=marks))
    return np.array(values, dtype=np.float64), unit


def _labels(column: ReferenceColumn, known: Mapping[str, str], ids: list[str], summary: list[str]) -> list[str | None]:
    def key(label: str) -> str:
        """Blanks between digits stay, since lot 1 11 is not lot 11 1."""
        return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(tidy(label).casefold().split()))

    names = {key(name): name for name in known.values()} | {key(spelling): name for spelling, name in known.items()}
    spellings = defaultdict(list)
    for cell, __ in Counter(cell for _sample, cell, _place in column.cells).most_common():
        if key(cell) in names or not _NO_LABEL.fullmatch(tidy(cell)):
            spellings[names.setdefault(key(cell), cell.strip())].append(cell)
    for name, merged in spellings.items():
        if merged[1:]:
            summary.append(
                _(
                    "In {header}, {spellings} were merged as {name}.",
                    header=column.header,
                    spellings=listed(map(repr, merged)),
                    name=name,
                )
            )
    return _one_each(column, lambda cell, __: names.get(key(cell)), ids, str.__eq__)


def _one_each(
    column: ReferenceColumn,
    read: Callable[[str, Place], Value | None],
    ids: list[str],
    same: Callable[[Value, Value], bool],
) -> list[Value | None]:
    first: dict[int, tuple[Value, str, Place]] = {}
    conflicts: dict[int, str] = {}
    for sample, cell, place in column.cells:
        if (value := read(cell, place)) is not None:
            earlier, earlier_cell, earlier_place = first.setdefault(sample, (value, cell, place))
            if not same(value, earlier):
                both = _(
                    "{earlier_cell} in {earlier_place} and {cell} in {place}",
                    earlier_cell=quoted(earlier_cell),
                    earlier_place=earlier_place,
                    cell=quoted(cell),
                    place=place,
                )
                conflicts.setdefault(sample, _("{sample} has {values}", sample=ids[sample], values=both))
    if conflicts:
        raise HerbscanError(
            _(
                "Rows of one sample disagree about {header}: {values}. Keep one value for each sample, "
                "or give different samples different IDs.",
                header=column.header,
                values=listed(conflicts.values(), 3),
            )
        )
    return [first[sample][0] if sample in first else None for sample in range(len(ids))]

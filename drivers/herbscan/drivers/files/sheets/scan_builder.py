"""Settles which rows under one header are samples, and their IDs and other columns."""

import re
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

import numpy as np

from herbscan.drivers.files.cells import count_filled, ends_cut_short, form_of, name_key, quoted, unescape_cell
from herbscan.drivers.files.roles import Reading, Role, Roles
from herbscan.drivers.files.scan_file import FileError, ScanFile, short_name
from herbscan.drivers.files.sheets.body import SheetBody
from herbscan.drivers.files.sheets.channels import is_background, is_statistic, left_out_warning, pick_results
from herbscan.drivers.files.sheets.header import MIN_MATRIX_COLUMNS
from herbscan.drivers.files.sheets.id_column import counts_rows, likely_id_column, stated_id_column
from herbscan.drivers.files.sheets.numbers import SpectrumText
from herbscan.drivers.files.sheets.sections import SECTION_COLUMN, ids_under_titles
from herbscan.drivers.files.spool import SpanReader, SpectraSpool
from herbscan.drivers.files.units import (
    are_units,
    is_unit,
    looks_like_unit,
    names_units,
    split_unit,
    units_in,
    with_unit,
)
from herbscan.drivers.files.vocabulary import describes_axis, is_code, is_quantity
from herbscan.models.common.number_parsing import is_number
from herbscan.models.language import _, listed, sentences, with_english
from herbscan.models.spectra import Signal

MAX_CHANNEL_ROWS = 50
_COMPOUND_TITLE = re.compile("compound|component|analyte|化合物|组分", re.IGNORECASE)
_TOTAL = re.compile("(grand)?totals?|sum|合计|总计")


class ScanFileBuilder:
    """Makes a `ScanFile` of the rows under one header."""

    def __init__(self, body: SheetBody, spool: SpectraSpool, fetch: SpanReader) -> None:
        self._body, self._sheet, self._header, self._spool, self._fetch = body, body.sheet, body.header, spool, fetch
        self._warnings = [*body.sheet.warnings, *body.header.warnings]

    def build(self, id_column: str | None, footnotes: list[str], *, is_one_of_several: bool = False) -> ScanFile:
        path, header = self._sheet.path, self._header
        titles = self._titles()
        self._body.notes |= titles
        id_position = self._id_position(id_column, is_titled=bool(titles))
        ids = (
            [""] * len(self._body.lines)
            if id_position is None
            else list(map(unescape_cell, self._body.columns[id_position]))
        )
        is_kept = self._without_notes_and_totals(ids, titles)
        if not any(is_kept):
            raise FileError(path, _("it has no rows under its header. Export it again, with a header and the samples."))
        template = header.template
        if template is not None and id_position is not None and self._may_hold_channels(id_position, id_column):
            signal = self._keep_results(ids, is_kept)
            template = replace(template, signal=signal) if template.signal == Signal.UNSTATED else template
        sections = self._sections(titles, is_one_of_several)
        if template is not None or sum(cell[-1:].isdigit() for cell in header.cells) >= MIN_MATRIX_COLUMNS:
            for names in (ids, sections) if titles else (ids,):
                self._leave_out_backgrounds(names, is_kept)
        kept = np.flatnonzero(is_kept)
        ids, sections = list(compress(ids, is_kept)), list(compress(sections, is_kept))
        if titles and template is not None:
            ids = ids_under_titles(self._sheet, self._body.lines[0], sections, ids)
        elif id_position is None and (len(kept) > 1 or is_one_of_several):
            numbers = compress(self._body.lines, is_kept) if is_one_of_several else range(1, len(kept) + 1)
            ids = [f"{short_name(path)}-{number}" for number in numbers]
            self._warnings.append(
                _("{name} has no ID column, so each row is a sample. --id-column changes that.", name=path.name)
            )
        columns = self._named_columns(
            id_position,
            is_kept,
            [*footnotes, *(text for row, text in self._body.notes.items() if row not in titles or units_in(text))],
        )
        if sections and sections != ids:
            columns[SECTION_COLUMN] = sections
        places = replace(self._body.places, numbers=array("q", compress(self._body.lines, is_kept)))
        malformed = {int(kept.searchsorted(row)): fault for row, fault in self._body.malformed.items() if is_kept[row]}
        headers = self._spool.headers(tuple(header.cells))
        text = SpectrumText(
            self._fetch,
            np.array(self._body.spans, np.intp).reshape(-1, 3)[kept],
            self._sheet.separator,
            header.axis_columns,
            headers,
            places,
            malformed,
        )
        last, is_open = len(kept) - 1, self._sheet.lacks_last_line_end()
        ends_in_spectrum = is_kept[-1] and len(headers) - 1 in header.axis_columns
        if is_open and ends_in_spectrum and last not in malformed and ends_cut_short(text.cells(last)):
            malformed[last] = with_english(lambda: _("{place} ends inside its last number", place=places[last]))
            self._body.is_short = True
        return ScanFile(
            path=path,
            ids=ids,
            places=places,
            columns=columns,
            template=template,
            load=text.load,
            malformed=malformed,
            warnings=self._warnings,
            is_cut_off=is_open and last in malformed and self._body.is_short,
            reading=self._reading(id_position, is_kept, titles),
        )

    def _titles(self) -> dict[int, str]:
        """Find the rows that are titles of sections. They count only if the first row is one."""
        lone = {
            row: "".join(line.cells).strip() for row, line in self._body.sparse.items() if count_filled(line.cells) == 1
        }
        titles = {row: text for row, text in lone.items() if row + 1 not in lone and row + 1 < len(self._body.lines)}
        if 0 not in titles:
            return {}
        if self._body.lines[0] in self._sheet.stated.rows:
            return titles
        # A sample that was not measured also fills one cell, but its ID has the form of the others.
        firsts = [cell for cells in self._body.columns[:1] for row, cell in enumerate(cells) if row not in lone]
        if set(map(form_of, firsts)) & set(map(form_of, titles.values())):
            return {}
        is_plain = self._header.template is None or self._body.headed_id is not None
        repeats = len(titles) > 1 and (self._header.template is not None or len(set(firsts)) < len(firsts))
        return titles if repeats or not is_plain else {}

    def _sections(self, titles: dict[int, str], is_one_of_several: bool) -> list[str]:
        """Return the title that each row stands under, or nothing if the table has no sections."""
        if titles:
            starts = sorted(titles)
            return [titles[starts[bisect_right(starts, row) - 1]] for row in range(len(self._body.lines))]
        names_compound = any(_COMPOUND_TITLE.match(line.cell(0)) for line in self._header.above)
        if not (is_one_of_several or names_compound) or not self._header.above:
            return []
        lines = self._header.above[-1:] if self._header.template is not None else self._header.above
        return [" | ".join(" ".join(filter(str.strip, line.cells)) for line in lines)] * len(self._body.lines)

    def _may_hold_channels(self, id_position: int, id_column: str | None) -> bool:
        """Whether the rows' labels stand where they may say what the numbers are, and not whose."""
        column = self._header.other_columns[id_position]
        is_stated = id_column or column in self._sheet.stated.columns or self._body.headed_id is not None
        return not is_stated and not self._sheet.places and len(self._body.lines) <= MAX_CHANNEL_ROWS

    def _keep_results(self, ids: list[str], is_kept: list[bool]) -> Signal:
        """Leave out rows of raw channels, take labels that are no names out of `ids`, and return the signal."""
        rows = [row for row in range(len(ids)) if is_kept[row]]
        results, stated_id = pick_results([ids[row] for row in rows]), self._header.preamble.sample_id
        corner = self._header.cells[0]
        if results.signal == Signal.UNSTATED or results.unclear or all(len(ids[row]) < 2 for row in rows):
            labels = {ids[row] for row in rows}
            is_label = len(labels) == 1 and describes_axis(corner) and not is_code(*labels)
            if not is_label:
                return Signal.UNSTATED
        kept = [rows[position] for position in results.positions]
        self._warnings += left_out_warning(self._sheet.path, [quoted(ids[row]) for row in rows if row not in kept])
        for row in rows:
            is_kept[row] = row in kept
            if stated_id or is_quantity(ids[row]) or (len(kept) == 1 and not is_code(ids[row])):
                numbered = f"{short_name(self._sheet.path)}-{self._body.lines[row]}"
                ids[row] = stated_id or (numbered if len(kept) > 1 else "")
        return results.signal

    def _leave_out_backgrounds(self, names: list[str], is_kept: list[bool]) -> None:
        """Leave out the scans that are named as a dark or a reference, unless the user's roles call them spectra."""
        if not (backgrounds := set(filter(is_background, set(names)))):
            return
        stated = set(self._sheet.stated.rows_with(Role.SPECTRUM))
        if self._header.is_absent:  # there the role only says where the table starts
            stated.discard(self._header.record.line)
        rows = [
            row
            for row, name in enumerate(names)
            if name in backgrounds and is_kept[row] and self._body.lines[row] not in stated
        ]
        if not rows:
            return
        for row in rows:
            is_kept[row] = False
        scans = listed((f"{self._body.places[row]} ({quoted(names[row])})" for row in rows), 3)
        cure = (
            _("If one is a sample, rename it.")
            if self._sheet.places or self._body.lines[rows[0]] == self._header.record.line
            else _("If one is a sample, rename it or give --roles {line}=spectrum.", line=self._body.lines[rows[0]])
        )
        if not any(is_kept):
            fault = _("it holds only dark or reference scans: {scans}.", scans=scans)
            raise FileError(self._sheet.path, sentences(fault, cure))
        self._warnings.append(sentences(_("Left out as dark or reference scans: {scans}.", scans=scans), cure))

    def _without_notes_and_totals(self, ids: list[str], titles: dict[int, str]) -> list[bool]:
        skipped = set(self._body.notes)
        for row in reversed(range(1, len(ids))):
            if row not in skipped and not (_TOTAL.fullmatch(name_key(ids[row])) or is_statistic(ids[row])):
                break
            skipped.add(row)
        if named := sorted(skipped if self._body.headed_id is not None else skipped - titles.keys()):
            notes = (f"{self._body.places[row]} ({quoted(self._body.notes.get(row, ids[row]))})" for row in named)
            self._warnings.append(_("Left out as notes or totals: {notes}.", notes=listed(notes, 3)))
        return [row not in skipped for row in range(len(ids))]

    def _name_of(self, position: int) -> str:
        """Return the name of one of the other columns. One with no header has a name only if it holds values."""
        column, cells = self._header.other_columns[position], self._body.columns[position]
        role = self._sheet.stated.columns.get(column)
        if role == Role.UNIT or (not self._header.cells[column] and are_units(cells)):
            return "unit"
        if name := self._header.cells[column]:
            return name
        holds_values = self._header.template is not None and count_filled(cells) and not counts_rows(cells)
        return f"column {self._sheet.letter(column)}" if role == Role.VALUE or holds_values else ""

    def _named_columns(self, id_position: int | None, is_kept: list[bool], notes: list[str]) -> dict[str, list[str]]:
        """Return the other columns by name. A repeated header gets its column's number, so neither hides the other."""
        names = list(map(self._name_of, range(len(self._body.columns))))
        uses, named = Counter(names), {}
        notes = [*notes, *self._side_notes(names, id_position)]
        for position, (name, column) in enumerate(zip(names, self._header.other_columns, strict=True)):
            if name and position != id_position:
                number = f" #{column + 1}" if uses[name] > 1 else ""
                cells = list(compress(self._body.columns[position], is_kept))
                unit = self._header.captions.unit_of(column, notes)
                has_own = looks_like_unit(split_unit(name)[1]) or name_key(name) == "simulated"
                if unit and not has_own and any(map(is_number, cells)):
                    name = with_unit(name, unit)
                named[name + number] = cells
        return named

    def _side_notes(self, names: list[str], id_position: int | None) -> Iterator[str]:
        """Yield what is written beside the table: a lone cell under no heading, or a unit over no cells."""
        for position, (name, cells) in enumerate(zip(names, self._body.columns, strict=True)):
            if not name and position != id_position and count_filled(cells) == 1:
                yield "".join(cells)
            elif (
                name
                and units_in(name)
                and not count_filled(cells)
                and (is_unit(name) or not is_unit(split_unit(name)[1]))
            ):
                yield name

    def _reading(self, id_position: int | None, is_kept: list[bool], titles: dict[int, str]) -> Reading:
        header = self._header
        columns = dict.fromkeys(header.axis_columns, Role.SPECTRUM) | dict.fromkeys(header.left_out, Role.NOTE)
        for position, column in enumerate(header.other_columns):
            name = self._name_of(position)
            role = Role.UNIT if names_units(name) else Role.VALUE if name else Role.NOTE
            columns[column] = Role.ID if position == id_position else role
        rows = self._body.row_roles | {
            line: Role.NOTE for line, kept in zip(self._body.lines, is_kept, strict=True) if not kept
        }
        rows |= {self._body.lines[row]: self._sheet.stated.rows.get(self._body.lines[0], Role.ID) for row in titles}
        return self._spool.reading(self._sheet.reading("rows", Roles(columns, rows), dict(enumerate(header.cells))))

    def _id_position(self, wanted: str | None, *, is_titled: bool) -> int | None:
        """Find the ID's position among the other columns."""
        sheet, header = self._sheet, self._header
        roles = [sheet.stated.columns.get(column) for column in header.other_columns]
        if Role.ID in roles:
            return roles.index(Role.ID)
        names = ["" if role else header.cells[column] for column, role in zip(header.other_columns, roles, strict=True)]
        if (position := stated_id_column(sheet.path, names, wanted)) is not None:
            return position
        if is_titled and header.template is not None:
            return 0 if names else None
        columns = [
            [] if role else [cell.strip() for row, cell in enumerate(cells) if row not in self._body.notes]
            for cells, role in zip(self._body.columns, roles, strict=True)
        ]
        if sheet.places:  # a long table's rows were grouped by these columns, so the first that varies names them
            return next((n for n, cells in enumerate(columns) if len(set(cells)) == len(cells) > 1), None)
        letters = list(map(sheet.letter, header.other_columns))
        position = likely_id_column(sheet.path, names, letters, columns, has_spectra=header.template is not None)
        if position is not None and (name := names[position]) and not describes_axis(name):
            self._warnings.append(
                _(
                    "{file} has no column sample_id, so {column} is the ID. --id-column changes that.",
                    file=sheet.path.name,
                    column=name,
                )
            )
        return position

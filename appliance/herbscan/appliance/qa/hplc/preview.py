"""Previews the import of an HPLC sheet, sample by sample, and stores what was previewed."""

import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import StrEnum
from math import isfinite
from pathlib import Path
from typing import NamedTuple

from herbscan.appliance.lab.entities import Result
from herbscan.appliance.lab.hplc_import import NewAssay, add_assays, sheet_hints
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.qa.hplc.assays import with_sums
from herbscan.appliance.qa.hplc.conversion import ImportMessages, read_amounts, why_impossible
from herbscan.appliance.qa.hplc.matching import Ambiguity, match_samples, sheet_samples
from herbscan.appliance.qa.hplc.sheet import read_sheet
from herbscan.appliance.records.assay import Amount, amounts_text, hplc_verdict
from herbscan.appliance.records.outcome import Outcome
from herbscan.appliance.records.typed_text import one_line
from herbscan.drivers.files.units import is_unit
from herbscan.drivers.read_options import AS_FOUND, ReadOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_parsing import normalise_text, typed_number
from herbscan.models.language import _, listed, sentences
from herbscan.models.spectra import Source
from herbscan.models.verdict import Verdict

TYPED = "typed"  # the source of a value that came from no sheet


class ImportStatus(StrEnum):
    """What the import does with one sample's values."""

    NEW = "new"
    CORRECTED = "corrected"
    SAME = "same"
    PENDING = "pending"
    BLANK = "blank"
    UNMATCHED = "unmatched"
    REFUSED = "refused"

    @property
    def label(self) -> str:
        return {
            ImportStatus.NEW: _("New values"),
            ImportStatus.CORRECTED: _("Correction"),
            ImportStatus.SAME: _("Already on record"),
            ImportStatus.PENDING: _("Sample found"),
            ImportStatus.BLANK: _("No values"),
            ImportStatus.UNMATCHED: _("No such sample"),
            ImportStatus.REFUSED: _("Not usable"),
        }[self]


class PreviewLine(NamedTuple):
    """One sample in a preview. `contents` is all that it will have, including earlier imports and sums."""

    sample_id: str
    status: ImportStatus
    note: str = ""
    result: Result | None = None
    contents: dict[str, Amount] | None = None

    @property
    def verdict(self) -> Verdict | None:
        return hplc_verdict(self.contents, self.result.limits) if self.contents and self.result else None

    def cells(self) -> tuple[str, ...]:
        verdict = Outcome(self.verdict).label if self.verdict else "–"
        values = amounts_text(self.result.method.product, self.contents or {}) if self.result else ""
        return self.sample_id, self.status.label, verdict, values, self.note

    def row(self) -> dict[str, object]:
        return {
            "sample_id": self.sample_id,
            "fate": self.status.value,
            "result_id": self.result.id if self.result else None,
            "verdict": self.verdict,
            "contents": {name: amount._asdict() for name, amount in (self.contents or {}).items()},
        }


@dataclass
class ImportPreview(ImportMessages):
    """What importing a sheet would do, with the messages about it."""

    source: str
    source_sha256: str
    lines: list[PreviewLine] = field(default_factory=list)

    @property
    def changes(self) -> list[PreviewLine]:
        return [line for line in self.lines if line.status in (ImportStatus.NEW, ImportStatus.CORRECTED)]

    @property
    def corrects(self) -> bool:
        """Whether the import changes values that are on record, which needs a reason."""
        return any(line.status == ImportStatus.CORRECTED for line in self.lines)

    def tally(self) -> str:
        """Count the lines of each status, as one line of text."""
        counts = {status: sum(line.status == status for line in self.lines) for status in ImportStatus}
        return "   ".join(
            _("{name}: {count}", name=status.label, count=count) for status, count in counts.items() if count
        )


def preview_import(
    lab: Lab,
    path: Path,
    *,
    simulated: bool,
    unit: str | None = None,
    basis: str | None = None,
    options: ReadOptions = AS_FOUND,
) -> ImportPreview:
    """Read a sheet and work out what importing it would do. Nothing is stored.

    `unit` and `basis` state what the sheet does not. Neither is ever guessed.
    """
    if unit and not is_unit(unit):
        raise HerbscanError(_("{unit} is no unit of content. Give one such as mg/g or %.", unit=unit))
    sheet = read_sheet(path, options, *sheet_hints(lab))
    if sheet.table.source == Source.SIMULATOR and not simulated:
        raise HerbscanError(_("{name} is marked as simulated. Import it as practice.", name=path.name))
    matched = match_samples(lab, sheet, simulated=simulated)
    previewed = ImportPreview(
        path.name, hashlib.sha256(path.read_bytes()).hexdigest(), warnings=list(sheet.table.warnings)
    )
    by_method: dict[str, dict[int, Result]] = defaultdict(dict)
    for match in matched.values():
        if isinstance(match, Result):
            by_method[match.method_sha256][match.id] = match
    lines = {}
    has_columns = {
        sha256: sheet.has_column_for(next(iter(group.values())).method.product) for sha256, group in by_method.items()
    }
    for sha256, group in by_method.items():
        if not has_columns[sha256] and any(has_columns.values()):  # these rows must not block the others
            for result in group.values():
                note = _(
                    "It was scanned as {product}, which the sheet has no column for.",
                    product=result.method.product.title(),
                )
                lines[result.id] = _preview_line(result, note)
            continue
        indices = {result_id: index for index, result_id in enumerate(group)}
        sample_of_row = [
            indices.get(match.id) if isinstance(match, Result) else None
            for match in map(matched.get, sheet_samples(sheet))
        ]
        samples = list(group.values())
        for result, given in zip(
            samples, read_amounts(previewed, sheet, samples, sample_of_row, unit, basis), strict=True
        ):
            lines[result.id] = _preview_line(result, given)
    rows_with_id = Counter(row.sample_id for row in matched)
    for row, match in matched.items():
        typed, lot = row.sample_id, _("Lot {lot}.", lot=row.lot) * bool(row.lot and rows_with_id[row.sample_id] > 1)
        if not isinstance(match, Result):
            status = ImportStatus.REFUSED if isinstance(match, Ambiguity) else ImportStatus.UNMATCHED
            previewed.lines.append(PreviewLine(typed, status, sentences(lot, match)))
        elif line := lines.pop(match.id, None):
            spelling = _("Written {typed} in the sheet.", typed=typed) if typed != match.sample_id else ""
            previewed.lines.append(line._replace(note=sentences(lot, line.note, spelling)))
    if not by_method:
        unknown = _("No ID in the sheet is that of a scanned sample. Check the IDs and their column.")
        previewed.errors.append(next((match for match in matched.values() if isinstance(match, Ambiguity)), unknown))
    if previewed.errors:  # a value with no unit or basis must not be shown with a verdict
        previewed.lines = [
            PreviewLine(line.sample_id, ImportStatus.PENDING) if line.contents else line for line in previewed.lines
        ]
    for texts in previewed.columns, previewed.warnings, previewed.errors:
        texts[:] = dict.fromkeys(texts)
    return previewed


def store_import(lab: Lab, previewed: ImportPreview, reason: str = "") -> int:
    """Store all of a preview's new and corrected values or none, and return the number of samples."""
    user, reason = lab.access.require(Right.IMPORT_HPLC), one_line(_("Reason"), reason)
    if previewed.errors:
        raise HerbscanError(sentences(*previewed.errors))
    if previewed.corrects and not reason:
        raise HerbscanError(_("The sheet changes values that are on record. Give a reason; the old values stay."))
    changes = [NewAssay(line.result, line.contents or {}, line.verdict) for line in previewed.changes if line.result]
    source = previewed.source.encode(errors="replace").decode()
    add_assays(lab, changes, source=source, source_sha256=previewed.source_sha256, user=user, reason=reason)
    return len(changes)


def enter_value(lab: Lab, result_id: int, content: str, typed: str, reason: str = "") -> None:
    """Store one typed HPLC value, in the method's unit and on its basis. A correction needs a reason."""
    result = lab.result(lab.result(result_id).representative_id)
    product = result.method.product
    if (named := next((one for one in product.contents if one.name == content), None)) is None:
        names = listed(one.name for one in product.contents) or "–"
        raise HerbscanError(
            _("{product} has no content {name}. It has: {names}.", product=product.title(), name=content, names=names)
        )
    text = normalise_text(typed)
    if (number := typed_number(text.removeprefix("<"))) is None or not isfinite(number):
        raise HerbscanError(
            _("{text!r} is no HPLC value. Type a number such as 4.96, or <0.05 below the LOQ.", text=typed)
        )
    amount = Amount(0.0, number) if text.startswith("<") else Amount(number, number)
    if refusal := why_impossible(Amount(number, number), named):
        raise HerbscanError(refusal)
    line = _preview_line(result, {content: amount.rounded()})
    store_import(lab, ImportPreview(TYPED, hashlib.sha256(text.encode()).hexdigest(), [line]), reason)


def _preview_line(result: Result, given: dict[str, Amount] | str) -> PreviewLine:
    if isinstance(given, str):
        return PreviewLine(result.sample_id, ImportStatus.REFUSED, given, result)
    if not given:
        return PreviewLine(result.sample_id, ImportStatus.BLANK, "", result)
    old = result.assay.contents if result.assay else {}
    contents = with_sums(result.method.product, old | given)
    changed = [
        f"{name} {amount.text()}" for name, amount in old.items() if contents.get(name, amount)[:2] != amount[:2]
    ]
    is_same = not changed and contents.keys() <= old.keys()
    status = ImportStatus.CORRECTED if changed else ImportStatus.SAME if is_same else ImportStatus.NEW
    note = _("On record: {values}.", values="; ".join(changed)) if changed else ""
    return PreviewLine(result.sample_id, status, note, result, contents)

"""Reading a worklist from a table that a person or a LIMS saved."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from herbscan.appliance.lab.deliveries import Lot, numbered_lots
from herbscan.appliance.lab.products import find_product
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.lab.worklist import add_samples, require_size
from herbscan.appliance.records.sample_details import SAMPLE_FIELDS, SampleDetails
from herbscan.drivers.files.cells import name_key, unescape_cell
from herbscan.drivers.files.formats import open_file
from herbscan.drivers.files.scan_file import FileError, ScanFile, short_name
from herbscan.drivers.files.table import is_missing_value
from herbscan.drivers.read_options import AS_FOUND, ReadOptions
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import N_, _, listed, sentences

HEADERS = {  # folded, and without what stands in brackets
    "lot": "(lot|batch)(no|nr|number|id|#)?|charge|(生产|产品)?(批号|批次号?)",
    "supplier": "(supplier|vendor)(name)?|lieferant|(供应商|供货商|供货单位)(名称)?",
    "declared_origin": "(declared|stated)?origin|herkunft|(申报|声称)?产地",
    "moisture_percent": "moisture(content|percent)?%?|feuchte%?|(水分(含量)?|含水[量率])%?",
    "product": "(product|material)(name)?|produkt|(产品|物料)(名称)?|品名",
}
_BRACKETS = re.compile(r"[(\[](.*?)[)\]]")
_EXPONENT = re.compile(r"\d[.,]\d+E\+\d\d")


def import_worklist(
    lab: Lab, path: Path, options: ReadOptions = AS_FOUND, *, unattended: bool = False
) -> tuple[int, list[str]]:
    """Add all of a file's samples to the worklist, or none. Return how many were added, and the warnings."""
    samples, warnings = read_worklist(path, options, cache(partial(numbered_lots, lab)))
    names = {typed: find_product(lab, typed).name for typed in {sample.product for sample in samples} if typed}
    samples = [replace(sample, product=names.get(sample.product, "")) for sample in samples]
    added = add_samples(lab, samples, path.name.encode(errors="replace").decode(), unattended=unattended)
    if added.scanned_before:
        warnings.append(
            _("Left out, having a result already: {samples}.", samples=listed(added.scanned_before, most=8))
        )
    return added.samples, warnings


def read_worklist(
    path: Path, options: ReadOptions = AS_FOUND, registered_as: Callable[[str], Sequence[Lot]] = lambda _number: ()
) -> tuple[list[SampleDetails], list[str]]:
    """Read a file's samples, each once, and return them with the warnings. Only registered lots may share an ID."""
    file = open_file(path, replace(options, layout="rows"), count_fields)[0]
    if any("--id-column" in warning for warning in file.warnings):  # a guess could take the first ID for a header
        raise FileError(path, _("no column is called sample_id. Put that, or 样品编号, above the IDs."))
    require_size(len(set(file.ids)))
    columns, warnings = _columns(file.columns), list(file.warnings)
    for name, headers in columns.items():
        if headers[1:]:
            raise FileError(
                path,
                _(
                    "the columns {names} both give the {field}. Keep one.",
                    names=listed(headers, most=8),
                    field=_(SAMPLE_FIELDS.get(name, N_("Product"))),
                ),
            )
    used = {name: header for name, [header] in columns.items()}
    if unused := [header for header in file.columns if header and header not in used.values()]:
        warnings.append(_("Columns that a worklist does not use: {names}.", names=listed(unused, most=8)))
    samples: dict[tuple[str, ...], SampleDetails] = {}
    for row, place in enumerate(file.places):
        try:
            sample = _sample(file, row, used)
            lot = (sample.lot, sample.supplier) if registered_as(sample.lot) else ()
            key = sample.sample_id, sample.product, *lot
            if samples.setdefault(key, sample) != sample:
                twice = _("{sample} is listed twice, with different details. Keep one row.", sample=sample.sample_id)
                hint = _("Lots can share an ID once they are registered.") * (samples[key].lot != sample.lot)
                raise HerbscanError(sentences(twice, hint))
        except HerbscanError as error:
            raise HerbscanError(_("In {place}: {error}", place=place, error=error)) from error
    return list(samples.values()), warnings


def count_fields(file: ScanFile) -> int:
    """Count a sheet's columns that a worklist uses."""
    return len(_columns(file.columns))


def _columns(headers: Iterable[str]) -> dict[str, list[str]]:
    """Find the headers that name each field of a sample."""
    names = {header: _BRACKETS.sub("", name_key(header)).removesuffix(":") for header in headers}
    by_field = {
        field: [header for header, name in names.items() if re.fullmatch(pattern, name)]
        for field, pattern in HEADERS.items()
    }
    return {field: matching for field, matching in by_field.items() if matching}


def _sample(file: ScanFile, row: int, headers: dict[str, str]) -> SampleDetails:
    if row in file.malformed:
        raise HerbscanError(_("The cells do not match the header. Put a name that holds the separator in quotes."))
    typed = {name: unescape_cell(file.columns[header][row]) for name, header in headers.items()}
    if is_missing_value(typed.get("moisture_percent", "")):
        typed["moisture_percent"] = ""
    is_blank = file.warnings and file.ids[row] == short_name(file.path)  # the reader's stand-in for a blank ID
    typed["sample_id"] = "" if is_blank else file.ids[row]
    if damaged := next(filter(_EXPONENT.fullmatch, (typed["sample_id"], typed.get("lot", ""))), None):
        raise HerbscanError(
            _(
                "A spreadsheet has rounded a long code to {text}. Format the column as text and type it again.",
                text=damaged,
            )
        )
    return SampleDetails.of(**typed)

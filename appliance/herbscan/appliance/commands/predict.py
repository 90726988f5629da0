"""`herbscan predict`: a method's answers for the spectra in files."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.drivers.files.options import (
    DecimalOption,
    EncodingOption,
    IdColumnOption,
    LayoutOption,
    ReadOptions,
    SheetOption,
    SignalOption,
    UnitOption,
)


def predict(
    method: Annotated[str, typer.Argument(metavar="METHOD", help="A .hsm file, or the word demo.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables of spectra: CSV, text or Excel.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .csv or .xlsx file; else standard output.")
    ] = None,
    all_values: Annotated[
        bool, typer.Option("--all-values", help="For method work: give the numbers that would be withheld.")
    ] = False,
    encoding: EncodingOption = None,
    unit: UnitOption = None,
    signal: SignalOption = None,
    id_column: IdColumnOption = None,
    decimal: DecimalOption = None,
    layout: LayoutOption = None,
    sheet: SheetOption = None,
) -> None:
    """Answer for the spectra in files, one row a sample."""
    from herbscan.appliance.file_answers import FileAnswers
    from herbscan.drivers.files.writer import require_table_path, write_rows
    from herbscan.models.command import warn
    from herbscan.models.errors import HerbscanError
    from herbscan.models.method_file import load_method

    if output:
        require_table_path(output, inputs=(Path(method), *files))
    options = ReadOptions(encoding, unit, signal, id_column, decimal, layout, sheet)
    answers = FileAnswers(load_method(method), files, options, all_values=all_values)
    write_rows(answers.rows(), output)
    for warning in answers.warnings:
        warn(warning)
    if output:
        typer.echo(f"Wrote {output}: {answers.tally()}.", err=True)
    if answers.refusals:
        left_out = f"{len(answers.refusals)} of {len(files)} files were left out; the others were answered."
        raise HerbscanError("\n".join([left_out, *answers.refusals]))

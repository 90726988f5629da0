"""`herbscan predict`: a method's answers for the spectra in files."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.appliance.predicting.file_answers import FileAnswers
from herbscan.drivers.files.inputs import list_files, require_all_read
from herbscan.drivers.files.output.rows import require_table_path, write_rows
from herbscan.drivers.read_options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.command import warn
from herbscan.models.language import _
from herbscan.models.method_file import load_method


@with_read_flags
def predict(
    method: Annotated[str, typer.Argument(metavar="METHOD", help="A .hsm file, or the word demo.")],
    files: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Instruments' files, tables of spectra, or folders of them.")
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="A .csv or .xlsx file; else standard output.")
    ] = None,
    fuse: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="For a method trained with --fuse: its next table. May repeat."),
    ] = None,
    all_values: Annotated[
        bool, typer.Option("--all-values", help="For method work: give the numbers that would be withheld.")
    ] = False,
    options: ReadOptions = AS_FOUND,
) -> None:
    """Answer for the spectra in files, one row a sample."""
    files = list_files(files)
    if output:
        require_table_path(output, inputs=(Path(method), *files, *(fuse or ())))
    answers = FileAnswers(load_method(method), files, options, fuse=fuse or (), all_values=all_values)
    write_rows(answers.rows(), output)
    for warning in answers.warnings:
        warn(warning)
    if output:
        typer.echo(_("Wrote {path}: {what}.", path=output, what=answers.counts_text()), err=True)
    if mismatches := answers.mismatches_text():
        typer.echo(mismatches, err=True)
    require_all_read(answers.refusals, len(files) + len(list_files(fuse or ())))

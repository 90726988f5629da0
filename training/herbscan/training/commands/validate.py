"""`herbscan-train validate`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.drivers.read_options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.language import _
from herbscan.models.method_file import load_method
from herbscan.models.training_records.usability import outcome_text
from herbscan.training.commands.options import (
    AsJson,
    Fuse,
    MethodName,
    OriginColumn,
    Reference,
    Report,
    ReportLanguage,
)
from herbscan.training.commands.outputs import (
    say_written,
    show_validation,
    warn_all,
)
from herbscan.training.output.files import require_outputs
from herbscan.training.validation.external import validate_new_samples
from herbscan.training.workflows.report import write_validation_report


@with_read_flags
def validate(
    method: MethodName,
    files: Annotated[list[Path] | None, typer.Argument(metavar="FILE...", help="Tables of new samples.")] = None,
    against: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="Foreign samples that must be refused: a column material names each, and percent a blend's share. "
            "With --fuse, one for each table in turn.",
        ),
    ] = None,
    fuse: Fuse = None,
    reference: Reference = None,
    origin: OriginColumn = None,
    as_json: AsJson = False,
    report: Report = None,
    language: ReportLanguage = None,
    options: ReadOptions = AS_FOUND,
) -> None:
    """Test a method on new samples with reference values. It must refuse foreign ones. Its file is not changed."""
    files, against, fuse = files or [], against or [], fuse or []
    if not (files or against):
        raise typer.BadParameter(
            _("There is nothing to validate on. Give a table of new samples, or one with --against.")
        )
    require_outputs((report,), (Path(method), *files, *against, *fuse, reference))
    method_file = load_method(method)
    validation = validate_new_samples(method_file, files, reference, origin, options, against, fuse)
    warn_all(validation.notes)
    show_validation(validation, as_json)
    typer.echo(outcome_text(method_file.method, validation), err=as_json)
    if report:
        write_validation_report(report, method_file.method, method_file.sha256, validation, language)
        say_written(report)

"""`herbscan-train update` and `herbscan-train strip`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.drivers.read_options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.language import _
from herbscan.models.method_file import load_method
from herbscan.models.version_comparison import UpdateRecord, VersionComparison
from herbscan.training.commands.inputs import as_usage_error, require_two_outputs
from herbscan.training.commands.options import (
    Against,
    AsJson,
    ConfigFile,
    Exclude,
    Fuse,
    MethodName,
    NewMethod,
    NewVersion,
    Reference,
    Report,
    ReportLanguage,
)
from herbscan.training.commands.outputs import say_written, show_validation, terminal_feedback, warn_all
from herbscan.training.output.terminal import print_table
from herbscan.training.output.text import figure_text
from herbscan.training.reading.update_inputs import UpdateInputs
from herbscan.training.recipes import find_recipe
from herbscan.training.workflows.update import strip_method, update_method


@with_read_flags
def update(
    method: MethodName,
    output: NewMethod,
    files: Annotated[list[Path] | None, typer.Argument(metavar="[FILE...]", help="Tables of new spectra.")] = None,
    fuse: Fuse = None,
    reference: Reference = None,
    against: Against = None,
    exclude: Exclude = None,
    config: ConfigFile = None,
    recipe: Annotated[str | None, typer.Option(metavar="NAME", help="How to train. Default: as before.")] = None,
    version: NewVersion = None,
    as_json: AsJson = False,
    report: Report = None,
    language: ReportLanguage = None,
    options: ReadOptions = AS_FOUND,
) -> None:
    """Train a method again, on its own samples and new ones."""
    with as_usage_error("--recipe"):
        chosen = find_recipe(recipe) if recipe else None
    require_two_outputs(output, report)

    def show(record: UpdateRecord) -> None:
        show_validation(record, as_json)
        if record.comparison and as_json:
            warn_all(record.comparison.remarks())
        elif record.comparison:
            _print_comparison(record.comparison)
        typer.echo(_("Wrote version {version} to {path}.", version=record.version, path=output), err=True)

    sources = UpdateInputs(
        files or (),
        options,
        reference,
        config=config,
        exclude=exclude,
        fuse=fuse or (),
        against=against or (),
        method_file=load_method(method),
    )
    feedback = terminal_feedback(show)
    update_method(
        sources, Path(method), output, feedback, recipe=chosen, version=version, report=report, language=language
    )
    say_written(report)


def strip(method: MethodName, output: NewMethod) -> None:
    """Copy a method without its training samples, to hand it over."""
    strip_method(method, output)
    say_written(output)


def _print_comparison(comparison: VersionComparison) -> None:
    if comparison.errors:
        print(f"\n{_('Each version is scored only on samples that it never saw.')}")
        print_table(
            (_("Content"), "", _("Samples"), _("Old RMSE"), _("New RMSE")),
            (
                (row.content, row.among_text, str(row.samples), figure_text(row.old_rmse), figure_text(row.new_rmse))
                for row in comparison.errors
            ),
        )
    for remark in comparison.remarks():
        print(f"! {remark}")

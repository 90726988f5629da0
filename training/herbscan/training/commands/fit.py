"""`herbscan-train fit`."""

from hashlib import sha256
from pathlib import Path
from typing import Annotated

import typer

from herbscan.drivers.files.options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.whole_file import whole_file
from herbscan.training.commands.inputs import load_config, load_study, require_outputs, require_training_libraries
from herbscan.training.commands.options import (
    AsJson,
    ConfigFile,
    ContentColumns,
    Exclude,
    Files,
    GroupColumn,
    OriginColumn,
    Preset,
    Reference,
    Report,
    ReportLanguage,
    Seed,
)
from herbscan.training.commands.outputs import show_validation, write_validation_report
from herbscan.training.progress import progress_bar
from herbscan.training.recipes import RECIPES


def _known_recipe(name: str | None) -> str | None:
    if name is not None and name not in RECIPES:
        raise typer.BadParameter(f"There is no recipe called {name!r}. Choose one of {', '.join(RECIPES)}.")
    return name


@with_read_flags
def fit(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="METHOD.hsm", help="The method file to write.")],
    reference: Reference = None,
    origin: OriginColumn = None,
    content: ContentColumns = None,
    group: GroupColumn = None,
    preset: Preset = None,
    config: ConfigFile = None,
    exclude: Exclude = None,
    recipe: Annotated[str, typer.Option(metavar="NAME", help="How to train.", callback=_known_recipe)] = "auto",
    origin_recipe: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another recipe for the origin.", callback=_known_recipe)
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    report: Report = None,
    language: ReportLanguage = "en",
    options: ReadOptions = AS_FOUND,
) -> None:
    """Train and validate a method. With no origin and no content it checks identity alone."""
    require_training_libraries()
    from herbscan.training.fit import fit as fit_method

    if report and report.resolve() == output.resolve():
        raise typer.BadParameter("The report would overwrite the method. Give --report and -o different names.")
    require_outputs((output, report), (*files, reference, config, exclude))
    study = load_study(files, reference, options, load_config(files, preset, config, origin, content, group), exclude)
    with progress_bar("Training") as advance:
        fitted = fit_method(study, RECIPES[recipe], RECIPES[origin_recipe or recipe], seed=seed, advance=advance)
    with whole_file(output) as stream:
        stream.write(fitted.content)
    show_validation(fitted.validation, as_json)
    hint = "" if report else f" To print its validation: herbscan-train report {output} -o REPORT.pdf"
    typer.echo(f"Wrote {output}.{hint}", err=True)
    if report:
        write_validation_report(report, fitted.method, sha256(fitted.content).hexdigest(), fitted.validation, language)

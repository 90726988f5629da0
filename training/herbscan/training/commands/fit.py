"""`herbscan-train fit`."""

from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from herbscan.drivers.files.options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.command import warn
from herbscan.models.errors import HerbscanError
from herbscan.models.language import _
from herbscan.models.whole_file import whole_file
from herbscan.training.commands.inputs import load_config, load_study, require_outputs, require_training_libraries
from herbscan.training.commands.options import (
    AsJson,
    ConfigFile,
    ContentColumns,
    Exclude,
    Files,
    Fuse,
    GroupColumn,
    OriginColumn,
    Preset,
    Reference,
    Report,
    ReportLanguage,
    Seed,
)
from herbscan.training.commands.outputs import show_validation, write_validation_report
from herbscan.training.output.progress import progress_bar
from herbscan.training.recipes import FAMILIES, find_recipe

if TYPE_CHECKING:
    from herbscan.models.method import NeighbourRule


def _known_recipe(spec: str | None) -> str | None:
    try:
        return None if spec is None else find_recipe(spec).name
    except HerbscanError as error:
        raise typer.BadParameter(str(error)) from error


def _neighbour_rule(spec: str) -> "NeighbourRule | None":
    from herbscan.training.domain.knn import find_domain

    try:
        return find_domain(spec)
    except HerbscanError as error:
        raise typer.BadParameter(str(error), param_hint="--domain") from error


@with_read_flags
def fit(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="METHOD.hsm", help="The method file to write.")],
    fuse: Fuse = None,
    reference: Reference = None,
    origin: OriginColumn = None,
    content: ContentColumns = None,
    group: GroupColumn = None,
    preset: Preset = None,
    config: ConfigFile = None,
    exclude: Exclude = None,
    recipe: Annotated[
        str,
        typer.Option(metavar="NAME", help="How to train, such as svm:chain=msc,search=pso.", callback=_known_recipe),
    ] = "auto",
    origin_recipe: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another recipe for the origin.", callback=_known_recipe)
    ] = None,
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which samples are answered: auto, knn or knn:k=6,z=1.6.")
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
        raise typer.BadParameter(_("The report would overwrite the method. Give --report and -o different names."))
    require_outputs((output, report), (*files, *(fuse or ()), reference, config, exclude))
    neighbours = _neighbour_rule(domain) if domain else None
    settings = load_config(files, preset, config, origin, content, group)
    study = load_study(files, reference, options, settings, exclude, fuse)
    way, origin_way = find_recipe(recipe), find_recipe(origin_recipe or recipe)
    if study.data.n_contents and FAMILIES[way.family].for_contents:
        warn(
            _(
                "{recipe} only tells origins apart, so {other} learns the contents.",
                recipe=way.family,
                other=way.for_contents.name,
            )
        )
    with progress_bar(_("Training")) as advance:
        fitted = fit_method(study, way, origin_way, neighbours=neighbours, seed=seed, advance=advance)
    with whole_file(output) as stream:
        stream.write(fitted.content)
    show_validation(fitted.validation, as_json)
    hint = _("Wrote {path}. To print its validation: herbscan-train report {path} -o REPORT.pdf", path=output)
    typer.echo(_("Wrote {path}.", path=output) if report else hint, err=True)
    if report:
        write_validation_report(report, fitted.method, sha256(fitted.content).hexdigest(), fitted.validation, language)

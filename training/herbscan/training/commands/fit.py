"""`herbscan-train fit`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.drivers.read_options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.language import _
from herbscan.models.training_records.validation import ValidationRecord
from herbscan.training.commands.inputs import as_usage_error, require_one_configuration, require_two_outputs
from herbscan.training.commands.options import (
    Against,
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
    SplitColumn,
    SplitGroups,
    SplitShare,
)
from herbscan.training.commands.outputs import (
    say_written,
    show_validation,
    terminal_feedback,
)
from herbscan.training.compare.plan import HoldoutMethod, holdout_plan
from herbscan.training.domain.knn import find_domain
from herbscan.training.reading.study_inputs import StudyInputs
from herbscan.training.recipes import find_recipe
from herbscan.training.workflows.fit import train_method


@with_read_flags
def fit(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="METHOD.hsm", help="The method file to write.")],
    against: Against = None,
    fuse: Fuse = None,
    reference: Reference = None,
    origin: OriginColumn = None,
    content: ContentColumns = None,
    group: GroupColumn = None,
    preset: Preset = None,
    config: ConfigFile = None,
    exclude: Exclude = None,
    recipe: Annotated[
        str, typer.Option(metavar="NAME", help="How to train, such as svm:chain=msc,search=pso.")
    ] = "auto",
    origin_recipe: Annotated[str | None, typer.Option(metavar="NAME", help="Another recipe for the origin.")] = None,
    domain: Annotated[
        str | None, typer.Option(metavar="NAME", help="Which samples are answered: auto, knn or knn:k=6,z=1.6.")
    ] = None,
    split: Annotated[
        HoldoutMethod | None, typer.Option(help="Keep a test set out of training, as compare does.")
    ] = None,
    test_column: SplitColumn = None,
    test_group: SplitGroups = None,
    test_share: SplitShare = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    report: Report = None,
    language: ReportLanguage = None,
    options: ReadOptions = AS_FOUND,
) -> None:
    """Train and validate a method. With no origin and no content it checks identity alone."""
    with as_usage_error():
        content_recipe, recipe_for_origin = find_recipe(recipe), find_recipe(origin_recipe or recipe)
        plan = holdout_plan(split, test_column, test_group or (), test_share, seed)
    require_two_outputs(output, report)
    with as_usage_error("--domain"):
        neighbours = find_domain(domain) if domain else None
    require_one_configuration(preset, config)

    def show(record: ValidationRecord) -> None:
        show_validation(record, as_json)
        hint = _("Wrote {path}. To print its validation: herbscan-train report {path} -o REPORT.pdf", path=output)
        typer.echo(_("Wrote {path}.", path=output) if report else hint, err=True)

    train_method(
        StudyInputs(
            files, options, reference, origin, content or (), group, preset, config, exclude, fuse or (), against or ()
        ),
        output,
        terminal_feedback(show),
        recipe=content_recipe,
        origin_recipe=recipe_for_origin,
        seed=seed,
        neighbours=neighbours,
        split=plan,
        report=report,
        language=language,
    )
    say_written(report)

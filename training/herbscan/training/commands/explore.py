"""`herbscan-train explore`."""

from typing import Annotated

import typer

from herbscan.drivers.read_options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.language import _
from herbscan.models.method_file import load_method
from herbscan.models.training_records.exploration import ExplorationRecord
from herbscan.training.commands.inputs import require_one_configuration
from herbscan.training.commands.options import (
    AsJson,
    ConfigFile,
    ContentColumns,
    Exclude,
    Files,
    Fuse,
    GroupColumn,
    OriginColumn,
    Pdf,
    Preset,
    Reference,
    ReportLanguage,
    Seed,
)
from herbscan.training.commands.outputs import (
    pdf_path,
    print_json,
    say_written,
    terminal_feedback,
)
from herbscan.training.explore import formatting
from herbscan.training.explore.options import ChainName, MapName
from herbscan.training.output.text import counts_text
from herbscan.training.reading.study_inputs import StudyInputs
from herbscan.training.reading.update_inputs import UpdateInputs
from herbscan.training.workflows.explore import explore_samples


@with_read_flags
def explore(
    files: Files,
    fuse: Fuse = None,
    reference: Reference = None,
    origin: OriginColumn = None,
    content: ContentColumns = None,
    group: GroupColumn = None,
    preset: Preset = None,
    config: ConfigFile = None,
    exclude: Exclude = None,
    beside: Annotated[
        str | None, typer.Option(metavar="METHOD", help="Show the scans among this method's own training samples.")
    ] = None,
    chain: Annotated[ChainName | None, typer.Option(help="Before maps, clusters and outliers. Usually snv.")] = None,
    maps: Annotated[
        list[MapName] | None, typer.Option("--map", help="May repeat. Usually all; pca alone is quickest.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    output: Pdf = None,
    language: ReportLanguage = None,
    options: ReadOptions = AS_FOUND,
) -> None:
    """Draw mean spectra, maps, clusters and outliers."""
    require_one_configuration(preset, config)
    output = pdf_path(output, "exploration", as_json=as_json)
    sources = StudyInputs(files, options, reference, origin, content or (), group, preset, config, exclude, fuse or ())
    if beside:
        if origin or content or group or preset:
            raise typer.BadParameter(_("With --beside, the columns are the method's. Name none."))
        sources = UpdateInputs(
            files, options, reference, config=config, exclude=exclude, fuse=fuse or (), method_file=load_method(beside)
        )
    feedback = terminal_feedback(print_json if as_json else _print_summary)
    explore_samples(sources, output, language, feedback, maps=maps or list(MapName), seed=seed, chain=chain)
    say_written(output)


def _print_summary(record: ExplorationRecord) -> None:
    counts = counts_text(record.matching.samples, record.matching.scans, simulated=record.simulated)
    typer.echo(
        "\n".join([counts, *formatting.overview(record), *(f"! {remark}" for remark in formatting.remarks(record))])
    )

"""`herbscan-train explore`."""

from enum import StrEnum
from typing import Annotated, Literal

import typer

from herbscan.drivers.files.options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.command import warn
from herbscan.training.commands.inputs import load_config, load_study, require_outputs, require_training_libraries
from herbscan.training.commands.options import (
    AsJson,
    ConfigFile,
    ContentColumns,
    Exclude,
    Files,
    GroupColumn,
    OriginColumn,
    Pdf,
    Preset,
    Reference,
    ReportLanguage,
    Seed,
)
from herbscan.training.commands.outputs import pdf_path, write_pdf

ChainName = Literal["raw", "normalised", "msc", "snv", "d1", "d2", "published"]


class MapName(StrEnum):
    PCA = "pca"
    TSNE = "tsne"
    UMAP = "umap"


@with_read_flags
def explore(
    files: Files,
    reference: Reference = None,
    origin: OriginColumn = None,
    content: ContentColumns = None,
    group: GroupColumn = None,
    preset: Preset = None,
    config: ConfigFile = None,
    exclude: Exclude = None,
    chain: Annotated[ChainName | None, typer.Option(help="Before maps, clusters and outliers. Usually snv.")] = None,
    maps: Annotated[
        list[MapName] | None, typer.Option("--map", help="May repeat. Usually all; pca alone is quickest.")
    ] = None,
    seed: Seed = 0,
    as_json: AsJson = False,
    output: Pdf = None,
    language: ReportLanguage = "en",
    options: ReadOptions = AS_FOUND,
) -> None:
    """Draw mean spectra, maps, clusters and outliers."""
    require_training_libraries()
    from herbscan.training.explore import exploration, report, words
    from herbscan.training.validation.summary import counts_text

    output = pdf_path(output, "exploration", as_json=as_json)
    require_outputs((output,), (*files, reference, config, exclude))
    settings = load_config(files, preset, config, origin, content, group)
    study = load_study(files, reference, options, settings, exclude, guess_columns=True, set_faulty_aside=True)
    record = exploration.explore(study, chain=chain, wanted_maps=maps or list(MapName), seed=seed)
    for note in (*record.notes[len(study.notes) :], *record.skipped_maps.values()):
        warn(note)
    if as_json:
        typer.echo(record.model_dump_json())
    else:
        counts = counts_text(record.matching.samples, record.matching.scans, simulated=record.simulated)
        typer.echo("\n".join([counts, *words.overview(record), *(f"! {remark}" for remark in words.remarks(record))]))
    if output:
        write_pdf(output, report.exploration_report(study.product, record, language).pdf())

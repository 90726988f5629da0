"""`herbscan-train explore`."""

from typing import Annotated

import typer

from herbscan.drivers.files.options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.training.commands.inputs import load_study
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
from herbscan.training.commands.outputs import pdf_path, warn_of, write_pdf
from herbscan.training.explore.choices import ChainName, MapName
from herbscan.training.output.text import counts_text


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
    language: ReportLanguage = None,
    options: ReadOptions = AS_FOUND,
) -> None:
    """Draw mean spectra, maps, clusters and outliers."""
    from herbscan.training.explore import exploration, report, words
    from herbscan.training.reading.sources import Sources
    from herbscan.training.reading.study import Reading

    output = pdf_path(output, "exploration", as_json=as_json)
    sources = Sources(files, options, reference, origin, content or (), group, preset, config, exclude)
    study = load_study(sources, [output], Reading(guess_columns=True, set_faulty_aside=True))
    record = exploration.explore(study, chain=chain, wanted_maps=maps or list(MapName), seed=seed)
    warn_of((*record.notes[len(study.notes) :], *record.skipped_maps.values()))
    if as_json:
        typer.echo(record.model_dump_json())
    else:
        counts = counts_text(record.matching.samples, record.matching.scans, simulated=record.simulated)
        typer.echo("\n".join([counts, *words.overview(record), *(f"! {remark}" for remark in words.remarks(record))]))
    if output:
        write_pdf(output, report.exploration_report(study.product, record, language).pdf())

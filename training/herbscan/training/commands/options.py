"""Arguments and options that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.models.common.number_options import number_between, whole_number
from herbscan.models.language import Language, current_language, set_language
from herbscan.training.compare.plan import TEST_SHARES


def _set_language(language: Language | None) -> Language:
    set_language(language or current_language())
    return current_language()


Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables of spectra.")]
MethodName = Annotated[str, typer.Argument(metavar="METHOD", help="A .hsm file, or the word demo.")]
NewMethod = Annotated[Path, typer.Option("--output", "-o", metavar="NEW.hsm", help="The method file to write.")]
NewVersion = Annotated[
    str | None, typer.Option("--new-version", metavar="LABEL", help="Your label for the new version.")
]
Fuse = Annotated[
    list[Path] | None,
    typer.Option("--fuse", metavar="FILE", help="Another instrument's table of the same samples. May repeat."),
]
Against = Annotated[
    list[Path] | None,
    typer.Option(
        "--against",
        metavar="FILE",
        help="Scans of look-alikes and adulterants, named by a column material or else by the file. May repeat. "
        "With --fuse, one for each table in turn.",
    ),
]
Reference = Annotated[
    Path | None, typer.Option("--reference", metavar="FILE", help="A sheet of reference values, joined by ID.")
]
OriginColumn = Annotated[str | None, typer.Option("--origin", metavar="COL", help="The column of origins.")]
ContentColumns = Annotated[
    list[str] | None, typer.Option("--content", metavar="COL", help="A column of reference values. May repeat.")
]
GroupColumn = Annotated[
    str | None,
    typer.Option(
        "--group",
        metavar="COL",
        help="A column of lots, kept whole in every split, or none. Default: one headed lot or batch.",
    ),
]
Preset = Annotated[str | None, typer.Option("--preset", metavar="NAME", help="A built-in product: gastrodia.")]
ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE.toml", help="Your own product and limits.")]
Exclude = Annotated[
    Path | None,
    typer.Option("--exclude", metavar="FILE.csv", help="Samples to leave out, in columns sample_id and reason."),
]
SplitColumn = Annotated[
    str | None, typer.Option("--test-column", metavar="COL", help="A column that says train or test.")
]
SplitGroups = Annotated[
    list[str] | None, typer.Option("--test-group", metavar="NAME", help="A group to test on. May repeat.")
]
SplitShare = Annotated[
    float | None, typer.Option("--test-share", metavar="X", parser=number_between(*TEST_SHARES), help="Usually 0.25.")
]
Seed = Annotated[
    int, typer.Option("--seed", metavar="N", parser=whole_number(0, 2**32 - 1), help="Seeds the splits and networks.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the whole record as JSON.")]
Report = Annotated[Path | None, typer.Option("--report", metavar="OUT.pdf", help="Also write the report as a PDF.")]
Pdf = Annotated[
    Path | None,
    typer.Option(
        "--output", "-o", "--report", metavar="OUT.pdf", help="Usually a new file here, and none with --json."
    ),
]
ReportLanguage = Annotated[
    Language | None,
    typer.Option(
        "--language",
        help="Of reports and messages. Default: HERBSCAN_LANGUAGE, or the system's.",
        callback=_set_language,
        is_eager=True,
    ),
]

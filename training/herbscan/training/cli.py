"""The `herbscan-train` command. What is heavy is imported when a command runs."""

from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from herbscan.drivers.files.options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.command import run, warn
from herbscan.models.errors import HerbscanError
from herbscan.models.whole_file import require_writable, whole_file
from herbscan.training.progress import progress_bar
from herbscan.training.recipes import RECIPES

if TYPE_CHECKING:
    from herbscan.models.method import Method
    from herbscan.models.product import Language
    from herbscan.training.validation.record import Validation

app = typer.Typer(
    help="Make and check herbscan methods.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Tables of spectra.")]
MethodName = Annotated[str, typer.Argument(metavar="METHOD", help="A .hsm file, or the word demo.")]
Reference = Annotated[
    Path | None, typer.Option("--reference", metavar="FILE", help="A sheet of reference values, joined by ID.")
]
OriginColumn = Annotated[str | None, typer.Option("--origin", metavar="COL", help="The column of origins.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the validation record as JSON.")]
Report = Annotated[Path | None, typer.Option("--report", metavar="OUT.pdf", help="Also write the validation report.")]
ReportLanguage = Annotated[Literal["en", "zh"], typer.Option("--language", help="Of the report: English or Chinese.")]


def _known_recipe(name: str | None) -> str | None:
    if name is not None and name not in RECIPES:
        raise typer.BadParameter(f"There is no recipe called {name!r}. Choose one of {', '.join(RECIPES)}.")
    return name


@app.command()
@with_read_flags
def fit(
    files: Files,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="METHOD.hsm", help="The method file to write.")],
    reference: Reference = None,
    origin: OriginColumn = None,
    content: Annotated[
        list[str] | None, typer.Option("--content", metavar="COL", help="A column of reference values. May repeat.")
    ] = None,
    group: Annotated[
        str | None, typer.Option("--group", metavar="COL", help="A column of batches, kept whole in every split.")
    ] = None,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="A built-in product: gastrodia.")] = None,
    config: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Your own product and limits.")] = None,
    recipe: Annotated[str, typer.Option(metavar="NAME", help="How to train.", callback=_known_recipe)] = "auto",
    origin_recipe: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another recipe for the origin.", callback=_known_recipe)
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**32 - 1, help="Seeds the splits and networks.")] = 0,
    as_json: AsJson = False,
    report: Report = None,
    language: ReportLanguage = "en",
    options: ReadOptions = AS_FOUND,
) -> None:
    """Train and validate a method. With no origin and no content it checks identity alone."""
    if preset and config:
        raise typer.BadParameter("Give --preset or --config, not both.")
    _require_training_libraries()
    from herbscan.training.config import Config, preset_path, read_config
    from herbscan.training.fit import fit as fit_method
    from herbscan.training.study import read_study

    if report and report.resolve() == output.resolve():
        raise typer.BadParameter("The report would overwrite the method. Give --report and -o different names.")
    _require_outputs((output, report), (*files, reference, config))
    config_path = preset_path(preset) if preset else config
    settings = read_config(config_path) if config_path else Config(name=files[0].name.split(".")[0] or "product")
    study = read_study(files, reference, options, settings.with_columns(origin, content or (), group))
    for note in study.notes:
        warn(note)
    with progress_bar("Training") as advance:
        fitted = fit_method(study, RECIPES[recipe], RECIPES[origin_recipe or recipe], seed=seed, advance=advance)
    with whole_file(output) as stream:
        stream.write(fitted.content)
    _show(fitted.validation, as_json)
    hint = "" if report else f" To print its validation: herbscan-train report {output} -o REPORT.pdf"
    typer.echo(f"Wrote {output}.{hint}", err=True)
    if report:
        _write_report(report, fitted.method, sha256(fitted.content).hexdigest(), fitted.validation, language)


@app.command()
@with_read_flags
def validate(
    method: MethodName,
    files: Files,
    reference: Reference = None,
    origin: OriginColumn = None,
    as_json: AsJson = False,
    report: Report = None,
    language: ReportLanguage = "en",
    options: ReadOptions = AS_FOUND,
) -> None:
    """Test a method on new samples with reference values. The method file is not changed."""
    _require_training_libraries()
    from herbscan.models.method_file import load_method
    from herbscan.training.validation.of_new_samples import validate_new_samples

    _require_outputs((report,), (Path(method), *files, reference))
    method_file = load_method(method)
    validation = validate_new_samples(method_file, files, reference, origin, options)
    for note in validation.notes:
        warn(note)
    _show(validation, as_json)
    if report:
        _write_report(report, method_file.method, method_file.sha256, validation, language)


@app.command("report")
def report_stored(
    method: MethodName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.pdf", help="The PDF to write.")],
    language: ReportLanguage = "en",
) -> None:
    """Write the validation stored in a method as a PDF."""
    _require_training_libraries()
    from herbscan.models.method_file import load_method
    from herbscan.training.validation.record import stored_validation

    require_writable(output, inputs=(Path(method),))
    method_file = load_method(method)
    _write_report(output, method_file.method, method_file.sha256, stored_validation(method_file), language)


@app.command()
def recipes() -> None:
    """List the recipes, one a line."""
    typer.echo("\n".join(RECIPES))


@app.command()
def preset(name: Annotated[str, typer.Argument(metavar="NAME", help="gastrodia")]) -> None:
    """Print a preset, to edit and train with as --config."""
    from herbscan.training.config import preset_path

    typer.echo(preset_path(name).read_bytes(), nl=False)


def _show(validation: "Validation", as_json: bool) -> None:
    if as_json:
        typer.echo(validation.model_dump_json(exclude={"fingerprints"}))
        for finding in validation.findings:
            warn(finding.message)
    else:
        from herbscan.training.summary import print_summary

        print_summary(validation)


def _write_report(path: Path, method: "Method", method_sha256: str, record: "Validation", language: "Language") -> None:
    from herbscan.training.validation.report.document import validation_report

    pdf = validation_report(method, method_sha256, record, language).pdf()
    with whole_file(path) as stream:
        stream.write(pdf)
    typer.echo(f"Wrote {path}.", err=True)


def _require_outputs(outputs: tuple[Path | None, ...], inputs: tuple[Path | None, ...]) -> None:
    for path in filter(None, outputs):
        require_writable(path, inputs=tuple(filter(None, inputs)))


def _require_training_libraries() -> None:
    if not all(map(find_spec, ("onnx", "scipy", "sklearn", "threadpoolctl"))):
        raise HerbscanError(
            "The training libraries are not installed. In herbscan's folder, run: pip install '.[train]'"
        )


def main() -> None:
    run(app)

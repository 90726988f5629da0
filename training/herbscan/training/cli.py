"""The `herbscan-train` command. What is heavy is imported when a command runs."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from herbscan.drivers.files.options import AS_FOUND, ReadOptions, with_read_flags
from herbscan.models.command import run, warn
from herbscan.models.errors import HerbscanError
from herbscan.models.whole_file import require_writable, whole_file
from herbscan.training.progress import progress_bar
from herbscan.training.recipes import RECIPES

if TYPE_CHECKING:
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
    options: ReadOptions = AS_FOUND,
) -> None:
    """Train and validate a method. With no origin and no content it checks identity alone."""
    if preset and config:
        raise typer.BadParameter("Give --preset or --config, not both.")
    _require_training_libraries()
    from herbscan.training.config import Config, preset_path, read_config
    from herbscan.training.fit import fit as fit_method
    from herbscan.training.study import read_study

    require_writable(output, inputs=tuple(path for path in (*files, reference, config) if path))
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
    typer.echo(f"Wrote {output}. To print its validation: herbscan-train report {output} -o REPORT.pdf", err=True)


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
        typer.echo(validation.model_dump_json())
        for finding in validation.findings:
            warn(finding.message)
    else:
        from herbscan.training.summary import print_summary

        print_summary(validation)


def _require_training_libraries() -> None:
    if not all(map(find_spec, ("onnx", "scipy", "sklearn", "threadpoolctl"))):
        raise HerbscanError(
            "The training libraries are not installed. In herbscan's folder, run: pip install '.[train]'"
        )


def main() -> None:
    run(app)

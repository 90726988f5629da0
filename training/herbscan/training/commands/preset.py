"""`herbscan-train preset`."""

from typing import Annotated

import typer


def preset(name: Annotated[str, typer.Argument(metavar="NAME", help="gastrodia")]) -> None:
    """Print a preset, to edit and train with as --config."""
    from herbscan.training.reading.config import preset_path

    typer.echo(preset_path(name).read_bytes(), nl=False)

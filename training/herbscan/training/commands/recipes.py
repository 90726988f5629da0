"""`herbscan-train recipes`."""

import typer

from herbscan.training.recipes import RECIPES


def recipes() -> None:
    """List the recipes, one a line."""
    typer.echo("\n".join(RECIPES))

"""`herbscan simulate`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from herbscan.models.errors import HerbscanError


def simulate(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="TABLE.csv", help="The table to write.")],
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same table.")] = 0,
    samples: Annotated[int, typer.Option(min=1, metavar="N", help="Origins keep the study's proportions.")] = 240,
) -> None:
    """Write a simulated Gastrodia calibration table, with three scans of each sample."""
    from rich.console import Console
    from rich.progress import Progress

    from herbscan.drivers.simulator.table import write_table

    if output.suffix.lower() in {".gz", ".zip", ".xlsx", ".xls"}:
        raise HerbscanError(f"The table is plain CSV, which {output.name} would hide. Give a name that ends in .csv.")
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Simulating", total=samples)
        write_table(output, samples, seed, lambda done: bar.advance(task, done))
    print(f"Wrote {samples:,} simulated sample{'s' * (samples > 1)}, three scans each, to {output}")

"""`herbscan simulate`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.drivers.simulator.options import FOREIGN_MATERIALS, SimulatedMaterial, SimulatedRange
from herbscan.drivers.simulator.study import BATCHES
from herbscan.drivers.simulator.table import FOREIGN_SAMPLES, write_foreign_table, write_table
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.number_options import whole_number
from herbscan.models.common.number_parsing import typed_number
from herbscan.models.common.progress import progress_bar
from herbscan.models.language import _, listed

ALL = "all"


def simulate(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="TABLE.csv", help="The table to write.")],
    seed: Annotated[
        int, typer.Option(metavar="N", parser=whole_number(0), help="The same seed gives the same table.")
    ] = 0,
    samples: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            parser=whole_number(1),
            help=f"Default: {BATCHES}, in the study's proportions; or {FOREIGN_SAMPLES} of each foreign material.",
        ),
    ] = None,
    foreign: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help=f"In place of Gastrodia: {', '.join(FOREIGN_MATERIALS)} or {ALL}."),
    ] = None,
    percent: Annotated[
        list[str] | None, typer.Option(metavar="N", help="Blend this share of each foreign material into Gastrodia.")
    ] = None,
    part: Annotated[
        SimulatedRange, typer.Option("--range", help="vis and nir are the same samples on two units, for --fuse.")
    ] = SimulatedRange.FULL,
) -> None:
    """Write simulated scans of Gastrodia or of foreign materials, three to a sample."""
    if output.suffix.lower() in {".gz", ".zip", ".xlsx", ".xls"}:
        raise HerbscanError(
            _("The table is plain CSV, which {name} would hide. Give a name that ends in .csv.", name=output.name)
        )
    materials, percents = _materials(foreign or []), list(dict.fromkeys(map(_percent, percent or [])))
    if percents and not materials:
        raise typer.BadParameter(_("--percent is the share of a foreign material. Name one with --foreign."))
    each = samples or (FOREIGN_SAMPLES if materials else BATCHES)
    total = each * max(len(materials), 1) * max(len(percents), 1)
    with progress_bar(_("Simulating")) as advance:
        if materials:
            write_foreign_table(output, materials, percents, each, seed, lambda done: advance(done / total), part)
        else:
            write_table(output, each, seed, lambda done: advance(done / total), part)
    if total > 1:
        print(_("Wrote {count:,} simulated samples, three scans each, to {path}", count=total, path=output))
    else:
        print(_("Wrote 1 simulated sample, three scans each, to {path}", path=output))


def _materials(names: list[str]) -> list[SimulatedMaterial]:
    valid = (*FOREIGN_MATERIALS, ALL)
    if unknown := [name for name in names if name not in valid]:
        raise typer.BadParameter(
            _("There is no simulated material {name!r}. Use one of: {names}.", name=unknown[0], names=listed(valid))
        )
    return [material for material in FOREIGN_MATERIALS if material in names or ALL in names]


def _percent(text: str) -> float:
    if (percent := typed_number(text)) is None or not 0 < percent <= 100:
        raise typer.BadParameter(_("--percent is {text!r}. Give a number above 0, up to 100.", text=text))
    return percent

"""`herbscan-train transfer` and `adjust`: the two commands that make a new version of a finished method."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from herbscan.drivers.read_options import AS_FOUND, ReadOptions, SignalName, UnitName, with_read_flags
from herbscan.models.language import _
from herbscan.training.commands.options import AsJson, Files, Fuse, MethodName, NewMethod, NewVersion, Reference
from herbscan.training.commands.outputs import (
    say_written,
    warn_all,
)
from herbscan.training.transfer.instrument import transfer_method
from herbscan.training.transfer.slope_and_bias import adjust_method
from herbscan.training.transfer.summary import print_adjustment, print_transfer


@with_read_flags
def transfer(
    method: MethodName,
    primary: Annotated[
        list[Path], typer.Option(metavar="FILE", help="The shared samples on the method's own instrument. May repeat.")
    ],
    secondary: Annotated[
        list[Path], typer.Option(metavar="FILE", help="The same samples, with the same IDs, on the second instrument.")
    ],
    output: NewMethod,
    instrument: Annotated[
        str, typer.Option(metavar="NAME", help="The second instrument's name or serial number, for the record.")
    ] = "",
    version: NewVersion = None,
    secondary_unit: Annotated[UnitName | None, typer.Option(help="As --unit, for the second instrument.")] = None,
    secondary_signal: Annotated[SignalName | None, typer.Option(help="As --signal, for the second instrument.")] = None,
    as_json: AsJson = False,
    options: ReadOptions = AS_FOUND,
) -> None:
    """Move a method to a second instrument, from about 20 samples scanned on both."""
    secondary_options = replace(options, unit=secondary_unit or options.unit, signal=secondary_signal or options.signal)
    record = transfer_method(
        method, primary, secondary, output, options, secondary_options, instrument=instrument, version=version
    )
    warn_all(record.notes)
    if as_json:
        typer.echo(record.model_dump_json())
    else:
        print_transfer(record)
    say_written(output)


@with_read_flags
def adjust(
    method: MethodName,
    files: Files,
    output: NewMethod,
    fuse: Fuse = None,
    reference: Reference = None,
    content: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Test and adjust only this content. May repeat.")
    ] = None,
    version: NewVersion = None,
    as_json: AsJson = False,
    options: ReadOptions = AS_FOUND,
) -> None:
    """Correct slope and bias from HPLC checks, as a new version. Only what is significant is applied."""
    record = adjust_method(
        method, files, reference, output, options, fuse=fuse or (), contents=content or (), version=version
    )
    warn_all(record.notes)
    if as_json:
        typer.echo(record.model_dump_json())
    else:
        print_adjustment(record)
    if record.version:
        say_written(output)
    else:
        typer.echo(_("Nothing calls for an adjustment, so no new version was written."), err=True)

"""What a user can state about a file, and the flags that every command offers for it."""

from dataclasses import dataclass
from typing import Annotated, Literal

import typer

UnitName = Literal["nm", "cm-1", "raman"]
SignalName = Literal["absorbance", "reflectance", "reflectance%", "transmittance", "transmittance%", "counts"]
DecimalMark = Literal["point", "comma"]
LayoutName = Literal["rows", "columns"]


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is taken from the file."""

    encoding: str | None = None
    unit: UnitName | None = None
    signal: SignalName | None = None
    id_column: str | None = None
    decimal: DecimalMark | None = None
    layout: LayoutName | None = None
    sheet: str | None = None


EncodingOption = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The text's encoding, such as gb18030 or cp1252.")
]
UnitOption = Annotated[UnitName | None, typer.Option("--unit", help="The axis unit, where the file does not say.")]
SignalOption = Annotated[
    SignalName | None, typer.Option("--signal", help="What the values are, where the file does not say.")
]
IdColumnOption = Annotated[
    str | None, typer.Option("--id-column", metavar="COL", help="The column that holds the sample IDs.")
]
DecimalOption = Annotated[
    DecimalMark | None, typer.Option("--decimal", help="The decimal mark, where 1,234 could be read either way.")
]
LayoutOption = Annotated[
    LayoutName | None, typer.Option("--layout", help="Whether each spectrum is a row or a column.")
]
SheetOption = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="The workbook's sheet that holds the spectra.")
]

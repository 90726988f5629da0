"""`herbscan-train report`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.models.whole_file import require_writable
from herbscan.training.commands.inputs import require_training_libraries
from herbscan.training.commands.options import MethodName, ReportLanguage
from herbscan.training.commands.outputs import write_validation_report


def report(
    method: MethodName,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.pdf", help="The PDF to write.")],
    language: ReportLanguage = "en",
) -> None:
    """Write the validation stored in a method as a PDF."""
    require_training_libraries()
    from herbscan.models.method_file import load_method
    from herbscan.training.validation.record import stored_validation

    require_writable(output, inputs=(Path(method),))
    method_file = load_method(method)
    write_validation_report(output, method_file.method, method_file.sha256, stored_validation(method_file), language)

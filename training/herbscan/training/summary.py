"""A validation record on the terminal."""

from rich.console import Console
from rich.table import Table

from herbscan.training.validation.record import Validation


def _figure(value: float | None, style: str = ".3g") -> str:
    return "" if value is None else format(value, style)


def print_summary(validation: Validation) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    basis = "as new samples"
    if validation.folds:
        whole = f" over {validation.groups} whole groups" if validation.groups else ""
        basis = f"by nested {validation.folds}-fold cross-validation{whole}"
    simulated = "SIMULATED " if validation.simulated else ""
    console.print(f"{validation.samples} {simulated}samples ({validation.scans} scans), judged {basis}.")
    if validation.contents:
        table = Table(box=None, pad_edge=False)
        table.add_column("Content", overflow="fold")
        for heading in ("Samples", "RMSE", "PLS RMSE", "R²", "RPD", "Bias", "In interval", "Usable"):
            table.add_column(heading, justify="right")
        for name, content in validation.contents.items():
            figures = content.statistics
            table.add_row(
                name,
                str(len(content.points.ids)),
                _figure(figures.rmsep if figures else None),
                _figure(content.pls_rmse_cv),
                _figure(figures.r2 if figures else None, ".3f"),
                _figure(figures.rpd if figures else None, ".1f"),
                _figure(figures.bias if figures else None, "+.2g"),
                _figure(content.coverage, ".0%"),
                "yes" if content.usable else "NO",
            )
        console.print(table)
    if (origin := validation.origin) and origin.accuracy is not None:
        beside = "" if origin.pls_accuracy_cv is None else f" (PLS {origin.pls_accuracy_cv:.1%})"
        usable = "" if origin.usable else " NOT usable."
        console.print(f"Origin: {origin.accuracy:.1%} right{beside} among {len(origin.names)} origins.{usable}")
    console.print(f"Flagged as outside the method's domain: {validation.flagged_share:.1%}.")
    for finding in validation.findings:
        console.print(f"! {finding.message}")

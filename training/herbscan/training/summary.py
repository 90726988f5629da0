"""A validation record on the terminal."""

from rich.console import Console
from rich.table import Table

from herbscan.training.validation.record import Validation
from herbscan.training.validation.statistics import figure_text


def _figure(value: float | None, style: str) -> str:
    return "–" if value is None else format(value, style)


def print_summary(validation: Validation) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    basis = "as new samples"
    if validation.folds:
        whole = f" over {validation.groups} whole groups" if validation.groups else ""
        basis = f"by nested {validation.folds}-fold cross-validation{whole}"
    simulated = "SIMULATED " if validation.simulated else ""
    console.print(f"{validation.samples} {simulated}samples ({validation.scans} scans), judged {basis}.")
    if validation.contents:
        table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
        table.add_column("Content", overflow="fold")
        is_new = validation.kind == "new samples"
        errors = ("RMSEP", "SEP", "Limit") if is_new else ("RMSE", "PLS RMSE")
        for heading in ("Samples", *errors, "R²", "RPD", "Bias", "Inside", "Usable"):
            table.add_column(heading, justify="right", overflow="fold")
        for name, content in validation.contents.items():
            figures = content.statistics
            beside = (figures.sep if figures else None, content.sep_limit) if is_new else (content.pls_rmse_cv,)
            table.add_row(
                name,
                str(len(content.points.ids)),
                figure_text(figures.rmsep if figures else None),
                *map(figure_text, beside),
                _figure(figures.r2 if figures else None, ".3f"),
                _figure(figures.rpd if figures else None, ".1f"),
                _figure(figures.bias if figures else None, "+.2g"),
                _figure(content.coverage, ".0%"),
                "yes" if content.usable else "NO",
            )
        console.print(table)
    if (origin := validation.origin) and origin.accuracy is not None:
        rival, share = ("PLS", origin.pls_accuracy_cv) if validation.folds else ("in training", origin.accuracy_cv)
        compared = f"{rival} {_figure(share, '.1%')}"
        usable = "" if origin.usable else " NOT usable."
        console.print(f"Origin: {origin.accuracy:.1%} right ({compared}) among {len(origin.names)} origins.{usable}")
    console.print(f"Flagged as outside the method's domain: {validation.flagged_share:.1%}.")
    for finding in validation.findings:
        console.print(f"! {finding.message}")

"""The `herbscan` command. A command's module is imported only when that command is run."""

import atexit
import gc
import os
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated

import typer

from herbscan.appliance.commands.options import InstrumentOption, LabOption, MethodOption, UserOption, option_value
from herbscan.models.common.lazy_commands import LazyGroup
from herbscan.models.common.program import run

if TYPE_CHECKING:
    from typer._click import Context

OBJECTS_BETWEEN_COLLECTIONS = 200_000

# The commands as `--help` lists them. A key is MODULE:NAME in the package `commands`, and names a function or a group.
# Its value is the first sentence of that command's help, repeated here so that listing it imports nothing.
SECTIONS = {
    "Scan samples": {
        "scan:scan": "Scan a sample, record it in the lab and print the answer.",
        "identify:identify": "Scan a sample and try it against every product.",
        "lots:lots": "Register deliveries, and release or reject them.",
        "worklist:worklist": "List the samples to scan, or add them from a table.",
        "results:results": "List or search the lab's results, oldest first.",
        "results:show": "Print one result with its history.",
    },
    "Work with files, with no lab": {
        "predict:predict": "Answer for the spectra in files, one row a sample.",
        "read:read": "Show the spectra in files, or gather them into one.",
    },
    "Check the instrument": {
        "instrument:instrument": "Connect, and show whether the instrument is ready or what it needs.",
        "check:check": "Scan the sealed check sample onto its control chart.",
        "qualify:qualify": "Test the instrument's wavelengths, linearity and noise.",
        "limits:limits": "Show or change the limits of the instrument checks.",
        "override:override": "Allow results for 8 hours past the check that blocks them.",
    },
    "Review and report": {
        "results:queue": "List the results that wait for review, exceptions first.",
        "review:sign": "Sign results as reviewed: clean ones together, an exception alone.",
        "review:decide": "Accept or reject a sample that needs review, with a signature.",
        "review:rejudge": "Judge a result's scans again, under the right product.",
        "review:amend": "Correct what was typed for a result.",
        "review:hold": "Put results on hold.",
        "review:release": "Release results from hold.",
        "review:count": "Choose which attempt counts for a rescanned sample.",
        "report:report": "Issue a report as a PDF.",
        "reports:reports": "List the reports that have been issued, oldest first.",
    },
    "Follow up": {
        "hplc:hplc": "Send samples to HPLC, import their values, and watch for drift.",
        "impact:impact": "Decide on the results that a failed check puts in doubt.",
        "suppliers:suppliers": "Compare each supplier's declared origins with those found.",
        "lims:lims": "Export signed results, and later changes to them, for a LIMS.",
    },
    "Products and methods (herbscan-train builds them)": {
        "products:products": "List the products, and set their limits and sampling plans.",
        "collect:collect": "Scan a sample with no method, into a calibration set.",
        "sets:sets": "List the calibration sets, or write one as a table to train on.",
        "methods:methods": "List the lab's methods, or take one from draft to approved to retired.",
    },
    "Audit": {
        "trail:trail": "List the audit trail, oldest first: who did what, and when.",
        "verify:verify": "Check that no record was changed, removed or inserted.",
        "recompute:recompute": "Work stored results out again from their raw scans and method.",
    },
    "Look after the lab": {
        "doctor:doctor": "Check the display, fonts, lab, method, disk and ports.",
        "users:users": "List, add and change the lab's accounts.",
        "letterhead:letterhead": "Show or set the reports' lab name, address and logo.",
        "backup:backup": "Verify the lab and copy all of it into one file.",
        "restore:restore": "Fill an empty lab from a backup.",
    },
    "Practise with no instrument": {
        "simulate:simulate": "Write simulated scans of Gastrodia or of foreign materials, three to a sample.",
        "emulate:emulate": "Stand in for an instrument.",
    },
}


class Commands(LazyGroup):
    package, sections = "herbscan.appliance.commands", SECTIONS

    def parse_args(self, ctx: "Context", args: list[str]) -> list[str]:
        if args[:1] == ["--version"]:
            from importlib.metadata import version  # slow to import, and only this needs it

            print("herbscan", version("herbscan"))
            ctx.exit()
        return super().parse_args(ctx, args)


app = typer.Typer(
    cls=Commands,
    add_completion=False,
    rich_markup_mode=None,
    epilog="`herbscan COMMAND --help` says more, and `herbscan --version` gives the version.",
)


@app.callback(invoke_without_command=True)
def window(
    context: typer.Context,
    lab: LabOption = None,
    instrument: InstrumentOption = None,
    method: MethodOption = None,
    user: UserOption = None,
    kiosk: Annotated[bool, typer.Option("--kiosk", help="Fill the screen, with no title bar.")] = False,
) -> None:
    """Vis-NIR inspection of herb powders. With no command, open the bench window."""
    if context.invoked_subcommand:
        return
    resolve_name(f"{Commands.package}.window:open_window")(
        option_value(context, "lab", lab),
        option_value(context, "instrument", instrument),
        option_value(context, "method", method),
        user or "",
        kiosk=kiosk,
    )


def main() -> None:
    # The bench's matrices are small. BLAS's own threads would only spin, on the cores that reading and drawing need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Pydantic would search every installed package for plugins, and show them each method that it reads.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # A fifth of a short command would otherwise go on searching its libraries for garbage, as they load and at exit.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    run(app)

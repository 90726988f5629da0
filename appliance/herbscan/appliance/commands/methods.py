"""`herbscan methods`."""

from pathlib import Path
from typing import Annotated

import typer

from herbscan.appliance.calibrate.trainer import JobControl
from herbscan.appliance.calibrate.validating import ValidationFiles, validate_in_lab
from herbscan.appliance.commands.lab_opener import LabOpener, opens_lab
from herbscan.appliance.commands.options import (
    CommentOption,
    JsonOption,
    LabOption,
    ReasonOption,
    UserOption,
    option_value,
)
from herbscan.appliance.commands.printing import print_json, print_table
from herbscan.appliance.lab import approvals, method_stages, method_use
from herbscan.appliance.lab.approved_methods import find_instrument
from herbscan.appliance.lab.method_stages import SHORT_HASH, find_method, lab_methods
from herbscan.appliance.lab.products import products
from herbscan.appliance.qa.method_trial import try_method
from herbscan.appliance.results.summary import method_title
from herbscan.models.command import warn
from herbscan.models.language import _, listed
from herbscan.models.method_file import load_method

HashArgument = Annotated[str, typer.Argument(metavar="HASH", help="Its first digits, as `methods` lists them.")]

methods = typer.Typer(
    help="List the lab's methods, or take one from draft to approved to retired.",
    add_completion=False,
    rich_markup_mode=None,
)


@methods.callback(invoke_without_command=True)
def list_methods(
    context: typer.Context, lab: LabOption = None, user: UserOption = None, as_json: JsonOption = False
) -> None:
    if context.invoked_subcommand:
        if lab is not None or user is not None:  # or else the default lab would be changed
            raise typer.BadParameter(_("Put --lab and --user after {command}.", command=context.invoked_subcommand))
    else:
        _print_methods(
            LabOpener(lab=option_value(context, "lab", lab), user=option_value(context, "user", user)), as_json=as_json
        )


def _print_methods(opener: LabOpener, *, as_json: bool) -> None:
    with opener.open_lab() as lab:
        stored_methods, in_use = lab_methods(lab), {product.method_key for product in products(lab)}
    if as_json:
        print_json(
            [
                {
                    "sha256": stored.sha256,
                    "product": stored.method.product.name,
                    "version": stored.method.version,
                    "stage": stored.stage,
                    "in_use": stored.sha256 in in_use,
                    "simulated": stored.method.simulated,
                    "steps": [step._asdict() for step in stored.stage_changes],
                    "instruments": [unit._asdict() for unit in stored.instruments],
                    "validations": [{"at": one.at, "grade": one.grade} for one in stored.validations],
                }
                for stored in stored_methods
            ]
        )
        return
    rows = [
        (
            stored.sha256[:SHORT_HASH],
            method_title(stored.method),
            stored.stage.label,
            _("in use") * (stored.sha256 in in_use),
            _("SIMULATED") * stored.method.simulated,
        )
        for stored in stored_methods
    ]
    print_table((_("Hash"), _("Method"), _("Status"), "", ""), rows, _("No methods to list."))


@methods.command()
@opens_lab
def submit(
    opener: LabOpener,
    file: Annotated[str, typer.Argument(metavar="METHOD.hsm", help="A file that `herbscan-train fit` wrote.")],
    comment: CommentOption = "",
) -> None:
    """Add a method as a draft, for someone else to approve."""
    method_file = load_method(file)
    with opener.open_lab(create=True) as lab:
        approvals.submit(lab, method_file, comment)
    _print_status(method_file.sha256, method_stages.Stage.DRAFT.label)


@methods.command()
@opens_lab
def compare(opener: LabOpener, method: HashArgument) -> None:
    """Try a method on stored scans. They are those of its product's last 100 results, and nothing is stored."""
    with opener.open_lab() as lab:
        print(*try_method(lab, lab.method_file(find_method(lab, method).sha256)).lines(), sep="\n")


@methods.command()
@opens_lab
def validate(
    opener: LabOpener,
    method: HashArgument,
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE...", help="Scans of samples that it was not trained on.")
    ] = None,
    reference: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Their reference values, if in a sheet apart.")
    ] = None,
    against: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Scans of foreign materials or blends. May repeat.")
    ] = None,
    fuse: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A fused method's next table of the same samples.")
    ] = None,
) -> None:
    """Test a method on new samples, and store the outcome with it."""
    with opener.open_lab() as lab:
        sha256 = find_method(lab, method).sha256
        stored = validate_in_lab(
            lab, sha256, ValidationFiles(files or (), reference, fuse or (), against or ()), JobControl()
        )
    _print_status(sha256, stored.grade.label)
    for finding in stored.record.findings:
        warn(finding.text())
    if stored.held_ids:
        warn(stored.held_text())


@methods.command()
@opens_lab
def approve(
    opener: LabOpener,
    method: HashArgument,
    reason: Annotated[str, typer.Option("--reason", metavar="TEXT", help="Why, if it has no passed validation.")] = "",
    serial: Annotated[
        str | None,
        typer.Option(metavar="NUMBER", help="Its instrument. Default: its predecessor's, or the lab's only one."),
    ] = None,
    comment: CommentOption = "",
) -> None:
    """Sign a draft that someone else submitted. The version that it replaces is retired."""
    with opener.open_lab() as lab:
        sha256, instrument = find_method(lab, method).sha256, None if serial is None else find_instrument(lab, serial)
        if instrument and not lab.access.has_accounts:
            method_use.allow_instrument(lab, sha256, instrument, reason)
            _print_status(sha256, listed(map(str, find_method(lab, sha256).instruments)))
            return
        replaced = approvals.approve(lab, sha256, opener.signature(lab), comment, reason=reason, instrument=instrument)
        approved = find_method(lab, sha256)
    _print_status(sha256, f"{method_stages.Stage.APPROVED.label}  {listed(map(str, approved.instruments))}".strip())
    if not (approved.instruments or approved.method.simulated):
        warn(_("No instrument has been connected yet. If the lab will have several, approve it again with --serial."))
    for earlier in replaced:
        _print_status(earlier, method_stages.Stage.RETIRED.label)


@methods.command()
@opens_lab
def use(opener: LabOpener, method: HashArgument) -> None:
    """Make an approved method this bench's for its product. Other products and benches keep theirs."""
    with opener.open_lab() as lab:
        method_file = method_use.use(lab, method_stages.find_method(lab, method).sha256)
    _print_status(method_file.sha256, _("in use"))


@methods.command()
@opens_lab
def retire(opener: LabOpener, method: HashArgument, reason: ReasonOption) -> None:
    """End a method's use, or turn a draft down. It stays in the lab to explain its results."""
    with opener.open_lab() as lab:
        sha256 = method_stages.find_method(lab, method).sha256
        approvals.retire(lab, sha256, reason, opener.signature(lab))
    _print_status(sha256, method_stages.Stage.RETIRED.label)


@methods.command()
@opens_lab
def rollback(opener: LabOpener, method: HashArgument, reason: ReasonOption) -> None:
    """Return to a method that was approved before. The version in use is retired."""
    with opener.open_lab() as lab:
        sha256 = method_stages.find_method(lab, method).sha256
        approvals.roll_back(lab, sha256, reason, opener.signature(lab))
    _print_status(sha256, _("in use"))


def _print_status(sha256: str, status: str) -> None:
    print(f"{sha256[:SHORT_HASH]}  {status}")

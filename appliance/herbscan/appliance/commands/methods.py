"""`herbscan methods`."""

from typing import Annotated

import typer

from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption
from herbscan.appliance.commands.sample_options import CommentOption, ReasonOption
from herbscan.models.language import _

HashArgument = Annotated[str, typer.Argument(metavar="HASH", help="Its first digits, as `methods` lists them.")]

methods = typer.Typer(add_completion=False, rich_markup_mode=None)


@methods.callback(invoke_without_command=True)
def listing(
    context: typer.Context, lab: LabOption = None, user: UserOption = None, as_json: JsonOption = False
) -> None:
    """List the lab's methods, or take one from draft to approved to retired."""
    if context.invoked_subcommand:
        if lab is not None or user is not None:  # or else the default lab would be changed
            raise typer.BadParameter(_("Put --lab and --user after {command}.", command=context.invoked_subcommand))
        return
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json, print_table
    from herbscan.appliance.lab.approvals import SHORT_HASH, lab_methods
    from herbscan.appliance.results.summary import method_title

    with opened_lab(context, lab) as records:
        found, in_use = lab_methods(records), records.settings().method
    if as_json:
        print_json(
            [
                {
                    "sha256": own.sha256,
                    "product": own.method.product.name,
                    "version": own.method.version,
                    "stage": own.stage,
                    "in_use": own.sha256 == in_use,
                    "simulated": own.method.simulated,
                    "steps": [step._asdict() for step in own.steps],
                }
                for own in found
            ]
        )
        return
    rows = [
        (
            own.sha256[:SHORT_HASH],
            method_title(own.method),
            own.stage.label,
            _("in use") * (own.sha256 == in_use),
            _("SIMULATED") * own.method.simulated,
        )
        for own in found
    ]
    print_table((_("Hash"), _("Method"), _("Status"), "", ""), rows, _("No methods to list."))


@methods.command()
def submit(
    context: typer.Context,
    file: Annotated[str, typer.Argument(metavar="METHOD.hsm")],
    comment: CommentOption = "",
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Add a method as a draft, for someone else to approve."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab import approvals
    from herbscan.models.method_file import load_method

    method_file = load_method(file)
    with opened_lab(context, lab, create=True) as records:
        approvals.submit(records, method_file, comment)
    _tell(method_file.sha256, approvals.Stage.DRAFT.label)


@methods.command()
def compare(context: typer.Context, method: HashArgument, lab: LabOption = None, user: UserOption = None) -> None:
    """Try a method on the stored scans of the last 100 results of its product. Nothing is stored."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab.approvals import find_method
    from herbscan.appliance.results.method_trial import try_method

    with opened_lab(context, lab) as records:
        print(*try_method(records, records.method_file(find_method(records, method).sha256)).lines(), sep="\n")


@methods.command()
def approve(
    context: typer.Context,
    method: HashArgument,
    comment: CommentOption = "",
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Sign a draft that someone else submitted."""
    from herbscan.appliance.commands.opening import opened_lab, password
    from herbscan.appliance.lab import approvals

    with opened_lab(context, lab) as records:
        sha256 = approvals.find_method(records, method).sha256
        approvals.approve(records, sha256, password(context) if records.access.user else "", comment)
    _tell(sha256, approvals.Stage.APPROVED.label)


@methods.command()
def use(context: typer.Context, method: HashArgument, lab: LabOption = None, user: UserOption = None) -> None:
    """Make an approved method the lab's, for the window and for `scan`."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab import approvals

    with opened_lab(context, lab) as records:
        method_file = approvals.use(records, approvals.find_method(records, method).sha256)
    _tell(method_file.sha256, _("in use"))


@methods.command()
def retire(
    context: typer.Context, method: HashArgument, reason: ReasonOption, lab: LabOption = None, user: UserOption = None
) -> None:
    """End a method's use, or turn a draft down. It stays in the lab to explain its results."""
    from herbscan.appliance.commands.opening import opened_lab, password
    from herbscan.appliance.lab import approvals

    with opened_lab(context, lab) as records:
        sha256 = approvals.find_method(records, method).sha256
        approvals.retire(records, sha256, reason, password(context) if records.access.user else "")
    _tell(sha256, approvals.Stage.RETIRED.label)


@methods.command()
def rollback(
    context: typer.Context, method: HashArgument, reason: ReasonOption, lab: LabOption = None, user: UserOption = None
) -> None:
    """Return to a method that was approved before, and retire the version in use."""
    from herbscan.appliance.commands.opening import opened_lab, password
    from herbscan.appliance.lab import approvals

    with opened_lab(context, lab) as records:
        sha256 = approvals.find_method(records, method).sha256
        approvals.roll_back(records, sha256, reason, password(context) if records.access.user else "")
    _tell(sha256, _("in use"))


def _tell(sha256: str, status: str) -> None:
    from herbscan.appliance.lab.approvals import SHORT_HASH

    print(f"{sha256[:SHORT_HASH]}  {status}")

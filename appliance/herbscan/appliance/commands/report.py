"""`herbscan report`, `reports` and `letterhead`."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption, only_one
from herbscan.models.command import warn
from herbscan.models.language import _, current_language


def report(
    context: typer.Context,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="OUT.pdf", help="The PDF to write.")],
    result_ids: Annotated[
        list[int] | None, typer.Argument(metavar="[RESULT_ID]...", help="As `results` lists them.")
    ] = None,
    sample: Annotated[str | None, typer.Option(metavar="ID", help="The sample's attempt that counts.")] = None,
    lot: Annotated[str | None, typer.Option("--lot", metavar="LOT", help="Every sample of the lot.")] = None,
    reprint: Annotated[
        str | None, typer.Option(metavar="R3-1", help="A stored version, as `reports` lists it.")
    ] = None,
    language: Annotated[Literal["en", "zh", "both"] | None, typer.Option(help="Default: your own language.")] = None,
    preview: Annotated[bool, typer.Option("--preview", help="Issue nothing, and mark the PDF so.")] = False,
    correct: Annotated[
        str | None, typer.Option(metavar="REASON", help="Issue a new version even if no result has changed.")
    ] = None,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Issue a report as a PDF. If nothing has changed since the last time, it is the stored document."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab.issued import editions, named_report
    from herbscan.appliance.reports import issuing
    from herbscan.appliance.reports.documents import save_document
    from herbscan.models.whole_file import require_writable

    if bool(result_ids) + sum(own is not None for own in (sample, lot, reprint)) != 1:
        raise typer.BadParameter(_("Give one of RESULT_ID..., --sample, --lot and --reprint."))
    only_one(reprint=reprint, preview=preview or None, correct=correct)
    with opened_lab(context, lab) as records:
        require_writable(output, inputs=records.own_files)
        if reprint is not None:
            issued = named_report(records, reprint, language)
            if (latest := editions(records, issued.number)[0]).version != issued.version:
                warn(_("{name} has been replaced by {latest}.", name=issued.name, latest=latest.name))
        else:
            if lot is not None:
                subject = issuing.of_lot(records, lot)
            else:
                subject = (
                    issuing.of_results(records, result_ids) if result_ids else issuing.of_sample(records, sample or "")
                )
            if preview:
                save_document(records, issuing.preview(records, subject, language or current_language()), output)
                print(_("Wrote {path}", path=output))
                return
            issued = issuing.issue(records, subject, language or current_language(), correct or "")
        save_document(records, issuing.Stored(records, issued), output)
    print(_("Wrote {path}, report {name}", path=output, name=issued.name))


def reports(
    context: typer.Context, lab: LabOption = None, user: UserOption = None, as_json: JsonOption = False
) -> None:
    """List the reports that have been issued, oldest first."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json, print_table
    from herbscan.appliance.lab.issued import issued_reports
    from herbscan.appliance.results.remarks import report_cells

    with opened_lab(context, lab) as records:
        found = issued_reports(records, limit=None)[::-1]
    if as_json:
        print_json([{"name": issued.name} | asdict(issued) for issued in found])
    else:
        header = _("Report"), _("Issued"), _("About"), _("Language"), _("Status")
        print_table(header, list(map(report_cells, found)), _("No report has been issued yet."))


def letterhead(
    context: typer.Context,
    name: Annotated[str | None, typer.Option("--name", metavar="TEXT", help="The lab's name.")] = None,
    address: Annotated[list[str] | None, typer.Option(metavar="LINE", help="Give it once for each line.")] = None,
    logo: Annotated[Path | None, typer.Option(metavar="FILE", help="A PNG or JPEG of at most 500 kB.")] = None,
    no_logo: Annotated[bool, typer.Option("--no-logo", help="Stop printing the logo.")] = False,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Show or set the name, address and logo at the head of each report."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_columns
    from herbscan.appliance.reports.documents import set_logo
    from herbscan.appliance.typed import one_line

    only_one(logo=logo, no_logo=no_logo or None)
    with opened_lab(context, lab, create=bool(name or address or logo)) as records:
        settings = records.settings()
        if name is not None:
            settings = replace(settings, lab_name=one_line(_("Lab name"), name))
        if address:
            settings = replace(
                settings, lab_address="\n".join(one_line(_("Address"), line) for line in address).strip()
            )
        if logo or no_logo:
            set_logo(records, logo)
        records.remember(settings)
        size = _("{size:,} bytes", size=len(records.logo())) if records.logo() else "–"
    lines = " / ".join(settings.lab_address.splitlines())
    print_columns([(_("Lab name"), settings.lab_name or "–"), (_("Address"), lines or "–"), (_("Logo"), size)])

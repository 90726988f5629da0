"""`herbscan sign`, `amend`, `hold`, `release`, `count` and `override`."""

from typing import Annotated

import typer

from herbscan.appliance.commands.options import InstrumentOption, LabOption, MethodOption, UserOption
from herbscan.appliance.commands.sample_options import CommentOption, ReasonOption, ResultArgument, ResultsArgument
from herbscan.models.language import _, listed


def sign(
    context: typer.Context,
    result_ids: ResultsArgument,
    comment: CommentOption = "",
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Sign results as reviewed: clean ones together, an exception alone."""
    from herbscan.appliance.commands.opening import opened_lab, password
    from herbscan.appliance.lab import reviewing

    with opened_lab(context, lab) as records:
        found = records.results_by_id(result_ids)
        reviewing.sign(records, found, password(context) if records.access.user else "", comment)
    print(_("Signed: {numbers}", numbers=listed(result.id for result in found)))


def amend(
    context: typer.Context,
    result_id: ResultArgument,
    reason: ReasonOption,
    sample_id: Annotated[str | None, typer.Option(metavar="ID")] = None,
    lot: Annotated[str | None, typer.Option("--lot", metavar="LOT")] = None,
    supplier: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    declared_origin: Annotated[str | None, typer.Option(metavar="X")] = None,
    moisture: Annotated[str | None, typer.Option(metavar="PERCENT")] = None,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Correct what was typed for a result. The old value stays visible, and a signature lapses."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab import reviewing
    from herbscan.appliance.results.remarks import review_text
    from herbscan.appliance.typed import FIELDS

    typed = zip(FIELDS, (sample_id, lot, supplier, declared_origin, moisture), strict=True)
    with opened_lab(context, lab) as records:
        reviewing.amend(records, result_id, {name: text for name, text in typed if text is not None}, reason)
        print(*map(review_text, records.result(result_id).amendments), sep="\n")


def hold(
    context: typer.Context,
    result_ids: ResultsArgument,
    reason: ReasonOption,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Put results on hold."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab import reviewing

    with opened_lab(context, lab) as records:
        print(_("Results put on hold: {count}", count=len(reviewing.hold(records, result_ids, reason))))


def release(
    context: typer.Context,
    result_ids: ResultsArgument,
    reason: ReasonOption,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Release results from hold."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.lab import reviewing

    with opened_lab(context, lab) as records:
        print(_("Results released: {count}", count=len(reviewing.release(records, result_ids, reason))))


def count(
    context: typer.Context,
    result_id: ResultArgument,
    reason: ReasonOption,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Make this attempt the one that counts for its sample."""
    from herbscan.appliance.commands.opening import opened_lab, password
    from herbscan.appliance.lab import reviewing
    from herbscan.appliance.results.remarks import attempt_lines

    with opened_lab(context, lab) as records:
        reviewing.choose_attempt(records, result_id, reason, password(context) if records.access.user else "")
        print(*attempt_lines(records.result(result_id)), sep="\n")


def override(
    context: typer.Context,
    reason: ReasonOption,
    instrument: InstrumentOption = None,
    method: MethodOption = None,
    lab: LabOption = None,
    user: UserOption = None,
) -> None:
    """Allow results for 8 hours past the check that blocks them. The reason prints on each of their reports."""
    from herbscan.appliance.checks import overrides
    from herbscan.appliance.commands.opening import opened_bench, password
    from herbscan.appliance.commands.terminal import print_gates

    with opened_bench(context, lab, instrument, method) as bench:
        access, limits = bench.lab.access, bench.lab.limits()
        blocked = overrides.overridable(bench.gates.findings(limits))
        overrides.override(access, bench.station.book, blocked, reason, password(context) if access.user else "")
        print_gates(bench.identity, bench.gates.findings(limits))

"""`herbscan results`, `show` and `queue`."""

from datetime import datetime
from typing import Annotated, Literal

import typer

from herbscan.appliance.commands.options import JsonOption, LabOption, UserOption
from herbscan.appliance.commands.sample_options import ResultArgument
from herbscan.models.command import warn
from herbscan.models.language import _, listed

OutcomeName = Literal["pass", "confirm", "fail", "measured", "recognised", "unknown", "invalid", "incomplete"]
DAY = ["%Y-%m-%d"]


def results(
    context: typer.Context,
    sample: Annotated[str, typer.Option(metavar="ID", help="The whole ID or, if none matches, its start.")] = "",
    lot: Annotated[str, typer.Option("--lot", metavar="LOT", help="Likewise.")] = "",
    supplier: Annotated[str, typer.Option(metavar="NAME", help="Likewise.")] = "",
    since: Annotated[datetime | None, typer.Option(formats=DAY, metavar="YYYY-MM-DD", help="The first day.")] = None,
    until: Annotated[datetime | None, typer.Option(formats=DAY, metavar="YYYY-MM-DD", help="The last day.")] = None,
    verdict: Annotated[OutcomeName | None, typer.Option(help="unknown is No verdict.")] = None,
    last: Annotated[int | None, typer.Option(metavar="N", min=1, max=10**9, help="Only the newest N.")] = None,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """List or search the lab's results, oldest first."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json_list, print_results
    from herbscan.appliance.lab.errors import NoLabError
    from herbscan.appliance.lab.search import Search
    from herbscan.appliance.results.aftermath import each_aftermath
    from herbscan.appliance.results.outcome import Outcome

    first_day, last_day = (day.date() if day else None for day in (since, until))
    wanted = Search(sample, lot, supplier, first_day, last_day, outcome=Outcome(verdict) if verdict else None)
    nothing = _("No results yet.") if wanted == Search() else _("No result matches.")
    try:
        with opened_lab(context, lab) as records:
            found = each_aftermath(records, records.matching(wanted, last))
            if as_json:
                print_json_list(own.row() for own in found)
            else:
                print_results(found, nothing)
    except NoLabError as error:
        warn(str(error))
        print("[]" if as_json else nothing)


def show(
    context: typer.Context,
    result_id: ResultArgument,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print a stored result with its attempts, amendments, holds and signature."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json, print_result
    from herbscan.appliance.lab.reviewing import require_intact
    from herbscan.appliance.results.aftermath import aftermaths

    with opened_lab(context, lab) as records:
        require_intact(records, [result := records.result(result_id)])
        (shown,) = aftermaths(records, [result])
    if as_json:
        attempts, reviews = ([own._asdict() for own in listed] for listed in (result.history, result.reviews))
        print_json(shown.row() | {"attempts": attempts, "reviews": reviews})
    else:
        print_result(result, summary := shown.summary())
        for caution in summary.cautions:
            warn(caution)


def queue(
    context: typer.Context,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=100_000, help="The most to list.")] = 1000,
    lab: LabOption = None,
    user: UserOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the results that wait for review, exceptions first."""
    from herbscan.appliance.commands.opening import opened_lab
    from herbscan.appliance.commands.terminal import print_json, print_results
    from herbscan.appliance.results.aftermath import aftermaths

    with opened_lab(context, lab) as records:
        waiting = records.queue(limit)
        shown = aftermaths(records, waiting.results)
    if waiting.exceptions + waiting.clean > limit:
        warn(_("More results wait than the {limit:,} that are listed. Raise --limit to see them.", limit=limit))
    if as_json:
        print_json([own.row() for own in shown])
    else:
        print_results(shown, _("Nothing waits for review."))
    if waiting.doubted:
        numbers = listed(sorted(waiting.doubted))
        warn(_("In doubt after a failed instrument check: {numbers}. See `herbscan impact`.", numbers=numbers))

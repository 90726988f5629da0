"""`herbscan identify`."""

from herbscan.appliance.bench import identification
from herbscan.appliance.commands.bench_opener import BenchOpener, opens_bench
from herbscan.appliance.commands.options import JsonOption, SampleArgument, YesOption
from herbscan.appliance.commands.printing import print_json, print_table
from herbscan.appliance.commands.terminal import terminal_operator
from herbscan.models.language import _, listed


@opens_bench
def identify(
    opener: BenchOpener, sample_id: SampleArgument, yes: YesOption = False, as_json: JsonOption = False
) -> None:
    """Scan a sample and try it against every product. It gives no result."""
    with opener.open_bench(any_method=True) as bench:
        if opener.method:
            bench.lab.store_method(bench.method_file)
        matches = identification.identify(bench, sample_id, terminal_operator(yes=yes))
    if as_json:
        print_json([match.row() for match in matches])
        return
    names = listed(match.product.title() for match in matches if match.is_match)
    print(
        _("It looks like: {products}.", products=names) if names else _("It matches no product of this lab."),
        end="\n\n",
    )
    rows = [match.cells() for match in matches if match.answer]
    print_table(
        (_("Product"), _("Identity"), _("Domain score")),
        rows,
        "",
        simulated=any(match.answer and match.answer.simulated for match in matches),
    )

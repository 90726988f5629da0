"""`herbscan scan`."""

from herbscan.appliance.bench.identification import looks_like
from herbscan.appliance.commands.bench_opener import BenchOpener, opens_bench
from herbscan.appliance.commands.gate_printing import warn_of_gates
from herbscan.appliance.commands.options import (
    DeclaredOption,
    JsonOption,
    LotOption,
    MoistureOption,
    ProductOption,
    RescanOption,
    SampleArgument,
    SupplierOption,
    YesOption,
)
from herbscan.appliance.commands.printing import print_json
from herbscan.appliance.commands.result_printing import print_result
from herbscan.appliance.commands.terminal import rescan_option_hint, terminal_operator
from herbscan.appliance.commands.worklist import take_worklists_with_warnings
from herbscan.appliance.lab.lots import lot_of, lot_status
from herbscan.appliance.lab.products import spellings_of
from herbscan.appliance.qa.result_status import result_statuses
from herbscan.appliance.records.sample_details import checked_moisture
from herbscan.appliance.records.typed_text import search_key
from herbscan.appliance.results.lot_summary import lot_headline
from herbscan.appliance.results.runs import with_run
from herbscan.models.command import warn
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _, listed, sentences


@opens_bench
def scan(
    opener: BenchOpener,
    sample_id: SampleArgument,
    product: ProductOption = "",
    declared_origin: DeclaredOption = "",
    lot: LotOption = "",
    supplier: SupplierOption = "",
    moisture: MoistureOption = "",
    rescan: RescanOption = "",
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Scan a sample, record it in the lab and print the answer. The worklist fills in what is not given."""
    with opener.open_bench(any_method=True, may_lack=not opener.instrument) as bench, rescan_option_hint():
        bench.uses_all = bool(opener.instrument)
        take_worklists_with_warnings(bench.lab)
        if opener.method:
            if product and search_key(product) not in spellings_of(bench.method_file.method.product):
                raise HerbscanError(
                    _("That method is for {product}. Leave out --method or --product.", product=bench.product)
                )
            product = bench.product
        try:
            result = bench.measure(
                sample_id,
                declared_origin,
                terminal_operator(yes=yes),
                lot=lot,
                supplier=supplier,
                moisture_percent=checked_moisture(moisture),
                product=product,
                rescan_reason=rescan,
            )
        except HerbscanError as error:
            if bench.last_result_id is None:
                raise
            note = _("Result {number} stays on record as incomplete.", number=bench.last_result_id)
            raise HerbscanError(sentences(str(error), note)) from error
        (status,) = result_statuses(bench.lab, [result])
        summary = with_run(bench.lab, result, status.summary())
        alike = [] if as_json else looks_like(bench.lab, result)
        lot_now = lot_status(bench.lab, lot_of(bench.lab, result)) if result.lot and not as_json else None
    warn_of_gates(result.gates)
    for caution in summary.cautions:
        warn(caution)
    if as_json:
        print_json(status.row())
        return
    print_result(result, summary)
    if alike:
        print("", _("It looks like: {products}.", products=listed(other.title() for other in alike)), sep="\n")
    if lot_now and lot_now.lot.id:
        print("", lot_headline(lot_now), sep="\n")

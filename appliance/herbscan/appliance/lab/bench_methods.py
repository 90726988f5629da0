"""Which method each of a shared lab's benches has chosen for each product."""

from collections import defaultdict

from sqlalchemy import select

from herbscan.appliance.lab.method_index import indexed_methods
from herbscan.appliance.lab.schema import settings
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.used_instruments import joined


def other_benches(lab: Lab) -> dict[str, list[str]]:
    """Map a method's hash to the other benches that chose it last for its product, by their instruments' names."""
    index, is_wanted = indexed_methods(lab), settings.c.name.in_(["method", "instrument_name"])
    query = select(settings).where(is_wanted, settings.c.bench != lab.bench).order_by(settings.c.id)
    with lab.database.transaction() as connection:
        rows = connection.execute(query).all()
    names = {row.bench: joined(filter(None, row.value.split("\n"))) for row in rows if row.name == "instrument_name"}
    chosen = {(row.bench, index[row.value].product): row.value for row in rows if row.value in index}
    benches = defaultdict(list)
    for (bench, _product), sha256 in chosen.items():
        benches[sha256].append(names.get(bench) or bench)
    return dict(benches)

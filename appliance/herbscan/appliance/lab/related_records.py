"""Looking up the records that a row refers to, so that the audit trail can describe the row."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, select

from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.reading import ResultReader
from herbscan.appliance.lab.schema import RECORD_TABLES, lims_files, lots, method_index, reports, results
from herbscan.models.method import Method
from herbscan.models.product import Named


class RelatedRecords:
    """Look-ups for use inside `reading()`. Methods stay cached from one such block to the next."""

    _connection: Connection

    def __init__(self, database: Database) -> None:
        self._database, self._reader = database, ResultReader()
        self._products: dict[str, Named] | None = None

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Open the one transaction that a page's look-ups share."""
        with self._database.transaction() as self._connection:
            yield

    def method(self, sha256: str) -> Method:
        return self._reader.method(self._connection, sha256)

    def product_title(self, name: str) -> str:
        """Return what a product's latest method calls it, or else the name itself."""
        if self._products is None:
            rows = self._connection.execute(select(method_index).order_by(method_index.c.position))
            self._products = {
                row.product: Named(name=row.product, label=row.label, label_zh=row.label_zh) for row in rows
            }
        return self._products[name].title() if name in self._products else name

    def method_sha256(self, result_id: int) -> str:
        return self._connection.scalar(select(results.c.method_sha256).filter_by(id=result_id)) or ""

    def declared_origin(self, result_id: int) -> str:
        """Return the origin that was declared at the scan, before any amendment."""
        return self._connection.scalar(select(results.c.declared_origin).filter_by(id=result_id)) or ""

    def report_number_and_version(self, report_id: int) -> tuple[int, int] | None:
        row = self._connection.execute(select(reports.c.number, reports.c.version).filter_by(id=report_id)).first()
        return (row.number, row.version) if row else None

    def lims_file_number(self, file_id: int) -> int | None:
        number: int | None = self._connection.scalar(select(lims_files.c.number).filter_by(id=file_id))
        return number

    def lot(self, lot_id: int) -> Mapping[str, Any]:
        row = self._connection.execute(select(lots).filter_by(id=lot_id)).first()
        return row._asdict() if row else {}

    def previous(self, table_name: str, row: Mapping[str, Any], key: str = "name") -> Mapping[str, Any]:
        """Return the row with the same `key` that this row replaced. It is empty for the first."""
        table = RECORD_TABLES[table_name]
        earlier = select(table).where(table.c[key] == row[key], table.c.id < row["id"])
        if "bench" in table.c:
            earlier = earlier.where(table.c.bench.is_(None) | (table.c.bench == row["bench"]))
        previous = self._connection.execute(earlier.order_by(table.c.id.desc()).limit(1)).first()
        return previous._asdict() if previous else {}

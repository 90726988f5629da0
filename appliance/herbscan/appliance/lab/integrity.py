"""Reading what protects the records: the triggers that refuse changes, and the head of the audit trail."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Connection, inspect, text

from herbscan.appliance.lab import trail
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.events import LabEvent, add_event
from herbscan.appliance.lab.schema import RECORD_TABLES
from herbscan.appliance.lab.schema.append_only import CHANGEABLE, REFUSAL, guard_tables
from herbscan.appliance.lab.trail import TrailHead

_SQLITE_CHANGES = ("update", "delete")
_SQLITE_TRIGGERS = text("SELECT sql FROM sqlite_master WHERE type = 'trigger'")
# Type 58 is BEFORE UPDATE OR DELETE OR TRUNCATE, once for each statement. The states O and A fire in normal sessions.
_GUARDED_ON_SERVER = text(
    "SELECT relname FROM pg_trigger JOIN pg_class ON pg_class.oid = tgrelid JOIN pg_proc ON pg_proc.oid = tgfoid "
    "WHERE pg_table_is_visible(tgrelid) AND tgtype = 58 AND tgenabled IN ('O', 'A') AND tgqual IS NULL "
    "AND tgattr = '' AND trim(prosrc) = :body"
).bindparams(body=f"BEGIN RAISE EXCEPTION '{REFUSAL}'; END")


def unguarded_tables(database: Database) -> list[str]:
    """List the record tables whose append-only trigger was dropped, disabled or rewritten."""
    with database.transaction() as connection:
        return _unguarded(connection)


def restore_triggers(database: Database) -> None:
    """Create the lost triggers again, and put on record that they were lost."""
    with database.transaction(writes=True) as connection:
        if tables := _unguarded(connection):
            for table in () if database.is_on_server else tables:
                for change in _SQLITE_CHANGES:
                    name = connection.dialect.identifier_preparer.quote(f"{table}_no_{change}")
                    connection.exec_driver_sql(f"DROP TRIGGER IF EXISTS {name}")
            guard_tables(connection)
            add_event(connection, LabEvent.TRIGGERS_RESTORED, tables=", ".join(tables))


def _unguarded(connection: Connection) -> list[str]:
    tables = set(inspect(connection).get_table_names()) - CHANGEABLE
    if connection.dialect.name != "sqlite":
        return sorted(tables - set(connection.scalars(_GUARDED_ON_SERVER)))
    triggers = {sql.partition(" BEFORE ")[2] for sql in connection.scalars(_SQLITE_TRIGGERS)}
    refusal = f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
    return sorted(
        table for table in tables if not triggers >= {f'{change} ON "{table}" {refusal}' for change in _SQLITE_CHANGES}
    )


class TrailState(NamedTuple):
    head: TrailHead
    table_names: list[str]  # the record tables that exist; someone may have dropped one
    lost_heads: dict[str, TrailHead]


def read_trail_state(database: Database, earlier_heads: Mapping[str, TrailHead]) -> TrailState:
    """Read the trail's state at one moment. `earlier_heads` are keyed by where each was kept."""
    with database.transaction() as connection:
        head, present = trail.head(connection), inspect(connection).get_table_names()
        lost = {
            where: earlier
            for where, earlier in earlier_heads.items()
            if earlier.number and not trail.holds(connection, earlier)
        }
    return TrailState(head, [name for name in RECORD_TABLES if name in present], lost)

"""Alembic's entry point: migrate inside the transaction that `database.py` has opened."""

from alembic import context
from sqlalchemy import inspect

REFUSAL = "lab records are append-only"

connection = context.config.attributes["connection"]
context.configure(connection=connection, transactional_ddl=True)
context.run_migrations()

# Every table gets its triggers here, so that no migration can forget them or lose them by rebuilding a table.
tables = sorted(set(inspect(connection).get_table_names()) - {"alembic_version", "standings"})
if connection.dialect.name == "sqlite":
    for table in tables:
        for change in "update", "delete":
            connection.exec_driver_sql(
                f'CREATE TRIGGER IF NOT EXISTS {table}_no_{change} BEFORE {change} ON "{table}" '
                f"BEGIN SELECT RAISE(ABORT, '{REFUSAL}'); END"
            )
else:
    connection.exec_driver_sql(
        "CREATE OR REPLACE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql "
        f"AS $$ BEGIN RAISE EXCEPTION '{REFUSAL}'; END $$"
    )
    for table in tables:
        connection.exec_driver_sql(
            f'CREATE OR REPLACE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON "{table}" '
            "EXECUTE FUNCTION refuse_change()"
        )

"""A row of any table as one line that a person can read."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Table, select

from herbscan.appliance.lab.events import Event
from herbscan.appliance.lab.roles import Role
from herbscan.appliance.lab.schema import accounts, endings, events, logbook, settings
from herbscan.models.language import N_, _

MAX_VALUE_CHARACTERS = 240
UNSHOWN = {"id", "at_utc", "utc_offset_min", "password_hash", "result_id", "gates", "features", "axis_sha256"}
UNSHOWN |= {"author", "author_name", "operator", "sample_id", "state_sha256"}  # a line has its own user and sample
KINDS = {
    Event.LOGIN: N_("Logged in"),
    Event.LOGOUT: N_("Logged out"),
    Event.IDLE_LOCK: N_("Locked when idle"),
    Event.CONFIRMED: N_("Password confirmed"),
    Event.WRONG_PASSWORD: N_("Wrong password"),
    Event.REFUSED: N_("Login refused"),
    Event.UNLOCKED: N_("Account unlocked"),
    Event.BACKUP: N_("Backup made"),
    Event.BACKUP_FAILED: N_("Backup failed"),
    Event.RESTORED: N_("Restored from a backup"),
    Event.TRAIL_CUT: N_("Trail found cut"),
    "connected": N_("Instrument connected"),
    "lamp_on": N_("Lamp switched on"),
    "serviced": N_("Instrument serviced"),
    "white": N_("White reference taken"),
    "white_refused": N_("White reference refused"),
    "scan": N_("Standard scanned"),
    "check": N_("Check sample measured"),
    "alarm_resolved": N_("Alarm's cause recorded"),
    "new_baseline": N_("New baseline started"),
    "override": N_("Check overridden"),
    "qualification": N_("Qualification recorded"),
}
COLUMNS = {
    "subject": N_("subject"),
    "name": N_("name"),
    "full_name": N_("full name"),
    "role": N_("role"),
    "language": N_("language"),
    "active": N_("active"),
    "must_change_password": N_("temporary password"),
    "reason": N_("reason"),
    "note": N_("note"),
    "declared_origin": N_("declared origin"),
    "method_sha256": N_("method"),
    "instrument_url": N_("connection"),
    "instrument_model": N_("instrument"),
    "model": N_("instrument"),
    "instrument_serial": N_("serial number"),
    "serial": N_("serial number"),
    "planned_scans": N_("planned scans"),
    "simulated": N_("simulated"),
    "draft": N_("draft"),
    "software_version": N_("software version"),
    "number": N_("number"),
    "spectrum_id": N_("spectrum"),
    "dark_id": N_("dark spectrum"),
    "white_id": N_("white spectrum"),
    "replaces": N_("replaces"),
    "origin": N_("origin"),
    "interruption": N_("interruption"),
    "signal": N_("signal"),
    "source": N_("source"),
    "unit": N_("unit"),
    "lot": N_("lot"),
    "supplier": N_("supplier"),
    "moisture_percent": N_("moisture (%)"),
    "rescan_of": N_("rescan of result"),
    "rescan_reason": N_("reason"),
    "action": N_("action"),
    "field": N_("field"),
    "old": N_("old value"),
    "new": N_("new value"),
    "version": N_("version"),
    "signed": N_("signed"),
    "stage": N_("status"),
    "status": N_("status"),
    "decision": N_("decision"),
    "verdict": N_("verdict"),
    "contents": N_("contents"),
    "fault": N_("cause"),
    "path": N_("file"),
    "head": N_("head of the trail"),
}


def title_of(table: Table) -> str:
    return _(table.info["title"]) if "title" in table.info else table.name


def describe(connection: Connection, table: Table, row: Mapping[str, Any]) -> tuple[str, str]:
    """What happened, and its details. A change shows the old value beside the new."""
    if table is settings:
        before = _previous(connection, table, row)
        change = f"{row['name']}: {_shown(before.get('value'))} → {_shown(row['value'])}"
        return title_of(table), _joined(change, _pairs({"reason": row["reason"]}))
    if table is accounts:
        return title_of(table), _account_change(_previous(connection, table, row), row)
    if table is endings and row["answer"]:
        answer = json.loads(row["answer"])
        contents = {
            name: round(value, 4)
            for name, (value, *_range) in (answer.get("contents") or {}).items()
            if isinstance(value, float)
        }
        return title_of(table), _pairs(
            {name: answer.get(name) for name in ("status", "verdict", "origin")} | {"contents": contents}
        )
    if table in (events, logbook) and row["kind"] in KINDS:
        rest = {name: value for name, value in row.items() if name not in ("kind", "details", "subject")}
        return _(KINDS[row["kind"]]), _joined(row.get("subject", ""), _pairs(row["details"]), _pairs(rest))
    return title_of(table), _pairs(row)


def _previous(connection: Connection, table: Table, row: Mapping[str, Any]) -> Mapping[str, Any]:
    earlier = select(table).where(table.c.name == row["name"], table.c.id < row["id"])
    found = connection.execute(earlier.order_by(table.c.id.desc()).limit(1)).first()
    return found._asdict() if found else {}


def _account_change(before: Mapping[str, Any], row: Mapping[str, Any]) -> str:
    def shown(values: Mapping[str, Any], name: str) -> str:
        return Role(values[name]).label if name == "role" else _shown(values[name])

    if not before:
        return _joined(row["name"], _("account added"), row["full_name"], shown(row, "role"))
    changes = [
        f"{_(COLUMNS[name])}: {shown(before, name)} → {shown(row, name)}"
        for name in ("full_name", "role", "language", "active", "must_change_password")
        if before[name] != row[name]
    ]
    password = _("password changed") if before["password_hash"] != row["password_hash"] else ""
    return _joined(row["name"], password, *changes, _pairs({"reason": row["reason"]}))


def _pairs(values: Mapping[str, Any]) -> str:
    return _joined(
        *(
            f"{_(COLUMNS[name]) if name in COLUMNS else name}: {_shown(value)[: 12 if 'sha256' in name else None]}"
            for name, value in values.items()
            if name not in UNSHOWN and value not in (None, "", [], {}) and not isinstance(value, bytes)
        )
    )


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S} UTC"
    text = (
        json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str("" if value is None else value)
    )
    text = "".join(letter if letter.isprintable() else " " for letter in text[: MAX_VALUE_CHARACTERS + 1]) or "–"
    return text if len(text) <= MAX_VALUE_CHARACTERS else f"{text[:MAX_VALUE_CHARACTERS]}…"


def _joined(*parts: str) -> str:
    return "  ·  ".join(filter(None, parts))

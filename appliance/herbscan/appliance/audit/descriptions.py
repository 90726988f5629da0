"""Describing a row of any table in one line that a person can read."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from herbscan.appliance.audit.vocabulary import (
    CODE_LABELS,
    ENTRY_TITLES,
    FIELD_LABELS,
    LAMP_TIME_SOURCES,
    MARKS,
    SETTING_TITLES,
    SPECTRUM_TITLES,
)
from herbscan.appliance.bench.performance import PerformanceFigure
from herbscan.appliance.lab.errors import LabError
from herbscan.appliance.lab.hold_reasons import hold_text
from herbscan.appliance.lab.issued import ReportScope, report_name
from herbscan.appliance.lab.method_stages import SHORT_HASH
from herbscan.appliance.lab.reading import answer_adapter
from herbscan.appliance.lab.related_records import RelatedRecords
from herbscan.appliance.lab.rescans import reason_text
from herbscan.appliance.lab.review_records import ReviewAction
from herbscan.appliance.lab.roles import Role
from herbscan.appliance.lab.schema import RECORD_TITLES
from herbscan.appliance.lab.stored_settings import LIMIT_PREFIX
from herbscan.appliance.records import instrument_limits
from herbscan.appliance.records.assay import Amount, amounts_text
from herbscan.appliance.records.checks import ChartSignal, charted_name
from herbscan.appliance.records.clock import minute_text
from herbscan.appliance.records.gate_texts import TEXTS
from herbscan.appliance.records.outcome import basis_label, outcome_of
from herbscan.appliance.records.sampling_plan import SamplingPlan
from herbscan.appliance.results.remarks import EDITIONS, REVIEWS, SCOPES
from herbscan.appliance.results.summary import limit_text
from herbscan.models.common.stored_message import stored_text
from herbscan.models.language import _, listed

MAX_VALUE_CHARACTERS = 240
ACCOUNT_FIELDS = "full_name", "role", "language", "active", "must_change_password"

Values = Mapping[str, Any]


def record_titles() -> dict[str, str]:
    """Return the title of each kind of record by its table name, sorted by title."""
    return {name: record_title(name) for name in sorted(RECORD_TITLES, key=record_title)}


def record_title(table_name: str) -> str:
    """Return what a row of this table is called. An edited entry may name a table that does not exist."""
    return _(RECORD_TITLES[table_name]) if table_name in RECORD_TITLES else table_name


def describe(related: RelatedRecords, table_name: str, row: Values) -> tuple[str, str]:
    """Return what happened, and its details. A change shows the old value beside the new."""
    title = ENTRY_TITLES.get(row.get("action") or row.get("kind", ""))
    parts = _DESCRIBERS[table_name](related, row) if table_name in _DESCRIBERS else _labelled(related, row)
    marks = (_(mark) for name, mark in MARKS.items() if row.get(name))
    return _(title) if title else record_title(table_name), "  ·  ".join(filter(None, (*marks, *parts))) or "–"


def _setting(related: RelatedRecords, row: Values) -> Iterator[str]:
    name, old, new = row["name"], related.previous("settings", row).get("value"), row["value"]
    if (limit := name.removeprefix(LIMIT_PREFIX)) in instrument_limits.FIELDS:
        yield _change(instrument_limits.title_of(limit), _("default") if old is None else _plain(old), _plain(new))
    else:
        field = "method_sha256" if name == "method" else name
        yield _change(
            _(SETTING_TITLES[name]) if name in SETTING_TITLES else name,
            _value_text(field, old),
            _value_text(field, new),
        )
    yield from _labelled(related, {"reason": row["reason"], "bench": row["bench"]})


def _account(related: RelatedRecords, row: Values) -> Iterator[str]:
    yield row["name"]
    if not (before := related.previous("accounts", row)):
        yield from (_("account added"), row["full_name"], _value_text("role", row["role"]))
        return
    if before["password_hash"] != row["password_hash"]:
        yield _("password changed")
    for name in ACCOUNT_FIELDS:
        if before[name] != row[name]:
            yield _change(_(FIELD_LABELS[name]), _value_text(name, before[name]), _value_text(name, row[name]))
    yield from _labelled(related, {"reason": row["reason"]})


def _spectrum(related: RelatedRecords, row: Values) -> Iterator[str]:
    yield _(SPECTRUM_TITLES[row["role"]], number=row["id"])
    yield from _labelled(related, {"signal": row["signal"]})


def _ending(related: RelatedRecords, row: Values) -> Iterator[str]:
    answer = answer_adapter().validate_json(row["answer"]) if row["answer"] else None
    method = related.method_sha256(row["result_id"])
    with suppress(LabError):  # a damaged method must not hide the trail
        yield outcome_of(related.method(method), answer, related.declared_origin(row["result_id"])).label
    if answer:
        contents = {name: Amount(estimate.value, estimate.value) for name, estimate in answer.contents.items()}
        yield from _labelled(related, {"origin": answer.origin, "contents": _amounts(related, method, contents)})
    yield from _labelled(related, row)


def _assay(related: RelatedRecords, row: Values) -> Iterator[str]:
    contents = {name: Amount(**amount) for name, amount in row["contents"].items()}
    yield _plain(_amounts(related, row["method_sha256"], contents))
    yield basis_label(row["basis"])
    yield from _labelled(related, {**row, "contents": None})


def _review(related: RelatedRecords, row: Values) -> Iterator[str]:
    if row["action"] == ReviewAction.AMEND:
        yield _change(_value_text("field", row["field"]), _plain(row["old"]), _plain(row["new"]))
    elif row["action"] == ReviewAction.ASSAY:
        yield _change("HPLC", _plain(row["old"]), _plain(row["new"]))
    elif row["action"] == ReviewAction.REJUDGE:
        yield _(REVIEWS[ReviewAction.REJUDGE], old=_plain(related.product_title(row["old"])), new=row["new"])
    elif row["action"] == ReviewAction.COUNT and row["old"]:
        yield _("Results set aside: {numbers}", numbers=listed(row["old"].split()))
    verdict = row["new"] if row["action"] == ReviewAction.SIGN else None
    yield from _labelled(
        related, {"verdict": verdict, "reason": hold_text(row["reason"]), "record_sha256": row["record_sha256"]}
    )


def _logbook_entry(related: RelatedRecords, row: Values) -> Iterator[str]:
    details = row["details"]
    for name, point in details.get("points", {}).items():
        yield f"{charted_name(name)} {point['value']:.4g} ({ChartSignal(point['signal']).label})"
    if figures := details.get("figures"):
        within = sum(PerformanceFigure(**figure).passed for figure in figures)
        yield _("{within} of {count} figures within tolerance", within=within, count=len(figures))
    if "code" in details:
        yield _(TEXTS[details["code"]], **details["values"])
    if "since" in details:
        yield _(LAMP_TIME_SOURCES[details["by"]])
    yield from _labelled(related, {**row, **details})


def _event(related: RelatedRecords, row: Values) -> Iterator[str]:
    yield row["subject"]
    yield from _labelled(related, row["details"])


def _report(related: RelatedRecords, row: Values) -> Iterator[str]:
    yield report_name(row["number"], row["version"])
    yield _(SCOPES[ReportScope(row["kind"])], name=_plain(row["subject"]))
    yield from _labelled(related, {**row, "number": None})


def _report_link(related: RelatedRecords, row: Values) -> Iterator[str]:
    if number_and_version := related.report_number_and_version(row["report_id"]):
        yield from _labelled(related, {"report": report_name(*number_and_version)})


def _lims_row(related: RelatedRecords, row: Values) -> Iterator[str]:
    number = related.lims_file_number(row["file_id"])
    record = row.get("record", {})
    sent = {name: record.get(name) for name in ("record_id", "event", "reason")} | {"verdict": record.get("decision")}
    return _labelled(related, {**row, **sent, "lims_file": number})


def _worklist(related: RelatedRecords, row: Values) -> Iterator[str]:
    yield _("Samples that wait: {count}", count=len(row["entries"]))
    yield from _labelled(related, row)
    yield _plain(listed(entry["sample_id"] for entry in row["entries"]))


def _specification(related: RelatedRecords, row: Values) -> Iterator[str]:
    yield _("{name}, version {version}", name=_plain(related.product_title(row["product"])), version=row["version"])
    old, new = (
        {
            limit["content"]: f"{limit_text(limit['low'], limit['high'])} {limit['unit']}".strip()
            for limit in limits or ()
        }
        for limits in (related.previous("specifications", row, "product").get("limits"), row["limits"])
    )
    for name in old | new:
        if old.get(name) != new.get(name):
            yield _change(name, old.get(name, _("default") * (row["version"] == 1)), new.get(name, ""))
    yield from _labelled(related, {**row, "product": None})


def _of_lot(related: RelatedRecords, row: Values) -> Iterator[str]:
    lot = related.lot(row["lot_id"])
    named = {name: lot.get(name) for name in ("product", "supplier", "lot")}
    return _labelled(related, {**row, **named, "record_id": row.get("record", {}).get("record_id")})


def _logo(related: RelatedRecords, row: Values) -> Iterator[str]:
    yield _("{size:,} bytes", size=len(row["content"])) if row["content"] else _("Removed")


# The rows of any other table are described by their `FIELD_LABELS` alone.
_DESCRIBERS: dict[str, Callable[[RelatedRecords, Values], Iterator[str]]] = {
    "settings": _setting,
    "accounts": _account,
    "spectra": _spectrum,
    "endings": _ending,
    "assays": _assay,
    "reviews": _review,
    "logbook": _logbook_entry,
    "events": _event,
    "reports": _report,
    "report_results": _report_link,
    "lims_records": _lims_row,
    "lims_deliveries": _lims_row,
    "worklists": _worklist,
    "logos": _logo,
    "specifications": _specification,
    "lot_signatures": _of_lot,
    "lims_lots": _of_lot,
}


def _amounts(related: RelatedRecords, method_sha256: str, contents: dict[str, Amount]) -> str:
    with suppress(LabError):  # a damaged method must not hide the trail, where QA looks for the cause
        return amounts_text(related.method(method_sha256).product, contents)
    return "; ".join(f"{name} {amount.text()}" for name, amount in contents.items())


def _change(what: str, old: str, new: str) -> str:
    return _("{name}: {value}", name=what, value=f"{old or _('(none)')} → {new or _('(none)')}")


def _labelled(related: RelatedRecords, values: Values) -> Iterator[str]:
    """Yield "label: value" for each field that has a label and a value."""
    values = {
        **values,
        "product": related.product_title(values.get("product") or ""),
        "matches": values.get("matches") and list(map(related.product_title, values["matches"])),
    }
    for name, title in FIELD_LABELS.items():
        if values.get(name) not in (None, ""):
            yield _("{name}: {value}", name=_(title), value=_value_text(name, values[name]))


def _value_text(name: str, value: Any) -> str:
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    if name in CODE_LABELS and value in CODE_LABELS[name]:
        return _(CODE_LABELS[name][value])
    if name.endswith("sha256") and value:
        return _plain(value[:SHORT_HASH])
    return _plain(_FORMATTERS[name](value) if value and name in _FORMATTERS else value)


def _plain(value: object) -> str:
    """Return a value as one line of bounded length, whatever was typed."""
    text = "" if value is None else str(value)
    if not text.isprintable():
        text = "".join(letter if letter.isprintable() else " " for letter in text)
    return f"{text[:MAX_VALUE_CHARACTERS]}…" if len(text) > MAX_VALUE_CHARACTERS else text


def _time(stored: str) -> str:
    return minute_text(datetime.fromisoformat(stored))


def _lims_target(stored: str) -> str:
    file_format, _colon, folder = stored.partition(":")
    return folder and f"{folder} ({file_format.upper()})"


_FORMATTERS: dict[str, Callable[[Any], str]] = {
    "role": lambda role: Role(role).label,
    "language": EDITIONS.__getitem__,
    "rescan_reason": reason_text,
    "interruption": stored_text,
    "fault": stored_text,
    "matches": listed,
    "plan": lambda code: SamplingPlan(code).label,
    "since": _time,
    "until": _time,
    "lims": _lims_target,
    "lims_practice": _lims_target,
}

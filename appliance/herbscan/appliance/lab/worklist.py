"""The worklist: the samples that wait to be scanned, with their details."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from sqlalchemy import Connection, select

from herbscan.appliance.lab.calibration_sets import members
from herbscan.appliance.lab.entities import SampleKey
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import add, stamp
from herbscan.appliance.lab.sample_identity import registered_ids
from herbscan.appliance.lab.schema import worklists
from herbscan.appliance.lab.search import ids_in_lots, ids_of_samples
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.sample_details import SampleDetails
from herbscan.models.common.errors import HerbscanError
from herbscan.models.language import _

MAX_SAMPLES = 5000


class WorklistAddition(NamedTuple):
    """How many samples were added, and the IDs of those left out because they have a valid answer."""

    samples: int
    scanned_before: list[str]


def pending(lab: Lab, *, simulated: bool = False, set_name: str = "") -> list[SampleDetails]:
    """List the samples with no valid answer yet or, given a calibration set, not in it. Practice is counted apart."""
    if set_name:
        done = {member.sample.sample_id for member in members(lab, set_name, simulated=simulated)}
        return [sample for sample in listed_samples(lab) if sample.sample_id not in done]
    with lab.database.transaction() as connection:
        return unanswered(lab, connection, read_listed(connection), simulated)


def listed_as(lab: Lab, sample: SampleDetails) -> list[SampleDetails]:
    """List the entries that a sample could be: those that wait, if any do, and of the first one's product.

    There are several only if lots share the ID and the sample names none of them.
    """
    with lab.database.transaction() as connection:
        entries = [entry for entry in read_listed(connection) if entry.sample_id == sample.sample_id]
        entries = [entry for entry in entries if not sample.product or entry.product in ("", sample.product)]
        if entries and registered_ids(connection, [sample]) != [None]:
            entries = [entry for entry in entries if not entry.is_of_another_lot(sample)]
        if entries[1:]:
            entries = unanswered(lab, connection, entries, False) or entries
    return [entry for entry in entries if entry.product == entries[0].product]


def listed_samples(lab: Lab) -> list[SampleDetails]:
    with lab.database.transaction() as connection:
        return read_listed(connection)


def add_samples(
    lab: Lab, samples: Sequence[SampleDetails], source: str, *, unattended: bool = False
) -> WorklistAddition:
    """Append samples after those that still wait. One that is listed already gets the new details."""
    if not unattended:
        lab.access.require(Right.SCAN)
    with lab.database.transaction(writes=True, unattended=unattended) as connection:
        merged = _by_identity(connection, read_listed(connection)) | (new := _by_identity(connection, samples))
        if lost := set(samples) - set(new.values()):
            raise HerbscanError(
                _(
                    "{sample} is listed for two lots. Register both lots first, or give one sample another ID.",
                    sample=min(sample.sample_id for sample in lost),
                )
            )
        waiting = unanswered(lab, connection, list(merged.values()), False)
        require_size(len(waiting))
        add(connection, worklists, source=source, entries=[asdict(sample) for sample in waiting], **stamp())
    kept = set(waiting)
    done = [sample.sample_id for sample in samples if sample not in kept]
    return WorklistAddition(len(samples) - len(done), done)


def clear(lab: Lab) -> None:
    lab.access.require(Right.SCAN)
    with lab.database.transaction(writes=True) as connection:
        add(connection, worklists, source="", entries=[], **stamp())


def require_size(count: int) -> None:
    """Raise if a worklist of this many samples would be too long."""
    if count > MAX_SAMPLES:
        raise HerbscanError(
            _(
                "The worklist would hold {count:,} samples; the limit is {limit:,}. Import fewer, or clear it first.",
                count=count,
                limit=MAX_SAMPLES,
            )
        )


def read_listed(connection: Connection) -> list[SampleDetails]:
    entries = connection.scalar(select(worklists.c.entries).order_by(worklists.c.id.desc()).limit(1))
    return [SampleDetails(**entry) for entry in entries or ()]


def unanswered(lab: Lab, connection: Connection, samples: list[SampleDetails], simulated: bool) -> list[SampleDetails]:
    """List those with no valid answer. Another lot's answers only where neither lot is registered."""
    ids = ids_in_lots(connection, samples) + ids_of_samples(
        connection, (one.sample_id for one in samples if not one.lot)
    )
    unscoped = lab.reader.of_samples(connection, {SampleKey(sample.sample_id) for sample in samples})
    answered = defaultdict(list)
    for result in unscoped + lab.reader.by_id(connection, list(set(ids) - {result.id for result in unscoped})):
        if result.counted_id and result.simulated == simulated:
            answered[result.sample_id].append(result)

    def is_answered(sample: SampleDetails, scope: int | None) -> bool:
        return any(
            not (result.sample.is_of_another_lot(sample) and (scope or result.id_scope))
            for result in answered[sample.sample_id]
            if sample.product in ("", result.product)
        )

    scopes = registered_ids(connection, samples)
    return [sample for sample, scope in zip(samples, scopes, strict=True) if not is_answered(sample, scope)]


def _by_identity(connection: Connection, samples: Sequence[SampleDetails]) -> dict[object, SampleDetails]:
    scopes = registered_ids(connection, samples)
    return {(sample.sample_id, sample.product, scope): sample for sample, scope in zip(samples, scopes, strict=True)}

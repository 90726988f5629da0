"""Storing calibration sets: scans that are taken with no method, in order to train one."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select

from herbscan.appliance.lab.reading import batches
from herbscan.appliance.lab.roles import Right
from herbscan.appliance.lab.rows import StoredReference, add, add_spectrum, select_spectra, spectrum_of, stamp, time_of
from herbscan.appliance.lab.schema import collected, collected_scans, spectra
from herbscan.appliance.lab.store import Lab
from herbscan.appliance.records.sample_details import SAMPLE_FIELDS, SampleDetails
from herbscan.appliance.records.used_instruments import JOINER, ScanSource, joined
from herbscan.models.spectra import Source, Spectra


@dataclass(frozen=True)
class CalibrationSample:
    """A sample of a calibration set whose scans are complete."""

    id: int
    at: datetime
    sample: SampleDetails
    instrument_serial: str
    simulated: bool
    scans: int


def set_names(lab: Lab) -> list[str]:
    """List the calibration sets, the one last added to first."""
    query = select(collected.c.set_name).group_by(collected.c.set_name).order_by(func.max(collected.c.id).desc())
    with lab.database.transaction() as connection:
        return list(connection.scalars(query))


def members(lab: Lab, set_name: str, *, simulated: bool, sample_id: str | None = None) -> list[CalibrationSample]:
    """Return the last complete attempt at each sample of a set, oldest first.

    Practice under the same name is a separate set.
    """
    is_simulated = collected.c.simulated | (spectra.c.source == Source.SIMULATOR.value)
    query = (
        select(collected, collected_scans.c.number)
        .select_from(collected.join(collected_scans).join(spectra, spectra.c.id == collected_scans.c.spectrum_id))
        .where(
            collected.c.set_name == set_name, collected_scans.c.completes, is_simulated if simulated else ~is_simulated
        )
        .where(*([] if sample_id is None else [collected.c.sample_id == sample_id]))
    )
    with lab.database.transaction() as connection:
        latest = {row.sample_id: row for row in sorted(connection.execute(query), key=lambda row: row.id)}
    return [
        CalibrationSample(
            row.id,
            time_of(row),
            SampleDetails(*(getattr(row, name) for name in SAMPLE_FIELDS)),
            row.instrument_serial,
            simulated,
            row.number,
        )
        for row in sorted(latest.values(), key=lambda row: row.id)
    ]


def set_serials(lab: Lab, set_name: str, *, simulated: bool) -> list[str]:
    """List the serial numbers of the instruments that scanned a set's latest complete sample, in their order."""
    query = (
        select(collected.c.instrument_serial, collected_scans.c.position)
        .join(collected_scans)
        .where(collected.c.set_name == set_name, collected.c.simulated == simulated, collected_scans.c.completes)
    )
    with lab.database.transaction() as connection:
        last = connection.execute(query.order_by(collected.c.id.desc()).limit(1)).first()
    return list(last.instrument_serial.split(JOINER, last.position or 0)) if last else []


def scans_of(lab: Lab, samples: Sequence[CalibrationSample]) -> dict[int, list[list[Spectra]]]:
    """Return the raw scans of each sample by `CalibrationSample.id`, in one list for each instrument."""
    query = select_spectra().add_columns(collected_scans.c.collected_id, collected_scans.c.position)
    query = query.join(collected_scans, collected_scans.c.spectrum_id == spectra.c.id).order_by(
        collected_scans.c.number
    )
    scans: dict[int, dict[int | None, list[Spectra]]] = defaultdict(lambda: defaultdict(list))
    for batch in batches([sample.id for sample in samples]):
        with lab.database.transaction() as connection:
            for row in connection.execute(query.where(collected_scans.c.collected_id.in_(batch))):
                scans[row.collected_id][row.position].append(spectrum_of(row))
    return {number: list(tables.values()) for number, tables in scans.items()}


def begin_sample(
    lab: Lab, set_name: str, sample: SampleDetails, rescan_reason: str, sources: Sequence[ScanSource]
) -> int:
    """Store a sample's details before its first scan, and return the ID to add scans under."""
    lab.access.require(Right.SCAN)
    row = {name: getattr(sample, name) for name in SAMPLE_FIELDS} | {
        "set_name": set_name,
        "rescan_reason": rescan_reason,
        "instrument_model": joined(source.identity.model for source in sources),
        "instrument_serial": joined(source.identity.serial for source in sources),
        "simulated": any(source.identity.source == Source.SIMULATOR for source in sources),
        "gates": [finding.stored() for source in sources for finding in source.gates],
    }
    with lab.database.transaction(writes=True) as connection:
        return int(add(connection, collected, **row, **stamp()))


def add_scan(
    lab: Lab,
    collected_id: int,
    number: int,
    scan: Spectra,
    reference: StoredReference | None,
    *,
    completes: bool,
    position: int = 0,
) -> None:
    """Store one scan of a sample, from the instrument at `position`. `completes` marks its last."""
    with lab.database.transaction(writes=True) as connection:
        row = {"collected_id": collected_id, "number": number, "spectrum_id": add_spectrum(connection, "sample", scan)}
        references = reference._asdict() if reference else {}
        add(connection, collected_scans, **row, **references, completes=completes, position=position or None)

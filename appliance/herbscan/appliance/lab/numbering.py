"""The numbers of what leaves the lab: reports and their versions, LIMS files, and the revisions of LIMS records.

A restored lab cannot know which numbers were given out after its backup was made. So after a restore each series jumps
to the second of that restore, counted from 2020, and never runs ahead of the clock. Whatever left earlier, even from
another restore of the same backup, then has a lower number.

The clock may have been set back between two restores. So the highest number since a restore is also noted outside the
lab, on this computer and in the LIMS's folder, and the next restore starts above it. A number can repeat only if
the clock is behind and the computer is another, and then only a report's, unless the LIMS's folder is out of reach too.
"""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sqlalchemy import Connection, Table, select

from herbscan.appliance.lab import trail
from herbscan.appliance.lab.events import LabEvent, last_event
from herbscan.appliance.lab.location import data_folder
from herbscan.appliance.lab.rows import time_of
from herbscan.appliance.lab.schema import audit, events
from herbscan.appliance.records import clock
from herbscan.models.common.atomic_write import write_whole
from herbscan.models.common.errors import HerbscanError

EPOCH = datetime(2020, 1, 1, tzinfo=UTC)  # so that the seconds fit a 32-bit integer until 2088
LONGEST_WAIT_S = 2  # any further ahead, the clock was set back, and waiting would not help
LOWEST_AFTER_RESTORE = 100_000_000  # which no lab reaches by counting, and the clock passed in 2023
HIGHEST_FILE = ".herbscan-highest-number"


def first_number(connection: Connection) -> int:
    """Return the lowest number that the lab may still give out."""
    restored = last_event(connection, LabEvent.RESTORED)
    return max(int(_seconds(time_of(restored))), restored.details.get("numbers_above", 0)) + 1 if restored else 1


def highest_given(connection: Connection, made_at: datetime, lims_folders: Iterable[Path]) -> int:
    """Return a number that none has exceeded so far, by all that is known but the clock. `made_at` is the backup's."""
    noted = map(_noted_number, [data_folder(), *lims_folders])
    return max(LOWEST_AFTER_RESTORE, int(_seconds(made_at)) + 1, first_number(connection), *noted)


def note_number(folder: Path, number: int) -> None:
    """Note in a folder that a number has been given out. It only backs up the clock, so a failure stops nothing."""
    if number > LOWEST_AFTER_RESTORE and number > _noted_number(folder):
        with suppress(OSError, HerbscanError):
            folder.mkdir(parents=True, exist_ok=True)
            write_whole(folder / HIGHEST_FILE, f"{number}\n".encode())


def restore_entry(connection: Connection) -> int:
    """Return the number of the trail's entry for the latest restore, or 0 if the lab was never restored."""
    restored = last_event(connection, LabEvent.RESTORED)
    entry = trail.entry_of(connection, events, restored.id) if restored else None
    return int(entry.number) if entry else 0


def last_id_before(connection: Connection, table: Table, entry_number: int) -> int:
    """Return the ID of the last row that a table had before an entry of the trail, or 0."""
    earlier = select(audit.c.row_key).where(audit.c.table_name == table.name, audit.c.number < entry_number)
    return int(json.loads(connection.scalar(earlier.order_by(audit.c.number.desc()).limit(1)) or "[0]")[0])


def next_number(last: int, first: int) -> int:
    """Return the number after `last` in a series, where `first` is from `first_number`."""
    number = max(last + 1, first)
    if first > 1 and 0 < (ahead_s := number - _seconds(clock.now())) <= LONGEST_WAIT_S:
        time.sleep(ahead_s)
    note_number(data_folder(), number)
    return number


def _noted_number(folder: Path) -> int:
    try:
        number = int((folder / HIGHEST_FILE).read_bytes())
    except (OSError, ValueError):
        return 0
    return number if number < 2**31 - LOWEST_AFTER_RESTORE else 0


def _seconds(moment: datetime) -> float:
    return (moment - EPOCH) / timedelta(seconds=1)

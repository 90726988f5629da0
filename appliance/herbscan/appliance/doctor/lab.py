"""Checking the lab, its backups and its method, as far as that can be done in seconds and with no login."""

import time
from dataclasses import asdict

from herbscan.appliance.audit.trigger_check import trigger_problems
from herbscan.appliance.audit.verification import verify
from herbscan.appliance.backup.backups import Backups, saved_heads
from herbscan.appliance.backup.series import DailySeries
from herbscan.appliance.doctor.checks import DoctorCheck, Health
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.integrity import read_trail_state
from herbscan.appliance.lab.method_stages import SHORT_HASH, Stage, current_stage, successor_of
from herbscan.appliance.lab.policy import read_policy
from herbscan.appliance.lab.reading import stored_method_file
from herbscan.appliance.lab.schema import REVISION
from herbscan.appliance.lab.stored_settings import LIMIT_PREFIX, Settings, latest_settings
from herbscan.appliance.records.instrument_limits import InstrumentLimits
from herbscan.drivers.registry import BUILT_IN
from herbscan.models.language import _, sentences
from herbscan.models.method_file import DEMO, load_method

VERIFY_S = 3.0


def integrity(database: Database) -> DoctorCheck:
    """Verify the lab against its audit trail or, if that takes too long, check only the trail's end."""
    heads = saved_heads(database, DailySeries(database))
    deadline = time.monotonic() + VERIFY_S

    def tick() -> None:
        if time.monotonic() > deadline:
            raise TimeoutError

    try:
        is_intact, message = verify(database, heads, tick).is_intact, _("It agrees with its audit trail.")
    except TimeoutError:
        is_intact = not read_trail_state(database, heads).lost_heads
        message = _(
            "It is too large to verify here, but the end of its audit trail is there. `herbscan verify` checks all."
        )
    if not is_intact:
        message = _("It does not agree with its audit trail. Keep it as it is, tell QA, and run `herbscan verify`.")
    elif problem := next(trigger_problems(database), None):
        is_intact, message = False, problem.text()
    opens = _("The lab opens, in format {number}.", number=REVISION)
    return DoctorCheck(Health.OK if is_intact else Health.FAILED, sentences(opens, message), f"({database.place})")


def backup(database: Database) -> DoctorCheck:
    """Check that the last backup is recent and good."""
    status = Backups(database).status()
    detail = sentences(*status.cautions())
    if status.failure:
        return DoctorCheck(Health.WARNING, sentences(status.age_text(), _("The last try failed.")), detail)
    if status.is_overdue:
        cure = _("Run `herbscan backup --folder FOLDER`, with a folder on another disk.")
        return DoctorCheck(Health.WARNING, sentences(status.age_text(), cure), detail)
    return DoctorCheck(Health.WARNING if detail else Health.OK, status.age_text(), detail)


def method(database: Database | None) -> DoctorCheck:
    """Check that the lab's method gives its known answers, and is approved.

    Loading a method replays those answers. With no lab, it is the one that a new lab starts with.
    """
    key = latest_settings(database).get("method", DEMO) if database else DEMO
    if database is None or key == DEMO:
        load_method(DEMO)
        message = _(
            "The demo method gives its known answers, but is for practice only. For real samples, choose your own."
        )
        return DoctorCheck(Health.WARNING, message)
    key = successor_of(database, key)
    is_simulated = stored_method_file(database, key).method.simulated
    replays = _("The method {hash} gives its known answers.", hash=key[:SHORT_HASH])
    if not database.has_accounts():
        health, message = Health.WARNING, _("The lab has no accounts, so nobody approves it and results are drafts.")
    elif current_stage(database, key) != Stage.APPROVED:
        health, message = (
            Health.FAILED,
            _("It is not approved, or is retired. Choose another, or ask QA to approve it."),
        )
    elif is_simulated:
        health, message = Health.WARNING, _("It was trained on simulated spectra, and is for practice only.")
    else:
        health, message = Health.OK, _("It is approved.")
    return DoctorCheck(health, sentences(replays, message))


def settings_for_support(database: Database) -> dict[str, object]:
    """Return the settings that a support bundle may hold: kinds, switches and limits.

    It has nothing that a person typed freely, such as a name, an address or a path.
    """
    stored, policy = asdict(Settings()) | latest_settings(database), read_policy(database)
    scheme = stored["instrument"].strip().partition(":")[0].lower()
    limits = {name: stored.get(LIMIT_PREFIX + name, default) for name, default in InstrumentLimits().texts().items()}
    return {
        "storage": "postgresql" if database.is_on_server else "folder",
        "has_accounts": database.has_accounts(),
        "instrument": scheme if scheme in BUILT_IN else "other",
        "method": stored["method"],
        "language": policy.language,
        "idle_lock_min": policy.idle_lock_min,
        "has_backup_folder": bool(policy.backup_folder),
        "limits": {name: value for name, value in limits.items() if not name.endswith("_serial")},
    }

"""A method that is approved already, for tests that are about something else."""

from herbscan.appliance.lab.approved_methods import Instrument, add_instrument
from herbscan.appliance.lab.method_stages import Stage
from herbscan.appliance.lab.method_use import may_use
from herbscan.appliance.lab.rows import add, add_once, stamp
from herbscan.appliance.lab.schema import method_steps, methods
from herbscan.drivers.registry import open_instrument
from herbscan.models.method_file import load_method


def approve_method(lab, path):
    method_file = load_method(path)
    if not may_use(lab, method_file):
        with lab.database.transaction(writes=True, unattended=True) as connection:
            add_once(connection, methods, method_file.sha256, content=method_file.content)
            who = {"author": "qa", "author_name": "Test QA", "reason": ""}
            add(connection, method_steps, method_sha256=method_file.sha256, stage=Stage.APPROVED, **who, **stamp())
            if (identity := open_instrument("sim:").identify()).gates_apply:  # as under the fixture `real`
                add_instrument(connection, method_file.sha256, Instrument(identity.model, identity.serial), None, "")
    return method_file

"""Made-up accounts."""

from herbscan.appliance.lab.access import Role
from herbscan.appliance.lab.users import Users

PASSWORD = "seven ripe tubers"
STAFF = {"admin": Role.ADMINISTRATOR, "op": Role.OPERATOR, "qa": Role.QA, "qa2": Role.QA}


def add_staff(lab):
    for name, role in STAFF.items():
        Users(lab.database, lab.access).add(name, f"Test {name.upper()}", role, PASSWORD, temporary=False)
    lab.access.log_out()

"""Adding and changing accounts."""

from herbscan.appliance.lab.access import Access, Right, Role, hash_password, login_name
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.rows import add, stamp
from herbscan.appliance.lab.schema import accounts


class Users:
    def __init__(self, database: Database, access: Access) -> None:
        self._database, self._access = database, access

    def add(self, name: str, full_name: str, role: Role, password: str, *, temporary: bool = True) -> None:
        is_first = self._access.require(Right.MANAGE_USERS) is None
        row = {"name": login_name(name), "full_name": full_name, "role": role.value, "language": "en", "active": True}
        row |= {"password_hash": hash_password(password), "must_change_password": temporary and not is_first}
        with self._database.transaction(writes=True) as connection:
            add(connection, accounts, change="added", **row, **stamp())
        if is_first:
            self._access.log_in(name, password)

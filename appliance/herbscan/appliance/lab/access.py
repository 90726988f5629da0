"""Logging in, checking a user's rights, and locking an account after wrong passwords."""

import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from typing import Any, Self
from unicodedata import normalize

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError
from sqlalchemy import Connection, Row, func, select

from herbscan.appliance.lab import trail
from herbscan.appliance.lab.database import Database
from herbscan.appliance.lab.errors import AccessError, LabError, LoginNeededError
from herbscan.appliance.lab.events import LabEvent, add_event
from herbscan.appliance.lab.roles import Right, Role
from herbscan.appliance.lab.rows import stamp, time_of
from herbscan.appliance.lab.schema import accounts, events
from herbscan.appliance.records import clock
from herbscan.models.language import Language, _

MAX_FAILURES = 5
LOCKOUT = timedelta(minutes=15)
CLEARS_FAILURES = (LabEvent.LOGIN, LabEvent.CONFIRMED, LabEvent.UNLOCKED)


@dataclass(frozen=True)
class User:
    """The current state of an account. `name` is the login, which is never given to anyone else."""

    name: str
    full_name: str
    role: Role
    language: Language
    active: bool
    must_change_password: bool

    @classmethod
    def of(cls, row: Row[Any]) -> Self:
        return cls(row.name, row.full_name, Role(row.role), row.language, row.active, row.must_change_password)


class Access:
    """The login state of one open lab, and the checks of what its user may do."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.user: User | None = None
        self._user_lock = threading.Lock()

    @property
    def has_accounts(self) -> bool:
        return self._database.has_accounts()

    def allows(self, right: Right) -> bool:
        """Return whether to show a control that needs this right. Its action must still `require` the right."""
        return right in self.user.role.rights if self.user else not self.has_accounts

    def require(self, right: Right) -> User | None:
        """Return the user, or raise if they lack the right.

        A lab with no accounts allows everything, and gives None.
        """
        if not self.has_accounts:
            return None
        user = self.current()
        if user.must_change_password:
            raise AccessError(
                _("{name} must first choose a password of their own: run `herbscan users password`.", name=user.name)
            )
        if right not in user.role.rights:
            raise AccessError(
                _(
                    "{action} is not open to {name} ({role}). It needs this role: {roles}.",
                    action=_(right.value),
                    name=user.name,
                    role=user.role.label,
                    roles=" / ".join(role.label for role in Role if right in role.rights),
                )
            )
        return user

    def current(self) -> User:
        """Read the logged-in user afresh, so that a change of role at another bench counts at once."""
        if (name := self._database.author) is None:
            raise LoginNeededError
        with self._database.transaction() as connection:
            row = account_row(connection, name)
        if row is None or not row.active:
            raise AccessError(_("The account {name} is disabled. Ask an administrator.", name=name))
        user = User.of(row)
        with self._user_lock:
            if self._database.author == name:  # or else another thread has logged them out meanwhile
                self.user = user
        return user

    def log_in(self, name: str, password: str) -> User:
        user = self._authenticate(login_name(name), password, LabEvent.LOGIN)
        with self._user_lock:
            self.user, self._database.author = user, user.name
        return user

    def log_out(self, *, idle: bool = False) -> None:
        with self._user_lock:
            user, self.user, self._database.author = self.user, None, None
        if user:
            with self._database.transaction(writes=True, unattended=True) as connection:
                trail.attribute(connection, user.name)
                add_event(connection, LabEvent.IDLE_LOCK if idle else LabEvent.LOGOUT, user.name)

    def confirm(self, password: str) -> User:
        """Check the logged-in user's password again, for a signature.

        Call it outside a transaction, since a wrong password is put on record.
        """
        if not self.has_accounts:
            raise AccessError(_("A signature needs a personal account. Add one with `herbscan users add`."))
        return self._authenticate(self.current().name, password, LabEvent.CONFIRMED)

    def full_name(self, name: str) -> str:
        with self._database.transaction() as connection:
            row = account_row(connection, name)
        return row.full_name if row else name

    def refuse_self_approval(self, *authors: str | None) -> None:
        """Raise if the logged-in user is one of the authors of the work to be approved."""
        if self.user and self.user.name in authors:
            raise AccessError(
                _("{name} did this work and cannot also approve it. Ask another QA user.", name=self.user.name)
            )

    def _authenticate(self, name: str, password: str, success: LabEvent) -> User:
        with self._database.transaction() as connection:
            row, until = account_row(connection, name), locked_until(connection, name)
        is_correct = _matches(row.password_hash if row else _decoy_hash(), password) and row is not None
        user = User.of(row) if row and is_correct and row.active else None
        try:
            until = self._record_attempt(name if row else "", success if user else None, is_correct=is_correct)
        except LabError:
            if success != LabEvent.LOGIN:  # a full disk must not keep people from yesterday's records, or from a backup
                raise
        if user and not until:
            return user
        if until:
            raise AccessError(
                _(
                    "The account {name} is locked until {time} after {count} wrong passwords. "
                    "Wait, or ask an administrator to unlock it.",
                    name=name,
                    time=clock.minute_text(until + timedelta(seconds=59)),
                    count=MAX_FAILURES,
                )
            )
        if is_correct:
            raise AccessError(_("The account {name} is disabled. Ask an administrator.", name=name))
        raise AccessError(_("The user name or the password is wrong. Check Caps Lock and the input method."))

    def _record_attempt(self, name: str, success: LabEvent | None, *, is_correct: bool) -> datetime | None:
        """Record a login attempt, and return until when the account is locked, if it is.

        An unknown name is not stored: it is often a password typed in the wrong field.
        """
        # Failures are counted under the write lock, so that guesses made side by side gain nothing.
        with self._database.transaction(writes=True, unattended=True) as connection:
            is_locked = locked_until(connection, name) is not None
            if success and not is_locked:
                trail.attribute(connection, name)
                add_event(connection, success, name)
                return None
            add_event(connection, LabEvent.REFUSED if is_locked or is_correct else LabEvent.WRONG_PASSWORD, name)
            return locked_until(connection, name)


def login_name(typed: str) -> str:
    """Normalise a typed user name: case, and the full-width letters of a Chinese input method, are ignored."""
    return normalize("NFKC", typed).strip().casefold()


def account_row(connection: Connection, name: str) -> Row[Any] | None:
    """Return the latest row of an account, or None if there is no such account."""
    if not name.isprintable():
        return None
    return connection.execute(
        select(accounts).where(accounts.c.name == name).order_by(accounts.c.id.desc()).limit(1)
    ).first()


def locked_until(connection: Connection, name: str) -> datetime | None:
    """Return when the account's lockout ends, or None if it is not locked."""
    if not name or not name.isprintable():
        return None
    is_this_account = events.c.subject == name
    cleared = select(func.coalesce(func.max(events.c.id), 0)).where(is_this_account, events.c.kind.in_(CLEARS_FAILURES))
    query = select(events).where(
        is_this_account, events.c.kind == LabEvent.WRONG_PASSWORD, events.c.id > cleared.scalar_subquery()
    )
    failures = connection.execute(query.order_by(events.c.id.desc()).limit(MAX_FAILURES)).all()
    if len(failures) < MAX_FAILURES:
        return None
    last = time_of(failures[0])
    # With abs, a failure that a wrong clock dated in the future does not lock the account for years.
    return last + LOCKOUT if abs(clock.now() - last) < LOCKOUT else None


def hash_password(password: str) -> str:
    return hasher().hash(_password_bytes(password))


@cache
def hasher() -> PasswordHasher:
    return PasswordHasher()


def _matches(password_hash: str, password: str) -> bool:
    try:
        return hasher().verify(password_hash, _password_bytes(password))
    except (VerificationError, InvalidHashError):
        return False


def _password_bytes(password: str) -> bytes:
    return normalize("NFKC", password).encode(errors="surrogateescape")


@cache
def _decoy_hash() -> str:
    """Return a hash to check unknown names against, so that they take as long to refuse as known ones."""
    return hash_password("")


def authorship(user: User | None, reason: str) -> dict[str, Any]:
    """Return a new row's values for when it is added, by whom and why."""
    author = {"author": user.name if user else None, "author_name": user.full_name if user else ""}
    return stamp() | author | {"reason": reason}


def signer(access: Access, right: Right, password: str) -> User | None:
    """Require a right and, if the lab has accounts, the user's password. Call it outside a transaction."""
    return access.require(right) and access.confirm(password)

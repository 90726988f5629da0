"""The page that manages the lab's accounts."""

from functools import partial

from PySide6.QtWidgets import QSpinBox

from herbscan.appliance.lab.policy import MAX_IDLE_LOCK_MIN, read_policy, set_idle_lock
from herbscan.appliance.lab.roles import Role
from herbscan.appliance.lab.users import Account, Users, account_titles
from herbscan.appliance.qt.administration.user_dialogs import AddDialog, ChangeDialog, ResetDialog
from herbscan.appliance.qt.widgets.controls import Notice, button, label
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.tables import Table
from herbscan.appliance.qt.work.session import Session
from herbscan.models.language import _


class UsersPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._users = Users(session.lab.database, session.lab.access)
        self._accounts: list[Account] = []
        self.table = Table.fitted(account_titles(), _("Users"), ())
        self.table.header().setMinimumSectionSize(150)
        self.table.header().setStretchLastSection(True)
        self.advice = Notice("caution")
        self.new, self.change = button(_("Add a user…"), "primary"), button(_("Change…"))
        self.reset, self.unlock = button(_("Reset password…")), button(_("Unlock"))
        self.idle_min = QSpinBox(minimum=1, maximum=MAX_IDLE_LOCK_MIN)
        self.idle_min.setAccessibleName(_("Idle minutes before the window locks"))

        roles = _(
            "An operator scans. QA also reviews, signs, approves and reports. An administrator manages users, settings "
            "and backups, and signs nothing."
        )
        idle = label(self.idle_min.accessibleName(), "note"), self.idle_min
        actions = row(self.new, self.change, self.reset, self.unlock, SPACER, *idle)
        self.add(Card(_("USERS"), self.advice, (self.table, 1), label(roles, "note", wraps=True), actions))

        self.new.clicked.connect(lambda: AddDialog(self, session).accepted.connect(self.refresh))
        self.change.clicked.connect(lambda: self._open(ChangeDialog))
        self.reset.clicked.connect(lambda: self._open(ResetDialog))
        self.table.itemActivated.connect(self.change.click)
        self.unlock.clicked.connect(self._unlock)
        self.idle_min.editingFinished.connect(self._set_idle_lock)
        self.table.itemSelectionChanged.connect(self._show_choice)
        self._show_choice()

    def refresh(self) -> None:
        def read() -> tuple[list[Account], int]:
            return self._users.accounts(), read_policy(self._lab.database).idle_lock_min

        self._tasks.read(read, lambda loaded: self._show(*loaded))

    def _show(self, accounts: list[Account], idle_lock_min: int) -> None:
        self._accounts = accounts
        self.table.show_rows([account.cells() for account in accounts])
        self.idle_min.setValue(idle_lock_min)
        administrators = sum(account.user.active and account.user.role == Role.ADMINISTRATOR for account in accounts)
        self.advice.setText(
            _("Add a second administrator: nobody else can reset the password of the only one.")
            if accounts
            else _("This lab has no accounts, so it asks for no login and its results are drafts.")
        )
        self.advice.setVisible(administrators < 2)
        self._show_choice()

    def _chosen(self) -> Account | None:
        return next((self._accounts[line] for line in self.table.selected_rows()), None)

    def _show_choice(self) -> None:
        chosen, current_user = self._chosen(), self._lab.access.user
        self.change.setEnabled(chosen is not None)
        self.reset.setEnabled(bool(chosen and current_user and chosen.user.name != current_user.name))
        self.unlock.setEnabled(bool(chosen and chosen.locked_until))

    def _open(self, dialog_class: type[ChangeDialog | ResetDialog]) -> None:
        if chosen := self._chosen():
            dialog_class(self, self._session, chosen.user).accepted.connect(self.refresh)

    def _unlock(self) -> None:
        if chosen := self._chosen():
            self._tasks.run(partial(self._users.unlock, chosen.user.name))
            self.refresh()

    def _set_idle_lock(self) -> None:
        lab = self._lab
        self._tasks.run(partial(set_idle_lock, lab.database, lab.access, self.idle_min.value()))

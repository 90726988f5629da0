"""The page that shows the last good backup's age, sets the daily folder, and backs up on request."""

from PySide6.QtWidgets import QSizePolicy

from herbscan.appliance.backup.archive import SUFFIX
from herbscan.appliance.qt.widgets.controls import ElidedLabel, Notice, button, label, set_primary
from herbscan.appliance.qt.widgets.file_dialogs import choose_file, choose_folder
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, column, row
from herbscan.appliance.qt.widgets.page import Page
from herbscan.appliance.qt.widgets.tables import Banner, Table
from herbscan.appliance.qt.work.backup_scheduler import BackupScheduler
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records import clock
from herbscan.appliance.records.outcome import Outcome
from herbscan.models.language import _


class BackupPage(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._backup_scheduler = session.service(BackupScheduler)
        self.banner, self.folder, self.cautions = Banner(), ElidedLabel(), Notice("caution")
        self.choose, self.now = button(_("Choose the daily folder…")), button(_("Back up now"), "primary")
        self.save_as = button(_("Save a backup as…"))
        self.table = Table.fitted((_("Time"), _("Outcome"), _("Details")), _("Backups"), (2,)).wrap(2)
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)  # it gives way to the banner
        self.table.setMinimumHeight(56)

        actions = row(self.now, self.choose, self.save_as, SPACER)
        state = Card(_("BACKUP"), self.banner, self.folder, self.cautions, actions)
        restoring = _("To restore one into a new lab, run `herbscan restore ARCHIVE --lab FOLDER`.")
        history = Card(_("LATEST BACKUPS"), (self.table, 1), label(restoring, "note", wraps=True))
        self.add(column(state, (history, 1)))

        self.now.clicked.connect(lambda: self._backup_scheduler.back_up())
        self.choose.clicked.connect(self._ask_folder)
        self.save_as.clicked.connect(self._ask_file)
        self._backup_scheduler.changed.connect(self._show)
        self._show()

    def refresh(self) -> None:
        self._backup_scheduler.read_status()

    def _show(self) -> None:
        status, is_busy = self._backup_scheduler.status, self._backup_scheduler.is_busy
        self.now.setEnabled(not is_busy and bool(status and status.folder))
        set_primary(self.choose, bool(status and not status.folder))
        for action in self.choose, self.save_as:
            action.setEnabled(not is_busy)
        if is_busy or status is None:
            self.banner.show_outcome(None, _("Working…"), _("You can go on scanning meanwhile."))
        elif status.failure:
            self.banner.show_outcome(Outcome.FAIL, _("Backup failed"), status.age_text())
        elif status.is_overdue:
            self.banner.show_outcome(Outcome.CONFIRM, _("Backup due"), status.age_text())
        else:
            self.banner.show_outcome(Outcome.PASS, _("Backed up"), status.age_text())
        cautions = (
            [self._backup_scheduler.fault] if self._backup_scheduler.fault else status.cautions() if status else []
        )
        self.cautions.setText("\n".join(cautions))
        if status:
            self.folder.setText(status.folder_text())
            rows = [
                (
                    clock.minute_text(attempt.at),
                    _("No good copy") if attempt.fault else _("Good copy"),
                    attempt.fault or attempt.path,
                )
                for attempt in status.attempts
            ]
            self.table.show_rows(
                rows, [Outcome.FAIL if attempt.fault else Outcome.PASS for attempt in status.attempts], 1
            )

    def _ask_folder(self) -> None:
        choose_folder(self, _("A folder on another disk"), self._backup_scheduler.choose_folder)

    def _ask_file(self) -> None:
        name = f"herbscan-{clock.now():%Y%m%d}{SUFFIX}"
        choose_file(self, _("Save a backup"), f"*{SUFFIX}", self._backup_scheduler.back_up, new=name)

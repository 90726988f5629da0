"""Sets the LIMS folder, and lists the files that were queued and delivered."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from herbscan.appliance.lims import delivery
from herbscan.appliance.lims.delivery import LimsDestination, LimsFile
from herbscan.appliance.qt.follow_up.view import FollowUpView, ScopeBar
from herbscan.appliance.qt.widgets.controls import ElidedLabel, button, combo_box, set_primary
from herbscan.appliance.qt.widgets.file_dialogs import choose_folder
from herbscan.appliance.qt.widgets.layouts import SPACER, Card, row
from herbscan.appliance.qt.widgets.tables import Banner, Table
from herbscan.appliance.qt.work.session import Session
from herbscan.appliance.records.outcome import Outcome
from herbscan.models.common.errors import HerbscanError
from herbscan.models.common.program import fault_text
from herbscan.models.language import _

SHOWN_FILES = 100


class LimsView(FollowUpView):
    def __init__(self, session: Session, scope_bar: ScopeBar) -> None:
        super().__init__(session)
        self._target: LimsDestination | None = None
        self._files: list[LimsFile] = []
        self.banner, self.where = Banner(), ElidedLabel("fact")
        self.file_format = combo_box(_("File format"), {"csv": "CSV", "json": "JSON"})
        self.choose, self.send, self.again = button(_("Choose folder…")), button(_("Send now")), button(_("Send again"))
        self.table = Table.fitted(delivery.file_header(), _("LIMS files"), (6,)).wrap(6)
        top = row((self.where, 1), self.file_format, self.choose)
        parts = self.banner, top, (self.table, 1), row(SPACER, self.again, self.send)
        self.add(Card(_("RECORDS TO THE LIMS"), *parts, beside=(SPACER, scope_bar)))
        self.choose.clicked.connect(self._ask_folder)
        self.file_format.activated.connect(self._save_format)
        self.send.clicked.connect(self._send)
        self.again.clicked.connect(self._resend)
        self.table.row_selected.connect(self._update_resend)
        self._lims_exporter.changed.connect(self._on_exported)

    def read(self) -> None:
        self._run_and_reload(None)

    def use_folder(self, folder: Path) -> None:
        file_format, simulated = self.file_format.currentData(), self.scope.simulated
        self._run_and_reload(partial(delivery.set_destination, self._lab, folder, file_format, simulated=simulated))

    def _run_and_reload(self, job: Callable[[], object] | None) -> None:
        """Run a job, then reload the list even if it failed, since it may have queued files all the same."""
        lab, simulated = self._lab, self.scope.simulated

        def work() -> Callable[[], None]:
            error_text = summary = ""
            try:
                if job and isinstance(sent := job(), delivery.ExportSummary):
                    summary = sent.text()
            except HerbscanError as error:
                error_text = fault_text(error)
            files = delivery.files(lab, simulated=simulated, limit=SHOWN_FILES)
            queued, may_send = len(delivery.undelivered(lab, simulated=simulated)), simulated or lab.access.has_accounts
            return partial(
                self._show,
                delivery.current_destination(lab, simulated=simulated),
                files,
                queued,
                may_send,
                error_text,
                summary,
            )

        if job:
            self._tasks.run(work, lambda show: show(), self._lims_exporter.worker)
        else:
            self._tasks.read(work, lambda show: show())

    def _show(
        self,
        target: LimsDestination | None,
        files: list[LimsFile],
        queued: int,
        may_send: bool,
        error_text: str,
        summary: str,
    ) -> None:
        self._target, self._files = target, files
        marks = [Outcome.PASS if file.delivered_at else Outcome.INCOMPLETE for file in files]
        self.table.show_rows([file.cells() for file in files], marks, 2)
        self.where.setText(delivery.destination_text(target))
        if target:
            self.file_format.setCurrentIndex(self.file_format.findData(target.file_format))
        self.send.setEnabled(bool(target) and may_send)
        self.again.setEnabled(False)
        set_primary(self.choose, not target)
        set_primary(self.send, bool(queued or self.scope.simulated))
        if self.scope.simulated:
            rule = _("Practice files go to a folder of their own, and only when you send them.")
        else:
            rule = _("Signed results go each minute while herbscan is open, and so do later changes to them.")
        if queued:
            self.banner.show_outcome(
                Outcome.CONFIRM,
                _("Files queued: {count}", count=queued),
                error_text or self._lims_exporter.fault or rule,
            )
        elif error_text:
            self.banner.show_outcome(Outcome.FAIL, _("Not done"), error_text)
        elif not may_send or not target:
            self.banner.show_outcome(None, _("Not set up"), rule if may_send else delivery.no_accounts_text())
        else:
            self.banner.show_outcome(Outcome.PASS, _("Nothing queued"), summary or rule)

    def _on_exported(self) -> None:
        if self.isVisible() and not self.is_busy:
            self.read()

    def _update_resend(self, row: int) -> None:
        self.again.setEnabled(self._files[row].delivered_at is not None)

    def _ask_folder(self) -> None:
        choose_folder(self.window(), _("The folder that the LIMS reads"), self.use_folder)

    def _save_format(self) -> None:
        if self._target:
            self.use_folder(self._target.folder)

    def _send(self) -> None:
        self._run_and_reload(partial(delivery.send, self._lab, simulated=self.scope.simulated))

    def _resend(self) -> None:
        file = self._files[self.table.currentIndex().row()]
        self._run_and_reload(partial(delivery.resend, self._lab, file.number, simulated=file.simulated))
